// The ways to ship a material that get compared.
#pragma once

#include <memory>

#include "pipeline/compare/compare.h"
#include "pipeline/weft_file.h"

namespace weft {

class Codec {
 public:
  virtual ~Codec() = default;

  // What a shader would see. Each mip is asked for once, from mip 0 down, and the codecs take turns in
  // the order of make_codecs().
  [[nodiscard]] virtual CodePlanes decode(int mip, const CodePlanes& source) = 0;
  // All but the scores, once every mip has been decoded.
  [[nodiscard]] virtual ComparedRow describe() const = 0;
};

// Weft's own comes first. `file` must outlive them.
[[nodiscard]] std::vector<std::unique_ptr<Codec>> make_codecs(const WeftFile& file, bool normals_in_bc5);

// A studio's own textures: for each map that varies, the DDS file of its name in `folder`. Adds their
// paths to `files`.
[[nodiscard]] std::unique_ptr<Codec> open_dds_folder(const container::Model& model,
                                                     const std::filesystem::path& folder,
                                                     std::vector<std::filesystem::path>& files,
                                                     std::vector<std::string>& warnings);

}  // namespace weft
