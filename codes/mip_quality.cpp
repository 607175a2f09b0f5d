#include "codes/mip_quality.h"

#include <atomic>

#include "codes/decoded_file.h"
#include "codes/description.h"
#include "material/channels.h"
#include "material/roles.h"
#include "quality/visibility.h"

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
    return weft::psnr(samples == 0 ? 0 : squares / samples / container::kCodeMax / container::kCodeMax);
  }
};

// `got` points at the map's first channel in a row of all the file's channels.
void add_row(const Map& map, int mip, int y, const container::Model& model, int first, const uint16_t* got,
             const Visibility& visibility, ChannelError* errors) {
  const Image& level = map.levels[mip];
  std::vector<uint16_t> wanted(level.row_samples());
  read_codes(level, &model.channels[first], y, wanted);
  for (int c = 0; c < level.channels(); ++c) {
    uint64_t squares = 0;
    uint64_t samples = 0;
    for (int x = 0; x < level.width(); ++x) {
      if (!visibility.matters(map.channels[c].role, x, y)) continue;
      const uint16_t code = got[x * model.channels.count + c];
      const int64_t error = (level.type() == SampleType::u8 ? 257 * container::code_to_8_bits(code) : code) -
                            wanted[x * level.channels() + c];
      squares += error * error;
      ++samples;
    }
    errors[c].squares += squares;
    errors[c].samples += samples;
  }
}

// For the maps that have more measures than PSNR. The others' images are empty.
std::vector<Image> images_to_keep(const Material& material) {
  std::vector<Image> images;
  for (const Map& map : material.maps) {
    const Image& top = map.levels[0];
    const bool needed = map.alpha_cutoff || has_role(map.channels, Role::normal);
    images.push_back(needed ? Image(top.width(), top.height(), top.channels(), top.type()) : Image());
  }
  return images;
}

}  // namespace

bool is_measured(const Map& map, int channel, const container::Channel& stored) {
  // This spares the scan, which for any other channel ends almost at once.
  if (stored.storage == container::Storage::constant) return false;
  return !is_constant(map.levels[0], channel);
}

MipQuality measure_mip(const Material& material, const DecodedFile& file, int mip) {
  const container::Model& model = file.model();
  const Visibility visibility(material, mip);
  std::array<ChannelError, container::kMaxChannels> errors;
  std::vector<Image> images = mip == 0 ? images_to_keep(material) : std::vector<Image>();
  file.for_each_row(mip, [&](int y, const uint16_t* got) {
    for (int m = 0; m < model.maps.count; ++m) {
      const int first = model.first_channel(m);
      add_row(material.maps[m], mip, y, model, first, got + first, visibility, &errors[first]);
      if (mip == 0 && images[m].width() > 0) file.store_row(m, y, got, images[m]);
    }
  });

  MipQuality quality;
  Pool all;
  for (int m = 0; m < model.maps.count; ++m) {
    const Map& map = material.maps[m];
    Pool pool;
    for (int c = 0, first = model.first_channel(m); c < model.maps[m].channels; ++c) {
      if (!is_measured(map, c, model.channels[first + c])) continue;
      pool.add(errors[first + c]);
      all.add(errors[first + c]);
    }
    quality.map_psnr.push_back(pool.psnr());
    if (mip > 0) continue;
    quality.angular_errors.push_back(angular_error(map, images[m]));
    quality.flipped_shares.push_back(flipped_share(map, images[m]));
  }
  quality.psnr = all.psnr();
  return quality;
}

MipQuality measure_mip(const Material& material, std::span<const uint8_t> file, int mip) {
  return measure_mip(material, DecodedFile(file), mip);
}

}  // namespace weft::encoder
