// What a folder, a manifest or a model says about a material, before any texel is read.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/image/image_reader.h"
#include "formats/notes.h"
#include "material/conventions.h"
#include "material/material.h"
#include "material/roles.h"

namespace weft {

struct Mapping;

struct LevelSource {
  int mip = 0;
  ImageSource image;
  ImageInfo info;       // Its width is 0 until the header has been read.
  std::string swizzle;  // The file's channels to take. If empty, those that turn out to hold something.
  bool flip = false;
};

// What a manifest says that can be checked only against the image's header.
struct ManifestEntry {
  std::string where;  // For messages.
  std::optional<int> first_channel;
  int weight_count = 1;
};

// What an option asks of a map. Only loading shows which roles a map has, so it is applied then.
struct MapSetting {
  // If set, it applies only to a map with this role, and its weight only to those channels.
  std::optional<Role> role = {};
  std::optional<float> loss_weight = {};
  std::optional<float> min_psnr = {};
  bool plain = false;
  bool keep_blocks = false;
  std::string block_format = {};
};

struct MapSource {
  // The map without its levels. It has a channel for each letter of mip 0's swizzle, or else four,
  // for the file's R, G, B and A. Normals with no convention are in object space.
  Map map;
  std::vector<LevelSource> levels;   // Mip 0, then any hand-made mips in order.
  bool cutoff_known = false;         // If not, the opacity's values decide whether it is a cut-out.
  bool nearest = false;              // It is sampled without blending, so it grows by repeating texels.
  std::vector<MapSetting> settings;  // A later one overrides an earlier.
  // Why the normal convention was chosen, if nothing states it. An option can still override it.
  std::optional<Note> convention_note;
  ManifestEntry entry;
};

struct MaterialSource {
  std::string name;  // Unique in its input.
  int width = 0;
  int height = 0;
  int channel_estimate = 0;  // From the headers. Loading can find that fewer are needed.
  uint64_t load_bytes = 0;   // The most memory that loading is expected to take.
  std::vector<MapSource> maps;
  std::array<std::optional<Wrap>, 2> wrap;  // Where not set, the maps' edges decide.
  bool discard_hidden = false;
  bool discard_unmapped = false;           // Only ever for a model's material.
  std::shared_ptr<const Mapping> mapping;  // With that, unless its geometry leaves a doubt.
  std::optional<double> bpp;
  std::optional<double> psnr;
  Conventions conventions;
  bool names_are_fixed = false;  // A model refers to maps by name, so converting one must not rename it.
  bool strict = false;
  // Why it cannot be loaded, if that is already known. One bad file must not stop other materials.
  std::string error;
};

// A map of the whole image at mip 0, with the roles of its R, G, B and A.
[[nodiscard]] MapSource make_map_source(std::string name, ImageSource image,
                                        const std::array<Role, 4>& roles);

void add_level(MapSource& source, const LevelSource& level);

// Gives the colour and emissive channels the sRGB transfer function.
void mark_color_as_srgb(MapSource& source);

// A value for MapSource::convention_note.
[[nodiscard]] Note convention_note(Note::Kind kind, std::string subject, NormalConvention convention,
                                   std::string_view reason);

// A tile's edges meet other tiles, so it does not wrap.
void make_udim_tile(MaterialSource& material, int tile, Notes& notes);

// Makes the names distinct as file names, even where letter case is ignored, and safe to print.
void make_names_unique(const std::vector<std::string*>& names);

}  // namespace weft
