#include "bench/sampler/ways.h"

#include <fmt/core.h>
#include <weft/transcode.h>

#include <bit>
#include <cmath>
#include <stdexcept>

#include "formats/bcn/block_decoder.h"

namespace weft::bench {
namespace {

// In each sum a channel counts c + 1 times, so that no two can change places unseen.
constexpr std::string_view kCodes = R"(
uint read(ivec2 texel, uint seed) {
  WEFT(Texel) t = WEFT(fetch)(m, 0, texel.x, texel.y);
  uint sum = 0u;
  for (int c = 0; c < WEFT(channel_count)(m); ++c) sum += uint(c + 1) * WEFT(code)(m, t, c);
  return sum;
})";

// At one texel a pixel, every draw lands in the pixel's own texel. Its edges are avoided, where rounding
// decides.
constexpr std::string_view kStochastic = R"(
uint read(ivec2 texel, uint seed) {
  vec2 uv = (vec2(texel) + 0.5) / vec2(kSize);
  WEFT(Gradients) g = WEFT(Gradients)(1.0 / kSize.x, 0.0, 0.0, 1.0 / kSize.y);
  WEFT(Point) at = WEFT(stochastic_point)(m, 3u, uv.x, uv.y, g, WEFT(random)(seed, 0u), WEFT(random)(seed, 1u),
                                          0.01 + 0.98 * WEFT(random)(seed, 2u), 0.01 + 0.98 * WEFT(random)(seed, 3u));
  WEFT(Texel) t = WEFT(fetch)(m, at.mip, at.x, at.y);
  float sum = 0.0;
  for (int c = 0; c < WEFT(channel_count)(m); ++c) sum += float(c + 1) * WEFT(linear)(m, t, c);
  return floatBitsToUint(sum);
})";

constexpr std::string_view kBilinear = R"(
uint read(ivec2 texel, uint seed) {
  vec2 uv = vec2(texel + 1) / vec2(kSize);
  float values[WEFT(CHANNELS)];
  WEFT(sample_level)(m, WEFT(BILINEAR), 3u, uv.x, uv.y, 0.0, values);
  float sum = 0.0;
  for (int c = 0; c < WEFT(channel_count)(m); ++c) sum += float(c + 1) * values[c];
  return floatBitsToUint(sum);
})";

weft_region top_mip(const weft_material* material) {
  weft_region region{};
  require(weft_get_mip_region(material, 0, &region));
  return region;
}

// What a bilinear filter gives at each texel's lower right corner, on a repeating material.
std::vector<double> at_corners(const std::vector<double>& values, const weft_region& mip) {
  std::vector<double> means(values.size());
  for (size_t y = 0; y < mip.height; ++y) {
    const double* row = &values[y * mip.width];
    const double* below = &values[(y + 1) % mip.height * mip.width];
    for (size_t x = 0; x < mip.width; ++x) {
      const size_t right = (x + 1) % mip.width;
      means[y * mip.width + x] = (row[x] + row[right] + below[x] + below[right]) / 4;
    }
  }
  return means;
}

template <class Sample>
std::vector<Sample> decoded(const weft_material* material, weft_format format) {
  const weft_region mip = top_mip(material);
  std::vector<Sample> samples(size_t{mip.width} * mip.height * mip.channel_count);
  require(weft_decode(material, &mip, format, samples.data(), 0, samples.size() * sizeof(Sample)));
  return samples;
}

double without_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

}  // namespace

void require(weft_status status) {
  if (status != WEFT_OK) throw std::runtime_error(weft_status_name(status));
}

bool Way::accepts(uint32_t word, size_t texel) const {
  if (tolerance == 0) return word == expected[texel];
  return std::abs(std::bit_cast<float>(word) - expected[texel]) <= tolerance;
}

std::vector<Blocks> transcode_to_bc7(const weft_material* material) {
  const weft_region mip = top_mip(material);
  std::vector<Blocks> textures((mip.channel_count + 2) / 3,
                               Blocks(weft_blocks_size(WEFT_BLOCK_BC7, mip.width, mip.height)));
  std::vector<weft_block_output> outputs(textures.size());
  for (uint32_t t = 0; t < textures.size(); ++t) {
    const auto channel = [&](uint32_t c) {
      return 3 * t + c < mip.channel_count ? 3 * t + c : WEFT_CHANNEL_ZERO;
    };
    outputs[t] = {{WEFT_BLOCK_BC7, 0, {channel(0), channel(1), channel(2), WEFT_CHANNEL_ONE}},
                  textures[t].data(),
                  0,
                  textures[t].size()};
  }
  const weft_block_region whole{0, 0, 0, mip.width, mip.height};
  require(weft_transcode(material, &whole, outputs.data(), outputs.size()));
  return textures;
}

Way bc7_way(const weft_material* material, const std::vector<Blocks>& textures) {
  const weft_region mip = top_mip(material);
  const size_t across = (mip.width + 3) / 4;
  std::string declarations, terms;
  std::vector<double> sums(size_t{mip.width} * mip.height);
  double weights = 0;
  for (size_t t = 0; t < textures.size(); ++t) {
    declarations += fmt::format("layout(binding = {}) uniform sampler2D texture{};\n", 2 + t, t);
    terms += fmt::format(" + dot(textureLod(texture{0}, uv, 0.0).rgb, 3.0 * {0} + vec3(1, 2, 3))", t);
    weights += 9.0 * t + 6;
    for (size_t block = 0; block < textures[t].size() / 16; ++block) {
      const bcn::BlockTexels texels = bcn::decode_block(7, false, &textures[t][16 * block]);
      for (size_t i = 0; i < texels.size(); ++i) {
        const size_t x = block % across * 4 + i % 4, y = block / across * 4 + i / 4;
        for (size_t c = 0; c < 3 && x < mip.width && y < mip.height; ++c)
          sums[y * mip.width + x] += (3.0 * t + c + 1) * texels[i][c] / 255;
      }
    }
  }
  // A texture unit may filter with as few as 8 bits.
  return {"Hardware BC7, bilinear",
          declarations + "uint read(ivec2 texel, uint seed) {\n  vec2 uv = vec2(texel + 1) / vec2(kSize);\n" +
              "  return floatBitsToUint(0.0" + terms + ");\n}",
          at_corners(sums, mip), weights / 255};
}

std::vector<Way> generated_ways(const weft_material* material, const std::string& name) {
  const weft_region mip = top_mip(material);
  const std::vector<uint16_t> codes = decoded<uint16_t>(material, WEFT_FORMAT_U16);
  const std::vector<float> values = decoded<float>(material, WEFT_FORMAT_F32);
  std::vector<double> code_sums(size_t{mip.width} * mip.height), linear_sums(code_sums.size());
  double tolerance = 0;
  for (uint32_t c = 0; c < mip.channel_count; ++c) {
    weft_channel_info channel{};
    require(weft_get_channel_info(material, c, &channel));
    double largest = 1;
    for (size_t texel = 0; texel < code_sums.size(); ++texel) {
      const size_t at = texel * mip.channel_count + c;
      const double linear = channel.is_srgb != 0 ? without_srgb(values[at]) : values[at];
      code_sums[texel] += (c + 1.0) * codes[at];
      linear_sums[texel] += (c + 1.0) * linear;
      largest = std::max(largest, std::abs(linear));
    }
    // A float places a sample within about a thousandth of a texel.
    tolerance += (c + 1.0) * largest / 1000;
  }
  const std::string header = fmt::format(
      "#include \"{0}.glsl\"\n#define WEFT(word) {0}_##word\nconst WEFT(Material) m = WEFT(Material)(0u);\n",
      name);
  return {{"Weft, one texel's codes", header + std::string(kCodes), code_sums},
          {"Weft, stochastic", header + std::string(kStochastic), linear_sums, tolerance},
          {"Weft, bilinear", header + std::string(kBilinear), at_corners(linear_sums, mip), tolerance}};
}

}  // namespace weft::bench
