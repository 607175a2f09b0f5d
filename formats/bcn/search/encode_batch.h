// All of the encoders, for one instruction set.

// clang-format off
#include "formats/bcn/search/lanes.h"
#include "formats/bcn/search/line.h"
#include "formats/bcn/search/endpoints.h"
#include "formats/bcn/search/line_fit.h"
#include "formats/bcn/search/partitions.h"
#include "formats/bcn/search/bc1_bc4.h"
#include "formats/bcn/search/bc6h.h"
#include "formats/bcn/search/bc7.h"
#include "formats/bcn/search/fast/clouds.h"
#include "formats/bcn/search/fast/line_fit.h"
#include "formats/bcn/search/fast/block_words.h"
#include "formats/bcn/search/fast/bc1_bc4.h"
#include "formats/bcn/search/fast/bc7.h"
// clang-format on

inline void encode_fast(uint32_t format, const Channels& texels, int alpha_threshold, Block* blocks) {
  if (format == kBc1) encode_fast_bc1(texels, alpha_threshold, blocks, 0);
  if (format == kBc3) encode_fast_bc4(texels[3], blocks, 0);
  if (format == kBc3) encode_fast_bc1(texels, 0, blocks, 8);
  if (format == kBc4 || format == kBc5) encode_fast_bc4(texels[0], blocks, 0);
  if (format == kBc5) encode_fast_bc4(texels[1], blocks, 8);
  if (format == kBc7) encode_fast_bc7(texels, blocks);
}

inline void encode_searched(uint32_t format, const BlockSearch& search, Channels& texels, int alpha_threshold,
                            Block* blocks) {
  if (format == kBc1) encode_bc1(texels, alpha_threshold, search, blocks, 0);
  if (format == kBc3) encode_bc4(texels[3], search, blocks, 0);
  if (format == kBc3) encode_bc1(texels, std::nullopt, search, blocks, 8);
  if (format == kBc4 || format == kBc5) encode_bc4(texels[0], search, blocks, 0);
  if (format == kBc5) encode_bc4(texels[1], search, blocks, 8);
  if (format == kBc6h) encode_bc6h(texels, search, blocks);
  if (format == kBc7) Bc7Search(texels, search).encode(blocks);
}

inline void encode_batch(uint32_t format, const BlockSearch& search, const BlockBatch& batch,
                         EncodedBatch& encoded) {
  for (int first = 0; first < batch.count; first += kLanes) {
    Channels texels;
    for (int c = 0; c < format_channels(format); ++c) load(batch, c, first, texels[c]);
    if (search.fast && format != kBc6h) {
      encode_fast(format, texels, batch.alpha_threshold, &encoded[first]);
    } else {
      encode_searched(format, search, texels, batch.alpha_threshold, &encoded[first]);
    }
  }
}
