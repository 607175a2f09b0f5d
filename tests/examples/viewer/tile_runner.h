// Runs a tile shader as docs/tile-shaders.md describes it, and measures blocks with the CPU's decoder.
#pragma once

#include <cstring>

#include "codegen/codegen.h"
#include "formats/bcn/block_decoder.h"
#include "formats/container/reader.h"
#include "tests/codegen/vulkan_compute.h"
#include "tests/support/transcoding.h"
#include "weft/gpu.h"

namespace weft::test {

struct TileOrder {
  const Blob* file;
  int mip, x, y;
  uint32_t width, height;
  uint32_t wrap = 0;
};

class TileRunner {
 public:
  static constexpr uint8_t kUntouched = 0xA5;

  TileRunner(const Blob& file, codegen::Target target) : shader_(source_for(file, target)) {}

  // For each tile and texture, its blocks. All tiles go in one dispatch.
  std::vector<std::vector<Blob>> run(const std::vector<TileOrder>& orders,
                                     const std::vector<weft_texture>& textures, uint32_t first_mip = 0) {
    Bindings bindings;
    // The first texture is a decoy, so that `first_texture` counts.
    append(bindings.storage[3], weft_texture{WEFT_BLOCK_BC4, 0, {}});
    for (const weft_texture& texture : textures) append(bindings.storage[3], texture);
    std::array<uint32_t, 3> groups{1, 1, static_cast<uint32_t>(orders.size())};
    std::vector<size_t> starts;
    uint32_t end = 16;
    for (const TileOrder& order : orders) {
      const auto word = [](auto value) { return static_cast<uint32_t>(value); };
      append(bindings.storage[2], std::array{add_material(bindings.storage[0], *order.file, first_mip),
                                             word(order.mip), word(order.x), word(order.y), order.width,
                                             order.height, order.wrap, 1U, word(textures.size()), end});
      for (const weft_texture& texture : textures) {
        starts.push_back(end);
        end += (size_of(texture, order) + 15) / 16 * 16;
      }
      groups = {std::max(groups[0], (order.width + 15) / 16), std::max(groups[1], (order.height + 15) / 16),
                groups[2]};
    }
    Blob& result = bindings.storage[1] = Blob(end + 16, kUntouched);
    shader_.run(bindings, groups);

    std::vector<std::vector<Blob>> blocks(orders.size());
    for (size_t i = 0; i < starts.size(); ++i) {
      uint8_t* start = &result[starts[i]];
      const size_t size = size_of(textures[i % textures.size()], orders[i / textures.size()]);
      blocks[i / textures.size()].emplace_back(start, start + size);
      std::fill_n(start, size, kUntouched);
    }
    EXPECT_EQ(result, Blob(result.size(), kUntouched)) << "the shader wrote outside its tiles";
    return blocks;
  }

 private:
  static ShaderSource source_for(const Blob& file, codegen::Target target) {
    container::Model model;
    EXPECT_TRUE(read_model(file, model).ok());
    codegen::Options options;
    options.target = target;
    options.tiles = true;
    return {codegen::generate(model, options).tiles.value_or(codegen::File{}).text,
            target == codegen::Target::hlsl};
  }

  template <class Record>
  static void append(Blob& bytes, const Record& record) {
    bytes.resize(bytes.size() + sizeof record);
    std::memcpy(&bytes[bytes.size() - sizeof record], &record, sizeof record);
  }

  static uint32_t add_material(Blob& bytes, const Blob& file, uint32_t first_mip) {
    const OpenMaterial material = open_material(file);
    const size_t start = bytes.size();
    size_t size = 0;
    constexpr uint32_t kContents = WEFT_LAYOUT_BIT(WEFT_LAYOUT_DOT4);
    weft_write_gpu_buffer(material.get(), kContents, first_mip, nullptr, 0, &size);
    bytes.resize(start + size);
    EXPECT_EQ(weft_write_gpu_buffer(material.get(), kContents, first_mip, &bytes[start], size, &size),
              WEFT_OK);
    return static_cast<uint32_t>(start);
  }

  static size_t size_of(const weft_texture& texture, const TileOrder& order) {
    const auto format = static_cast<weft_block_format>(texture.format);
    const bool supported = format == WEFT_BLOCK_BC4 || format == WEFT_BLOCK_BC5 || format == WEFT_BLOCK_BC7;
    return supported ? weft_blocks_size(format, order.width, order.height) : 0;
  }

  ComputeShader shader_;
};

struct BlockError {
  double squares = 0;
  int worst = 0;
  int lost_opaque_blocks = 0;
};

// Of a whole mip's blocks, against the texels that the CPU decodes.
inline BlockError block_error(const OpenMaterial& material, int mip, const weft_texture& texture,
                              const Blob& blocks) {
  const weft_region region = whole_mip(material, mip);
  const std::vector<uint8_t> texels = decode<uint8_t>(material, region);
  const size_t block_size = texture.format == WEFT_BLOCK_BC4 ? 8 : 16;
  const int slots = texture.format == WEFT_BLOCK_BC7 ? 4 : static_cast<int>(block_size / 8);
  const size_t across = (region.width + 3) / 4;
  BlockError error;
  for (size_t block = 0; block < blocks.size() / block_size; ++block) {
    const bcn::BlockTexels got = bcn::decode_block(texture.format, false, &blocks[block * block_size]);
    bool opaque = slots == 4;
    bool kept = true;
    for (size_t i = 0; i < got.size(); ++i) {
      const size_t x = block % across * 4 + i % 4;
      const size_t y = block / across * 4 + i / 4;
      for (int slot = 0; slot < slots && x < region.width && y < region.height; ++slot) {
        const uint32_t channel = texture.channels[slot];
        const int filler = channel == WEFT_CHANNEL_ONE ? 255 : 0;
        const int wanted = channel < region.channel_count
                               ? texels[(y * region.width + x) * region.channel_count + channel]
                               : filler;
        const int miss = std::abs(got[i][slot] - wanted);
        error.squares += miss * miss;
        error.worst = std::max(error.worst, miss);
        opaque = opaque && (slot < 3 || wanted == 255);
        kept = kept && (slot < 3 || miss == 0);
      }
    }
    error.lost_opaque_blocks += opaque && !kept ? 1 : 0;
  }
  return error;
}

}  // namespace weft::test
