#pragma once

#include <atomic>

#include "pipeline/batch/batch.h"
#include "pipeline/batch/builder.h"
#include "pipeline/batch/output_tree.h"
#include "pipeline/batch/plan/plan.h"

namespace weft::batch {

// Decides what must be built, puts each finished material in the cache and the output, and keeps the
// result's rows. Any number of threads may call it, for different items.
class Ledger {
 public:
  Ledger(const BatchRequest& request, const OutputTree& outputs, const BatchObserver& observer,
         BatchResult& result);

  // Takes the warnings that belong to no material, and the levels of those still to come.
  void take_notes(const Plan& plan);
  // For items that get no row yet: each one's facts, from the cache or by training it. They are just an
  // "error" if it failed, and null if a dry run would have to train it.
  [[nodiscard]] std::vector<Report> build_ahead(std::vector<Item>& items, const BuildItems& build);

  // Gives each item a row. Call it once, before the next two.
  void open(const std::vector<Item*>& items, const Sharers& sharers);
  // Settles an item that is bad, up to date or in the cache. It must have its key, which gains a back end.
  void look_up(Item& item);
  // The items that are left, without those that will be the same as another.
  [[nodiscard]] std::vector<Item*> list_work();
  [[nodiscard]] const BuildEvents& events() const { return events_; }

  // Whether finished work had nowhere to go, so that more of it would be wasted.
  [[nodiscard]] bool out_of_space() const { return out_of_space_; }
  void fail_unsettled(const std::string& error);
  void warn(NoteCode code, std::string_view subject, std::string_view text);
  // Tells the observer of the warnings since the last call, in groups. Of a material's, it tells only when
  // that is built or in a dry run, and not again every night.
  void show_warnings();

 private:
  struct Account {
    Item* item = nullptr;
    Row* row = nullptr;
    bool settled = false;
    double done = 0;
    size_t shown_warnings = 0;
    bool shows_warnings = false;
    std::vector<const Item*> copies{};
  };

  Account& account_of(const Item& item) { return accounts_.at(&item); }
  bool use_output(const Item& item, const Record& record);
  bool store(const Digest& key, const Entry& entry);
  void add_note(const Note& note, WarningLevel level);
  // Whether the item's options or weft.json forbid any of these. It has then failed.
  bool fails_on_notes(const Item& item, const std::vector<Note>& notes);
  void add_warnings(const Item& item, const std::vector<Note>& notes);
  void put_picture(const Item& item, const Entry& entry) const;
  // Returns false if the disk is full.
  bool deliver(const Item& item, const MaterialKey& key, const Entry& entry, Row::Status status);
  void settle(const Item& item, const Report& facts, Row::Status status);
  void fail(const Item& item, const std::string& error);
  void finish(const Item& item, const Made& made);
  void advance(const Item& item, double done, bool finished);
  void announce(const Item& item);

  const BatchRequest& request_;
  const OutputTree& outputs_;
  const BatchObserver& observer_;
  BatchResult& result_;
  Cache cache_;
  BuildEvents events_;
  std::map<const Item*, Account> accounts_;
  WarningLevels warning_levels_;
  std::map<Digest, double> built_ahead_;  // The seconds that each took.
  std::atomic<bool> cache_failed_ = false;
  std::atomic<bool> out_of_space_ = false;

  std::mutex mutex_;  // For the observer, the result's own lists, and what follows.
  size_t shown_warnings_ = 0;
  size_t work_count_ = 0;
  size_t finished_count_ = 0;
  double work_cost_ = 0;
  double finished_cost_ = 0;
};

}  // namespace weft::batch
