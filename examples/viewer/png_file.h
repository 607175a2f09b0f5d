#pragma once

#include <stb_image_write.h>

#include "files.h"

namespace viewer {

inline void write_png(const std::filesystem::path& path, int width, int height, int channels,
                      const uint8_t* texels) {
  std::string bytes;
  const auto append = [](void* text, void* more, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(more), size);
  };
  if (stbi_write_png_to_func(append, &bytes, width, height, channels, texels, 0) == 0) throw std::bad_alloc();
  write_file(path, bytes);
}

}  // namespace viewer
