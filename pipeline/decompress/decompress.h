#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/outputs.h"

namespace weft::gpu {
class Device;
}

namespace weft {

enum class OutputFormat { png, exr, dds };

struct DecompressRequest {
  std::filesystem::path file;
  std::filesystem::path folder;
  std::optional<int> mip = 0;          // Nothing means all. A DDS file has this mip and the smaller ones.
  std::optional<OutputFormat> format;  // By default EXR for a map whose source was float, else PNG.
  std::function<bool()> interrupted = [] { return false; };
  bool srgb_tags = true;  // Whether a DDS file of sRGB values says so.
  Replace replace = Replace::ours;
  gpu::Device* device = nullptr;  // Decodes images in place of the CPU. DDS does not use it.
};

struct Decompressed {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> warnings;
};

// Whether it is auto, cpu, or a GPU's name such as cuda:1.
[[nodiscard]] bool is_decoding_device(const std::string& name);
// Null for the CPU, which is done before a GPU could start. Throws, with the reason, if the GPU cannot be
// used.
[[nodiscard]] std::shared_ptr<gpu::Device> open_decoding_device(const std::string& name);

// Writes all of the images or none. Errors are std::runtime_error.
[[nodiscard]] Decompressed decompress(const DecompressRequest& request);

[[nodiscard]] std::string decompressed_json(const Decompressed& result);

}  // namespace weft
