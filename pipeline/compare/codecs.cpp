#include "pipeline/compare/codecs.h"

#include <cmath>

#include "pipeline/blocks/block_set.h"
#include "pipeline/blocks/transcoding.h"
#include "pipeline/compare/block_rows.h"

namespace weft {
namespace {

ComparedRow labelled(std::string codec, std::string label, ComparedRow row) {
  row.codec = std::move(codec);
  row.label = std::move(label);
  return row;
}

class WeftCodec : public Codec {
 public:
  explicit WeftCodec(const WeftFile& file) : file_(file) {}

  [[nodiscard]] CodePlanes decode(int mip) const override { return decoded_planes(file_.decoded(), mip); }

  [[nodiscard]] ComparedRow describe() const override {
    ComparedRow row{"weft", "Weft, sampled directly", {}, file_.bytes().size(), zstd_size(file_.bytes()), {},
                    {}};
    for (int mip = 0; mip < file_.model().mip_count(); ++mip)
      row.gpu_bytes.push_back(weft_gpu_bytes(file_.model(), mip));
    return row;
  }

 private:
  const WeftFile& file_;
};

class TranscodedCodec : public Codec {
 public:
  TranscodedCodec(const WeftFile& file, std::vector<weft_texture> textures)
      : file_(file), textures_(std::move(textures)) {}

  void encode(int mip, const CodePlanes& /*source*/) override {
    if (mip == 0) chains_ = transcode_textures(file_.decoded(), textures_);
  }

  [[nodiscard]] CodePlanes decode(int mip) const override {
    return sample_chains(file_.model(), textures_, chains_, mip);
  }

  [[nodiscard]] ComparedRow describe() const override {
    const container::Model& model = file_.model();
    ComparedRow row = labelled("weft-to-bcn", "Weft, transcoded at load", WeftCodec(file_).describe());
    for (size_t t = 0; t < textures_.size(); ++t)
      row.textures.push_back(describe_texture(model, textures_[t], chains_[t]));
    for (int mip = 0; mip < model.mip_count(); ++mip)
      row.gpu_bytes[mip] = texture_bytes(textures_, model.width, model.height, mip);
    return row;
  }

 private:
  const WeftFile& file_;
  std::vector<weft_texture> textures_;
  std::vector<BlockTexture> chains_;
};

class SetCodec : public Codec {
 public:
  SetCodec(const container::Model& model, std::vector<weft_texture> textures, std::string codec,
           std::string label)
      : model_(model), textures_(std::move(textures)), codec_(std::move(codec)), label_(std::move(label)) {}

  void encode(int /*mip*/, const CodePlanes& source) override {
    for (size_t t = 0; t < textures_.size(); ++t) {
      if (t == chains_.size())
        chains_.push_back({textures_[t].format, false, false, source.width, source.height, 0, {}});
      const std::vector<uint8_t> blocks = encode_planes(model_, source, textures_[t]);
      chains_[t].blocks.insert(chains_[t].blocks.end(), blocks.begin(), blocks.end());
      ++chains_[t].mips;
    }
  }

  [[nodiscard]] CodePlanes decode(int mip) const override {
    return sample_chains(model_, textures_, chains_, mip);
  }

  [[nodiscard]] ComparedRow describe() const override {
    return labelled(codec_, label_, block_row(model_, textures_, chains_));
  }

 private:
  const container::Model& model_;
  std::vector<weft_texture> textures_;
  std::vector<BlockTexture> chains_;
  std::string codec_;
  std::string label_;
};

// The largest size of the model's proportions at which the textures fit in `bytes`, or 1x1.
std::array<int, 2> size_within(const container::Model& model, const std::vector<weft_texture>& textures,
                               size_t bytes) {
  const int longest = std::max(model.width, model.height);
  for (int side = longest;; --side) {
    const auto scaled = [&](int full) { return std::max(1, (full * side + longest / 2) / longest); };
    if (side == 1 || texture_bytes(textures, scaled(model.width), scaled(model.height)) <= bytes)
      return {scaled(model.width), scaled(model.height)};
  }
}

// A mip that is no larger than the scaled textures is the full set's own. Resampling it from their mips
// would blur it, which a GPU, drawing it at some other size anyway, does to every codec alike.
class ScaledCodec : public Codec {
 public:
  ScaledCodec(const container::Model& model, const std::vector<weft_texture>& textures, const SetCodec& full)
      : model_(model),
        textures_(textures),
        size_(size_within(model, textures, weft_gpu_bytes(model))),
        full_(full),
        scaled_(model, textures, "bc7-same-memory", "BC7 set in Weft's memory") {}

  void encode(int mip, const CodePlanes& source) override {
    if (mip > 0) return;
    CodePlanes level = resized_planes(model_, source, size_[0], size_[1]);
    for (int m = 1; m <= mip_count(size_[0], size_[1]); ++m) {
      scaled_.encode(m - 1, level);
      level = resized_planes(model_, level, mip_side(size_[0], m), mip_side(size_[1], m));
    }
  }

  [[nodiscard]] CodePlanes decode(int mip) const override {
    return fits(mip) ? full_.decode(mip) : scaled_.decode(mip);
  }

  [[nodiscard]] ComparedRow describe() const override {
    ComparedRow row = scaled_.describe();
    for (int mip = 0; mip < model_.mip_count(); ++mip) {
      if (fits(mip)) row.gpu_bytes[mip] = texture_bytes(textures_, model_.width, model_.height, mip);
    }
    return row;
  }

 private:
  [[nodiscard]] bool fits(int mip) const {
    return model_.mip_width(mip) <= size_[0] && model_.mip_height(mip) <= size_[1];
  }

  const container::Model& model_;
  std::vector<weft_texture> textures_;
  std::array<int, 2> size_;
  const SetCodec& full_;
  SetCodec scaled_;
};

}  // namespace

Codecs make_codecs(const WeftFile& file, bool normals_in_bc5) {
  const container::Model& model = file.model();
  const std::vector<weft_texture> textures = set_textures(model, BlockSet::bc7, normals_in_bc5);
  auto bc7 = std::make_unique<SetCodec>(model, textures, "bc7", "BC7 set");
  auto scaled = std::make_unique<ScaledCodec>(model, textures, *bc7);
  Codecs codecs;
  codecs.push_back(std::make_unique<WeftCodec>(file));
  codecs.push_back(std::make_unique<TranscodedCodec>(file, textures));
  codecs.push_back(std::move(bc7));
  codecs.push_back(std::make_unique<SetCodec>(model, set_textures(model, BlockSet::bc1, normals_in_bc5),
                                              "bc1", "BC1 set"));
  codecs.push_back(std::move(scaled));
  return codecs;
}

double share_done(const Codecs& codecs, int mip, size_t codec) {
  return 1 - std::ldexp(1 - 0.75 * static_cast<double>(codec) / static_cast<double>(codecs.size()), -2 * mip);
}

}  // namespace weft
