#include "import/channel_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "material/channels.h"
#include "material/roles.h"

namespace weft {
namespace {

using Images = std::vector<Image>;

template <class Predicate>
bool everywhere(const Images& images, Predicate holds) {
  return std::all_of(images.begin(), images.end(),
                     [&](const Image& image) { return every_texel(image, holds); });
}

bool is_opaque(const Image& image, float least) {
  const int alpha = image.channels() - 1;
  return image.channels() % 2 == 1 ||
         every_texel(image, [&](const float* texel) { return texel[alpha] >= least && texel[alpha] <= 1; });
}

bool is_grey(const Image& image) {
  return image.channels() < 3 ||
         every_texel(image, [](const float* texel) { return texel[0] == texel[1] && texel[0] == texel[2]; });
}

// Some exporters fill only red.
bool is_all_in_red(const Image& image) {
  return image.channels() < 3 || (is_constant(image, 1) && is_constant(image, 2)) || is_grey_or_tinted(image);
}

bool keeps_only_red(const Images& images, const std::vector<Channel>& channels, std::string_view subject,
                    Notes& notes) {
  const Role role = channels[0].role;
  const auto follows_red = [&](int c) { return channels[c].role == role || channels[c].role == Role::data; };
  if (role == Role::normal || role == Role::unused || !follows_red(1) || !follows_red(2)) return false;
  if (std::all_of(images.begin(), images.end(), is_grey)) {
    if (images.front().channels() > 2) notes.decide(subject, "is grey saved as RGB, so it takes one channel");
    return true;
  }
  if (!holds_one_number(role) || channels[1].role != role) return false;
  if (std::all_of(images.begin(), images.end(), is_all_in_red)) {
    notes.decide(subject, "takes one channel, R: its G and B add nothing");
    return true;
  }
  notes.guess(NoteCode::not_grey, subject,
              fmt::format("is not grey, as {} should be, so all of R, G and B are kept; "
                          "if it is a packed map, use a manifest",
                          role_name(role)));
  return false;
}

bool keeps_alpha(const Images& images, const std::vector<Channel>& channels, std::string_view subject,
                 Notes& notes) {
  const Role role = channels[3].role;
  const bool absent = images.size() == 1 && images.front().channels() % 2 == 1;
  // White in a packed map's alpha is a value like any other.
  if (role != Role::opacity && role != Role::data && role != Role::unused) {
    if (absent)
      notes.decide(subject, fmt::format("has no alpha, so its {} is 1 everywhere", role_name(role)));
    return true;
  }
  if (absent) return false;
  // Baking leaves a 16-bit alpha a few steps short of white. In unknown data those may matter.
  const float least = channels[0].role == Role::data ? 1 : 254.5F / 255;
  const bool opaque =
      std::all_of(images.begin(), images.end(), [&](const Image& image) { return is_opaque(image, least); });
  if (opaque || role == Role::unused) {
    notes.decide(subject, opaque ? "its alpha is opaque everywhere, and is dropped"
                                 : "its alpha is unused, and is dropped");
  }
  return !opaque && role != Role::unused;
}

// DXT5nm fills red with white or black. No normal map has such an X everywhere.
bool has_normal_x_in_alpha(const Images& images, const std::vector<Channel>& channels) {
  const auto has_rgba = [](const Image& image) { return image.channels() == 4; };
  return channels[0].role == Role::normal && channels[3].role == Role::data &&
         std::all_of(images.begin(), images.end(), has_rgba) && !is_opaque(images.front(), 1) &&
         (everywhere(images, [](const float* texel) { return texel[0] > 0.96F; }) ||
          everywhere(images, [](const float* texel) { return texel[0] == 0; }));
}

}  // namespace

bool holds_one_number(Role role) {
  return role == Role::opacity || role == Role::cavity || packed_letter(role) != packed_letter(Role::unused);
}

bool is_grey_or_tinted(const Image& image) {
  if (image.channels() < 3) return true;
  double tint = 0;
  for_each_texel(image, [&](const float* texel) {
    tint += std::max(std::abs(texel[1] - texel[0]), std::abs(texel[2] - texel[0]));
  });
  return tint / image.width() / image.height() <= 3.0 / 255;
}

std::string choose_channels(const Images& images, std::vector<Channel>& channels, std::string_view subject,
                            Notes& notes) {
  // A manifest may call the two channels of a grey-and-alpha file R and G.
  if (images.front().channels() == 2 && channels[1].role != Role::data && channels[2].role == Role::data &&
      channels[3].role == Role::data) {
    channels.resize(2);
    return "RA";
  }
  if (has_normal_x_in_alpha(images, channels)) {
    notes.decide(subject, "holds the X of its normals in alpha and Y in green, so Z is rebuilt from them");
    channels.resize(2);
    return "AG";
  }
  const bool alpha = keeps_alpha(images, channels, subject, notes);
  std::string letters = keeps_only_red(images, channels, subject, notes) ? "R" : "RGB";
  if (!alpha && channels[1].role == Role::unused && channels[2].role == Role::unused) letters = "R";
  if (alpha && channels[0].role == Role::opacity && channels[3].role == Role::data && letters == "R" &&
      is_constant(images.front(), 0)) {
    notes.decide(subject, "holds its opacity in alpha");
    channels.resize(1);
    return "A";
  }
  if (alpha && channels[3].role == Role::data && channels[0].role != Role::data &&
      channels[0].role != Role::unused) {
    notes.guess(
        NoteCode::unknown_alpha, subject,
        "has an alpha channel of no known role, which is kept as data; a manifest can name or drop it");
  }
  // Of two channels, only an opacity or a mask is written back as alpha.
  if (alpha && letters == "R" && channels[3].role == Role::data) channels[3].role = Role::mask;
  if (alpha && channels[3].role != Role::opacity && channels[3].role != Role::mask) letters = "RGB";
  if (alpha) letters += 'A';

  std::vector<Channel> kept;
  for (const char letter : letters) kept.push_back(channels[kChannelLetters.find(letter)]);
  channels = std::move(kept);
  return letters;
}

void fill_unused_channels(Map& map) {
  for (const int c : channels_with(map.channels, Role::unused)) {
    const float value = is_constant(map.levels.front(), c) ? map.levels.front().at(0, 0, c) : 1;
    for (Image& level : map.levels) fill_channel(level, c, value);
  }
}

}  // namespace weft
