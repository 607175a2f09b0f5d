// The files that batch keeps for itself. Each starts with a hash of the rest, so damage is always noticed.
#pragma once

#include <filesystem>
#include <optional>

#include "formats/files.h"
#include "pipeline/json_report.h"

namespace weft::batch {

struct Sealed {
  Report facts;  // Stored as CBOR, which takes names that are not UTF-8.
  std::vector<std::byte> payload;
};

[[nodiscard]] std::vector<std::byte> seal(const Report& facts, FileBytes payload = {});
// Nothing if the file is missing, unreadable or damaged.
[[nodiscard]] std::optional<Sealed> read_sealed(const std::filesystem::path& file);

}  // namespace weft::batch
