#include "import/names/role_words.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "material/conventions.h"
#include "material/roles.h"

namespace weft {
namespace {

struct NameWords {
  Role role;
  std::string_view list;  // With a space on each side of every word.
};

constexpr NameWords kWords[] = {
    {Role::color,
     " color colour col clr basecolor basecolour basecol basemap albedo alb diffuse diff dif diffusecolor"
     " albedocolor d bc c "},
    {Role::normal, " normal normals nor norm nrm nrml nml nm nmap normalmap n ddn local "},
    {Role::roughness, " roughness rough rgh specularroughness r "},
    {Role::gloss, " gloss glossiness smoothness "},
    {Role::metalness, " metalness metallic metalic metallness metal mtl met m "},
    {Role::occlusion, " ambientocclusion occlusion occ ao mixedao ambocc "},
    {Role::height, " height displacement displace displ disp bump heightmap depth h "},
    {Role::opacity, " opacity alpha transparency alphamask opacitymask cutout "},
    {Role::emissive, " emissive emission emit emis emissivecolor emissioncolor illum selfillum glow add e "},
    {Role::specular, " specular spec specularity specularlevel specularcolor reflection refl s "},
    {Role::transmission, " transmission transmissive translucency translucent "},
    {Role::cavity, " cavity "},
    {Role::mask, " mask msk detailmask "},
};

constexpr std::string_view kEverydayWords =
    " metal met rough bump depth local add glow arm reflection translucent cutout r m h e s ";

constexpr std::string_view kUsualPackings = " orm arm rma mra rmo mro omr amr ord rmao mrao ormh rmah armh ";

std::optional<Role> single_role(std::string_view word) {
  static const std::unordered_map<std::string_view, Role> roles = [] {
    std::unordered_map<std::string_view, Role> all;
    for (const NameWords& words : kWords) {
      for (size_t begin = 1, end = 0; begin < words.list.size(); begin = end + 1) {
        end = words.list.find(' ', begin);
        all[words.list.substr(begin, end - begin)] = words.role;
      }
    }
    return all;
  }();
  const auto found = roles.find(word);
  return found != roles.end() ? std::optional(found->second) : std::nullopt;
}

RoleWord single(Role role, NormalConvention convention = NormalConvention::none) {
  return {whole_image_roles(role), convention, false, ""};
}

RoleWord packed(const std::array<Role, 4>& roles) { return {roles, NormalConvention::none, true, ""}; }

RoleWord packed_in_order(const std::vector<Role>& order) {
  RoleWord word = packed({Role::unused, Role::unused, Role::unused, Role::data});
  std::copy(order.begin(), order.end(), word.roles.begin());
  return word;
}

std::optional<RoleWord> normal_with_convention(std::string_view word) {
  constexpr std::pair<std::string_view, NormalConvention> kTags[] = {{"opengl", NormalConvention::opengl},
                                                                     {"ogl", NormalConvention::opengl},
                                                                     {"gl", NormalConvention::opengl},
                                                                     {"directx", NormalConvention::directx},
                                                                     {"dx", NormalConvention::directx}};
  for (const auto& [tag, convention] : kTags) {
    if ((word.ends_with(tag) && single_role(word.substr(0, word.size() - tag.size())) == Role::normal) ||
        (word.starts_with(tag) && single_role(word.substr(tag.size())) == Role::normal)) {
      return single(Role::normal, convention);
    }
  }
  return std::nullopt;
}

// Cuts a word such as "occlusionroughmetal" into at most four roles.
bool split_roles(std::string_view word, std::vector<Role>& roles) {
  if (word.empty()) return true;
  for (size_t length = word.size(); length >= 2 && roles.size() < 4; --length) {
    const std::optional<Role> role = single_role(word.substr(0, length));
    if (!role) continue;
    roles.push_back(*role);
    if (split_roles(word.substr(length), roles)) return true;
    roles.pop_back();
  }
  return false;
}

std::optional<RoleWord> compound(std::string_view word) {
  using Order = std::vector<Role>;
  Order order;
  if (!split_roles(word, order)) return std::nullopt;
  if (order == Order{Role::color, Role::opacity}) return single(Role::color);
  if (order == Order{Role::metalness, Role::roughness} || order == Order{Role::roughness, Role::metalness}) {
    return packed_in_order({Role::unused, Role::roughness, Role::metalness});  // As glTF has them.
  }
  if (order == Order{Role::metalness, Role::gloss}) {
    return packed({Role::metalness, Role::unused, Role::unused, Role::gloss});
  }
  if (order == Order{Role::specular, Role::gloss}) {
    return packed({Role::specular, Role::specular, Role::specular, Role::gloss});
  }
  std::string letters;
  for (const Role role : order) letters += packed_letter(role);
  const bool all_packable = letters.find(packed_letter(Role::unused)) == std::string::npos;
  return all_packable && parse_packing(letters) ? std::optional(packed_in_order(order)) : std::nullopt;
}

std::optional<RoleWord> packed_letters(std::string_view word, const std::string& lower) {
  const bool usual = kUsualPackings.find(" " + lower + " ") != std::string_view::npos;
  // In "RMAO" and "MRAO" the last two letters are one role.
  const std::optional<std::string> letters =
      parse_packing(usual && lower.ends_with("ao") ? word.substr(0, 3) : word);
  if (!letters || *letters == kSeparateMaps || (!usual && *letters != word)) return std::nullopt;
  std::vector<Role> order;
  for (const char letter : *letters) order.push_back(packed_letter_role(letter).value_or(Role::unused));
  RoleWord found = packed_in_order(order);
  if (!usual) found.doubt = "it may be an ordinary word";
  return found;
}

// Such as "NormalSmoothness", which has the second in alpha.
std::optional<RoleWord> with_microsurface_in_alpha(std::string_view word) {
  for (const std::string_view ending : {"smoothness", "glossiness", "gloss", "roughness"}) {
    if (!word.ends_with(ending)) continue;
    const std::string_view start = word.substr(0, word.size() - ending.size());
    std::optional<RoleWord> found = normal_with_convention(start);
    if (start == "normal") found = single(Role::normal);
    if (start == "albedo") found = single(Role::color);
    if (!found) continue;
    found->roles[3] = *single_role(ending);
    found->packed = true;
    return found;
  }
  return std::nullopt;
}

std::optional<RoleWord> meaning_of(std::string_view word, const std::string& lower) {
  if (lower == "mer") return packed(kMerRoles);
  if (lower == "mers") return packed(kMersRoles);
  if (lower == "ddna") return packed({Role::normal, Role::normal, Role::normal, Role::gloss});
  if (lower == "maskmap") return packed({Role::metalness, Role::occlusion, Role::mask, Role::gloss});
  if (lower == "ordp") return packed_in_order({Role::occlusion, Role::roughness, Role::height});
  if (const std::optional<Role> role = single_role(lower)) {
    RoleWord found = single(*role);
    if (lower == "m") found.doubt = "M can also mean a mask";
    if (lower == "s") found.doubt = "S can also mean smoothness";
    return found;
  }
  if (std::optional<RoleWord> found = normal_with_convention(lower)) return found;
  if (std::optional<RoleWord> found = packed_letters(word, lower)) return found;
  if (std::optional<RoleWord> found = with_microsurface_in_alpha(lower)) return found;
  return compound(lower);
}

}  // namespace

std::optional<RoleWord> find_role_word(std::string_view word) {
  const std::string lower = lower_case(word);
  std::optional<RoleWord> found = meaning_of(word, lower);
  if (found) found->everyday = kEverydayWords.find(" " + lower + " ") != std::string_view::npos;
  return found;
}

bool is_data_word(std::string_view word) {
  constexpr std::string_view kDataWords[] = {"anisotropy", "clearcoat",   "curvature",  "fuzz",
                                             "ior",        "iridescence", "scattering", "sheen",
                                             "sss",        "subsurface",  "thickness",  "wetness"};
  return std::ranges::count(kDataWords, word) > 0;
}

}  // namespace weft
