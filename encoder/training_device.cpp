#include "encoder/training_device.h"

#include "encoder/gpu/card_choice.h"

namespace weft::encoder {
namespace {

// The square's last term, 2^-24, survives only if the product is not rounded before the sum.
bool fuses_multiply_adds() {
  Matrix factor(1, 1);
  Matrix sum(1, 1);
  factor[0][0] = 1 + 0x1p-12F;
  sum[0][0] = -(1 + 0x1p-11F);
  kernels().multiply({1, sum.stride(), 1, factor.from(), factor.from(), sum.from(), sum.from()});
  return sum[0][0] != 0;
}

}  // namespace

std::optional<DeviceRequest> parse_device_request(std::string_view text) {
  using Kind = DeviceRequest::Kind;
  if (text == "auto") return DeviceRequest{Kind::automatic};
  if (text == "cpu") return DeviceRequest{Kind::cpu};
  const std::optional<gpu::DeviceId> id = gpu::parse_device_id(text);
  if (!id) return std::nullopt;
  DeviceRequest request{id->kind == gpu::Kind::kCuda ? Kind::cuda : Kind::hip};
  if (text.find(':') != std::string_view::npos) request.index = id->index;
  return request;
}

DeviceChoice choose_devices(const DeviceRequest& request, size_t most, const CardOpened& opened) {
  DeviceChoice choice;
  if (request.kind != DeviceRequest::Kind::cpu)
    choice = choose_cards(request, most, gpu::discover(), gpu::open_device, opened);
  if (choice.devices.empty()) choice.devices.emplace_back();
  // A card's run starts from latents that the CPU works out, so this matters there too.
  for (TrainingDevice& device : choice.devices) device.identity += fuses_multiply_adds() ? "" : ", unfused";
  return choice;
}

}  // namespace weft::encoder
