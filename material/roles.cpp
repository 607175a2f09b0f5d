#include "material/roles.h"

#include <utility>

namespace weft {
namespace {

template <class Value>
using Name = std::pair<std::string_view, Value>;

// A value's first name is the one that is printed.
constexpr Name<Role> kRoles[] = {{"data", Role::data},
                                 {"unused", Role::unused},
                                 {"color", Role::color},
                                 {"opacity", Role::opacity},
                                 {"normal", Role::normal},
                                 {"roughness", Role::roughness},
                                 {"gloss", Role::gloss},
                                 {"metalness", Role::metalness},
                                 {"occlusion", Role::occlusion},
                                 {"height", Role::height},
                                 {"emissive", Role::emissive},
                                 {"specular", Role::specular},
                                 {"transmission", Role::transmission},
                                 {"cavity", Role::cavity},
                                 {"mask", Role::mask},
                                 {"colour", Role::color},
                                 {"albedo", Role::color},
                                 {"basecolor", Role::color},
                                 {"alpha", Role::opacity},
                                 {"glossiness", Role::gloss},
                                 {"smoothness", Role::gloss},
                                 {"metallic", Role::metalness},
                                 {"ao", Role::occlusion},
                                 {"displacement", Role::height},
                                 {"emission", Role::emissive}};

constexpr Name<NormalConvention> kConventions[] = {{"opengl", NormalConvention::opengl},
                                                   {"directx", NormalConvention::directx},
                                                   {"gl", NormalConvention::opengl},
                                                   {"dx", NormalConvention::directx}};

constexpr Name<Wrap> kWraps[] = {{"clamp", Wrap::clamp}, {"repeat", Wrap::repeat}};

constexpr Name<Role> kLetters[] = {{"O", Role::occlusion}, {"A", Role::occlusion}, {"R", Role::roughness},
                                   {"G", Role::gloss},     {"S", Role::gloss},     {"M", Role::metalness},
                                   {"H", Role::height},    {"D", Role::height},    {"X", Role::unused}};

template <class Value>
std::string_view name_of(std::span<const Name<Value>> names, Value value, std::string_view otherwise) {
  for (const auto& [name, named] : names) {
    if (named == value) return name;
  }
  return otherwise;
}

template <class Value>
std::optional<Value> value_of(std::span<const Name<Value>> names, std::string_view text) {
  const std::string wanted = lower_case(text);
  for (const auto& [name, value] : names) {
    if (lower_case(name) == wanted) return value;
  }
  return std::nullopt;
}

}  // namespace

std::string_view role_name(Role role) { return name_of<Role>(kRoles, role, "unknown"); }

std::string_view normal_convention_name(NormalConvention convention) {
  return name_of<NormalConvention>(kConventions, convention, "none");
}

std::string_view wrap_name(Wrap wrap) { return name_of<Wrap>(kWraps, wrap, "unknown"); }

std::optional<Role> parse_role(std::string_view name) { return value_of<Role>(kRoles, name); }

std::optional<NormalConvention> parse_normal_convention(std::string_view name) {
  return value_of<NormalConvention>(kConventions, name);
}

std::optional<Wrap> parse_wrap(std::string_view name) { return value_of<Wrap>(kWraps, name); }

std::optional<Role> packed_letter_role(char letter) { return value_of<Role>(kLetters, {&letter, 1}); }

char packed_letter(Role role) { return name_of<Role>(kLetters, role, "X").front(); }

std::array<Role, 4> whole_image_roles(Role role) {
  return {role, role, role, role == Role::color ? Role::opacity : Role::data};
}

std::vector<int> channels_with(std::span<const Channel> channels, Role role) {
  std::vector<int> found;
  for (size_t c = 0; c < channels.size(); ++c) {
    if (channels[c].role == role) found.push_back(static_cast<int>(c));
  }
  return found;
}

bool has_role(std::span<const Channel> channels, Role role) { return !channels_with(channels, role).empty(); }

std::string describe_roles(std::span<const Channel> channels) {
  std::string text;
  for (size_t c = 0; c < channels.size(); ++c) {
    if (c > 0 && channels[c].role == channels[c - 1].role) continue;
    if (c > 0) text += '+';
    text += role_name(channels[c].role);
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

}  // namespace weft
