#include "modes/page_cache.h"

#include <algorithm>
#include <numeric>

namespace viewer {

PageCache::PageCache(std::vector<uint32_t> details, uint32_t places)
    : details_(std::move(details)), place_of_(details_.size(), kNone), places_(places) {}

std::vector<PageCache::Load> PageCache::plan(std::span<const uint32_t> touched, size_t most) {
  ++frame_;
  std::vector<std::pair<uint32_t, uint32_t>> absent;  // Each page after its detail.
  for (uint32_t page = 0; page < details_.size(); ++page) {
    if (touched[page] == 0 && details_[page] > 0) continue;
    if (place_of_[page] == kNone) {
      absent.emplace_back(details_[page], page);
    } else {
      places_[place_of_[page]].last_use = frame_;
    }
  }
  std::sort(absent.begin(), absent.end());

  const auto worth = [&](uint32_t place) {
    const Held& held = places_[place];
    return std::pair(held.last_use, held.page == kNone ? 0 : kNone - details_[held.page]);
  };
  std::vector<uint32_t> victims(absent.empty() ? 0 : places_.size());
  std::iota(victims.begin(), victims.end(), 0);
  std::sort(victims.begin(), victims.end(), [&](uint32_t a, uint32_t b) { return worth(a) < worth(b); });

  std::vector<Load> loads;
  for (const auto& [detail, page] : absent) {
    if (loads.size() == victims.size() || (loads.size() >= most && detail > 0)) break;
    const uint32_t place = victims[loads.size()];
    Held& held = places_[place];
    if (held.last_use == frame_ && details_[held.page] <= detail) break;
    loads.push_back({page, place, held.page});
    if (held.page != kNone) place_of_[held.page] = kNone;
    held = {page, frame_};
    place_of_[page] = place;
  }
  missing_ = absent.size() - loads.size();
  return loads;
}

}  // namespace viewer
