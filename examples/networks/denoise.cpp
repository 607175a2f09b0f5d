// Cleans a noisy picture with a convolutional network, and shows it before and after. Each of the network's
// three layers compiles to a kernel, and denoiser_run runs them in order:
//
//   weft compile denoiser.onnx --target cpp --name denoiser -o generated
//   c++ -std=c++17 -O2 -I generated denoise.cpp -o denoise
//   ./denoise denoised.ppm
#include <random>
#include <vector>

#include "denoiser.hpp"
#include "picture.h"

namespace {

// The size that the network was exported for. It takes an image as three planes.
constexpr int kWidth = 384, kHeight = 256;

int place_of(int x, int y, int channel) { return (channel * kHeight + y) * kWidth + x; }

// Three lit balls under a sky.
float scene(float x, float y, int channel) {
  struct Ball {
    float x, y, radius, colour[3];
  };
  constexpr Ball kBalls[] = {{190, 165, 62, {0.9F, 0.3F, 0.2F}},
                             {88, 140, 52, {0.2F, 0.7F, 0.3F}},
                             {290, 120, 70, {0.9F, 0.8F, 0.3F}}};
  for (const Ball& ball : kBalls) {
    const float across = (x - ball.x) / ball.radius, down = (y - ball.y) / ball.radius;
    const float depth_squared = 1 - across * across - down * down;
    if (depth_squared < 0) continue;
    const float light = std::max(0.0F, 0.65F * std::sqrt(depth_squared) - 0.45F * across - 0.6F * down);
    return ball.colour[channel] * (0.25F + 0.75F * light);
  }
  constexpr float kSky[] = {0.3F, 0.45F, 0.7F};
  return y < 160 ? kSky[channel] + y / 700 : 0.3F + (y - 160) / 400;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fprintf(stderr, "usage: denoise PICTURE.ppm\n"), 2;
  std::vector<float> noisy(denoiser_input0_floats(1)), clean(denoiser_output0_floats(1));
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 0.1F);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      for (int channel = 0; channel < 3; ++channel)
        noisy[place_of(x, y, channel)] = scene(x, y, channel) + noise(random);
    }
  }
  if (const char* problem = denoiser_run(noisy.data(), clean.data(), 1))
    return std::fprintf(stderr, "%s\n", problem), 1;
  return write_picture(argv[1], 2 * kWidth, kHeight, [&](int x, int y, int channel) {
    return (x < kWidth ? noisy : clean)[place_of(x % kWidth, y, channel)];
  });
}
