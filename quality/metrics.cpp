#include "quality/metrics.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "material/normals.h"
#include "material/roles.h"

namespace weft {
namespace {

// One result for each row, so that the caller can add them in a fixed order.
template <class Result, class Compare>
std::vector<Result> compare_rows(const Image& reference, const Image& decoded, const Result& start,
                                 Compare compare) {
  if (reference.width() != decoded.width() || reference.height() != decoded.height() ||
      reference.channels() != decoded.channels()) {
    throw std::invalid_argument("cannot compare images of different sizes or channels");
  }
  std::vector<Result> results(reference.height());
  tbb::parallel_for(0, reference.height(), [&](int y) {
    std::vector<float> want(reference.row_samples());
    std::vector<float> got(want.size());
    reference.read_row(y, want);
    decoded.read_row(y, got);
    Result result = start;
    for (size_t i = 0; i < want.size(); i += reference.channels()) compare(&want[i], &got[i], result);
    results[y] = std::move(result);
  });
  return results;
}

double texel_count(const Image& image) { return static_cast<double>(image.width()) * image.height(); }

}  // namespace

double degrees_between(const std::array<double, 3>& a, const std::array<double, 3>& b) {
  const double x = a[1] * b[2] - a[2] * b[1];
  const double y = a[2] * b[0] - a[0] * b[2];
  const double z = a[0] * b[1] - a[1] * b[0];
  const double radians =
      std::atan2(std::sqrt(x * x + y * y + z * z), a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
  // Rounding hides the last place, in which CPUs differ.
  return static_cast<float>(radians * 180 / std::numbers::pi);
}

std::vector<double> mean_squared_errors(const Image& reference, const Image& decoded) {
  std::vector<double> errors(reference.channels());
  const auto add_texel = [](const float* want, const float* got, std::vector<double>& sums) {
    for (size_t c = 0; c < sums.size(); ++c) {
      const double error = static_cast<double>(want[c]) - got[c];
      sums[c] += error * error;
    }
  };
  for (const std::vector<double>& row : compare_rows(reference, decoded, errors, add_texel)) {
    for (size_t c = 0; c < errors.size(); ++c) errors[c] += row[c] / texel_count(reference);
  }
  return errors;
}

double psnr(double mean_squared_error) {
  return mean_squared_error <= 0 ? kMaxPsnr : std::min(-10 * std::log10(mean_squared_error), kMaxPsnr);
}

std::optional<AngularError> angular_error(const Map& map, const Image& decoded, int mip) {
  const std::vector<int> normal = channels_with(map.channels, Role::normal);
  if (!forms_normal(normal)) return std::nullopt;
  const double texels = texel_count(decoded);
  const auto add_texel = [&](const float* want, const float* got, AngularError& row) {
    const double degrees = degrees_between(stored_normal(want, normal), stored_normal(got, normal));
    row.mean_degrees += degrees / texels;
    row.worst_degrees = std::max(row.worst_degrees, degrees);
  };
  AngularError error;
  for (const AngularError& row : compare_rows(map.levels.at(mip), decoded, error, add_texel)) {
    error.mean_degrees += row.mean_degrees;
    error.worst_degrees = std::max(error.worst_degrees, row.worst_degrees);
  }
  return error;
}

double flipped_share(const Image& reference, const Image& decoded, int channel, float cutoff) {
  const auto add_texel = [&](const float* want, const float* got, int& count) {
    count += (want[channel] >= cutoff) != (got[channel] >= cutoff) ? 1 : 0;
  };
  double flipped = 0;
  for (const int row : compare_rows(reference, decoded, 0, add_texel)) flipped += row;
  return flipped / texel_count(reference);
}

std::optional<double> flipped_share(const Map& map, const Image& decoded, int mip) {
  const std::vector<int> opacity = channels_with(map.channels, Role::opacity);
  if (!map.alpha_cutoff || opacity.empty()) return std::nullopt;
  return flipped_share(map.levels.at(mip), decoded, opacity.front(), *map.alpha_cutoff);
}

}  // namespace weft
