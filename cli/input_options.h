#pragma once

#include "pipeline/input_options.h"

namespace CLI {
class App;
}

namespace weft {

// The options of every command that reads materials. `options` must outlive the parsing.
void add_input_options(CLI::App& command, InputOptions& options);

}  // namespace weft
