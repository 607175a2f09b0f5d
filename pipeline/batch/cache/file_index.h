#pragma once

#include <array>
#include <mutex>
#include <unordered_map>

#include "import/image_probe.h"
#include "pipeline/batch/cache/digest.h"

namespace weft::batch {

// Remembers each file's digest and image header for as long as its size, times and inode stay the same,
// so that a run with nothing to do opens no image. Any number of threads may look things up at once.
class FileIndex {
 public:
  // A missing or damaged file, or another encoder's, leaves the index empty.
  void load(const std::filesystem::path& file);
  // Does nothing if that would change nothing, or if it cannot: the index only saves time.
  void save(const std::filesystem::path& file, const std::filesystem::path& staging, bool drop_unused);

  // These throw as digest_of_file() and probe_image() do.
  [[nodiscard]] Digest digest(const ImageSource& source);
  [[nodiscard]] ImageInfo header(const ImageSource& source);
  // Remembers surveys too. The index must outlive it.
  [[nodiscard]] ImageProbe probe();

 private:
  using Stamp = std::array<uint64_t, 4>;  // The size, the inode and both times.

  struct Known {
    Stamp stamp{};
    Digest digest{};       // Or empty.
    ImageInfo header{};    // Or of no width.
    ImageSurvey survey{};  // Or of no digest.
    bool used = false;
    bool is_source = false;  // Its header has been asked for in this run.
    bool lasts = true;
  };

  template <class Value, class Read>
  Value look_up(const ImageSource& source, Value Known::*member, Read read);

  std::mutex mutex_;
  std::unordered_map<std::string, Known> files_;  // By path and range.
  bool learned_ = false;
};

}  // namespace weft::batch
