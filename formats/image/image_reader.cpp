#include "formats/image/image_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/image/stored_alpha.h"
#include "formats/limits.h"

namespace weft {
namespace {

using namespace std::string_view_literals;

constexpr uint64_t kHeaderBytes = 1 << 16;

struct Format {
  std::string_view name;
  std::string_view magic;
  size_t offset = 0;
  const ImageCodec* codec = nullptr;  // Null if it is known only to be refused by name.
};

const Format kTga = {"TGA", "", 0, &kTgaCodec};
const Format kFormats[] = {{"PNG", "\x89PNG\r\n\x1a\n", 0, &kPngCodec},
                           {"JPEG", "\xff\xd8\xff", 0, &kJpegCodec},
                           {"EXR", "v/1\x01", 0, &kExrCodec},
                           {"HDR", "#?", 0, &kRadianceCodec},
                           {"TIFF", "II*\0"sv, 0, &kTiffCodec},
                           {"TIFF", "MM\0*"sv, 0, &kTiffCodec},
                           {"TIFF", "II+\0"sv, 0, &kTiffCodec},
                           {"TIFF", "MM\0+"sv, 0, &kTiffCodec},
                           {"DDS", "DDS ", 0, &kDdsCodec},
                           {"WebP", "WEBP", 8, &kWebpCodec},
                           {"PSD", "8BPS", 0, &kPsdCodec},
                           {"BMP", "BM", 0, &kBmpCodec},
                           {"KTX", "\xabKTX"},
                           {"GIF", "GIF8"},
                           {"AVIF or HEIF", "ftyp", 4},
                           {"JPEG XL", "\xff\x0a"}};

const Format& identify(FileBytes start, const ImageSource& source) {
  if (start.empty()) throw std::runtime_error("the file is empty; copy or export it again");
  const std::string_view text = as_text(start);
  for (const Format& format : kFormats) {
    if (!text.substr(std::min(format.offset, text.size())).starts_with(format.magic)) continue;
    if (format.codec != nullptr) return format;
    throw_unsupported(format.name);
  }
  if (text.starts_with("version https://git-lfs")) {
    throw std::runtime_error("is a Git LFS pointer, not the image; run `git lfs pull`");
  }
  if (extension_of(source.file) == "tga") return kTga;  // It has no signature.
  throw std::runtime_error(fmt::format("is not an image in a known format; {}", kFormatAdvice));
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

  [[nodiscard]] FileBytes start() const { return start_; }
  [[nodiscard]] bool is_whole() const { return start_.size() == range_.size; }
  FileBytes whole() {
    if (!is_whole()) read(range_.size);
    return start_;
  }

 private:
  void read(uint64_t size) {
    if (!source_.bytes) from_file_ = read_file_range(source_.file, {range_.offset, size});
    start_ = source_.bytes ? FileBytes(*source_.bytes).subspan(range_.offset, size) : from_file_;
  }

  const ImageSource& source_;
  ByteRange range_;
  std::vector<std::byte> from_file_;
  FileBytes start_;
};

// Returns `use(codec, content)`, with the source's name in any error.
template <class Use>
auto with_codec(const ImageSource& source, Use use) {
  Content content(source);
  try {
    const Format& format = identify(content.start(), source);
    if (!source.layer.empty() && !format.codec->has_layers) {
      throw std::runtime_error(
          fmt::format("is {}, and only an EXR file has a layer to name; remove \"layer\"", format.name));
    }
    return use(*format.codec, content);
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

ImageInfo probe_image(const ImageSource& source) {
  return with_codec(source, [&](const ImageCodec& codec, Content& content) {
    try {
      return codec.probe(codec.probes_whole_file ? content.whole() : content.start(), source.layer);
    } catch (const DamagedImage&) {
      // Metadata can put the header's end anywhere.
      if (content.is_whole()) throw;
      return codec.probe(content.whole(), source.layer);
    }
  });
}

Image read_image(const ImageSource& source, AlphaUse use, Notes& notes) {
  StoredImage stored = with_codec(source, [&](const ImageCodec& codec, Content& content) {
    return codec.decode(content.whole(), source.layer);
  });
  straighten_alpha(stored, use);
  for (const Note& note : stored.notes.all)
    notes.all.push_back({note.kind, note.code, source.label(), note.text});
  return std::move(stored.image);
}

Image read_image(const ImageSource& source) {
  Notes unread;
  return read_image(source, AlphaUse::unknown, unread);
}

}  // namespace weft
