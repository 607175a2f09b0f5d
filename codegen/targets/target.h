// The languages, and the printing of a module in one of them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace weft::codegen {

namespace ir {
struct Module;
class Printer;
}  // namespace ir

enum class Target { cuda, hip, glsl, hlsl, metal, wgsl, cpp };

struct Language {
  Target target;
  std::string_view name;  // As --target takes it.
  std::string_view header_extension;
  std::string_view source_extension;
  bool pointers = false;  // It has pointers, and no buffers outside functions.
  bool waves = false;     // It has gpu/warp.h.
  // It has a host's standard library, so it loads files, and kernels take parameters and need no bindings.
  bool host = false;
  std::unique_ptr<ir::Printer> (*printer)(const Language& language, const std::string& name) = nullptr;
};

[[nodiscard]] std::span<const Language> languages();
[[nodiscard]] const Language& language(Target target);

// Empty, or why `name` cannot start identifiers in every language.
[[nodiscard]] std::string problem_with_name(const std::string& name);

struct File {
  std::string name;
  std::string text;
};

struct Printed {
  File header;
  File stand_alone;  // The header's text, then the rest of the module.
  // The stand-alone file up to its host code: what NVRTC and hipRTC take.
  std::string device_code;
};

// Verifies the module, and prints it with `name` and an underscore in place of each `$`. `banner` is one
// line, which starts the header as a comment. Throws ir::Error.
[[nodiscard]] Printed print(const ir::Module& module, Target target, const std::string& name,
                            std::string_view banner);

}  // namespace weft::codegen
