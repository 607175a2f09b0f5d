// What the viewer says about memory.
#pragma once

#include "renderer.h"

namespace viewer {

[[nodiscard]] std::string title(Renderer& renderer, const View& view);

// Covers each mode that has been loaded.
[[nodiscard]] std::string text_report(const Gpu& gpu, const Renderer& renderer);
[[nodiscard]] std::string json_report(const Gpu& gpu, const Renderer& renderer, uint32_t frames);

[[nodiscard]] std::string json_string(std::string_view text);

}  // namespace viewer
