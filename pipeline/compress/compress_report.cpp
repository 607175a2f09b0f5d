#include "pipeline/compress/compress_report.h"

#include <fmt/core.h>

namespace weft {
namespace {

Report map_report(const MapResult& map) {
  Report report{{"name", map.name}, {"psnr", map.psnr}};
  if (map.angular_error) {
    report["angular_error"] = {{"mean_degrees", map.angular_error->mean_degrees},
                               {"worst_degrees", map.angular_error->worst_degrees}};
  }
  if (map.flipped_share) report["flipped_share"] = *map.flipped_share;
  return report;
}

}  // namespace

Report material_report(const MaterialResult& result) {
  Report report{{"name", result.name},
                {"file", result.file},
                {"width", result.width},
                {"height", result.height},
                {"shape", result.shape.empty() ? Report() : Report(result.shape)},
                {"bytes", result.bytes},
                {"gpu_bytes", result.gpu_bytes},
                {"bcn_bytes", result.bcn_bytes},
                {"bpp", result.bpp()},
                {"psnr", result.mip_psnr.front()},
                {"mip_psnr", result.mip_psnr},
                {"target_met", result.target_met},
                {"seconds", result.seconds}};
  if (result.unmapped_share) report["unmapped_share"] = *result.unmapped_share;
  for (const MapResult& map : result.maps) report["maps"].push_back(map_report(map));
  return report;
}

void add_device_report(const encoder::DeviceChoice& choice, Report& report) {
  report["device"] = choice.devices.front().name;
  if (!choice.why_cpu.empty()) report["device_reason"] = choice.why_cpu;
}

std::string result_text(const MaterialResult& result) {
  std::string text =
      fmt::format("{}: {}x{}, {} bytes, {:.2f} bpp, PSNR {:.2f} dB ({}, {:.1f} s)\n", result.file.string(),
                  result.width, result.height, result.bytes, result.bpp(), result.mip_psnr.front(),
                  result.shape.empty() ? "no network" : "shape " + result.shape, result.seconds);
  if (result.unmapped_share)
    text += fmt::format("  {:.1f}% of texels are dropped as unmapped\n", 100 * *result.unmapped_share);
  for (const MapResult& map : result.maps) {
    text += fmt::format("  {:6.2f} dB  {}", map.psnr, map.name);
    if (map.angular_error) {
      text += fmt::format(", angle error {:.2f} degrees (worst {:.1f})", map.angular_error->mean_degrees,
                          map.angular_error->worst_degrees);
    }
    if (map.flipped_share)
      text += fmt::format(", {:.3f}% of texels cross the cutoff", 100 * *map.flipped_share);
    text += '\n';
  }
  return text;
}

std::string compressed_json(const Compressed& result, const encoder::DeviceChoice& choice) {
  Report report{{"materials", Report::array()}};
  for (const MaterialResult& material : result.materials)
    report["materials"].push_back(material_report(material));
  if (result.model) report["gltf"] = *result.model;
  add_device_report(choice, report);
  report["warnings"] = result.warnings;
  report["errors"] = result.errors;
  return report_line(report);
}

}  // namespace weft
