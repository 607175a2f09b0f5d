#include "tests/emulator/host_compiler.h"

#include <embedded/kDeviceCodeHeader.h>
#include <embedded/kRuntimeHeader.h>
#include <fmt/core.h>

#include <sstream>

#include "gpu/cache.h"
#include "tests/emulator/workshop.h"

namespace weft::emulator {
namespace {

constexpr std::string_view kMarker = "weft_kernel_marker";

// Just past the parenthesis that closes the first one at or after `from`.
size_t past_parentheses(std::string_view text, size_t from) {
  int depth = 0;
  for (size_t at = from; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) return at + 1;
  }
  throw gpu::Error("a WEFT_KERNEL has unbalanced parentheses");
}

std::string on_one_line(const std::string& text) {
  std::istringstream lines(text);
  std::string joined;
  for (std::string line; std::getline(lines, line);)
    if (!line.starts_with('#')) joined += line + ' ';
  return joined;
}

// A launch names its kernel and gives untyped arguments, so each kernel needs a caller that knows its type.
// This works on preprocessed text, where macros and conditions hide no kernel.
std::string with_entries(const std::string& text) {
  std::string result;
  size_t done = 0;
  for (size_t at = text.find(kMarker); at != std::string::npos; at = text.find(kMarker, done)) {
    result += text.substr(done, at - done);
    done = past_parentheses(text, at);
    const std::string threads = on_one_line(text.substr(at + kMarker.size(), done - at - kMarker.size()));
    const size_t end = past_parentheses(text, done);
    const std::string signature = on_one_line(text.substr(done, end - done));
    std::string name;
    std::istringstream(signature.substr(0, signature.find('('))) >> name;
    if (text[end] != ';') {
      result += fmt::format(R"(extern "C" void {0}; extern "C" const ::weft::emulator::KernelEntry )"
                            "weft_entry_{1} = ::weft::emulator::EntryOf<&{1}>::with{2}; ",
                            signature, name, threads);
    }
    result += R"(extern "C" void )";
  }
  return result + text.substr(done);
}

std::vector<std::string> host_command(int optimisation) {
  // -Bsymbolic and -fno-gnu-unique keep one module's functions from standing in for another's.
  std::vector<std::string> command = {WEFT_HOST_COMPILER,
                                      "-std=c++17",
                                      "-w",
                                      "-shared",
                                      "-fPIC",
                                      fmt::format("-O{}", optimisation),
                                      "-ffp-contract=off",
                                      "-fno-strict-aliasing",
                                      "-fno-math-errno",
                                      "-fno-exceptions",
                                      "-fno-semantic-interposition",
                                      "-Wl,-Bsymbolic"};
#if defined(__GNUC__) && !defined(__clang__)
  command.emplace_back("-fno-gnu-unique");
#endif
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    command.insert(command.end(), {"-mavx2", "-mfma"});
#endif
#ifdef WEFT_SANITIZED
  command.insert(command.end(), {"-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g1"});
#endif
  return command;
}

}  // namespace

std::filesystem::path compile_for_host(gpu::Source source, gpu::MatrixUnit unit, int wave_size,
                                       int optimisation) {
  source.headers.push_back({"tests/emulator/runtime.h", std::string(embedded::kRuntimeHeader)});
  source.headers.push_back({"device_code.h", std::string(embedded::kDeviceCodeHeader)});
  source.definitions.insert(
      source.definitions.end(),
      {fmt::format("WEFT_MATRIX_UNIT={}", static_cast<int>(unit)),
       fmt::format("WEFT_WAVE_SIZE={}", wave_size), fmt::format("WEFT_KERNEL={}", kMarker)});
  std::vector<std::string> command = host_command(optimisation), settings = command;
  settings.emplace_back(__VERSION__);
  std::filesystem::path library = kernel_folder() / (gpu::cache_key(source, settings) + ".so");
  if (std::filesystem::exists(library)) return library;

  const Workshop workshop(source);
  const auto step = [&](std::initializer_list<std::string> arguments) {
    std::vector<std::string> whole = command;
    whole.insert(whole.end(), arguments);
    const Workshop::Result result = workshop.compile(whole);
    if (!result.ok) throw gpu::Error("the emulator could not compile a kernel\n" + result.output);
  };
  step({"-E", "-include", "device_code.h", "-x", "c++", "kernel.cu", "-o", "marked.ii"});
  workshop.write("kernel.ii", with_entries(workshop.read("marked.ii")));
  step({"kernel.ii", "-o", "kernel.so"});
  std::filesystem::rename(workshop.path("kernel.so"), library);
  return library;
}

}  // namespace weft::emulator
