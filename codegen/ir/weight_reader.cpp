#include "codegen/ir/weight_reader.h"

#include "codegen/graph/passes.h"

namespace weft::codegen {
namespace {

// glslang copies a constant array in order to index it. A driver that does not undo that, such as
// lavapipe, then takes many minutes to compile, so selecting is the default there.
void define_pick(Code& code, int count) {
  code.line("#if defined(WEFT_INDEX_CONSTANTS) || defined(__hlsl_dx_compiler) || defined(__METAL_VERSION__)");
  code.line("#define $PICK{}(quads) return quads[index];", count);
  code.line("#else");
  code.line("#define $PICK{}(quads) $Quad picked = quads[0]; \\", count);
  for (int i = 1; i < count; ++i) code.line("  picked = index == {0}u ? quads[{0}] : picked; \\", i);
  code.line("  return picked;");
  code.line("#endif\n");
}

}  // namespace

WeightReader::WeightReader(const TensorGraph& graph)
    : graph_(graph),
      baked_(baked_weights(graph, graph.layout)),
      set_size_(shuffled_size(graph.network, graph.layout)) {}

std::string WeightReader::find_set() const {
  using weft_device::MipEntry;
  if (graph_.baked_sets == 1) return "0u";
  return fmt::format("$load1(m, entry, {}u)", graph_.baked_sets == 0
                                                  ? offsetof(MipEntry, weights) + 4 * graph_.layout
                                                  : offsetof(MipEntry, weight_set));
}

std::string WeightReader::quad(WeightStorage storage, int offset, int variants, int plane_stride) {
  const auto position = [&](const char* step) {
    return (variants > 1 ? fmt::format(" + {}position.index", step) : "") +
           (plane_stride > 0 ? fmt::format(" + {}u * plane", plane_stride) : "");
  };
  if (storage == WeightStorage::buffer)
    return fmt::format("$load4(m, t.weights{}, {}u)", position("16u * "), offset);
  if (storage == WeightStorage::literal) return fmt::format("$quad({})", words_at(offset));
  if (storage == WeightStorage::table) {
    table_end_ = std::max(
        table_end_, plane_stride > 0 ? baked_.size() : baked_.size() - set_size_ + offset + 16 * variants);
    return fmt::format("$table4(t.weights * {}u{}, {}u)", set_size_, position("16u * "), offset);
  }
  arrays_.emplace(offset, variants);
  return fmt::format("$at{}(t.weights * {}u{})", offset, variants, position(""));
}

std::string WeightReader::words_at(size_t offset) const {
  const auto word = [&](size_t index) {
    return word_literal(container::load<uint32_t>(&baked_[offset + 4 * index]));
  };
  return fmt::format("{}, {}, {}, {}", word(0), word(1), word(2), word(3));
}

std::string WeightReader::definitions() const {
  Code code;
  std::set<int> counts;
  for (const auto& [offset, variants] : arrays_) {
    const int count = graph_.baked_sets * variants;
    if (counts.insert(count).second) define_pick(code, count);
    code.open("TABLE $Quad $array{}[{}] =", offset, count);
    for (int i = 0; i < count; ++i)
      code.line("$Quad({}){}", words_at(i / variants * set_size_ + offset + i % variants * 16),
                i + 1 < count ? "," : "");
    code.close(";");
    code.line("FN $Quad $at{0}(uint index) {{ $PICK{1}($array{0}) }}\n", offset, count);
  }
  if (table_end_ > 0) {
    code.table("$table", std::span(baked_).first(table_end_));
    code.open("FN $Quad $table4(uint base, uint offset)");
    code.line("return $load_quad(reinterpret_cast<const unsigned char*>($table) + base + offset);");
    code.close();
  }
  return code.text();
}

}  // namespace weft::codegen
