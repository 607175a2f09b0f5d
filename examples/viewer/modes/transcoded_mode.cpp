// Mode 2: before the first frame, the GPU expands every mip to BCn. The .weft data then leaves it.
#include "modes/transcoder.h"

namespace viewer {
namespace {

class TranscodedMode : public Mode {
 public:
  explicit TranscodedMode(Context& context) : context_(context) {
    for (const WeftFile& file : context.scene.files) {
      add_block_images(context.gpu, memory, file, {file.info.width, file.info.height}, file.info.mip_count,
                       images_.emplace_back());
    }
  }

  std::string reader(const Material&) override { return include_line("textures.glsl"); }

  [[nodiscard]] Descriptors descriptors(const Material& material) const override {
    return block_textures(
        context_, material, [&](size_t file) -> auto& { return images_[file]; });
  }

  bool update() override {
    if (tiles_transcoded > 0 || images_.empty()) return false;
    std::vector<TileRequest> requests;
    for (size_t file = 0; file < images_.size(); ++file) {
      for (uint32_t mip = 0; mip < context_.scene.files[file].info.mip_count; ++mip)
        add_tiles(file, mip, requests);
    }
    tiles_transcoded = requests.size();
    Transcoder(context_, memory, kBatchBytes).transcode(std::move(requests));
    return true;
  }

 private:
  static constexpr uint32_t kTileSide = 256;
  static constexpr VkDeviceSize kBatchBytes = 1 << 20;

  void add_tiles(size_t file, uint32_t mip, std::vector<TileRequest>& requests) const {
    const weft_material_info& info = context_.scene.files[file].info;
    const uint32_t width = mip_side(info.width, mip);
    const uint32_t height = mip_side(info.height, mip);
    for (uint32_t y = 0; y < height; y += kTileSide) {
      for (uint32_t x = 0; x < width; x += kTileSide) {
        const VkRect2D area{{static_cast<int>(x), static_cast<int>(y)},
                            {std::min(kTileSide, width - x), std::min(kTileSide, height - y)}};
        requests.push_back({file, mip, area, &images_[file], mip, area.offset});
      }
    }
  }

  Context& context_;
  std::vector<BlockImages> images_;  // For each file.
};

}  // namespace

std::unique_ptr<Mode> transcoded_mode(Context& context) { return std::make_unique<TranscodedMode>(context); }

}  // namespace viewer
