// How shapes are described, in `shapes` and in `info`.
#pragma once

#include <string>

#include "formats/container/shape.h"
#include "pipeline/json_report.h"

namespace weft {

[[nodiscard]] double latent_bpp(const container::Shape& shape);
[[nodiscard]] std::string shape_text(const container::Shape& shape, int outputs);
[[nodiscard]] Report shape_report(std::string_view name, const container::Shape& shape, int outputs);

// Every shape that --shape takes, from those that most games need.
[[nodiscard]] std::string shapes_text();
[[nodiscard]] std::string shapes_json();

}  // namespace weft
