// The files that batch keeps for itself. Each starts with a hash of the rest, so damage is always noticed.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <system_error>

#include "formats/files.h"
#include "pipeline/json_report.h"
#include "platform/os.h"

namespace weft::batch {

struct Sealed {
  Report facts;  // Stored as CBOR, which takes names that are not UTF-8.
  std::vector<std::byte> payload;
};

[[nodiscard]] std::vector<std::byte> seal(const Report& facts, Bytes payload = {});
// Nothing if the file is missing, unreadable or damaged.
[[nodiscard]] std::optional<Sealed> read_sealed(const std::filesystem::path& file);

struct WriteError : std::runtime_error {
  WriteError(const std::filesystem::path& file, std::error_code cause);

  [[nodiscard]] bool read_only() const;
  [[nodiscard]] bool full() const;

  std::error_code code;
};

// Writes in the folder `staging` and then renames, so that a kill leaves nothing beside `file`, and a reader
// sees all of the old file or all of the new. Creates missing folders. Throws WriteError.
// A sealed file need not wait for the disk, since a reader would notice the damage.
void replace_file(const std::filesystem::path& file, Bytes bytes, const std::filesystem::path& staging,
                  os::Flush flush = os::Flush::later);

// Removes what killed processes left in `staging` long ago.
void sweep_staging(const std::filesystem::path& staging);

// Its entries in any order; none if it cannot be listed.
[[nodiscard]] std::vector<std::filesystem::path> entries_if_any(const std::filesystem::path& folder);

}  // namespace weft::batch
