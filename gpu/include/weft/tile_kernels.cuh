// The device side of weft/tiles.cuh. Include that one.
#ifndef WEFT_TILE_KERNELS_CUH
#define WEFT_TILE_KERNELS_CUH

#ifndef WEFT_GPU_WARP_H
#error "Include the headers that `weft codegen` wrote before weft/tiles.cuh."
#endif

// Defines the type `name_tiles`, which stands for the code that `weft codegen --name name` wrote.
#define WEFT_TILE_SHAPE(name)                                                                          \
  struct name##_tiles {                                                                                \
    static WEFT_DEVICE bool serves(const unsigned char* buffer, int mip, int x, int y, int channels) { \
      return name##_accepts({buffer}) && name##_channel_count({buffer}) <= channels &&                 \
             name##_holds({buffer}, {mip, x, y, 1, 1});                                                \
    }                                                                                                  \
    static WEFT_DEVICE bool decode(const unsigned char* buffer, int mip, int x, int y, int side,       \
                                   unsigned short* out, int wave, int waves) {                         \
      const int width = name##_width({buffer}, mip) - x, height = name##_height({buffer}, mip) - y;    \
      return name##_decode_rectangle(                                                                  \
          {buffer}, {mip, x, y, width < side ? width : side, height < side ? height : side}, out,      \
          static_cast<unsigned>(side * name##_channel_count({buffer})), wave, waves);                  \
    }                                                                                                  \
  }

namespace weft_tiles {

// x and y count tiles.
struct Tile {
  unsigned short material, mip, x, y;
};

// What one batch of requests came to.
struct Summary {
  int decoded;   // The slots in use: the least of `distinct` and the number of slots.
  int distinct;  // Tiles that were asked for and exist.
  int refused;   // Requests for a material, mip or tile that is not there, or that no shape serves.
  int failed;    // Slots in use that were left as they were: the buffer lacks this card's layout, or a launch
                 // failed.
};

// Every pointer is to device memory.
struct Batch {
  const unsigned char* const* materials;  // Buffers from weft_write_gpu_buffer. One may be null.
  int material_count;                     // At most 65,536.
  const Tile* requests;                   // In any order, with any repeats.
  int request_capacity;
  const int* request_count;  // How many are in use, or null for all. More than the capacity counts as all.

  int side;      // Of a tile, in texels: a multiple of 4, up to 1,024.
  int channels;  // The most that a material may have.
  int slots;
  Tile* tiles;  // Gets each slot's tile.
  unsigned short*
      codes;  // A slot has side x side x channels, and packs as many channels as its material has.
  Summary* summary;
};

namespace detail {

using Key = unsigned long long;

constexpr int kThreads = 128;
constexpr int kMipBits = 4;
constexpr int kLargestSide = 16384;

// From its top, a key is a shape, a material, a mip, y and x, in no more bits than the sort must read.
// A refused request has the shape after the last.
struct KeyBits {
  int coordinate, material;
};

struct Work {
  Batch batch;
  KeyBits bits;
  Key *keys, *sorted;
  int *firsts, *ranks;  // 1 for the first of equal keys, and the sum of those up to and with each.
  int* shape_ends;      // The slot after each shape's last.
  int* next_slot;
};

WEFT_DEVICE int global_thread() { return weft_gpu::block_index() * kThreads + weft_gpu::thread_index(); }
WEFT_DEVICE int least(int a, int b) { return a < b ? a : b; }

WEFT_DEVICE Key key_of(KeyBits bits, int shape, Tile tile) {
  const Key material = Key(shape) << bits.material | tile.material;
  return ((material << kMipBits | tile.mip) << bits.coordinate | tile.y) << bits.coordinate | tile.x;
}

WEFT_DEVICE int shape_of(KeyBits bits, Key key) {
  return static_cast<int>(key >> (2 * bits.coordinate + kMipBits + bits.material));
}

WEFT_DEVICE Tile tile_of(KeyBits bits, Key key) {
  const auto take = [&key](int count) {
    const auto field = static_cast<unsigned short>(key & ((1u << count) - 1));
    key >>= count;
    return field;
  };
  const unsigned short x = take(bits.coordinate), y = take(bits.coordinate), mip = take(kMipBits);
  return {take(bits.material), mip, x, y};
}

// The first shape that can decode the tile, or else the number of shapes.
template <class... Shapes>
WEFT_DEVICE int shape_for(const Batch& batch, Tile tile) {
  const unsigned char* buffer =
      tile.material < batch.material_count ? batch.materials[tile.material] : nullptr;
  if (buffer == nullptr) return sizeof...(Shapes);
  int shape = 0;
  (void)((Shapes::serves(buffer, tile.mip, tile.x * batch.side, tile.y * batch.side, batch.channels) ||
          (++shape, false)) ||
         ...);
  return shape;
}

template <class... Shapes>
__global__ void __launch_bounds__(kThreads) make_keys(Work work) {
  constexpr int kRefused = sizeof...(Shapes);
  const Batch& batch = work.batch;
  const int i = global_thread();
  if (i >= batch.request_capacity) return;
  Key key = key_of(work.bits, kRefused, {});
  if (batch.request_count == nullptr || i < *batch.request_count) {
    const Tile tile = batch.requests[i];
    const int shape = shape_for<Shapes...>(batch, tile);
    if (shape == kRefused) {
      weft_gpu::atomic_add(&batch.summary->refused, 1);
    } else {
      key = key_of(work.bits, shape, tile);
    }
  }
  work.keys[i] = key;
}

template <int kShapes>
__global__ void __launch_bounds__(kThreads) mark_firsts(Work work) {
  const int i = global_thread();
  if (i >= work.batch.request_capacity) return;
  const Key key = work.sorted[i];
  work.firsts[i] = shape_of(work.bits, key) < kShapes && (i == 0 || work.sorted[i - 1] != key) ? 1 : 0;
}

template <int kShapes>
__global__ void __launch_bounds__(kThreads) assign_slots(Work work) {
  const Batch& batch = work.batch;
  const int i = global_thread(), last = batch.request_capacity - 1;
  if (i > last) return;
  const int rank = work.ranks[i], used = least(rank, batch.slots);
  if (work.firsts[i] != 0 && rank <= batch.slots) batch.tiles[rank - 1] = tile_of(work.bits, work.sorted[i]);

  // A shape with no request ends where the one before it does.
  const int shape = shape_of(work.bits, work.sorted[i]);
  const int next_shape = i < last ? shape_of(work.bits, work.sorted[i + 1]) : kShapes;
  for (int s = shape; s < next_shape; ++s) work.shape_ends[s] = used;
  for (int s = 0; s < shape && i == 0; ++s) work.shape_ends[s] = 0;
  if (i == last) {
    batch.summary->decoded = used;
    batch.summary->distinct = rank;
    *work.next_slot = 0;
  }
}

// The whole block decodes one tile.
template <class Shape>
WEFT_DEVICE void decode_slot(const Batch& batch, int slot) {
  const Tile tile = batch.tiles[slot];
  unsigned short* out =
      batch.codes + Key(slot) * static_cast<unsigned>(batch.side * batch.side * batch.channels);
  const bool done = Shape::decode(
      batch.materials[tile.material], tile.mip, tile.x * batch.side, tile.y * batch.side, batch.side, out,
      weft_gpu::thread_index() / weft_gpu::kWaveSize, kThreads / weft_gpu::kWaveSize);
  if (!done && weft_gpu::thread_index() == 0) weft_gpu::atomic_add(&batch.summary->failed, 1);
}

// Blocks take slots in order, so those that run together mostly read one material's weights.
template <class... Shapes>
__global__ void __launch_bounds__(kThreads) decode_until_done(Work work) {
  WEFT_SHARED(taken, int);
  for (;;) {
    if (weft_gpu::thread_index() == 0) taken = weft_gpu::atomic_add(work.next_slot, 1);
    weft_gpu::block_barrier();
    const int slot = taken;
    weft_gpu::block_barrier();
    if (slot >= work.shape_ends[sizeof...(Shapes) - 1]) return;
    int shape = 0;
    (void)((slot < work.shape_ends[shape++] && (decode_slot<Shapes>(work.batch, slot), true)) || ...);
  }
}

#ifdef __CUDACC_RDC__
template <class Shape>
__global__ void __launch_bounds__(kThreads) decode_shape(Batch batch, int first_slot) {
  decode_slot<Shape>(batch, first_slot + weft_gpu::block_index());
}

template <class Shape>
WEFT_DEVICE void launch_shape(const Work& work, int shape) {
  const int first = shape == 0 ? 0 : work.shape_ends[shape - 1], count = work.shape_ends[shape] - first;
  if (count == 0) return;
  WEFT_TILE_LAUNCH(count, kThreads, cudaStreamFireAndForget, decode_shape<Shape>)(work.batch, first);
  if (cudaGetLastError() != cudaSuccess) weft_gpu::atomic_add(&work.batch.summary->failed, count);
}

template <class... Shapes>
__global__ void launch_shapes(Work work) {
  int shape = 0;
  (launch_shape<Shapes>(work, shape++), ...);
}
#endif

}  // namespace detail
}  // namespace weft_tiles

#endif
