#include "formats/image/stored_alpha.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/image/colors.h"
#include "material/channels.h"

namespace weft {
namespace {

void drop_padding(StoredImage& stored) {
  const int alpha = stored.image.channels() - 1;
  if (stored.alpha == StoredAlpha::padding) {
    stored.notes.decide("", "says that the bits beside its colour are not alpha, so they are dropped");
  } else if (every_texel(stored.image, [&](const float* texel) { return texel[alpha] == 0; })) {
    stored.notes.decide("",
                        "the bits beside its colour are zero and not declared as alpha, so they are dropped");
  } else {
    return;
  }
  stored.image = swizzle(std::move(stored.image), alpha == 1 ? "R" : "RGB");
}

void undo_premultiplication(StoredImage& stored) {
  // Baking and lossy compression leave an opaque alpha a little short of 1.
  constexpr float kOpaque = 254.5F / 255;
  const int alpha = stored.image.channels() - 1;
  if (every_texel(stored.image,
                  [&](const float* texel) { return texel[alpha] == 0 || texel[alpha] >= kOpaque; }))
    return;
  const size_t too_bright = count_brighter_than_alpha(stored.image);
  if (too_bright > 0 && stored.alpha == StoredAlpha::perhaps_premultiplied) {
    stored.notes.warn(NoteCode::premultiplied_alpha, "",
                      "is brighter than premultiplied colour can be, so its alpha is taken as straight");
    return;
  }
  stored.notes.decide("", "has premultiplied alpha, which is divided out");
  if (too_bright > 0 && stored.image.type() != SampleType::f32) {
    stored.notes.guess(
        NoteCode::premultiplied_alpha, "",
        fmt::format("says that its alpha is premultiplied, but {} texels are too bright for that, "
                    "and may be clipped; save it with straight alpha",
                    too_bright));
  }
  divide_out_alpha(stored.image);
}

}  // namespace

void straighten_alpha(StoredImage& stored, AlphaUse use) {
  if (stored.image.channels() % 2 == 1) return;
  const bool spare = stored.alpha == StoredAlpha::padding || stored.alpha == StoredAlpha::perhaps_padding;
  if (spare && use != AlphaUse::data) drop_padding(stored);
  if (stored.alpha == StoredAlpha::premultiplied ||
      (stored.alpha == StoredAlpha::perhaps_premultiplied && use == AlphaUse::opacity)) {
    undo_premultiplication(stored);
  }
  if (stored.alpha == StoredAlpha::perhaps_green && use == AlphaUse::unknown)
    stored.image = pair_as_rgb(std::move(stored.image));
  stored.alpha = StoredAlpha::straight;
}

}  // namespace weft
