#include "codes/description.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <cmath>
#include <limits>
#include <stdexcept>

#include "material/channels.h"

namespace weft::encoder {
namespace {

using container::kCodeMax;

static_assert(kMaxImageSide == container::kMaxSide && kMaxMaterialChannels == container::kMaxChannels);

// Past this, even steps would spend nearly all codes on highlights.
constexpr float kHighDynamicRange = 4;

void check(const Material& material) {
  const auto require = [&](bool holds, std::string_view cause) {
    if (!holds) throw std::invalid_argument(std::string(cause));
  };
  require(std::min(material.width, material.height) >= 1 &&
              std::max(material.width, material.height) <= kMaxImageSide,
          fmt::format("{}x{} is not within 1 to {} a side", material.width, material.height, kMaxImageSide));
  size_t channels = 0;
  for (const Map& map : material.maps) {
    channels += map.channels.size();
    require(!map.channels.empty() && map.channels.size() <= container::kMaxMapChannels,
            fmt::format("{} does not have 1 to 4 channels", map.name));
    bool whole = static_cast<int>(map.levels.size()) == mip_count(material.width, material.height);
    for (int mip = 0; whole && mip < static_cast<int>(map.levels.size()); ++mip) {
      const Image& level = map.levels[mip];
      whole = level.width() == mip_side(material.width, mip) &&
              level.height() == mip_side(material.height, mip) &&
              level.channels() == static_cast<int>(map.channels.size()) &&
              level.type() == map.levels[0].type();
    }
    require(whole, fmt::format("{} does not have a full chain of mips at the material's size", map.name));
  }
  require(channels >= 1 && channels <= kMaxMaterialChannels,
          fmt::format("it has {} channels, and a file holds 1 to {}", channels, kMaxMaterialChannels));
}

// The curve is linear below its knee and logarithmic above, so the knee goes at the typical value.
float typical_magnitude(const Image& image, int channel) {
  constexpr int kLowest = -6;
  int64_t exponents = 0;
  int64_t count = 0;
  for (int y = 0; y < image.height(); y += 1 + image.height() / 256) {
    for (int x = 0; x < image.width(); x += 1 + image.width() / 256) {
      if (const float value = image.at(x, y, channel); value != 0) {
        exponents += std::clamp(std::ilogb(value), kLowest, 0);
        ++count;
      }
    }
  }
  return std::ldexp(1.0F, count == 0 ? 0 : static_cast<int>(exponents / count));
}

void choose_transform(const Map& map, int index, ValueRange range, container::StoredChannel& channel) {
  double low = range.low;
  double high = range.high;
  const double peak = std::max(-low, high);
  const bool too_wide = high - low > std::numeric_limits<float>::max();
  if (too_wide || (peak > kHighDynamicRange && map.channels[index].role != Role::height)) {
    channel.curve = container::Curve::sinh;
    channel.knee = typical_magnitude(map.levels[0], index);
    low = std::asinh(low / channel.knee);
    high = std::asinh(high / channel.knee);
  }
  channel.offset = static_cast<float>(low);
  channel.scale = static_cast<float>(high - low);
}

container::StoredChannel describe_channel(const Map& map, int index, ValueRange range) {
  container::StoredChannel channel;
  channel.role = static_cast<uint8_t>(map.channels[index].role);
  channel.srgb = map.channels[index].srgb;
  if (range.low != range.high && (range.low < 0 || range.high > 1))
    choose_transform(map, index, range, channel);
  channel.min_code = to_code(channel, range.low);
  channel.max_code = to_code(channel, range.high);
  if (channel.min_code != channel.max_code) {
    channel.storage = map.plain ? container::Storage::plain : container::Storage::network;
  } else if (map.levels[0].type() == SampleType::f32) {
    // The offset holds a float constant exactly, which a code could not.
    channel.curve = container::Curve::linear;
    channel.offset = range.low;
    channel.scale = 0;
  }
  return channel;
}

container::StoredMap describe_map(const Map& map) {
  container::StoredMap described;
  described.name = map.name;
  described.channels = static_cast<int>(map.channels.size());
  described.source_type = static_cast<container::SourceType>(map.levels[0].type());
  described.normal_convention = static_cast<uint8_t>(map.normal_convention);
  described.block_format = map.block_format.size() > 2 ? static_cast<uint8_t>(map.block_format[2] - '0') : 0;
  described.alpha_cutoff = map.alpha_cutoff.value_or(-1);
  return described;
}

}  // namespace

uint16_t to_code(const container::StoredChannel& channel, float value) {
  if (channel.scale == 0) return channel.min_code;
  const double x = channel.curve == container::Curve::sinh ? std::asinh(double{value} / channel.knee) : value;
  return static_cast<uint16_t>(
      std::lround(std::clamp((x - channel.offset) / channel.scale, 0.0, 1.0) * kCodeMax));
}

container::Model describe(const Material& material) {
  check(material);
  container::Model model;
  model.name = material.name;
  model.width = material.width;
  model.height = material.height;
  model.repeats = {material.wrap[0] == Wrap::repeat, material.wrap[1] == Wrap::repeat};
  std::vector<std::vector<ValueRange>> ranges(material.maps.size());
  tbb::parallel_for(size_t{0}, ranges.size(),
                    [&](size_t m) { ranges[m] = value_ranges(material.maps[m].levels); });
  for (size_t m = 0; m < ranges.size(); ++m) {
    const Map& map = material.maps[m];
    model.maps.push(describe_map(map));
    for (int c = 0; c < static_cast<int>(map.channels.size()); ++c) {
      model.channels.push(describe_channel(map, c, ranges[m][c]));
    }
  }
  return model;
}

void read_codes(const Image& image, const container::StoredChannel* channels, int y,
                std::span<uint16_t> codes) {
  const size_t samples = image.row_samples();
  const auto* row =
      reinterpret_cast<const uint8_t*>(image.bytes().data()) + y * samples * sample_bytes(image.type());
  if (image.type() == SampleType::u8) {
    for (size_t i = 0; i < samples; ++i) codes[i] = static_cast<uint16_t>(257 * row[i]);
  } else if (image.type() == SampleType::u16) {
    std::memcpy(codes.data(), row, 2 * samples);
  } else {
    for (size_t i = 0; i < samples; ++i) {
      codes[i] = to_code(channels[i % image.channels()], container::load<float>(row + 4 * i));
    }
  }
}

void store_plain_channels(const Material& material, const container::Model& model,
                          const container::Tier& tier, std::span<uint8_t> data) {
  const container::TierLayout layout = container::tier_layout(model, tier);
  std::vector<uint16_t> codes(static_cast<size_t>(model.width) * container::kMaxMapChannels);
  for (int m = 0; m < model.maps.count; ++m) {
    const int first = model.first_channel(m);
    for (int c = 0; c < model.maps[m].channels; ++c) {
      if (layout.plain[first + c] == container::TierLayout::kAbsent) continue;
      uint8_t* to = &data[layout.plain[first + c]];
      const int bytes = model.sample_bytes(first + c);
      for (int mip = tier.first_mip; mip < tier.first_mip + tier.mips; ++mip) {
        const Image& level = material.maps[m].levels[mip];
        for (int y = 0; y < level.height(); ++y) {
          read_codes(level, &model.channels[first], y, codes);
          // An 8-bit sample's code is that byte twice.
          for (int x = 0; x < level.width(); ++x, to += bytes)
            std::memcpy(to, &codes[x * level.channels() + c], bytes);
        }
      }
    }
  }
}

}  // namespace weft::encoder
