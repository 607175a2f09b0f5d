// A pipeline with one set of descriptors, which are pushed when it is bound.
#pragma once

#include "vulkan/resources.h"

namespace viewer {

using Spirv = std::vector<uint32_t>;

inline constexpr VkFormat kColorFormat = VK_FORMAT_R16G16B16A16_SFLOAT;
inline constexpr VkFormat kDepthFormat = VK_FORMAT_D32_SFLOAT;

class Pipeline {
 public:
  // Of `descriptors`, these use only the types.
  Pipeline(const Gpu& gpu, const Descriptors& descriptors, const Spirv& compute);
  Pipeline(const Gpu& gpu, const Descriptors& descriptors, const Spirv& vertex, const Spirv& fragment,
           bool blends);

  void bind(VkCommandBuffer commands, const Descriptors& descriptors) const;

 private:
  Pipeline(const Gpu& gpu, const Descriptors& descriptors, VkPipelineBindPoint point);
  [[nodiscard]] Owned<VkShaderModule> load(const Spirv& code) const;

  const Gpu& gpu_;
  VkPipelineBindPoint point_;
  Owned<VkDescriptorSetLayout> set_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> handle_;
};

}  // namespace viewer
