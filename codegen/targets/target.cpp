#include "codegen/targets/target.h"

#include <algorithm>
#include <array>

#include "codegen/ir/tokens.h"
#include "codegen/targets/printer.h"

namespace weft::codegen {

std::span<const Language> languages() {
  static constexpr std::array kLanguages{
      Language{Target::cuda, "cuda", ".cuh", ".cu", true, true, true, ir::cuda_printer},
      Language{Target::hip, "hip", ".hip.h", ".hip", true, true, true, ir::cuda_printer},
      Language{Target::glsl, "glsl", ".glsl", ".comp", false, false, false, ir::glsl_printer},
      Language{Target::hlsl, "hlsl", ".hlsli", ".hlsl", false, false, false, ir::hlsl_printer},
      Language{Target::metal, "metal", ".metal.h", ".metal", true, false, false, ir::metal_printer},
      Language{Target::wgsl, "wgsl", ".wgsl", ".comp.wgsl", false, false, false, ir::wgsl_printer},
      Language{Target::cpp, "cpp", ".hpp", ".cpp", true, false, true, ir::cpp_printer}};
  return kLanguages;
}

const Language& language(Target target) {
  return *std::find_if(languages().begin(), languages().end(),
                       [&](const Language& one) { return one.target == target; });
}

// GLSL reserves names with two underscores in a row, or that start with gl_.
std::string problem_with_name(const std::string& name) {
  constexpr size_t kLongestName = 64;
  const std::string used = name + '_';
  if (name.size() <= kLongestName && ir::is_letter(used[0]) && used.find("__") == std::string::npos &&
      !used.starts_with("gl_") && !used.starts_with("GL_") && used != "WEFT_" &&
      std::all_of(name.begin(), name.end(), ir::is_name_character))
    return "";
  return "a name is a letter, then up to 63 letters, digits or single underscores between them, and not gl "
         "or WEFT";
}

Printed print(const ir::Module& module, Target target, const std::string& name, std::string_view banner) {
  if (const std::string problem = problem_with_name(name); !problem.empty()) throw ir::Error(problem);
  return language(target).printer(language(target), name)->print(module, banner);
}

}  // namespace weft::codegen
