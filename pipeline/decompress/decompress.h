#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/container/model.h"
#include "platform/outputs.h"

namespace weft::gpu {
class Device;
}

namespace weft {

enum class OutputFormat { png, exr, dds, ktx2 };

// Also its files' extension.
[[nodiscard]] std::string_view format_name(OutputFormat format);
// Whether its files are of BCn, and hold the smaller mips too.
[[nodiscard]] inline bool holds_blocks(std::optional<OutputFormat> format) {
  return format == OutputFormat::dds || format == OutputFormat::ktx2;
}

struct DecompressRequest {
  std::filesystem::path file;
  std::filesystem::path folder;
  std::optional<int> mip = 0;          // Nothing means all. A file of BCn has this mip and the smaller ones.
  std::optional<OutputFormat> format;  // By default EXR for a map whose source was float, else PNG.
  std::function<bool()> interrupted = [] { return false; };
  bool srgb_tags = true;  // Whether a BCn file of sRGB values says so.
  Replace replace = Replace::ours;
  gpu::Device* device = nullptr;  // Decodes images in place of the CPU. BCn does not use it.
  bool clamps_mip = false;  // Whether a material that lacks the mip gives its smallest, in place of an error.
};

struct Decompressed {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> inputs;
};

// Whether it is auto, cpu, or a GPU's name such as cuda:1.
[[nodiscard]] bool is_decoding_device(const std::string& name);
// Null for the CPU, which is done before a GPU could start. Throws, with the reason, if the GPU cannot be
// used.
[[nodiscard]] std::shared_ptr<gpu::Device> open_decoding_device(const std::string& name);

// Throws, naming `file`, unless that mip's images and their encoded files would fit in memory.
void require_decoding_memory(const container::Model& model, int mip, std::optional<OutputFormat> format,
                             const std::filesystem::path& file);

// Writes all of the images or none. Errors are std::runtime_error.
[[nodiscard]] Decompressed decompress(DecompressRequest request);

[[nodiscard]] std::string decompressed_json(const Decompressed& result);

}  // namespace weft
