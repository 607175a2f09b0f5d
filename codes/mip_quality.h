// Quality, always from decoding a written file.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/container/model.h"
#include "quality/metrics.h"

namespace weft::encoder {

class DecodedFile;

// PSNR is of stored values on a 0 to 1 scale, at the source's precision, with squared error pooled
// over the channels that are not constant in mip 0. Texels that the material discards do not count.
struct MipQuality {
  double psnr = 0;
  std::vector<double> map_psnr;
  // One for each map at mip 0, and none below it.
  std::vector<std::optional<AngularError>> angular_errors;
  std::vector<std::optional<double>> flipped_shares;
};

// `file` has the material's size, maps and constants.
[[nodiscard]] MipQuality measure_mip(const Material& material, const DecodedFile& file, int mip);
// Verifies the file first, so it is for a single mip.
[[nodiscard]] MipQuality measure_mip(const Material& material, std::span<const uint8_t> file, int mip);

// Whether that channel of the map, which a file holds as `stored`, counts in the PSNR.
[[nodiscard]] bool is_measured(const Map& map, int channel, const container::StoredChannel& stored);
// The same for each of the model's channels.
[[nodiscard]] std::vector<bool> measured_channels(const Material& material, const container::Model& model);

}  // namespace weft::encoder
