#pragma once

#include "encoder/training_device.h"
#include "gpu/discovery.h"

namespace weft::encoder {

using DeviceOpener = std::function<std::unique_ptr<gpu::Device>(gpu::DeviceId)>;

// A card to train on, with no check. `compiler` names the one that its driver uses.
[[nodiscard]] TrainingDevice training_card(std::unique_ptr<gpu::Device> device, const std::string& compiler);

// choose_devices(), among the cards of `back_ends`. Where it would choose the CPU, `devices` is empty.
[[nodiscard]] DeviceChoice choose_cards(const DeviceRequest& request, size_t most,
                                        const std::vector<gpu::BackEnd>& back_ends, const DeviceOpener& open,
                                        const CardOpened& opened = {});

}  // namespace weft::encoder
