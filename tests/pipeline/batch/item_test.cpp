#include "pipeline/batch/plan/item.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/temp_folder.h"

namespace weft::batch {
namespace {

// Writes a model that holds two images as text, and returns an item for the one at `index`.
Item item_of_model(const std::filesystem::path& model, size_t index) {
  std::ofstream(model) << fmt::format(
      R"({{"asset": {{"version": "2.0"}}, "images": [{{"uri": "data:,{0}0"}}, {{"uri": "data:,{0}1"}}]}})",
      model.stem().string());
  ImageSource image;
  image.model = model;
  image.model_image = index;
  Item item;
  item.embedded_images[image.label()] = {};
  item.material.maps.push_back(make_map_source("map", image, whole_image_roles(Role::color)));
  return item;
}

TEST(ModelParts, AModelIsReadOnceForAllOfItsMaterials) {
  const test::TempFolder folder;
  const Item items[] = {item_of_model(folder / "a.gltf", 0), item_of_model(folder / "a.gltf", 1),
                        item_of_model(folder / "b.gltf", 1)};
  ModelParts parts;
  const auto image_of = [&](const Item& item) {
    return std::string(as_text(*parts.loadable_material(item).maps.at(0).levels.at(0).image.bytes));
  };
  EXPECT_EQ(image_of(items[0]), "a0");
  std::filesystem::remove(folder / "a.gltf");
  EXPECT_EQ(image_of(items[1]), "a1");
  EXPECT_EQ(image_of(items[2]), "b1");
}

}  // namespace
}  // namespace weft::batch
