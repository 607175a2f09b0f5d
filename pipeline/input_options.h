#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/source.h"

namespace weft {

// A number for the maps that `selector` picks: a map's name or a role, in any letter case.
struct MapValue {
  std::string selector;
  float value = 0;
};

// Whatever is set here overrides what names, manifests and models say.
struct InputOptions {
  bool strict = false;  // Any guess is an error.
  NormalConvention source_normals = NormalConvention::none;
  Conventions conventions;
  std::optional<std::array<Wrap, 2>> wrap;
  std::optional<float> alpha_cutoff;  // 0 means that no opacity is a cut-out.
  bool discard_hidden = false;
  std::vector<MapValue> loss_weights;
  std::vector<MapValue> min_psnrs;
  std::vector<std::string> plain;
};

// Throws std::runtime_error if a selector picks no map of any material.
void apply_options(const InputOptions& options, std::vector<MaterialSource>& materials, Notes& notes);

}  // namespace weft
