// The typed IR: a module of declarations, whose functions are trees of statements and expressions.
// docs/ir.md describes it. A name that starts with `$` gets the user's prefix when it is printed.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <variant>
#include <vector>

#include "codegen/ir/operations.h"
#include "codegen/ir/type.h"

namespace weft::codegen::ir {

// Code that breaks the IR's rules, or that a language cannot express.
class Error : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

struct Node;
using Expression = std::shared_ptr<const Node>;

struct Node {
  Op op = Op::literal;
  Type type;
  std::vector<Expression> operands = {};
  std::string name = {};  // Of a variable, a field, a function or a macro.
  uint32_t bits = 0;      // Of a literal.
  int depth = 0;          // Of the tree below it.
};

enum class Unrolling { unsaid, always, never };

struct Statement {
  enum class Kind {
    declare,   // `target` names the variable, and `value` may be null.
    assign,    // target = value, or target = target `combine` value.
    evaluate,  // `value` is a call.
    branch,    // `value` chooses `body` or `otherwise`.
    choose,    // The same, but the target's preprocessor chooses.
    loop,      // for (start; value; step) body
    block,
    break_loop,
    continue_loop,
    return_value,  // `value` may be null.
  };

  Kind kind = Kind::block;
  Expression target = {};
  Expression value = {};
  std::optional<Op> combine = {};
  std::vector<Statement> body = {};
  std::vector<Statement> otherwise = {};
  std::vector<Statement> start = {};  // At most one each.
  std::vector<Statement> step = {};
  Unrolling unrolling = Unrolling::unsaid;
  int line = 0;  // For messages.
};

// Text in the target's own language, with gaps for names and operands.
struct Spelling {
  struct Piece {
    std::string text;       // Is followed by at most one of the other two.
    std::string name = {};  // `$$` is the start of the names in CUDA's or HIP's runtime.
    int operand = -1;
  };
  std::vector<Piece> pieces;
};

// Finds each `$name` and `$$`, and `{0}` and so on for as many operands as there are.
[[nodiscard]] Spelling spelling_of(std::string_view text, int operands = 0);

enum class Passing { in, out, inout };

struct Variable {
  std::string name;
  Type type;
  Passing passing = Passing::in;  // Of a parameter.
  bool borrowed = false;          // A parameter that is only read, and need not be copied.
};

struct Constant {
  Type type;
  Expression value;          // Null if the target defines it.
  bool overridable = false;  // By a macro of the same name.
};

// An array of constants: 32-bit scalars, or vectors of them.
struct Table {
  Type type;
  std::shared_ptr<const std::vector<uint32_t>> words;
};

struct Struct {
  std::vector<Variable> fields;
};

// Memory outside any function.
struct Resource {
  enum class Kind { buffer, uniform, texture, shared };

  Kind kind = Kind::buffer;
  Type type;
  Expression binding;  // Null for shared memory.
};

struct Function {
  Type result;
  std::vector<Variable> parameters;
  std::vector<Statement> body;
  int group_width = 0;  // More than 0 for a kernel.
  int group_height = 1;
  int resident_groups = 0;  // A hint: a processor need not have room for more groups than this.
};

// Its definition is printed as it stands.
struct Native {};

// Another name for a type. It is not printed.
struct Alias {
  Type type;
};

struct Declaration {
  std::string name;
  std::variant<Constant, Table, Struct, Resource, Function, Native, Alias> what;
  // A constant, struct or function that has one is the target's own: each use of it is spelled so.
  std::optional<Spelling> spelling = {};
  Expression condition = {};  // For the target's preprocessor, or null.
  // The target's text that such uses need.
  Spelling definition = {};
  Spelling comment = {};
  bool internal = false;  // A function, table or constant that is left out if nothing uses it.
  bool in_header = true;

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&what);
  }
  template <class T>
  [[nodiscard]] T* as() {
    return std::get_if<T>(&what);
  }
};

// Everything is declared before it is used. Copies are cheap, and independent.
struct Module {
  std::vector<Declaration> declarations;
  std::vector<Spelling> host;
  bool in_header = true;

  void add(Declaration declaration);
  // `words` has the bits of each scalar of each element.
  void add_table(const std::string& name, const Type& element, std::vector<uint32_t> words);
  void add_table(const std::string& name, std::span<const float> values);
  // Text in the target's language, such as a `#extension` line, in which `$name` is a prefixed name.
  void add_native(std::string_view text);
  // The same for C++ that runs on the host. It ends the stand-alone file of CUDA, HIP or C++. In the first
  // two it can use WEFT_LAUNCH(kernel, blocks, threads, stream, arguments...), and $$Malloc for cudaMalloc or
  // hipMalloc, and so on.
  void add_host(std::string_view text);
  // What is added after this is only in the stand-alone file.
  void end_header() { in_header = false; }
};

}  // namespace weft::codegen::ir
