#pragma once

#include "cli/commands/commands.h"

namespace weft {

void add_devices_command(CLI::App& app);

}  // namespace weft
