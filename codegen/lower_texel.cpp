// One thread decodes one texel, on 4-way dot products.
#include <fmt/format.h>

#include "codegen/latent_words.h"
#include "codegen/lowering.h"
#include "codegen/passes.h"

namespace weft::codegen {
namespace {

using weft_device::MipEntry;
using weft_device::Placement;
using Words = std::vector<std::string>;

class TexelLowering {
 public:
  TexelLowering(const Graph& graph, bool textures)
      : graph_(graph),
        textures_(textures),
        baked_(baked_weights(graph, graph.layout)),
        words_(graph.nodes.size()) {}

  std::string run() {
    const Node* last = graph_.last_layer();
    int kept = 0;
    if (last != nullptr) {
      const weft_device::Layer& layer = graph_.network.layers[last->as<Layer>()->index];
      for (int r = 0; r < layer.run_count; ++r) kept += (layer.runs[r].columns() + 3) / 4;
    }
    add_table();
    code_.line("// A texel with all but the last layer done. Each channel then costs one row of that layer.");
    code_.open("struct $Texel");
    code_.line("$Place place;");
    code_.line("uint weights;");
    code_.line("uint inputs[{}];", std::max(1, kept));
    code_.close(";");

    code_.line("// The texel must lie in a mip that the buffer holds.");
    code_.open("FN $Texel $fetch($Material m, int mip, int x, int y)");
    code_.line("$Texel t;");
    code_.line("t.place = $place(m, mip, x, y);");
    code_.line("t.weights = 0u;");
    for (int i = 0; i < std::max(1, kept); ++i) code_.line("t.inputs[{}] = 0u;", i);
    if (kept > 0 || (last != nullptr && last->as<Layer>()->home != Home::literal)) add_network(*last);
    code_.line("return t;");
    code_.close();
    add_output(last, kept);
    return code_.text();
  }

 private:
  [[nodiscard]] Placement placement(const Layer& layer) const {
    return place(graph_.network, layer.index, graph_.layout);
  }

  void add_table() {
    size_t end = 0;
    for (const Node& node : graph_.nodes) {
      const Layer* layer = node.as<Layer>();
      if (layer != nullptr && layer->home == Home::table)
        end = graph_.baked_sets > 1 ? baked_.size() : placement(*layer).end;
    }
    if (end == 0) return;
    code_.table("$table", std::span(baked_).first(end));
    code_.open("FN $Quad $table4(uint base, uint offset)");
    code_.line("return $QUAD_OF($table, base, offset);");
    code_.close();
  }

  [[nodiscard]] uint32_t baked_word(int offset) const { return container::load<uint32_t>(&baked_[offset]); }

  [[nodiscard]] std::string quad(Home home, const std::string& base, int offset) const {
    if (home == Home::buffer) return fmt::format("$load4(m, {}, {}u)", base, offset);
    if (home == Home::table) return fmt::format("$table4({}, {}u)", base, offset);
    return fmt::format("$quad({}, {}, {}, {})", word_literal(baked_word(offset)),
                       word_literal(baked_word(offset + 4)), word_literal(baked_word(offset + 8)),
                       word_literal(baked_word(offset + 12)));
  }

  [[nodiscard]] std::string word(Home home, const std::string& base, int offset) const {
    if (home == Home::buffer) return fmt::format("$load1(m, {}, {}u)", base, offset);
    return home == Home::table ? fmt::format("$table[({} + {}u) >> 2]", base, offset)
                               : word_literal(baked_word(offset));
  }

  [[nodiscard]] Words inputs_of(const Node& node) const {
    Words all;
    for (const NodeId input : node.inputs) all.insert(all.end(), words_[input].begin(), words_[input].end());
    return all;
  }

  void define(NodeId id, const std::string& expression) {
    words_[id].push_back(fmt::format("v{}_{}", id, words_[id].size()));
    code_.line("uint {} = {};", words_[id].back(), expression);
  }

  void add_network(const Node& last) {
    code_.open("if (t.place.depth != $PLAIN_TIER)");
    code_.line("uint entry = $mip_entry(mip);");
    if (graph_.baked_sets == 0) {
      code_.line("t.weights = $load1(m, entry, {}u);", offsetof(MipEntry, weights) + 4 * graph_.layout);
    } else if (graph_.baked_sets > 1) {
      code_.line("t.weights = $load1(m, entry, {}u) * {}u;", offsetof(MipEntry, weight_set),
                 baked_.size() / graph_.baked_sets);
    }
    code_.line("MAYBE_UNUSED int cell_x = x >> (2 - t.place.depth);");
    code_.line("MAYBE_UNUSED int cell_y = y >> (2 - t.place.depth);");
    code_.line("MAYBE_UNUSED $Position position = $position(t.place.depth, x, y);");
    code_.line("MAYBE_UNUSED uint by_position = t.weights + 16u * position.index;");
    declare_grids(code_, graph_, textures_);
    for (NodeId id = 0; &graph_.nodes[id] != &last; ++id) {
      const Node& node = graph_.nodes[id];
      if (const Fetch* fetch = node.as<Fetch>()) {
        for (const char* corner : {"0", "1", "2", "3"}) declare_records(code_, *fetch, corner, textures_);
      } else if (node.as<Interpolate>() != nullptr) {
        add_interpolation(id);
      } else if (node.as<Layer>() != nullptr) {
        add_layer(id);
      }
    }
    unpack_inputs(last);
    const Words inputs = inputs_of(last);
    for (size_t i = 0; i < inputs.size(); ++i) code_.line("t.inputs[{}] = {};", i, inputs[i]);
    code_.close();
  }

  // Fields are unpacked by their reader, since a product and an interpolation want different words.
  void unpack_inputs(const Node& node) {
    for (const NodeId input : node.inputs) {
      if (graph_.nodes[input].as<Unpack>() == nullptr || !words_[input].empty()) continue;
      for (const std::string& expression : column_words(graph_.source_of(input))) define(input, expression);
    }
  }

  void add_interpolation(NodeId id) {
    const Fetch& fetch = graph_.source_of(id);
    code_.line("$Quad shares{} = $shares({}, cell_x, cell_y, position);", id, fetch.grid);
    std::array<Words, container::kCorners> corners;
    for (int c = 0; c < container::kCorners; ++c) corners[c] = stretched_words(fetch, std::to_string(c));
    for (size_t w = 0; w < corners[0].size(); ++w) {
      define(id, fmt::format("$mix($quad({}, {}, {}, {}), shares{})", corners[0][w], corners[1][w],
                             corners[2][w], corners[3][w], id));
    }
  }

  void add_layer(NodeId id) {
    const Node& node = graph_.nodes[id];
    const Layer& layer = *node.as<Layer>();
    const Placement at = placement(layer);
    unpack_inputs(node);
    const Words inputs = inputs_of(node);
    const std::string matrix = at.matrices > 1 ? "by_position" : "t.weights";
    const std::string sums = fmt::format("sums{}", id);
    if (at.by_rows) add_cooperative_product(id, at, inputs);
    code_.line("$Sums {};", sums);
    for (int row = 0; row < layer.product.rows; row += 4) {
      code_.line("{} = $sums({});", sums,
                 quad(layer.home, at.bias_sets > 1 ? "by_position" : "t.weights", at.bias(0, row)));
      if (at.by_rows) {
        for (int i = 0; i < 4; ++i) code_.line("{}.{} += products{}[{}];", sums, "xyzw"[i], id, row + i);
      } else {
        for (int w = 0; w < std::ssize(inputs); ++w)
          code_.line("{0} = $add_products({0}, {1}, {2});", sums,
                     quad(layer.home, matrix, at.weight(0, row, 4 * w)), inputs[w]);
      }
      define(id, fmt::format("$activate({}, {}, {})", sums, quad(layer.home, matrix, at.rescale(0, row)), quad(layer.home, matrix, at.rounding(0, row))));
    }
  }

  void add_cooperative_product(NodeId id, const Placement& at, const Words& inputs) {
    code_.line("$VECTOR(uint, {}, operands{});", at.width / 4, id);
    for (int w = 0; w < at.width / 4; ++w)
      code_.line("operands{}[{}] = {};", id, w, w < std::ssize(inputs) ? inputs[w] : "0u");
    code_.line("$VECTOR(int, {}, products{});", at.height, id);
    code_.line("$MULTIPLY(products{0}, operands{0}, m, t.weights + {1}u, {2}, {3});", id, at.weights,
               at.height, at.width);
  }

  void add_row(const Layer& layer, int inputs, int row) {
    const Placement at = placement(layer);
    code_.line("int sum = int({});", word(layer.home, "scalars", at.bias(0, row)));
    for (int w = 0; w < inputs; ++w) {
      if (w % 4 == 0)
        code_.line("$Quad weights{} = {};", w / 4, quad(layer.home, "start", at.weight(0, row, 4 * w)));
      code_.line("sum = $dot(weights{}.{}, t.inputs[{}], sum);", w / 4, "xyzw"[w % 4], w);
    }
    code_.line("return $rescale(sum, {}, {});", word(layer.home, "scalars", at.rescale(0, row)), word(layer.home, "scalars", at.rounding(0, row)));
  }

  void add_output(const Node* last, int inputs) {
    code_.open("FN int $output(MAYBE_UNUSED $Material m, MAYBE_UNUSED $Texel t, MAYBE_UNUSED uint row)");
    const Layer* layer = last != nullptr ? last->as<Layer>() : nullptr;
    if (layer != nullptr && layer->home != Home::literal) {
      code_.line("MAYBE_UNUSED uint start = t.weights + row * {}u;", placement(*layer).width);
      code_.line("uint scalars = t.weights + row * 4u;");
      add_row(*layer, inputs, 0);
    } else {
      if (layer != nullptr) add_literal_rows(*layer, inputs);
      code_.line("return 0;");
    }
    code_.close();
  }

  void add_literal_rows(const Layer& layer, int inputs) {
    for (const StoredChannel& stored : graph_.store().channels.value()) {
      if (stored.entry.storage != weft_device::kNetwork) continue;
      code_.open("if (row == {}u)", stored.entry.output);
      add_row(layer, inputs, static_cast<int>(stored.entry.output));
      code_.close();
    }
  }

  const Graph& graph_;
  bool textures_;
  std::vector<uint8_t> baked_;
  std::vector<Words> words_;
  Code code_;
};

}  // namespace

std::string lower_texel(const Graph& graph, bool textures) { return TexelLowering(graph, textures).run(); }

}  // namespace weft::codegen
