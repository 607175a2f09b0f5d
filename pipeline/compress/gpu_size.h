// Planning by the memory that a material takes on a GPU, which is some kilobytes more than its file.
#pragma once

#include "encoder/job.h"

namespace weft {

// `options` with no size of their own, and with a section that stands for what a GPU holds beyond the file.
// Every size in their plans is then the most that the trained material can take there.
[[nodiscard]] encoder::EncodeOptions counting_gpu_bytes(encoder::EncodeOptions options);

// Options for the best material within that much. Throws std::runtime_error if there is none.
[[nodiscard]] encoder::EncodeOptions within_gpu_bytes(uint64_t bytes, const Material& material,
                                                      const encoder::EncodeOptions& options);

// The most that a material takes once it is trained with these options, which have no target of quality.
[[nodiscard]] uint64_t most_gpu_bytes(const Material& material, const encoder::EncodeOptions& options);

// Whether nothing in the options or the maps asks for a file that may be lossy and yet larger than BCn.
[[nodiscard]] bool must_beat_bcn(const Material& material, const encoder::EncodeOptions& options);

// If the default rate would be lossy and yet larger than BCn, the GPU memory to take in its place: a little
// less, or else enough to be exact.
[[nodiscard]] std::optional<uint64_t> gpu_bytes_for_small(const Material& material,
                                                          const encoder::EncodeOptions& options);

}  // namespace weft
