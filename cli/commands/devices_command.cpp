#include "cli/commands/devices_command.h"

#include <CLI/CLI.hpp>

#include "cli/console.h"
#include "pipeline/info/devices.h"

namespace weft {

void add_devices_command(CLI::App& app) {
  const auto json = std::make_shared<bool>();
  CLI::App* command = app.add_subcommand("devices", "List the GPUs, or say why there are none");
  add_json_flag(*command, *json);
  command->callback([json] { print(*json ? devices_json() : devices_text()); });
}

}  // namespace weft
