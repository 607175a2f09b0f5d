#include "tests/emulator/workshop.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace weft::emulator {
namespace {

std::string shell_word(const std::string& word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace

std::filesystem::path kernel_folder() {
  const char* chosen = std::getenv("WEFT_TEST_KERNELS");
  return std::filesystem::absolute(chosen != nullptr ? chosen : WEFT_KERNEL_FOLDER);
}

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) return true;
  return false;
}

Workshop::Workshop(const gpu::Source& source) : definitions_(source.definitions) {
  std::filesystem::create_directories(kernel_folder());
  std::string name = kernel_folder() / "work-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw gpu::Error(name + " could not be made");
  folder_ = name;
  write("kernel.cu", source.text);
  for (const gpu::Header& header : gpu::all_headers(source)) write(header.name, header.text);
}

Workshop::~Workshop() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Workshop::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories(path(name).parent_path());
  if (!(std::ofstream(path(name), std::ios::binary) << bytes << std::flush))
    throw gpu::Error(path(name).string() + " could not be written");
}

std::string Workshop::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

Workshop::Result Workshop::run(const std::vector<std::string>& command) const {
  std::string line = "cd " + shell_word(folder_) + " &&";
  for (const std::string& word : command) line += ' ' + shell_word(word);
  const int status = std::system((line + " >output.txt 2>&1").c_str());
  return {status == 0, read("output.txt")};
}

Workshop::Result Workshop::compile(std::vector<std::string> command) const {
  command.emplace_back("-I.");
  for (const std::string& definition : definitions_) command.push_back("-D" + definition);
  return run(command);
}

}  // namespace weft::emulator
