#include <fmt/format.h>

#include "codegen/network/launching.h"

namespace weft::codegen::network {
namespace {

// As a size_t.
std::string value_at_batch(const BatchPolynomial& polynomial) {
  std::vector<std::string> terms;
  for (size_t power = 0; power < polynomial.size(); ++power) {
    if (polynomial[power] == 0) continue;
    terms.push_back(fmt::format("std::size_t{{{}}}", polynomial[power]));
    for (size_t i = 0; i < power; ++i) terms.back() += " * batch";
  }
  return terms.empty() ? "0" : fmt::format("{}", fmt::join(terms, " + "));
}

void write_size(Code& code, const std::string& name, const BatchPolynomial& size) {
  code.line("inline std::size_t ${}_floats(unsigned{}) {{ return {}; }}", name,
            size.size() > 1 ? " batch" : "", value_at_batch(size));
}

void write_launch(Code& code, const split::Schedule& schedule, const Launch& launch, bool on_card) {
  std::vector<std::string> arguments;
  arguments.reserve(launch.uses.buffers.size() + 2);
  for (const int id : launch.uses.buffers) arguments.push_back(buffer_name(schedule, id));
  if (launch.uses.weights) arguments.emplace_back("weights");
  if (launch.uses.batch) arguments.emplace_back("batch");
  const std::string groups =
      fmt::format("static_cast<unsigned>(({} + {}) / {})", value_at_batch(launch.threads),
                  launch.group_size - 1, launch.group_size);
  if (on_card) {
    code.line("WEFT_LAUNCH({}, {}, {}, stream, {});", launch.entry, groups, launch.group_size,
              fmt::join(arguments, ", "));
  } else {
    code.line("{}({}, {});", launch.entry, fmt::join(arguments, ", "), groups);
  }
}

}  // namespace

void add_host_functions(ir::Module& module, const split::Schedule& schedule, Target target,
                        const std::vector<Launch>& launches, bool has_weight_buffer) {
  const bool on_card = target != Target::cpp;
  Code code, scratch_places;
  code.paste(on_card ? "#include <cstddef>\n\n" : "#include <cstddef>\n#include <vector>\n\n");
  std::vector<std::string> parameters, addresses;
  BatchPolynomial scratch;
  for (int id = 0; id < std::ssize(schedule.buffers); ++id) {
    const split::Buffer::Kind kind = schedule.buffers[id].kind;
    if (kind == split::Buffer::Kind::constants) continue;
    const std::string name = buffer_name(schedule, id);
    const BatchPolynomial size = buffer_size(schedule, id);
    if (kind == split::Buffer::Kind::scratch) {
      scratch_places.line("  float* {} = scratch{} + {};", name, on_card ? "" : ".data()",
                          value_at_batch(scratch));
      scratch.resize(std::max(scratch.size(), size.size()));
      scratch[size.size() - 1] += size.back();
    } else {
      write_size(code, name, size);
      parameters.push_back("[[maybe_unused]] " + buffer_parameter(schedule, id));
      addresses.push_back(fmt::format("reinterpret_cast<std::size_t>({})", name));
    }
  }
  if (has_weight_buffer) {
    parameters.emplace_back("const unsigned* weights");
    addresses.emplace_back("reinterpret_cast<std::size_t>(weights)");
  }
  if (!schedule.is_function) write_size(code, "scratch", scratch);
  if (on_card && !schedule.is_function) parameters.emplace_back("[[maybe_unused]] float* scratch");
  parameters.emplace_back("unsigned batch");
  if (on_card) parameters.emplace_back("$$Stream_t stream = nullptr");

  code.paste(on_card ? "\n// Every pointer is to device memory. Returns null, or the reason that it failed.\n"
                     : "\n// Returns null, or the reason that it failed.\n");
  code.open("inline const char* $run({})", fmt::join(parameters, ", "));
  code.line("if (batch == 0) return nullptr;");
  code.line(R"(if (batch > {0}u) return "the batch is larger than {0}";)", largest_batch(schedule));
  if (on_card) {
    code.line(R"(if (({}) % 16 != 0) return "a buffer is not aligned to 16 bytes";)",
              fmt::join(addresses, " | "));
  } else if (!scratch.empty()) {
    code.line("std::vector<float> scratch($scratch_floats(batch));");
  }
  code.paste(scratch_places.text());
  for (const Launch& launch : launches) write_launch(code, schedule, launch, on_card);
  if (on_card) {
    code.line("const $$Error_t status = $$GetLastError();");
    code.line("return status == $$Success ? nullptr : $$GetErrorString(status);");
  } else {
    code.line("return nullptr;");
  }
  code.close();
  module.add_host(code.text());
}

}  // namespace weft::codegen::network
