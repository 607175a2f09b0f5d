#include "pipeline/info/devices.h"

#include <fmt/core.h>
#include <tbb/info.h>

#include "gpu/discovery.h"
#include "pipeline/json_report.h"

namespace weft {

std::string devices_text() {
  std::string text = fmt::format("{:<8}{} threads\n", "cpu", tbb::info::default_concurrency());
  for (const gpu::BackEnd& back_end : gpu::discover()) {
    for (const gpu::DeviceInfo& device : back_end.devices) {
      text += fmt::format("{:<8}{}, {}, {} multiprocessors, {:.1f} GiB{}\n", device.id(), device.name,
                          device.architecture, device.multiprocessors,
                          static_cast<double>(device.total_memory) / (1 << 30),
                          back_end.compiler.empty() ? "" : ", " + back_end.compiler);
    }
    if (!back_end.problem.empty())
      text += fmt::format("{:<8}not available: {}\n", name_of(back_end.kind), back_end.problem);
  }
  return text;
}

std::string devices_json() {
  Report report{{"cpu", {{"threads", tbb::info::default_concurrency()}}}};
  for (const gpu::BackEnd& back_end : gpu::discover()) {
    Report devices = Report::array();
    for (const gpu::DeviceInfo& device : back_end.devices) {
      devices.push_back({{"id", device.id()},
                         {"name", device.name},
                         {"architecture", device.architecture},
                         {"wave_size", device.wave_size},
                         {"matrix_unit", name_of(device.matrix_unit)},
                         {"multiprocessors", device.multiprocessors},
                         {"memory_bytes", device.total_memory}});
    }
    const auto or_null = [](const std::string& text) { return text.empty() ? Report() : Report(text); };
    report[std::string(name_of(back_end.kind))] = {{"available", back_end.problem.empty()},
                                                   {"problem", or_null(back_end.problem)},
                                                   {"compiler", or_null(back_end.compiler)},
                                                   {"devices", devices}};
  }
  return report_line(report);
}

}  // namespace weft
