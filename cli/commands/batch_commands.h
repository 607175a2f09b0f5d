#pragma once

namespace CLI {
class App;
}

namespace weft {

// Adds `batch`, `cache`, and the hidden `batch-task` that a farm's nodes run.
void add_batch_commands(CLI::App& app);

}  // namespace weft
