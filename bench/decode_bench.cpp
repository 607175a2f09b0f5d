// Decoding mip 0 on one thread, beside stb_image loading the same maps from PNG.
#include <fmt/core.h>
#include <stb/stb_image.h>

#include "bench/program.h"
#include "formats/image/image_writer.h"
#include "pipeline/weft_file.h"

namespace weft::bench {
namespace {

constexpr int kRuns = 7;
constexpr int kPeakRounds = 5'000'000;

// The processor's widest byte multiply-add, issued with nothing to wait for. Each returns how many
// products it made.
#if defined(__x86_64__)
#define WEFT_EACH(instruction) ".irp r,2,3,4,5,6,7,8,9,10,11,12,13\n" instruction "\n.endr"
#define WEFT_CLOBBERS \
  "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13"

double spin(weft_target target) {
  if (target == WEFT_TARGET_SCALAR) return 0;
  const bool vnni = target == WEFT_TARGET_AVX512_VNNI;
  for (int round = 0; round < kPeakRounds; ++round) {
    if (vnni) {  // NOLINT(bugprone-branch-clone): it does not compare assembly.
      asm volatile(WEFT_EACH("vpdpbusd %%zmm0, %%zmm1, %%zmm\\r")::: WEFT_CLOBBERS);
    } else {
      asm volatile(WEFT_EACH("vpmaddubsw %%ymm0, %%ymm1, %%ymm\\r")::: WEFT_CLOBBERS);
    }
  }
  asm volatile("vzeroupper");
  return 12.0 * kPeakRounds * (vnni ? 64 : 32);
}
#else
double spin(weft_target /*target*/) { return 0; }
#endif

double png_seconds(const Material& material) {
  std::vector<std::vector<std::byte>> files;
  files.reserve(material.maps.size());
  for (const Map& map : material.maps) files.push_back(encode_png(map.levels[0]));
  return best_seconds(kRuns, [&] {
    for (const std::vector<std::byte>& file : files) {
      int width = 0;
      int height = 0;
      int channels = 0;
      stbi_uc* texels = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()),
                                              static_cast<int>(file.size()), &width, &height, &channels, 0);
      if (texels == nullptr) throw std::runtime_error(stbi_failure_reason());
      stbi_image_free(texels);
    }
  });
}

void run(const std::vector<std::string>& arguments) {
  const WeftFile file(arguments[1]);
  const container::Model& model = file.model();
  const double texels = static_cast<double>(model.width) * model.height;
  std::vector<uint8_t> out(static_cast<size_t>(texels) * model.channels.count);
  weft_target target = WEFT_TARGET_BEST;
  // Opening is timed too, as stb_image also parses its file.
  const double seconds = best_seconds(kRuns, [&] {
    weft_material* material = nullptr;
    weft_region region{};
    weft_open(file.bytes().data(), file.bytes().size(), WEFT_TARGET_BEST, &material, nullptr);
    weft_get_mip_region(material, 0, &region);
    if (weft_decode(material, &region, WEFT_FORMAT_U8, out.data(), 0, out.size()) != WEFT_OK)
      throw std::runtime_error("cannot decode");
    target = weft_get_target(material);
    weft_close(material);
  });
  double products = 0;
  const double peak_seconds = best_seconds(kRuns, [&] { products = spin(target); });
  const double png = png_seconds(load_first_material(arguments[0]));
  const double rate = texels * model.shape.multiply_adds(model.outputs()) / seconds;
  fmt::print(
      R"({{"target": "{}", "ns_per_texel": {:.1f}, "png_ns_per_texel": {:.1f}, "times_faster_than_png": {:.2f}, )"
      R"("giga_multiply_adds": {:.1f}, "share_of_int8_peak": {}}})"
      "\n",
      weft_target_name(target), 1e9 * seconds / texels, 1e9 * png / texels, png / seconds, rate / 1e9,
      products > 0 ? fmt::format("{:.2f}", rate * peak_seconds / products) : "null");
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  return weft::bench::run_program(argc, argv, 2, "SOURCE FILE.weft", weft::bench::run);
}
