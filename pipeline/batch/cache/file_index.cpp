#include "pipeline/batch/cache/file_index.h"

#include <fmt/core.h>

#include <chrono>

#include "import/source_headers.h"
#include "pipeline/batch/cache/material_key.h"
#include "pipeline/batch/cache/sealed_file.h"
#include "platform/files.h"
#include "platform/staging.h"

namespace weft::batch {
namespace {

// A file system's clock can tick this seldom, so a file this new could change again and keep its stamp.
constexpr std::chrono::seconds kCoarsestTick(2);

// Raise it when the rows change.
constexpr int kIndexLayout = 2;

bool is_known(const Digest& digest) { return !digest.empty(); }
bool is_known(const ImageInfo& header) { return header.width > 0; }
bool is_known(const ImageSurvey& survey) { return survey.digest != 0; }

}  // namespace

void FileIndex::load(const std::filesystem::path& file) {
  const std::optional<Sealed> sealed = read_sealed(file);
  if (!sealed || sealed->facts.value("encoder", "") != kEncoderVersion ||
      sealed->facts.value("layout", 0) != kIndexLayout)
    return;
  for (const Report& row : sealed->facts.at("files")) {
    files_[row.at(0)] = {row.at(1),
                         {row.at(2), row.at(3), row.at(4), row.at(5), row.at(6), row.at(7), row.at(8)}};
    if (row.size() > 9) files_[row.at(0)].survey = {row.at(9), row.at(10), row.at(11)};
  }
}

void FileIndex::save(const std::filesystem::path& file, const std::filesystem::path& staging,
                     bool drop_unused) {
  const auto is_unused = [](const auto& entry) { return !entry.second.used; };
  const size_t dropped = drop_unused ? std::erase_if(files_, is_unused) : 0;
  if (dropped == 0 && !std::exchange(learned_, false)) return;
  Report rows = Report::array();
  for (const auto& [name, known] : files_) {
    const auto& [format, width, height, channels, type, floating, ignored] = known.header;
    if (!known.lasts) continue;
    rows.push_back({name, known.digest, format, width, height, channels, type, floating, ignored});
    const auto& [grey, normals, texels] = known.survey;
    if (is_known(known.survey)) rows.back().insert(rows.back().end(), {grey, normals, texels});
  }
  try {
    replace_file(file,
                 seal({{"encoder", kEncoderVersion}, {"layout", kIndexLayout}, {"files", std::move(rows)}}),
                 staging);
  } catch (const WriteError&) {
    // The next run reads the files again.
  }
}

template <class Value, class Read>
Value FileIndex::look_up(const ImageSource& source, Value Known::*member, Read read) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::optional<os::FileStamp> stamp = source.bytes ? std::nullopt : os::stamp_of(source.file);
  if (!stamp) return read(source);
  const ByteRange range = source.range.value_or(ByteRange{0, stamp->size});
  const std::string name = fmt::format("{} {} {} {} {} {} {}", range.offset, range.size, stamp->size,
                                       stamp->inode, stamp->modified, stamp->changed, source.file.native());
  std::unique_lock lock(mutex_);
  Known& known = files_[name];
  known.used = true;
  if (is_known(known.*member)) return known.*member;
  known.lasts &= std::chrono::nanoseconds(stamp->changed) + kCoarsestTick < now;
  lock.unlock();
  Value value = read(source);
  lock.lock();
  known.*member = value;
  learned_ |= known.lasts;
  return value;
}

Digest FileIndex::digest(const ImageSource& source) {
  return look_up(source, &Known::digest, digest_of_file);
}

ImageInfo FileIndex::header(const ImageSource& source) {
  // The index has one header for a file, which is that of its main picture.
  if (!source.layer.empty()) return probe_image(source);
  return look_up(source, &Known::header, probe_image);
}

ImageProbe FileIndex::probe() {
  return {[this](const ImageSource& source) { return header(source); },
          [this](const ImageSource& source) { return look_up(source, &Known::survey, survey_image); }};
}

}  // namespace weft::batch
