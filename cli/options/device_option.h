#pragma once

#include "encoder/training_device.h"

namespace CLI {
class App;
}

namespace weft {

// Adds --device. `request` must outlive the parsing.
void add_device_option(CLI::App& command, encoder::DeviceRequest& request);

// choose_devices(), with a warning on standard error for each card that was passed over.
[[nodiscard]] encoder::DeviceChoice choose_and_warn(const encoder::DeviceRequest& request, size_t most = 1);

}  // namespace weft
