#include "pipeline/batch/farm/farm_job.h"

#include "pipeline/batch/cache/sealed_file.h"
#include "platform/staging.h"

namespace weft::batch {

// Raise it when a job's or an answer's contents change.
constexpr int kJobLayout = 2;

void write_job(const std::filesystem::path& file, const FarmJob& job) {
  Report sources = Report::array();
  for (const TreeSource& source : job.sources) {
    Report naming = Report::array();
    for (const auto& [where, text, roles, convention, srgb] : source.naming)
      naming.push_back({where, text, roles, convention, srgb ? Report(*srgb) : Report()});
    sources.push_back({source.kind, source.path, source.images, std::move(naming), source.taken_names,
                       source.has_namesake});
  }
  Report shards = Report::array();
  for (const std::vector<FarmMaterial>& shard : job.shards) {
    Report& rows = shards.emplace_back(Report::array());
    for (const FarmMaterial& material : shard)
      rows.push_back({material.source, material.output, material.options, material.key});
  }
  const Report facts{
      {"encoder", kEncoderVersion}, {"layout", kJobLayout},      {"root", job.root},
      {"cache", job.cache},         {"device", job.device.kind}, {"card", job.device.index.value_or(-1)},
      {"backend", job.backend},     {"memory", job.memory},      {"sources", std::move(sources)},
      {"shards", std::move(shards)}};
  replace_file(file, seal(facts), file.parent_path());
}

FarmJob read_job(const std::filesystem::path& file) {
  const std::optional<Sealed> sealed = read_sealed(file);
  if (!sealed)
    refuse(file.string(), "cannot be read here; every node must reach the output folder by this path");
  const Report& facts = sealed->facts;
  if (facts.value("encoder", "") != kEncoderVersion || facts.value("layout", 0) != kJobLayout)
    refuse(file.string(), "is from another build of weft; every node must have the same one");
  FarmJob job{facts.value("root", ""),
              facts.value("cache", ""),
              {facts.at("device")},
              facts.at("backend"),
              facts.at("memory")};
  if (const int card = facts.at("card"); card >= 0) job.device.index = card;
  for (const Report& row : facts.at("sources")) {
    const std::vector<std::string> images = row.at(2);
    job.sources.push_back(
        {row.at(0), row.at(1).get<std::string>(), {images.begin(), images.end()}, {}, row.at(4), row.at(5)});
    for (const Report& pattern : row.at(3)) {
      job.sources.back().naming.push_back(
          {pattern.at(0), pattern.at(1), pattern.at(2), pattern.at(3),
           pattern.at(4).is_null() ? std::nullopt : std::optional(pattern.at(4).get<bool>())});
    }
  }
  for (const Report& rows : facts.at("shards")) {
    std::vector<FarmMaterial>& shard = job.shards.emplace_back();
    for (const Report& row : rows)
      shard.push_back({row.at(0), row.at(1).get<std::string>(), row.at(2), row.at(3)});
  }
  return job;
}

}  // namespace weft::batch
