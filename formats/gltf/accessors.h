// The numbers in a glTF model's buffers. Errors are std::runtime_error.
#pragma once

#include <functional>
#include <vector>

#include "formats/gltf/reader.h"

namespace weft {

// Gives the bytes of a range of one of the model's files. `file` is a URI, or empty for the model itself.
using ModelFileReader = std::function<std::vector<std::byte>(const ImageSource& part)>;

// Each element's components in turn, of which there must be one or two, with the sparse ones put in.
// Normalised integers become fractions. Refuses data that is compressed, or that an extension may supply.
[[nodiscard]] std::vector<double> read_accessor(const GltfDocument& model, const JsonValue& index,
                                                size_t components, const ModelFileReader& read);

}  // namespace weft
