// A Vulkan device with one queue. To stay short, the viewer waits for each submission to end.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace viewer {

// Throws unless the call succeeded.
void check(VkResult result, const char* action);

// Orders everything before it against everything after it.
void barrier(VkCommandBuffer commands, const VkImageMemoryBarrier* transition = nullptr);

// How many warnings and errors the validation layers have printed.
[[nodiscard]] int validation_messages();

// Calls one of Vulkan's functions that fill an array.
template <class Item, class List, class... Arguments>
[[nodiscard]] std::vector<Item> listed(List list, Arguments... arguments) {
  uint32_t count = 0;
  list(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  list(arguments..., &count, items.data());
  return items;
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

class Gpu {
 public:
  // `window_extensions` is empty for a device that presents nothing.
  Gpu(std::vector<const char*> window_extensions, bool validate);

  template <class Info, class Handle>
  [[nodiscard]] Owned<Handle> make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                                      Handle*),
                                   void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                                   const std::type_identity_t<Info>& info) const {
    Handle handle{};
    check(create(device.get(), &info, nullptr, &handle), "creating an object");
    return own(handle, destroy);
  }

  template <class Handle>
  [[nodiscard]] Owned<Handle> own(Handle handle,
                                  void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) const {
    return {handle, [owner = device.get(), destroy](Handle old) { destroy(owner, old, nullptr); }};
  }

  // Records commands, runs them and waits.
  void run(const std::function<void(VkCommandBuffer)>& record) const;

  Owned<VkInstance> instance;
  Owned<VkDebugUtilsMessengerEXT> messenger;
  VkPhysicalDevice physical{};
  VkPhysicalDeviceProperties properties{};
  Owned<VkDevice> device;
  uint32_t family = 0;
  VkQueue queue{};
  PFN_vkCmdPushDescriptorSetKHR push_descriptors = nullptr;

 private:
  void create_instance(std::vector<const char*> extensions, bool validate);
  void choose_device();
  void create_device(bool presents);

  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_{};
};

}  // namespace viewer
