#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft {

enum class SampleType : uint8_t { u8, u16, f32 };

[[nodiscard]] constexpr size_t sample_bytes(SampleType type) {
  return type == SampleType::u8 ? 1 : type == SampleType::u16 ? 2 : 4;
}

// Interleaved texels, top row first. Samples keep their source's type, because a large material
// held as floats would not fit in memory beside the trainer.
class Image {
 public:
  Image() = default;
  // Every sample starts at zero.
  Image(int width, int height, int channels, SampleType type);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] SampleType type() const { return type_; }
  [[nodiscard]] size_t row_samples() const { return static_cast<size_t>(width_) * channels_; }

  [[nodiscard]] std::span<std::byte> bytes() { return bytes_; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  // Integer samples read as 0 to 1. Writing one clamps it, and halves round up.
  [[nodiscard]] float at(int x, int y, int channel) const;
  void set(int x, int y, int channel, float value);
  // `values` holds row_samples() floats.
  void read_row(int y, std::span<float> values) const;
  void write_row(int y, std::span<const float> values);

  bool operator==(const Image&) const = default;

 private:
  void read(size_t first, std::span<float> values) const;
  void write(size_t first, std::span<const float> values);

  int width_ = 0;
  int height_ = 0;
  int channels_ = 0;
  SampleType type_ = SampleType::u8;
  std::vector<std::byte> bytes_;
};

}  // namespace weft
