#include "formats/container/blended.h"

namespace weft::container {
namespace {

void write_blend(const LayerLayout& layer, uint8_t* set) {
  for (int position = 0; position < kPositions; ++position) {
    for (int row = 0; row < layer.rows; ++row) {
      store(set + layer.rescale_offset(position, row), kBlendRescale);
      for (int corner = 0; corner < kCorners && kCorners * row < layer.columns; ++corner) {
        set[layer.row_offset(position, row) + kCorners * row + corner] =
            static_cast<uint8_t>(corner_share(Position::of(position), corner));
      }
    }
  }
}

}  // namespace

WeightLayout unblended_layout(const Model& model) {
  Shape shape = model.shape;
  shape.blended = false;
  return weight_layout(shape, model.outputs());
}

size_t unblended_bytes(const Model& model) {
  return model.shape.blended ? model.weight_sets.count * unblended_layout(model).size : 0;
}

void unblend(Model& model, uint8_t* memory) {
  if (!model.shape.blended) return;
  const WeightLayout layout = unblended_layout(model);
  const size_t synthesis_bytes = layout.layers[1].weights;
  for (int set = 0; set < model.weight_sets.count; ++set, memory += layout.size) {
    std::memset(memory, 0, synthesis_bytes);
    write_blend(layout.layers[0], memory);
    std::memcpy(memory + synthesis_bytes, model.weight_sets[set].data(), layout.size - synthesis_bytes);
    model.weight_sets[set] = Bytes(memory, layout.size);
  }
  model.shape.blended = false;
}

}  // namespace weft::container
