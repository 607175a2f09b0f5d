// Decodes a device list of tile requests on CUDA or HIP, with no read-back to the host. C++17; it needs
// CUB, which the CUDA toolkit has, or rocPRIM. Weft's docs/tiles.md shows its use.
#ifndef WEFT_TILES_CUH
#define WEFT_TILES_CUH

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_scan.hpp>
#define WEFT_TILE_API(name) hip##name
#else
#include <cuda_runtime.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#define WEFT_TILE_API(name) cuda##name
#endif

#include <cstddef>

#ifndef WEFT_TILE_LAUNCH
#define WEFT_TILE_LAUNCH(blocks, threads, stream, ...) __VA_ARGS__<<<blocks, threads, 0, stream>>>
#endif

#include "weft/tile_kernels.cuh"

namespace weft_tiles {

using Status = WEFT_TILE_API(Error_t);
using Stream = WEFT_TILE_API(Stream_t);

// Shapes are types from WEFT_TILE_SHAPE. Slots are filled in the order of shape, material, mip, y and x.
// It allocates nothing and waits for nothing. Batches that may overlap each need their own scratch.
template <class... Shapes>
class Decoder {
 public:
  // The device memory that a call needs as `scratch`, aligned to 256 bytes.
  static Status scratch_size(const Batch& batch, size_t& size) {
    Plan plan;
    const Status status = make_plan(batch, nullptr, plan);
    size = plan.size;
    return status;
  }

  // Decodes with one grid that stays until the tiles run out. A few blocks for each multiprocessor suit it.
  static Status decode(const Batch& batch, void* scratch, size_t size, int blocks, Stream stream = nullptr) {
    if (blocks < 1) return kInvalid;
    Plan plan;
    if (const Status status = sort_out(batch, scratch, size, stream, plan); status != kSuccess) return status;
    WEFT_TILE_LAUNCH(blocks, detail::kThreads, stream, detail::decode_until_done<Shapes...>)(plan.work);
    return WEFT_TILE_API(GetLastError)();
  }

#ifdef __CUDACC_RDC__
  // The same, from a kernel that launches each shape's own, which takes only the registers that it needs.
  // For CUDA 12 or later, with -rdc=true.
  static Status decode_by_shape(const Batch& batch, void* scratch, size_t size, Stream stream = nullptr) {
    Plan plan;
    if (const Status status = sort_out(batch, scratch, size, stream, plan); status != kSuccess) return status;
    WEFT_TILE_LAUNCH(1, 1, stream, detail::launch_shapes<Shapes...>)(plan.work);
    return cudaGetLastError();
  }
#endif

 private:
  static constexpr int kShapes = sizeof...(Shapes);
  static constexpr Status kSuccess = WEFT_TILE_API(Success), kInvalid = WEFT_TILE_API(ErrorInvalidValue);
  static_assert(kShapes > 0, "name at least one shape");

  struct Plan {
    detail::Work work{};
    void* temporary = nullptr;  // For the sort, and then for the sum.
    size_t temporary_size = 0;
    size_t size = 0;
  };

  static int bits_for(int greatest) { return greatest <= 0 ? 0 : 1 + bits_for(greatest / 2); }

  // With null memory, these two only give the size that they need.
  static Status sort(const detail::Work& work, void* memory, size_t& size, Stream stream) {
    const int bits = bits_for(kShapes) + work.bits.material + detail::kMipBits + 2 * work.bits.coordinate;
    const int count = work.batch.request_capacity;
#ifdef __HIP__
    return rocprim::radix_sort_keys(memory, size, work.keys, work.sorted, static_cast<unsigned>(count), 0,
                                    bits, stream);
#else
    return cub::DeviceRadixSort::SortKeys(memory, size, work.keys, work.sorted, count, 0, bits, stream);
#endif
  }

  static Status sum(const detail::Work& work, void* memory, size_t& size, Stream stream) {
    const int count = work.batch.request_capacity;
#ifdef __HIP__
    return rocprim::inclusive_scan(memory, size, work.firsts, work.ranks, count, rocprim::plus<int>(),
                                   stream);
#else
    return cub::DeviceScan::InclusiveSum(memory, size, work.firsts, work.ranks, count, stream);
#endif
  }

  static Status make_plan(const Batch& batch, void* scratch, Plan& plan) {
    if (batch.material_count < 0 || batch.material_count > 65536 || batch.request_capacity < 1 ||
        batch.request_capacity > 1 << 30 || batch.side < 4 || batch.side > 1024 || batch.side % 4 != 0 ||
        batch.channels < 1 || batch.channels > 32 || batch.slots < 0) {
      return kInvalid;
    }
    detail::Work& work = plan.work;
    work.batch = batch;
    work.bits = {bits_for((detail::kLargestSide - 1) / batch.side), bits_for(batch.material_count - 1)};
    size_t sum_size = 0;
    if (const Status status = sort(work, nullptr, plan.temporary_size, nullptr); status != kSuccess)
      return status;
    if (const Status status = sum(work, nullptr, sum_size, nullptr); status != kSuccess) return status;
    if (sum_size > plan.temporary_size) plan.temporary_size = sum_size;

    const auto take = [&](size_t bytes) -> void* {
      const size_t start = plan.size;
      plan.size += (bytes + 255) / 256 * 256;
      return scratch == nullptr ? nullptr : static_cast<char*>(scratch) + start;
    };
    const size_t count = batch.request_capacity;
    work.keys = static_cast<detail::Key*>(take(count * sizeof(detail::Key)));
    work.sorted = static_cast<detail::Key*>(take(count * sizeof(detail::Key)));
    // The unsorted keys are done with by then.
    work.firsts = reinterpret_cast<int*>(work.keys);
    work.ranks = scratch == nullptr ? nullptr : work.firsts + count;
    work.shape_ends = static_cast<int*>(take(kShapes * sizeof(int)));
    work.next_slot = static_cast<int*>(take(sizeof(int)));
    plan.temporary = take(plan.temporary_size);
    return kSuccess;
  }

  // Gives each distinct tile a slot.
  static Status sort_out(const Batch& batch, void* scratch, size_t size, Stream stream, Plan& plan) {
    Status status = make_plan(batch, nullptr, plan);
    if (status != kSuccess) return status;
    if (scratch == nullptr || size < plan.size || reinterpret_cast<size_t>(scratch) % 256 != 0 ||
        batch.materials == nullptr || batch.requests == nullptr || batch.tiles == nullptr ||
        batch.codes == nullptr || batch.summary == nullptr) {
      return kInvalid;
    }
    if ((status = make_plan(batch, scratch, plan = {})) != kSuccess) return status;
    const detail::Work& work = plan.work;
    const int blocks = (batch.request_capacity - 1) / detail::kThreads + 1;
    if ((status = WEFT_TILE_API(MemsetAsync)(batch.summary, 0, sizeof(Summary), stream)) != kSuccess)
      return status;
    WEFT_TILE_LAUNCH(blocks, detail::kThreads, stream, detail::make_keys<Shapes...>)(work);
    if ((status = sort(work, plan.temporary, plan.temporary_size, stream)) != kSuccess) return status;
    WEFT_TILE_LAUNCH(blocks, detail::kThreads, stream, detail::mark_firsts<kShapes>)(work);
    if ((status = sum(work, plan.temporary, plan.temporary_size, stream)) != kSuccess) return status;
    WEFT_TILE_LAUNCH(blocks, detail::kThreads, stream, detail::assign_slots<kShapes>)(work);
    return WEFT_TILE_API(GetLastError)();
  }
};

}  // namespace weft_tiles

#endif
