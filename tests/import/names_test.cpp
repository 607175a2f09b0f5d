#include <gtest/gtest.h>

#include <sstream>

#include "import/names/name_groups.h"
#include "import/source.h"
#include "material/roles.h"

namespace weft {
namespace {

std::string describe(const NamedFile& file) {
  if (!file.reading) return "?";
  const RoleWord& word = file.reading->word;
  std::string text(role_name(word.roles[0]));
  for (size_t c = 1; word.packed && c < 4 && word.roles[c] != Role::data; ++c)
    text += "+" + std::string(role_name(word.roles[c]));
  return word.convention == NormalConvention::none ? text
                                                   : std::string(normal_convention_name(word.convention));
}

// Each material's name and its files' roles, from stems with | between them.
std::string groups_of(const std::string& stems, bool hand_picked = false) {
  std::vector<std::filesystem::path> files;
  std::istringstream list(stems);
  for (std::string stem; std::getline(list, stem, '|');) files.emplace_back(stem + ".png");
  Notes notes;
  std::string text;
  for (const FileGroup& group : group_by_name(files, "folder", hand_picked, notes)) {
    text += (text.empty() ? "" : "; ") + group.name + ":";
    for (const NamedFile& file : group.files) text += " " + describe(file);
  }
  return text;
}

// The stems that `pattern` gives with each of `words` in place of its *.
std::string expand(const std::string& pattern, const std::string& words) {
  std::string stems;
  std::istringstream list(words);
  for (std::string word; list >> word;)
    stems += std::string(pattern).replace(pattern.find('*'), 1, word) + "|";
  return stems;
}

struct Library {
  const char* pattern;
  const char* words;
  const char* expected;
};

constexpr Library kLibraries[] = {
    {"Bricks092_1K-PNG_*",
     "Color NormalGL NormalDX Roughness Metalness AmbientOcclusion Displacement Opacity Emission",
     "Bricks092: color opengl directx roughness metalness occlusion height opacity emissive"},
    {"pine_bark_*_4k", "diff col nor_gl nor_dx nor rough metal ao disp spec arm",
     "pine_bark: color color opengl directx normal roughness metalness occlusion height specular "
     "occlusion+roughness+metalness"},
    {"rusty_metal_*_1k", "diff rough ao metal", "rusty_metal: color roughness occlusion metalness"},
    {"Mossy_Rock_vmbibe2g_2K_*",
     "Albedo BaseColor Normal Normal_LOD0 Roughness Gloss Specular AO Cavity Displacement Bump Opacity "
     "Translucency ORDp Preview",
     "Mossy_Rock_vmbibe2g: color color normal normal roughness gloss specular occlusion cavity height height "
     "opacity transmission occlusion+roughness+height"},
    {"Crate_Lid_*", "BaseColor Normal Emissive OcclusionRoughnessMetallic",
     "Crate_Lid: color normal emissive occlusion+roughness+metalness"},
    {"Crate_Lid_*", "AlbedoTransparency MetallicSmoothness Normal AO Emission",
     "Crate_Lid: color metalness+unused+unused+gloss normal occlusion emissive"},
    {"Crate_Lid_*", "BaseMap MaskMap", "Crate_Lid: color metalness+occlusion+mask+gloss"},
    {"Lid_*", "baseColor normal emissive metallicRoughness",
     "Lid: color normal emissive unused+roughness+metalness"},
    {"Lid_*", "Base_Color Normal_OpenGL Normal_DirectX Mixed_AO Height",
     "Lid: color opengl directx occlusion height"},
    {"Door_Wood_001_*", "basecolor metallic ambientOcclusion height opacity",
     "Door_Wood_001: color metalness occlusion height opacity"},
    {"Agate_001_*", "COLOR NORM ROUGH OCC DISP SPEC",
     "Agate_001: color normal roughness occlusion height specular"},
    {"T_Name_*", "D BC N R AO H E M ORM RMA MRA",
     "T_Name: color color normal roughness occlusion height emissive metalness occlusion+roughness+metalness "
     "roughness+metalness+occlusion metalness+roughness+occlusion"},
    {"Tiles05_*_2K_METALNESS", "COL NRM DISP16 METALNESS", "Tiles05: color normal height metalness"},
    {"wall_*", "d local h s add", "wall: color normal height specular emissive"},
    {"wall_*", "diff nm illum msk", "wall: color normal emissive mask"},
    {"wall_*", "diff ddn ddna", "wall: color normal normal+normal+normal+gloss"},
    {"wall_*", "albedo depth heightmap", "wall: color height height"},
    {"slab_*", "mer mers",
     "slab: metalness+emissive+roughness+unused metalness+emissive+roughness+transmission"},
    {"*", "albedo normal roughness", "folder: color normal roughness"},
    {"old wall * map", "diffuse normal mask", "old wall: color normal metalness+occlusion+mask+gloss"},
    {"*_wall", "diffuse normal rough", "wall: color normal roughness"},
};

TEST(Names, EveryLibrarysWordsAreKnownInAnyCase) {
  for (const Library& library : kLibraries) {
    const std::string stems = expand(library.pattern, library.words);
    EXPECT_EQ(groups_of(stems), library.expected);
    EXPECT_EQ(groups_of(lower_case(stems)), lower_case(library.expected));
    std::string upper = stems;
    for (char& c : upper) c = static_cast<char>(std::toupper(c));
    EXPECT_EQ(lower_case(groups_of(upper)), lower_case(library.expected));
  }
}

TEST(Names, NeighboursSettleWhatOneNameCannot) {
  EXPECT_EQ(groups_of("RustyMetalRoughness|RustyMetalNormal"), "RustyMetal: roughness normal");
  EXPECT_EQ(groups_of("Car_Metallic_Roughness|Car_Color"), "Car: unused+roughness+metalness color");
  EXPECT_EQ(groups_of("Car_Metallic_Roughness|Car_Metallic_Color"), "Car_Metallic: roughness color");
  EXPECT_EQ(groups_of("Car_Color|Car_Normal|Car_Coat_Normal|Car_Door_Normal"),
            "Car: color normal ?; Car_Door: normal");
  EXPECT_EQ(groups_of("Rock_Albedo|Rock_Normal|Rock_NormalBump"), "Rock: color normal ?");
  EXPECT_EQ(groups_of("Robot_Arm|Robot_Arm_Color|Robot_Arm_Normal"), "Robot_Arm: color normal");
  EXPECT_EQ(groups_of("cloth_col_1_1k|cloth_col_2_1k|cloth_nor_gl_1k"), "cloth: color color opengl");
  EXPECT_EQ(groups_of("albedo_01|normal_01|albedo_02|normal_02"), "01: color normal; 02: color normal");
}

TEST(Names, PreviewsAreSkippedButABareNameCanBeTheColor) {
  EXPECT_EQ(groups_of("Bricks092|Bricks092_1K-PNG_Roughness|Bricks092_PREVIEW|Material_1234|thumbnail"),
            "Bricks092: roughness");
  EXPECT_EQ(groups_of("wall|wall_normal"), "wall: normal color");
  EXPECT_EQ(groups_of("preview"), "preview: color");
  EXPECT_EQ(groups_of("wall_normal|wall_texture|wall"), "wall: normal color; wall_texture: color");
  EXPECT_EQ(groups_of("folder|normal"), "folder: normal color");
  EXPECT_EQ(groups_of("crate_albedo|crate_sphere|cube|magma_cube|roof_flat"),
            "crate: color; magma_cube: color; roof_flat: color");
  EXPECT_EQ(groups_of("crate_albedo|Material.001"), "crate: color; Material.001: color");
  EXPECT_EQ(groups_of("cube|sphere"), "cube: color; sphere: color");
}

TEST(Names, AnImageWithNoRoleIsTheColorOfAMaterialOfItsOwn) {
  EXPECT_EQ(groups_of("robot_albedo|robot_normal|smoke"), "robot: color normal; smoke: color");
  EXPECT_EQ(groups_of("stone_mer|stone|stone_slab"),
            "stone: metalness+emissive+roughness+unused color; stone_slab: color");
  EXPECT_EQ(groups_of("ColorCodedLevels|farm|basn2c08"),
            "basn2c08: color; ColorCodedLevels: color; farm: color");
  EXPECT_EQ(groups_of("iron|iron_raw|sky+x|sky-x"),
            "iron: color; iron_raw: color; sky+x: color; sky-x: color");
  EXPECT_EQ(groups_of("grass.mip1|grass|IMG_1234"), "grass: color color; IMG_1234: color");
}

TEST(Names, AWordForDataJoinsTheMaterialThatItIsNamedFor) {
  EXPECT_EQ(groups_of("a_color|b_color|b_wetness|c_thickness"), "a: color; b: color ?; c_thickness: ?");
  EXPECT_EQ(groups_of("Metal_Plate_Color|Metal_Plate_Wetness"), "Metal_Plate: color ?");
}

TEST(Names, AnEverydayWordOrALetterNeedsMoreToMakeItARole) {
  EXPECT_EQ(groups_of("squid|glow_squid|door|metal_door"),
            "door: color; glow_squid: color; metal_door: color; squid: color");
  EXPECT_EQ(groups_of("robot_arm|button_add"), "button_add: color; robot_arm: color");
  EXPECT_EQ(groups_of("fish_a|fish_b|fish_c|fish_e"),
            "fish_a: color; fish_b: color; fish_c: color; fish_e: color");
  EXPECT_EQ(groups_of("wing|wing_l|wing_r"), "wing: color; wing_l: color; wing_r: color");
  EXPECT_EQ(groups_of("stone_color|stone_normal|stone_ao|stone_rough_color|stone_rough_normal"),
            "stone: color normal occlusion; stone_rough: color normal");
}

TEST(Names, ALoneColorJoinsMapsWhoseNameOnlyAddsAWordForARole) {
  EXPECT_EQ(groups_of("plate_color|plate_metal_normal"), "plate: color normal");
  EXPECT_EQ(groups_of("plate_color|plate_rim_normal"), "plate: color; plate_rim: normal");
  EXPECT_EQ(groups_of("plate_color|plate_metal_color|plate_metal_normal"),
            "plate: color; plate_metal: color normal");
}

TEST(Names, EachUdimTileAndEachResolutionIsAMaterial) {
  EXPECT_EQ(groups_of("Door_BaseColor.1001|Door_Normal.1001|Door_BaseColor.1011"),
            "Door.1001: color normal; Door.1011: color");
  EXPECT_EQ(groups_of("Door_BaseColor_1002|Door_1003_BaseColor"), "Door.1002: color; Door.1003: color");
  EXPECT_EQ(groups_of("wall_color_1024|wall_normal_1024"), "wall: color normal");
  EXPECT_EQ(groups_of("wall_diff_1k|wall_diff_2k|wall_nor_2k"), "wall_1k: color; wall_2k: color normal");
  EXPECT_EQ(groups_of("wall_diff_4k|wall_nor_2k"), "wall: color normal");
}

TEST(Names, FilesGivenByHandAreOneMaterialUnlessARoleRepeats) {
  EXPECT_EQ(groups_of("a_color|b_normal", true), "a: color normal");
  EXPECT_EQ(groups_of("a_color|b_color", true), "a: color; b: color");
  EXPECT_EQ(groups_of("a_color|mystery", true), "a: color ?");
  EXPECT_EQ(groups_of("farm|mystery", true), "folder: ? ?");
  EXPECT_EQ(groups_of("farm", true), "farm: color");
}

TEST(Names, AreMadeDistinctAsFileNames) {
  std::string names[] = {"a/b", "A_B", "a_b_2", "a/b"};
  make_names_unique({&names[0], &names[1], &names[2], &names[3]});
  EXPECT_EQ(names[0] + " " + names[1] + " " + names[2] + " " + names[3], "a/b A_B_3 a_b_2 a/b_4");
}

}  // namespace
}  // namespace weft
