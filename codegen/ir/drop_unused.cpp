#include <algorithm>

#include "codegen/ir/passes.h"
#include "codegen/ir/walk.h"

namespace weft::codegen::ir {

void drop_unused(Module& module) {
  std::set<std::string> used;
  for (const Spelling& host : module.host) {
    for (const Spelling::Piece& piece : host.pieces) used.insert(piece.name);
  }
  // Users come after what they use, so one pass from the end finds all.
  std::vector<Declaration> kept;
  for (auto at = module.declarations.rbegin(); at != module.declarations.rend(); ++at) {
    if (at->internal && !used.contains(at->name)) continue;
    used.merge(names_used_by(*at));
    kept.push_back(std::move(*at));
  }
  std::reverse(kept.begin(), kept.end());
  module.declarations = std::move(kept);
}

}  // namespace weft::codegen::ir
