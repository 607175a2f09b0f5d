// Compares tile requests with the CPU's decoder, in the emulator or on a card. Exits at the first difference.
#pragma once

#include <weft/streaming.h>

#include "scene.cuh"

class TileCheck {
 public:
  TileCheck(const File& first, const File& second, int side) : side_(side) {
    weft_tier_info tier;
    REQUIRE(weft_get_mip_tier(first.material, 0, &tier) == WEFT_OK && tier.mip_count < first.info.mip_count);
    std::vector<unsigned char> foreign = first.buffer(kEveryLayout);
    foreign[first_HASHES_AT + 1] ^= 1;
    // The shapes interleave, so that the order of materials is not the order of slots.
    add({&second, 1, 0}, second.buffer(kEveryLayout));
    add({&first, 0, 0}, first.buffer(kEveryLayout));
    add({&first, kNoShape, 0}, {});
    add({&first, kNoShape, 0}, foreign);
    add({&second, 1, 0}, second.buffer(kEveryLayout));
    add({&first, 0, tier.mip_count}, first.buffer(kEveryLayout, tier.mip_count));
    add({&first, 0, 0}, first.buffer(kTexelLayout));
  }

  void run(int blocks) {
    const int fewest = std::min(kinds_[0].file->info.channel_count, kinds_[1].file->info.channel_count);
    const std::vector<Tile> mixed = requests({0, 0, 1, 1, 1, 2, 3, 4, 4, 5, 5, 7, 65535}, 200);
    REQUIRE(check(mixed, -1, 200, 32, blocks).distinct > 20);
    REQUIRE(check(mixed, 1000, 7, 32, blocks).decoded == 7);
    check(mixed, 13, 200, fewest, blocks);
    check(mixed, 0, 200, 32, blocks);
    check(mixed, -1, 0, 32, blocks);
    REQUIRE(check(requests({2, 3}, 9), -1, 5, 32, blocks).refused == 9);
    // Each shape alone, with no refused key after it.
    check({{0, 0, 0, 0}}, -1, 1, 32, blocks);
    check({{1, 1, 0, 0}, {1, 0, 0, 0}, {1, 1, 0, 0}}, -1, 2, 32, blocks);
    // A card with a matrix unit cannot decode this one.
    lacking_layout = check({{6, 0, 0, 0}, {6, 1, 0, 0}, {0, 0, 0, 0}}, -1, 3, 32, blocks).failed;
    check_refusals(blocks);
  }

  int lacking_layout = 0;

 private:
  static constexpr int kNoShape = -1;
  static constexpr unsigned short kUntouched = 0x5a5a;

  struct Kind {
    const File* file;
    int shape;
    uint32_t first_mip;
  };

  void add(Kind kind, const std::vector<unsigned char>& buffer) {
    kinds_.push_back(kind);
    buffers_.push_back(buffer.empty() ? nullptr : memory_.copy_of(buffer));
  }

  // Mostly tiles that exist, and some that are just past an edge or far from any.
  std::vector<Tile> requests(const std::vector<unsigned short>& materials, size_t count) const {
    std::vector<Tile> tiles;
    while (tiles.size() < count) {
      const unsigned short material = materials[random_below(materials.size())];
      const weft_material_info& info = kinds_[material % kinds_.size()].file->info;
      const auto near = [](unsigned limit) {
        return static_cast<unsigned short>(random_below(12) > 0  ? random_below(limit)
                                           : random_below(2) > 0 ? limit
                                                                 : 65535);
      };
      const unsigned short mip = near(random_below(2) > 0 ? 1 : info.mip_count);
      tiles.push_back({material, mip, near((info.width >> mip % 16) / side_ + 1),
                       near((info.height >> mip % 16) / side_ + 1)});
    }
    return tiles;
  }

  unsigned long long order_of(Tile tile) const {
    return (((kinds_[tile.material].shape * 16ULL + tile.material) * 16 + tile.mip) * 65536 + tile.y) *
               65536 +
           tile.x;
  }

  bool exists(Tile tile, uint32_t channels) const {
    if (tile.material >= kinds_.size()) return false;
    const Kind& kind = kinds_[tile.material];
    weft_region region;
    return kind.shape != kNoShape && tile.mip >= kind.first_mip &&
           kind.file->info.channel_count <= channels && kind.file->find(tile, side_, region);
  }

  // `count` is negative for a batch that has none.
  weft_tiles::Summary check(const std::vector<Tile>& asked, int count, int slots, int channels, int blocks) {
    Job job(buffers_, asked, side_, channels, slots);
    if (count >= 0) job.batch.request_count = job.memory.copy_of(std::vector{count});
    const size_t slot_codes = size_t(side_) * side_ * channels;
    require_success(API(MemsetAsync)(job.batch.codes, kUntouched & 255, 2 * slot_codes * slots));
    require_success(job.run(blocks));
    const weft_tiles::Summary summary = read_back(job.batch.summary, 1)[0];

    std::vector<Tile> wanted;
    int refused = 0;
    for (size_t i = 0; i < asked.size() && i < static_cast<size_t>(count); ++i) {
      if (!exists(asked[i], channels)) {
        ++refused;
        continue;
      }
      auto at = wanted.begin();
      while (at != wanted.end() && order_of(*at) < order_of(asked[i])) ++at;
      if (at == wanted.end() || order_of(*at) != order_of(asked[i])) wanted.insert(at, asked[i]);
    }
    REQUIRE(summary.refused == refused && summary.distinct == int(wanted.size()));
    REQUIRE(summary.decoded == std::min(slots, summary.distinct));

    const std::vector<Tile> tiles = read_back(job.batch.tiles, summary.decoded);
    int untouched = 0;
    for (int slot = 0; slot < slots; ++slot) {
      const std::vector<unsigned short> codes = read_back(job.batch.codes + slot * slot_codes, slot_codes);
      std::vector<unsigned short> expected(slot_codes, kUntouched);
      if (slot < summary.decoded) {
        REQUIRE(std::memcmp(&tiles[slot], &wanted[slot], sizeof(Tile)) == 0);
        if (tiles[slot].material == 6 && codes == expected) {
          ++untouched;
          continue;
        }
        const File& file = *kinds_[tiles[slot].material].file;
        weft_region region;
        file.find(tiles[slot], side_, region);
        REQUIRE(weft_decode(file.material, &region, WEFT_FORMAT_U16, expected.data(),
                            2 * side_ * region.channel_count, 2 * slot_codes) == WEFT_OK);
      }
      REQUIRE(codes == expected);
    }
    REQUIRE(summary.failed == untouched);
    return summary;
  }

  void check_refusals(int blocks) {
    Job job(buffers_, {{0, 0, 0, 0}}, side_, 32, 1);
    const Batch good = job.batch;
    const auto refuses = [&](auto& field, auto value) {
      const auto before = field;
      field = value;
      const bool refused = job.run(blocks) == API(ErrorInvalidValue);
      field = before;
      return refused;
    };
    REQUIRE(refuses(job.batch.side, good.side + 1) && refuses(job.batch.request_capacity, 0));
    REQUIRE(refuses(job.batch.material_count, 65537) && refuses(job.batch.codes, nullptr));
    REQUIRE(refuses(job.scratch_size, job.scratch_size - 1));
  }

  int side_;
  DeviceMemory memory_;
  std::vector<Kind> kinds_;
  std::vector<const unsigned char*> buffers_;
};

// Returns how many of two tiles failed for lack of a layout: 2 with a matrix unit, and 0 without.
inline int check_tiles(const File& first, const File& second, int side) {
  TileCheck check(first, second, side);
  if (kLaunchesFromKernels) check.run(0);
  check.run(3);
  return check.lacking_layout;
}
