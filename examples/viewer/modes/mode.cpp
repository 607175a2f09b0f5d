#include "modes/mode.h"

namespace viewer {

Context::Context(const Gpu& device, const Scene& model)
    : gpu(device),
      scene(model),
      stand_in_(gpu, other_memory, VK_FORMAT_R8G8B8A8_UNORM, {1, 1}, 1, kTextureUsage) {
  gpu.run([&](VkCommandBuffer commands) {
    stand_in_.use_as(commands, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  });
  constexpr std::array kAddressing{VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
                                   VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
  for (const Wrap across : {kRepeat, kMirror, kClamp}) {
    for (const Wrap down : {kRepeat, kMirror, kClamp}) {
      samplers_[across][down] = gpu.make(vkCreateSampler, vkDestroySampler,
                                         {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                          .magFilter = VK_FILTER_LINEAR,
                                          .minFilter = VK_FILTER_LINEAR,
                                          .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                          .addressModeU = kAddressing[across],
                                          .addressModeV = kAddressing[down],
                                          .maxLod = VK_LOD_CLAMP_NONE});
    }
  }
}

Descriptor Context::texture(const Image* image, std::array<Wrap, 2> wrap) const {
  return (image != nullptr ? *image : stand_in_).sampled(samplers_[wrap[0]][wrap[1]].get());
}

Buffer Context::upload_files(Account& account) const {
  std::vector<std::byte> bytes;
  for (const WeftFile& file : scene.files) file.append_gpu_buffer(&bytes);
  return upload(gpu, account, bytes, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
}

}  // namespace viewer
