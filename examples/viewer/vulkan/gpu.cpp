#include "vulkan/gpu.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <stdexcept>

namespace viewer {
namespace {

std::atomic<int> message_count;

VkBool32 print_message(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                       const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
  std::fprintf(stderr, "%s\n", data->pMessage);
  ++message_count;
  return VK_FALSE;
}

template <class Function>
Function instance_function(VkInstance instance, const char* name) {
  return reinterpret_cast<Function>(vkGetInstanceProcAddr(instance, name));
}

bool draws_and_computes(const VkQueueFamilyProperties& family) {
  return (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0 && (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
}

bool is_suitable(VkPhysicalDevice device, const VkPhysicalDeviceProperties& properties) {
  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(device, &features);
  const auto extensions =
      listed<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, device, nullptr);
  const auto pushes = [](const VkExtensionProperties& extension) {
    return std::string_view(extension.extensionName) == VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
  };
  return properties.apiVersion >= VK_API_VERSION_1_3 && features.textureCompressionBC &&
         features.fragmentStoresAndAtomics && std::any_of(extensions.begin(), extensions.end(), pushes);
}

}  // namespace

void check(VkResult result, const char* action) {
  if (result >= VK_SUCCESS) return;
  const bool full = result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY;
  throw std::runtime_error(
      (full ? "Vulkan ran out of memory" : "Vulkan gave error " + std::to_string(result)) + " while " +
      action);
}

void barrier(VkCommandBuffer commands, const VkImageMemoryBarrier* transition) {
  const VkMemoryBarrier memory{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0,
                       nullptr, transition != nullptr ? 1 : 0, transition);
}

int validation_messages() { return message_count; }

Gpu::Gpu(std::vector<const char*> window_extensions, bool validate) {
  const bool presents = !window_extensions.empty();
  create_instance(std::move(window_extensions), validate);
  choose_device();
  create_device(presents);
  pool_ = make(vkCreateCommandPool, vkDestroyCommandPool,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                .queueFamilyIndex = family});
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device.get(), &info, &commands_), "allocating a command buffer");
}

void Gpu::create_instance(std::vector<const char*> extensions, bool validate) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const auto hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT checks{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                       .enabledValidationFeatureCount = 1,
                                       .pEnabledValidationFeatures = &hazards};
  if (validate) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = validate ? &checks : nullptr,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = validate ? 1U : 0U,
                                  .ppEnabledLayerNames = &layer,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  VkInstance made{};
  const VkResult result = vkCreateInstance(&info, nullptr, &made);
  if (result == VK_ERROR_LAYER_NOT_PRESENT) throw std::runtime_error("install Vulkan's validation layers");
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) throw std::runtime_error("install a Vulkan driver");
  check(result, "starting");
  instance = {made, [](VkInstance old) { vkDestroyInstance(old, nullptr); }};
  if (!validate) return;

  const VkDebugUtilsMessengerCreateInfoEXT wanted{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity =
          VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType =
          VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = print_message};
  const auto create =
      instance_function<PFN_vkCreateDebugUtilsMessengerEXT>(made, "vkCreateDebugUtilsMessengerEXT");
  const auto destroy =
      instance_function<PFN_vkDestroyDebugUtilsMessengerEXT>(made, "vkDestroyDebugUtilsMessengerEXT");
  VkDebugUtilsMessengerEXT listener{};
  check(create(made, &wanted, nullptr, &listener), "starting validation");
  messenger = {listener, [=](VkDebugUtilsMessengerEXT old) { destroy(made, old, nullptr); }};
}

void Gpu::choose_device() {
  int best = -1;
  for (VkPhysicalDevice candidate : listed<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance.get())) {
    VkPhysicalDeviceProperties about;
    vkGetPhysicalDeviceProperties(candidate, &about);
    const int rank = (about.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 1 : 0) +
                     (about.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU ? 1 : 0);
    const auto families =
        listed<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, candidate);
    const auto found = std::find_if(families.begin(), families.end(), draws_and_computes);
    if (rank <= best || found == families.end() || !is_suitable(candidate, about)) continue;
    best = rank;
    physical = candidate;
    properties = about;
    family = static_cast<uint32_t>(found - families.begin());
  }
  if (best < 0) throw std::runtime_error("no device has Vulkan 1.3, BC textures and VK_KHR_push_descriptor");
}

void Gpu::create_device(bool presents) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = family,
                                       .queueCount = 1,
                                       .pQueuePriorities = &priority};
  const VkPhysicalDeviceFeatures features{.textureCompressionBC = VK_TRUE,
                                          .fragmentStoresAndAtomics = VK_TRUE};
  // The dot product is the one feature that Weft's generated code needs.
  const VkPhysicalDeviceVulkan13Features newer{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                               .dynamicRendering = VK_TRUE,
                                               .shaderIntegerDotProduct = VK_TRUE};
  const char* extensions[] = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, VK_KHR_SWAPCHAIN_EXTENSION_NAME};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &newer,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues,
                                .enabledExtensionCount = presents ? 2U : 1U,
                                .ppEnabledExtensionNames = extensions,
                                .pEnabledFeatures = &features};
  VkDevice made{};
  check(vkCreateDevice(physical, &info, nullptr, &made), "opening the device");
  device = {made, [](VkDevice old) { vkDestroyDevice(old, nullptr); }};
  vkGetDeviceQueue(made, family, 0, &queue);
  push_descriptors =
      reinterpret_cast<PFN_vkCmdPushDescriptorSetKHR>(vkGetDeviceProcAddr(made, "vkCmdPushDescriptorSetKHR"));
}

void Gpu::run(const std::function<void(VkCommandBuffer)>& record) const {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(commands_, &begin), "recording commands");
  record(commands_);
  barrier(commands_);
  check(vkEndCommandBuffer(commands_), "recording commands");
  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE), "submitting commands");
  check(vkQueueWaitIdle(queue), "running commands");
}

}  // namespace viewer
