#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "formats/onnx/model.h"

namespace weft::onnx {

inline constexpr size_t kLargestFile = 256 << 20;

// Gives exactly `size` bytes of a file beside the model, or throws std::runtime_error. `location` is
// relative, has forward slashes, and does not leave the model's folder.
using ExternalData =
    std::function<std::vector<std::byte>(const std::string& location, uint64_t offset, uint64_t size)>;

// Throws std::runtime_error if the bytes are not a whole model, or its tensors hold more than `most_values`.
[[nodiscard]] Model read_model(std::span<const std::byte> bytes, int64_t most_values,
                               const ExternalData& external);

// A tensor by itself, as ONNX's tests keep their inputs and outputs.
[[nodiscard]] Tensor read_tensor(std::span<const std::byte> bytes, int64_t most_values);

}  // namespace weft::onnx
