#include "cli/options/device_option.h"

#include <CLI/CLI.hpp>

#include "cli/console.h"

namespace weft {

void add_device_option(CLI::App& command, encoder::DeviceRequest& request) {
  const auto parse = [&request](const std::string& text) {
    const std::optional<encoder::DeviceRequest> parsed = encoder::parse_device_request(text);
    if (!parsed) {
      throw CLI::ValidationError("--device", "expected auto, cpu, cuda, hip, cuda:N or hip:N, not " + text +
                                                 "; `weft devices` lists the cards");
    }
    request = *parsed;
  };
  command.add_option_function<std::string>("--device", parse, "What to train on; auto by default")
      ->type_name("auto|cpu|cuda[:N]|hip[:N]");
}

encoder::DeviceChoice choose_and_warn(const encoder::DeviceRequest& request, size_t most) {
  encoder::DeviceChoice choice = encoder::choose_devices(request, most);
  for (const std::string& warning : choice.warnings) print_warning(warning);
  return choice;
}

}  // namespace weft
