// A material's small pictures in one image. On the left is a thumbnail. Each column to its right has one
// region three times: from the source, from Weft and from BC7.
#pragma once

#include <array>

#include "pipeline/review/regions.h"

namespace weft {

// The channels that show as red, green and blue. kNoChannel is black.
using ShownChannels = std::array<int, 3>;
inline constexpr int kNoChannel = -1;

// All of a map but its alpha.
[[nodiscard]] ShownChannels main_channels(const container::Model& model, int map);
// The map that people know a material by.
[[nodiscard]] int cover_map(const container::Model& model);

class ContactSheet {
 public:
  using Versions = std::array<CodePlanes, 3>;  // Of at most kRegionSide a side.

  // `model` describes the material, and must outlive this.
  ContactSheet(const Material& material, const container::Model& model, int columns);

  // Whatever the source's opacity hides, or `mapped` leaves out, is blank in all three.
  void add_region(int column, const Versions& versions, TexelMask mapped, const ShownChannels& shown);
  [[nodiscard]] const Image& image() const { return image_; }

 private:
  struct Square {
    int x = 0;
    int y = 0;
    int side = 0;
  };

  // Enlarges the planes to fit the middle of `to`.
  void paint(const CodePlanes& planes, const CodePlanes& source, TexelMask mapped, const ShownChannels& shown,
             const Square& to);

  const container::Model& model_;
  Image image_;
};

}  // namespace weft
