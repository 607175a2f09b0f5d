#pragma once

namespace CLI {
class App;
}

namespace weft {

// Adds `inspect`. Its callback does the work, and throws std::exception on failure.
void add_inspect_command(CLI::App& app);

}  // namespace weft
