#include <fmt/core.h>

#include <algorithm>

#include "pipeline/batch/batch_result.h"
#include "pipeline/batch/byte_sizes.h"

namespace weft::batch {
namespace {

constexpr std::string_view kPageStart = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Weft batch</title>
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; }
body { max-width: 90rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #8884; text-align: right; vertical-align: top; white-space: nowrap; }
th { position: sticky; top: 0; background: Canvas; }
.text { text-align: left; white-space: pre-wrap; overflow-wrap: anywhere; min-width: 14rem; }
.failed { background: #e5484d22; }
meter { width: 5rem; margin-left: .5rem; }
</style>
<h1>Weft batch</h1>
)";

std::string html_text(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    html += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

std::string name_cell(const Row& row) {
  const char* tint = row.status == Row::Status::failed ? R"( class="failed")" : "";
  return fmt::format(R"(<tr{}><td class="text">{}</td>)", tint,
                     html_text((row.output.empty() ? row.source : row.output).generic_string()));
}

std::string failure_table(const BatchResult& result) {
  std::string html = R"(<h2>Failed</h2><table><tr><th class="text">Material<th class="text">Cause</tr>)";
  for (const Row& row : result.rows) {
    if (row.status == Row::Status::failed)
      html += fmt::format("\n{}<td class=\"text\">{}</td></tr>", name_cell(row), html_text(row.error));
  }
  return html + "</table>\n";
}

std::string quality_line(const Row& row) {
  const Report& facts = row.facts;
  const Report& maps = facts.at("maps");
  const auto worst = std::min_element(maps.begin(), maps.end(), [](const Report& a, const Report& b) {
    return a.value("psnr", 0.0) < b.value("psnr", 0.0);
  });
  return fmt::format(
      R"({0}<td>{1:.2f}<meter min="20" max="60" value="{1:.1f}"></meter></td>)"
      R"(<td class="text">{2}</td><td>{3:.2f}</td><td>{4}&times;{5}</td><td>{6:.2f}</td><td>{7}</td><td>{8}</td></tr>)",
      name_cell(row), facts.value("psnr", 0.0), html_text(worst->value("name", "")),
      worst->value("psnr", 0.0), facts.value("width", 0), facts.value("height", 0), facts.value("bpp", 0.0),
      size_text(facts.value("gpu_bytes", uint64_t{0})), size_text(facts.value("bcn_bytes", uint64_t{0})));
}

}  // namespace

std::string index_page(const BatchResult& result) {
  std::vector<std::pair<double, const Row*>> by_quality;
  for (const Row& row : result.rows) {
    if (!row.facts.is_null()) by_quality.emplace_back(row.facts.value("psnr", 0.0), &row);
  }
  std::ranges::sort(by_quality);
  const uint64_t weft = result.total("gpu_bytes");
  const uint64_t bcn = result.total("bcn_bytes");
  std::string html(kPageStart);
  html +=
      fmt::format("<p>Materials: <b>{}</b>. GPU memory: <b>{}</b>, against <b>{}</b> as BCn (the BC7 set)",
                  by_quality.size(), size_text(weft), size_text(bcn));
  if (bcn > 0)
    html += fmt::format(": {:.0f}% of it", 100 * static_cast<double>(weft) / static_cast<double>(bcn));
  html += ".</p>\n";
  if (result.count(Row::Status::failed) > 0) html += failure_table(result);
  html +=
      R"(<h2>Worst quality first</h2><table><tr><th class="text">Material<th>PSNR, dB<th class="text">Worst map)"
      "<th>Its PSNR<th>Size<th>bpp<th>Weft<th>BCn</tr>";
  for (const auto& entry : by_quality) html += "\n" + quality_line(*entry.second);
  return html + "</table>\n</html>\n";
}

}  // namespace weft::batch
