// The named shapes. A name, once released, always means the same shape.
#pragma once

#include <string>
#include <vector>

#include "encoder/plan/effort.h"
#include "formats/container/shape.h"

namespace weft::encoder {

// What twice the latents gain on a typical material.
inline constexpr double kDbPerDoubling = 3.6;

// From the least able to the most.
enum class NetworkSize {
  uniform_s,
  uniform_m,
  uniform_l,
  cell_xs,
  cell_s,
  cell_m,
  cell_l,
  cell_deep,
  cell_xl
};

// A network size with a number of bytes for each grid's record, such as "cell-l-f8c4".
struct NamedShape {
  std::string name;
  container::Shape shape;
  NetworkSize size = NetworkSize::uniform_s;
  double merit = 0;                    // The quality to expect, in dB above an arbitrary zero.
  size_t fewest_texels = 0;            // The planner passes it over for a smaller material,
  Effort least_effort = Effort::fast;  // or a lower effort.
  std::string use{};                   // Of a tiled shape: when the planner takes it.
};

// Format 1's shapes.
[[nodiscard]] const std::vector<NamedShape>& ladder();
// Format 2's, such as "tiled-l". Each has one fine plane here, and its merit is that of its network alone.
[[nodiscard]] const std::vector<NamedShape>& tiled_shapes();
// What latents of so many bytes a record add to a network's merit.
[[nodiscard]] double latent_merit(double fine_bytes, int coarse_bytes);
// Null if there is none of that name.
[[nodiscard]] const NamedShape* find_shape(std::string_view name);

// Whether `larger` can be trusted to beat `smaller` on any material.
[[nodiscard]] bool is_step_up(const NamedShape& smaller, const NamedShape& larger);

}  // namespace weft::encoder
