#include "examples/viewer/modes/page_cache.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace viewer {
namespace {

using Pages = std::set<uint32_t>;

// A binary tree of 31 pages: page p's parent is (p - 1) / 2. It plays the fragment shader's part.
class PagedTree {
 public:
  explicit PagedTree(uint32_t places) : cache(details(), places) { frame({}); }

  // Returns the pages that were loaded after it.
  Pages frame(const Pages& seen, size_t most = 100) {
    std::vector<uint32_t> touched(31);
    for (uint32_t page : seen) {
      for (; !held().contains(page); page = (page - 1) / 2) touched[page] = 1;
      touched[page] = 1;
    }
    Pages loaded;
    for (const PageCache::Load& load : cache.plan(touched, most)) {
      EXPECT_EQ(load.evicted, places_.contains(load.place) ? places_[load.place] : PageCache::kNone);
      loaded.insert(places_[load.place] = load.page);
    }
    return loaded;
  }

  [[nodiscard]] Pages held() const {
    Pages pages;
    for (const auto& [place, page] : places_) pages.insert(page);
    return pages;
  }

  PageCache cache;

 private:
  static std::vector<uint32_t> details() {
    std::vector<uint32_t> all;
    for (uint32_t detail = 0; detail < 5; ++detail) all.insert(all.end(), 1U << detail, detail);
    return all;
  }

  std::map<uint32_t, uint32_t> places_;
};

TEST(PageCache, LoadsOnlyWhatWasTouchedAndTheCoarsestFirst) {
  PagedTree tree(8);
  EXPECT_EQ(tree.held(), Pages{0});
  EXPECT_EQ(tree.frame({15}, 2), (Pages{1, 3}));
  EXPECT_EQ(tree.cache.missing(), 2U);
  EXPECT_EQ(tree.frame({15}, 2), (Pages{7, 15}));
  EXPECT_EQ(tree.frame({15}), Pages{});
}

TEST(PageCache, ReplacesWhatWasUnusedTheLongest) {
  PagedTree tree(4);
  tree.frame({2, 3});
  tree.frame({1, 3});
  tree.frame({3});
  tree.frame({4});
  EXPECT_EQ(tree.held(), (Pages{0, 1, 3, 4}));
}

TEST(PageCache, SettlesAtAnySizeAndNeverLosesTheLastMip) {
  std::minstd_rand random(1);
  for (uint32_t places = 1; places <= 31; ++places) {
    PagedTree tree(places);
    for (int view = 0; view < 10; ++view) {
      Pages seen;
      for (size_t count = random() % 16; count > 0; --count) seen.insert(random() % 31);
      int frames = 0;
      while (!tree.frame(seen).empty()) ASSERT_LT(++frames, 20) << places << " places, view " << view;
      ASSERT_TRUE(tree.held().contains(0));
      if (places > seen.size() + 1) {
        EXPECT_EQ(tree.cache.missing(), 0U) << places << " places, view " << view;
      }
    }
  }
}

}  // namespace
}  // namespace viewer
