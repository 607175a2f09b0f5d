#include "pipeline/batch/plan/plan.h"

#include <fmt/core.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>

#include "import/names/folder.h"
#include "material/roles.h"
#include "pipeline/batch/plan/claims.h"
#include "pipeline/batch/plan/unused_images.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

struct Reading {
  std::shared_ptr<TreeSource> source;
  const TreeFolder* folder = nullptr;
  Described described{};
  std::string error{};
};

// Letter case is ignored, since the output may be copied to a file system that ignores it.
void refuse_shared_outputs(const fs::path& root, const std::vector<Item>& items) {
  std::map<std::string, const Item*> owners;
  std::string clashes;
  for (const Item& item : items) {
    const Item* owner = owners.try_emplace(lower_case(item.output.generic_string()), &item).first->second;
    if (owner == &item) continue;
    clashes += fmt::format("\n  {}: from {} and from {}", item.output.string(),
                           (root / owner->source->path).string(), (root / item.source->path).string());
  }
  if (!clashes.empty())
    throw std::runtime_error("two materials would have one output; rename one, or exclude it in weft.json:" +
                             clashes);
}

// One material may well lack a map, but a name that none has is probably misspelt.
void note_idle_selectors(const std::vector<Item>& items, Notes& notes) {
  std::map<std::pair<std::string, std::string>, bool> found;
  for (const Item& item : items) {
    for (const SelectorUse& use : item.selectors) found[{use.option, use.selector}] |= use.found;
  }
  for (const auto& [use, any] : found) {
    if (!any)
      notes.warn(NoteCode::idle_selector, use.first,
                 fmt::format("no map that it applies to has the name or role \"{}\"", use.second));
  }
}

void note_meshless_items(const std::vector<Item>& items, Notes& notes) {
  const auto lacks_meshes = [](const Item& item) {
    return item.options->parsed.input.discard_unmapped && !item.material.discard_unmapped;
  };
  if (const auto first = std::ranges::find_if(items, lacks_meshes); first != items.end())
    note_lack_of_meshes(std::ranges::count_if(items, lacks_meshes), first->material.name, notes);
}

class Planner {
 public:
  Planner(const fs::path& root, TreeRules& rules, FileIndex& index, const EarlierOutput& earlier_output)
      : root_(root), rules_(rules), index_(index), earlier_output_(earlier_output), claims_(root) {}

  Plan run(const std::vector<fs::path>& skipped) && {
    folders_ = walk_tree(root_, skipped, earlier_output_, rules_, notes_);
    add_documents();
    add_loose_images();
    find_withheld_outputs();
    if (plan_.items.empty() && plan_.bad_sources.empty())
      refuse(root_.string(),
             "holds no materials, or weft.json excludes them all; nothing was written or removed");
    std::ranges::stable_sort(
        plan_.items, {}, [](const Item& item) -> auto& { return item.output.native(); });
    refuse_shared_outputs(root_, plan_.items);
    rules_.note_unused_rules(notes_);
    note_idle_selectors(plan_.items, notes_);
    note_meshless_items(plan_.items, notes_);
    plan_.warning_levels = rules_.warning_levels_for("", {});
    set_warning_levels();
    plan_.unused = find_unused_images(root_, folders_, plan_.items, notes_.unused, claims_);
    return std::move(plan_);
  }

 private:
  void read(Reading& reading) {
    const auto choose = [&](const fs::path& output, std::vector<fs::path> names) {
      names.push_back(output);
      return rules_.excludes(output) ? nullptr : rules_.options_for(reading.folder->path, names);
    };
    const fs::path& path = reading.source->path;
    std::optional<EarlierBuild> earlier;
    try {
      if (reading.source->kind == TreeSource::Kind::manifest && !looks_like_manifest(root_ / path)) {
        // A manifest that was cut short or mistyped can look like any other JSON.
        earlier = earlier_output_(path);
        if (!earlier) return;
      }
      reading.described = describe(root_, reading.source, choose, index_);
    } catch (const std::runtime_error& error) {
      reading.error = error.what();
      if (earlier)
        reading.error += fmt::format("; if it is no longer a manifest, remove {}", earlier->output.string());
    }
  }

  void add(Reading& reading) {
    if (!reading.error.empty()) plan_.bad_sources.push_back({reading.source->path, reading.error});
    Described& described = reading.described;
    if (reading.source->kind == TreeSource::Kind::model && described.whole && !described.items.empty())
      plan_.models.push_back(reading.source);
    std::ranges::move(described.items, std::back_inserter(plan_.items));
    notes_.append(described.notes);
  }

  void add_documents() {
    std::vector<Reading> readings;
    for (const TreeFolder& folder : folders_) {
      for (const fs::path& name : folder.documents) {
        const TreeSource::Kind kind =
            has_model_extension(name) ? TreeSource::Kind::model : TreeSource::Kind::manifest;
        readings.push_back({std::make_shared<TreeSource>(TreeSource{kind, folder.path / name}), &folder});
      }
    }
    tbb::parallel_for_each(readings, [this](Reading& reading) { read(reading); });
    for (const Reading& reading : readings) {
      if (reading.source->kind == TreeSource::Kind::manifest) claims_.add(reading.described);
    }
    // Manifests that use all of a model's images were written to take its place.
    std::erase_if(readings, [&](const Reading& reading) {
      const std::vector<ImageSource>& images = reading.described.images;
      const bool replaced = reading.source->kind == TreeSource::Kind::model && reading.error.empty() &&
                            claims_.covers(images, Claims::Doubtful::count);
      if (replaced && !claims_.covers(images, Claims::Doubtful::ignore))
        plan_.doubtful_sources.insert(reading.source->path);
      return replaced;
    });
    for (Reading& reading : readings) {
      claims_.add(reading.described);
      if (reading.described.has_failures()) plan_.doubtful_sources.insert(reading.source->path);
      if (!reading.error.empty()) claims_.add_mentioned(reading.source->path, folders_);
      add(reading);
    }
  }

  void add_loose_images() {
    std::vector<Reading> readings;
    for (const TreeFolder& folder : folders_) {
      const TreeSource source{TreeSource::Kind::images, folder.path,
                              claims_.free_images(folder, Claims::Doubtful::count, notes_)};
      readings.push_back({std::make_shared<TreeSource>(source), &folder, {}, folder.error});
    }
    tbb::parallel_for_each(readings, [this](Reading& reading) {
      if (!std::ranges::all_of(reading.source->images, is_preview)) return read(reading);
      for (const fs::path& name : reading.source->images)
        reading.described.notes.skip(root_ / reading.source->path / name, "a preview");
    });
    for (Reading& reading : readings) add(reading);
  }

  void find_withheld_outputs() {
    for (const TreeFolder& folder : folders_) {
      if (!claims_.doubts_any(folder)) continue;
      Notes repeated;
      const TreeSource source{TreeSource::Kind::images, folder.path,
                              claims_.free_images(folder, Claims::Doubtful::ignore, repeated)};
      Reading reading{std::make_shared<TreeSource>(source), &folder};
      read(reading);
      for (const Item& item : reading.described.items) plan_.withheld.push_back(item.output);
    }
  }

  void set_warning_levels() {
    const std::string top = (root_ / "").string();
    const auto within_tree = [&](std::string_view path) {
      return fs::path(path.starts_with(top) ? path.substr(top.size()) : "");
    };
    tbb::parallel_for_each(plan_.items, [&](Item& item) {
      const TreeSource& source = *item.source;
      const bool loose = source.kind == TreeSource::Kind::images;
      std::vector<fs::path> names = {fs::path(item.output).replace_extension()};
      if (!loose) names.push_back(source.path);
      for (size_t i = 0; loose && i < item.material.maps.size(); ++i)
        names.push_back(source.path / item.material.maps[i].levels.front().image.file.filename());
      item.warning_levels = rules_.warning_levels_for(loose ? source.path : source.path.parent_path(), names);
    });
    for (Note& note : notes_.all) {
      if (note.kind == Note::Kind::decision) continue;
      // A place in the file may follow its name.
      const fs::path file = within_tree(note.subject.substr(0, note.subject.find(": ", top.size())));
      const WarningLevels levels = rules_.warning_levels_for(file.parent_path(), {file});
      const auto level = levels.find(note.code);
      plan_.notes.push_back({std::move(note), level != levels.end() ? level->second : WarningLevel::warn});
    }
  }

  const fs::path& root_;
  TreeRules& rules_;
  FileIndex& index_;
  const EarlierOutput& earlier_output_;
  Claims claims_;
  std::vector<TreeFolder> folders_;
  Notes notes_;
  Plan plan_;
};

}  // namespace

const BadSource* Plan::bad_source_over(const fs::path& source) const {
  const auto found = std::ranges::find_if(bad_sources, [&](const BadSource& bad) {
    return (source / "").native().starts_with((bad.path / "").native());
  });
  return found != bad_sources.end() ? &*found : nullptr;
}

Plan make_plan(const fs::path& root, const std::vector<fs::path>& skipped, const OptionParser& parser,
               const OptionValues& command_line, FileIndex& index, const EarlierOutput& earlier_output) {
  TreeRules rules(parser, command_line);
  return Planner(root, rules, index, earlier_output).run(skipped);
}

}  // namespace weft::batch
