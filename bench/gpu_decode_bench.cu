// Times generated decoders on a card, beside hardware BC7 sampling of as many channels.
// scripts/gpu-check generates cell.cu and uniform.cu, and builds this with nvcc.
//   gpu_decode_bench CELL.weft UNIFORM.weft [FRAME_WIDTH FRAME_HEIGHT]
#include <algorithm>
#include <cstdlib>

#include "cell.cu"
#include "uniform.cu"

namespace {

struct Frame {
  int width, height;
  int texture_width, texture_height;
  bool random;
};

void require(const char* problem) {
  if (problem == nullptr) return;
  std::fprintf(stderr, "gpu_decode_bench: %s\n", problem);
  std::exit(1);
}

void require(cudaError_t status) { require(cell_reason(status)); }

// A block is 16x8 pixels, and a wave 8x4 of them, as a rasteriser would group them.
__device__ bool find_texel(Frame frame, int& pixel, int& x, int& y) {
  const int across = (frame.width + 15) / 16;
  x = blockIdx.x % across * 16 + threadIdx.x / 32 % 2 * 8 + threadIdx.x % 8;
  y = blockIdx.x / across * 8 + threadIdx.x / 64 * 4 + threadIdx.x / 8 % 4;
  if (x >= frame.width || y >= frame.height) return false;
  pixel = y * frame.width + x;
  x = frame.random ? int(cell_random(pixel, 0) * frame.texture_width) : x % frame.texture_width;
  y = frame.random ? int(cell_random(pixel, 1) * frame.texture_height) : y % frame.texture_height;
  return true;
}

// Every kernel writes one word a pixel, so that stores weigh the same in each.
#define FAMILY(name)                                                                          \
  __global__ void name##_frame(name##_Material m, Frame frame, float* out) {                  \
    int pixel, x, y;                                                                          \
    if (!find_texel(frame, pixel, x, y)) return;                                              \
    const name##_Texel texel = name##_fetch(m, 0, x, y);                                      \
    unsigned sum = 0;                                                                         \
    for (int c = 0; c < name##_channel_count(m); ++c) sum += name##_code(m, texel, c);        \
    out[pixel] = float(sum);                                                                  \
  }                                                                                           \
  void name##_rectangles(const name##_Uploaded& material, Frame frame, unsigned short* out) { \
    for (int y = 0; y < frame.height; y += material.height) {                                 \
      for (int x = 0; x < frame.width; x += material.width) {                                 \
        const name##_Rectangle area{0, 0, 0, std::min(material.width, frame.width - x),       \
                                    std::min(material.height, frame.height - y)};             \
        require(name##_launch_rectangle(material, area, out));                                \
      }                                                                                       \
    }                                                                                         \
  }

FAMILY(cell)
FAMILY(uniform)

struct Textures {
  cudaTextureObject_t objects[11];
  int count;
};

// Without __grid_constant__, indexing the parameter would copy it to local memory, and slow the baseline.
__global__ void bc7_frame(const __grid_constant__ Textures textures, Frame frame, float* out) {
  int pixel, x, y;
  if (!find_texel(frame, pixel, x, y)) return;
  float sum = 0;
  for (int t = 0; t < textures.count; ++t) {
    const float4 texel = tex2D<float4>(textures.objects[t], x + 0.5F, y + 0.5F);
    sum += texel.x + texel.y + texel.z;
  }
  out[pixel] = sum;
}

// Three channels to a texture, as in the BC7 set. Any bytes are blocks, and take as long to sample.
Textures make_bc7_set(int width, int height, int channels) {
  width = (width + 3) / 4 * 4;
  height = (height + 3) / 4 * 4;
  Textures textures{{}, (channels + 2) / 3};
  const size_t row = size_t(width) / 4 * 16;
  std::vector<unsigned char> blocks(row * (height / 4));
  for (unsigned char& byte : blocks) byte = static_cast<unsigned char>(std::rand());
  for (int t = 0; t < textures.count; ++t) {
    const cudaChannelFormatDesc format =
        cudaCreateChannelDesc<cudaChannelFormatKindUnsignedBlockCompressed7>();
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    require(cudaMallocArray(&resource.res.array.array, &format, width, height));
    require(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, blocks.data(), row, row, height / 4,
                                cudaMemcpyHostToDevice));
    cudaTextureDesc sampler{};
    sampler.readMode = cudaReadModeNormalizedFloat;
    require(cudaCreateTextureObject(&textures.objects[t], &resource, &sampler, nullptr));
  }
  return textures;
}

#ifdef WEFT_EMULATED
constexpr int kRuns = 1, kWarmUpFrames = 0;
#else
constexpr int kRuns = 21, kWarmUpFrames = 200;
#endif

// The median of the runs.
template <class Work>
float milliseconds(const Work& work) {
  cudaEvent_t start, end;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&end));
  std::vector<float> times(kRuns);
  for (float& time : times) {
    require(cudaEventRecord(start));
    work();
    require(cudaGetLastError());
    require(cudaEventRecord(end));
    require(cudaEventSynchronize(end));
    require(cudaEventElapsedTime(&time, start, end));
  }
  require(cudaEventDestroy(start));
  require(cudaEventDestroy(end));
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 5) require("usage: gpu_decode_bench CELL.weft UNIFORM.weft [WIDTH HEIGHT]");
  cell_Uploaded cell;
  uniform_Uploaded uniform;
  require(cell_upload_file(argv[1], cell));
  require(uniform_upload_file(argv[2], uniform));
  if (cell.width != uniform.width || cell.height != uniform.height ||
      cell.channel_count != uniform.channel_count)
    require("the two files are not of one material");
  Frame frame{argc == 5 ? std::atoi(argv[3]) : 3840, argc == 5 ? std::atoi(argv[4]) : 2160, cell.width,
              cell.height, false};
  const Textures bc7 = make_bc7_set(cell.width, cell.height, cell.channel_count);
  float* out = nullptr;
  unsigned short* codes = nullptr;
  require(cudaMalloc(&out, sizeof(float) * frame.width * frame.height));
  require(cudaMalloc(&codes, sizeof(short) * cell.width * cell.height * cell.channel_count));
  const int blocks = (frame.width + 15) / 16 * ((frame.height + 7) / 8);
  // An idle card takes a while to raise its clocks, which would slow the baseline, since that comes first.
  for (int i = 0; i < kWarmUpFrames; ++i) cell_frame<<<blocks, 128>>>(cell.material, frame, out);
  require(cudaDeviceSynchronize());

  std::printf("| %dx%d, %d channels | Access | ms | Times BC7 |\n|---|---|---|---|\n", frame.width,
              frame.height, cell.channel_count);
  for (const bool random : {false, true}) {
    frame.random = random;
    const float baseline = milliseconds([&] { bc7_frame<<<blocks, 128>>>(bc7, frame, out); });
    const auto report = [&](const char* name, float time) {
      std::printf("| %s | %s | %.3f | %.1f |\n", name, random ? "random" : "coherent", time, time / baseline);
    };
    report("Hardware BC7", baseline);
    report("Cell, texel function",
           milliseconds([&] { cell_frame<<<blocks, 128>>>(cell.material, frame, out); }));
    report("Uniform, texel function",
           milliseconds([&] { uniform_frame<<<blocks, 128>>>(uniform.material, frame, out); }));
    if (random) continue;
    report("Cell, rectangle kernel, every code stored",
           milliseconds([&] { cell_rectangles(cell, frame, codes); }));
    report("Uniform, rectangle kernel, every code stored",
           milliseconds([&] { uniform_rectangles(uniform, frame, codes); }));
  }
  return 0;
}
