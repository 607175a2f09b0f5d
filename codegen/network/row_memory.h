// Where a thread's lanes come from and go to.
#pragma once

#include "codegen/network/body.h"

namespace weft::codegen::network {

// The floats in a row of a buffer, in a schedule that is a function.
[[nodiscard]] int row_width(const split::Schedule& schedule, int buffer);
// The total for those of one kind that come before `end`.
[[nodiscard]] int joined_width(const split::Schedule& schedule, split::Buffer::Kind kind, size_t end);

class RowMemory {
 public:
  // The arrays `inputs` and `outputs`, which hold a function's rows end to end.
  explicit RowMemory(Body& body) : body_(body) {}
  // The schedule's buffers, for the row that the variable `id` numbers. `rows` is a uint.
  RowMemory(Body& body, std::string rows) : body_(body), rows_(std::move(rows)) {}

  [[nodiscard]] Lanes load(const split::Load& load, int width);
  void store(const split::Store& store, const Lanes& lanes);
  // As an int, with `i` for the lane. It may first declare parts of the expression.
  [[nodiscard]] std::string index(split::IndexId id);

 private:
  using Texts = std::map<split::IndexId, std::string>;

  [[nodiscard]] std::string row() const;
  [[nodiscard]] std::string index(split::IndexId id, Texts& known);
  [[nodiscard]] std::string place(int buffer, split::IndexId address);
  [[nodiscard]] bool moves_spread(int width) const;

  Body& body_;
  std::string rows_;  // Empty for a function's arrays.
};

}  // namespace weft::codegen::network
