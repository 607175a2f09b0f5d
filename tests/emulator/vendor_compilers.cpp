#include "tests/emulator/vendor_compilers.h"

#include <cstdio>
#include <cstring>
#include <sstream>

#include "gpu/compiler.h"
#include "tests/emulator/workshop.h"

namespace weft::emulator {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream in(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

void read_number_before(const std::string& line, const char* words, int& number) {
  const size_t at = line.find(words);
  if (at != std::string::npos) number = std::stoi(line.substr(line.rfind(' ', at - 1) + 1));
}

// Takes what `ptxas -v` says out of the log.
Compiled read_ptxas_report(const std::string& log) {
  Compiled compiled{true, "", {}};
  KernelCost other_function;
  KernelCost* cost = &other_function;
  for (const std::string& line : lines_of(log)) {
    char name[512];
    if (std::sscanf(line.c_str(), "ptxas info : Compiling entry function '%511[^']", name) == 1) {
      cost = &compiled.kernels[name];
    } else if (std::sscanf(line.c_str(), "ptxas info : Function properties for %511s", name) == 1) {
      cost = compiled.kernels.contains(name) ? &compiled.kernels[name] : &other_function;
    } else if (line.starts_with("ptxas info") || line.find(" bytes stack frame") != std::string::npos) {
      read_number_before(line, " registers", cost->registers);
      read_number_before(line, " bytes spill stores", cost->spill_bytes);
      read_number_before(line, " bytes stack frame", cost->stack_bytes);
      read_number_before(line, " bytes smem", cost->shared_bytes);
    } else if (!line.empty()) {
      compiled.log += line + '\n';
    }
  }
  return compiled;
}

void disassemble_cubin(const Workshop& workshop, Compiled& compiled) {
  if (!is_on_path("nvdisasm")) return;
  KernelCost* cost = nullptr;
  std::map<std::string, int> labels;  // Those seen so far, with the instructions before each.
  for (const std::string& line : lines_of(workshop.run({"nvdisasm", "-c", "-ndf", "kernel.cubin"}).output)) {
    char text[512];
    if (std::sscanf(line.c_str(), ".text.%511[^:]:", text) == 1) {
      cost = compiled.kernels.contains(text) ? &compiled.kernels[text] : nullptr;
    } else if (cost != nullptr && line.starts_with(".L_")) {
      labels[line.substr(0, line.find(':'))] = cost->instructions;
    } else if (cost != nullptr && std::sscanf(line.c_str(), " /*%*x*/ %511[^;]", text) == 1 &&
               !std::string_view(text).starts_with("NOP")) {
      // A kernel ends with a branch to itself, which is never reached.
      char label[64];
      if (std::strstr(text, "BRA") != nullptr && std::sscanf(text, "%*[^`]`(%63[^)]", label) == 1)
        cost->loops += labels.contains(label) && labels[label] < cost->instructions ? 1 : 0;
      ++cost->instructions;
      cost->disassembly.append(text) += '\n';
    }
  }
}

std::optional<Compiled> with_nvcc(const gpu::Source& source, const std::string& architecture) {
  if (!is_on_path("nvcc")) return std::nullopt;
  const Workshop workshop(source);
  const auto result = workshop.compile({"nvcc", "-std=c++17", "-arch=" + architecture, "-cubin", "-Xptxas=-v",
                                        "kernel.cu", "-o", "kernel.cubin"});
  if (!result.ok) return Compiled{false, result.output, {}};
  Compiled compiled = read_ptxas_report(result.output);
  disassemble_cubin(workshop, compiled);
  return compiled;
}

std::optional<Compiled> with_nvrtc(const gpu::Source& source, const std::string& architecture) {
  std::optional<gpu::Compiler> compiler;
  try {
    const gpu::Binary binary =
        compiler.emplace(gpu::Kind::kCuda).compile(source, architecture, {"--ptxas-options=-v"});
    Compiled compiled = read_ptxas_report(binary.log);
    const Workshop workshop({});
    workshop.write("kernel.cubin", binary.code);
    disassemble_cubin(workshop, compiled);
    return compiled;
  } catch (const gpu::Error& error) {
    if (!compiler) return std::nullopt;
    return Compiled{false, error.what(), {}};
  }
}

// Clang's assembly ends with a list of the kernels, whose keys are in alphabetical order.
void read_amd_assembly(const std::vector<std::string>& lines, Compiled& compiled) {
  KernelCost* cost = nullptr;
  int shared_bytes = 0, number = 0;
  for (const std::string& line : lines) {
    char name[512];
    const auto has = [&](const char* format) { return std::sscanf(line.c_str(), format, &number) == 1; };
    if (line.starts_with("    .name:") && std::sscanf(line.c_str(), " .name: %511s", name) == 1) {
      cost = &compiled.kernels[name];
      cost->shared_bytes = shared_bytes;
    }
    if (has(" .group_segment_fixed_size: %d")) shared_bytes = number;
    if (cost == nullptr) continue;
    if (has(" .private_segment_fixed_size: %d")) cost->stack_bytes = number;
    if (has(" .vgpr_count: %d")) cost->registers = number;
    if (has(" .vgpr_spill_count: %d")) cost->spill_bytes = 4 * number;
  }
  cost = nullptr;
  for (const std::string& line : lines) {
    if (const auto kernel = compiled.kernels.find(line.substr(0, line.find(':')));
        kernel != compiled.kernels.end())
      cost = &kernel->second;
    if (line.starts_with(".Lfunc_end")) cost = nullptr;
    if (cost == nullptr || line.size() < 2 || line[0] != '\t' || line[1] < 'a' || line[1] > 'z') continue;
    ++cost->instructions;
    cost->disassembly.append(line, 1) += '\n';
  }
}

std::optional<Compiled> with_clang(const gpu::Source& source, const std::string& architecture) {
  if (!is_on_path("clang++-19")) return std::nullopt;
  const Workshop workshop(source);
  const auto result = workshop.compile({"clang++-19", "-std=c++17", "-O3", "-Wall", "-Wextra", "-x", "hip",
                                        "--offload-arch=" + architecture, "--offload-device-only",
                                        "-nogpulib", "-nogpuinc", "-S", "kernel.cu", "-o", "kernel.s"});
  Compiled compiled{result.ok, result.output, {}};
  if (result.ok) read_amd_assembly(lines_of(workshop.read("kernel.s")), compiled);
  return compiled;
}

}  // namespace

std::optional<Compiled> compile_with(Tool tool, const gpu::Source& source, const std::string& architecture) {
  if (tool == Tool::kClangHip) return with_clang(source, architecture);
  return tool == Tool::kNvcc ? with_nvcc(source, architecture) : with_nvrtc(source, architecture);
}

}  // namespace weft::emulator
