#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "import/input.h"
#include "pipeline/compress/compress.h"

namespace weft {

// Loads, trains and measures, and writes nothing. The stages are apart so that a caller can overlap them with
// other work. Each is called once, in this order. `options.input` has already been applied to `source`, and
// the arguments must outlive it.
class MaterialJob {
 public:
  MaterialJob(const MaterialSource& source, const CompressOptions& options, const CompressObserver& observer)
      : source_(source), options_(options), observer_(observer) {}

  // Tells the observer nothing and needs no device, so it can run beside another material's training.
  void load();
  void train();
  // Only reads file(), so it can run while that is being written.
  [[nodiscard]] CompressedMaterial score() const;

  [[nodiscard]] const Material& material() const { return loaded_.material; }
  [[nodiscard]] const std::vector<uint8_t>& file() const { return encoded_.file; }

 private:
  using Clock = std::chrono::steady_clock;

  void stop_if_interrupted() const;

  const MaterialSource& source_;
  const CompressOptions& options_;
  const CompressObserver& observer_;
  std::vector<std::string> warnings_;
  LoadedMaterial loaded_;
  encoder::Encoded encoded_;
  Clock::duration spent_{};
};

// Throws if the material plainly cannot be loaded and trained in the memory that is free.
void check_memory(const MaterialSource& source, const encoder::EncodeOptions& options);
// These go by the images' headers. The first is the peak for loading and training.
[[nodiscard]] uint64_t likely_memory(const MaterialSource& source, const encoder::EncodeOptions& options);
[[nodiscard]] container::Model likely_plan(const MaterialSource& source,
                                           const encoder::EncodeOptions& options);

}  // namespace weft
