#include "pipeline/compress/depfile.h"

#include <algorithm>
#include <map>
#include <set>

#include "import/gltf/model.h"
#include "pipeline/output_kinds.h"
#include "platform/outputs.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

bool both_tools_can_spell(const std::string& path) {
  const auto is_awkward = [](unsigned char c) {
    return c < 0x20 || c == 0x7F || std::string_view("\"%&'*:;<=>?[\\]^`|").find(c) != std::string_view::npos;
  };
  // To Make, these ends mean a home folder and a member of an archive.
  return std::none_of(path.begin(), path.end(), is_awkward) && !path.starts_with('~') &&
         !path.ends_with(')') && !path.ends_with(' ');
}

std::string escaped_for_make(const std::string& path) {
  std::string text;
  for (const char c : path) {
    if (c == ' ' || c == '#' || c == '%' || c == ':') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

// Gives each dependency a name that both tools can spell.
class Aliases {
 public:
  explicit Aliases(const fs::path& depfile) : folder_(depfile.string() + ".links") {
    if (!both_tools_can_spell(folder_.string()))
      folder_ = fs::path(".weft-links") / std::to_string(fs::hash_value(depfile));
  }

  fs::path name_of(const fs::path& path) {
    if (both_tools_can_spell(path.string())) return path;
    const bool keeps_name = path.has_filename() && both_tools_can_spell(path.filename().string());
    return keeps_name ? link_to(path.parent_path()) / path.filename() : link_to(path);
  }

 private:
  fs::path link_to(const fs::path& path) {
    const auto [entry, added] = links_.try_emplace(path, folder_ / std::to_string(links_.size() + 1));
    const fs::path& link = entry->second;
    if (!added) return link;
    std::error_code error;
    fs::create_directories(folder_, error);
    if (fs::is_symlink(link, error)) fs::remove(link, error);
    fs::create_symlink(path.is_absolute() ? path : path_from(folder_, path), link, error);
    if (error) refuse(link.string(), "cannot write: " + error.message());
    return link;
  }

  fs::path folder_;
  std::map<fs::path, fs::path> links_;
};

fs::path folder_holding(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

}  // namespace

std::vector<fs::path> dependencies_of(const Input& input, const std::vector<fs::path>& arguments,
                                      const std::vector<fs::path>& written) {
  std::set<fs::path> paths(input.searched_folders.begin(), input.searched_folders.end());
  std::erase_if(paths, [&](const fs::path& folder) {
    // Writing there would leave the folder newer than the output, and so the output never up to date.
    return std::any_of(written.begin(), written.end(), [&](const fs::path& file) {
      std::error_code missing;
      return fs::equivalent(folder, folder_holding(file), missing);
    });
  });
  for (const fs::path& argument : arguments) {
    if (argument != "/dev/stdin" && fs::is_regular_file(argument)) paths.insert(argument);
  }
  for (const fs::path& file : input.files) {
    if (has_model_extension(file)) paths.insert(file);
  }
  for (const MaterialSource& material : input.materials) {
    for (const MapSource& map : material.maps) {
      for (const LevelSource& level : map.levels) paths.insert(level.image.file);
    }
  }
  return {paths.begin(), paths.end()};
}

void write_depfile(const fs::path& file, const std::vector<fs::path>& targets,
                   const std::vector<fs::path>& dependencies, Replace replace) {
  std::string rule;
  for (const fs::path& target : targets)
    rule += (rule.empty() ? "" : " ") + escaped_for_make(target.string());
  rule += ':';
  // Without a rule for each, Make would stop at a dependency that has since been deleted.
  std::string empty_rules;
  Aliases aliases(file);
  for (const fs::path& dependency : dependencies) {
    const std::string name = escaped_for_make(aliases.name_of(dependency).string());
    rule += " \\\n  " + name;
    empty_rules += name + ":\n";
  }
  rule += '\n' + empty_rules;
  Outputs outputs(dependencies, replace);
  outputs.stage(file, std::as_bytes(std::span(rule)), kDepfileOutput);
  outputs.commit();
}

}  // namespace weft
