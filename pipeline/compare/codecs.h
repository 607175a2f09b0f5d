// The ways to ship a material that get compared.
#pragma once

#include <memory>

#include "pipeline/compare/compare.h"
#include "pipeline/weft_file.h"

namespace weft {

class Codec {
 public:
  virtual ~Codec() = default;

  // Each mip is given once, from mip 0 down, and the codecs take turns in the order of make_codecs().
  virtual void encode(int /*mip*/, const CodePlanes& /*source*/) {}
  // What a shader would see of a mip that has been encoded.
  [[nodiscard]] virtual CodePlanes decode(int mip) const = 0;
  // All but the scores, once every mip has been encoded.
  [[nodiscard]] virtual ComparedRow describe() const = 0;
};

using Codecs = std::vector<std::unique_ptr<Codec>>;

// Weft's own comes first. `file` must outlive them.
[[nodiscard]] Codecs make_codecs(const WeftFile& file, bool normals_in_bc5);

// How far a pass over each mip, and each codec in turn, has come when it reaches this one: from 0 to 1.
[[nodiscard]] double share_done(const Codecs& codecs, int mip, size_t codec);

// A studio's own textures: for each map that varies, the DDS file of its name in `folder`. Adds their
// paths to `files`.
[[nodiscard]] std::unique_ptr<Codec> open_dds_folder(const container::Model& model,
                                                     const std::filesystem::path& folder,
                                                     std::vector<std::filesystem::path>& files,
                                                     std::vector<std::string>& warnings);

}  // namespace weft
