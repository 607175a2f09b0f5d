// From a name, as a person wrote it, to the files that it means. Errors are std::runtime_error.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/notes.h"

namespace weft {

// The last component of a folder's absolute path.
[[nodiscard]] std::string folder_name(const std::filesystem::path& folder);

inline constexpr std::string_view kUdimToken = "<UDIM>";

[[nodiscard]] bool is_udim_pattern(const std::filesystem::path& file);
// The files that a name with kUdimToken in it stands for, by tile number. Throws if there are none.
[[nodiscard]] std::map<int, std::filesystem::path> find_udim_tiles(const std::filesystem::path& pattern,
                                                                   Notes& notes);

// Finds the files that one document names. It lists a folder at most once.
class FileFinder {
 public:
  // The file that a document in `folder` calls `name`, allowing for what Windows allows: backslashes and
  // another letter case. If there is none, the path as written, so that reading it names it.
  [[nodiscard]] std::filesystem::path find(const std::filesystem::path& folder, std::string_view name,
                                           Notes& notes);

 private:
  using Listing = std::multimap<std::string, std::filesystem::path>;  // By name in lower case.

  const Listing& listing_of(const std::filesystem::path& folder);
  std::optional<std::filesystem::path> find_in_any_case(std::filesystem::path found,
                                                        const std::filesystem::path& relative, Notes& notes);

  std::map<std::filesystem::path, Listing> listings_;
};

}  // namespace weft
