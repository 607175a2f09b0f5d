#pragma once

#include "pipeline/batch/plan/claims.h"

namespace weft::batch {

// Plan::unused. `skipped` and the items' notes give the reasons, with paths that start at `root`.
[[nodiscard]] std::vector<UnusedImage> find_unused_images(const std::filesystem::path& root,
                                                          const std::vector<TreeFolder>& folders,
                                                          const std::vector<Item>& items,
                                                          const std::vector<UnusedImage>& skipped,
                                                          Claims& claims);

}  // namespace weft::batch
