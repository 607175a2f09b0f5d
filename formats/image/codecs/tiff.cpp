// What a TIFF's tags make of its samples.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "formats/image/codecs/tiff_samples.h"
#include "formats/image/colors.h"
#include "formats/image/orientation.h"
#include "material/channels.h"

namespace weft {
namespace {

// Has libtiff's codecs undo the colour models that belong to them. Returns the model of what they give.
uint16_t prepare_tiff_colors(const TiffFile& tiff) {
  const auto compression = tiff.field<uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) {
    const TIFFCodec* codec = TIFFFindCODEC(compression);
    throw_unsupported("TIFF with compression " +
                      (codec != nullptr ? codec->name : std::to_string(compression)));
  }
  if (tiff.field<uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) throw_unsupported("TIFF that holds a volume");
  const bool fax = compression >= COMPRESSION_CCITTRLE && compression <= COMPRESSION_CCITTFAX4;
  const auto model =
      tiff.field<uint16_t>(TIFFTAG_PHOTOMETRIC, fax ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK);
  if (model == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG &&
      tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) {
    TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    return PHOTOMETRIC_RGB;
  }
  if (model == PHOTOMETRIC_LOGL || model == PHOTOMETRIC_LOGLUV) {
    if (compression != COMPRESSION_SGILOG && compression != COMPRESSION_SGILOG24)
      throw_damaged("TIFF", "it is LogLuv without that compression");
    TIFFSetField(tiff.get(), TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
  }
  return model;
}

// LogLuv's XYZ, to the primaries of Rec. 709 about an equal-energy white.
void rgb_from_xyz(float* texel) {
  const float x = texel[0];
  const float y = texel[1];
  const float z = texel[2];
  texel[0] = 2.690F * x - 1.276F * y - 0.414F * z;
  texel[1] = -1.022F * x + 1.978F * y + 0.044F * z;
  texel[2] = 0.061F * x - 0.224F * y + 1.163F * z;
}

class TiffImage {
 public:
  explicit TiffImage(FileBytes file) : tiff_(file), model_(prepare_tiff_colors(tiff_)), samples_(tiff_) {
    const auto tag = tiff_.field<uint16_t>(TIFFTAG_ORIENTATION);
    orientation_ = {.from_right = tag == 2 || tag == 3 || tag == 6 || tag == 7,
                    .from_bottom = tag == 3 || tag == 4 || tag == 7 || tag == 8,
                    .by_columns = tag >= 5};
    choose_samples();
    if (model_ == PHOTOMETRIC_PALETTE) palette_ = read_palette();
    const int channels =
        (colors_ > 1 || palette_.width() > 0 ? 3 : 1) + static_cast<int>(wanted_.size()) - colors_;
    info_ = checked_image_info("TIFF", samples_.width, samples_.height, channels,
                               palette_.width() > 0 ? palette_.type()
                               : is_rendered()      ? SampleType::u8
                                                    : samples_.type());
    if (orientation_.by_columns) std::swap(info_.width, info_.height);
    info_.floating = samples_.floating;
    const int left_out = samples_.count - static_cast<int>(wanted_.size());
    std::string what = left_out > 0 ? fmt::format("{} of its {} channels", left_out, samples_.count) : "";
    if (tiff_.other_pages() > 0) what += what.empty() ? "all pages but the first" : ", and its other pages,";
    if (!what.empty()) info_.ignored = what + " are left out; save them as images of their own";
  }

  [[nodiscard]] const ImageInfo& info() const { return info_; }

  StoredImage read() {
    check_tiff_chunks(tiff_);
    StoredImage stored{is_rendered() ? render()
                                     : samples_.read(tiff_, wanted_, model_ == PHOTOMETRIC_PALETTE)};
    Image& image = stored.image;
    stored.alpha = alpha_;
    if (alpha_ == StoredAlpha::premultiplied &&
        (model_ == PHOTOMETRIC_MINISWHITE || model_ == PHOTOMETRIC_SEPARATED)) {
      // It is the amount of ink that was multiplied.
      divide_out_alpha(image);
      stored.alpha = StoredAlpha::straight;
    }
    for (int c = 0; model_ == PHOTOMETRIC_MINISWHITE && c < colors_; ++c) invert_channel(image, c);
    if (model_ == PHOTOMETRIC_PALETTE) image = look_up_palette(image, palette_, "TIFF");
    if (model_ == PHOTOMETRIC_SEPARATED) image = rgb_from_cmyk(image, false, stored.notes);
    if (model_ == PHOTOMETRIC_LOGLUV) change_each_texel(image, rgb_from_xyz);
    if (model_ == PHOTOMETRIC_CIELAB)
      stored.notes.warn(NoteCode::converted_color, "", "is in Lab colour, and becomes 8-bit RGB");
    if (model_ == PHOTOMETRIC_RGB &&
        (!tiff_.has(TIFFTAG_SAMPLESPERPIXEL) || !tiff_.has(TIFFTAG_BITSPERSAMPLE))) {
      stored.notes.guess(
          NoteCode::damaged_image, "",
          "is RGB but lacks a SamplesPerPixel or BitsPerSample tag, which is taken as 1; export it again");
    }
    if (orientation_.from_right || orientation_.from_bottom || orientation_.by_columns)
      stored.notes.warn(NoteCode::orientation, "",
                        "is turned upright, as its Orientation tag asks, which some engines do not do");
    image = upright(std::move(image), orientation_);
    return stored;
  }

 private:
  // libtiff converts these itself, to 8 bits.
  [[nodiscard]] bool is_rendered() const {
    return model_ == PHOTOMETRIC_YCBCR || model_ == PHOTOMETRIC_CIELAB;
  }

  [[nodiscard]] int color_samples(int first_alpha) const {
    switch (model_) {
      case PHOTOMETRIC_MINISWHITE:
      case PHOTOMETRIC_MINISBLACK:
      case PHOTOMETRIC_RGB:
        // Scientific programs mark any stack of channels as grey, and some others mark grey as RGB.
        return samples_.count >= 3 && (first_alpha >= 3 || model_ == PHOTOMETRIC_RGB) ? 3 : 1;
      case PHOTOMETRIC_PALETTE:
      case PHOTOMETRIC_MASK:
      case PHOTOMETRIC_LOGL:
        return 1;
      case PHOTOMETRIC_YCBCR:
      case PHOTOMETRIC_CIELAB:
      case PHOTOMETRIC_LOGLUV:
        if (samples_.count != 3)
          throw_unsupported(fmt::format("{}-channel TIFF in YCbCr, Lab or LogLuv", samples_.count));
        if (model_ == PHOTOMETRIC_YCBCR && samples_.bits != 8)
          throw_unsupported(fmt::format("{}-bit TIFF in YCbCr", samples_.bits));
        return 3;
      case PHOTOMETRIC_SEPARATED:
        if (tiff_.field<uint16_t>(TIFFTAG_INKSET) != INKSET_CMYK || std::min(samples_.count, first_alpha) < 4)
          throw_unsupported("TIFF with inks other than CMYK");
        return 4;
      case PHOTOMETRIC_ICCLAB:
      case PHOTOMETRIC_ITULAB:
        throw_unsupported("TIFF in ICC or ITU Lab colour");
      default:
        throw_unsupported(fmt::format("TIFF with photometric interpretation {}", model_));
    }
  }

  void choose_samples() {
    uint16_t extras = 0;
    const uint16_t* kinds = nullptr;
    TIFFGetField(tiff_.get(), TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    const uint16_t* kind =
        std::find_if(kinds, kinds + extras, [](uint16_t k) { return k != EXTRASAMPLE_UNSPECIFIED; });
    const int alpha = samples_.count - static_cast<int>(kinds + extras - kind);
    colors_ = color_samples(alpha);
    wanted_.resize(colors_);
    std::iota(wanted_.begin(), wanted_.end(), 0);
    if (alpha >= colors_ && alpha < samples_.count) {
      wanted_.push_back(alpha);
      if (*kind == EXTRASAMPLE_ASSOCALPHA) alpha_ = StoredAlpha::premultiplied;
    } else if (samples_.count == colors_ + 1) {
      // Photoshop gives an artist's alpha channel no kind.
      wanted_.push_back(colors_);
      if (samples_.count == 2 && model_ != PHOTOMETRIC_PALETTE) alpha_ = StoredAlpha::perhaps_green;
    }
  }

  [[nodiscard]] Image read_palette() const {
    const uint16_t* planes[3] = {};
    if (samples_.type() == SampleType::f32 ||
        TIFFGetField(tiff_.get(), TIFFTAG_COLORMAP, &planes[0], &planes[1], &planes[2]) == 0) {
      throw_damaged("TIFF", "it has no palette for its indices");
    }
    const int count = 1 << samples_.bits;
    std::vector<uint16_t> entries(3 * count);
    for (int i = 0; i < 3 * count; ++i) entries[i] = planes[i % 3][i / 3];
    // Programs widen 8 bits in any of these ways.
    for (const int scale : {257, 256, 1}) {
      if (!std::ranges::all_of(entries, [&](int entry) { return entry % scale == 0 && entry / scale < 256; }))
        continue;
      Image narrow(count, 1, 3, SampleType::u8);
      std::ranges::transform(entries, narrow.bytes().begin(),
                             [&](int entry) { return static_cast<std::byte>(entry / scale); });
      return narrow;
    }
    Image wide(count, 1, 3, SampleType::u16);
    std::memcpy(wide.bytes().data(), entries.data(), wide.bytes().size());
    return wide;
  }

  Image render() {
    char reason[1024] = {};
    if (TIFFRGBAImageOK(tiff_.get(), reason) == 0)
      throw_unsupported(fmt::format("this kind of TIFF ({})", reason));
    const size_t count = size_t{samples_.width} * samples_.height;
    const auto texels = std::make_unique_for_overwrite<uint32_t[]>(count);
    // Asked for the file's own orientation, it mirrors nothing.
    tiff_.require([&] {
      return TIFFReadRGBAImageOriented(tiff_.get(), samples_.width, samples_.height, texels.get(),
                                       tiff_.field<uint16_t>(TIFFTAG_ORIENTATION), 1) != 0;
    });
    Image image(samples_.width, samples_.height, 3, SampleType::u8);
    for (size_t i = 0; i < 3 * count; ++i)
      image.bytes()[i] = static_cast<std::byte>(texels[i / 3] >> 8 * (i % 3));
    return image;
  }

  TiffFile tiff_;
  uint16_t model_;
  TiffSamples samples_;
  Orientation orientation_;
  int colors_ = 0;
  std::vector<int> wanted_;  // The colours' samples, then alpha's.
  StoredAlpha alpha_ = StoredAlpha::straight;
  Image palette_;
  ImageInfo info_;
};

ImageInfo probe_tiff(FileBytes file, std::string_view /*layer*/) { return TiffImage(file).info(); }

StoredImage decode_tiff(FileBytes file, std::string_view /*layer*/) { return TiffImage(file).read(); }

}  // namespace

// libtiff passes over a tag whose value lies beyond the bytes that it is given.
const ImageCodec kTiffCodec = {.probe = probe_tiff, .decode = decode_tiff, .probes_whole_file = true};

}  // namespace weft
