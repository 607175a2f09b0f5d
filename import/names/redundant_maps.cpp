#include "import/names/redundant_maps.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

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
  const bool normal = reading.word.roles[0] == Role::normal;
  return (normal ? "normal" : lower_case(map.named.name.word_of(reading))) + "/" + reading.variant;
}

// Greater is better.
auto merit_of(const Candidate& map, NormalConvention preferred) {
  const ImageInfo& info = info_of(map);
  const NormalConvention convention = map.source.map.normal_convention;
  const bool lossless = info.format != "JPEG" && info.format != "DDS" && info.format != "WebP";
  const bool working_copy = info.format == "PSD" || extension_of(map.named.file) == "tx";
  return std::tuple(map.error.empty(), -map.named.name.lod, convention == preferred,
                    convention != NormalConvention::none, !working_copy, info.width, info.type, lossless);
}

void erase_marked(std::vector<Candidate>& maps, const std::vector<bool>& marked) {
  std::vector<Candidate> kept;
  for (size_t i = 0; i < maps.size(); ++i) {
    if (!marked[i]) kept.push_back(std::move(maps[i]));
  }
  maps = std::move(kept);
}

bool is_shareable(Role role) { return role != Role::unused && role != Role::data && role != Role::mask; }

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
      return channel.role != Role::mask &&
             (!is_shareable(channel.role) || other_holder(channel.role, packed));
    });
    if (all_repeated) {
      notes_.decide(path_of(maps_[packed]), "skipped: other maps hold all of its channels");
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
      notes_.decide(path_of(maps_[*other]),
                    fmt::format("skipped: {} holds the {}", file_name_of(maps_[packed]), role));
      dropped_[*other] = true;
    }
  }

  std::vector<Candidate>& maps_;
  Notes& notes_;
  std::vector<bool> dropped_;
};

}  // namespace

void drop_other_versions(std::vector<Candidate>& maps, NormalConvention preferred, Notes& notes) {
  std::map<std::string, size_t> best;
  for (size_t i = 0; i < maps.size(); ++i) {
    size_t& kept = best.try_emplace(identity_of(maps[i]), i).first->second;
    if (merit_of(maps[i], preferred) > merit_of(maps[kept], preferred)) kept = i;
  }
  std::vector<bool> dropped(maps.size());
  for (size_t i = 0; i < maps.size(); ++i) {
    const size_t kept = best[identity_of(maps[i])];
    dropped[i] = kept != i;
    if (!dropped[i]) continue;
    const std::string text = fmt::format("skipped: {} is another version of it", file_name_of(maps[kept]));
    maps[i].error.empty() ? notes.decide(path_of(maps[i]), text) : notes.guess(maps[i].error, text);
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
