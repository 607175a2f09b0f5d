// What an earlier `decompress` of a tree or a model wrote for each source. Records are files of their own, so
// that a kill loses none. One that is missing or damaged only costs time.
#pragma once

#include "pipeline/decompress/decompress.h"

namespace weft {

class ExportRecords {
 public:
  // Each choice of format and mip has records of its own, so that several can share a folder.
  explicit ExportRecords(const DecompressRequest& request);

  // A record's `name` is its source's path from the top of the tree.
  [[nodiscard]] std::vector<std::filesystem::path> names() const;
  // Whether `source`, and whatever else was read for it, is as it was, and so are the outputs.
  [[nodiscard]] bool is_up_to_date(const std::filesystem::path& name,
                                   const std::filesystem::path& source) const;
  // Those that still are as they were written.
  [[nodiscard]] std::vector<std::filesystem::path> untouched_outputs(const std::filesystem::path& name) const;

  // Removes the earlier outputs that `written` no longer has. `started` is what now() gave before the work:
  // an input that has changed since then makes the record out of date at once. Throws std::runtime_error.
  void save(const std::filesystem::path& name, const std::filesystem::path& source,
            const Decompressed& written, int64_t started) const;
  [[nodiscard]] static int64_t now();
  // Removes the record and its untouched outputs.
  void remove(const std::filesystem::path& name) const;

 private:
  [[nodiscard]] std::filesystem::path file_of(const std::filesystem::path& name) const;
  // Pairs of a path and what tells its contents apart.
  using Files = std::vector<std::pair<std::string, std::string>>;
  struct Record {
    Files inputs;   // From the source's folder.
    Files outputs;  // From the output's top.
  };
  [[nodiscard]] Record read(const std::filesystem::path& name) const;
  void remove_output(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  std::filesystem::path records_;
};

}  // namespace weft
