#include "import/input_options.h"

namespace weft {
namespace {

void apply_to_map(const InputOptions& options, MapSource& source, Notes& notes) {
  const bool may_be_tangent =
      source.map.normal_convention != NormalConvention::none || source.convention_note;
  if (options.source_normals != NormalConvention::none && may_be_tangent) {
    source.map.normal_convention = options.source_normals;
  } else if (source.convention_note) {
    notes.all.push_back(*source.convention_note);
  }
  if (options.alpha_cutoff) {
    source.cutoff_known = true;
    source.map.alpha_cutoff = *options.alpha_cutoff > 0 ? options.alpha_cutoff : std::nullopt;
  }
}

}  // namespace

void apply_options(const InputOptions& options, MaterialSource& material, Notes& notes) {
  material.strict = options.strict;
  material.conventions = options.conventions;
  material.discard_hidden = material.discard_hidden || options.discard_hidden;
  if (options.wrap) material.wrap = {(*options.wrap)[0], (*options.wrap)[1]};
  for (MapSource& source : material.maps) apply_to_map(options, source, notes);
}

}  // namespace weft
