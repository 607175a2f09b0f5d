// jpeglib.h needs FILE and size_t declared first.
#include <cstdio>

#include <jpeglib.h>
// This takes its configuration from jpeglib.h.
#include <jerror.h>

#include <algorithm>
#include <csetjmp>

#include "formats/image/colors.h"
#include "formats/image/image_codec.h"
#include "formats/image/orientation.h"

namespace weft {
namespace {

class JpegFile {
 public:
  explicit JpegFile(FileBytes file) : file_(file) {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
  }
  ~JpegFile() { jpeg_destroy_decompress(&state_); }
  JpegFile(const JpegFile&) = delete;
  JpegFile& operator=(const JpegFile&) = delete;

  ImageInfo read_header() {
    guarded([&] {
      jpeg_create_decompress(&state_);
      jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(file_.data()), file_.size());
      jpeg_save_markers(&state_, JPEG_APP0 + 1, 0xFFFF);
      jpeg_read_header(&state_, TRUE);
    });
    if (state_.out_color_space == JCS_UNKNOWN)
      throw_unsupported("JPEG with " + std::to_string(state_.num_components) + " channels");
    return checked_image_info("JPEG", state_.image_width, state_.image_height,
                              std::min(state_.num_components, 3), SampleType::u8);
  }

  StoredImage read_texels(const ImageInfo& info) {
    // Huffman coding spends at least a bit on each block of 8x8.
    if (state_.arith_code == 0 && file_.size() * 8 * 64 < uint64_t{1} * info.width * info.height)
      throw_truncated("JPEG");
    StoredImage stored{Image(info.width, info.height, state_.num_components, info.type)};
    Image& image = stored.image;
    for (jpeg_saved_marker_ptr marker = state_.marker_list; marker != nullptr; marker = marker->next) {
      const FileBytes data = std::as_bytes(std::span(marker->data, marker->data_length));
      if (as_text(data).starts_with("Exif")) note_exif_orientation(data, stored.notes);
    }
    guarded([&] {
      state_.progress = &progress_;
      jpeg_start_decompress(&state_);
      while (state_.output_scanline < state_.output_height) {
        auto* row = reinterpret_cast<JSAMPLE*>(&image.bytes()[state_.output_scanline * image.row_samples()]);
        jpeg_read_scanlines(&state_, &row, 1);
      }
    });
    // Adobe's programs invert the inks, and leave their marker.
    if (image.channels() == 4) image = rgb_from_cmyk(image, state_.saw_Adobe_marker != 0, stored.notes);
    return stored;
  }

 private:
  // A few bytes make a scan, and each one visits the whole image.
  static constexpr int kMostScans = 500;

  // libjpeg reports an error by jumping out of `calls`, so they must own nothing.
  template <class Calls>
  void guarded(Calls calls) {
    if (setjmp(jump_) == 0) return calls();
    if (state_.input_scan_number > kMostScans)
      throw_damaged("JPEG", "it has more scans than any picture needs");
    if (errors_.msg_code == JWRN_JPEG_EOF) throw_truncated("JPEG");
    if (errors_.msg_code == JERR_BAD_PRECISION) throw_unsupported("JPEG with more than 8 bits");
    if (errors_.msg_code == JERR_SOF_UNSUPPORTED) throw_unsupported("lossless or hierarchical JPEG");
    char message[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), message);
    throw_damaged("JPEG", message);
  }

  static void on_error(j_common_ptr state) {
    std::longjmp(static_cast<JpegFile*>(state->client_data)->jump_, 1);
  }

  static void on_progress(j_common_ptr state) {
    if (static_cast<JpegFile*>(state->client_data)->state_.input_scan_number > kMostScans) on_error(state);
  }

  // libjpeg only warns of missing data, and makes up grey texels for it.
  static void on_message(j_common_ptr state, int /*level*/) {
    const int code = state->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_ARITH_BAD_CODE || code == JWRN_MUST_RESYNC) {
      on_error(state);
    }
  }

  FileBytes file_;
  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf jump_{};
};

ImageInfo probe_jpeg(FileBytes file, std::string_view /*layer*/) { return JpegFile(file).read_header(); }

StoredImage decode_jpeg(FileBytes file, std::string_view /*layer*/) {
  JpegFile jpeg(file);
  return jpeg.read_texels(jpeg.read_header());
}

}  // namespace

const ImageCodec kJpegCodec = {probe_jpeg, decode_jpeg};

}  // namespace weft
