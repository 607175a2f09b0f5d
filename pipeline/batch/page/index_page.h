// The tree's index, as docs/index-page.md describes it.
#pragma once

#include "pipeline/batch/batch_result.h"

namespace weft::batch {

inline constexpr const char* kIndexPage = "index.html";
inline constexpr std::string_view kIndexTitle = "<title>Weft batch</title>";  // By which it is known.

// The page as it should be in `folder`. It holds no times or statuses, so the same tree gives the same page.
[[nodiscard]] std::string index_page(const BatchResult& result, const std::filesystem::path& folder);

// Of the rows that have a file, at most `count`, from the lowest PSNR up.
[[nodiscard]] std::vector<const Row*> worst_rows(const BatchResult& result, size_t count);

}  // namespace weft::batch
