#include "encoder/training_device.h"

#include <charconv>
#include <stdexcept>

namespace weft::encoder {

std::optional<DeviceRequest> parse_device_request(std::string_view text) {
  using Kind = DeviceRequest::Kind;
  if (text == "auto") return DeviceRequest{Kind::automatic};
  if (text == "cpu") return DeviceRequest{Kind::cpu};
  const std::string_view vendor = text.substr(0, text.find(':'));
  if (vendor != "cuda" && vendor != "hip") return std::nullopt;
  DeviceRequest request{vendor == "cuda" ? Kind::cuda : Kind::hip};
  if (vendor.size() == text.size()) return request;
  int index = 0;
  const char* end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data() + vendor.size() + 1, end, index);
  if (read.ec != std::errc() || read.ptr != end || index < 0) return std::nullopt;
  request.index = index;
  return request;
}

DeviceChoice choose_devices(const DeviceRequest& request, size_t /*most*/) {
  if (request.kind == DeviceRequest::Kind::cpu) return {{TrainingDevice()}};
  const char* reason = "this build has no GPU back end";
  if (request.kind == DeviceRequest::Kind::automatic) return {{TrainingDevice()}, reason};
  throw std::runtime_error(std::string(reason) + "; use --device cpu");
}

}  // namespace weft::encoder
