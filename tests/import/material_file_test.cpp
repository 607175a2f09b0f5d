#include <fmt/core.h>

#include "tests/support/input_test.h"

namespace weft::test {
namespace {

class MaterialFile : public InputTest {
 protected:
  void SetUp() override {
    fill("maps/a.png", {10, 20, 30, 40});
    fill("maps/b c.png", {50, 60, 70});
    fill("maps/grey.png", {77});
    fill("maps/blue.png", {128, 128, 255});
  }

  std::string summary_of_mtl(const std::string& statements) {
    folder.write("m.mtl", "newmtl wall\n" + statements);
    return summary_of(load("m.mtl"));
  }

  void write_mtlx(const std::string& body) {
    folder.write("m.mtlx", "<materialx version='1.39' fileprefix='maps/'>\n" + body + "</materialx>\n");
  }

  std::string summary_of_mtlx(const std::string& body) {
    write_mtlx(body);
    return summary_of(load("m.mtlx"));
  }

  // Each material's error, or its name if it has none.
  std::vector<std::string> outcomes(const std::string& file) {
    std::vector<std::string> all;
    const size_t top = (folder / "").string().size();
    for (const MaterialSource& source : resolve(file).materials)
      all.push_back(source.error.empty() ? source.name : source.error.substr(top));
    return all;
  }
};

std::string image_node(const char* name, const char* type, const char* file, const char* more = "") {
  return fmt::format("<image name='{}' type='{}'><input name='file' type='filename' value='{}'/>{}</image>\n",
                     name, type, file, more);
}

std::string input_from(const char* input, const char* node, const char* more = "") {
  return fmt::format("<input name='{}' nodename='{}' {}/>", input, node, more);
}

std::string node_of(const char* tag, const char* name, const std::string& inputs) {
  return fmt::format("<{0} name='{1}'>{2}</{0}>\n", tag, name, inputs);
}

std::string shader_of(const char* tag, const char* name, const std::string& inputs) {
  return fmt::format("<{0} name='{1}' type='surfaceshader'>{2}</{0}>\n", tag, name, inputs);
}

TEST_F(MaterialFile, MtlSlotsGiveRoles) {
  for (const auto& [keyword, role] : {std::pair{"map_Pr", "roughness"},
                                      {"map_Pm", "metalness"},
                                      {"map_Ns", "gloss"},
                                      {"map_Ks", "specular"},
                                      {"map_d", "opacity"},
                                      {"bump", "height"},
                                      {"MAP_BUMP", "height"},
                                      {"disp", "height"},
                                      {"map_Ps", "data"},
                                      {"map_Ke", "emissive srgb"}})
    EXPECT_EQ(summary_of_mtl(fmt::format("{} maps/grey.png", keyword)), fmt::format("grey {} 77", role));
  EXPECT_EQ(summary_of_mtl("norm maps/blue.png\nmap_Kd maps/a.png\nmap_Ka maps/a.png"),
            "a color+opacity srgb 10 20 30 40; blue normal opengl 128 128 255");
  EXPECT_EQ(summary_of_mtl("map_Kd maps/a.png\nmap_d maps/a.png"), "a color+opacity srgb 10 20 30 40");
  EXPECT_EQ(summary_of_mtl("map_Kd maps/a.png\nmap_d maps/grey.png"),
            "a color srgb 10 20 30; grey opacity 77");
  EXPECT_EQ(summary_of_mtl("map_RMA maps/b c.png\nrefl -type sphere sky.png"),
            "b c roughness+metalness+occlusion 50 60 70");
}

TEST_F(MaterialFile, ABorrowedMtlSlotIsKnownByItsFilesNameOrTexels) {
  fill("w_ddn.png", {128, 128, 255});
  fill("w_roughness.png", {5});
  fill("w_metallic.png", {6});
  fill("w_orm.png", {1, 2, 3});
  EXPECT_EQ(summary_of_mtl("map_Disp w_ddn.png\nmap_Ns w_roughness.png\nmap_refl w_metallic.png"),
            "w_ddn normal directx 128 128 255; w_roughness roughness 5; w_metallic metalness 6");
  EXPECT_EQ(summary_of_mtl("map_Bump -bm 1.0 maps/blue.png"), "blue normal opengl 128 128 255");
  EXPECT_EQ(summary_of_mtl("map_Pr w_orm.png\nmap_Pm w_orm.png"), "w_orm unused+roughness+metalness 1 2 3");
}

TEST_F(MaterialFile, BlendersMtlSlotsNeedNoNames) {
  fill("Image_2.png", {6});
  fill("w_gloss.png", {7});
  const auto summary_from_blender = [&](const std::string& statements) {
    folder.write("m.mtl", "\xef\xbb\xbf# Blender 4.1.0 MTL File: 'None'\nnewmtl wall\n" + statements);
    return summary_of(load("m.mtl"));
  };
  EXPECT_EQ(summary_from_blender("map_Ns maps/grey.png\nmap_refl Image_2.png"),
            "grey roughness 77; Image_2 metalness 6");
  EXPECT_EQ(summary_from_blender("map_Ns w_gloss.png"), "w_gloss gloss 7");
}

TEST_F(MaterialFile, OneImageInColorForRoughnessAndMetalnessIsPackedAsInGltf) {
  EXPECT_EQ(summary_of_mtl("map_Pr maps/b c.png\nmap_Pm maps/b c.png"),
            "b c unused+roughness+metalness 50 60 70");
  EXPECT_EQ(warnings_with("line 2: b c.png is assumed to have roughness in G"), 1);
  EXPECT_EQ(summary_of_mtl("map_Pr maps/grey.png\nmap_Pm maps/grey.png"),
            "grey roughness 77; grey_2 metalness 77");
}

TEST_F(MaterialFile, OfTwoColorMapsInAnMtlTheLastCounts) {
  EXPECT_EQ(summary_of_mtl("map_Kd maps/a.png\nnewmlt door\nmap_Kd maps/b c.png"), "b c color srgb 50 60 70");
  EXPECT_EQ(warnings_with("line 2: skipped: wall has a later map_Kd"), 1);
}

TEST_F(MaterialFile, MtlOptionsAreNoPartOfTheName) {
  for (const char* rest : {"-s 2 2 -o -0.5 +1 0 -mm 0 1 -blendu off -texres 256 maps/b c.png",
                           "-s 1,5 MAPS\\B C.PNG", "\"maps/b c.png\" -bm 2", "maps/b c.png -clamp off # old",
                           "-t 1 \\\n maps/b c.png", "C:\\art\\maps\\b c.png"}) {
    folder.write("m.mtl", fmt::format("newmtl wall\nmap_Kd {}\n", rest));
    const Material material = load("m.mtl");
    EXPECT_EQ(summary_of(material), "b c color srgb 50 60 70") << rest;
    EXPECT_EQ(material.wrap, (std::array{Wrap::repeat, Wrap::repeat}));
  }
  EXPECT_EQ(summary_of_mtl("map_Pr -imfchan g maps/a.png"), "a roughness 20");
  EXPECT_EQ(summary_of_mtl("map_Pr -imfchan b maps/a.png\nmap_Pm -imfchan r maps/a.png"),
            "a metalness+unused+roughness 10 20 30");
  EXPECT_EQ(summary_of_mtl("map_d -imfchan m maps/a.png"), "a opacity 40");
  summary_of_mtl("map_Kd -clamp on -s 2 2 maps/a.png\nmap_Pr maps/grey.png");
  EXPECT_EQ(warnings_with("line 3: grey.png is scaled or moved unlike a.png"), 1);
  EXPECT_EQ(load("m.mtl").wrap, (std::array{Wrap::clamp, Wrap::clamp}));
}

TEST_F(MaterialFile, AnMtlGivesTheSameHoweverItIsSaved) {
  const std::string plain = "# note\nnewmtl old wall\n\tmap_Kd maps/a.png \n";
  std::string wide = "\xff\xfe";
  std::string windows = "\xef\xbb\xbf";
  std::string classic;
  for (const char c : plain) {
    wide += {c, '\0'};
    windows += c == '\n' ? "\r\n" : std::string(1, c);
    classic += c == '\n' ? '\r' : c;
  }
  for (const std::string& text : {plain, wide, windows, classic}) {
    folder.write("M.MTL", text);
    const Material material = load("M.MTL");
    EXPECT_EQ(material.name + ": " + summary_of(material), "old wall: a color+opacity srgb 10 20 30 40");
  }
}

TEST_F(MaterialFile, AFaultInAnMtlFailsOnlyItsMaterialAndGivesItsLine) {
  folder.write("m.mtl",
               "newmtl a\r\nmap_Kd gone.png\r\nnewmtl b\r\nmap_Kd maps/a.png\r\nnewmtl bare\r\nKd 1 1 "
               "1\r\nnewmtl c\r\nbump -bm x maps/a.png\r\nnewmtl d\r\nmap_Kd\r\n");
  const std::vector<std::string> all = outcomes("m.mtl");
  ASSERT_EQ(all.size(), 4U);
  EXPECT_EQ(all[0], "m.mtl: line 2: " + (folder / "gone.png").string() +
                        ": no such file; check the name and the folder");
  EXPECT_EQ(all[1], "b");
  EXPECT_EQ(all[2], "m.mtl: line 8: expected a number after -bm, not \"x\"");
  EXPECT_EQ(all[3], "m.mtl: line 10: expected the name of an image");
  for (const auto& [text, cause] :
       {std::pair{"\nversion https://git-lfs\n", "line 2: expected newmtl"},
        {"map_Kd maps/a.png", "line 1: expected newmtl"},
        {"newmtl a\nKd 1 1 1\n", "nothing to compress"},
        {"newmtl a\nnewmtl\xc2\xa0z\nmap_Kd maps/a.png", "line 2: its first word"},
        {"<Material/>", "nothing to compress"}}) {
    folder.write("m.mtl", text);
    EXPECT_TRUE(refuses("m.mtl", {"m.mtl", cause}));
  }
  folder.write("m.mtl", std::string("newmtl a\nmap_Kd maps/a.png\n") + '\0' + "newmtl b\n");
  EXPECT_TRUE(refuses("m.mtl", {"m.mtl: line 3", "not text"}));
}

TEST_F(MaterialFile, EachMaterialXShadersInputsGiveRoles) {
  const std::string images = image_node("c", "color3", "b c.png") + image_node("r", "float", "grey.png") +
                             image_node("m", "float", "a.png") + image_node("v", "vector3", "blue.png") +
                             node_of("normalmap", "n", input_from("in", "v"));
  const std::array<const char*, 4> shaders[] = {
      {"standard_surface", "specular_roughness", "metalness", "normal"},
      {"gltf_pbr", "roughness", "metallic", "normal"},
      {"open_pbr_surface", "specular_roughness", "base_metalness", "geometry_normal"}};
  for (const auto& [tag, roughness, metalness, normal] : shaders) {
    EXPECT_EQ(
        summary_of_mtlx(images + shader_of(tag, "s",
                                           input_from(roughness, "r") + input_from(metalness, "m") +
                                               input_from(normal, "n") + input_from("subsurface_color", "c") +
                                               input_from("base_color", "c"))),
        "b c color srgb 50 60 70; blue normal opengl 128 128 255; grey roughness 77; a metalness 10")
        << tag;
    EXPECT_EQ(warnings.size(), 0U);
  }
}

TEST_F(MaterialFile, MaterialXNodesPickChannelsAndChangeRoles) {
  const std::string image = image_node("i", "vector4", "a.png");
  EXPECT_EQ(summary_of_mtlx(
                image + node_of("separate4", "p", input_from("in", "i")) +
                node_of("extract", "e", input_from("in", "i") + "<input name='index' value='2'/>") +
                shader_of("gltf_pbr", "s",
                          input_from("occlusion", "p", "output='outx'") +
                              input_from("roughness", "i", "channels='y'") + input_from("metallic", "e"))),
            "a occlusion+roughness+metalness 10 20 30");
  const std::string grey = image_node("g", "float", "grey.png");
  EXPECT_EQ(summary_of_mtlx(grey + node_of("invert", "o", input_from("in", "g")) +
                            shader_of("gltf_pbr", "s", input_from("roughness", "o"))),
            "grey gloss 77");
  EXPECT_EQ(summary_of_mtlx(grey + node_of("heighttonormal", "h", input_from("in", "g")) +
                            node_of("normalmap", "o", input_from("in", "h")) +
                            shader_of("gltf_pbr", "s", input_from("normal", "o"))),
            "grey height 77");
  EXPECT_EQ(summary_of_mtlx(grey + node_of("displacement", "o", input_from("displacement", "g")) +
                            node_of("surfacematerial", "m", input_from("displacementshader", "o"))),
            "grey height 77");
  EXPECT_EQ(summary_of_mtlx(grey + shader_of("standard_surface", "s", input_from("coat_roughness", "g"))),
            "grey data 77");
  fill("maps/w_ao.png", {9});
  EXPECT_EQ(
      summary_of_mtlx(grey + image_node("c", "color3", "b c.png") + image_node("ao", "float", "w_ao.png") +
                      node_of("multiply", "x", input_from("in1", "ao") + input_from("in2", "c")) +
                      node_of("mix", "o", input_from("mix", "g") + input_from("fg", "x")) +
                      shader_of("gltf_pbr", "s", input_from("base_color", "o"))),
      "b c color srgb 50 60 70; w_ao occlusion 9; grey mask 77");
}

TEST_F(MaterialFile, MaterialXGraphsTokensAndIncludesLeadToTheImage) {
  folder.write("maps/graph.mtlx", R"(<materialx colorspace="lin_rec709"><nodegraph name="g">
    <token name="who" value="b"/><input name="path" type="filename" value="[who] c.png"/>
    <image name="i" type="color3"><input name="file" type="filename" interfacename="path"/><input name="vaddressmode" value="clamp"/></image>
    <output name="out" nodename="i"/></nodegraph></materialx>)");
  write_mtlx("<xi:include href='maps/graph.mtlx'/><xi:include href='m.mtlx'/>" +
             shader_of("standard_surface", "s", "<input name='base_color' nodegraph='g' output='out'/>") +
             node_of("surfacematerial", "Wall", input_from("surfaceshader", "s")));
  const Material material = load("m.mtlx");
  EXPECT_EQ(material.name + ": " + summary_of(material), "Wall: b c color 50 60 70");
  EXPECT_EQ(material.wrap, (std::array{Wrap::repeat, Wrap::clamp}));
  EXPECT_TRUE(resolve("m.mtlx").notes.consulted.contains(folder / "maps/graph.mtlx"));
}

TEST_F(MaterialFile, AMaterialXPatternGivesAMaterialForEachTile) {
  fill("maps/t.1001.png", {1});
  fill("maps/t.1002.png", {2});
  write_mtlx(image_node("i", "color3", "t.<UDIM>.png") +
             shader_of("gltf_pbr", "s", input_from("base_color", "i")));
  EXPECT_EQ(outcomes("m.mtlx"), (std::vector<std::string>{"s.1001", "s.1002"}));
  EXPECT_EQ(summary_of(load_all("m.mtlx").at(1)), "t.1002 color srgb 2");
}

TEST_F(MaterialFile, AFaultInMaterialXFailsOnlyItsMaterialAndGivesItsLine) {
  write_mtlx(image_node("good", "color3", "a.png") + image_node("gone", "color3", "gone.png") +
             node_of("add", "loop", input_from("in1", "loop")) +
             shader_of("gltf_pbr", "a", input_from("base_color", "good")) +
             shader_of("gltf_pbr", "b", input_from("base_color", "gone")) +
             shader_of("gltf_pbr", "c", input_from("base_color", "loop")) +
             shader_of("gltf_pbr", "d", input_from("base_color", "nobody")));
  EXPECT_EQ(outcomes("m.mtlx"),
            (std::vector<std::string>{"a",
                                      "m.mtlx: line 3: " + (folder / "maps/gone.png").string() +
                                          ": no such file; check the name and the folder",
                                      "m.mtlx: line 4: is connected in a loop",
                                      "m.mtlx: line 8: there is no node called \"nobody\""}));
  write_mtlx("\n<image name='a'>\n");
  EXPECT_TRUE(refuses("m.mtlx", {"m.mtlx: line 4", "not valid XML"}));
  write_mtlx("<xi:include href='gone.mtlx'/>");
  EXPECT_TRUE(refuses("m.mtlx", {"m.mtlx: line 2", "gone.mtlx: no such file"}));
}

TEST_F(MaterialFile, AMaterialXGraphThatForksAtEveryNodeOrIsTooDeepEndsAtOnce) {
  const auto write_chain = [&](int length) {
    std::string nodes = image_node("n0", "color3", "b c.png");
    for (int i = 1; i <= length; ++i)
      nodes += fmt::format(
          "<add name='n{0}'><input name='in1' nodename='n{1}'/><input name='in2' nodename='n{1}'/></add>", i,
          i - 1);
    write_mtlx(nodes +
               shader_of("gltf_pbr", "s", input_from("base_color", fmt::format("n{}", length).c_str())));
  };
  write_chain(100);
  EXPECT_EQ(summary_of(load("m.mtlx")), "b c color srgb 50 60 70");
  write_chain(300);
  EXPECT_TRUE(refuses("m.mtlx", {"m.mtlx: line 3", "limit of 256"}));
}

TEST_F(MaterialFile, ATextureSetNamesItsLayersWithoutExtensions) {
  folder.write(
      "maps/slab.texture_set.json",
      R"({"format_version": "1.21.30", "minecraft:texture_set": {"color": "B c", "metalness_emissive_roughness_subsurface": "a", "normal": "blue"}})");
  const Material material = load("maps/slab.texture_set.json");
  EXPECT_EQ(material.name + ": " + summary_of(material),
            "slab: b c color srgb 50 60 70; blue normal directx 128 128 255; a "
            "metalness+emissive+roughness+transmission 10 20 30 40");
  EXPECT_FALSE(material.maps.at(2).channels.at(1).srgb);
  EXPECT_EQ(warnings.size(), 0U);

  folder.write(
      "maps/slab.texture_set.json",
      R"({"minecraft:texture_set": {"color": "#ff0000", "metalness_emissive_roughness": [0, 0, 255], "heightmap": "grey"}})");
  EXPECT_EQ(summary_of(load("maps/slab.texture_set.json")), "grey height 77");
  folder.write("maps/slab.texture_set.json", R"({"minecraft:texture_set": {"color": "gone"}})");
  EXPECT_TRUE(refuses("maps/slab.texture_set.json",
                      {"slab.texture_set.json: minecraft:texture_set.color", "gone.png"}));
}

}  // namespace
}  // namespace weft::test
