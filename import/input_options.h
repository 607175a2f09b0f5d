#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "import/source.h"

namespace weft {

// A number for the maps that `selector` picks: a map's name or a role, in any letter case.
struct MapValue {
  std::string selector;
  float value = 0;
};

struct KeptMap {
  std::string selector;
  std::string format;  // Empty for the map's own.
};

// Whatever is set here overrides what names, manifests and models say.
struct InputOptions {
  bool strict = false;  // Any guess is an error.
  NormalConvention source_normals = NormalConvention::none;
  Conventions conventions;
  std::optional<std::array<Wrap, 2>> wrap;
  std::optional<float> alpha_cutoff;  // 0 means that no opacity is a cut-out.
  bool discard_hidden = false;
  bool discard_unmapped = false;  // It needs a model, so apply_options() leaves it to a MappingReader.
  std::vector<MapValue> loss_weights;
  std::vector<MapValue> min_psnrs;
  std::optional<float> least_psnr;  // Of the whole material. It is only checked, and changes no file.
  std::vector<std::string> plain;
  std::vector<KeptMap> kept;
};

// Applies those that name no map.
void apply_options(const InputOptions& options, MaterialSource& material, Notes& notes);

}  // namespace weft
