// Image files built byte by byte, with none of the code under test.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "tests/support/texels.h"

namespace weft::test {

inline std::string bytes_of(const Samples& values) { return {values.begin(), values.end()}; }

inline std::string little(uint32_t value, int bytes = 4) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
  return text;
}

inline std::string big(uint32_t value, int bytes = 4) {
  const std::string text = little(value, bytes);
  return {text.rbegin(), text.rend()};
}

inline std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big(data.size()) + body + big(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

inline std::string deflated(const std::string& data) {
  uLongf size = compressBound(data.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(data.data()),
           data.size());
  return packed.substr(0, size);
}

// A PNG whose data is one row.
inline std::string png_file(uint32_t width, int depth, int color_type, const Samples& row,
                            const std::string& chunks = "", uint32_t height = 1) {
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big(width) + big(height) + bytes_of({depth, color_type, 0, 0, 0})) + chunks +
         png_chunk("IDAT", deflated('\0' + bytes_of(row))) + png_chunk("IEND", "");
}

inline std::string tga_file(int type, int width, int height, int bits, int descriptor, const Samples& data) {
  return bytes_of({0, 0, type}) + std::string(9, '\0') + little(width, 2) + little(height, 2) +
         bytes_of({bits, descriptor}) + bytes_of(data);
}

}  // namespace weft::test
