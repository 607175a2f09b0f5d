#pragma once

#include "import/input_options.h"
#include "pipeline/blocks/block_set.h"

namespace CLI {
class App;
}

namespace weft {

// --match and --keep-bcn, for a command that has its size options. Both results must outlive the parsing.
void add_block_options(CLI::App& command, std::optional<BlockSet>& match, std::vector<KeptMap>& kept);

}  // namespace weft
