#include "codegen/network/steps.h"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/network/dense.h"

namespace weft::codegen::network {
namespace {

std::string applied(MapFunction function, const std::vector<std::string>& x) {
  switch (function) {
    case MapFunction::add:
      return fmt::format("{} + {}", x[0], x[1]);
    case MapFunction::subtract:
      return fmt::format("{} - {}", x[0], x[1]);
    case MapFunction::multiply:
      return fmt::format("{} * {}", x[0], x[1]);
    case MapFunction::divide:
      return fmt::format("{} / {}", x[0], x[1]);
    case MapFunction::less:
      return fmt::format("{} < {} ? 1.0f : 0.0f", x[0], x[1]);
    case MapFunction::equal:
      return fmt::format("{} == {} ? 1.0f : 0.0f", x[0], x[1]);
    case MapFunction::is_nan:
      return fmt::format("$is_nan({}) ? 1.0f : 0.0f", x[0]);
    case MapFunction::select:
      return fmt::format("{} != 0.0f ? {} : {}", x[0], x[1], x[2]);
    case MapFunction::min:
    case MapFunction::max:
      return fmt::format("{}({}, {})", name_of(function), x[0], x[1]);
    case MapFunction::abs:
    case MapFunction::floor:
    case MapFunction::round:
    case MapFunction::sqrt:
      return fmt::format("{}({})", name_of(function), x[0]);
    default:
      // One of the IR's elementary functions.
      return fmt::format("${}({})", name_of(function), fmt::join(x, ", "));
  }
}

// Writes one list of steps. Neighbouring elementwise steps of one width share a loop, and only those whose
// results are needed after it get arrays.
class StepWriter {
 public:
  StepWriter(Body& body, const std::vector<split::Step>& steps, RowMemory& memory)
      : body_(body),
        code_(body.code),
        steps_(steps),
        memory_(memory),
        results_(steps.size()),
        last_use_(steps.size()) {
    for (size_t id = 0; id < steps.size(); ++id) {
      for (const split::StepId input : steps[id].inputs) last_use_[input] = id;
    }
    if (!steps.empty()) last_use_.back() = steps.size();
  }

  // Gives the last step's result.
  Lanes write() {
    for (size_t id = 0; id < steps_.size(); ++id) {
      const split::Step& step = steps_[id];
      const bool is_apply = std::holds_alternative<split::Apply>(step.action);
      if (is_apply && step.width > 1) {
        if (!waiting_.empty() && steps_[waiting_.back()].width != step.width) write_waiting();
        waiting_.push_back(id);
        continue;
      }
      // A constant, or a function of single lanes, cannot depend on the steps that wait.
      if (!is_apply && !std::holds_alternative<split::Literal>(step.action)) write_waiting();
      results_[id] = std::visit([&](const auto& action) { return write_step(action, step); }, step.action);
    }
    write_waiting();
    return results_.empty() ? Lanes{} : results_.back();
  }

 private:
  // Once a result has been made whole, its later users get that copy.
  const Lanes& whole(split::StepId id) { return results_[id] = body_.in_form(results_[id], false); }

  Lanes scalar(const std::string& value) {
    Lanes lanes{1, body_.new_name("v")};
    code_.line("float {} = {};", lanes.name, value);
    return lanes;
  }

  Lanes filled(int width, float value) {
    Lanes lanes = body_.new_array(width);
    body_.open_lanes("i", body_.array_length(width));
    code_.line("{}[i] = {};", lanes.name, float_text(value));
    code_.close();
    return lanes;
  }

  void combine(Reduction reduction, const std::string& total, const std::string& value) {
    code_.line("{} = {};", total, applied(combiner_of(reduction), {total, value}));
  }

  // They stay spread if an input is, unless one is a single lane of the thread's own row.
  [[nodiscard]] bool keeps_spread(const std::set<split::StepId>& inputs) const {
    bool any_spread = false;
    for (const split::StepId id : inputs) {
      const Lanes& input = results_[id];
      if (input.width == 1 && input.numbers == nullptr) return false;
      any_spread |= input.is_spread;
    }
    return any_spread;
  }

  void write_waiting() {
    if (waiting_.empty()) return;
    std::set<split::StepId> inputs;
    for (const size_t id : waiting_) inputs.insert(steps_[id].inputs.begin(), steps_[id].inputs.end());
    for (const size_t id : waiting_) inputs.erase(static_cast<split::StepId>(id));
    const bool is_spread = keeps_spread(inputs);
    std::map<size_t, std::string> values;
    for (const split::StepId id : inputs) {
      results_[id] = body_.in_form(results_[id], is_spread);
      values[id] = body_.element(results_[id], "i", is_spread);
    }
    const int width = steps_[waiting_.back()].width;
    for (const size_t id : waiting_) {
      if (last_use_[id] > waiting_.back()) results_[id] = body_.new_array(width, is_spread);
    }
    body_.open_lanes("i", body_.held(width, is_spread));
    for (const size_t id : waiting_) {
      std::vector<std::string> operands;
      for (const split::StepId input : steps_[id].inputs) operands.push_back(values.at(input));
      const bool is_kept = results_[id].is_array;
      values[id] = is_kept ? results_[id].name + "[i]" : body_.new_name("t");
      code_.line("{}{} = {};", is_kept ? "" : "float ", values[id],
                 applied(std::get<split::Apply>(steps_[id].action).function, operands));
    }
    code_.close();
    waiting_.clear();
  }

  Lanes write_step(const split::Load& load, const split::Step& step) {
    return memory_.load(load, step.width);
  }

  Lanes write_step(const split::Store& store, const split::Step& step) {
    memory_.store(store, results_[step.inputs[0]]);
    return {};
  }

  static Lanes write_step(const split::Literal& literal, const split::Step&) {
    return constant_lanes(literal.values);
  }

  Lanes write_step(const split::IndexValue& value, const split::Step&) {
    return scalar(fmt::format("float({})", memory_.index(value.index)));
  }

  Lanes write_step(const split::Apply& apply, const split::Step& step) {
    std::vector<std::string> operands;
    operands.reserve(step.inputs.size());
    for (const split::StepId input : step.inputs) operands.push_back(body_.element(whole(input), "0"));
    return scalar(applied(apply.function, operands));
  }

  // Each run of lanes that come from one input at even steps is one loop.
  Lanes write_step(const split::Shuffle& shuffle, const split::Step& step) {
    std::vector<int> starts{0};
    for (const split::StepId input : step.inputs) starts.push_back(starts.back() + whole(input).width);
    Lanes result = body_.new_array(step.width);
    const std::vector<int>& sources = shuffle.sources;
    for (int first = 0, end = 0; first < step.width; first = end) {
      const auto next_start = std::upper_bound(starts.begin(), starts.end(), sources[first]);
      const int start = next_start[-1], from = sources[first] - start;
      const int stride = first + 1 < step.width ? sources[first + 1] - sources[first] : 0;
      for (end = first + 1; end < step.width; ++end) {
        if (sources[end] - sources[end - 1] != stride || sources[end] < start || sources[end] >= *next_start)
          break;
      }
      const Lanes& input = results_[step.inputs[next_start - starts.begin() - 1]];
      if (end - first == 1) {
        code_.line("{}[{}] = {};", result.name, first, body_.element(input, std::to_string(from)));
        continue;
      }
      const std::string source =
          fmt::format("{} {} {}", from, stride < 0 ? '-' : '+',
                      std::abs(stride) == 1 ? "i" : fmt::format("{} * i", std::abs(stride)));
      body_.open_lanes("i", end - first);
      code_.line("{}[{} + i] = {};", result.name, first, body_.element(input, source));
      code_.close();
    }
    return result;
  }

  Lanes write_step(const split::Dense& layer, const split::Step& step) {
    return write_dense(body_, layer, results_[step.inputs[0]]);
  }

  Lanes write_step(const split::Contract& shape, const split::Step& step) {
    const Lanes first = whole(step.inputs[0]), second = whole(step.inputs[1]);
    Lanes result = body_.new_array(step.width);
    body_.open_loop("i", step.width);
    code_.line("float sum = 0.0f;");
    body_.open_loop("k", shape.k);
    const std::string a = body_.element(first, fmt::format("i / {} * {} + k", shape.n, shape.k));
    const std::string b = body_.element(
        second, fmt::format("(i / {0} * {1} + k) * {2} + i % {2}", shape.m * shape.n, shape.k, shape.n));
    code_.line("sum += {} * {};", a, b);
    code_.close();
    code_.line("{}[i] = sum;", result.name);
    code_.close();
    return result;
  }

  Lanes write_step(const split::Fold& fold, const split::Step& step) {
    const Lanes input = whole(step.inputs[0]);
    Lanes result = body_.new_array(step.width);
    // Starting from the first value, and not the identity, keeps an infinite minimum or maximum.
    body_.open_lanes("i", step.width);
    code_.line("{}[i] = {};", result.name, body_.element(input, fmt::format("{} * i", fold.count)));
    if (fold.count > 1) {
      if (step.width == 1) {
        body_.open_lanes("k", fold.count - 1);
      } else {
        body_.open_loop("k", fold.count - 1);
      }
      combine(fold.reduction, result.name + "[i]",
              body_.element(input, fmt::format("{} * i + k + 1", fold.count)));
      code_.close();
    }
    code_.close();
    return result;
  }

  Lanes write_step(const split::Loop& loop, const split::Step& step) {
    // Equal values are the same in either form, so the totals can take that of the body's result.
    Lanes totals = filled(step.width, identity_of(loop.reduction));
    code_.open("[[loop]] for (int turn = 0; turn < {}; ++turn)", body_.extent(loop.turns));
    const Lanes last = StepWriter(body_, loop.body, memory_).write();
    totals.is_spread = last.is_spread;
    body_.open_lanes("i", body_.held(step.width, last.is_spread));
    combine(loop.reduction, totals.name + "[i]", body_.element(last, "i", last.is_spread));
    code_.close();
    code_.close();
    return totals;
  }

  Body& body_;
  Code& code_;
  const std::vector<split::Step>& steps_;
  RowMemory& memory_;
  std::vector<Lanes> results_;
  std::vector<size_t> last_use_;
  std::vector<size_t> waiting_;  // Elementwise steps that are not written yet.
};

}  // namespace

void write_steps(Body& body, const std::vector<split::Step>& steps, RowMemory& memory) {
  StepWriter(body, steps, memory).write();
}

bool needs_waves(const std::vector<split::Step>& steps, const NetworkOptions& options) {
  return std::any_of(steps.begin(), steps.end(), [&](const split::Step& step) {
    if (const auto* loop = std::get_if<split::Loop>(&step.action)) return needs_waves(loop->body, options);
    const auto* layer = std::get_if<split::Dense>(&step.action);
    return layer != nullptr && suits_matrix_unit(*layer, steps[step.inputs[0]].width, options);
  });
}

}  // namespace weft::codegen::network
