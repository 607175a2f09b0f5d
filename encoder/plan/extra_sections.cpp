#include "encoder/plan/extra_sections.h"

#include <stdexcept>

#include "formats/container/reader.h"
#include "formats/container/writer.h"

namespace weft::encoder {

size_t extra_bytes(const std::vector<ExtraPlanner>& planners, const container::Model& plan) {
  const size_t entry = container::header_size(1) - container::header_size(0);
  size_t bytes = 0;
  for (const ExtraPlanner& planner : planners) {
    for (const ExtraSection& section : planner(plan)) bytes += entry + container::aligned(section.size);
  }
  // The last tier gets padded too.
  return bytes == 0 ? 0 : bytes + container::kAlignment;
}

std::vector<uint8_t> with_extras(std::vector<uint8_t> file, const std::vector<ExtraPlanner>& planners) {
  if (planners.empty()) return file;
  container::Model model;
  if (const container::Result result = container::read_model(file, model); !result.ok())
    throw std::logic_error(result.reason.data());
  std::vector<std::vector<uint8_t>> data;
  std::vector<container::Section> sections;
  for (const ExtraPlanner& planner : planners) {
    for (const ExtraSection& extra : planner(model)) {
      if (!extra.make) continue;
      sections.push_back({extra.tag, extra.index, false, data.emplace_back(extra.make())});
      if (data.back().size() != extra.size)
        throw std::logic_error("an extra section is not of its planned size");
    }
  }
  std::vector<uint8_t> whole = container::append_sections(file, sections);
  if (whole.empty()) throw std::runtime_error("it needs more sections than a file can hold; ask for fewer");
  return whole;
}

}  // namespace weft::encoder
