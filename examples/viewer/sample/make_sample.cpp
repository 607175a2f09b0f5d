// Writes a model for the viewer from the maps in data/Stones: a ball on a floor, before a cut-out wall.
#include <stb_image.h>
#include <stb_image_resize.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <sstream>

#include "png_file.h"

namespace {

namespace fs = std::filesystem;
using Texels = std::vector<uint8_t>;

Texels load_map(const fs::path& path, int channels, int side) {
  int width = 0;
  int height = 0;
  uint8_t* source = stbi_load(path.c_str(), &width, &height, nullptr, channels);
  if (source == nullptr) throw std::runtime_error(path.string() + ": " + stbi_failure_reason());
  Texels texels(static_cast<size_t>(side) * side * channels);
  stbir_resize_uint8_generic(source, width, height, 0, texels.data(), side, side, 0, channels,
                             STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_WRAP, STBIR_FILTER_TRIANGLE,
                             STBIR_COLORSPACE_LINEAR, nullptr);
  stbi_image_free(source);
  return texels;
}

void write_images(const fs::path& maps, const fs::path& out, int side) {
  const auto map = [&](const std::string& name, int channels) {
    return load_map(maps / ("Stones_" + name + ".png"), channels, side);
  };
  Texels color = map("Color", 4);
  Texels packed = map("AmbientOcclusion", 3);
  const Texels roughness = map("Roughness", 1);
  const Texels metalness = map("Metalness", 1);
  const Texels height = map("Displacement", 1);
  for (size_t i = 0; i < height.size(); ++i) {
    color[4 * i + 3] = height[i];
    packed[3 * i + 1] = roughness[i];
    packed[3 * i + 2] = metalness[i];
  }
  viewer::write_png(out / "color.png", side, side, 4, color.data());
  viewer::write_png(out / "packed.png", side, side, 3, packed.data());
  viewer::write_png(out / "normal.png", side, side, 3, map("NormalGL", 3).data());
}

// A position, a normal and texture coordinates.
using Corner = std::array<float, 8>;

// Adds triangles for a grid of `steps` by `steps` squares, whose corners are at(0..1 across, 0..1 down).
void add_grid(std::vector<Corner>& corners, int steps, Corner (*at)(float, float)) {
  const auto part = [&](int step) { return static_cast<float>(step) / static_cast<float>(steps); };
  for (int i = 0; i < steps * steps; ++i) {
    for (const int corner : {0, 2, 1, 1, 2, 3})
      corners.push_back(at(part(i % steps + corner % 2), part(i / steps + corner / 2)));
  }
}

Corner on_ball(float u, float v) {
  const float around = 2 * std::numbers::pi_v<float> * u;
  const float down = std::numbers::pi_v<float> * v;
  const float x = -std::sin(around) * std::sin(down);
  const float z = -std::cos(around) * std::sin(down);
  return {x, std::cos(down) + 1, z, x, std::cos(down), z, 2 * u, v};
}
Corner on_floor(float u, float v) { return {4 * u - 2, 0, 4 * v - 2, 0, 1, 0, 2 * u, 2 * v}; }
Corner on_wall(float u, float v) { return {4 * u - 2, 2.5F - 2.5F * v, -2, 0, 0, 1, u, 0.625F * v}; }

constexpr const char* kTextures = R"("normalTexture": {"index": 1}, "occlusionTexture": {"index": 2},
     "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 2}})";

void write_model(const fs::path& out) {
  std::vector<Corner> corners;
  add_grid(corners, 24, on_ball);
  add_grid(corners, 1, on_floor);
  const size_t solid = corners.size();
  add_grid(corners, 1, on_wall);
  const size_t bytes = corners.size() * sizeof(Corner);
  viewer::write_file(out / "sample.bin", {reinterpret_cast<const char*>(corners.data()), bytes});

  std::ostringstream accessors;
  const auto add_accessors = [&](size_t first, size_t count, const char* bounds) {
    for (size_t part = 0; part < 3; ++part) {
      accessors << (first + part > 0 ? "," : "") << "\n    "
                << R"({"bufferView": 0, "componentType": 5126, "byteOffset": )"
                << first * sizeof(Corner) + 12 * part << R"(, "count": )" << count << R"(, "type": )"
                << (part < 2 ? R"("VEC3")" : R"("VEC2")") << (part == 0 ? bounds : "") << "}";
    }
  };
  add_accessors(0, solid, R"(, "min": [-2, 0, -2], "max": [2, 2, 2])");
  add_accessors(solid, corners.size() - solid, R"(, "min": [-2, 0, -2], "max": [2, 2.5, -2])");
  std::ostringstream text;
  text << R"({
  "asset": {"version": "2.0"},
  "scenes": [{"nodes": [0]}],
  "nodes": [{"mesh": 0}],
  "meshes": [{"primitives": [
    {"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "material": 0},
    {"attributes": {"POSITION": 3, "NORMAL": 4, "TEXCOORD_0": 5}, "material": 1}]}],
  "materials": [
    {"name": "stones", )"
       << kTextures << R"(},
    {"name": "wall", "alphaMode": "MASK", "doubleSided": true, )"
       << kTextures << R"(}],
  "textures": [{"source": 0}, {"source": 1}, {"source": 2}],
  "images": [{"uri": "color.png"}, {"uri": "normal.png"}, {"uri": "packed.png"}],
  "buffers": [{"uri": "sample.bin", "byteLength": )"
       << bytes << R"(}],
  "bufferViews": [{"buffer": 0, "byteStride": 32, "byteLength": )"
       << bytes << R"(}],
  "accessors": [)"
       << accessors.str() << "]\n}\n";
  viewer::write_file(out / "sample.gltf", text.str());
}

}  // namespace

int main(int argc, char** argv) {
  const long side = argc == 4 ? std::strtol(argv[3], nullptr, 10) : 512;
  if (argc < 3 || argc > 4 || side < 1 || side > 8192) {
    std::fputs("Usage: weft_viewer_sample STONES_FOLDER OUT_FOLDER [SIDE, up to 8192]\n", stderr);
    return 2;
  }
  try {
    fs::create_directories(argv[2]);
    write_images(argv[1], argv[2], static_cast<int>(side));
    write_model(argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft_viewer_sample: %s\n", error.what());
    return 1;
  }
}
