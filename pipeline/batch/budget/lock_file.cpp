#include "pipeline/batch/budget/lock_file.h"

#include <fmt/core.h>

#include "formats/json/json.h"
#include "formats/limits.h"
#include "pipeline/json_report.h"
#include "platform/files.h"

namespace weft::batch {
namespace {

constexpr std::string_view kLockMark = "weft_lock";
constexpr int kLockVersion = 1;
// Enough for a million materials.
constexpr uint64_t kMaxLockBytes = 256 * kMiB;

const OutputKind kLockOutput{[](std::string_view start) { return start.find(kLockMark) != start.npos; }};

}  // namespace

uint64_t Lock::total() const {
  uint64_t sum = 0;
  for (const LockedSize& material : materials) sum += material.gpu_bytes;
  return sum;
}

std::optional<Lock> read_lock(const std::filesystem::path& file) {
  if (const std::optional<os::FileStamp> stamp = os::stamp_of(file); !stamp || stamp->size == 0)
    return std::nullopt;
  try {
    Notes harmless;
    const JsonValue root = JsonValue::parse(read_whole_file(file, kMaxLockBytes), file.string(), harmless);
    static_cast<void>(root.at(kLockMark).integer(kLockVersion, kLockVersion));
    Lock lock{static_cast<uint64_t>(root.at("budget").integer(0, INT64_MAX))};
    for (const JsonValue& entry : root.at("materials").items()) {
      lock.materials.push_back({entry.at("file").text(), entry.at("key").text(),
                                static_cast<uint64_t>(entry.at("gpu_bytes").integer(1, UINT32_MAX)),
                                entry.flag("at_floor")});
    }
    return lock;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}; mend this lock file, or add --replan", error.what()));
  }
}

void write_lock(const std::filesystem::path& file, const Lock& lock, Replace replace) {
  // A line for each material, so that changes merge.
  std::string text =
      fmt::format(R"({{"{}": {}, "budget": {}, "materials": [)", kLockMark, kLockVersion, lock.budget);
  for (const LockedSize& material : lock.materials) {
    Report entry{{"file", material.file}, {"gpu_bytes", material.gpu_bytes}, {"key", material.key}};
    if (material.at_floor) entry["at_floor"] = true;
    text += (&material == lock.materials.data() ? "\n" : ",\n") + report_line(entry);
    text.pop_back();
  }
  text += "\n]}\n";
  Outputs outputs({}, replace);
  outputs.stage(file, std::as_bytes(std::span(text)), kLockOutput);
  outputs.commit();
}

}  // namespace weft::batch
