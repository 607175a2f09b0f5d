#include "formats/image/codecs/tiff_file.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <optional>

namespace weft {
namespace {

std::string tiff_message(const char* format, va_list values) {
  char text[256];
  std::vsnprintf(text, sizeof text, format, values);
  return text;
}

}  // namespace

TiffFile::TiffFile(FileBytes file) : file_(file) {
  const auto read = [](thandle_t handle, void* to, tmsize_t size) -> tmsize_t {
    auto& self = *static_cast<TiffFile*>(handle);
    if (self.position_ >= self.size()) return 0;
    const size_t count = std::min<uint64_t>(size, self.size() - self.position_);
    std::memcpy(to, &self.file_[self.position_], count);
    self.position_ += count;
    return static_cast<tmsize_t>(count);
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
    auto& self = *static_cast<TiffFile*>(handle);
    return self.position_ = offset + (from == SEEK_SET ? 0 : from == SEEK_CUR ? self.position_ : self.size());
  };
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  // A header can ask for tables of any size. This leaves room for a codec's rows.
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(8 * file.size() + (256 << 20)));
  require([&] {
    tiff_.reset(TIFFClientOpenExt(
        "TIFF", "rm", this, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; }, seek,
        [](thandle_t) { return 0; },
        [](thandle_t handle) -> toff_t { return static_cast<TiffFile*>(handle)->size(); }, nullptr, nullptr,
        options.get()));
    if (!tiff_ && error_.find("different values per sample") != std::string::npos)
      throw_unsupported("TIFF whose channels differ in depth or type");
    return tiff_ != nullptr;
  });
  find_main_page();
}

void TiffFile::find_main_page() {
  constexpr int kMostPages = 1000;
  // The other pages of a renderer's texture are its mips.
  if (TIFFLastDirectory(get()) != 0 || field<const char*>(TIFFTAG_PIXAR_TEXTUREFORMAT, nullptr) != nullptr)
    return;
  std::optional<tdir_t> main_page;
  for (tdir_t page = 0; page < kMostPages && (page == 0 || TIFFReadDirectory(get()) != 0); ++page) {
    if ((field<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0) continue;
    if (main_page) ++other_pages_;
    main_page = main_page.value_or(page);
  }
  require([&] { return TIFFSetDirectory(get(), main_page.value_or(0)) != 0; });
}

int TiffFile::on_error(TIFF* /*tiff*/, void* self, const char* module, const char* format, va_list values) {
  auto& file = *static_cast<TiffFile*>(self);
  if (file.error_.empty()) file.error_ = tiff_message(format, values);
  // The fax decoders report a bad code, and go on.
  file.lost_texels_ |= module != nullptr && std::string_view(module).starts_with("Fax");
  return 1;
}

// The JPEG and fax decoders only warn of missing data.
int TiffFile::on_warning(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                         va_list values) {
  const std::string message = tiff_message(format, values);
  for (const char* sign : {"remature", "bad Huffman code", "instead of RST", "Line length mismatch",
                           "Improper JPEG strip/tile size"}) {
    if (message.find(sign) == std::string::npos) continue;
    static_cast<TiffFile*>(self)->error_ = message;
    static_cast<TiffFile*>(self)->lost_texels_ = true;
  }
  return 1;
}

}  // namespace weft
