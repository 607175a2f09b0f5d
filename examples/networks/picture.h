#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>

// Writes a PPM file, where `colour(x, y, channel)` is from 0 to 1. Gives the program's exit status.
template <class Colour>
int write_picture(const char* path, int width, int height, Colour colour) {
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << width << ' ' << height << "\n255\n";
  for (int i = 0; i < width * height * 3; ++i) {
    const float value = std::clamp(colour(i / 3 % width, i / 3 / width, i % 3), 0.0F, 1.0F);
    file.put(static_cast<char>(std::lround(255 * value)));
  }
  file.close();
  if (!file) std::fprintf(stderr, "%s cannot be written\n", path);
  return file ? 0 : 1;
}
