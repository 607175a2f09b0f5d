// The fallback reader, built as a module of its own.
#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include "formats/image/image_codec.h"
#include "formats/image/openimageio/dds.h"
#include "material/channels.h"
#include "material/roles.h"

namespace weft {
namespace {

SampleType sample_type(const OIIO::TypeDesc& format) {
  if (format == OIIO::TypeDesc::UINT8) return SampleType::u8;
  return format == OIIO::TypeDesc::UINT16 ? SampleType::u16 : SampleType::f32;
}

OIIO::TypeDesc type_desc(SampleType type) {
  if (type == SampleType::u8) return OIIO::TypeDesc::UINT8;
  return type == SampleType::u16 ? OIIO::TypeDesc::UINT16 : OIIO::TypeDesc::FLOAT;
}

class OpenFile {
 public:
  OpenFile(Bytes file, std::string_view format)
      : format_(format), memory_(const_cast<std::byte*>(file.data()), file.size()) {
    OIIO::ImageSpec config;
    config.attribute("oiio:UnassociatedAlpha", 1);
    const std::string name = "image." + lower_case(format);
    input_ = OIIO::ImageInput::create(lower_case(format));
    if (!input_)
      throw std::runtime_error("this OpenImageIO cannot read " + format_ + ": " + OIIO::geterror());
    OIIO::ImageSpec ignored;
    if (!input_->set_ioproxy(&memory_) || !input_->open(name, ignored, config)) fail();
  }

  [[nodiscard]] ImageInfo info() const {
    const OIIO::ImageSpec& spec = input_->spec();
    if (spec.deep || spec.depth > 1) throw std::runtime_error("deep and volume images are not supported");
    const int channels = static_cast<int>(pick_channels(spec.channelnames).size());
    ImageInfo info = checked_image_info(format_, spec.width, spec.height, channels, sample_type(spec.format));
    info.floating = spec.format.is_floating_point();
    info.ignored = unpicked_channels(spec.channelnames);
    if (info.ignored.empty() && spec.get_int_attribute("oiio:subimages") > 1 && format_ == "EXR") {
      info.ignored = "all parts but the first";
    }
    return info;
  }

  Image read(const ImageInfo& info) {
    const std::vector<int> picked = pick_channels(input_->spec().channelnames);
    const int count = *std::max_element(picked.begin(), picked.end()) + 1;
    Image stored(info.width, info.height, count, info.type);
    if (!input_->read_image(0, 0, 0, count, type_desc(info.type), stored.bytes().data()) ||
        input_->has_error()) {
      fail();
    }
    if (count == info.channels && picked.front() == 0 && std::is_sorted(picked.begin(), picked.end()))
      return stored;
    Image image(info.width, info.height, info.channels, info.type);
    for (int c = 0; c < info.channels; ++c) {
      if (picked[c] >= 0) copy_channel(stored, picked[c], image, c);
    }
    return image;
  }

 private:
  [[noreturn]] void fail() const {
    const std::string error = input_->geterror();
    throw_damaged(format_, error.empty() ? "bad data" : error);
  }

  std::string format_;
  OIIO::Filesystem::IOMemReader memory_;
  std::unique_ptr<OIIO::ImageInput> input_;
};

Image read_plain_dds(const PlainDds& dds, const ImageInfo& info) {
  const size_t row_bytes = size_t{dds.width} * dds.channels * dds.type.size();
  if (dds.texels.size() < row_bytes * dds.height) throw_truncated(info.format);
  const int stored_channels =
      dds.channels == 2 ? 3 : dds.channels;  // A pair is red and green, not grey and alpha.
  Image image(info.width, info.height, stored_channels, info.type);
  OIIO::convert_image(dds.channels, info.width, info.height, 1, dds.texels.data(), dds.type, OIIO::AutoStride,
                      OIIO::AutoStride, OIIO::AutoStride, image.bytes().data(), type_desc(info.type),
                      static_cast<OIIO::stride_t>(stored_channels * sample_bytes(info.type)),
                      OIIO::AutoStride, OIIO::AutoStride);
  return dds.swizzle.empty() ? std::move(image) : swizzle(std::move(image), dds.swizzle);
}

// OpenImageIO allocates by a PSD's sizes as it opens the file, without checking them.
void check_psd_sizes(Bytes file) {
  const auto number = [&](uint64_t offset) -> uint64_t {
    if (offset + 4 > file.size()) throw_truncated("PSD");
    return big_endian(file.subspan(offset, 4));
  };
  static_cast<void>(checked_image_info("PSD", number(18), number(14), 1, SampleType::u8));
  const uint64_t resources = 30 + number(26);
  const uint64_t layers = resources + 4 + number(resources);
  if (layers + number(layers) > file.size()) throw_truncated("PSD");
}

ImageInfo probe(Bytes file, std::string_view format) {
  if (format == "PSD") check_psd_sizes(file);
  if (format != "DDS") return OpenFile(file, format).info();
  const std::optional<PlainDds> dds = find_plain_dds(file);
  if (!dds) return OpenFile(with_known_dds_format(file), format).info();
  const int channels = dds->channels == 2 || dds->swizzle.size() == 3 ? 3 : dds->channels;
  return checked_image_info(format, dds->width, dds->height, channels, sample_type(dds->type));
}

Image decode(Bytes file, const ImageInfo& info) {
  if (info.format != "DDS") return OpenFile(file, info.format).read(info);
  // No format has under four bits a texel.
  if (file.size() * 2 < uint64_t{1} * info.width * info.height) throw_truncated(info.format);
  const std::optional<PlainDds> dds = find_plain_dds(file);
  return dds ? read_plain_dds(*dds, info) : OpenFile(with_known_dds_format(file), info.format).read(info);
}

}  // namespace
}  // namespace weft

extern "C" const weft::ImageCodec* weft_openimageio_codec() {
  // Weft reads several maps at once, within its own limit on threads.
  OIIO::attribute("threads", 1);
  OIIO::attribute("exr_threads", -1);
  static const weft::ImageCodec codec = {weft::probe, weft::decode};
  return &codec;
}
