// One wave decodes 8 or 16 cells, a position at a time, on matrix instructions. runtime/fragments.inc
// says how their values lie across its lanes.
#include <embedded/kAreaText.h>
#include <embedded/kFragmentsText.h>
#include <embedded/kRectangleText.h>
#include <embedded/kWavesText.h>

#include "codegen/graph/passes.h"
#include "codegen/ir/parse.h"
#include "codegen/material/latent_words.h"
#include "codegen/material/weight_reader.h"

namespace weft::codegen {
namespace {

using weft_device::kBlockSide;
using weft_device::MipEntry;
using weft_device::Placement;

// So many groups of four planes stay in registers for all of a cell's positions. Few tiles have more, and
// keeping all 12 takes 60 more registers, so the rest are loaded again at each position.
constexpr int kKeptGroups = 4;

class CellsLowering {
 public:
  CellsLowering(const TensorGraph& graph, Code& code)
      : graph_(graph), code_(code), blocks_(graph.nodes.size()) {}

  void run(const Node& last) {
    code_.open("void $decode_cells($Material m, const $Cells& cells, const uchar* weights)");
    code_.line("uint entry = $mip_entry(cells.area.mip);");
    declare_grids(code_, graph_, false);
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      if (graph_.nodes[id].as<Interpolate>() != nullptr) load_corners(id);
      if (graph_.reads_tiles(graph_.nodes[id])) {
        load_tiled_bytes();
      } else if (graph_.nodes[id].as<FusedLayer>() != nullptr) {
        load_columns(graph_.nodes[id]);
      }
    }
    code_.open("[[loop]] for (int p = 0; p < 16 >> (2 * cells.depth); ++p)");
    code_.line("$Position position = $position(cells.depth, p, p >> (2 - cells.depth));");
    code_.line("weights = $reloaded_weights(weights);");
    for (NodeId id = 0; &graph_.nodes[id] != &last; ++id) {
      if (graph_.nodes[id].as<Interpolate>() != nullptr) interpolate(id);
      if (graph_.nodes[id].as<FusedLayer>() != nullptr) add_layer(id);
    }
    add_outputs(last);
    code_.close();
    code_.close();
  }

 private:
  static int block_count(int lanes) { return (lanes + kBlockSide - 1) / kBlockSide; }

  void open_own_words() {
    code_.open("[[unroll]] for (int i = 0; i < $SHARE_WORDS; ++i)");
    code_.line("int cell_x = cells.x[i / $OWN_WORDS];");
    code_.line("int cell_y = cells.y[i / $OWN_WORDS];");
    code_.line("int word = $first_word() + i % $OWN_WORDS;");
  }

  // The four words of a block are the four corners, so a lane reads just its own corner's records.
  void load_columns(const Node& reader) {
    for (const NodeId id : reader.inputs) {
      if (graph_.nodes[id].as<Unpack>() == nullptr || !blocks_[id].empty()) continue;
      const std::vector<std::string> words = corner_words(graph_.source_of(id), "word");
      code_.line("$Share fields{}[{}];", id, words.size());
      open_own_words();
      declare_records(code_, graph_.source_of(id), "word", false);
      for (size_t b = 0; b < words.size(); ++b) code_.line("fields{}[{}].words[i] = {};", id, b, words[b]);
      code_.close();
      for (size_t b = 0; b < words.size(); ++b) define(id, fmt::format("$operand(fields{}[{}])", id, b));
    }
  }

  // Four planes make a group, and the wave goes on to the last group that any of its lanes holds.
  [[nodiscard]] bool may_exceed(int groups) const {
    const int planes = graph_.tiled_grid()->planes.count;
    return planes == 0 || planes > 4 * groups;
  }

  [[nodiscard]] int kept_groups() const {
    return may_exceed(kKeptGroups) ? kKeptGroups : (graph_.tiled_grid()->planes.count + 3) / 4;
  }

  void load_tiled_bytes() {
    code_.line("$Record records[$SHARE_WORDS];");
    code_.line("$Share bytes[{}];", kept_groups());
    code_.line("uint richest = 0u;");
    open_own_words();
    code_.line("records[i] = $find_record(m, planes0, rows, cell_x, cell_y, word);");
    code_.line("richest = max(richest, records[i].planes);");
    for (int group = 0; group < kept_groups(); ++group)
      code_.line("bytes[{0}].words[i] = $group_bytes(m, records[i], {0}u);", group);
    code_.close();
    code_.line("richest = $wave_largest(richest);");
  }

  void multiply_tiled(const Node& node, const std::string& sums, int row) {
    code_.open("[[unroll]] for (uint group = 0u; group < {}u; ++group)", kept_groups());
    code_.line("if (4u * group >= richest) continue;");
    multiply_group(node, sums, row, "$reloaded(bytes[group].words[i])");
    code_.close();
    if (!may_exceed(kKeptGroups)) return;
    code_.open("[[loop]] for (uint group = {}u; 4u * group < richest; ++group)", kKeptGroups);
    multiply_group(node, sums, row, "$group_bytes(m, records[i], group)");
    code_.close();
  }

  void multiply_group(const Node& node, const std::string& sums, int row, std::string_view bytes) {
    const Placement at = placement(node);
    code_.line("$Share slots[{}];", at.tiled_slots);
    code_.open("[[unroll]] for (int i = 0; i < $SHARE_WORDS; ++i)");
    code_.line("uint four = {};", bytes);
    code_.line(
        "uint held = $held($reloaded(records[i].planes) * 0x01010101u, 0x03020100u + 0x04040404u * group);");
    std::vector<std::string> operands;
    for (int slot = 0; slot < at.tiled_slots; ++slot) {
      code_.line("slots[{}].words[i] = {};", slot, centred_word(*graph_.tiled_grid(), slot, "four", "held"));
      operands.push_back(fmt::format("$operand(slots[{}])", slot));
    }
    code_.close();
    multiply(at, operands, sums,
             fmt::format("weights + {}u * position.index + {}u * group", at.weight(1, 0, 0) - at.weights,
                         at.weight(0, 0, kBlockSide * at.tiled_slots) - at.weights),
             row);
  }

  void load_corners(NodeId id) {
    const Fetch& fetch = graph_.source_of(id);
    const int blocks = block_count(graph_.nodes[id].type.width());
    code_.line("$Corners corners{}[{}];", id, blocks);
    open_own_words();
    for (int corner = 0; corner < container::kCorners; ++corner) {
      declare_records(code_, fetch, std::to_string(corner), false);
      std::vector<std::string> words = stretched_words(fetch, std::to_string(corner));
      words.resize(4 * blocks, "0u");
      for (int b = 0; b < blocks; ++b) {
        code_.line("corners{}[{}].words[i].{} = $pick(word, {}, {}, {}, {});", id, b, "xyzw"[corner],
                   words[4 * b], words[4 * b + 1], words[4 * b + 2], words[4 * b + 3]);
      }
    }
    code_.close();
  }

  void define(NodeId id, const std::string& expression) {
    blocks_[id].push_back(fmt::format("v{}_{}", id, blocks_[id].size()));
    code_.line("$Operand {} = {};", blocks_[id].back(), expression);
  }

  void interpolate(NodeId id) {
    for (int b = 0; b < block_count(graph_.nodes[id].type.width()); ++b)
      define(id, fmt::format("$interpolate(corners{}[{}], {}, cells, position)", id, b,
                             graph_.source_of(id).grid));
  }

  // Every layout of blocks has the same offsets.
  [[nodiscard]] Placement placement(const Node& node) const {
    return place(graph_.network, node.as<FusedLayer>()->index, weft_device::kMma);
  }

  void multiply(const Node& node, const std::string& sums, const std::string& base, int row) {
    std::vector<std::string> inputs;
    for (const NodeId input : node.inputs)
      inputs.insert(inputs.end(), blocks_[input].begin(), blocks_[input].end());
    multiply(placement(node), inputs, sums, base, row);
  }

  void multiply(const Placement& at, const std::vector<std::string>& inputs, const std::string& sums,
                const std::string& base, int row) {
    for (int b = 0; b < std::ssize(inputs); b += 2) {
      const bool two = b + 1 < std::ssize(inputs);
      code_.line("$multiply{}({}, {} + {}, {}{});", two ? "_two" : "", sums, base,
                 at.weight(0, row, kBlockSide * b), inputs[b], two ? ", " + inputs[b + 1] : "");
    }
  }

  void add_layer(NodeId id) {
    const Node& node = graph_.nodes[id];
    const Placement at = placement(node);
    const auto scalars = [](int variants, int offset) {
      return fmt::format("weights + {}{}, {}", variants > 1 ? "16u * position.index + " : "", offset,
                         16 * variants);
    };
    const std::string base =
        at.matrices > 1 ? fmt::format("weights + {}u * position.index", at.height * at.width) : "weights";
    const std::string sums = fmt::format("sums{}", id);
    code_.line("$BlockSums {};", sums);
    for (int row = 0; row < at.height; row += kBlockSide) {
      code_.line("{} = $block_biases({});", sums, scalars(at.bias_sets, at.bias(0, row)));
      if (graph_.reads_tiles(node)) {
        multiply_tiled(node, sums, row);
      } else {
        multiply(node, sums, base, row);
      }
      define(id, fmt::format("$activate_block({}, {}, {})", sums, scalars(at.matrices, at.rescale(0, row)),
                             at.roundings - at.rescales));
    }
  }

  void add_outputs(const Node& last) {
    const Placement at = placement(last);
    code_.open("[[loop]] for (int row = 0; row < cells.outputs; row += {})", kBlockSide);
    code_.line("$BlockSums sums = $block_biases(weights + 4 * row + {}, 16);", at.biases);
    multiply(last, "sums", fmt::format("weights + row * {}", at.width), 0);
    code_.line("$store_block(m, cells, p, row, sums, weights + 4 * row + {}, {});", at.rescales,
               at.roundings - at.rescales);
    code_.close();
  }

  const TensorGraph& graph_;
  Code& code_;
  std::vector<std::vector<std::string>> blocks_;
};

void add_block_tables(ir::Module& module, const TensorGraph& graph,
                      const std::vector<weft_device::Layout>& layouts) {
  std::string others = "$USES_BLOCKS";
  for (const weft_device::Layout layout : layouts) {
    module.add_table("$block_table", ir::scalar_type(ir::Scalar::u32),
                     words_of(baked_weights(graph, layout)));
    ir::make_conditional(module,
                         fmt::format("$USES_BLOCKS && $BLOCK_LAYOUT == {}", static_cast<int>(layout)));
    others += fmt::format(" && $BLOCK_LAYOUT != {}", static_cast<int>(layout));
  }
  module.add_native("#error This code was baked for another architecture.");
  ir::make_conditional(module, others);
}

void define_block_weights(Code& code, const TensorGraph& graph) {
  code.line("// Null if the weights are not there in this card's layout.");
  code.open("const uchar* $block_weights($Material m, uint entry)");
  if (graph.baked_sets == 0) {
    code.line("uint offset = $load1(m, entry, {}u + 4u * uint($BLOCK_LAYOUT));", offsetof(MipEntry, weights));
    code.line("return offset != 0u ? m.bytes + offset : (const uchar*)0;");
  } else {
    code.line("return (const uchar*)$block_table + $load1(m, entry, {}u) * {}u;",
              offsetof(MipEntry, weight_set), shuffled_size(graph.network, weft_device::kMma));
  }
  code.close();
}

}  // namespace

void lower_rectangle(ir::Module& module, const TensorGraph& graph,
                     const std::vector<weft_device::Layout>& layouts, const Language& language) {
  ir::parse(module, embedded::kAreaText, "area.inc");
  if (!language.waves) return;
  const Node* last = graph.last_layer();
  const bool blocks = last != nullptr && !layouts.empty();
  ir::parse(module, fmt::format("const bool $HAS_BLOCKS = {};", blocks));
  ir::parse(module, embedded::kWavesText, "waves.inc");
  if (blocks) {
    ir::parse(module, embedded::kFragmentsText, "fragments.inc");
    if (graph.baked_sets > 0) add_block_tables(module, graph, layouts);
    Code code;
    code.line("#if $USES_BLOCKS");
    define_block_weights(code, graph);
    CellsLowering(graph, code).run(*last);
    code.line("#endif");
    ir::parse(module, code.text());
  }
  ir::parse(module, embedded::kRectangleText, "rectangle.inc");
}

}  // namespace weft::codegen
