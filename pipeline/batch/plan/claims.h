// Which of a tree's files describe materials, and which images they take away from their folders.
#pragma once

#include <set>

#include "pipeline/batch/plan/item.h"
#include "pipeline/batch/plan/tree_walk.h"

namespace weft::batch {

// A game's tree is full of JSON files of other kinds. Throws std::runtime_error if it cannot be read.
[[nodiscard]] bool looks_like_manifest(const std::filesystem::path& file);

class Claims {
 public:
  enum class Mentions { count, ignore };

  explicit Claims(const std::filesystem::path& root) : root_(root) {}

  void add(const std::vector<ImageSource>& images);
  // For a document that cannot be read: the images that its text names. Built by their names instead, they
  // would give materials that nobody asked for.
  void add_mentioned(const std::filesystem::path& document, const std::vector<TreeFolder>& folders);
  [[nodiscard]] bool mentions_any(const TreeFolder& folder) const;
  [[nodiscard]] bool covers(const std::vector<ImageSource>& images);

  // The folder's images that are left for materials of their own. Any number of threads may call this.
  [[nodiscard]] std::vector<std::filesystem::path> free_images(const TreeFolder& folder, Mentions mentions,
                                                               Notes& notes) const;

 private:
  [[nodiscard]] std::string place_of(const ImageSource& image);

  const std::filesystem::path& root_;
  std::map<std::filesystem::path, std::filesystem::path> real_folders_;
  std::set<std::string> places_;
  std::set<std::string> mentioned_places_;
};

}  // namespace weft::batch
