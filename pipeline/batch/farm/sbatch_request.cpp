#include "pipeline/batch/farm/sbatch_request.h"

#include <algorithm>
#include <charconv>
#include <string_view>
#include <utility>

#include "formats/notes.h"
#include "platform/environment.h"

namespace weft::batch {
namespace {

// sbatch takes any start of a long option's name that no other option has.
bool abbreviates(std::string_view word, std::string_view shortest, std::string_view whole) {
  return word.starts_with(shortest) && whole.starts_with(word.substr(0, word.find('=')));
}

// The value of the option at `at`, whose name has that length. It may be the next word, to which `at` moves.
std::string take_value(const std::vector<std::string>& words, size_t& at, size_t name_length) {
  const std::string& word = words[at];
  if (name_length >= word.size()) return at + 1 < words.size() ? words[++at] : "";
  return word.substr(name_length + (word[name_length] == '=' ? 1 : 0));
}

// Takes `mark` and a number off the front of `text`, if both are there.
std::optional<uint32_t> take_number(std::string_view& text, std::string_view mark) {
  if (!text.starts_with(mark)) return std::nullopt;
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data() + mark.size(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  return number;
}

void read_array(std::string_view subject, const std::string& indexes, SbatchRequest& request) {
  std::string_view rest = indexes;
  const std::optional<uint32_t> first = take_number(rest, "");
  const uint32_t last = first ? take_number(rest, "-").value_or(*first) : 0;
  const std::optional<uint32_t> throttle = take_number(rest, "%");
  if (indexes.empty() || !rest.empty() || last < first.value_or(0)) {
    refuse(subject, "expected a range of tasks, a throttle or both, such as 0-99%10, not \"" + indexes +
                        "\"; Weft numbers its own tasks");
  }
  if (first) request.most_tasks = size_t{last} - *first + 1;
  // To Slurm, a throttle of 0 is none.
  if (throttle && *throttle > 0) request.most_at_once = *throttle;
}

// With --wait, sbatch would return only when the job had ended. With --quiet, it would not name the job.
std::string without_wait_and_quiet(std::string word) {
  if (word == "--wait" || abbreviates(word, "--qu", "--quiet")) return "";
  if (!word.starts_with('-') || word.find_first_not_of("HOQWsv", 1) != std::string::npos) return word;
  std::erase_if(word, [](char flag) { return flag == 'Q' || flag == 'W'; });
  return word == "-" ? "" : word;
}

bool names_a_card(std::string_view resources) { return resources.find("gpu") != std::string_view::npos; }

std::string sbatch_variable(const char* name) { return os::environment_variable(name).value_or(""); }

}  // namespace

SbatchRequest read_sbatch_request(const std::vector<std::string>& arguments) {
  SbatchRequest request;
  std::optional<std::string> array;
  // An argument overrides its variable.
  std::string resources = sbatch_variable("SBATCH_GRES");
  std::string task_resources = sbatch_variable("SBATCH_TRES_PER_TASK");
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    const size_t name_length = word.starts_with("--") ? word.find('=') : 2;
    const std::string name = word.substr(0, name_length);
    if (name == "-a" || abbreviates(name, "--ar", "--array")) {
      array = take_value(arguments, at, name_length);
      continue;
    }
    size_t value_at = at;
    if (name == "--gres") resources = take_value(arguments, value_at, name_length);
    if (name == "--tres-per-task") task_resources = take_value(arguments, value_at, name_length);
    request.asks_for_cards |= name == "-G" || name.starts_with("--gpus");
    request.asks_for_memory_per_unit |= name.starts_with("--mem-per-");
    std::string kept = without_wait_and_quiet(word);
    if (word.empty() || !kept.empty()) request.arguments.push_back(std::move(kept));
  }

  const auto is_set = [](const char* name) { return !sbatch_variable(name).empty(); };
  request.asks_for_cards |= names_a_card(resources) || names_a_card(task_resources) ||
                            is_set("SBATCH_GPUS") || is_set("SBATCH_GPUS_PER_NODE") ||
                            is_set("SBATCH_GPUS_PER_SOCKET") || is_set("SBATCH_GPUS_PER_TASK");
  request.asks_for_memory_per_unit |= is_set("SBATCH_MEM_PER_CPU") || is_set("SBATCH_MEM_PER_GPU");
  if (array) {
    read_array("--sbatch=--array", *array, request);
  } else if (is_set("SBATCH_ARRAY_INX")) {
    read_array("SBATCH_ARRAY_INX", sbatch_variable("SBATCH_ARRAY_INX"), request);
  }
  return request;
}

}  // namespace weft::batch
