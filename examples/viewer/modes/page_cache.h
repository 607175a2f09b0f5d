// Decides which pages a cache of fixed size holds. It knows nothing of Vulkan or of Weft.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace viewer {

class PageCache {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Load {
    uint32_t page;
    uint32_t place;
    uint32_t evicted;  // Or kNone.
  };

  // A page's detail is how many mips lie below its own. Pages of detail 0 are always held, so that every
  // lookup finds something; `places` must have room for them.
  PageCache(std::vector<uint32_t> details, uint32_t places);

  // `touched` is not 0 for each page that the last frame looked for. Gives room to `most` of the absent ones,
  // the coarsest first. They replace what was unused the longest, or else a page with more detail.
  [[nodiscard]] std::vector<Load> plan(std::span<const uint32_t> touched, size_t most);

  // How many touched pages the last plan left out.
  [[nodiscard]] size_t missing() const { return missing_; }

 private:
  struct Held {
    uint32_t page = kNone;
    uint64_t last_use = 0;
  };

  std::vector<uint32_t> details_;
  std::vector<uint32_t> place_of_;
  std::vector<Held> places_;
  uint64_t frame_ = 0;
  size_t missing_ = 0;
};

}  // namespace viewer
