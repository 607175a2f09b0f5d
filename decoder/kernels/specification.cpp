#include "decoder/kernels/specification.h"

namespace weft::decoder {

using namespace container;

namespace {

int field_value(const uint8_t* record, const Field& field) {
  return (record[field.byte] >> field.slot.shift) & field.slot.top();
}

// `u` and `v` are in sixteenths of the grid's cell (x, y).
void interpolate(const uint8_t* latents, const GridShape& grid, const GridLayout& layout, int x, int y, int u,
                 int v, int8_t* features) {
  const std::array<int, kCorners> share{(16 - u) * (16 - v), u * (16 - v), (16 - u) * v, u * v};
  grid.for_each_field([&](int index, const Field& field) {
    int sum = 0;
    for (int corner = 0; corner < kCorners; ++corner) {
      sum +=
          share[corner] * field_value(corner_record(latents, grid, layout, field.plane, x, y, corner), field);
    }
    features[index] = static_cast<int8_t>(((sum * field.slot.stretch() + 128) >> 8) - 128);
  });
}

void gather_corners(const TierNetwork& network, int x, int y, int8_t* columns) {
  const GridShape& grid = network.shape->fine;
  grid.for_each_field([&](int /*index*/, const Field& field) {
    for (int corner = 0; corner < kCorners; ++corner) {
      const uint8_t* record = corner_record(network.latents, grid, network.fine, field.plane, x, y, corner);
      columns[field.first_column + corner * field.corner_stride] =
          static_cast<int8_t>(field_value(record, field));
    }
  });
}

// Fields are centred, so that one which its tile lacks adds nothing.
void gather_tiled_corners(const TierNetwork& network, int x, int y, int8_t* columns) {
  const std::array<TiledRecord, kCorners> records = tiled_corners(network, x, y);
  network.shape->fine.for_each_field([&](int index, const Field& field) {
    for (int corner = 0; corner < kCorners; ++corner) {
      if (field.plane >= records[corner].planes) continue;
      const int value = field_value(records[corner].first + field.plane * kSliceBytes, field);
      columns[kCorners * index + corner] = static_cast<int8_t>(2 * value - field.slot.top());
    }
  });
}

int32_t row_output(const uint8_t* set, const LayerLayout& layer, int position, int row,
                   const int8_t* inputs) {
  const auto* weights = reinterpret_cast<const int8_t*>(set + layer.row_offset(position, row));
  auto sum = load<int32_t>(set + layer.bias_offset(position, row));
  for (int i = 0; i < layer.columns; ++i) sum += weights[i] * inputs[i];
  return load<Rescale>(set + layer.rescale_offset(position, row)).apply(sum);
}

}  // namespace

void run_network(const TierNetwork& network, int depth, int x, int y, uint16_t* codes) {
  const Shape& shape = *network.shape;
  const int side = kCellSide >> depth;
  const int cell_x = x / side;
  const int cell_y = y / side;
  const Position position{depth, x % side, y % side};

  std::array<int8_t, kCorners * kMaxTiledFields> corners{};
  std::array<int8_t, kMaxActivations> activations{};
  if (shape.uniform()) {
    interpolate(network.latents, shape.fine, network.fine, cell_x, cell_y, 2 * position.centre_x(),
                2 * position.centre_y(), activations.data());
  } else if (shape.tiled) {
    gather_tiled_corners(network, cell_x, cell_y, corners.data());
  } else {
    gather_corners(network, cell_x, cell_y, corners.data());
  }
  interpolate(network.latents, shape.coarse, network.coarse, cell_x / 2, cell_y / 2,
              cell_x % 2 * 8 + position.centre_x(), cell_y % 2 * 8 + position.centre_y(),
              &activations[shape.first_coarse_feature()]);

  for (const LayerLayout& layer : network.layout->layers) {
    const int8_t* inputs =
        layer.kind == LayerKind::synthesis ? corners.data() : &activations[layer.first_input];
    for (int row = 0; row < layer.rows; ++row) {
      const int32_t value = row_output(network.weights, layer, position.index(), row, inputs);
      if (layer.kind == LayerKind::output) {
        codes[row] = static_cast<uint16_t>(std::clamp(value, 0, kCodeMax));
      } else {
        // A hidden unit rests at -128, so this clamp is also its ReLU.
        activations[layer.first_output + row] = static_cast<int8_t>(std::clamp(value, -128, 127));
      }
    }
  }
}

}  // namespace weft::decoder
