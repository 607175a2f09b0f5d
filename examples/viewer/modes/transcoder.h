// Decodes tiles into BCn images, with the shaders of `weft codegen --tiles`. See docs/tile-shaders.md.
#pragma once

#include "modes/mode.h"

namespace viewer {

// For each slot, where its texture goes.
using BlockImages = std::array<std::unique_ptr<Image>, kSlots>;

// Adds the images that the file's textures need and `images` lacks.
void add_block_images(const Gpu& gpu, Account& account, const WeftFile& file, VkExtent2D size, uint32_t mips,
                      BlockImages& images);

// A descriptor for each of the material's slots. `images_of` gives a file's images.
[[nodiscard]] Descriptors block_textures(const Context& context, const Material& material,
                                         const std::function<const BlockImages&(size_t)>& images_of);

struct TileRequest {
  size_t file;
  uint32_t mip;
  VkRect2D area;  // Outside the mip, the material repeats.
  const BlockImages* images;
  uint32_t image_mip;
  VkOffset2D image_offset;
};

class Transcoder {
 public:
  // `batch_bytes` must hold the blocks of any one request.
  Transcoder(Context& context, Account& account, VkDeviceSize batch_bytes);

  void transcode(std::vector<TileRequest> requests);

 private:
  // What the shader reads.
  struct Tile {
    uint32_t material;
    int32_t mip, x, y;
    uint32_t width, height;
    uint32_t wrap;
    uint32_t first_texture, texture_count;
    uint32_t blocks;
  };

  // Takes as many as fit in one dispatch, and returns their number.
  size_t run_batch(std::span<const TileRequest> requests);
  [[nodiscard]] std::tuple<std::string, uint32_t, uint32_t> dispatch_of(const TileRequest& request) const;

  Context& context_;
  Buffer materials_;
  Buffer blocks_;
  Buffer tiles_;
  Buffer textures_;
  std::map<std::string, Pipeline> pipelines_;  // One for each shape.
};

}  // namespace viewer
