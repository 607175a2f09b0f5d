#if $USES_BLOCKS && $KERNEL_CONTENTS != 0 && ($KERNEL_CONTENTS >> $BLOCK_LAYOUT & 1) == 0
#error This code was generated for another architecture.
#endif

#ifndef WEFT_LAUNCH
#define WEFT_LAUNCH(kernel, blocks, threads, stream, ...) kernel<<<blocks, threads, 0, stream>>>(__VA_ARGS__)
#endif

// A material on the current device. The functions below return null, or the reason that they failed.
struct $Uploaded {
  $Material material;
  size_t size;
  int width, height, first_mip, mip_count, channel_count;
  uint wrap;
};

inline const char* $reason(API_Error_t status) { return status == API_Success ? nullptr : API_GetErrorString(status); }

inline void $release($Uploaded& uploaded) {
  (void)API_Free(const_cast<unsigned char*>(uploaded.material.bytes));
  uploaded = {};
}

// `file` is the bytes of a .weft file. Tiers that end before `first_mip` stay on the host.
inline const char* $upload(const void* file, size_t size, $Uploaded& uploaded, int first_mip = 0) {
  uploaded = {};
  namespace weft_device = weft_loader_2::weft_device;
  weft_device::BufferSource source{};
  std::vector<uint8_t> weights;
  if (const char* problem = weft_device::read_source(static_cast<const uint8_t*>(file), size, source, weights)) return problem;
  const uint32_t shape = weft_device::shape_hash(source);
  const uint32_t wanted[] = {$SHAPE_HASH, $CHANNEL_HASH, $WEIGHT_HASH};
  if (shape != 0 && shape != wanted[0] && (wanted[0] != 0 || wanted[1] == 0)) return "this code was generated for another shape";
  if (wanted[1] != 0 && weft_device::channel_hash(source) != wanted[1]) return "this code was generated for other maps";
  if (wanted[2] != 0 && weft_device::weight_hash(source) != wanted[2]) return "this code was baked for another material";
  const weft_device::BufferOptions options{$KERNEL_CONTENTS, first_mip};
  const weft_device::BufferWriter plan(source, options, nullptr);
  if (plan.problem != nullptr) return plan.problem;
  if (plan.table.mip_count == 0) return "the material has no such mip";
  std::vector<uint8_t> bytes(plan.size);
  const weft_device::Table table = weft_device::BufferWriter(source, options, bytes.data()).table;
  void* memory = nullptr;
  if (const char* problem = $reason(API_Malloc(&memory, bytes.size()))) return problem;
  uploaded = {{static_cast<const unsigned char*>(memory)}, bytes.size(), source.width, source.height, int(table.first_mip),
              int(table.mip_count), wanted[1] != 0 ? $CHANNELS : source.channel_count, source.wrap};
  const char* problem = $reason(API_Memcpy(memory, bytes.data(), bytes.size(), API_MemcpyHostToDevice));
  if (problem != nullptr) $release(uploaded);
  return problem;
}

inline const char* $upload_file(const char* path, $Uploaded& uploaded, int first_mip = 0) {
  uploaded = {};
  std::FILE* file = std::fopen(path, "rb");
  if (file == nullptr) return "the file cannot be opened";
  std::vector<uint8_t> bytes;
  for (size_t size = 0; size == bytes.size();) {
    bytes.resize(2 * size + 65536);
    size += std::fread(bytes.data() + size, 1, bytes.size() - size, file);
    if (size < bytes.size()) {
      bytes.resize(size);
      break;
    }
  }
  const bool failed = std::ferror(file) != 0;
  std::fclose(file);
  return failed ? "the file cannot be read" : $upload(bytes.data(), bytes.size(), uploaded, first_mip);
}

inline $Rectangle $whole_mip(const $Uploaded& uploaded, int mip) {
  const int shift = mip & 31;
  return {mip, 0, 0, uploaded.width >> shift > 0 ? uploaded.width >> shift : 1, uploaded.height >> shift > 0 ? uploaded.height >> shift : 1};
}

// `out` is device memory for width x height x channel_count codes, with packed rows.
inline const char* $launch_rectangle(const $Uploaded& uploaded, $Rectangle area, unsigned short* out, API_Stream_t stream = nullptr) {
  const $Rectangle mip = $whole_mip(uploaded, area.mip);
  if (area.mip < uploaded.first_mip || area.mip >= uploaded.mip_count || area.x < 0 || area.y < 0 || area.width < 1 ||
      area.height < 1 || area.width > mip.width - area.x || area.height > mip.height - area.y) {
    return "the rectangle is not within a mip that was uploaded";
  }
  const unsigned long long row_stride = static_cast<unsigned long long>(area.width) * uint(uploaded.channel_count);
  WEFT_LAUNCH($rectangle_kernel, (area.width * area.height + 1023) / 1024, $THREADS, stream, uploaded.material, area, out, row_stride);
  return $reason(API_GetLastError());
}

// Every pointer is to device memory. Each point must lie within a mip that was uploaded.
inline const char* $launch_texels(const $Uploaded& uploaded, const $Point* points, uint count, unsigned short* out,
                                  API_Stream_t stream = nullptr) {
  if (count == 0) return nullptr;
  WEFT_LAUNCH($texel_kernel, (count - 1) / $THREADS + 1, $THREADS, stream, uploaded.material, points, count, out);
  return $reason(API_GetLastError());
}

inline const char* $launch_samples(const $Uploaded& uploaded, uint mode, uint wrap, const $Lookup* lookups, uint count, float* out,
                                   API_Stream_t stream = nullptr) {
  if (mode > $STOCHASTIC) return "there is no such filter";
  if (count == 0) return nullptr;
  WEFT_LAUNCH($sample_kernel, (count - 1) / $THREADS + 1, $THREADS, stream, uploaded.material, mode, wrap, lookups, count, out);
  return $reason(API_GetLastError());
}
