#include "gpu/discovery.h"

#include <fmt/core.h>

#include <charconv>

#include "gpu/compiler.h"
#include "gpu/driver.h"

namespace weft::gpu {

std::optional<DeviceId> parse_device_id(std::string_view text) {
  for (const Kind kind : {Kind::kCuda, Kind::kHip}) {
    if (!text.starts_with(name_of(kind))) continue;
    const std::string_view rest = text.substr(name_of(kind).size());
    if (rest.empty()) return DeviceId{kind, 0};
    int index = 0;
    const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), index);
    if (rest[0] == ':' && error == std::errc() && end == rest.data() + rest.size() && rest[1] != '-')
      return DeviceId{kind, index};
  }
  return std::nullopt;
}

std::vector<BackEnd> discover() {
  std::vector<BackEnd> back_ends;
  for (const Kind kind : {Kind::kCuda, Kind::kHip}) {
    BackEnd& back_end = back_ends.emplace_back();
    back_end.kind = kind;
    try {
      const Driver driver(kind);
      for (int index = 0; index < driver.count(); ++index) back_end.devices.push_back(driver.describe(index));
      back_end.compiler = Compiler(kind, driver.major_version()).version();
    } catch (const Error& error) {
      back_end.problem = error.what();
    }
  }
  return back_ends;
}

std::unique_ptr<Device> open_device(DeviceId id) {
  try {
    if (id.kind == Kind::kEmulated) throw Error("only the tests have the emulator");
    const Driver driver(id.kind);
    if (id.index < 0 || id.index >= driver.count())
      throw Error(
          fmt::format("the last device is {}:{}; see `weft devices`", name_of(id.kind), driver.count() - 1));
    return open_on_driver(driver, id.index);
  } catch (const Error& error) {
    throw Error(fmt::format("{}:{} cannot be used: {}", name_of(id.kind), id.index, error.what()));
  }
}

}  // namespace weft::gpu
