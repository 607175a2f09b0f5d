// Buffers and images. Each has an allocation of its own, whose size is charged to an account.
#pragma once

#include <span>

#include "vulkan/gpu.h"

namespace viewer {

// The sizes that were given to vkAllocateMemory. It must outlive what is charged to it.
struct Account {
  VkDeviceSize bytes = 0;
  VkDeviceSize peak = 0;
};

struct Descriptor {
  VkDescriptorType type{};
  VkDescriptorBufferInfo buffer{};
  VkDescriptorImageInfo image{};
};
using Descriptors = std::vector<Descriptor>;  // In the order of their bindings.

enum class Place { device, host };

struct Buffer {
  Buffer(const Gpu& gpu, Account& account, VkDeviceSize bytes, VkBufferUsageFlags usage, Place place);

  // Only for a buffer on the host.
  template <class Item>
  [[nodiscard]] std::span<Item> items() const {
    return {static_cast<Item*>(mapped), size / sizeof(Item)};
  }
  [[nodiscard]] Descriptor storage() const;
  [[nodiscard]] Descriptor uniform(VkDeviceSize offset, VkDeviceSize bytes) const;

  VkDeviceSize size;
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> handle;
  void* mapped = nullptr;
};

// A buffer on the device that holds these bytes.
[[nodiscard]] Buffer upload(const Gpu& gpu, Account& account, std::span<const std::byte> bytes,
                            VkBufferUsageFlags usage);

inline constexpr VkImageUsageFlags kTextureUsage =
    VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

struct Image {
  Image(const Gpu& gpu, Account& account, VkFormat format, VkExtent2D extent, uint32_t mips,
        VkImageUsageFlags usage);

  // Moves every mip to a layout, behind a barrier.
  void use_as(VkCommandBuffer commands, VkImageLayout next);
  [[nodiscard]] Descriptor sampled(VkSampler sampler) const;
  [[nodiscard]] Descriptor storage() const;

  VkExtent2D size;
  VkImageSubresourceRange range;
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  Owned<VkDeviceMemory> memory;
  Owned<VkImage> handle;
  Owned<VkImageView> view;
};

void change_layout(VkCommandBuffer commands, VkImage image, const VkImageSubresourceRange& range,
                   VkImageLayout from, VkImageLayout to);

}  // namespace viewer
