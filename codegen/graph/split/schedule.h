// A graph of floats as kernels. Tensors are gone: a thread holds short flat arrays, whose elements are
// called lanes, and reads and writes flat buffers of floats.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "codegen/graph/functions.h"
#include "codegen/graph/shape.h"

namespace weft::codegen::split {

// An expression in 32-bit signed integers. Those of a schedule are all in Schedule::indices.
using IndexId = int;

struct Index {
  enum class Kind {
    number,  // `a` itself.
    batch,
    row,   // The thread's number.
    turn,  // Of the Loop that the step is in, from 0.
    lane,  // Of the Load or Store, from 0.
    // The rest work on the expressions a and b. Division never meets a negative number.
    add,
    multiply,
    divide,
    remainder,
    min,
    max,
    less,    // 1 or 0.
    lookup,  // int(Schedule::constants[a]).
  };
  Kind kind = Kind::number;
  int a = 0;
  int b = 0;
};

// A step's place in its own list: the part's, or a loop's.
using StepId = int;
struct Step;

// buffer[address], for each lane. It is always in range, if the row is.
struct Load {
  int buffer = 0;
  IndexId address = 0;
};

// buffer[address] = input, for each lane. It is never in a loop.
struct Store {
  int buffer = 0;
  IndexId address = 0;
};

struct Literal {
  std::vector<float> values;
};

// One lane: float(index).
struct IndexValue {
  IndexId index = 0;
};

// Each input has the step's width, or one lane that serves for all.
struct Apply {
  MapFunction function = MapFunction::add;
};

// Lane i is lane sources[i] of the inputs, joined end to end.
struct Shuffle {
  std::vector<int> sources;
};

// A layer whose weights all threads share. The input is width / outputs vectors, usually one:
// result[v][o] = biases[o] + the sum over i of weights[matrix][o][i] * input[v][i].
// Outside a loop there is one matrix. In a convolution's loop there is one for each turn.
struct Dense {
  int inputs = 0;
  int outputs = 0;
  int matrices = 1;
  std::vector<float> weights;
  std::vector<float> biases;  // Or empty.
  std::string origin;         // That of its node.
};

// result[b][m][n] = the sum over k of first[b][m][k] * second[b][k][n].
struct Contract {
  int batches = 1;
  int m = 1;
  int k = 1;
  int n = 1;
};

// result[i] = the reduction over k of input[i][k], where k < count.
struct Fold {
  Reduction reduction = Reduction::sum;
  int count = 1;
};

// Runs the body `turns` times, and reduces its last step lane by lane. The body uses no step outside
// itself, and has no loop.
struct Loop {
  Reduction reduction = Reduction::sum;
  Extent turns;
  std::vector<Step> body;
};

struct Step {
  std::variant<Load, Store, Literal, IndexValue, Apply, Shuffle, Dense, Contract, Fold, Loop> action;
  std::vector<StepId> inputs;
  int width = 1;  // Its number of lanes.
};

// What each thread does whose number is below `rows`.
struct Part {
  Extent rows;
  std::vector<Step> steps;
};

// One dispatch, of as many threads as its largest part has rows. No part reads what the kernel writes.
struct Kernel {
  std::vector<Part> parts;
};

struct Buffer {
  enum class Kind {
    input,
    output,  // A later kernel may read it.
    constants,
    scratch,
  };
  Kind kind = Kind::scratch;
  Extent size;            // In floats.
  Shape shape = {};       // Of an input or output.
  std::string name = {};  // The same. A user's text, and never code.
};

struct Schedule {
  // The inputs, then the outputs, then the rest. At most one holds the constants.
  std::vector<Buffer> buffers;
  // What is read by address, and so must stay 32-bit floats. Dense and Literal steps hold their own.
  std::vector<float> constants;
  std::vector<Index> indices;
  std::vector<Kernel> kernels;  // In the order in which they run.
  // The rows are independent. Then there is one part, with no Loop or IndexValue, and no buffers but inputs
  // and outputs. Each input has at most one Load and each output one Store, at row * width + lane, so the
  // steps suit any number of rows. A row of a buffer has size / Part::rows floats.
  bool is_function = false;
  // The most for which every index fits in 32 bits.
  int64_t largest_batch = 1;
};

// The buffers, and each kernel's steps.
[[nodiscard]] std::string dump(const Schedule& schedule);

}  // namespace weft::codegen::split
