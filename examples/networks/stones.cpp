// Paints a picture with a network that turns a place into a colour. It compiles to one function:
//
//   weft compile stones.onnx --target cpp --name stones -o generated
//   c++ -std=c++17 -O2 -I generated stones.cpp -o stones
//   ./stones stones.ppm
#include "stones.hpp"

#include <vector>

#include "picture.h"

int main(int argc, char** argv) {
  if (argc != 2) return std::fprintf(stderr, "usage: stones PICTURE.ppm\n"), 2;
  constexpr int kSide = 384;
  std::vector<float> colours(kSide * kSide * stones_OUTPUTS);
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const float place[stones_INPUTS] = {(2.0F * x + 1) / kSide - 1, (2.0F * y + 1) / kSide - 1};
      stones_evaluate(place, &colours[(y * kSide + x) * stones_OUTPUTS]);
    }
  }
  return write_picture(argv[1], kSide, kSide, [&](int x, int y, int channel) {
    return colours[(y * kSide + x) * stones_OUTPUTS + channel];
  });
}
