#define $THREADS 128

// Unless it is told that two resident blocks will do, NVIDIA's assembler spills to fit one more.
#if defined(__CUDACC__) && !defined(__HIP__)
#define $ROOMY_KERNEL extern "C" __global__ void __launch_bounds__($THREADS, 2)
#else
#define $ROOMY_KERNEL WEFT_KERNEL($THREADS)
#endif

// Any number of blocks of $THREADS threads covers the rectangle. One for each 1,024 texels is best.
$ROOMY_KERNEL $rectangle_kernel($Material m, $Rectangle area, unsigned short* out, unsigned long long row_stride) {
  int waves = weft_gpu::thread_count() / weft_gpu::kWaveSize;
  $decode_rectangle(m, area, out, row_stride, weft_gpu::block_index() * waves + weft_gpu::thread_index() / weft_gpu::kWaveSize,
                    weft_gpu::block_count() * waves);
}

#ifndef WEFT_RECTANGLE_KERNEL_ONLY
// A thread for each texel, in any order. Each gets $channel_count codes.
WEFT_KERNEL($THREADS) $texel_kernel($Material m, const $Point* points, uint count, unsigned short* out) {
  uint index = uint(weft_gpu::block_index()) * uint(weft_gpu::thread_count()) + uint(weft_gpu::thread_index());
  if (index >= count) return;
  $Point at = points[index];
  $decode_texel(m, at.mip, at.x, at.y, out + static_cast<unsigned long long>(index) * uint($channel_count(m)));
}

// A thread for each lookup. Each gets $channel_count values.
WEFT_KERNEL($THREADS) $sample_kernel($Material m, uint mode, uint wrap, const $Lookup* lookups, uint count, float* out) {
  uint index = uint(weft_gpu::block_index()) * uint(weft_gpu::thread_count()) + uint(weft_gpu::thread_index());
  if (index >= count) return;
  $sample(m, mode, wrap, lookups[index], out + static_cast<unsigned long long>(index) * uint($channel_count(m)));
}
#endif
