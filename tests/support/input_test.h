#pragma once

#include <gtest/gtest.h>

#include "formats/image/image_writer.h"
#include "import/input.h"
#include "material/roles.h"
#include "tests/support/temp_folder.h"
#include "tests/support/texels.h"

namespace weft::test {

// A folder to build an input in, and ways to load it. Names are relative to the folder.
class InputTest : public testing::Test {
 protected:
  void save(const std::string& name, const Image& image) const {
    folder.write(name, name.ends_with(".exr") ? encode_exr(image) : encode_png(image));
  }
  // A 4x4 image of one texel.
  void fill(const std::string& name, const Samples& texel) const {
    save(name, image_of(4, 4, static_cast<int>(texel.size()), texel));
  }

  Input resolve(const std::filesystem::path& name = "") {
    Input input = resolve_input({folder / name}, options);
    warnings = input.warnings;
    return input;
  }

  std::vector<Material> load_all(const std::filesystem::path& name = "") {
    std::vector<Material> materials;
    for (const MaterialSource& source : resolve(name).materials)
      materials.push_back(load_material(source, warnings));
    return materials;
  }

  Material load(const std::filesystem::path& name = "") {
    std::vector<Material> materials = load_all(name);
    EXPECT_EQ(materials.size(), 1U);
    return std::move(materials.front());
  }

  testing::AssertionResult refuses(const std::filesystem::path& name, const std::vector<std::string>& parts) {
    return fails_with([&] { return load_all(name); }, parts);
  }

  [[nodiscard]] int warnings_with(const std::string& part) const {
    int count = 0;
    for (const std::string& warning : warnings) count += warning.find(part) != std::string::npos ? 1 : 0;
    return count;
  }

  TempFolder folder;
  InputOptions options;
  std::vector<std::string> warnings;
};

// Each map's name, roles and first texel, as in "wall_c color srgb 1 2 3; wall_r roughness 77".
inline std::string summary_of(const Material& material) {
  std::string text;
  for (const Map& map : material.maps) {
    text += (text.empty() ? "" : "; ") + map.name + " " + describe_roles(map.channels);
    if (map.channels.front().srgb) text += " srgb";
    if (map.normal_convention != NormalConvention::none)
      text += " " + std::string(normal_convention_name(map.normal_convention));
    for (const int sample : texel_at(map.levels.front())) text += " " + std::to_string(sample);
  }
  return text;
}

}  // namespace weft::test
