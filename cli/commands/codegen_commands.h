#pragma once

#include <string>
#include <vector>

#include "cli/commands/commands.h"
#include "formats/container/shuffle.h"

namespace weft {

void add_codegen_command(CLI::App& app);
void add_pack_command(CLI::App& app);
void add_layout_option(CLI::App& command, std::vector<weft_device::Layout>& layouts);

// Empty, or why no shape has the name.
[[nodiscard]] std::string check_shape_name(const std::string& name);

}  // namespace weft
