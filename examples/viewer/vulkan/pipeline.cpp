#include "vulkan/pipeline.h"

#include "scene/scene.h"

namespace viewer {
namespace {

VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, const Owned<VkShaderModule>& code) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stage,
          .module = code.get(),
          .pName = "main"};
}

constexpr VkVertexInputBindingDescription kVertexBinding{0, sizeof(Vertex), VK_VERTEX_INPUT_RATE_VERTEX};
constexpr VkVertexInputAttributeDescription kAttributes[] = {
    {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, position)},
    {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, normal)},
    {2, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, tangent)},
    {3, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, uvs)},
    {4, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, color)}};
constexpr VkPipelineVertexInputStateCreateInfo kVertexInput{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    .vertexBindingDescriptionCount = 1,
    .pVertexBindingDescriptions = &kVertexBinding,
    .vertexAttributeDescriptionCount = std::size(kAttributes),
    .pVertexAttributeDescriptions = kAttributes};
constexpr VkPipelineInputAssemblyStateCreateInfo kTriangles{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
constexpr VkPipelineViewportStateCreateInfo kOneViewport{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
constexpr VkPipelineRasterizationStateCreateInfo kFilled{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
constexpr VkPipelineMultisampleStateCreateInfo kOneSample{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
constexpr VkDynamicState kChanging[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                                        VK_DYNAMIC_STATE_CULL_MODE};
constexpr VkPipelineDynamicStateCreateInfo kDynamic{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
    .dynamicStateCount = std::size(kChanging),
    .pDynamicStates = kChanging};
constexpr VkPipelineRenderingCreateInfo kTargets{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                 .colorAttachmentCount = 1,
                                                 .pColorAttachmentFormats = &kColorFormat,
                                                 .depthAttachmentFormat = kDepthFormat};

}  // namespace

Pipeline::Pipeline(const Gpu& gpu, const Descriptors& descriptors, VkPipelineBindPoint point)
    : gpu_(gpu), point_(point) {
  std::vector<VkDescriptorSetLayoutBinding> bindings(descriptors.size());
  for (uint32_t i = 0; i < bindings.size(); ++i)
    bindings[i] = {i, descriptors[i].type, 1, VK_SHADER_STAGE_ALL};
  set_ = gpu.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                  {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                   .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                   .bindingCount = static_cast<uint32_t>(bindings.size()),
                   .pBindings = bindings.data()});
  VkDescriptorSetLayout set = set_.get();
  layout_ = gpu.make(
      vkCreatePipelineLayout, vkDestroyPipelineLayout,
      {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set});
}

Pipeline::Pipeline(const Gpu& gpu, const Descriptors& descriptors, const Spirv& compute)
    : Pipeline(gpu, descriptors, VK_PIPELINE_BIND_POINT_COMPUTE) {
  const Owned<VkShaderModule> code = load(compute);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, code),
                                         .layout = layout_.get()};
  VkPipeline made{};
  check(vkCreateComputePipelines(gpu.device.get(), VK_NULL_HANDLE, 1, &info, nullptr, &made),
        "building a pipeline");
  handle_ = gpu.own(made, vkDestroyPipeline);
}

Pipeline::Pipeline(const Gpu& gpu, const Descriptors& descriptors, const Spirv& vertex, const Spirv& fragment,
                   bool blends)
    : Pipeline(gpu, descriptors, VK_PIPELINE_BIND_POINT_GRAPHICS) {
  const Owned<VkShaderModule> codes[] = {load(vertex), load(fragment)};
  const VkPipelineShaderStageCreateInfo stages[] = {stage_of(VK_SHADER_STAGE_VERTEX_BIT, codes[0]),
                                                    stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, codes[1])};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = !blends,
      .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
  const VkPipelineColorBlendAttachmentState over{
      .blendEnable = blends,
      .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
      .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
      .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT |
                        VK_COLOR_COMPONENT_A_BIT};
  const VkPipelineColorBlendStateCreateInfo blending{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &over};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &kTargets,
                                          .stageCount = 2,
                                          .pStages = stages,
                                          .pVertexInputState = &kVertexInput,
                                          .pInputAssemblyState = &kTriangles,
                                          .pViewportState = &kOneViewport,
                                          .pRasterizationState = &kFilled,
                                          .pMultisampleState = &kOneSample,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &blending,
                                          .pDynamicState = &kDynamic,
                                          .layout = layout_.get()};
  VkPipeline made{};
  check(vkCreateGraphicsPipelines(gpu.device.get(), VK_NULL_HANDLE, 1, &info, nullptr, &made),
        "building a pipeline");
  handle_ = gpu.own(made, vkDestroyPipeline);
}

Owned<VkShaderModule> Pipeline::load(const Spirv& code) const {
  return gpu_.make(vkCreateShaderModule, vkDestroyShaderModule,
                   {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                    .codeSize = code.size() * sizeof(uint32_t),
                    .pCode = code.data()});
}

void Pipeline::bind(VkCommandBuffer commands, const Descriptors& descriptors) const {
  std::vector<VkWriteDescriptorSet> writes(descriptors.size());
  for (uint32_t i = 0; i < writes.size(); ++i) {
    writes[i] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                 .dstBinding = i,
                 .descriptorCount = 1,
                 .descriptorType = descriptors[i].type,
                 .pImageInfo = &descriptors[i].image,
                 .pBufferInfo = &descriptors[i].buffer};
  }
  vkCmdBindPipeline(commands, point_, handle_.get());
  gpu_.push_descriptors(commands, point_, layout_.get(), 0, static_cast<uint32_t>(writes.size()),
                        writes.data());
}

}  // namespace viewer
