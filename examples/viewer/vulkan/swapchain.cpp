#include "vulkan/swapchain.h"

#include <algorithm>
#include <stdexcept>

namespace viewer {

Swapchain::Swapchain(const Gpu& gpu, Owned<VkSurfaceKHR> surface)
    : gpu_(gpu),
      surface_(std::move(surface)),
      acquired_(gpu.make(vkCreateFence, vkDestroyFence, {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO})) {
  VkBool32 supported = VK_FALSE;
  vkGetPhysicalDeviceSurfaceSupportKHR(gpu.physical, gpu.family, surface_.get(), &supported);
  if (!supported) throw std::runtime_error("the device cannot draw to this display; write a picture with -o");
}

void Swapchain::create(VkExtent2D size) {
  handle_.reset();
  VkSurfaceCapabilitiesKHR limits;
  check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu_.physical, surface_.get(), &limits),
        "measuring the window");
  asked_ = size;
  size_ = {std::clamp(size.width, limits.minImageExtent.width, limits.maxImageExtent.width),
           std::clamp(size.height, limits.minImageExtent.height, limits.maxImageExtent.height)};
  // The picture is sRGB already, so the format must not encode it again.
  const auto formats =
      listed<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, gpu_.physical, surface_.get());
  const auto format = std::find_if(formats.begin(), formats.end(), [](const VkSurfaceFormatKHR& each) {
    return each.format == VK_FORMAT_B8G8R8A8_UNORM || each.format == VK_FORMAT_R8G8B8A8_UNORM;
  });
  if (format == formats.end())
    throw std::runtime_error("the display has no 8-bit format; write a picture with -o");
  handle_ = gpu_.make(vkCreateSwapchainKHR, vkDestroySwapchainKHR,
                      {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                       .surface = surface_.get(),
                       .minImageCount = limits.minImageCount,
                       .imageFormat = format->format,
                       .imageColorSpace = format->colorSpace,
                       .imageExtent = size_,
                       .imageArrayLayers = 1,
                       .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                       .preTransform = limits.currentTransform,
                       .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                       .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                       .clipped = VK_TRUE});
  images_ = listed<VkImage>(vkGetSwapchainImagesKHR, gpu_.device.get(), handle_.get());
}

bool Swapchain::show(const Image& picture) {
  if (handle_ == nullptr || picture.size.width != asked_.width || picture.size.height != asked_.height)
    create(picture.size);
  VkDevice device = gpu_.device.get();
  VkSwapchainKHR chain = handle_.get();
  VkFence fence = acquired_.get();
  uint32_t index = 0;
  VkResult result = vkAcquireNextImageKHR(device, chain, UINT64_MAX, VK_NULL_HANDLE, fence, &index);
  if (result >= VK_SUCCESS) {
    check(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX), "waiting for the window");
    check(vkResetFences(device, 1, &fence), "waiting for the window");
    VkImage image = images_[index];
    const auto corner = [](VkExtent2D size) {
      return VkOffset3D{static_cast<int>(size.width), static_cast<int>(size.height), 1};
    };
    const VkImageSubresourceLayers top{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageBlit all{top, {{}, corner(picture.size)}, top, {{}, corner(size_)}};
    gpu_.run([&](VkCommandBuffer commands) {
      constexpr auto kTarget = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
      change_layout(commands, image, picture.range, VK_IMAGE_LAYOUT_UNDEFINED, kTarget);
      vkCmdBlitImage(commands, picture.handle.get(), picture.layout, image, kTarget, 1, &all,
                     VK_FILTER_NEAREST);
      change_layout(commands, image, picture.range, kTarget, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    });
    const VkPresentInfoKHR present{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                   .swapchainCount = 1,
                                   .pSwapchains = &chain,
                                   .pImageIndices = &index};
    result = vkQueuePresentKHR(gpu_.queue, &present);
    check(vkQueueWaitIdle(gpu_.queue), "showing the picture");
  }
  if (result == VK_ERROR_OUT_OF_DATE_KHR) {
    handle_.reset();
    return false;
  }
  check(result, "showing the picture");
  return true;
}

}  // namespace viewer
