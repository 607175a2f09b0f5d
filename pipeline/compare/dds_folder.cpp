#include <fmt/core.h>

#include "decoder/textures.h"
#include "formats/limits.h"
#include "material/roles.h"
#include "pipeline/compare/block_rows.h"
#include "pipeline/compare/codecs.h"
#include "pipeline/map_files.h"

namespace weft {
namespace {

class DdsFolderCodec : public Codec {
 public:
  explicit DdsFolderCodec(const container::Model& model) : model_(model) {}

  void add(int map, const std::filesystem::path& path, std::vector<std::string>& warnings) {
    const std::vector<std::byte> bytes = read_whole_file(path, kMaxImageFileBytes);
    try {
      chains_.push_back(parse_dds(bytes));
    } catch (const std::runtime_error& error) {
      refuse(path.string(), error.what());
    }
    const BlockTexture& chain = chains_.back();
    textures_.push_back(decoder::map_texture(model_, map, chain.format));
    const auto warn = [&](const std::string& text) { warnings.push_back(path.string() + ": " + text); };
    if (chain.width != model_.width || chain.height != model_.height) {
      warn(fmt::format("it is {}x{}, so it is resampled to the material's {}x{}", chain.width, chain.height,
                       model_.width, model_.height));
    }
    if (chain.mips < mip_count(chain.width, chain.height))
      warn(fmt::format("its mips end at {}, so the smaller ones are filtered from that, and cost nothing",
                       chain.mips - 1));
  }

  [[nodiscard]] CodePlanes decode(int mip) const override {
    return sample_chains(model_, textures_, chains_, mip);
  }

  [[nodiscard]] ComparedRow describe() const override {
    ComparedRow row = block_row(model_, textures_, chains_);
    row.codec = "against";
    row.label = "Your DDS files";
    return row;
  }

 private:
  const container::Model& model_;
  std::vector<weft_texture> textures_;
  std::vector<BlockTexture> chains_;
};

bool is_constant_map(const container::Model& model, int map) {
  const container::StoredChannel* first = &model.channels[model.first_channel(map)];
  return std::all_of(first, first + model.maps[map].channels, [](const container::StoredChannel& channel) {
    return channel.storage == container::Storage::constant;
  });
}

}  // namespace

std::unique_ptr<Codec> open_dds_folder(const container::Model& model, const std::filesystem::path& folder,
                                       std::vector<std::filesystem::path>& files,
                                       std::vector<std::string>& warnings) {
  const std::vector<std::filesystem::path> entries = list_folder(folder);
  auto codec = std::make_unique<DdsFolderCodec>(model);
  for (int m = 0; m < model.maps.count; ++m) {
    // No other row pays for a constant.
    if (is_constant_map(model, m)) continue;
    const std::string name = map_file_name(model.maps[m].name, 0, "dds");
    const auto found = std::find_if(entries.begin(), entries.end(), [&](const std::filesystem::path& entry) {
      return lower_case(entry.filename().string()) == lower_case(name);
    });
    if (found == entries.end())
      refuse(folder.string(),
             fmt::format("it has no {}; give each map a DDS file with its source's name", name));
    files.push_back(*found);
    codec->add(m, *found, warnings);
  }
  return codec;
}

}  // namespace weft
