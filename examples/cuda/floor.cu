// Draws a material's colour on a floor that runs to the horizon, decoding it in the kernel:
//
//   weft codegen stones.weft --target cuda --name material -o generated
//   nvcc -std=c++17 -arch=native -I generated floor.cu -o floor
//   ./floor stones.weft floor.ppm
//
// The program then draws any material of the same shape.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "material.cu"

// Averages stochastic samples, as a path tracer or temporal antialiasing would. Each decodes one texel.
__global__ void draw_floor(material_Material material, int width, int height, float* picture) {
  constexpr int kSamples = 4;
  constexpr unsigned kRepeat = 3;  // Across and down.
  constexpr unsigned kColor = 2;   // WEFT_ROLE_COLOR in weft/decoder.h.
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= width * height) return;
  const float across = pixel % width + 0.5f - 0.5f * width, below_horizon = pixel / width + 0.5f;

  material_Lookup lookup{};
  lookup.u = across / below_horizon;
  lookup.v = height / below_horizon;
  lookup.gradients = {1 / below_horizon, 0, -lookup.u / below_horizon, -lookup.v / below_horizon};

  int channels[3];
  for (int c = 0; c < 3; ++c) {
    // A grey map has one channel of colour, and some materials have none.
    const int found = material_find_role(material, kColor, c == 0 ? 0 : channels[c - 1] + 1);
    channels[c] = found >= 0 ? found : c == 0 ? 0 : channels[c - 1];
  }
  float sum[3] = {};
  for (int s = 0; s < kSamples; ++s) {
    float values[material_CHANNELS];
    lookup.seed = pixel * kSamples + s;
    material_sample(material, material_STOCHASTIC, kRepeat, lookup, values);
    for (int c = 0; c < 3; ++c) sum[c] += values[channels[c]];
  }
  for (int c = 0; c < 3; ++c) picture[3 * pixel + c] = sum[c] / kSamples;
}

// `problem` is null on success.
static void check(const char* subject, const char* problem) {
  if (problem == nullptr) return;
  std::fprintf(stderr, "%s: %s\n", subject, problem);
  std::exit(1);
}

static unsigned char to_srgb(float linear) {
  const float x = std::fmin(std::fmax(linear, 0.0f), 1.0f);
  return static_cast<unsigned char>(
      0.5f + 255 * (x < 0.0031308f ? 12.92f * x : 1.055f * std::pow(x, 1 / 2.4f) - 0.055f));
}

int main(int argc, char** argv) {
  const int width = argc == 4 ? std::atoi(argv[3]) : 1280, height = width / 2;
  if (argc < 3 || argc > 4 || width < 2 || width > 16384) {
    std::fprintf(stderr, "usage: floor FILE.weft OUT.ppm [WIDTH]\n");
    return 2;
  }
  std::vector<float> linear(3 * width * height);
  const size_t size = linear.size() * sizeof(float);
  float* picture = nullptr;
  check("CUDA", material_reason(cudaMalloc(&picture, size)));
  material_Uploaded uploaded;
  check(argv[1], material_upload_file(argv[1], uploaded));

  draw_floor<<<(width * height + 127) / 128, 128>>>(uploaded.material, width, height, picture);
  check("CUDA", material_reason(cudaGetLastError()));
  check("CUDA", material_reason(cudaMemcpy(linear.data(), picture, size, cudaMemcpyDeviceToHost)));
  material_release(uploaded);
  cudaFree(picture);

  std::FILE* out = std::fopen(argv[2], "wb");
  check(argv[2], out == nullptr ? "cannot be created" : nullptr);
  std::fprintf(out, "P6\n%d %d\n255\n", width, height);
  for (const float value : linear) std::fputc(to_srgb(value), out);
  check(argv[2], (std::ferror(out) | std::fclose(out)) != 0 ? "cannot be written" : nullptr);
  return 0;
}
