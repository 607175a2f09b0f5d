// The fast BCn encoders beside the thorough ones, and transcoding beside decoding alone: mip 0, one thread.
#include <fmt/format.h>

#include <ctime>

#include "bench/program.h"
#include "pipeline/blocks/block_set.h"
#include "pipeline/blocks/mip_score.h"
#include "pipeline/blocks/transcoding.h"
#include "pipeline/compare/matching_source.h"
#include "platform/threads.h"

namespace weft::bench {
namespace {

using Textures = std::vector<weft_texture>;

template <class Work>
double cpu_seconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// The two take turns, so that a busy machine slows both.
double time_ratio(const WeftFile& file, const Textures& textures, weft_target target) {
  constexpr int kRuns = 3;
  weft_material* material = nullptr;
  if (weft_open(file.bytes().data(), file.bytes().size(), target, &material, nullptr) != WEFT_OK) return 0;
  weft_region region{};
  weft_get_mip_region(material, 0, &region);
  const weft_block_region whole{0, 0, 0, region.width, region.height};
  std::vector<uint8_t> texels(size_t{region.width} * region.height * region.channel_count);
  std::vector<std::vector<uint8_t>> blocks;
  std::vector<weft_block_output> outputs;
  for (const weft_texture& texture : textures) {
    blocks.emplace_back(
        weft_blocks_size(static_cast<weft_block_format>(texture.format), whole.width, whole.height));
    outputs.push_back({texture, blocks.back().data(), 0, blocks.back().size()});
  }
  double decoding = 1e30;
  double transcoding = 1e30;
  bool done = true;
  for (int run = 0; run < kRuns; ++run) {
    decoding = std::min(decoding, cpu_seconds([&] {
                          done &= weft_decode(material, &region, WEFT_FORMAT_U8, texels.data(), 0,
                                              texels.size()) == WEFT_OK;
                        }));
    transcoding = std::min(transcoding, cpu_seconds([&] {
                             done &=
                                 weft_transcode(material, &whole, outputs.data(), outputs.size()) == WEFT_OK;
                           }));
  }
  weft_close(material);
  if (!done) throw std::runtime_error("cannot transcode");
  return transcoding / decoding;
}

// Over the channels that the textures hold.
ErrorSums errors_of(const Textures& textures, const CodePlanes& reference, const CodePlanes& decoded) {
  ErrorSums errors;
  for (const weft_texture& texture : textures) {
    for (const uint32_t c : texture.channels) {
      if (c < WEFT_CHANNEL_ZERO)
        errors.add(compare_planes(reference.channels[c], decoded.channels[c], reference.width));
    }
  }
  return errors;
}

std::string measure(const WeftFile& file, const CodePlanes& source, const CodePlanes& decoded,
                    const Textures& textures) {
  const container::Model& model = file.model();
  CodePlanes thorough = constant_planes(model, model.width, model.height);
  CodePlanes fast = thorough;
  const std::vector<BlockTexture> transcoded = transcode_textures(file.decoded(), textures);
  double seconds = 0;
  double worst = 0;
  for (size_t t = 0; t < textures.size(); ++t) {
    BlockTexture chain{textures[t].format, false, false, model.width, model.height, 1, {}};
    seconds += cpu_seconds([&] { chain.blocks = encode_planes(model, source, textures[t]); });
    decode_into_planes(model, textures[t], chain, 0, thorough);
    decode_into_planes(model, textures[t], transcoded[t], 0, fast);
    worst = std::max(worst, errors_of({textures[t]}, decoded, fast).squares /
                                errors_of({textures[t]}, source, thorough).squares);
  }
  const ErrorSums baseline = errors_of(textures, source, thorough);
  const double growth =
      errors_of(textures, source, fast).squares - errors_of(textures, source, decoded).squares;
  return fmt::format(
      R"({{"thorough_psnr": {:.2f}, "thorough_seconds": {:.1f}, "added_error": {:.2f}, "own_error": {:.2f}, )"
      R"("worst_texture_own_error": {:.2f}, "time": {:.2f}, "avx2_time": {:.2f}}})",
      baseline.psnr(), seconds, growth / baseline.squares,
      errors_of(textures, decoded, fast).squares / baseline.squares, worst,
      time_ratio(file, textures, WEFT_TARGET_BEST), time_ratio(file, textures, WEFT_TARGET_AVX2));
}

void run(const std::vector<std::string>& arguments) {
  const WeftFile file(arguments[1]);
  const container::Model& model = file.model();
  std::vector<std::string> warnings;
  const Material material =
      load_matching_source(resolve_input({arguments[0]}, {}), file, arguments[1], warnings);
  const CodePlanes source = source_planes(material, model, 0);
  const CodePlanes decoded = decoded_planes(file.decoded(), 0);
  Textures own(model.maps.count);
  for (int m = 0; m < model.maps.count; ++m) own[m] = file.texture_of(m);
  with_threads(1, [&] {
    fmt::print("{{\"bc7\": {},\n \"bc1\": {},\n \"dds\": {}}}\n",
               measure(file, source, decoded, set_textures(model, BlockSet::bc7)),
               measure(file, source, decoded, set_textures(model, BlockSet::bc1)),
               measure(file, source, decoded, own));
  });
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  return weft::bench::run_program(argc, argv, 2, "SOURCE FILE.weft", weft::bench::run);
}
