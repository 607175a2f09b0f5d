#include "tests/codegen/network/runners.h"

namespace weft::test {

uint32_t NetworkCase::count() const {
  return schedule.is_function ? schedule.kernels[0].parts[0].rows.at(batch)
                              : std::min(batch, schedule.largest_batch);
}

std::string GeneratedCase::file(const std::string& file_name) const {
  for (const codegen::File& written : code.files) {
    if (written.name == file_name) return written.text;
  }
  return "";
}

std::vector<Tensors> run_networks(const std::string& where, const std::vector<NetworkCase>& cases,
                                  codegen::NetworkOptions options) {
  options.target = codegen::Target::cuda;
  for (const codegen::Language& language : codegen::languages()) {
    if (language.name == where) options.target = language.target;
  }
  std::vector<GeneratedCase> generated;
  for (const NetworkCase& given : cases) {
    options.name = "net" + std::to_string(generated.size());
    generated.push_back({given, options.name, generate_network(given.schedule, options)});
  }
  if (options.target == codegen::Target::cuda || options.target == codegen::Target::cpp)
    return run_on_host(generated, where);
  std::vector<Tensors> outputs;
  outputs.reserve(generated.size());
  for (const GeneratedCase& one : generated) outputs.push_back(run_dispatches(one, options.target));
  return outputs;
}

}  // namespace weft::test
