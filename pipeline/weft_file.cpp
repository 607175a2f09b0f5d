#include "pipeline/weft_file.h"

#include <fmt/core.h>

#include <fstream>

#include "formats/container/sections.h"
#include "material/memory.h"
#include "platform/limits.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

template <class Work>
auto naming(const fs::path& path, const Work& work) {
  try {
    return work();
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format("{}: cannot read: {}", path.string(), error.code().message()));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", path.string(), error.what()));
  }
}

std::vector<uint8_t> read_start(const fs::path& path, size_t size) {
  std::vector<uint8_t> bytes(size);
  std::ifstream in(path, std::ios::binary);
  if (!in.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
    throw std::system_error(errno != 0 ? errno : EIO, std::generic_category());
  }
  return bytes;
}

std::vector<uint8_t> read_whole(const fs::path& path) {
  const uintmax_t size = fs::file_size(path);
  // A large file of another kind is refused before it is loaded.
  std::vector<uint8_t> start = read_start(path, std::min<uintmax_t>(size, container::header_size(0)));
  container::Sections sections;
  if (container::read_sections(start, sections).fault == container::Fault::not_weft) return start;
  require_memory(size, os::available_memory());
  return read_start(path, size);
}

}  // namespace

WeftFile::WeftFile(const fs::path& path)
    : bytes_(naming(path, [&] { return read_whole(path); })),
      decoded_(naming(path, [&] { return encoder::DecodedFile(bytes_); })) {}

std::vector<Channel> WeftFile::channels_of(int map) const {
  std::vector<Channel> channels;
  for (int c = 0; c < model().maps[map].channels; ++c) {
    const container::StoredChannel& channel = model().channels[model().first_channel(map) + c];
    channels.push_back({static_cast<Role>(channel.role), channel.srgb});
  }
  return channels;
}

weft_texture WeftFile::texture_of(int map) const {
  weft_texture texture{};
  weft_get_map_texture(decoded_.handle(), map, WEFT_BLOCK_DEFAULT, &texture);
  return texture;
}

std::string printable_name(std::string_view name) {
  std::string text(name);
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text;
}

}  // namespace weft
