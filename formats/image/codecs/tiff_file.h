// libtiff, reading from memory, with its errors as exceptions.
#pragma once

#include <tiffio.h>

#include <memory>
#include <string>

#include "formats/image/image_codec.h"

namespace weft {

class TiffFile {
 public:
  // It opens at the first page that is not a thumbnail.
  explicit TiffFile(FileBytes file);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  [[nodiscard]] size_t size() const { return file_.size(); }
  [[nodiscard]] int other_pages() const { return other_pages_; }

  // The tag's value, or the default that the specification gives it, or else `absent`.
  template <class Value>
  [[nodiscard]] Value field(uint32_t tag, Value absent = 0) const {
    TIFFGetFieldDefaulted(get(), tag, &absent);
    return absent;
  }

  // Whether the file itself gives a tag of one 16-bit number.
  [[nodiscard]] bool has(uint32_t tag) const {
    uint16_t value = 0;
    return TIFFGetField(get(), tag, &value) != 0;
  }

  // Throws unless `call()` returns true, and libtiff made up no texels meanwhile.
  template <class Call>
  void require(Call call) {
    error_.clear();
    lost_texels_ = false;
    if (!call() || lost_texels_) throw_damaged("TIFF", error_.empty() ? "bad data" : error_);
  }

 private:
  void find_main_page();
  static int on_error(TIFF* tiff, void* self, const char* module, const char* format, va_list values);
  static int on_warning(TIFF* tiff, void* self, const char* module, const char* format, va_list values);

  FileBytes file_;
  uint64_t position_ = 0;
  std::string error_;
  bool lost_texels_ = false;
  int other_pages_ = 0;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace weft
