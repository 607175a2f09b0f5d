#include "formats/image/image_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/limits.h"

namespace weft {
namespace {

using namespace std::string_view_literals;

constexpr uint64_t kHeaderBytes = 1 << 16;
constexpr std::string_view kAdvice = "save it as PNG, JPEG, TGA or a ZIP-compressed EXR";

struct Format {
  std::string_view name;
  std::string_view magic;
  size_t offset = 0;
  const ImageCodec* codec = nullptr;  // Null if only the fallback reads it.
  bool supported = true;
};

const Format kTga = {"TGA", "", 0, &kTgaCodec};
const Format kFormats[] = {{"PNG", "\x89PNG\r\n\x1a\n", 0, &kPngCodec},
                           {"JPEG", "\xff\xd8\xff", 0, &kJpegCodec},
                           {"EXR", "v/1\x01", 0, &kExrCodec},
                           {"HDR", "#?", 0, &kRadianceCodec},
                           {"TIFF", "II*\0"sv},
                           {"TIFF", "MM\0*"sv},
                           {"TIFF", "II+\0"sv},
                           {"TIFF", "MM\0+"sv},
                           {"DDS", "DDS "},
                           {"WebP", "WEBP", 8, &kWebpCodec},
                           {"PSD", "8BPS"},
                           {"BMP", "BM"},
                           {"KTX", "\xabKTX", 0, nullptr, false},
                           {"GIF", "GIF8", 0, nullptr, false},
                           {"AVIF or HEIF", "ftyp", 4, nullptr, false},
                           {"JPEG XL", "\xff\x0a", 0, nullptr, false}};

const Format& identify(Bytes start, const ImageSource& source) {
  if (start.empty()) throw std::runtime_error("the file is empty; copy or export it again");
  const std::string_view text = as_text(start);
  for (const Format& format : kFormats) {
    if (!text.substr(std::min(format.offset, text.size())).starts_with(format.magic)) continue;
    if (format.supported) return format;
    throw std::runtime_error(fmt::format("{} is not supported; {}", format.name, kAdvice));
  }
  if (text.starts_with("version https://git-lfs")) {
    throw std::runtime_error("is a Git LFS pointer, not the image; run `git lfs pull`");
  }
  if (extension_of(source.file) == "tga") return kTga;  // It has no signature.
  throw std::runtime_error(fmt::format("is not an image in a known format; {}", kAdvice));
}

// A source's bytes, read no further than they are needed.
class Content {
 public:
  explicit Content(const ImageSource& source) : source_(source) {
    const uint64_t size =
        source.bytes ? source.bytes->size() : checked_file_size(source.file, kMaxImageFileBytes);
    range_ = source.range.value_or(ByteRange{0, size});
    if (range_.offset + range_.size > size) {
      refuse(source.label(),
             fmt::format("lies past the end of {}; copy or export it again", source.file.string()));
    }
    read(std::min(range_.size, kHeaderBytes));
  }

  [[nodiscard]] Bytes start() const { return start_; }
  [[nodiscard]] bool is_whole() const { return start_.size() == range_.size; }
  Bytes whole() {
    if (!is_whole()) read(range_.size);
    return start_;
  }

 private:
  void read(uint64_t size) {
    if (!source_.bytes) from_file_ = read_file_range(source_.file, {range_.offset, size});
    start_ = source_.bytes ? Bytes(*source_.bytes).subspan(range_.offset, size) : from_file_;
  }

  const ImageSource& source_;
  ByteRange range_;
  std::vector<std::byte> from_file_;
  Bytes start_;
};

ImageInfo probe_built_in(const Format& format, Content& content) {
  try {
    return format.codec->probe(content.start(), format.name);
  } catch (const DamagedImage&) {
    // Metadata can put the header's end anywhere.
    if (content.is_whole()) throw;
    return format.codec->probe(content.whole(), format.name);
  }
}

// Returns `use(codec, info, content)` for the first reader that supports the file.
template <class Use>
auto with_reader(const ImageSource& source, FallbackReader fallback, Use use) {
  Content content(source);
  try {
    const Format& format = identify(content.start(), source);
    std::string feature(format.name);
    try {
      if (format.codec != nullptr) return use(*format.codec, probe_built_in(format, content), content);
    } catch (const UnsupportedImage& unsupported) {
      feature = unsupported.what();
    }
    std::string missing = "this build lacks it";
    const ImageCodec* codec = fallback != nullptr ? fallback(missing) : nullptr;
    if (codec == nullptr) {
      throw std::runtime_error(fmt::format("reading {} needs OpenImageIO, and {}; build Weft with it, or {}",
                                           feature, missing, kAdvice));
    }
    try {
      return use(*codec, codec->probe(content.whole(), format.name), content);
    } catch (const DamagedImage& damaged) {
      throw std::runtime_error(
          fmt::format("cannot read this {}, which is damaged or of an unsupported kind: {}; {}", feature,
                      damaged.detail, kAdvice));
    }
  } catch (const std::runtime_error& error) {
    refuse(source.label(), error.what());
  }
}

}  // namespace

std::string ImageSource::label() const {
  return model_image ? fmt::format("{} (image {})", model.string(), *model_image) : file.string();
}

bool has_image_extension(const std::filesystem::path& file) {
  constexpr std::string_view kExtensions[] = {"png", "jpg",  "jpeg", "jpe", "jfif", "tga",
                                              "hdr", "rgbe", "exr",  "tif", "tiff", "tx",
                                              "dds", "webp", "psd",  "psb", "bmp"};
  return std::count(std::begin(kExtensions), std::end(kExtensions), extension_of(file)) > 0;
}

ImageInfo probe_image(const ImageSource& source, FallbackReader fallback) {
  return with_reader(source, fallback,
                     [](const ImageCodec&, const ImageInfo& info, Content&) { return info; });
}

Image read_image(const ImageSource& source, FallbackReader fallback) {
  return with_reader(source, fallback, [](const ImageCodec& codec, const ImageInfo& info, Content& content) {
    return codec.decode(content.whole(), info);
  });
}

}  // namespace weft
