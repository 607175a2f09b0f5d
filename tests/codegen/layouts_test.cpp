// Shuffled weights, and the C API that prepares a material for a GPU.
#include "formats/container/layouts.h"

#include <weft_loader.h>

#include "tests/codegen/materials.h"
#include "tests/support/bad_tables.h"
#include "weft/gpu.h"

namespace weft::test {
namespace {

constexpr uint32_t kEveryLayout = (1U << weft_device::kLayouts) - 1;

std::vector<TestFile> assorted_files() {
  std::vector<TestFile> files;
  for (uint32_t seed = 0; files.size() < 12; seed += 100) {
    TestFile file = random_file(seed, {static_cast<Family>(files.size() % 3)});
    if (!file.model.shape.blended) files.push_back(std::move(file));
  }
  return files;
}

TEST(Layouts, AreOneToOneAndInvertible) {
  for (const TestFile& file : assorted_files()) {
    const weft_device::NetworkRuns network = device_network(file.model.shape, file.model.outputs());
    ASSERT_EQ(row_major_size(network), file.model.weight_sets[0].size());
    const auto layout = static_cast<container::Layout>(file.bytes.size() / 16 % weft_device::kLayouts);
    for (int l = 0; l < weft_device::kLayouts; ++l) {
      std::vector<uint8_t> uses(shuffled_size(network, static_cast<container::Layout>(l)));
      for_each_shuffled(network, static_cast<container::Layout>(l), file.model.weight_sets[0].data(),
                        [&](int to, uint8_t /*byte*/) { ++uses.at(to); });
      EXPECT_EQ(*std::max_element(uses.begin(), uses.end()), 1) << container::kLayoutNames[l];
    }
    // Through every layout in turn, the material still decodes to the same bits.
    const TestFile returned = with_weights(file, [&](Blob& set) {
      for (int l = 0; l < weft_device::kLayouts; ++l) {
        Blob shuffled(shuffled_size(network, static_cast<container::Layout>(l)));
        shuffle(network, static_cast<container::Layout>(l), set.data(), shuffled.data());
        unshuffle(network, static_cast<container::Layout>(l), shuffled.data(), set.data());
      }
    });
    EXPECT_EQ(returned.codes(whole_mip(file.material, 0), {}), file.codes(whole_mip(file.material, 0), {}));
    EXPECT_EQ(returned.gpu_buffer(1U << layout), file.gpu_buffer(1U << layout));
  }
}

TEST(Layouts, ThatAFileStoresAreHandedOutInPlace) {
  const TestFile stored = fixture("uniform");
  const TestFile bare = with_weights(stored, [](Blob& /*set*/) {});
  for (int l = 0; l < weft_device::kLayouts; ++l) {
    const auto layout = static_cast<weft_layout>(l);
    const void* found = nullptr;
    size_t size = 0;
    ASSERT_EQ(weft_get_weights(stored.material.get(), layout, 0, nullptr, 0, &found, &size), WEFT_OK);
    const auto* first = static_cast<const uint8_t*>(found);
    ASSERT_TRUE(first > stored.bytes.data() && first < &stored.bytes.back());

    const void* made = first;
    ASSERT_EQ(weft_get_weights(bare.material.get(), layout, 0, nullptr, 0, &made, &size), WEFT_OK);
    EXPECT_EQ(made, nullptr);
    Blob room(size, 0xA5);
    EXPECT_EQ(weft_get_weights(bare.material.get(), layout, 0, room.data(), size - 1, &made, &size),
              WEFT_ERROR_BUFFER_TOO_SMALL);
    EXPECT_EQ(room, Blob(size, 0xA5));
    ASSERT_EQ(weft_get_weights(bare.material.get(), layout, 0, room.data(), size, &made, &size), WEFT_OK);
    EXPECT_EQ(made, room.data());
    EXPECT_EQ(room, Blob(first, first + size));
  }
}

TEST(Layouts, ThatDifferFromTheWeightsAreRefused) {
  // The file ends with the last layout: first in its padding, then in a weight.
  for (const size_t from_end : {1, 3000}) {
    Blob bytes = fixture("uniform").bytes;
    bytes[bytes.size() - from_end] ^= 1;
    repair_checksums(bytes);
    const void* found = nullptr;
    size_t size = 0;
    EXPECT_EQ(weft_get_weights(TestFile(bytes).material.get(), WEFT_LAYOUT_WMMA_GFX12, 0, nullptr, 0, &found,
                               &size),
              WEFT_ERROR_DAMAGED);
  }
}

TEST(GpuBuffer, ChecksItsArguments) {
  const TestFile file = fixture("mixed");
  const weft_material* material = file.material.get();
  size_t size = 0;
  Blob room(file.gpu_buffer(1).size() - 1, 0xA5);
  EXPECT_EQ(weft_write_gpu_buffer(material, 1, 0, room.data(), room.size(), &size),
            WEFT_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(size, room.size() + 1);
  EXPECT_EQ(room, Blob(room.size(), 0xA5));
  EXPECT_EQ(weft_write_gpu_buffer(material, 1 << 6, 0, nullptr, 0, &size), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(weft_write_gpu_buffer(material, 1, 0, nullptr, 9, &size), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(weft_write_gpu_buffer(material, 1, file.model.mip_count(), nullptr, 0, &size),
            WEFT_ERROR_OUT_OF_RANGE);
  const void* weights = nullptr;
  EXPECT_EQ(weft_get_weights(material, WEFT_LAYOUT_MMA, 1, nullptr, 0, &weights, &size),
            WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_LT(file.gpu_buffer(1, 1).size(), file.gpu_buffer(1).size() - file.model.tiers[0].data.size() + 64);
}

TEST(GpuBuffer, TellsATiledShapeFromItsTwinInFormat1) {
  const auto hash = [](const container::Shape& shape) {
    return container::load<weft_device::Table>(random_file_of(shape, 1).gpu_buffer(1).data()).shape_hash;
  };
  const container::Shape tiled = fixture("v2/tiled").model.shape.with_planes(1);
  container::Shape twin = tiled;
  twin.tiled = false;
  container::Shape other_slots = tiled;
  other_slots.fine[0].slots = tiled.fine[0].slots == 2 ? 3 : 2;
  EXPECT_EQ(hash(tiled), hash(tiled.with_planes(7)));
  EXPECT_NE(hash(tiled), hash(twin));
  EXPECT_NE(hash(tiled), hash(other_slots));
}

namespace carried = weft_loader_2::weft_device;

const char* refusal(const uint8_t* file, size_t size) {
  carried::BufferSource source{};
  Blob weights;
  return read_source(file, size, source, weights);
}

TEST(StandAloneLoader, MakesTheBufferThatTheCApiMakes) {
  std::vector<TestFile> files = assorted_files();
  for (const char* name : {"cell", "uniform", "mixed", "plain", "v2/tiled", "v2/blended", "v2/plain"})
    files.push_back(fixture(name));
  for (const TestFile& file : files) {
    carried::BufferSource source{};
    Blob weights;
    ASSERT_STREQ(read_source(file.bytes.data(), file.bytes.size(), source, weights), nullptr);
    const Blob expected = file.gpu_buffer(kEveryLayout);
    Blob made(expected.size());
    ASSERT_EQ(carried::BufferWriter(source, {kEveryLayout, 0}, nullptr).size, made.size());
    EXPECT_STREQ(carried::BufferWriter(source, {kEveryLayout, 0}, made.data()).problem, nullptr);
    EXPECT_EQ(made, expected);
  }
}

TEST(StandAloneLoader, RefusesADamagedOrShortFile) {
  const Blob file = fixture("same-shape").bytes;
  for (const size_t at : {size_t{0}, size_t{9}, size_t{40}, size_t{300}, file.size() / 2, file.size() - 1}) {
    Blob damaged = file;
    damaged[at] ^= 2;
    EXPECT_STRNE(refusal(damaged.data(), damaged.size()), nullptr) << at;
    EXPECT_STRNE(refusal(file.data(), at), nullptr) << at;
  }
}

TEST(StandAloneLoader, RefusesATableThatDoesNotMatchItsPlanes) {
  for (const Blob& file : files_with_bad_tables())
    EXPECT_STREQ(refusal(file.data(), file.size()), "it is damaged; `weft info` says where");
}

TEST(StandAloneLoader, ReadsEachFileAsItsOwnVersionAndNoOther) {
  for (const char* name : {"same-shape", "v2/blended"}) {
    const TestFile original = fixture(name);
    for (const uint8_t version : {0, 1, 2, 3}) {
      Blob file = original.bytes;
      file[8] = version;
      repair_checksums(file);
      EXPECT_EQ(refusal(file.data(), file.size()) == nullptr, version == original.model.format_version)
          << name << " as " << int{version};
    }
  }
}

}  // namespace
}  // namespace weft::test
