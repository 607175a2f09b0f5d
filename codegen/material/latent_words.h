// Expressions that read records and split them into words of four operands.
#pragma once

#include "codegen/graph/graph.h"
#include "codegen/ir/code.h"

namespace weft::codegen {

// Declares, for each grid that the graph fetches, where its planes are. Needs `m` and `entry`.
void declare_grids(Code& code, const TensorGraph& graph, bool textures);

// Declares each plane's record at one corner of the cell (`cell_x`, `cell_y`). `corner` is a digit
// or a variable's name.
void declare_records(Code& code, const Fetch& fetch, const std::string& corner, bool textures);

// One slot of four bytes of a tiled grid. `held` has 1 in each byte that is there.
[[nodiscard]] std::string centred_word(const Fetch& fetch, int slot, const std::string& bytes,
                                       const std::string& held);

// One corner's fields in order, each stretched over 8 bits for interpolation.
[[nodiscard]] std::vector<std::string> stretched_words(const Fetch& fetch, const std::string& corner);

// All four corners' fields, in the order of the synthesis columns.
[[nodiscard]] std::vector<std::string> column_words(const Fetch& fetch);

// One corner's fields, with each slot of each plane starting a word.
[[nodiscard]] std::vector<std::string> corner_words(const Fetch& fetch, const std::string& corner);

}  // namespace weft::codegen
