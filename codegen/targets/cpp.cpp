// Plain C++17, which needs only the standard library.
#include <fmt/format.h>

#include "codegen/targets/cpp_family.h"

namespace weft::codegen::ir {
namespace {

constexpr std::string_view kCppSupport = R"(
#ifndef WEFT_CPP_H
#define WEFT_CPP_H
#include <cmath>
#include <cstring>

namespace weft_cpp {

template <class T>
T load(const void* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
void store(void* at, T value) {
  std::memcpy(at, &value, sizeof value);
}

template <class To, class From>
To bits_as(From from) {
  return load<To>(&from);
}

struct Thread {
  unsigned global_id[3];
  unsigned group_id[3];
  unsigned local_index;
};

// Runs a kernel's threads in turn.
template <class Kernel>
void dispatch(unsigned width, unsigned height, unsigned groups_x, unsigned groups_y, unsigned groups_z, const Kernel& kernel) {
  for (unsigned z = 0; z < groups_z; ++z)
    for (unsigned y = 0; y < groups_y * height; ++y)
      for (unsigned x = 0; x < groups_x * width; ++x)
        Kernel{kernel}(Thread{{x, y, z}, {x / width, y / height, z}, y % height * width + x % width});
}

}  // namespace weft_cpp
#endif
)";

constexpr std::string_view kCppLibrary = R"ir(
  extern float $op_abs_float(float a) = "std::fabs({0})";
  extern float $op_floor(float a) = "std::floor({0})";
  extern float $op_ceil(float a) = "std::ceil({0})";
  extern float $op_round(float a) = "std::nearbyint({0})";
  extern float $op_sqrt(float a) = "std::sqrt({0})";
  extern float $op_exp2(float a) = "std::exp2({0})";
  extern float $op_log2(float a) = "std::log2({0})";
  extern float $op_as_float(uint a) = "weft_cpp::bits_as<float>({0})";
  extern uint $op_as_uint(float a) = "weft_cpp::bits_as<unsigned>({0})";
  extern uint $op_load1(const uchar* bytes, uint offset) = "weft_cpp::load<unsigned>({0} + {1})";
  extern uint2 $op_load2(const uchar* bytes, uint offset) = "weft_cpp::load<WeftVector2<unsigned>>({0} + {1})";
  extern uint4 $op_load4(const uchar* bytes, uint offset) = "weft_cpp::load<WeftVector4<unsigned>>({0} + {1})";
  extern void $op_store1(uchar* bytes, uint offset, uint value) = "weft_cpp::store({0} + {1}, {2})";
  extern void $op_store2(uchar* bytes, uint offset, uint2 value) = "weft_cpp::store({0} + {1}, {2})";
  extern void $op_store4(uchar* bytes, uint offset, uint4 value) = "weft_cpp::store({0} + {1}, {2})";

  // The library's fma, fmin and fmax are calls on most processors, and stop a loop from being vectorised.
  extern float $op_fma(float a, float b, float c) = "({0} * {1} + {2})";
  static float $op_min_float(float a, float b) { return b < a ? b : a; }
  static float $op_max_float(float a, float b) { return a < b ? b : a; }

  static uint $op_count_bits(uint bits) {
    bits -= (bits >> 1) & 0x55555555u;
    bits = (bits & 0x33333333u) + ((bits >> 2) & 0x33333333u);
    return (((bits + (bits >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24;
  }

  static uint $op_half_bits(float a) {
    uint sign = (as_uint(a) >> 16) & 0x8000u;
    uint size = as_uint(a) & 0x7fffffffu;
    if (size >= 0x477ff000u) return sign | (size > 0x7f800000u ? 0x7e00u : 0x7c00u);
    if (size < 0x38800000u) return sign | uint(round(abs(a) * 16777216.0f));
    return sign | (size - 0x38000000u + 0xfffu + ((size >> 13) & 1u)) >> 13;
  }

  static float $op_half_value(uint bits) {
    uint size = bits & 0x7fffu;
    float value = size < 0x400u ? float(size) / 16777216.0f
                                : as_float((size << 13) + (size < 0x7c00u ? 0x38000000u : 0x70000000u));
    return (bits & 0x8000u) != 0u ? -value : value;
  }

  static uint $op_pack_halves(float low, float high) { return $op_half_bits(low) | $op_half_bits(high) << 16; }
  static float2 $op_unpack_halves(uint a) { return float2($op_half_value(a), $op_half_value(a >> 16)); }
)ir";

class CppPrinter : public CppFamilyPrinter {
 public:
  using CppFamilyPrinter::CppFamilyPrinter;

 private:
  std::string library() const override { return std::string(kCppLibrary) + scalar_library(); }
  std::string shared_text() const override { return std::string(kCppSupport) + vector_templates(); }
  std::string_view function_qualifier() const override { return "inline "; }
  std::string with_host(const std::string& device_code, const std::string& host) const override {
    return device_code + host;
  }

  std::pair<std::string, std::string> table_ends(const Type& type, const std::string& name) const override {
    return {fmt::format("alignas(16) inline const {} = {{", declarator(type, name)), "};"};
  }

  void write_kernel(const Declaration& declaration, const Function& kernel) override {
    for (const Declaration* used : resources_of(declaration)) {
      if (used->as<Resource>()->kind == Resource::Kind::shared) lacks("shared memory");
    }
    std::vector<std::string> all = parameters(declaration);
    all.emplace_back("unsigned weft_groups_x, unsigned weft_groups_y = 1, unsigned weft_groups_z = 1");
    open(fmt::format("inline void {}({})", name(declaration.name), fmt::join(all, ", ")));
    // Each thread gets a copy of the closure, and so of the parameters.
    open(
        fmt::format("weft_cpp::dispatch({}, {}, weft_groups_x, weft_groups_y, weft_groups_z, "
                    "[=]([[maybe_unused]] const weft_cpp::Thread& thread) mutable",
                    kernel.group_width, kernel.group_height));
    write_block(kernel.body);
    close("});");
    close();
  }

  std::string intrinsic(const Node& node) const override {
    if (node.op == Op::local_index) return "thread.local_index";
    if (node.op != Op::global_id && node.op != Op::group_id) lacks(operation(node.op).name);
    return fmt::format("thread.{}[{}]", operation(node.op).name, node.operands[0]->bits);
  }
};

}  // namespace

std::unique_ptr<Printer> cpp_printer(const Language& language, const std::string& name) {
  return std::make_unique<CppPrinter>(language, name);
}

}  // namespace weft::codegen::ir
