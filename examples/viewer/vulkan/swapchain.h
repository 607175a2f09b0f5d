// Shows pictures on a window's surface.
#pragma once

#include "vulkan/resources.h"

namespace viewer {

class Swapchain {
 public:
  Swapchain(const Gpu& gpu, Owned<VkSurfaceKHR> surface);

  // False if the window has changed, and the picture must be shown again.
  bool show(const Image& picture);

 private:
  void create(VkExtent2D size);

  const Gpu& gpu_;
  Owned<VkSurfaceKHR> surface_;
  Owned<VkFence> acquired_;
  Owned<VkSwapchainKHR> handle_;
  std::vector<VkImage> images_;
  VkExtent2D asked_{};
  VkExtent2D size_{};
};

}  // namespace viewer
