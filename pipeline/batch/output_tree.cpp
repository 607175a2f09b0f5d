#include "pipeline/batch/output_tree.h"

#include <algorithm>

#include "pipeline/batch/cache/sealed_file.h"
#include "pipeline/output_kinds.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/staging.h"

namespace weft::batch {

namespace fs = std::filesystem;

OutputTree::OutputTree(const fs::path& folder, FileIndex& index, Replace replace)
    : folder_(folder), state_(folder / ".weft-batch"), index_(index), replace_(replace) {}

fs::path OutputTree::record_file(const fs::path& output) const {
  return state_ / "records" / digest_of_text(output.generic_string());
}

std::optional<Record> OutputTree::read_record(const fs::path& file) const {
  std::optional<Sealed> sealed = read_sealed(file);
  if (!sealed) return std::nullopt;
  Report& stored = sealed->facts;
  const auto text = [&](const char* key) { return stored.value(key, ""); };
  Record record{text("output"),
                text("source"),
                {text("images"), text("description"), text("options"), text("encoder"), text("backend")},
                std::move(stored["material"]),
                text("digest")};
  const bool inside = record.output.is_relative() && std::ranges::count(record.output, "..") == 0;
  if (!inside || record_file(record.output) != file) return std::nullopt;
  return record;
}

std::optional<Record> OutputTree::record_of(const fs::path& output) const {
  return read_record(record_file(output));
}

bool OutputTree::is_intact(const Record& record) const {
  try {
    return index_.digest(ImageSource(folder_ / record.output)) == record.digest;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void OutputTree::check_place(const fs::path& output) const {
  if (replace_ == Replace::ours && !record_of(output)) refuse_foreign_file(folder_ / output, kWeftOutput);
}

void OutputTree::put(Record record, Bytes bytes) const {
  record.digest = digest_of(bytes);
  const Report stored{{"output", record.output.generic_string()},
                      {"source", record.source.generic_string()},
                      {"images", record.key.images},
                      {"description", record.key.description},
                      {"options", record.key.options},
                      {"encoder", record.key.encoder},
                      {"backend", record.key.backend},
                      {"material", record.facts},
                      {"digest", record.digest}};
  // The record goes first, so that no kill leaves a file that Weft wrote and does not know.
  const fs::path file = folder_ / record.output;
  const std::optional<Sealed> old = read_sealed(record_file(record.output));
  try {
    if (!old || old->facts != stored) replace_file(record_file(record.output), seal(stored), staging());
  } catch (const WriteError& error) {
    throw WriteError(file, error.code);
  }
  if (!os::stamp_of(file) || !is_intact(record)) replace_file(file, bytes, staging(), os::Flush::now);
}

void OutputTree::put_unless_foreign(const Record& record, Bytes bytes) const {
  Record same = record;
  same.digest = digest_of(bytes);
  if (replace_ == Replace::ours && os::stamp_of(folder_ / record.output) && !record_of(record.output) &&
      !is_intact(same))
    refuse((folder_ / record.output).string(),
           "is not replaced, since Weft did not write it; move it away, or add --replace");
  put(record, bytes);
}

std::vector<Record> OutputTree::records_except(const std::vector<fs::path>& outputs) const {
  std::set<std::string> expected;
  for (const fs::path& output : outputs) expected.insert(record_file(output).native());
  std::vector<Record> records;
  for (const fs::path& file : entries_if_any(state_ / "records")) {
    if (expected.contains(file.native())) continue;
    if (std::optional<Record> record = read_record(file)) records.push_back(std::move(*record));
  }
  std::ranges::sort(records, {}, &Record::output);
  return records;
}

bool OutputTree::remove(const Record& record) const {
  const fs::path file = folder_ / record.output;
  std::error_code error;
  const bool ours = !fs::is_symlink(file, error) && is_intact(record);
  if (ours) {
    fs::remove(file, error);
    if (error) refuse(file.string(), "cannot remove: " + error.message());
    // Only an empty folder can be removed.
    fs::path folder = record.output.parent_path();
    while (!folder.empty() && !fs::is_symlink(folder_ / folder, error) && fs::remove(folder_ / folder, error))
      folder = folder.parent_path();
  }
  fs::remove(record_file(record.output), error);
  return ours;
}

}  // namespace weft::batch
