#pragma once

#include <vector>

#include "cli/commands/commands.h"
#include "formats/container/shuffle.h"

namespace weft {

void add_codegen_command(CLI::App& app);
void add_pack_command(CLI::App& app);
void add_layout_option(CLI::App& command, std::vector<weft_device::Layout>& layouts);

}  // namespace weft
