#include "import/names/redundant_maps.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "formats/limits.h"
#include "material/roles.h"

namespace weft {
namespace {

const ImageInfo& info_of(const Candidate& map) { return map.source.levels.front().info; }
std::string path_of(const Candidate& map) { return map.named.file.string(); }
std::string file_name_of(const Candidate& map) { return map.named.file.filename().string(); }
bool is_packed(const Candidate& map) { return map.named.reading && map.named.reading->word.packed; }

// Equal for versions of one map. Bump and Displacement share a role, but are different maps.
std::string identity_of(const Candidate& map) {
  if (!map.named.reading) return "?" + map.named.file.filename().string();
  const NameReading& reading = *map.named.reading;
  const bool normal = reading.word.roles[0] == Role::normal && !reading.word.packed;
  return (normal ? "normal" : lower_case(map.named.name.word_of(reading))) + "/" + reading.variant;
}

bool is_lossless(const Candidate& map) {
  const std::string& format = info_of(map).format;
  return format != "JPEG" && format != "DDS" && format != "WebP";
}

bool is_working_copy(const Candidate& map) {
  return info_of(map).format == "PSD" || extension_of(map.named.file) == "tx";
}

// Greater is better.
auto merit_of(const Candidate& map, NormalConvention preferred) {
  const ImageInfo& info = info_of(map);
  const NormalConvention convention = map.source.map.normal_convention;
  return std::tuple(map.error.empty(), -map.named.name.lod, convention == preferred,
                    convention != NormalConvention::none, !is_working_copy(map), info.width, info.type,
                    is_lossless(map));
}

bool have_same_bytes(const Candidate& a, const Candidate& b) {
  const auto size_of = [](const Candidate& map) {
    return checked_file_size(map.named.file, kMaxImageFileBytes);
  };
  const uint64_t size = size_of(a);
  bool same = size == size_of(b);
  for (uint64_t offset = 0; same && offset < size; offset += kMiB) {
    const ByteRange part = {offset, std::min(kMiB, size - offset)};
    same = read_file_range(a.named.file, part) == read_file_range(b.named.file, part);
  }
  return same;
}

// Whether nothing says that one file is a version of the other: the names differ only in case or separators,
// or the choice between two files of one format is a tie.
bool are_twins(const Candidate& a, const Candidate& b, NormalConvention preferred) {
  const auto folded = [](const Candidate& map) {
    std::string stem = lower_case(map.named.name.stem);
    std::erase_if(stem, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '.'; });
    return stem;
  };
  const bool same_format = extension_of(a.named.file) == extension_of(b.named.file);
  if (folded(a) == folded(b)) return same_format || a.named.name.stem != b.named.name.stem;
  return same_format && merit_of(a, preferred) == merit_of(b, preferred);
}

// Two lossless formats of one depth would hold one picture in the same texels.
bool are_other_pictures(const Candidate& a, const Candidate& b, const ImageProbe& probe) {
  const auto is_exact = [](const Candidate& map) {
    return is_lossless(map) && !is_working_copy(map) && !info_of(map).floating;
  };
  if (a.named.name.stem != b.named.name.stem || !is_exact(a) || !is_exact(b) ||
      info_of(a).type != info_of(b).type)
    return false;
  const std::optional<ImageSurvey> first = probe.try_survey(a.named.file);
  const std::optional<ImageSurvey> second = probe.try_survey(b.named.file);
  return !first || !second || first->digest != second->digest;
}

void note_other_version(const Candidate& map, const Candidate& kept, NormalConvention preferred,
                        const ImageProbe& probe, Notes& notes) {
  const std::string reason = fmt::format("{} is another version of it", file_name_of(kept));
  if (!map.error.empty()) {
    notes.guess(NoteCode::unreadable_version, map.error, "skipped: " + reason);
    notes.unused.push_back({map.named.file, "it cannot be read, and " + reason});
  } else if (are_twins(map, kept, preferred) ? !have_same_bytes(map, kept)
                                             : are_other_pictures(map, kept, probe)) {
    notes.skip(map.named.file,
               fmt::format("{} is named as the same map, but the files differ; rename or remove one",
                           file_name_of(kept)),
               Note::Kind::guess, NoteCode::rival_files);
  } else {
    notes.skip(map.named.file, reason);
  }
}

void erase_marked(std::vector<Candidate>& maps, const std::vector<bool>& marked) {
  std::vector<Candidate> kept;
  for (size_t i = 0; i < maps.size(); ++i) {
    if (!marked[i]) kept.push_back(std::move(maps[i]));
  }
  maps = std::move(kept);
}

// Two masks may mean anything, and a packed map has only the strength of an emission.
bool is_its_own(Role role) { return role == Role::mask || role == Role::emissive; }

bool is_shareable(Role role) { return role != Role::unused && role != Role::data && !is_its_own(role); }

// A map of its own that is larger than a packed one, or holds height more finely, is worth keeping.
bool is_finer(const Candidate& single, const Candidate& packed, Role role) {
  return info_of(single).width > info_of(packed).width ||
         (role == Role::height && info_of(single).type > info_of(packed).type);
}

class ChannelOwners {
 public:
  ChannelOwners(std::vector<Candidate>& maps, Notes& notes)
      : maps_(maps), notes_(notes), dropped_(maps.size()) {}

  void settle(size_t packed) {
    std::vector<Channel>& channels = maps_[packed].source.map.channels;
    const bool all_repeated = std::all_of(channels.begin(), channels.end(), [&](const Channel& channel) {
      return !is_its_own(channel.role) && (!is_shareable(channel.role) || other_holder(channel.role, packed));
    });
    if (all_repeated) {
      notes_.skip(maps_[packed].named.file, "other maps hold all of its channels");
      dropped_[packed] = true;
      return;
    }
    for (Channel& channel : channels) {
      if (is_shareable(channel.role)) settle_channel(packed, channel);
    }
  }

  [[nodiscard]] const std::vector<bool>& dropped() const { return dropped_; }

 private:
  [[nodiscard]] std::optional<size_t> other_holder(Role role, size_t packed) const {
    for (size_t i = 0; i < maps_.size(); ++i) {
      if (i == packed || dropped_[i] || !has_role(maps_[i].source.map.channels, role)) continue;
      const NamedFile& named = maps_[i].named;
      if (named.reading && lower_case(named.name.word_of(*named.reading)) != "bump") return i;
    }
    return std::nullopt;
  }

  void settle_channel(size_t packed, Channel& channel) {
    const std::optional<size_t> other = other_holder(channel.role, packed);
    if (!other) return;
    const std::string_view role = role_name(channel.role);
    if (is_packed(maps_[*other]) || is_finer(maps_[*other], maps_[packed], channel.role)) {
      notes_.decide(path_of(maps_[packed]),
                    fmt::format("its {} is left unused: {} holds it", role, file_name_of(maps_[*other])));
      channel.role = Role::unused;
    } else {
      notes_.skip(maps_[*other].named.file,
                  fmt::format("{} holds the {}", file_name_of(maps_[packed]), role));
      dropped_[*other] = true;
    }
  }

  std::vector<Candidate>& maps_;
  Notes& notes_;
  std::vector<bool> dropped_;
};

}  // namespace

void drop_other_versions(std::vector<Candidate>& maps, NormalConvention preferred, const ImageProbe& probe,
                         Notes& notes) {
  std::map<std::string, size_t> best;
  for (size_t i = 0; i < maps.size(); ++i) {
    size_t& kept = best.try_emplace(identity_of(maps[i]), i).first->second;
    if (merit_of(maps[i], preferred) > merit_of(maps[kept], preferred)) kept = i;
  }
  std::vector<bool> dropped(maps.size());
  for (size_t i = 0; i < maps.size(); ++i) {
    const size_t kept = best[identity_of(maps[i])];
    dropped[i] = kept != i;
    if (dropped[i]) note_other_version(maps[i], maps[kept], preferred, probe, notes);
  }
  erase_marked(maps, dropped);
}

void drop_repeated_channels(std::vector<Candidate>& maps, Notes& notes) {
  ChannelOwners owners(maps, notes);
  for (size_t i = 0; i < maps.size(); ++i) {
    if (is_packed(maps[i])) owners.settle(i);
  }
  erase_marked(maps, owners.dropped());
}

}  // namespace weft
