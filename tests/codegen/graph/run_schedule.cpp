#include "tests/codegen/graph/run_schedule.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace weft::test {
namespace {

namespace split = codegen::split;
using codegen::Elements;

void promise(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

struct Machine {
  const split::Schedule& schedule;
  int batch;
  std::vector<Elements> buffers = {};
  std::set<int> read = {};
  std::set<int> written = {};
  int row = 0;
  int turn = 0;

  [[nodiscard]] int index(split::IndexId id, int lane) const {
    using Kind = split::Index::Kind;
    const split::Index& at = schedule.indices[id];
    if (at.kind <= Kind::lane) return std::array{at.a, batch, row, turn, lane}[static_cast<int>(at.kind)];
    const int a = index(at.a, lane);
    if (at.kind == Kind::lookup) return static_cast<int>(schedule.constants.at(a));
    const int b = index(at.b, lane);
    if (at.kind == Kind::divide || at.kind == Kind::remainder) {
      promise(a >= 0 && b > 0, "a division meets a negative number");
      return at.kind == Kind::divide ? a / b : a % b;
    }
    if (at.kind == Kind::add || at.kind == Kind::multiply) return at.kind == Kind::add ? a + b : a * b;
    return at.kind == Kind::less ? a < b : at.kind == Kind::min ? std::min(a, b) : std::max(a, b);
  }

  Elements run(const std::vector<split::Step>& steps);
};

// One lane of a step.
struct Lane {
  Machine& machine;
  const std::vector<const Elements*>& in;
  int width;
  int i;

  double& element(int buffer, split::IndexId address) const {
    const int at = machine.index(address, i);
    promise(!machine.schedule.is_function || at == machine.row * width + i, "a function leaves its row");
    return machine.buffers.at(buffer).at(at);
  }

  double operator()(const split::Load& load) const {
    machine.read.insert(load.buffer);
    return element(load.buffer, load.address);
  }
  double operator()(const split::Store& store) const {
    machine.written.insert(store.buffer);
    return element(store.buffer, store.address) = in[0]->at(i);
  }
  double operator()(const split::Literal& literal) const { return literal.values.at(i); }
  double operator()(const split::IndexValue& value) const { return machine.index(value.index, 0); }
  double operator()(const split::Apply& step) const {
    std::array<double, 3> operands{};
    for (size_t j = 0; j < in.size(); ++j) operands[j] = in[j]->at(in[j]->size() == 1 ? 0 : i);
    return apply(step.function, operands[0], operands[1], operands[2]);
  }
  double operator()(const split::Shuffle& shuffle) const {
    size_t source = shuffle.sources.at(i);
    size_t input = 0;
    while (source >= in.at(input)->size()) source -= in[input++]->size();
    return (*in[input])[source];
  }
  double operator()(const split::Dense& dense) const {
    const int output = i % dense.outputs;
    const int first = ((dense.matrices > 1 ? machine.turn : 0) * dense.outputs + output) * dense.inputs;
    double sum = dense.biases.empty() ? 0 : dense.biases.at(output);
    for (int k = 0; k < dense.inputs; ++k)
      sum += dense.weights.at(first + k) * in[0]->at(i / dense.outputs * dense.inputs + k);
    return sum;
  }
  double operator()(const split::Contract& c) const {
    double sum = 0;
    for (int k = 0; k < c.k; ++k)
      sum += in[0]->at(i / c.n * c.k + k) * in[1]->at((i / c.n / c.m * c.k + k) * c.n + i % c.n);
    return sum;
  }
  double operator()(const split::Fold& fold) const {
    double total = identity_of(fold.reduction);
    for (int k = 0; k < fold.count; ++k)
      total = apply(combiner_of(fold.reduction), total, in[0]->at(i * fold.count + k));
    return total;
  }
  double operator()(const split::Loop& loop) const { return identity_of(loop.reduction); }
};

Elements Machine::run(const std::vector<split::Step>& steps) {
  std::vector<Elements> values;
  for (const split::Step& step : steps) {
    std::vector<const Elements*> in;
    in.reserve(step.inputs.size());
    for (const split::StepId input : step.inputs) in.push_back(&values.at(input));
    Elements result(step.width);
    for (int i = 0; i < step.width; ++i) result[i] = std::visit(Lane{*this, in, step.width, i}, step.action);
    if (const auto* loop = std::get_if<split::Loop>(&step.action)) {
      promise(!schedule.is_function, "a function has a loop");
      for (turn = 0; turn < loop->turns.at(batch); ++turn) {
        const Elements term = run(loop->body);
        for (int i = 0; i < step.width; ++i)
          result[i] = apply(combiner_of(loop->reduction), result[i], term.at(i));
      }
    }
    values.push_back(result);
  }
  return values.back();
}

}  // namespace

std::vector<Elements> run_schedule(const split::Schedule& schedule, const std::vector<Elements>& inputs,
                                   int batch) {
  Machine machine{schedule, batch, inputs};
  for (size_t id = inputs.size(); id < schedule.buffers.size(); ++id) {
    machine.buffers.emplace_back(schedule.buffers[id].size.at(batch), NAN);
    if (schedule.buffers[id].kind == split::Buffer::Kind::constants)
      std::ranges::copy(schedule.constants, machine.buffers.back().begin());
  }
  for (const split::Kernel& kernel : schedule.kernels) {
    machine.read = machine.written = {};
    for (const split::Part& part : kernel.parts) {
      for (machine.row = 0; machine.row < part.rows.at(batch); ++machine.row) machine.run(part.steps);
    }
    for (const int buffer : machine.written)
      promise(!machine.read.contains(buffer), "a kernel reads what it writes");
  }
  std::vector<Elements> outputs;
  for (size_t id = 0; id < schedule.buffers.size(); ++id) {
    if (schedule.buffers[id].kind == split::Buffer::Kind::output) outputs.push_back(machine.buffers[id]);
  }
  return outputs;
}

}  // namespace weft::test
