#include "pipeline/batch/ledger.h"

#include <fmt/format.h>

#include "pipeline/batch/cache/sealed_file.h"
#include "pipeline/batch/plan/workload.h"
#include "platform/files.h"
#include "platform/staging.h"

namespace weft::batch {

Ledger::Ledger(const BatchRequest& request, const OutputTree& outputs, const BatchObserver& observer,
               BatchResult& result)
    : request_(request), outputs_(outputs), observer_(observer), result_(result), cache_(request.cache) {
  events_.made = [this](const Item& item, const Made& made) { finish(item, made); };
  events_.failed = [this](const Item& item, const std::string& error) {
    fail(item, error);
    for (const Item* copy : account_of(item).copies) fail(*copy, error);
    advance(item, 1, true);
  };
  events_.progress = [this](const Item& item, double done) { advance(item, done, false); };
  events_.note = observer.note;
  events_.interrupted = [this] { return out_of_space_ || observer_.interrupted(); };
}

void Ledger::open(const std::vector<Item*>& items) {
  result_.rows.reserve(result_.rows.size() + items.size());
  for (Item* item : items) {
    Row& row = result_.rows.emplace_back(Row{item->material.name, item->source->path, item->output});
    row.warnings = item->warnings;
    accounts_[item] = {item, &row};
  }
}

void Ledger::look_up(Item& item) {
  if (!item.material.error.empty()) return fail(item, item.material.error);
  Row& row = *account_of(item).row;
  const Record* record = outputs_.record_of(item.output);
  // A machine with cards of several kinds takes what any of them made.
  const std::vector<encoder::TrainingDevice>& devices = result_.devices.devices;
  const bool same_backend = record != nullptr && std::ranges::count(devices, record->key.backend,
                                                                    &encoder::TrainingDevice::identity) > 0;
  item.key.backend = same_backend ? record->key.backend : devices.front().identity;
  row.reason = record == nullptr   ? "it is new"
               : record->recovered ? "its record was damaged"
                                   : item.key.changes_since(record->key);
  if (record != nullptr && row.reason.empty() && use_output(item, *record)) return;
  if (row.reason.empty()) row.reason = "its output is missing or altered";
  try {
    // Before any training is spent on it.
    outputs_.refuse_foreign(item.output, std::nullopt);
  } catch (const std::runtime_error& foreign) {
    return fail(item, foreign.what());
  }
  for (const encoder::TrainingDevice& device : devices) {
    const MaterialKey key = item.key.on(device.identity);
    if (const std::optional<Entry> entry = cache_.find(key.digest())) {
      row.reason = "it is in the cache";
      if (!request_.dry_run) cache_.mark_used(key.digest());
      deliver(item, key, *entry, Row::Status::cached);
      return;
    }
  }
  if (os::stamp_of(cache_.file_of(item.key.digest()))) row.reason = "its entry in the cache is damaged";
}

bool Ledger::use_output(const Item& item, const Record& record) {
  if (!outputs_.is_intact(record)) return false;
  account_of(item).row->reason = "it is up to date";
  if (fails_on_guesses(item, record.facts)) return true;
  const bool lacks_entry = !request_.dry_run && !cache_failed_ && !cache_.mark_used(item.key.digest());
  if (!lacks_entry && record.source == item.source->path && outputs_.names_this_tree(record)) {
    settle(item, record.facts, Row::Status::cached);
    return true;
  }
  Entry entry{record.facts, {}};
  try {
    entry.file = read_whole_file(request_.output / item.output, UINT64_MAX);
  } catch (const std::runtime_error&) {
    return false;
  }
  if (digest_of(entry.file) != record.digest) return false;
  if (lacks_entry) store(item.key.digest(), entry);
  deliver(item, item.key, entry, Row::Status::cached);
  return true;
}

std::vector<Item*> Ledger::list_work() {
  std::vector<Item*> work;
  std::map<Digest, Account*> firsts;
  // Of copies, one that allows guesses is built if there is any, since a strict one's failure is its own.
  for (const bool strict : {false, true}) {
    for (auto& [item, account] : accounts_) {
      if (!account.settled && item->material.strict == strict)
        firsts.try_emplace(item->key.digest(), &account);
    }
  }
  for (auto& [item, account] : accounts_) {
    if (account.settled) continue;
    Account& first = *firsts.at(item->key.digest());
    account.row->status = &first == &account ? Row::Status::built : Row::Status::cached;
    if (&first != &account) {
      first.copies.push_back(item);
      account.row->reason = "it is the same as " + first.item->output.string();
      continue;
    }
    work.push_back(account.item);
    work_cost_ += cost_of(*item);
    if (request_.dry_run) announce(*account.row);
  }
  work_count_ = work.size();
  return work;
}

bool Ledger::store(const Digest& key, const Entry& entry) {
  try {
    cache_.store(key, entry);
    return true;
  } catch (const WriteError& error) {
    if (cache_failed_.exchange(true)) return false;
    if (error.read_only()) {
      warn(request_.cache.string() + ": the cache is read-only, so nothing is added to it");
    } else {
      const std::lock_guard lock(mutex_);
      result_.errors.emplace_back(WriteError(request_.cache, error.code).what());
    }
    return false;
  }
}

bool Ledger::fails_on_guesses(const Item& item, const Report& facts) {
  if (!item.material.strict) return false;
  Notes notes;
  for (const Report& guess : facts.at("guesses"))
    notes.guess(parse_code(guess.at(2).get<std::string>()).value_or(NoteCode::none),
                guess.at(0).get<std::string>(), guess.at(1).get<std::string>());
  std::vector<std::string>& warnings = account_of(item).row->warnings;
  try {
    notes.report(true, warnings);
    return false;
  } catch (const std::runtime_error& guesses) {
    for (const Report& warning : facts.at("warnings")) warnings.push_back(warning);
    fail(item, guesses.what());
    return true;
  }
}

bool Ledger::deliver(const Item& item, const MaterialKey& key, const Entry& entry, Row::Status status) {
  if (fails_on_guesses(item, entry.facts)) return true;
  try {
    request_.dry_run ? outputs_.refuse_foreign(item.output, digest_of(entry.file))
                     : outputs_.put({item.output, item.source->path, key, entry.facts}, entry.file);
  } catch (const WriteError& error) {
    fail(item, error.what());
    return !error.full();
  } catch (const std::runtime_error& foreign) {
    fail(item, foreign.what());
    return true;
  }
  settle(item, entry.facts, status);
  return true;
}

void Ledger::settle(const Item& item, const Report& facts, Row::Status status) {
  Row& row = *account_of(item).row;
  row.facts = facts;
  row.status = status;
  account_of(item).settled = true;
  for (const Report& warning : facts.at("warnings")) row.warnings.push_back(warning);
  if (status == Row::Status::built) announce(row);
  std::vector<std::string> missed = facts.at("missed_targets");
  if (const auto shortfall = quality_shortfall(facts.value("psnr", 0.0), item.options->parsed.input))
    missed.push_back(*shortfall);
  if (!missed.empty()) fail(item, fmt::format("{}", fmt::join(missed, "; ")));
}

void Ledger::fail(const Item& item, const std::string& error) {
  Account& account = account_of(item);
  account.settled = true;
  account.row->status = Row::Status::failed;
  account.row->error = error;
}

void Ledger::fail_unsettled(const std::string& error) {
  for (const auto& [item, account] : accounts_) {
    if (!account.settled) fail(*item, error);
  }
}

void Ledger::finish(const Item& item, const Made& made) {
  const MaterialKey key = item.key.on(made.backend);
  // The cache comes first: what is there is not lost, whatever happens next.
  const bool kept = cache_.find(key.digest()) || store(key.digest(), made.entry);
  Account& account = account_of(item);
  account.row->seconds = made.seconds.value_or(0);
  if (!made.seconds) account.row->reason = "it is in the cache";
  if (!deliver(item, key, made.entry, made.seconds ? Row::Status::built : Row::Status::cached) && !kept)
    out_of_space_ = true;
  for (const Item* copy : account.copies) deliver(*copy, key, made.entry, Row::Status::cached);
  advance(item, 1, true);
}

void Ledger::advance(const Item& item, double done, bool finished) {
  const std::lock_guard lock(mutex_);
  // A search for a target starts again with each run.
  double& most = account_of(item).done;
  finished_cost_ += std::max(0.0, done - most) * cost_of(item);
  most = std::max(most, done);
  finished_count_ += finished ? 1 : 0;
  observer_.progress(finished_count_, work_count_, std::min(1.0, finished_cost_ / work_cost_));
}

// A material's warnings are printed when it is built, and not again every night.
void Ledger::announce(const Row& row) {
  const std::lock_guard lock(mutex_);
  for (const std::string& warning : row.warnings) observer_.warning(warning);
  observer_.built(row);
}

void Ledger::warn(const std::string& warning) {
  const std::lock_guard lock(mutex_);
  result_.warnings.push_back(warning);
  observer_.warning(warning);
}

}  // namespace weft::batch
