// jpeglib.h needs FILE and size_t declared first.
#include <cstdio>

#include <jerror.h>
#include <jpeglib.h>

#include <csetjmp>

#include "formats/image/image_codec.h"

namespace weft {
namespace {

class Decompressor {
 public:
  explicit Decompressor(Bytes file) : file_(file) {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
  }
  ~Decompressor() { jpeg_destroy_decompress(&state_); }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  ImageInfo read_header() {
    guarded([&] {
      jpeg_create_decompress(&state_);
      jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(file_.data()), file_.size());
      jpeg_read_header(&state_, TRUE);
    });
    if (state_.num_components != 1 && state_.num_components != 3) throw UnsupportedImage("CMYK JPEG");
    return checked_image_info("JPEG", state_.image_width, state_.image_height, state_.num_components,
                              SampleType::u8);
  }

  Image read_texels(const ImageInfo& info) {
    // Huffman coding spends at least a bit on each block of 8x8.
    if (state_.arith_code == 0 && file_.size() * 8 * 64 < uint64_t{1} * info.width * info.height)
      throw_truncated("JPEG");
    Image image(info.width, info.height, info.channels, info.type);
    guarded([&] {
      jpeg_start_decompress(&state_);
      while (state_.output_scanline < state_.output_height) {
        auto* row = reinterpret_cast<JSAMPLE*>(&image.bytes()[state_.output_scanline * image.row_samples()]);
        jpeg_read_scanlines(&state_, &row, 1);
      }
    });
    return image;
  }

 private:
  // libjpeg reports an error by jumping out of `calls`, so they must own nothing.
  template <class Calls>
  void guarded(Calls calls) {
    if (setjmp(jump_) == 0) return calls();
    if (errors_.msg_code == JWRN_JPEG_EOF) throw_truncated("JPEG");
    if (errors_.msg_code == JERR_BAD_PRECISION) throw UnsupportedImage("JPEG with more than 8 bits");
    char message[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), message);
    throw_damaged("JPEG", message);
  }

  static void on_error(j_common_ptr state) {
    std::longjmp(static_cast<Decompressor*>(state->client_data)->jump_, 1);
  }

  // libjpeg only warns of missing data, and makes up grey texels for it.
  static void on_message(j_common_ptr state, int /*level*/) {
    const int code = state->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_MUST_RESYNC) {
      on_error(state);
    }
  }

  Bytes file_;
  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf jump_{};
};

ImageInfo probe_jpeg(Bytes file, std::string_view /*format*/) { return Decompressor(file).read_header(); }

Image decode_jpeg(Bytes file, const ImageInfo& /*info*/) {
  Decompressor decompressor(file);
  return decompressor.read_texels(decompressor.read_header());
}

}  // namespace

const ImageCodec kJpegCodec = {probe_jpeg, decode_jpeg};

}  // namespace weft
