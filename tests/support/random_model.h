// Valid files with seeded random shapes, latents and weights, which no trainer would write.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "formats/container/weights.h"
#include "formats/container/writer.h"

namespace weft::test {

class RandomModel {
 public:
  // Every fourth seed has weights at the ends of their range, and latents to match.
  explicit RandomModel(uint32_t seed, uint32_t format_version = 1) : RandomModel(seed, format_version, {}) {}
  RandomModel(uint32_t seed, const container::Shape& shape) : RandomModel(seed, shape.tiled ? 2 : 1, shape) {}
  RandomModel(const RandomModel&) = delete;
  RandomModel& operator=(const RandomModel&) = delete;

  [[nodiscard]] std::vector<uint8_t> file() const { return container::write_model(model); }
  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  container::Model model;

 private:
  RandomModel(uint32_t seed, uint32_t format_version, const std::optional<container::Shape>& shape)
      : random_(seed), extreme_(seed % 4 == 3) {
    model.name = "random";
    model.format_version = format_version;
    choose_size();
    add_channels();
    if (shape) model.shape = *shape;
    while (model.shape.problem() != nullptr) choose_shape(seed);
    for (int set = between(1, 2); set > 0; --set)
      model.weight_sets.push(data_.emplace_back(random_weights()));
    add_tiers();
  }

  // A long, narrow material has several runs of tiles in few texels.
  void choose_size() {
    const bool tiled = model.format_version == 2;
    model.width = between(1, tiled ? 200 : 45);
    model.height = between(1, 23);
    if (tiled && between(0, 1) == 1) std::swap(model.width, model.height);
  }

  void add_channels() {
    for (int maps = between(1, 8); maps > 0; --maps) {
      model.maps.push({"map", between(1, 4), static_cast<container::SourceType>(between(0, 2))});
      for (int c = 0; c < model.maps[model.maps.count - 1].channels; ++c) {
        container::StoredChannel channel;
        const bool network = model.channels.count == 0 || between(0, 3) > 0;
        channel.storage =
            network ? container::Storage::network : static_cast<container::Storage>(2 * between(0, 1));
        channel.min_code = static_cast<uint16_t>(between(0, 1) * between(0, 9000));
        channel.max_code = static_cast<uint16_t>(container::kCodeMax - between(0, 1) * between(0, 9000));
        model.channels.push(channel);
      }
    }
  }

  container::GridShape random_grid(int fewest_planes) {
    container::GridShape grid;
    for (int planes = between(fewest_planes, 4); planes > 0; --planes) {
      grid.push({static_cast<uint8_t>(1 << between(0, 4)), static_cast<uint8_t>(between(1, 4))});
    }
    return grid;
  }

  // Every fifth seed has as many planes as its shape allows.
  container::Shape random_tiled_shape(uint32_t seed) {
    const auto slots = static_cast<uint8_t>(2 + seed % 3);
    container::Shape shape{{}, random_grid(0), 8 * between(1, 4), {}, true, slots == 2 && seed % 9 == 0};
    shape.fine.push({1, slots});
    const int most = std::min(container::kMaxTiledPlanes,
                              (shape.blended ? shape.synthesis : container::kMaxTiledFields) / slots);
    return shape.with_planes(seed % 5 == 0 ? most : between(1, std::min(most, 10)));
  }

  void choose_shape(uint32_t seed) {
    if (model.format_version == 2) {
      model.shape = random_tiled_shape(seed);
    } else {
      model.shape = {random_grid(1), random_grid(0), seed % 3 == 0 ? 0 : 8 * between(1, 4), {}};
    }
    for (int layers = between(1, 3); layers > 0; --layers)
      model.shape.hidden.push(8 * between(1, extreme_ ? 16 : 6));
  }

  // Brings `bound` to `bits` bits, so that most values land inside their range, where an error shows.
  container::Rescale random_rescale(int64_t bound, int bits) {
    container::Rescale rescale{static_cast<uint16_t>(between(1024, 65535)), 0, 30};
    while (!container::fits_int32(rescale, bound)) ++rescale.pre_shift;
    const uint64_t product = static_cast<uint64_t>(bound >> rescale.pre_shift) * rescale.multiplier;
    rescale.post_shift = static_cast<uint8_t>(std::bit_width(product) - bits);
    return rescale;
  }

  std::vector<uint8_t> random_weights() {
    const container::WeightLayout layout = container::weight_layout(model.shape, model.outputs());
    std::vector<uint8_t> set(layout.size);
    for (const container::LayerLayout& layer : layout.layers) {
      const bool output = layer.kind == container::LayerKind::output;
      for (int row = 0; row < layer.rows; ++row) {
        const int lean = between(0, 2);
        for (int position = 0; position < layer.bias_sets; ++position) {
          for (int i = 0; i < layer.columns; ++i) {
            const int weight = !extreme_ ? between(-128, 127) : (lean < 2 ? lean : between(0, 1)) * 255 - 128;
            set[layer.row_offset(position, row) + i] = static_cast<uint8_t>(weight);
          }
          container::store<int32_t>(&set[layer.bias_offset(position, row)],
                                    between(-20000, 20000) + (output ? 100000 : 0));
        }
        for (int matrix = 0; matrix < layer.matrices; ++matrix) {
          const int64_t bound = container::sum_bound(model.shape, layer, set, matrix, row);
          container::store(&set[layer.rescale_offset(matrix, row)], random_rescale(bound, output     ? 17
                                                                                          : extreme_ ? 7
                                                                                                     : 10));
        }
      }
    }
    return set;
  }

  // Classes are in no order, and a quarter have no planes. They come in stretches, so that batches and waves
  // differ in their richest tile.
  std::vector<uint8_t> choose_classes(container::Tier& tier) {
    const int most = model.shape.fine.count;
    for (uint8_t& planes : tier.class_planes)
      planes = static_cast<uint8_t>(between(0, 3) == 0 ? 0 : between(1, most));
    int current = between(0, 3);
    if (tier.first_mip == 0) tier.class_planes[current] = static_cast<uint8_t>(most);
    std::vector<uint8_t> classes(container::tier_layout(model, tier).tiles.count());
    for (uint8_t& tile : classes) {
      tile = static_cast<uint8_t>(current);
      tier.slices += tier.class_planes[current];
      if (between(0, 2) > 0) current = between(0, 3);
    }
    return classes;
  }

  void add_tiers() {
    for (int mip = 0; mip < model.mip_count(); mip += model.tiers[model.tiers.count - 1].mips) {
      const bool plain = mip > 0 && between(0, 3) == 0;
      container::Tier tier{
          mip,
          std::min(between(1, 3), model.mip_count() - mip),
          plain ? container::kNoWeights : static_cast<uint8_t>(between(0, model.weight_sets.count - 1)),
          {}};
      const bool tiled = model.shape.tiled && !plain;
      const std::vector<uint8_t> classes = tiled ? choose_classes(tier) : std::vector<uint8_t>{};
      const container::TierLayout layout = container::tier_layout(model, tier);
      std::vector<uint8_t>& bytes = data_.emplace_back(layout.size);
      for (uint8_t& byte : bytes)
        byte = static_cast<uint8_t>(extreme_ && between(0, 7) > 0 ? 255 : random_());
      if (tiled) container::ClassTable::write(classes, tier.class_planes, &bytes[layout.tiles.table]);
      tier.data = bytes;
      model.tiers.push(tier);
    }
  }

  std::mt19937 random_;
  bool extreme_;
  std::vector<std::vector<uint8_t>> data_;
};

}  // namespace weft::test
