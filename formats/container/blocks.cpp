#include "formats/container/blocks.h"

namespace weft::container {

size_t block_count(int width, int height, int first, int end) {
  size_t blocks = 0;
  for (int mip = first; mip < end && (std::max(width, height) >> mip) > 0; ++mip) {
    blocks += static_cast<size_t>(blocks_along(std::max(1, width >> mip))) *
              blocks_along(std::max(1, height >> mip));
  }
  return blocks;
}

size_t blocks_section_size(const Model& model, unsigned format) {
  return kBlocksHeaderBytes + block_bytes(format) * block_count(model.width, model.height);
}

Result check_blocks_section(const Model& model, const Section& section) {
  const auto refused = [&](const char* cause) {
    return refuse(Fault::damaged, "invalid: the BCn blocks of map %d %s", section.index, cause);
  };
  if (section.index >= model.maps.count) return refused("have no such map");
  if (section.data.size() < kBlocksHeaderBytes) return refused("have the wrong size");
  const Bytes reserved = section.data.subspan(1, kBlocksHeaderBytes - 1);
  if (!is_block_format(section.data[0]) ||
      std::any_of(reserved.begin(), reserved.end(), [](uint8_t byte) { return byte != 0; })) {
    return refused("have an unknown format");
  }
  return section.data.size() == blocks_section_size(model, section.data[0]) ? Result{}
                                                                            : refused("have the wrong size");
}

}  // namespace weft::container
