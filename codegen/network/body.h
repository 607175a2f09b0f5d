// The body of a function or kernel as it is written, and the arrays of lanes that it holds.
#pragma once

#include <set>
#include <string>

#include "codegen/graph/split/schedule.h"
#include "codegen/ir/code.h"
#include "codegen/network/weights.h"

namespace weft::codegen::network {

// A step's result.
struct Lanes {
  int width = 1;
  std::string name = {};  // Of an array, or an expression for every lane. Empty if they are `numbers`.
  bool is_array = false;
  bool is_spread = false;  // As gpu/warp_rows.h has it.
  const std::vector<float>* numbers = nullptr;
};

// What a body reads or writes outside itself.
struct Uses {
  std::set<int> buffers;  // Of the schedule. Its constants are among the weights.
  bool weights = false;   // Their buffer.
  bool batch = false;
};

// Any float, as an operand.
[[nodiscard]] std::string float_text(float value);
[[nodiscard]] Lanes constant_lanes(const std::vector<float>& values);
// Such as "input0" or "scratch1".
[[nodiscard]] std::string buffer_name(const split::Schedule& schedule, int buffer);
// The weights of products and convolutions, and the constants that are read by address.
[[nodiscard]] size_t weight_count(const split::Schedule& schedule);

// The tables and externs that a body needs go straight into the module, so it must be parsed after them.
class Body {
 public:
  Body(ir::Module& module, WeightStore& weights, const split::Schedule& whole, const NetworkOptions& chosen);

  const split::Schedule& schedule;
  const NetworkOptions& options;
  Code code;
  Uses uses;
  bool by_waves = false;  // Whole waves run the code together, so lanes may be spread.

  // Declares an array, which is long enough for either form.
  [[nodiscard]] Lanes new_array(int width, bool is_spread = false);
  [[nodiscard]] std::string new_name(std::string_view stem);
  [[nodiscard]] int array_length(int width) const;
  // How many values a thread holds in this form.
  [[nodiscard]] int held(int width, bool is_spread) const { return is_spread ? array_length(width) : width; }

  // The value at `index` of an array of the given form, to which only constants adapt by themselves.
  [[nodiscard]] std::string element(const Lanes& lanes, const std::string& index, bool is_spread = false);
  // The lanes themselves, or a copy, as an array of that form.
  [[nodiscard]] Lanes as_array(const Lanes& lanes, bool is_spread);
  // The same, but it leaves constants and single lanes alone.
  [[nodiscard]] Lanes in_form(const Lanes& lanes, bool is_spread);

  // A loop over lanes, unrolled if that can keep them in registers. Code::close ends it.
  void open_lanes(std::string_view variable, int count);
  // A loop with a long body. A shader is compiled while its user waits, so there it stays a loop.
  void open_loop(std::string_view variable, int count);

  [[nodiscard]] std::string buffer(int id);
  [[nodiscard]] std::string batch();
  // As an int.
  [[nodiscard]] std::string extent(Extent extent);

  // `make` gives the words, if they are not stored yet.
  template <class Make>
  [[nodiscard]] const StoredWords& stored(const void* owner, Unit unit, const Make& make) {
    uses.weights |= !weights_.is_baked();
    const StoredWords* found = weights_.find(module_, owner);
    return found != nullptr ? *found : weights_.store(module_, owner, unit, make());
  }
  [[nodiscard]] std::string stored_float(const std::vector<float>& values, const std::string& index);
  [[nodiscard]] bool is_baked() const { return weights_.is_baked(); }

  // Declares `extern RESULT NAME(PARAMETERS) = "SPELLING"` unless the module has it, and gives the name.
  std::string external(std::string_view result, const std::string& name, std::string_view parameters,
                       std::string_view spelling);
  std::string external_type(const std::string& name, std::string_view spelling);

 private:
  ir::Module& module_;
  WeightStore& weights_;
  int names_ = 0;
};

}  // namespace weft::codegen::network
