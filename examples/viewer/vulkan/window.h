// A window, whose mouse and keys change a view.
#pragma once

#include "renderer.h"

struct GLFWwindow;

namespace viewer {

class Window {
 public:
  explicit Window(const View& view);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  [[nodiscard]] static std::vector<const char*> vulkan_extensions();

  // Until the window is closed. Returns how many frames it drew.
  uint32_t run(const Gpu& gpu, Renderer& renderer);

 private:
  void on_key(int key, int modifiers);
  void on_move(glm::vec2 cursor);
  bool draw(Renderer& renderer);

  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> handle_;
  View view_;
  std::optional<View> last_drawn_;
  glm::vec2 cursor_{};
  bool must_show_ = false;
};

}  // namespace viewer
