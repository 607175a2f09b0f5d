// A manifest's text, as docs/manifest.md describes it, to plain structs and back. Errors are
// std::runtime_error.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/files.h"
#include "formats/notes.h"
#include "material/material.h"

namespace weft {

// An item of "textures".
struct ManifestTexture {
  std::string where;  // For messages.
  std::string file_name;
  std::optional<size_t> model_image;
  std::string layer;
  int mip = 0;
  bool flip = false;
  bool nearest = false;
  std::string swizzle;
  // Without levels. It has a channel for each letter of the swizzle, or else four. Its name is empty, and
  // its normal convention is none, unless they are stated.
  Map map;
  bool object_space = false;  // Its normals are stated to have no convention.
  bool cutoff_known = false;
  std::optional<int> first_channel;
  int weight_count = 1;  // How many numbers "lossFunctionScale" has.
};

// What is not stated is empty or 0.
struct ManifestMaterial {
  std::string name;
  int width = 0;
  int height = 0;
  std::array<std::optional<Wrap>, 2> wrap;
  bool discard_hidden = false;
  std::optional<double> bpp;
  std::optional<double> psnr;
  std::vector<ManifestTexture> textures;
};

// `file` is the manifest's name in messages.
[[nodiscard]] std::vector<ManifestMaterial> parse_manifest(FileBytes bytes, const std::string& file,
                                                           Notes& notes);

[[nodiscard]] std::string manifest_text(const std::vector<ManifestMaterial>& materials);

}  // namespace weft
