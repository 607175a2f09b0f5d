// Mode 4: the fragment shader notes the pages that it looks for, and before the next frame those are
// transcoded into a cache of fixed size. Until a page arrives, a coarser mip stands in for it.
#include "modes/page_cache.h"
#include "modes/transcoder.h"

namespace viewer {
namespace {

// As in shaders/cache.glsl. A border of one block lets the hardware filter across the edges of pages.
constexpr uint32_t kPageSide = 64;
constexpr uint32_t kBorder = 4;
constexpr uint32_t kPageContent = kPageSide - 2 * kBorder;

constexpr size_t kPagesPerFrame = 128;
constexpr VkDeviceSize kPageBatchBytes = 256 << 10;

struct Page {
  size_t file;
  uint32_t mip;
  VkOffset2D corner;  // Of its border, in texels.
};

struct FilePages {
  uint32_t width, height, mip_count;
  uint32_t first_pages[16];  // Of each mip, whose pages are numbered row by row.
};

struct PageList {
  explicit PageList(const Scene& scene) {
    for (const WeftFile& file : scene.files) {
      files.push_back({file.info.width, file.info.height, file.info.mip_count, {}});
      for (uint32_t mip = 0; mip < file.info.mip_count; ++mip) add_mip(files.back(), mip);
    }
  }

  void add_mip(FilePages& file, uint32_t mip) {
    file.first_pages[mip] = static_cast<uint32_t>(pages.size());
    for (uint32_t y = 0; y < mip_side(file.height, mip); y += kPageContent) {
      for (uint32_t x = 0; x < mip_side(file.width, mip); x += kPageContent) {
        pages.push_back(
            {files.size() - 1, mip, {static_cast<int>(x - kBorder), static_cast<int>(y - kBorder)}});
        details.push_back(file.mip_count - 1 - mip);
      }
    }
  }

  std::vector<FilePages> files;
  std::vector<Page> pages;
  std::vector<uint32_t> details;
};

class OnDemandMode : public Mode {
 public:
  OnDemandMode(Context& context, uint32_t cache_pages)
      : context_(context),
        list_(context.scene),
        places_(std::min(cache_pages, static_cast<uint32_t>(list_.pages.size()))),
        columns_(std::max(1U, static_cast<uint32_t>(std::ceil(std::sqrt(places_))))),
        cache_(list_.details, places_),
        transcoder_(context, memory, kPageBatchBytes),
        files_(upload(context.gpu, memory, std::as_bytes(std::span(list_.files)),
                      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)),
        table_(word_for_each_page()),
        touched_(word_for_each_page()) {
    if (places_ < list_.files.size())
      throw std::runtime_error("the cache needs a page for each .weft file; raise --cache-pages");
    const VkExtent2D size{columns_ * kPageSide, (places_ + columns_ - 1) / columns_ * kPageSide};
    for (const WeftFile& file : context.scene.files)
      add_block_images(context.gpu, memory, file, size, 1, atlases_);
  }

  std::string reader(const Material&) override { return include_line("cache.glsl"); }

  [[nodiscard]] Descriptors descriptors(const Material& material) const override {
    Descriptors all = block_textures(
        context_, material, [&](size_t) -> auto& { return atlases_; });
    all.insert(all.end(), {files_.storage(), table_.storage(), touched_.storage()});
    return all;
  }

  bool update() override {
    const std::span<uint32_t> touched = touched_.items<uint32_t>();
    const std::span<uint32_t> table = table_.items<uint32_t>();
    std::vector<TileRequest> requests;
    for (const PageCache::Load& load : cache_.plan(touched, kPagesPerFrame)) {
      const Page& page = list_.pages[load.page];
      const uint32_t x = load.place % columns_ * kPageSide;
      const uint32_t y = load.place / columns_ * kPageSide;
      requests.push_back({page.file,
                          page.mip,
                          {page.corner, {kPageSide, kPageSide}},
                          &atlases_,
                          0,
                          {static_cast<int>(x), static_cast<int>(y)}});
      if (load.evicted != PageCache::kNone) table[load.evicted] = 0;
      table[load.page] = (x + kBorder) | (y + kBorder) << 16;
    }
    std::fill(touched.begin(), touched.end(), 0);
    tiles_transcoded += requests.size();
    tiles_missing = cache_.missing();
    transcoder_.transcode(requests);
    return !requests.empty();
  }

 private:
  Buffer word_for_each_page() {
    return {context_.gpu, memory, list_.pages.size() * sizeof(uint32_t), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
            Place::host};
  }

  Context& context_;
  PageList list_;
  uint32_t places_;
  uint32_t columns_;
  PageCache cache_;
  Transcoder transcoder_;
  Buffer files_;
  Buffer table_;  // Where each page's content starts in the atlases, or 0.
  Buffer touched_;
  BlockImages atlases_;
};

}  // namespace

std::unique_ptr<Mode> on_demand_mode(Context& context, uint32_t cache_pages) {
  return std::make_unique<OnDemandMode>(context, cache_pages);
}

}  // namespace viewer
