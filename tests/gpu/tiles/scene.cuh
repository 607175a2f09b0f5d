// What the check and the benchmark of tile requests share. Both take two .weft files of different shapes,
// whose code `weft codegen` wrote under the names `first` and `second`.
#pragma once

#ifdef __HIP__
#include "first.hip.h"
#include "second.hip.h"
#else
#include "first.cuh"
#include "second.cuh"
#endif

#include <weft/gpu.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
#include <weft/tiles.cuh>

WEFT_TILE_SHAPE(first);
WEFT_TILE_SHAPE(second);
using Decoder = weft_tiles::Decoder<first_tiles, second_tiles>;
using weft_tiles::Batch;
using weft_tiles::Tile;

#define API(name) WEFT_TILE_API(name)
#define REQUIRE(condition) \
  ((condition)             \
       ? void()            \
       : (std::fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), std::exit(1)))

inline void require_success(weft_tiles::Status status) {
  if (status == API(Success)) return;
  std::fprintf(stderr, "the GPU failed: %s\n", API(GetErrorString)(status));
  std::exit(1);
}

constexpr uint32_t kTexelLayout = WEFT_LAYOUT_BIT(WEFT_LAYOUT_DOT4);
constexpr uint32_t kEveryLayout =
    kTexelLayout | WEFT_LAYOUT_BIT(WEFT_LAYOUT_MMA) | WEFT_LAYOUT_BIT(WEFT_LAYOUT_MFMA) |
    WEFT_LAYOUT_BIT(WEFT_LAYOUT_WMMA_GFX11) | WEFT_LAYOUT_BIT(WEFT_LAYOUT_WMMA_GFX12);

class File {
 public:
  explicit File(const char* path) {
    std::FILE* file = std::fopen(path, "rb");
    REQUIRE(file != nullptr);
    for (int byte = 0; (byte = std::fgetc(file)) != EOF;) bytes_.push_back(static_cast<unsigned char>(byte));
    std::fclose(file);
    REQUIRE(weft_open(bytes_.data(), bytes_.size(), WEFT_TARGET_BEST, &material, nullptr) == WEFT_OK);
    weft_get_material_info(material, &info);
  }
  ~File() { weft_close(material); }
  File(const File&) = delete;

  std::vector<unsigned char> buffer(uint32_t contents, uint32_t first_mip = 0) const {
    size_t size = 0;
    REQUIRE(weft_write_gpu_buffer(material, contents, first_mip, nullptr, 0, &size) == WEFT_OK);
    std::vector<unsigned char> bytes(size);
    REQUIRE(weft_write_gpu_buffer(material, contents, first_mip, bytes.data(), size, &size) == WEFT_OK);
    return bytes;
  }

  // False if there is no such tile.
  bool find(Tile tile, uint32_t side, weft_region& region) const {
    if (weft_get_mip_region(material, tile.mip, &region) != WEFT_OK) return false;
    region.x = tile.x * side, region.y = tile.y * side;
    if (region.x >= region.width || region.y >= region.height) return false;
    region.width = std::min(side, region.width - region.x),
    region.height = std::min(side, region.height - region.y);
    return true;
  }

  weft_material* material = nullptr;
  weft_material_info info{};

 private:
  std::vector<unsigned char> bytes_;
};

class DeviceMemory {
 public:
  ~DeviceMemory() {
    for (void* memory : owned_) (void)API(Free)(memory);
  }

  template <class T>
  T* take(size_t count) {
    require_success(API(Malloc)(&owned_.emplace_back(), count * sizeof(T) + (count == 0)));
    return static_cast<T*>(owned_.back());
  }
  template <class T>
  T* copy_of(const std::vector<T>& values) {
    T* memory = take<T>(values.size());
    require_success(API(Memcpy)(memory, values.data(), values.size() * sizeof(T), API(MemcpyHostToDevice)));
    return memory;
  }

 private:
  std::vector<void*> owned_;
};

template <class T>
std::vector<T> read_back(const T* memory, size_t count) {
  std::vector<T> values(count);
  if (count > 0)
    require_success(API(Memcpy)(values.data(), memory, count * sizeof(T), API(MemcpyDeviceToHost)));
  return values;
}

// A batch with its memory.
struct Job {
  Job(const std::vector<const unsigned char*>& materials, const std::vector<Tile>& requests, int side,
      int channels, int slots)
      : batch{memory.copy_of(materials),
              int(materials.size()),
              memory.copy_of(requests),
              int(requests.size()),
              nullptr,
              side,
              channels,
              slots,
              memory.take<Tile>(slots),
              memory.take<unsigned short>(size_t(slots) * side * side * channels),
              memory.take<weft_tiles::Summary>(1)} {
    require_success(Decoder::scratch_size(batch, scratch_size));
    scratch = memory.take<char>(scratch_size);
  }

  // With no blocks, a kernel launches each shape's.
  weft_tiles::Status run(int blocks) const {
#ifdef __CUDACC_RDC__
    if (blocks == 0) return Decoder::decode_by_shape(batch, scratch, scratch_size);
#endif
    return Decoder::decode(batch, scratch, scratch_size, blocks);
  }

  DeviceMemory memory;
  Batch batch;
  void* scratch = nullptr;
  size_t scratch_size = 0;
};

#ifdef __CUDACC_RDC__
constexpr bool kLaunchesFromKernels = true;
#else
constexpr bool kLaunchesFromKernels = false;
#endif

inline unsigned random_below(unsigned limit) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return static_cast<unsigned>(state >> 33) % limit;
}
