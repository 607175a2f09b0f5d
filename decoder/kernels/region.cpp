#include "decoder/kernels/region.h"

#include <type_traits>

#include "decoder/kernels/specification.h"
#include "formats/container/blended.h"

namespace weft::decoder {

using namespace container;

namespace {

// Below this many texels, a batch of mostly idle lanes is slower than the scalar code.
constexpr int kFewTexels = 8;

template <class Sample>
Sample to_sample(const StoredChannel& channel, int32_t unclamped) {
  const auto code = static_cast<uint16_t>(std::clamp<int32_t>(unclamped, channel.min_code, channel.max_code));
  if constexpr (std::is_same_v<Sample, uint8_t>) {
    return code_to_8_bits(code);
  } else if constexpr (std::is_same_v<Sample, uint16_t>) {
    return code;
  } else {
    return channel.value(code);
  }
}

template <class Sample>
class RegionDecoder {
 public:
  RegionDecoder(const Runtime& runtime, const weft_region& region, uint8_t* out, size_t row_stride)
      : runtime_(runtime),
        model_(runtime.model),
        mip_(static_cast<int>(region.mip)),
        tier_(model_.tiers[model_.tier_of(mip_)]),
        layout_(runtime.tier_layouts[model_.tier_of(mip_)]),
        left_(static_cast<int>(region.x)),
        top_(static_cast<int>(region.y)),
        right_(static_cast<int>(region.x + region.width)),
        bottom_(static_cast<int>(region.y + region.height)),
        first_channel_(static_cast<int>(region.first_channel)),
        channel_count_(static_cast<int>(region.channel_count)),
        out_(out),
        row_stride_(row_stride) {}

  void decode() {
    int output = 0;
    for (int c = 0; c < first_channel_ + channel_count_; ++c) {
      const bool from_network = model_.channels[c].storage == Storage::network && tier_.has_network();
      if (c >= first_channel_ && from_network) wanted_.push({output, c});
      if (c >= first_channel_ && !from_network) copy_stored(c);
      if (from_network) ++output;
    }
    if (wanted_.count == 0) return;
    if (runtime_.kernel.run == nullptr || (right_ - left_) * (bottom_ - top_) <= kFewTexels) {
      run_texels();
    } else {
      run_batches();
    }
  }

 private:
  struct Wanted {
    int output;
    int channel;
  };

  [[nodiscard]] uint8_t* texel(int x, int y) const {
    return out_ + (y - top_) * row_stride_ + sizeof(Sample) * (x - left_) * channel_count_;
  }
  [[nodiscard]] size_t sample_offset(int channel) const {
    return sizeof(Sample) * (channel - first_channel_);
  }

  [[nodiscard]] TierNetwork network() const {
    const size_t prepared = tier_.weight_set * prepared_size(runtime_.weight_layout);
    return {&model_.shape,
            &runtime_.weight_layout,
            model_.weight_sets[tier_.weight_set].data(),
            tier_.data.data(),
            layout_.fine,
            layout_.coarse,
            runtime_.prepared == nullptr ? nullptr : runtime_.prepared + prepared,
            {tier_.data.data() + layout_.tiles.table, tier_.class_planes},
            layout_.tiles.across};
  }

  void copy_stored(int c) const {
    const StoredChannel channel = model_.channels[c];
    const int bytes = layout_.plain[c] == TierLayout::kAbsent ? 0 : model_.sample_bytes(c);
    const size_t first = texels_before(model_, tier_, mip_);
    for (int y = top_; y < bottom_; ++y) {
      const size_t row = first + static_cast<size_t>(y) * model_.mip_width(mip_);
      for (int x = left_; x < right_; ++x) {
        int32_t code = channel.min_code;
        if (bytes == 1) code = 257 * tier_.data[layout_.plain[c] + row + x];
        if (bytes == 2) code = load<uint16_t>(&tier_.data[layout_.plain[c] + 2 * (row + x)]);
        store(texel(x, y) + sample_offset(c), to_sample<Sample>(channel, code));
      }
    }
  }

  void run_texels() const {
    const TierNetwork source = network();
    std::array<uint16_t, kMaxChannels> codes{};
    for (int y = top_; y < bottom_; ++y) {
      for (int x = left_; x < right_; ++x) {
        run_network(source, mip_ - tier_.first_mip, x, y, codes.data());
        for (const auto [output, c] : wanted_) {
          store(texel(x, y) + sample_offset(c), to_sample<Sample>(model_.channels[c], codes[output]));
        }
      }
    }
  }

  void run_batches() {
    const TierNetwork source = network();
    CodeSink sink{[](void* self, int position, const int32_t* codes) {
                    static_cast<RegionDecoder*>(self)->write_position(position, codes);
                  },
                  this};
    sink.to_8_bits = std::is_same_v<Sample, uint8_t>;
    for (const auto [output, c] : wanted_) {
      sink.min_codes[output] = model_.channels[c].min_code;
      sink.max_codes[output] = model_.channels[c].max_code;
    }
    batch_.depth = mip_ - tier_.first_mip;
    const int side = kCellSide >> batch_.depth;
    // A batch pays for its richest tile, so it goes down each column of a row of tiles before the next.
    const int band = model_.shape.tiled ? kTileRecords : 1;
    // Lanes past filled_ keep an earlier cell, or cell (0, 0).
    for (int first = top_ / side; first * side < bottom_; first += band - first % band) {
      for (int x = left_ / side; x * side < right_; ++x) {
        for (int y = first; y / band == first / band && y * side < bottom_; ++y) {
          batch_.x[filled_] = x;
          batch_.y[filled_] = y;
          if (++filled_ < runtime_.kernel.cells) continue;
          runtime_.kernel.run(source, batch_, sink);
          filled_ = 0;
        }
      }
    }
    if (filled_ > 0) runtime_.kernel.run(source, batch_, sink);
  }

  void write_position(int index, const int32_t* codes) const {
    const Position position = Position::of(index);
    const int side = kCellSide >> position.depth;
    const int cells = runtime_.kernel.cells;
    // Texels outside the region go to a spare one, which keeps branches out of the loops below.
    std::array<uint8_t, sizeof(Sample) * kMaxChannels> spare;
    std::array<uint8_t*, kMaxBatchCells> texels;
    for (int lane = 0; lane < cells; ++lane) {
      const int x = batch_.x[lane] * side + position.x;
      const int y = batch_.y[lane] * side + position.y;
      const bool inside = lane < filled_ && x >= left_ && x < right_ && y >= top_ && y < bottom_;
      texels[lane] = inside ? texel(x, y) : spare.data();
    }
    for (const auto [output, c] : wanted_) {
      [[maybe_unused]] const StoredChannel& channel = model_.channels[c];
      const size_t offset = sample_offset(c);
      const int32_t* from = codes + output * cells;
      _Pragma("GCC unroll 8") for (int lane = 0; lane < cells; ++lane) {
        if constexpr (std::is_same_v<Sample, float>) {
          store(texels[lane] + offset, channel.value(static_cast<uint16_t>(from[lane])));
        } else {
          store(texels[lane] + offset, static_cast<Sample>(from[lane]));
        }
      }
    }
  }

  const Runtime& runtime_;
  const Model& model_;
  int mip_;
  const Tier& tier_;
  const TierLayout& layout_;
  int left_, top_, right_, bottom_;
  int first_channel_, channel_count_;
  uint8_t* out_;
  size_t row_stride_;
  List<Wanted, kMaxChannels> wanted_;
  CellBatch batch_;
  int filled_ = 0;
};

}  // namespace

size_t Runtime::lay_out(const Kernel& chosen) {
  kernel = chosen;
  for (int t = 0; t < model.tiers.count; ++t) tier_layouts[t] = tier_layout(model, model.tiers[t]);
  if (model.weight_sets.count > 0) weight_layout = unblended_layout(model);
  return unblended_bytes(model) +
         (kernel.run == nullptr ? 0 : model.weight_sets.count * prepared_size(weight_layout));
}

void Runtime::prepare(uint8_t* memory) {
  const size_t unblended = unblended_bytes(model);
  unblend(model, memory);
  if (kernel.run == nullptr) return;
  prepared = memory += unblended;
  for (const Bytes set : model.weight_sets) {
    prepare_weights(model.shape, weight_layout, set.data(), kernel.operands, memory);
    memory += prepared_size(weight_layout);
  }
}

void decode_region(const Runtime& runtime, const weft_region& region, weft_format format, uint8_t* out,
                   size_t row_stride) {
  if (format == WEFT_FORMAT_U8) RegionDecoder<uint8_t>(runtime, region, out, row_stride).decode();
  if (format == WEFT_FORMAT_U16) RegionDecoder<uint16_t>(runtime, region, out, row_stride).decode();
  if (format == WEFT_FORMAT_F32) RegionDecoder<float>(runtime, region, out, row_stride).decode();
}

}  // namespace weft::decoder
