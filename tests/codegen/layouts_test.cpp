// Shuffled weights, and the C API that prepares a material for a GPU.
#include "formats/container/layouts.h"

#include <weft_loader.h>

#include "tests/codegen/materials.h"
#include "tests/support/checksums.h"
#include "weft/gpu.h"

namespace weft::test {
namespace {

constexpr uint32_t kEveryLayout = (1U << weft_device::kLayouts) - 1;

std::vector<TestFile> assorted_files() {
  std::vector<TestFile> files;
  files.reserve(12);
  for (uint32_t seed = 0; seed < 12; ++seed)
    files.push_back(random_file(100 * seed, {seed % 2 == 0 ? Family::cell : Family::uniform}));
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

namespace carried = weft_loader::weft_device;

TEST(StandAloneLoader, MakesTheBufferThatTheCApiMakes) {
  std::vector<TestFile> files = assorted_files();
  for (const char* name : {"cell", "uniform", "mixed", "plain"}) files.push_back(fixture(name));
  for (const TestFile& file : files) {
    carried::BufferSource source{};
    ASSERT_STREQ(read_source(file.bytes.data(), file.bytes.size(), source), nullptr);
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
    carried::BufferSource source{};
    EXPECT_STRNE(read_source(damaged.data(), damaged.size(), source), nullptr) << at;
    EXPECT_STRNE(read_source(file.data(), at, source), nullptr) << at;
  }
}

TEST(StandAloneLoader, ReadsVersion1AndNoOther) {
  for (const uint8_t version : {0, 1, 2}) {
    Blob file = fixture("same-shape").bytes;
    file[8] = version;
    repair_checksums(file);
    carried::BufferSource source{};
    EXPECT_EQ(read_source(file.data(), file.size(), source) == nullptr, version == 1) << int{version};
  }
}

}  // namespace
}  // namespace weft::test
