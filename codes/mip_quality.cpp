#include "codes/mip_quality.h"

#include "codes/decoded_file.h"
#include "codes/description.h"
#include "material/channels.h"
#include "material/roles.h"
#include "quality/similarity.h"
#include "quality/visibility.h"

namespace weft::encoder {
namespace {

// `codes` is a row of all the file's channels.
ErrorSums row_errors(const Map& map, int first, const std::vector<bool>& measured,
                     const Visibility& visibility, const DecodedFile& file, int mip, int y,
                     const uint16_t* codes) {
  const Image& level = map.levels[mip];
  const size_t width = level.width();
  std::vector<uint16_t> source(level.row_samples());
  read_codes(level, &file.model().channels[first], y, source);
  std::vector<uint16_t> wanted(width);
  std::vector<uint16_t> got(width);
  ErrorSums errors;
  for (int c = 0; c < level.channels(); ++c) {
    if (!measured[first + c]) continue;
#pragma GCC unroll 4
    for (size_t x = 0; x < width; ++x) wanted[x] = source[x * map.channels.size() + c];
    file.copy_channel(first + c, codes, got);
    const std::span<const uint8_t> mask = visibility.mask(map.channels[c].role);
    errors.add(compare_row(wanted, got, mask.empty() ? mask : mask.subspan(y * width, width)));
  }
  return errors;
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

bool is_measured(const Map& map, int channel, const container::StoredChannel& stored) {
  // This spares the scan, which for any other channel ends almost at once.
  if (stored.storage == container::Storage::constant) return false;
  return !is_constant(map.levels[0], channel);
}

std::vector<bool> measured_channels(const Material& material, const container::Model& model) {
  std::vector<bool> measured;
  for (int m = 0; m < model.maps.count; ++m) {
    for (int c = 0; c < model.maps[m].channels; ++c)
      measured.push_back(is_measured(material.maps[m], c, model.channels[model.first_channel(m) + c]));
  }
  return measured;
}

MipQuality measure_mip(const Material& material, const DecodedFile& file, int mip) {
  const container::Model& model = file.model();
  const Visibility visibility(material, mip);
  const std::vector<bool> measured = measured_channels(material, model);
  // Kept by row, so that the order in which threads finish changes nothing.
  std::vector<std::vector<ErrorSums>> errors(model.maps.count, std::vector<ErrorSums>(model.mip_height(mip)));
  std::vector<Image> images = mip == 0 ? images_to_keep(material) : std::vector<Image>();
  file.for_each_row(mip, [&](int y, const uint16_t* codes) {
    for (int m = 0; m < model.maps.count; ++m) {
      errors[m][y] =
          row_errors(material.maps[m], model.first_channel(m), measured, visibility, file, mip, y, codes);
      if (mip == 0 && images[m].width() > 0) file.store_row(m, y, codes, images[m]);
    }
  });

  MipQuality quality;
  ErrorSums all;
  for (int m = 0; m < model.maps.count; ++m) {
    const Map& map = material.maps[m];
    ErrorSums pool;
    for (const ErrorSums& row : errors[m]) pool.add(row);
    all.add(pool);
    quality.map_psnr.push_back(pool.psnr());
    if (mip > 0) continue;
    quality.angular_errors.push_back(angular_error(map, images[m], mip, visibility.mask(Role::normal)));
    quality.flipped_shares.push_back(flipped_share(map, images[m], mip, visibility.mask(Role::opacity)));
  }
  quality.psnr = all.psnr();
  return quality;
}

MipQuality measure_mip(const Material& material, std::span<const uint8_t> file, int mip) {
  return measure_mip(material, DecodedFile(file), mip);
}

}  // namespace weft::encoder
