// A shape: the grids' fields and the layers' widths. docs/format.md defines every term used here.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::container {

inline constexpr int kMaxPlanes = 4;
inline constexpr int kMaxFineBytes = 48;
inline constexpr int kMaxFineFields = 128;
inline constexpr int kMaxTiledPlanes = 48;
inline constexpr int kMaxTiledFields = 144;
inline constexpr int kMaxFeatures = 128;
inline constexpr int kMaxHiddenLayers = 3;
inline constexpr int kMaxUnits = 128;
inline constexpr int kUnitMultiple = 8;
inline constexpr int kMaxLayers = kMaxHiddenLayers + 2;

inline constexpr int kCellSide = 4;
inline constexpr int kCorners = 4;
inline constexpr int kMaxTierMips = 3;
inline constexpr int kPositions = 21;

// A list with a fixed capacity: reading a file allocates nothing.
template <class T, int Capacity>
struct List {
  std::array<T, Capacity> items{};
  int count = 0;

  constexpr void push(const T& item) { items[count++] = item; }
  [[nodiscard]] constexpr const T& operator[](int index) const { return items[index]; }
  [[nodiscard]] constexpr T& operator[](int index) { return items[index]; }
  [[nodiscard]] constexpr const T* begin() const { return items.data(); }
  [[nodiscard]] constexpr const T* end() const { return items.data() + count; }
  bool operator==(const List& other) const { return count == other.count && items == other.items; }
};

[[nodiscard]] constexpr int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

struct Slot {
  int shift = 0;
  int bits = 0;

  [[nodiscard]] constexpr int top() const { return (1 << bits) - 1; }
  // Stretches an interpolated field over 8 bits.
  [[nodiscard]] constexpr int stretch() const { return 255 / top(); }
};

struct PlaneShape {
  uint8_t bytes = 0;
  uint8_t slots = 0;  // Fields in each byte, from its lowest bits up: 8, 4+4, 3+3+2 or 2+2+2+2.

  [[nodiscard]] constexpr Slot slot(int index) const {
    const int bits = slots == 1 ? 8 : 6 - slots;
    return {index * bits, std::min(bits, 8 - index * bits)};
  }
  bool operator==(const PlaneShape& other) const { return bytes == other.bytes && slots == other.slots; }
};

struct Field {
  int plane = 0;
  int byte = 0;
  Slot slot;
  int first_column = 0;   // The synthesis column of this field in corner 0,
  int corner_stride = 0;  // and the step to the next corner's.
};

struct GridShape : List<PlaneShape, kMaxTiledPlanes> {
  [[nodiscard]] constexpr int bytes() const {
    int sum = 0;
    for (const PlaneShape& plane : *this) sum += plane.bytes;
    return sum;
  }
  [[nodiscard]] constexpr int fields() const {
    int sum = 0;
    for (const PlaneShape& plane : *this) sum += plane.bytes * plane.slots;
    return sum;
  }
  // Calls visit(index, field) in the format's order: by plane, then slot, then byte.
  template <class Visit>
  constexpr void for_each_field(Visit&& visit) const {
    int index = 0;
    for (int p = 0; p < count; ++p) {
      for (int s = 0; s < items[p].slots; ++s) {
        const int slot_column = kCorners * index;
        for (int b = 0; b < items[p].bytes; ++b) {
          visit(index++, Field{p, b, items[p].slot(s), slot_column + b, items[p].bytes});
        }
      }
    }
  }
};

// Their names in 0.1.0.
using Grid = GridShape;
using Plane = PlaneShape;

enum class LayerKind : uint8_t { synthesis, hidden, output };

// A texel's activations form one row: the features, then each hidden layer's units.
struct LayerShape {
  LayerKind kind = LayerKind::hidden;
  int rows = 0;
  int columns = 0;       // A multiple of 4.
  int matrices = 1;      // One, or one for each position.
  int bias_sets = 1;     // Likewise.
  int first_input = 0;   // In the activation row. Synthesis reads fields instead.
  int first_output = 0;  // In the activation row, but for the output layer.
};

struct Shape {
  GridShape fine;
  GridShape coarse;
  int synthesis = 0;  // Features made by synthesis; 0 in the uniform family.
  List<int, kMaxHiddenLayers> hidden;
  // Format 2: the fine planes are of one byte, and each tile holds only as many as its class says.
  bool tiled = false;
  // A tiled shape whose synthesis only interpolates, and is not stored. See blended.h.
  bool blended = false;

  // A tiled shape with that many fine planes, for which one shader serves all.
  [[nodiscard]] Shape with_planes(int planes) const;
  [[nodiscard]] constexpr bool uniform() const { return synthesis == 0; }
  [[nodiscard]] constexpr int first_coarse_feature() const { return uniform() ? fine.fields() : synthesis; }
  [[nodiscard]] constexpr int features() const { return first_coarse_feature() + coarse.fields(); }
  [[nodiscard]] constexpr int padded_features() const { return round_up(features(), 4); }
  // As textures, a tiled grid's planes are one.
  [[nodiscard]] constexpr int fine_textures() const { return tiled ? 1 : fine.count; }
  [[nodiscard]] List<LayerShape, kMaxLayers> layers(int outputs) const;
  [[nodiscard]] int multiply_adds(int outputs) const;
  // Null, or the limit of the format that this shape breaks.
  [[nodiscard]] const char* problem() const;
  bool operator==(const Shape& other) const {
    return fine == other.fine && coarse == other.coarse && synthesis == other.synthesis &&
           hidden == other.hidden && tiled == other.tiled && blended == other.blended;
  }
};

inline constexpr int kMaxActivations = kMaxFeatures + kMaxHiddenLayers * kMaxUnits;

// One of a cell's texels. `depth` counts mips from the tier's first.
struct Position {
  int depth = 0;
  int x = 0;
  int y = 0;

  [[nodiscard]] static constexpr int first(int depth) { return depth == 0 ? 0 : depth == 1 ? 16 : 20; }
  [[nodiscard]] static constexpr Position of(int index) {
    const int depth = index < first(1) ? 0 : index < first(2) ? 1 : 2;
    const int place = index - first(depth);
    return {depth, place & ((kCellSide >> depth) - 1), place >> (2 - depth)};
  }
  [[nodiscard]] constexpr int index() const { return first(depth) + y * (kCellSide >> depth) + x; }
  // The texel's centre, in eighths of its cell.
  [[nodiscard]] constexpr int centre_x() const { return (2 * x + 1) << depth; }
  [[nodiscard]] constexpr int centre_y() const { return (2 * y + 1) << depth; }
};

}  // namespace weft::container
