// The merged picture of a Photoshop document, PSD or PSB. Its layers are never composed here.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "formats/image/colors.h"
#include "formats/image/image_codec.h"
#include "formats/image/packed_texels.h"
#include "material/channels.h"

namespace weft {
namespace {

enum class PsdMode : uint32_t { bitmap, grey, indexed, rgb, cmyk, multichannel = 7, duotone, lab };

void expand_packbits(FileBytes packed, std::span<std::byte> row) {
  ByteReader cursor(packed, "PSD");
  for (size_t at = 0; at < row.size();) {
    const uint32_t code = cursor.byte();
    if (code == 128) continue;
    const size_t count = code < 128 ? code + 1 : 257 - code;
    if (count > row.size() - at) throw_damaged("PSD", "a run does not fit its row");
    if (code < 128) {
      std::memcpy(&row[at], cursor.take(count).data(), count);
    } else {
      std::fill_n(&row[at], count, cursor.take(1).front());
    }
    at += count;
  }
}

// Photoshop blends the merged picture with white where it is transparent. Some other programs do not, which
// shows in a texel that is darker than its share of white.
void remove_white_matte(Image& image) {
  constexpr float kRounding = 0.02F;
  const int last = image.channels() - 1;
  const auto can_be_blend = [&](const float* texel) {
    return texel[last] >= 1 || *std::min_element(texel, texel + last) >= 1 - texel[last] - kRounding;
  };
  if (!every_texel(image, can_be_blend)) return;
  change_each_texel(image, [&](float* texel) {
    for (int c = 0; c < last && texel[last] < 1; ++c) texel[c] = std::max(0.0F, texel[c] - (1 - texel[last]));
  });
  divide_out_alpha(image);
}

class PsdFile {
 public:
  explicit PsdFile(FileBytes file) {
    constexpr int kMostChannels = 56;
    ByteReader cursor(file, "PSD");
    cursor.take(4);
    const uint32_t version = cursor.big(2);
    cursor.take(6);
    planes_ = static_cast<int>(cursor.big(2));
    const uint32_t height = cursor.big(4);
    const uint32_t width = cursor.big(4);
    bits_ = static_cast<int>(cursor.big(2));
    mode_ = static_cast<PsdMode>(cursor.big(2));
    large_ = version == 2;
    colors_ = color_planes();
    if ((version != 1 && !large_) || planes_ < colors_ || planes_ > kMostChannels || !depth_fits_mode())
      throw_damaged("PSD", "its header describes no known kind of image");
    info_ = checked_image_info("PSD", width, height, colors_,
                               bits_ == 32   ? SampleType::f32
                               : bits_ == 16 ? SampleType::u16
                                             : SampleType::u8);
    color_table_ = cursor.take(cursor.big(4));
    read_resources({cursor.take(cursor.big(4)), "PSD"});
    read_layers({cursor.take(length(cursor, large_)), "PSD"});
    merged_ = cursor.rest();
    if (has_layers_ && !has_merged_picture_) {
      throw std::runtime_error(
          "is a PSD with layers but no merged picture; save it with Maximize Compatibility, or flatten it");
    }
    has_transparency_ &= planes_ > colors_;
    const bool grey = colors_ == 1 && mode_ != PsdMode::indexed;
    info_.channels = (grey ? 1 : 3) + (!alpha_planes().empty() || transparent_index_ ? 1 : 0);
  }

  [[nodiscard]] const ImageInfo& info() const { return info_; }

  [[nodiscard]] StoredImage read() const {
    const std::vector<FileBytes> rows = stored_rows();
    const std::vector<int> alphas = alpha_planes();
    StoredImage stored{Image(info_.width, info_.height, colors_ + (alphas.empty() ? 0 : 1), info_.type)};
    Image& image = stored.image;
    for (int c = 0; c < colors_; ++c) read_plane(rows, c, image, c);
    int left_out = planes_ - image.channels();
    if (!alphas.empty()) read_plane(rows, alphas[0], image, colors_);
    if (has_transparency_ && !every_texel(image, [&](const float* texel) { return texel[colors_] == 1; })) {
      remove_white_matte(image);
    } else if (has_transparency_ && alphas.size() > 1) {
      // The layers cover the canvas, so the artist's own channel is the alpha that is meant.
      read_plane(rows, alphas[1], image, colors_);
      --left_out;
    }
    if (left_out > 0) {
      stored.notes.guess(NoteCode::ignored_image_data, "",
                         fmt::format("{} of its {} channels are left out; save them as images of their own",
                                     left_out, planes_));
    }
    convert_colors(stored);
    return stored;
  }

 private:
  static uint64_t length(ByteReader& cursor, bool wide) {
    const uint64_t high = wide ? cursor.big(4) : 0;
    return high << 32 | cursor.big(4);
  }

  [[nodiscard]] int color_planes() const {
    if (mode_ == PsdMode::lab) throw_unsupported("PSD in Lab colour");
    if (mode_ == PsdMode::multichannel) return std::clamp(planes_, 1, 3);
    if (mode_ == PsdMode::rgb || mode_ == PsdMode::cmyk) return mode_ == PsdMode::rgb ? 3 : 4;
    if (mode_ <= PsdMode::indexed || mode_ == PsdMode::duotone) return 1;
    throw_unsupported(fmt::format("PSD in colour mode {}", static_cast<uint32_t>(mode_)));
  }

  [[nodiscard]] bool depth_fits_mode() const {
    if (mode_ == PsdMode::bitmap) return bits_ == 1;
    return bits_ == 8 || (mode_ != PsdMode::indexed && (bits_ == 16 || bits_ == 32));
  }

  void read_resources(ByteReader cursor) {
    enum Resource : uint32_t {
      kOldDisplay = 1007,
      kTransparentIndex = 1047,
      kVersion = 1057,
      kDisplay = 1077
    };
    constexpr size_t kSmallestResource = 12;
    while (cursor.rest().size() >= kSmallestResource) {
      cursor.take(4);
      const uint32_t id = cursor.big(2);
      cursor.take(cursor.byte() | 1);  // Its name, padded to an even length with its count.
      const FileBytes data = cursor.take(cursor.big(4));
      cursor.take(std::min(data.size() % 2, cursor.rest().size()));
      if (id == kVersion && data.size() > 4) has_merged_picture_ = data[4] != std::byte{0};
      if (id == kTransparentIndex && mode_ == PsdMode::indexed)
        transparent_index_ = ByteReader(data, "PSD").big(2);
      if (id == kOldDisplay) read_channel_kinds(data, 0, 14);
      if (id == kDisplay) read_channel_kinds(data, 4, 13);
    }
  }

  // There is a record for each channel after the colours.
  void read_channel_kinds(FileBytes records, size_t first, size_t record_bytes) {
    constexpr size_t kKindAt = 12;
    is_spot_color_.clear();
    for (size_t at = first + kKindAt; at < records.size(); at += record_bytes)
      is_spot_color_.push_back(records[at] == std::byte{2});
  }

  // A negative count says that the first channel after the colours is the merged picture's transparency.
  void read_layer_count(FileBytes layers) {
    const auto count = static_cast<int16_t>(layers.empty() ? 0 : ByteReader(layers, "PSD").big(2));
    has_layers_ |= count != 0;
    has_transparency_ |= count < 0;
  }

  // Documents of 16 and 32 bits keep their layers in a tagged block.
  void read_layers(ByteReader cursor) {
    constexpr std::string_view kWideKeys = "LMsk Lr16 Lr32 Layr Mt16 Mt32 Mtrn Alph FMsk lnk2 FEid FXid PxSD";
    if (cursor.rest().empty()) return;
    read_layer_count(cursor.take(length(cursor, large_)));
    const auto at_block = [&] {
      return as_text(cursor.rest()).starts_with("8BIM") || as_text(cursor.rest()).starts_with("8B64");
    };
    const auto skip = [&](uint64_t bytes) { cursor.take(std::min<uint64_t>(bytes, cursor.rest().size())); };
    if (cursor.rest().size() >= 4 && !at_block()) skip(cursor.big(4));  // The global mask.
    while (at_block()) {
      const bool marked_wide = as_text(cursor.take(4)) == "8B64";
      const std::string_view key = as_text(cursor.take(4));
      const uint64_t size =
          length(cursor, large_ && (marked_wide || kWideKeys.find(key) != std::string_view::npos));
      if (size > 0 && (key == "Lr16" || key == "Lr32" || key == "Layr")) read_layer_count(cursor.rest());
      has_transparency_ |= key == "Mtrn" || key == "Mt16" || key == "Mt32";
      skip(size);
      if (!at_block()) skip(-size % 4);
    }
  }

  // The channels that could be alpha, in order.
  [[nodiscard]] std::vector<int> alpha_planes() const {
    std::vector<int> found;
    if (transparent_index_) return found;
    const size_t extras = planes_ - colors_;
    // Some programs give the transparency no record.
    const size_t unrecorded = has_transparency_ && is_spot_color_.size() < extras ? 1 : 0;
    for (size_t i = 0; i < extras; ++i) {
      const bool spot = mode_ != PsdMode::multichannel && !(has_transparency_ && i == 0) &&
                        i - unrecorded < is_spot_color_.size() && is_spot_color_[i - unrecorded];
      if (!spot) found.push_back(colors_ + static_cast<int>(i));
    }
    return found;
  }

  [[nodiscard]] size_t row_bytes() const { return (static_cast<size_t>(info_.width) * bits_ + 7) / 8; }
  [[nodiscard]] uint32_t compression() const { return ByteReader(merged_, "PSD").big(2); }

  // Every row of each channel in turn. They are all found before the image is allocated.
  [[nodiscard]] std::vector<FileBytes> stored_rows() const {
    constexpr size_t kBestPackBitsRatio = 64;
    if (compression() == 2 || compression() == 3)
      throw_unsupported("PSD whose merged picture is ZIP-compressed");
    if (compression() > 3) throw_damaged("PSD", "its merged picture has no known compression");
    const bool packed = compression() == 1;
    const size_t count = static_cast<size_t>(planes_) * info_.height;
    const size_t length_bytes = large_ ? 4 : 2;
    ByteReader cursor(merged_.subspan(2), "PSD");
    ByteReader lengths(cursor.take(packed ? count * length_bytes : 0), "PSD");
    std::vector<FileBytes> rows;
    while (rows.size() < count) {
      rows.push_back(cursor.take(packed ? lengths.big(length_bytes) : row_bytes()));
      if (rows.back().size() * kBestPackBitsRatio < row_bytes()) throw_truncated("PSD");
    }
    return rows;
  }

  void read_plane(const std::vector<FileBytes>& rows, int plane, Image& image, int channel) const {
    const bool packed = compression() == 1;
    const size_t bytes = sample_bytes(image.type());
    const size_t step = image.channels() * bytes;
    std::vector<std::byte> expanded(row_bytes());
    for (int y = 0; y < info_.height; ++y) {
      const FileBytes stored = rows[plane * info_.height + y];
      if (packed) expand_packbits(stored, expanded);
      const std::byte* from = packed ? expanded.data() : stored.data();
      std::byte* to = &image.bytes()[(y * image.row_samples() + channel) * bytes];
      for (int x = 0; x < info_.width; ++x) {
        if (bits_ == 1) {
          to[x * step] = sample_from_top(from, x, 1) != 0 ? std::byte{0} : std::byte{255};
        } else {
          std::reverse_copy(from + x * bytes, from + (x + 1) * bytes, to + x * step);
        }
      }
    }
  }

  [[nodiscard]] Image palette() const {
    constexpr uint32_t kEntries = 256;
    const FileBytes table = ByteReader(color_table_, "PSD").take(3 * kEntries);
    Image entries(kEntries, 1, transparent_index_ ? 4 : 3, SampleType::u8);
    std::byte* to = entries.bytes().data();
    for (uint32_t i = 0; i < kEntries; ++i) {
      for (uint32_t c = 0; c < 3; ++c) *to++ = table[c * kEntries + i];
      if (transparent_index_) *to++ = i == *transparent_index_ ? std::byte{0} : std::byte{255};
    }
    return entries;
  }

  void convert_colors(StoredImage& stored) const {
    Image& image = stored.image;
    if (mode_ == PsdMode::indexed) image = look_up_palette(image, palette(), "PSD");
    if (mode_ == PsdMode::cmyk) image = rgb_from_cmyk(image, true, stored.notes);
    if (mode_ == PsdMode::duotone)
      stored.notes.warn(NoteCode::converted_color, "", "is a duotone, and is read as grey without its inks");
    if (colors_ == 2) image = pair_as_rgb(std::move(image));
  }

  ImageInfo info_;
  PsdMode mode_ = PsdMode::rgb;
  bool large_ = false;  // PSB
  int bits_ = 0;
  int planes_ = 0;
  int colors_ = 0;  // How many of the planes are colour.
  FileBytes color_table_;
  std::optional<uint32_t> transparent_index_;
  std::vector<bool> is_spot_color_;
  bool has_layers_ = false;
  bool has_transparency_ = false;
  bool has_merged_picture_ = true;
  FileBytes merged_;
};

ImageInfo probe_psd(FileBytes file, std::string_view /*layer*/) { return PsdFile(file).info(); }

StoredImage decode_psd(FileBytes file, std::string_view /*layer*/) { return PsdFile(file).read(); }

}  // namespace

const ImageCodec kPsdCodec = {probe_psd, decode_psd};

}  // namespace weft
