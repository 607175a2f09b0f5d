// Joins the network's code with the parts that every decoder has.
#include <embedded/kBasicsText.h>
#include <embedded/kChannelsText.h>
#include <embedded/kClassesText.h>
#include <embedded/kSamplingText.h>

#include "codegen/ir/code.h"
#include "codegen/ir/lowering.h"

namespace weft::codegen {
namespace {

using weft_device::ChannelEntry;
using weft_device::MipEntry;
using weft_device::Table;

void define_constants(Code& code, const TensorGraph& graph, const Requirements& requirements) {
  const auto& channels = graph.store().channels;
  uint32_t kept = channels ? 0 : ~0U;
  for (const KeptChannel& stored : channels.value_or(std::vector<KeptChannel>{}))
    kept |= 1U << stored.channel;
  code.line("// The length of the arrays that get a texel's channels.");
  code.line("#define $CHANNELS {}", channels ? channels->size() : size_t{weft_device::kMostChannels});
  code.line("// What to ask weft_write_gpu_buffer for. The rectangle kernel needs its card's layout too.");
  code.line("#define $CONTENTS {}", word_literal(requirements.contents));
  code.line("");
  const std::initializer_list<std::pair<const char*, size_t>> offsets{
      {"SIZES_AT", offsetof(Table, width)},       {"HASHES_AT", offsetof(Table, shape_hash)},
      {"MIPS_AT", offsetof(Table, mips)},         {"MIP_BYTES", sizeof(MipEntry)},
      {"CHANNELS_AT", offsetof(Table, channels)}, {"CHANNEL_BYTES", sizeof(ChannelEntry)},
      {"OUTPUTS_AT", offsetof(Table, outputs)}};
  for (const auto& [name, offset] : offsets) code.line("#define ${} {}u", name, offset);
  const std::initializer_list<std::pair<const char*, uint32_t>> words{
      {"KEPT_CHANNELS", kept},
      {"SHAPE_HASH", requirements.shape_hash},
      {"CHANNEL_HASH", requirements.channel_hash},
      {"WEIGHT_HASH", requirements.weight_hash}};
  for (const auto& [name, word] : words) code.line("#define ${} {}", name, word_literal(word));
  code.line("#define $IN_TEXTURES {:d}", requirements.textures());
  code.line("#define $EACH_CHANNEL {}", channels ? "UNROLL" : "NO_UNROLL");
  code.line("");
}

void define_channels(Code& code, const TensorGraph& graph) {
  const auto& channels = graph.store().channels;
  code.open("FN int $channel_count(MAYBE_UNUSED $Material m)");
  code.line("return {};", channels ? "$CHANNELS" : "int($load1(m, 0u, 8u))");
  code.close();

  // A chain of tests that folds away once the caller's loop is unrolled.
  const auto choose = [&](const auto& value_of) {
    for (size_t c = 0; c + 1 < channels->size(); ++c)
      code.line("if (channel == {}) return {};", c, value_of((*channels)[c]));
    code.line("return {};", value_of(channels->back()));
  };
  code.open("FN uint $file_channel(MAYBE_UNUSED int channel)");
  if (channels) {
    choose([](const KeptChannel& stored) { return fmt::format("{}u", stored.channel); });
  } else {
    code.line("return uint(channel);");
  }
  code.close();

  code.line("// Its output, its least and greatest codes, and its storage.");
  code.open("FN $Quad $about(MAYBE_UNUSED $Material m, MAYBE_UNUSED int channel)");
  if (channels && graph.baked_sets > 0) {
    choose([](const KeptChannel& stored) {
      const ChannelEntry& entry = stored.entry;
      return fmt::format("$quad({}u, {}u, {}u, {}u)", entry.output, entry.min_code, entry.max_code,
                         entry.storage);
    });
  } else {
    code.line("return $load4(m, $CHANNEL_BYTES * $file_channel(channel), $CHANNELS_AT);");
  }
  code.close();
}

}  // namespace

std::string lower_decoder(const TensorGraph& graph, const Requirements& requirements) {
  Code code;
  define_constants(code, graph, requirements);
  code.paste(embedded::kBasicsText);
  code.line("");
  if (graph.tiled_grid() != nullptr) {
    code.paste(embedded::kClassesText);
    code.line("");
  }
  code.paste(lower_texel(graph, requirements.textures()));
  define_channels(code, graph);
  code.paste(embedded::kChannelsText);
  code.line("");
  code.paste(embedded::kSamplingText);
  return code.text();
}

}  // namespace weft::codegen
