#include <fmt/core.h>
#include <tinyexr.h>

#include <cstring>

#include "formats/image/image_codec.h"

namespace weft {
namespace {

using namespace std::string_view_literals;

// tinyexr stops at a compression that it lacks, without saying which.
void check_compression(Bytes file) {
  constexpr std::string_view kAttribute = "compression\0compression\0\1\0\0\0"sv;
  constexpr std::string_view kNames[] = {"PXR24", "B44", "B44A", "DWAA", "DWAB", "HTJ2K"};
  const size_t at = as_text(file).find(kAttribute);
  if (at == std::string_view::npos || at + kAttribute.size() >= file.size()) return;
  const auto number = static_cast<size_t>(file[at + kAttribute.size()]);
  if (number <= TINYEXR_COMPRESSIONTYPE_PIZ) return;
  const size_t index = number - TINYEXR_COMPRESSIONTYPE_PIZ - 1;
  throw UnsupportedImage(index < std::size(kNames) ? fmt::format("EXR with {} compression", kNames[index])
                                                   : fmt::format("EXR with compression number {}", number));
}

void check(int status, const char* error) {
  const std::string message = error != nullptr ? error : "bad data";
  if (error != nullptr) FreeEXRErrorMessage(error);
  if (status != TINYEXR_SUCCESS) throw_damaged("EXR", message);
}

class ExrFile {
 public:
  explicit ExrFile(Bytes file) : file_(file) {
    InitEXRHeader(&header_);
    InitEXRImage(&image_);
  }
  ~ExrFile() {
    FreeEXRImage(&image_);
    FreeEXRHeader(&header_);
  }
  ExrFile(const ExrFile&) = delete;
  ExrFile& operator=(const ExrFile&) = delete;

  ImageInfo read_header() {
    EXRVersion version{};
    check(ParseEXRVersionFromMemory(&version, data(), file_.size()), nullptr);
    if (version.non_image != 0) throw std::runtime_error("deep EXR is not supported; flatten it");
    if (version.multipart != 0) throw UnsupportedImage("multi-part EXR");
    check_compression(file_);
    const char* error = nullptr;
    const int status = ParseEXRHeaderFromMemory(&header_, &version, data(), file_.size(), &error);
    check(status, error);

    std::vector<std::string> names(header_.num_channels);
    for (size_t c = 0; c < names.size(); ++c) names[c] = header_.channels[c].name;
    picked_ = pick_channels(names);
    const EXRBox2i& window = header_.data_window;
    ImageInfo info = checked_image_info("EXR", int64_t{window.max_x} - window.min_x + 1,
                                        int64_t{window.max_y} - window.min_y + 1,
                                        static_cast<int>(picked_.size()), SampleType::f32);
    info.ignored = unpicked_channels(names);
    check_layout();
    return info;
  }

  Image read_texels(const ImageInfo& info) {
    check_length(info);
    for (int c = 0; c < header_.num_channels; ++c) header_.requested_pixel_types[c] = TINYEXR_PIXELTYPE_FLOAT;
    const char* error = nullptr;
    // tinyexr sets this last, and without it would leak the channels of a damaged file.
    image_.num_channels = header_.num_channels;
    const int status = LoadEXRImageFromMemory(&image_, &header_, data(), file_.size(), &error);
    // On failure tinyexr frees the image, but leaves its pointers.
    if (status != TINYEXR_SUCCESS) InitEXRImage(&image_);
    check(status, error);
    Image image(info.width, info.height, info.channels, SampleType::f32);
    if (header_.tiled == 0) copy_block(image_.images, info.width, {0, 0, info.width, info.height}, image);
    for (int i = 0; i < image_.num_tiles; ++i) {
      const EXRTile& tile = image_.tiles[i];
      const Block block = {int64_t{tile.offset_x} * header_.tile_size_x,
                           int64_t{tile.offset_y} * header_.tile_size_y, tile.width, tile.height};
      copy_block(tile.images, header_.tile_size_x, block, image);
    }
    return image;
  }

 private:
  struct Block {
    int64_t x, y, width, height;
  };

  [[nodiscard]] const unsigned char* data() const {
    return reinterpret_cast<const unsigned char*>(file_.data());
  }

  // tinyexr would misread these, or hold every layer of a render in memory.
  void check_layout() const {
    if (header_.num_channels > 8) throw UnsupportedImage("EXR with more than 8 channels");
    if (header_.line_order != 0) throw UnsupportedImage("EXR that is not stored from the top down");
    for (int c = 0; c < header_.num_channels; ++c) {
      const EXRChannelInfo& channel = header_.channels[c];
      if (channel.x_sampling != 1 || channel.y_sampling != 1)
        throw UnsupportedImage("EXR with subsampled channels");
      if (channel.pixel_type == TINYEXR_PIXELTYPE_UINT) throw UnsupportedImage("EXR with integer channels");
    }
  }

  // tinyexr allocates the whole image before it finds that the file is short, and does not always find it.
  void check_length(const ImageInfo& info) const {
    const auto blocks = [](int side, int block) { return uint64_t{1} + (side - 1) / std::max(block, 1); };
    const int rows = header_.compression_type == TINYEXR_COMPRESSIONTYPE_PIZ   ? 32
                     : header_.compression_type == TINYEXR_COMPRESSIONTYPE_ZIP ? 16
                                                                               : 1;
    const bool tiled = header_.tiled != 0;
    const uint64_t count =
        tiled ? blocks(info.width, header_.tile_size_x) * blocks(info.height, header_.tile_size_y)
              : blocks(info.height, rows);
    const auto number_at = [&](uint64_t offset) -> uint64_t {
      if (offset > file_.size() || file_.size() - offset < 4) throw_truncated("EXR");
      return little_endian(file_.subspan(offset, 4));
    };
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t entry = uint64_t{8} + header_.header_len + 8 * i;
      const uint64_t offset = number_at(entry) | number_at(entry + 4) << 32;
      const uint64_t size_field = offset + (tiled ? 16 : 4);
      if (offset == 0 || number_at(size_field) > file_.size() - size_field - 4) throw_truncated("EXR");
    }
  }

  void copy_block(unsigned char** planes, int64_t stride, const Block& block, Image& image) const {
    if (block.x < 0 || block.y < 0 || block.x + block.width > image.width() ||
        block.y + block.height > image.height()) {
      throw_damaged("EXR", "a tile lies outside the image");
    }
    for (size_t c = 0; c < picked_.size(); ++c) {
      for (int64_t y = 0; picked_[c] >= 0 && y < block.height; ++y) {
        const unsigned char* from = planes[picked_[c]] + y * stride * sizeof(float);
        std::byte* to =
            &image.bytes()[((block.y + y) * image.row_samples() + block.x * picked_.size() + c) * 4];
        for (int64_t x = 0; x < block.width; ++x) std::memcpy(to + x * picked_.size() * 4, from + x * 4, 4);
      }
    }
  }

  Bytes file_;
  EXRHeader header_{};
  EXRImage image_{};
  std::vector<int> picked_;
};

ImageInfo probe(Bytes file, std::string_view /*format*/) { return ExrFile(file).read_header(); }

Image decode(Bytes file, const ImageInfo& /*info*/) {
  ExrFile exr(file);
  return exr.read_texels(exr.read_header());
}

}  // namespace

const ImageCodec kExrCodec = {probe, decode};

}  // namespace weft
