#include "formats/settings/tree_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/json/json.h"
#include "material/roles.h"

namespace weft {
namespace {

std::vector<JsonValue> one_or_many(const JsonValue& value) {
  return value.is_array() ? value.items() : std::vector{value};
}

// A key that was ignored would build a whole tree wrongly, so every unknown one is an error.
std::vector<std::string> known_keys(const JsonValue& object, const Words& known, std::string_view advice) {
  std::vector<std::string> keys = object.keys();
  std::erase_if(keys, is_json_remark);
  for (const std::string& key : keys) {
    if (std::count(known.begin(), known.end(), key) > 0) continue;
    const std::optional<std::string_view> meant = closest_word(key, known);
    refuse(object.where(), fmt::format("unknown key \"{}\"; {}", key,
                                       meant ? fmt::format("did you mean \"{}\"?", *meant) : advice));
  }
  return keys;
}

std::vector<PathPattern> read_patterns(const JsonValue& value) {
  std::vector<PathPattern> patterns;
  for (const JsonValue& item : one_or_many(value)) {
    const std::string path = with_forward_slashes(item.text());
    if (path.find_first_not_of("./ ") == std::string::npos ||
        ("/" + path + "/").find("/../") != std::string::npos)
      item.expected("a pattern for paths below this file, such as \"props/**\"");
    if (path.starts_with('!')) item.expected("a pattern without !, which Weft does not have");
    patterns.emplace_back(path);
  }
  return patterns;
}

std::string option_word(const JsonValue& value) {
  if (value.json().is_number()) return fmt::format("{}", value.json().get<double>());
  if (!value.json().is_string() || value.text().empty()) value.expected("a number or a word");
  return value.text();
}

std::vector<std::string> option_words(const JsonValue& value, const OptionInfo& option) {
  if (value.is_false()) return {};
  if (option.is_flag) return {value.boolean() ? "true" : ""};
  if (!option.repeats && !option.is_list) return {option_word(value)};
  std::vector<std::string> words;
  if (value.is_object()) {
    for (const std::string& map : value.keys()) {
      if (!is_json_remark(map)) words.push_back(map + "=" + option_word(value.at(map)));
    }
  } else {
    for (const JsonValue& item : one_or_many(value)) words.push_back(option_word(item));
  }
  return words;
}

OptionValues read_options(const JsonValue& object, const KnownOptions& known,
                          const std::function<void(const OptionValues&)>& check) {
  Words names;
  for (const auto& option : known) names.push_back(option.first);
  const std::string advice = fmt::format(
      "the options for a material are {}, and the others belong on the command line", fmt::join(names, ", "));
  OptionValues values;
  for (const std::string& name : known_keys(object, names, advice))
    values[name] = option_words(object.at(name), known.at(name));
  try {
    check(values);
  } catch (const std::runtime_error& error) {
    refuse(object.where(), error.what());
  }
  return values;
}

WarningLevels read_warning_levels(const JsonValue& owner) {
  WarningLevels levels;
  const std::optional<JsonValue> object = owner.find("warnings");
  if (!object) return levels;
  const Words codes = all_code_names();
  for (const std::string& code :
       known_keys(*object, codes, fmt::format("the codes are {}", fmt::join(codes, ", "))))
    levels[*parse_code(code)] =
        static_cast<WarningLevel>(object->at(code).choice({"ignore", "warn", "error"}));
  return levels;
}

Role read_channel_role(const JsonValue& value) {
  if (const std::optional<Role> role = parse_role(value.text())) return *role;
  Words names;
  for (int role = 0; role <= static_cast<int>(Role::mask); ++role)
    names.push_back(role_name(static_cast<Role>(role)));
  value.expected(fmt::format("one of {}", fmt::join(names, ", ")));
}

std::array<Role, 4> read_channel_roles(const JsonValue& value) {
  if (!value.is_array()) return whole_image_roles(read_channel_role(value));
  if (value.size() < 1 || value.size() > 4) value.expected("a role for each of R, G, B and A");
  std::array roles = {Role::unused, Role::unused, Role::unused, Role::unused};
  std::ranges::transform(value.items(), roles.begin(), read_channel_role);
  if (std::ranges::count(roles, Role::unused) == 4)
    value.expected("a role that is used; \"exclude\" leaves files out");
  return roles;
}

NamingPattern read_naming_pattern(const JsonValue& object) {
  known_keys(object, {"match", "roles", "normals", "srgb"},
             R"(expected "match", "roles", "normals" or "srgb")");
  const JsonValue match = object.at("match");
  NamingPattern pattern{object.where(), match.text(), read_channel_roles(object.at("roles"))};
  std::string rest = lower_case(pattern.text);
  if (const size_t token = rest.find(kMaterialToken); token != std::string::npos)
    rest.erase(token, kMaterialToken.size());
  if (pattern.text.empty() || rest.find_first_of("{}/\\") != std::string::npos)
    match.expected("a file's name with {material} in it at most once, such as \"{material}_pk\"");
  if (const auto normals = object.find("normals")) {
    const std::optional<NormalConvention> convention = parse_normal_convention(normals->text());
    if (!convention) normals->expected("opengl or directx");
    if (std::ranges::count(pattern.roles, Role::normal) == 0)
      refuse(normals->where(), "needs a channel whose role is normal");
    pattern.convention = *convention;
  }
  if (const auto srgb = object.find("srgb")) pattern.srgb = srgb->boolean();
  return pattern;
}

}  // namespace

TreeSettings parse_tree_settings(FileBytes bytes, const std::string& file, const KnownOptions& known,
                                 const std::function<void(const OptionValues&)>& check, Notes& notes) {
  const JsonValue root = JsonValue::parse(bytes, file, notes);
  known_keys(
      root, {"options", "exclude", "rules", "naming", "warnings"},
      R"(expected "options", "exclude", "rules", "naming" or "warnings", as in {"options": {"bpp": 4}})");
  TreeSettings settings;
  if (const auto options = root.find("options")) settings.options = read_options(*options, known, check);
  settings.warnings = read_warning_levels(root);
  if (const auto patterns = root.find("exclude")) settings.exclusions = read_patterns(*patterns);
  if (const auto naming = root.find("naming")) {
    for (const JsonValue& pattern : one_or_many(*naming))
      settings.naming.push_back(read_naming_pattern(pattern));
  }
  if (const auto rules = root.find("rules")) {
    for (const JsonValue& rule : rules->items()) {
      const size_t keys = known_keys(rule, {"match", "options", "warnings"},
                                     R"(expected "match", and "options" or "warnings")")
                              .size();
      TreeRule& read = settings.rules.emplace_back(
          TreeRule{rule.where(), read_patterns(rule.at("match")), {}, read_warning_levels(rule)});
      // A rule that says nothing is an error.
      if (keys == 1 || rule.find("options")) read.options = read_options(rule.at("options"), known, check);
    }
  }
  return settings;
}

void override_options(OptionValues& values, const OptionValues& later, const KnownOptions& known) {
  for (const auto& [name, words] : later) {
    const OptionInfo& option = known.at(name);
    if (words.empty() || !option.repeats) values.erase(name);
    if (words.empty()) continue;
    for (const std::string& other : option.excludes) {
      if (values.contains(other) && option.excludes_with(words.back()) &&
          known.at(other).excludes_with(values[other].back()))
        values.erase(other);
    }
    values[name].insert(values[name].end(), words.begin(), words.end());
  }
}

}  // namespace weft
