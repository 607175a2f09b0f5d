// The IR's front end and verifier.
#include <gtest/gtest.h>

#include "codegen/ir/parse.h"
#include "codegen/ir/verify.h"
#include "codegen/targets/target.h"

namespace weft::test {
namespace {

namespace ir = codegen::ir;

ir::Module module_of(const std::string& source) {
  ir::Module module;
  parse(module, source, "test.inc");
  return module;
}

template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const ir::Error& error) {
    return error.what();
  }
  return "no error";
}

void expect_refused(const std::string& source, const char* reason) {
  const std::string error = error_of([&] { verify(module_of(source)); });
  EXPECT_NE(error.find(reason), std::string::npos) << source.substr(0, 200) << "\ngave: " << error;
}

std::string header_of(const std::string& source, codegen::Target target, const char* name = "p") {
  return print(module_of(source), target, name, "").header.text;
}

TEST(Ir, AnErrorGivesItsPlace) {
  EXPECT_EQ(error_of([] { module_of("int $f(int a) {\n  return a + 1u;\n}"); }),
            "test.inc, line 2: `+` cannot take (int, uint)\n  return a + 1u;");
  EXPECT_EQ(error_of([] { verify(module_of("void $f() {\n  int a;\n  a = 1.0f;\n}")); }),
            "$f, line 3: int is wanted, not float");
}

TEST(Ir, RefusesStatementsThatBreakItsRules) {
  const std::string start = R"(
    struct $Pair { int a; int b[2]; };
    const int $TABLE[2] = {1, 2};
    [[binding(0)]] const buffer uint $words;
    void $set(out int a) { a = 1; }
    int $first(int a[2]) { return a[0]; }
    void $f(int i, float x, int given[2], float4 v, int2 w, $Pair pair) {)";
  for (const auto& [statement, reason] : std::initializer_list<std::pair<const char*, const char*>>{
           {"i = missing;", "no variable named missing"},
           {"$f(i, x, given, v, w, pair);", "no function named $f"},
           {"if (i) return;", "bool is wanted, not int"},
           {"x = x % x;", "`%` cannot take (float, float)"},
           {"v = i * v;", "`*` cannot take (int, float4)"},
           {"v = v / i;", "`/` cannot take (float4, int)"},
           {"x += v;", "float is wanted, not float4"},
           {"i = w.z;", "int2 has no field z"},
           {"i = pair.b[2];", "int[2] has no element 2"},
           {"i = given[x];", "[] cannot take (int[2], float)"},
           {"v = float4(x, x);", "float4 cannot take (float, float)"},
           {"pair = i > 0 ? pair : pair;", "`?:` cannot take"},
           {"given[0] = 1;", "cannot be written"},
           {"$TABLE[0] = 1;", "cannot be written"},
           {"$words[0] = 1u;", "cannot be written"},
           {"store1($words, 0u, 1u);", "`store1` cannot take"},
           {"pair.b = given;", "an array cannot be assigned"},
           {"$set(1);", "something that can be written"},
           {"$set(w.x);", "must be a local variable"},
           {"i = $first($TABLE);", "must be a local variable"},
           {"{ int i = 1; }", "i is already declared"},
           {"{ int j = 1; } i = j;", "no variable named j"},
           {"int a__b;", "cannot be a name"},
           {"break;", "are for loops"},
           {"return 1;", "a value is returned if"},
           {"i + 1;", "computed and not used"},
           {"uint u = global_id(0);", "only a kernel's own body"},
           {"bool b = defined(X);", "only for #if"},
           {"x = 1e39f;", "must be finite"},
           {"i = 2147483648;", "out of its type's range"},
           {"int a[i];", "whose value is known"},
           {"\n#if i > 0\n#endif\n", "a constant expression"},
           {"i = 1 @ 2;", "expected `;`, not `@`"}})
    expect_refused(start + statement + "}", reason);
  EXPECT_NO_THROW(verify(module_of(start + "$set(pair.b[1]); i = $first(given); }")));
}

TEST(Ir, RefusesDeclarationsThatBreakItsRules) {
  expect_refused("int $f(int a) { if (a > 0) return 1; }", "without returning");
  expect_refused("void $f(const float2& a) { a.x = 1.0f; }", "cannot be written");
  expect_refused("int $f(out int a) { return 1; }", "returns nothing");
  expect_refused("const int $A = 1; const int $A = 1;", "declared twice");
  expect_refused("#if defined(X)\nconst int $A = 1;\n#else\nconst uint $A = 1u;\n#endif", "declared twice");
  expect_refused("#if defined(X)\nconst int $A = 1;", "expected `#endif`");
  expect_refused("[[binding(-1)]] buffer uint $b;", "a binding is an int");
  expect_refused("[[binding(0)]] uniform float4 $u;", "a uniform is");
  expect_refused("struct $S { int a, a; };", "two fields");
  expect_refused("native \"open;", "expected a string");
}

TEST(Ir, VerifiesBothArmsOfWhatTheTargetChooses) {
  expect_refused("void $f(int a) {\n#if defined(X)\na = 1;\n#else\na = 1u;\n#endif\n}", "int is wanted");
  EXPECT_NO_THROW(
      verify(module_of("const int $N = 2;\n#if $N * 3 == 6\nconst int $A = 1;\n#else\nanything @\n#endif")));
}

TEST(Ir, RefusesDeepNestingBeforeTheStackEnds) {
  expect_refused("const int $A = " + std::string(100'000, '(') + "1;", "nested too deeply");
  expect_refused("void $f() " + std::string(100'000, '{'), "nested too deeply");
  std::string sum = "const int $A = 1";
  for (int i = 0; i < 10'000; ++i) sum += "+1";
  expect_refused(sum + ';', "too deep");
}

TEST(Ir, TheVerifierDoesNotTrustTheTypesOfNodes) {
  ir::Module module = module_of("int $f(int a) { return a; }");
  module.declarations[0].as<ir::Function>()->parameters[0].type = scalar_type(ir::Scalar::f32);
  EXPECT_EQ(error_of([&] { (void)print(module, codegen::Target::glsl, "p", ""); }),
            "$f, line 1: an expression that gives float is marked as int");
}

TEST(Printing, SaysWhatALanguageLacks) {
  using codegen::Target;
  EXPECT_EQ(error_of([] { header_of("void $f(float* p) {}", Target::glsl); }), "glsl cannot have float*");
  EXPECT_EQ(error_of([] { header_of("#if defined(X)\nconst int $A = 1;\n#endif", Target::wgsl); }),
            "wgsl cannot have `#if defined(X)`");
  EXPECT_EQ(error_of([] { header_of("[[kernel(8, 8)]] void $k() {}", Target::cuda); }),
            "cuda cannot have groups of two dimensions");
}

TEST(Printing, LeavesOutWhatIsStaticAndUnused) {
  const std::string source = R"(
    static int $inner() { return 1; }
    static int $outer() { return $inner(); }
    static int $called() { return 2; }
    int $kept() { return $called(); })";
  for (const codegen::Language& language : codegen::languages()) {
    const std::string text = header_of(source, language.target);
    EXPECT_NE(text.find("p_kept()"), std::string::npos) << language.name;
    EXPECT_NE(text.find("return 2"), std::string::npos) << language.name;
    EXPECT_EQ(text.find("p_inner"), std::string::npos) << language.name;
    EXPECT_EQ(text.find("p_op_"), std::string::npos) << language.name;
  }
}

}  // namespace
}  // namespace weft::test
