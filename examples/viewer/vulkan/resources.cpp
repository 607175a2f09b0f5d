#include "vulkan/resources.h"

#include <algorithm>
#include <stdexcept>

namespace viewer {
namespace {

Owned<VkDeviceMemory> allocate(const Gpu& gpu, Account& account, const VkMemoryRequirements& needs,
                               Place place) {
  const VkMemoryPropertyFlags wanted =
      place == Place::device ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                             : VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(gpu.physical, &kinds);
  for (uint32_t type = 0; type < kinds.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) == 0 || (kinds.memoryTypes[type].propertyFlags & wanted) != wanted)
      continue;
    const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = type};
    VkDeviceMemory memory{};
    check(vkAllocateMemory(gpu.device.get(), &info, nullptr, &memory), "allocating memory");
    account.bytes += needs.size;
    account.peak = std::max(account.peak, account.bytes);
    return {memory, [device = gpu.device.get(), &account, size = needs.size](VkDeviceMemory old) {
              vkFreeMemory(device, old, nullptr);
              account.bytes -= size;
            }};
  }
  throw std::runtime_error("the device has no suitable kind of memory");
}

}  // namespace

Buffer::Buffer(const Gpu& gpu, Account& account, VkDeviceSize bytes, VkBufferUsageFlags usage, Place place)
    : size(std::max<VkDeviceSize>(bytes, 16)) {
  if ((usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) != 0 && size > gpu.properties.limits.maxStorageBufferRange)
    throw std::runtime_error("the device cannot bind a buffer of " + std::to_string(size) + " bytes");
  handle = gpu.make(vkCreateBuffer, vkDestroyBuffer,
                    {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(gpu.device.get(), handle.get(), &needs);
  memory = allocate(gpu, account, needs, place);
  check(vkBindBufferMemory(gpu.device.get(), handle.get(), memory.get(), 0), "binding memory");
  if (place == Place::device) return;
  check(vkMapMemory(gpu.device.get(), memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped), "mapping memory");
  std::fill_n(static_cast<std::byte*>(mapped), size, std::byte{});
}

Descriptor Buffer::storage() const { return {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {handle.get(), 0, size}}; }

Descriptor Buffer::uniform(VkDeviceSize offset, VkDeviceSize bytes) const {
  return {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, {handle.get(), offset, bytes}};
}

Buffer upload(const Gpu& gpu, Account& account, std::span<const std::byte> bytes, VkBufferUsageFlags usage) {
  const Buffer staging(gpu, account, bytes.size(), VK_BUFFER_USAGE_TRANSFER_SRC_BIT, Place::host);
  std::copy(bytes.begin(), bytes.end(), staging.items<std::byte>().begin());
  Buffer buffer(gpu, account, bytes.size(), usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT, Place::device);
  const VkBufferCopy all{0, 0, buffer.size};
  gpu.run([&](VkCommandBuffer commands) {
    vkCmdCopyBuffer(commands, staging.handle.get(), buffer.handle.get(), 1, &all);
  });
  return buffer;
}

Image::Image(const Gpu& gpu, Account& account, VkFormat format, VkExtent2D extent, uint32_t mips,
             VkImageUsageFlags usage)
    : size(extent), range{VK_IMAGE_ASPECT_COLOR_BIT, 0, mips, 0, 1} {
  const uint32_t limit = gpu.properties.limits.maxImageDimension2D;
  if (std::max(size.width, size.height) > limit)
    throw std::runtime_error("the device's images have at most " + std::to_string(limit) + " texels a side");
  if ((usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT) != 0)
    range.aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT;
  handle = gpu.make(vkCreateImage, vkDestroyImage,
                    {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                     .imageType = VK_IMAGE_TYPE_2D,
                     .format = format,
                     .extent = {size.width, size.height, 1},
                     .mipLevels = mips,
                     .arrayLayers = 1,
                     .samples = VK_SAMPLE_COUNT_1_BIT,
                     .usage = usage});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(gpu.device.get(), handle.get(), &needs);
  memory = allocate(gpu, account, needs, Place::device);
  check(vkBindImageMemory(gpu.device.get(), handle.get(), memory.get(), 0), "binding memory");
  view = gpu.make(vkCreateImageView, vkDestroyImageView,
                  {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                   .image = handle.get(),
                   .viewType = VK_IMAGE_VIEW_TYPE_2D,
                   .format = format,
                   .subresourceRange = range});
}

void Image::use_as(VkCommandBuffer commands, VkImageLayout next) {
  change_layout(commands, handle.get(), range, layout, next);
  layout = next;
}

Descriptor Image::sampled(VkSampler sampler) const {
  return {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
          {},
          {sampler, view.get(), VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}};
}

Descriptor Image::storage() const {
  return {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, {}, {VK_NULL_HANDLE, view.get(), VK_IMAGE_LAYOUT_GENERAL}};
}

void change_layout(VkCommandBuffer commands, VkImage image, const VkImageSubresourceRange& range,
                   VkImageLayout from, VkImageLayout to) {
  const VkImageMemoryBarrier transition{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .oldLayout = from,
      .newLayout = to,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = image,
      .subresourceRange = range};
  barrier(commands, &transition);
}

}  // namespace viewer
