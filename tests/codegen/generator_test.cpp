// The graph, its passes, and what reaches the text.
#include "codegen/graph/material_graph.h"
#include "codegen/graph/passes.h"
#include "encoder/plan/ladder.h"
#include "pipeline/codegen/generate_code.h"
#include "tests/codegen/materials.h"
#include "tests/support/temp_folder.h"

namespace weft::test {
namespace {

using codegen::Target;

constexpr std::array kAllTargets{Target::cuda,  Target::hip,  Target::glsl, Target::hlsl,
                                 Target::metal, Target::wgsl, Target::cpp};

std::vector<int> layer_rows(const TestFile& file) {
  codegen::TensorGraph graph = codegen::material_graph(file.model, true);
  optimise(graph, weft_device::kDot4, codegen::WeightStorage::table);
  std::vector<int> rows(graph.network.count);
  for (int l = 0; l < graph.network.count; ++l) rows[l] = graph.network.layers[l].rows;
  return rows;
}

TEST(TensorGraph, RefusesInputsOfTheWrongType) {
  codegen::TensorGraph graph;
  const codegen::NodeId records = graph.add(codegen::Fetch{});
  EXPECT_THROW(graph.add(codegen::Interpolate{}, {records}), std::logic_error);
  EXPECT_THROW(graph.add(codegen::Product{}, {records}), std::logic_error);
  EXPECT_THROW(graph.add(codegen::Store{}, {graph.add(codegen::Unpack{}, {records})}), std::logic_error);
}

TEST(TensorGraph, FusesEachLayerAndOrdersSynthesisFirst) {
  EXPECT_EQ(
      generate(fixture("cell").model, {}).graph,
      "%0  byte[8] x 4 corners    = fetch fine grid\n"
      "%1  field[24] x 4 corners  = unpack of %0\n"
      "%2  i8[16]                 = product by position + rescale + activate (buffer at 0, dot4) of %1\n"
      "%3  byte[4] x 4 corners    = fetch coarse grid\n"
      "%4  field[8] x 4 corners   = unpack of %3\n"
      "%5  i8[8]                  = interpolate of %4\n"
      "%6  i8[56]                 = product + rescale + activate (buffer at 36288, dot4) of %2 %5\n"
      "%7  u16[n]                 = product + rescale + activate (buffer at 38336, dot4) of %2 %5 %6\n"
      "%8  u16[n]                 = store every channel of %7\n");
}

TEST(TensorGraph, DropsUnitsThatAreConstantOrUnread) {
  const TestFile file = random_file(1, {});
  const std::vector<int> before = layer_rows(file);
  const std::vector<int> after = layer_rows(with_idle_units(file));
  // A synthesis unit without inputs still has a bias for each position.
  EXPECT_EQ(after[0], before[0] * 3 / 4);
  for (size_t l = 1; l + 1 < before.size(); ++l) EXPECT_LE(after[l], before[l] / 2);
  EXPECT_EQ(after.back(), before.back());
}

TEST(TensorGraph, BakedLayersThatEveryTexelSharesBecomeLiterals) {
  const std::string graph = generate(fixture("cell").model, {.bake = true}).graph;
  EXPECT_NE(graph.find("by position + rescale + activate (table"), std::string::npos);
  EXPECT_NE(graph.find("= product + rescale + activate (literals)"), std::string::npos);
  EXPECT_EQ(graph.find("buffer"), std::string::npos);
}

TEST(Text, DependsOnlyOnTheShape) {
  for (const Target target : kAllTargets) {
    EXPECT_EQ(generate(fixture("mixed").model, {target}).stand_alone.text,
              generate(fixture("same-shape").model, {target}).stand_alone.text);
  }
}

TEST(Text, OfANamedShapeIsThatOfItsFilesWhateverTheirPlanes) {
  const container::Shape named = encoder::find_shape("tiled-xs")->shape;
  container::Shape blended = named.with_planes(2);
  blended.blended = true;
  const std::array files{random_file_of(named.with_planes(23), 1), random_file_of(blended, 2)};
  for (const Target target : kAllTargets) {
    const TempFolder folder;
    CodegenRequest request;
    request.shape = "tiled-xs";
    request.folder = folder / "code";
    request.options = {.target = target, .name = "any"};
    (void)generate_code(request, false);
    for (const TestFile& file : files) {
      const codegen::File made = generate(file.model, request.options).stand_alone;
      EXPECT_TRUE(folder.read("code/" + made.name) == made.text) << made.name;
    }
  }
}

TEST(Text, IsUnchangedByNames) {
  const TestFile file = fixture("mixed");
  std::map<std::pair<Target, bool>, std::string> plain;
  for (const Target target : kAllTargets) {
    for (const bool bake : {false, true})
      plain[{target, bake}] = generate(file.model, {.target = target, .bake = bake}).stand_alone.text;
  }
  for (const char* name : {"\"; int x; //", "*/", "a\nb", "with space", "\xC3\xA9t\xC3\xA9", "float",
                           "$fetch", "{}", "\\", ""}) {
    container::Model model = file.model;
    model.name = name;
    for (int m = 0; m < model.maps.count; ++m) model.maps[m].name = name;
    for (const Target target : kAllTargets) {
      codegen::Options options{target};
      options.bake = name[0] % 2 == 0;
      const codegen::Generated code = generate(model, options);
      EXPECT_EQ(code.stand_alone.text, plain.at({target, options.bake}));
      EXPECT_EQ(code.stand_alone.text.find('$'), std::string::npos);
    }
    // A shape's label comes from the file too.
    model.shape_name = name;
    const std::string prefix = generate(model, {}).name;
    EXPECT_EQ(prefix.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"), std::string::npos) << prefix;
    EXPECT_NE(prefix.back(), '_');
  }
}

// A build includes files by these names, so no change to the generator may move them.
TEST(DefaultNames, FollowWhatTheCodeServesAndNotItsText) {
  const TestFile file = fixture("mixed");
  const auto name = [&](const codegen::Options& options) { return generate(file.model, options).name; };
  for (const Target target : kAllTargets)
    EXPECT_EQ(name({.target = target, .bake = true}), "weft_cell_xs_f3c1_fab7bcd2");
  EXPECT_NE(name({.channels = std::vector{0}}), name({.channels = std::vector{1}}));
  EXPECT_NE(name({.target = Target::hip, .architecture = "gfx1100", .bake = true}),
            name({.target = Target::hip, .architecture = "gfx942", .bake = true}));
}

TEST(Options, ThatCannotWorkAreRefused) {
  for (const char* name : {"1st", "a__b", "a_", "_a", "gl", "gl_x", "a b", "a/b", "\xC3\xA9"})
    EXPECT_NE(codegen::problem_with({.name = name}), "") << name;
  EXPECT_EQ(codegen::problem_with({.name = "float"}), "");
  EXPECT_NE(codegen::problem_with({Target::cuda, "gfx1100"}), "");
  EXPECT_NE(codegen::problem_with({Target::hip, "pentium"}), "");
  EXPECT_NE(codegen::problem_with({Target::glsl, "sm_89"}), "");
  EXPECT_NE(codegen::problem_with({.latents_in_textures = true}), "");
  EXPECT_NE(codegen::problem_with({.target = Target::cpp, .latents_in_textures = true}), "");
  EXPECT_THROW((void)generate(fixture("cell").model, {.target = Target::glsl, .cooperative_vectors = true}),
               std::invalid_argument);
}

}  // namespace
}  // namespace weft::test
