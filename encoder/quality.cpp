#include "encoder/quality.h"

#include <atomic>
#include <cmath>

#include "encoder/decoded_file.h"
#include "encoder/description.h"
#include "encoder/visibility.h"

namespace weft::encoder {
namespace {

// Integers, so that the order in which threads finish changes nothing.
struct ChannelError {
  std::atomic<uint64_t> squares{0};
  std::atomic<uint64_t> samples{0};
};

struct Pool {
  double squares = 0;
  double samples = 0;

  void add(const ChannelError& error) {
    squares += static_cast<double>(error.squares);
    samples += static_cast<double>(error.samples);
  }
  [[nodiscard]] double psnr() const {
    return -10 *
           std::log10(std::max(
               1e-10, samples == 0 ? 0 : squares / samples / container::kCodeMax / container::kCodeMax));
  }
};

bool varies(const Image& image, int channel) {
  const size_t bytes = sample_bytes(image.type());
  const std::span<const std::byte> samples = image.bytes().subspan(channel * bytes);
  for (size_t i = 0; i < samples.size(); i += bytes * image.channels()) {
    if (std::memcmp(&samples[i], samples.data(), bytes) != 0) return true;
  }
  return false;
}

}  // namespace

MipQuality measure_mip(const Material& material, std::span<const uint8_t> file, int mip) {
  const DecodedFile decoded(file);
  const container::Model& model = decoded.model();
  const Visibility visibility(material, mip);
  std::array<ChannelError, container::kMaxChannels> errors;
  decoded.for_each_row(mip, [&](int y, const uint16_t* got) {
    std::vector<uint16_t> wanted(static_cast<size_t>(model.mip_width(mip)) * container::kMaxMapChannels);
    for (int m = 0; m < model.maps.count; ++m) {
      const Image& level = material.maps[m].levels[mip];
      const int first = model.first_channel(m);
      read_codes(level, &model.channels[first], y, wanted);
      for (int c = 0; c < level.channels(); ++c) {
        uint64_t squares = 0;
        uint64_t samples = 0;
        for (int x = 0; x < level.width(); ++x) {
          if (!visibility.matters(material.maps[m].channels[c].role, x, y)) continue;
          const uint16_t code = got[x * model.channels.count + first + c];
          const int64_t error =
              (level.type() == SampleType::u8 ? 257 * container::code_to_8_bits(code) : code) -
              wanted[x * level.channels() + c];
          squares += error * error;
          ++samples;
        }
        errors[first + c].squares += squares;
        errors[first + c].samples += samples;
      }
    }
  });

  MipQuality quality;
  Pool all;
  for (int m = 0; m < model.maps.count; ++m) {
    Pool map;
    for (int c = 0; c < model.maps[m].channels; ++c) {
      if (!varies(material.maps[m].levels[0], c)) continue;
      map.add(errors[model.first_channel(m) + c]);
      all.add(errors[model.first_channel(m) + c]);
    }
    quality.map_psnr.push_back(map.psnr());
  }
  quality.psnr = all.psnr();
  return quality;
}

}  // namespace weft::encoder
