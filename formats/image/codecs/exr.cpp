#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfStringAttribute.h>
#include <ImfVersion.h>
#include <fmt/core.h>

#include <cstring>

#include "formats/image/codecs/exr_layers.h"
#include "formats/image/image_codec.h"
#include "formats/image/signature.h"
#include "material/material.h"

namespace weft {
namespace {

class ExrStream : public Imf::IStream {
 public:
  explicit ExrStream(FileBytes file) : IStream("EXR"), file_(file) {}

  bool read(char* to, int count) override {
    if (count < 0 || position_ > file_.size() || static_cast<size_t>(count) > file_.size() - position_)
      throw Iex::InputExc("it is truncated");
    if (count > 0) std::memcpy(to, &file_[position_], count);
    position_ += count;
    return position_ < file_.size();
  }
  uint64_t tellg() override { return position_; }
  void seekg(uint64_t position) override { position_ = position; }

 private:
  FileBytes file_;
  uint64_t position_ = 0;
};

// Returns `calls()`, with OpenEXR's errors as ours.
template <class Calls>
auto with_exr_errors(Calls calls) {
  try {
    return calls();
  } catch (const Iex::BaseExc& error) {
    const std::string_view message = error.what();
    const size_t name_end = message.rfind("\"EXR\". ");
    throw_damaged("EXR", name_end == std::string_view::npos ? message : message.substr(name_end + 7));
  }
}

// OpenEXR allocates what an attribute says that it needs before it reads any, so their sizes are
// checked first.
std::vector<Imf::Header> read_exr_headers(FileBytes file) {
  ByteReader cursor(file, "EXR");
  cursor.take(4);
  auto version = static_cast<int>(cursor.little(4));
  if (Imf::isNonImage(version) && !Imf::isMultiPart(version)) throw_unsupported("deep EXR");
  std::vector<Imf::Header> headers;
  do {
    ExrStream stream(cursor.rest());
    while (!cursor.until('\0').empty()) {
      const std::string_view type = cursor.until('\0');
      const FileBytes value = cursor.take(cursor.little(4));
      if (type != "compression" || value.size() != 1) continue;
      const uint32_t method = little_endian(value);
      if (method >= Imf::NUM_COMPRESSION_METHODS)
        throw_unsupported(method <= 11 ? "EXR with HTJ2K compression"
                                       : fmt::format("EXR with compression {}", method));
    }
    headers.emplace_back().readFrom(stream, version);
  } while (Imf::isMultiPart(version) && ByteReader(cursor).byte() != 0);
  return headers;
}

int64_t exr_side(int first, int last) { return int64_t{last} - first + 1; }

class ExrFile {
 public:
  ExrFile(FileBytes file, std::string_view layer) : file_(file) {
    const std::vector<Imf::Header> headers = read_exr_headers(file);
    std::vector<ExrPart> parts;
    for (const Imf::Header& header : headers) {
      ExrPart& part = parts.emplace_back();
      if (headers.size() > 1 && header.hasName()) part.name = header.name();
      for (auto it = header.channels().begin(); it != header.channels().end(); ++it)
        part.channels.emplace_back(it.name());
      // OpenEXR sizes its tables by every part.
      static_cast<void>(info_of(header, 1));
    }
    choice_ = choose_exr_channels(parts, layer);
    header_ = headers[choice_.part];
    if (header_.hasType() && Imf::isDeepData(header_.type())) throw_unsupported("deep EXR");
    info_ = info_of(header_, static_cast<int>(choice_.channels.size()));
    info_.ignored = choice_.ignored;
    info_.floating = false;
    for (const std::string& name : choice_.channels) {
      const Imf::Channel* channel = header_.channels().findChannel(name);
      if (channel == nullptr) continue;
      if (channel->xSampling != 1 || channel->ySampling != 1)
        throw_unsupported("EXR with subsampled channels");
      info_.floating |= channel->type != Imf::UINT;
    }
  }

  [[nodiscard]] const ImageInfo& info() const { return info_; }

  [[nodiscard]] StoredImage read() const {
    check_length();
    ExrStream stream(file_);
    // No threads: Weft reads several maps at once, within its own limit.
    Imf::MultiPartInputFile exr(stream, 0, false);
    Imf::InputPart part(exr, choice_.part);
    const Imath::Box2i window = header_.dataWindow();
    // A file that is cut short fails at one end, before the image is allocated.
    for (const int y : {window.min.y, window.max.y}) static_cast<void>(read_rows(part, y, 1));
    StoredImage stored{read_rows(part, window.min.y, info_.height)};
    const auto* software = header_.findTypedAttribute<Imf::StringAttribute>("software");
    if (software == nullptr || software->value() != kSignature)
      stored.alpha = StoredAlpha::perhaps_premultiplied;
    if (const Imath::Box2i& shown = header_.displayWindow(); shown != window) {
      stored.notes.warn(NoteCode::ignored_image_data, "",
                        fmt::format("is read as its data window, {}x{} at ({}, {}), and not as its display "
                                    "window, {}x{} at ({}, {})",
                                    info_.width, info_.height, window.min.x, window.min.y,
                                    exr_side(shown.min.x, shown.max.x), exr_side(shown.min.y, shown.max.y),
                                    shown.min.x, shown.min.y));
    }
    return stored;
  }

 private:
  static ImageInfo info_of(const Imf::Header& header, int channels) {
    if (header.hasTileDescription() &&
        std::max(header.tileDescription().xSize, header.tileDescription().ySize) > kMaxImageSide) {
      throw_damaged("EXR", "its tiles are larger than any image");
    }
    const Imath::Box2i& window = header.dataWindow();
    return checked_image_info("EXR", exr_side(window.min.x, window.max.x),
                              exr_side(window.min.y, window.max.y), channels, SampleType::f32);
  }

  // OpenEXR's buffers hold every channel of many rows, however short the file is.
  void check_length() const {
    const uint64_t best_ratio = header_.compression() >= Imf::DWAA_COMPRESSION ? 1 << 16 : 1 << 11;
    uint64_t bytes = 0;
    for (auto it = header_.channels().begin(); it != header_.channels().end(); ++it) {
      bytes += uint64_t{2} * (info_.width / std::max(it.channel().xSampling, 1)) *
               (info_.height / std::max(it.channel().ySampling, 1));
    }
    if (bytes > best_ratio * file_.size()) throw_truncated("EXR");
  }

  Image read_rows(Imf::InputPart& part, int top, int rows) const {
    Image image(info_.width, rows, info_.channels, SampleType::f32);
    const size_t texel_bytes = info_.channels * sizeof(float);
    Imf::FrameBuffer slices;
    std::vector<size_t> integer_channels;
    for (size_t c = 0; c < choice_.channels.size(); ++c) {
      const Imf::Channel* channel = header_.channels().findChannel(choice_.channels[c]);
      if (channel == nullptr) continue;
      if (channel->type == Imf::UINT) integer_channels.push_back(c);
      slices.insert(choice_.channels[c],
                    Imf::Slice::Make(channel->type == Imf::UINT ? Imf::UINT : Imf::FLOAT,
                                     &image.bytes()[c * sizeof(float)], {header_.dataWindow().min.x, top},
                                     info_.width, rows, texel_bytes, texel_bytes * info_.width));
    }
    part.setFrameBuffer(slices);
    part.readPixels(top, top + rows - 1);
    for (const size_t c : integer_channels) {
      for (size_t at = c * sizeof(float); at < image.bytes().size(); at += texel_bytes) {
        const float value = static_cast<float>(little_endian(image.bytes().subspan(at, 4))) * 0x1p-32F;
        std::memcpy(&image.bytes()[at], &value, sizeof value);
      }
    }
    return image;
  }

  FileBytes file_;
  ExrChoice choice_;
  Imf::Header header_;
  ImageInfo info_;
};

ImageInfo probe_exr(FileBytes file, std::string_view layer) {
  return with_exr_errors([&] { return ExrFile(file, layer).info(); });
}

StoredImage decode_exr(FileBytes file, std::string_view layer) {
  return with_exr_errors([&] { return ExrFile(file, layer).read(); });
}

}  // namespace

const ImageCodec kExrCodec = {.probe = probe_exr, .decode = decode_exr, .has_layers = true};

}  // namespace weft
