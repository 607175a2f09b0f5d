#include "pipeline/batch/batch_result.h"

#include <fmt/core.h>

#include "pipeline/batch/byte_sizes.h"
#include "pipeline/compress/compress_report.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

constexpr const char* kStatusNames[] = {"built", "cached", "failed"};

std::string joined(const fs::path& top, const fs::path& path) {
  return (path.empty() ? top : top / path).string();
}

Report paths_report(const fs::path& top, const std::vector<fs::path>& paths) {
  Report report = Report::array();
  for (const fs::path& path : paths) report.push_back(joined(top, path));
  return report;
}

Report row_report(const Row& row, const BatchResult& result) {
  Report report{{"name", row.name},
                {"status", kStatusNames[static_cast<int>(row.status)]},
                {"source", joined(result.input, row.source)},
                {"file", row.output.empty() ? Report() : Report(joined(result.output, row.output))}};
  if (!row.reason.empty()) report["reason"] = row.reason;
  if (!row.error.empty()) report["error"] = row.error;
  if (!row.facts.is_null()) {
    report.update(row.facts);
    report.erase("missed_targets");
    report.erase("guesses");
    report["target_met"] = row.error.empty();
    report["seconds"] = row.seconds;
  }
  report["warnings"] = row.warnings;
  return report;
}

}  // namespace

size_t BatchResult::count(Row::Status status) const { return std::ranges::count(rows, status, &Row::status); }

uint64_t BatchResult::total(const char* key) const {
  uint64_t sum = 0;
  for (const Row& row : rows) sum += row.facts.is_null() ? 0 : row.facts.value(key, uint64_t{0});
  return sum;
}

std::vector<std::string> BatchResult::failures() const {
  std::vector<std::string> messages;
  for (const Row& row : rows) {
    if (row.status != Row::Status::failed) continue;
    const std::string file = joined(output, row.output);
    messages.push_back(row.output.empty() || row.error.starts_with(file) ? row.error
                                                                         : file + ": " + row.error);
  }
  messages.insert(messages.end(), errors.begin(), errors.end());
  return messages;
}

std::string row_text(const Row& row, const fs::path& output_folder) {
  const std::string file = joined(output_folder, row.output);
  if (row.facts.is_null()) return fmt::format("would build {}: {}\n", file, row.reason);
  return fmt::format("built {}: {}x{}, {:.2f} bpp, PSNR {:.2f} dB, {:.1f} s ({})\n", file,
                     row.facts.value("width", 0), row.facts.value("height", 0), row.facts.value("bpp", 0.0),
                     row.facts.value("psnr", 0.0), row.seconds, row.reason);
}

std::string summary_text(const BatchResult& result) {
  using enum Row::Status;
  std::string text;
  for (const fs::path& file : result.pruned)
    text += fmt::format("{} {}\n", result.dry_run ? "would remove" : "removed", joined(result.output, file));
  for (const fs::path& file : result.stale)
    text += fmt::format("stale {}: no material has this output now; --prune removes it\n",
                        joined(result.output, file));
  text += fmt::format("{} {}, {} cached, {} failed, in {:.1f} s\n", result.count(built),
                      result.dry_run ? "to build" : "built", result.count(cached), result.count(failed),
                      result.seconds);
  if (!result.dry_run && result.total("gpu_bytes") > 0) {
    text += fmt::format("GPU memory: {}, against {} as BCn\n", size_text(result.total("gpu_bytes")),
                        size_text(result.total("bcn_bytes")));
  }
  return text;
}

std::string batch_json(const BatchResult& result) {
  Report report;
  for (const Row::Status status : {Row::Status::built, Row::Status::cached, Row::Status::failed})
    report[kStatusNames[static_cast<int>(status)]] = result.count(status);
  report["dry_run"] = result.dry_run;
  report["seconds"] = result.seconds;
  for (const char* key : {"bytes", "gpu_bytes", "bcn_bytes"}) report[key] = result.total(key);
  add_device_report(result.devices, report);
  report["gltf"] = paths_report(result.output, result.models);
  report["stale"] = paths_report(result.output, result.stale);
  report["pruned"] = paths_report(result.output, result.pruned);
  report["warnings"] = result.warnings;
  report["errors"] = result.failures();
  Report& rows = report["materials"] = Report::array();
  for (const Row& row : result.rows) rows.push_back(row_report(row, result));
  return report_line(report);
}

}  // namespace weft::batch
