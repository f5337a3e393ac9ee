#include "workspace.hpp"

namespace check_test {
namespace {

using testing::HasSubstr;

class CheckFix : public testing::Test, public Workspace {
 protected:
  void expect_fixed(const std::string& file, const std::string& before, const std::string& after) {
    write(file, before);
    const Result first = check({"--fix", "--warnings-as-errors", file});
    EXPECT_EQ(first.status, 0) << first.out << first.err;
    EXPECT_EQ(read(file), after);
    EXPECT_THAT(check({"--fix", file}).err, HasSubstr("fixed 0 findings"));
    EXPECT_EQ(read(file), after);
  }
};

TEST_F(CheckFix, ParametersBecomeReferencesAndTheProgramBehavesTheSame) {
  for (const std::string name : {"fix/parameters", "fix/aliases"}) {
    SCOPED_TRACE(name);
    expect_fixed("a.cpp", read(input(name + ".cpp")), read(input(name + ".fixed.cpp")));
    const Result build = run(CXX_COMPILER, {"a.cpp", "-o", "a"});
    ASSERT_EQ(build.status, 0) << build.err;
    EXPECT_EQ(run(path() + "/a", {}).status, 0);
  }
}

TEST_F(CheckFix, ACopyStaysWhereAReferenceWouldBehaveDifferently) {
  write("a.cpp", read(input("fix/copies.cpp")));
  write("b.cpp",
        "struct alignas(16) Cell { int x; };\nextern Cell global;\nvoid clear_in_another_file() { global.x = "
        "0; }\n");
  const Result result = check({"--fix", "--msvc=2015-x86", "a.cpp", "b.cpp", "--", "-std=c++20"});
  EXPECT_THAT(result.err, HasSubstr("fixed 19 findings"));
  EXPECT_THAT(result.out, HasSubstr("moves an object into it"));
  EXPECT_THAT(result.out, HasSubstr("not fixed: its type may not be copyable"));
  const Result build = run(CXX_COMPILER, {"-std=c++20", "a.cpp", "b.cpp", "-o", "a"});
  ASSERT_EQ(build.status, 0) << build.err;
  EXPECT_EQ(run(path() + "/a", {}).err, "");
}

TEST_F(CheckFix, EachOverloadNeedsItsOwnDefinition) {
  const std::string head = "#include <cstddef>\nstruct alignas(16) S { int a; };\nint f(S s, float);\n";
  write("a.cpp",
        head + "int f(S s, std::size_t);\nstruct T { int g(S s) const; int g(S s) { return 0; } };\n");
  write("b.cpp", head + "int f(S s, std::size_t) { return s.a; }\n");
  check({"--fix", "a.cpp", "b.cpp"});
  EXPECT_EQ(read("a.cpp"), head +
                               "int f(const S& s, std::size_t);\n"
                               "struct T { int g(S s) const; int g(const S& s) { return 0; } };\n");
  EXPECT_EQ(read("b.cpp"), head + "int f(const S& s, std::size_t) { return s.a; }\n");
}

TEST_F(CheckFix, AUnaryOverloadIsNoClashWithABinaryOne) {
  const std::string head = "struct alignas(16) S { int a; };\nS operator-(const S& s) { return {-s.a}; }\n";
  expect_fixed("a.cpp", head + "S operator-(S x, int y) { return {x.a - y}; }\n",
               head + "S operator-(const S& x, int y) { return {x.a - y}; }\n");
}

TEST_F(CheckFix, ACoroutineKeepsItsCopy) {
  const std::string source = R"(#include <coroutine>
    struct alignas(16) S { int a; };
    struct Task {
      struct promise_type {
        Task get_return_object();
        std::suspend_always initial_suspend();
        std::suspend_never final_suspend() noexcept;
        void return_value(int);
        void unhandled_exception();
      };
    };
    Task later(const S s) { co_return s.a; })";
  write("a.cpp", source);
  EXPECT_THAT(check({"--fix", "--msvc=2015-x86", "a.cpp", "--", "-std=c++20"}).out,
              HasSubstr("not fixed: a coroutine"));
  EXPECT_EQ(read("a.cpp"), source);
}

TEST_F(CheckFix, AlignsAStructAndThenStopsPassingItByValue) {
  NEED_CUDA();
  expect_fixed("a.cu", read(input("fix/alignment.cu")), read(input("fix/alignment.fixed.cu")));
  const Result build = run(CUDA_BIN_DIR "/nvcc", {"-ptx", "a.cu"});
  ASSERT_EQ(build.status, 0) << build.err;
  EXPECT_THAT(read("a.ptx"), HasSubstr("ld.global.v"));
}

TEST_F(CheckFix, KeepsByteOrderMarkLineEndsAndLegacyEncodings) {
  const std::string head = "\xEF\xBB\xBFstruct alignas(16) S { int a; };  // \xD6\xD0\xCE\xC4 caf\xE9\r\n";
  expect_fixed("with space.cpp", head + "int f(S s) {\r\n\treturn ++s.a;\r\n}\r\n",
               head + "int f(const S& s_in) {\r\n\tS s = s_in;\r\n\treturn ++s.a;\r\n}\r\n");
}

TEST_F(CheckFix, LeavesUnsafeEditsAndSaysWhy) {
  NEED_CUDA();
  const std::string source = read(input("fix/unsafe.cu"));
  write("a.cu", source);
  const Result result = check({"--fix", "a.cu"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(read("a.cu"), source);
  for (const char* reason :
       {"a kernel would receive a host address", "overrides in other files", "the function's address",
        "C has no references", "its definition is in none", "it would clash", "a.cu:10 needs a local copy",
        "the parameter comes from a macro", "a.cu:15 has it within 'Outer'", "a.cu:17 casts",
        "'copy' still takes it", "a.cu:26 has an attribute or macro",
        "a.cu:29 has it within 'std::pair<int, Listed>'"}) {
    EXPECT_THAT(result.out, HasSubstr(std::string("not fixed: ") + reason));
  }
}

TEST_F(CheckFix, AStructThatIsCarvedFromAPoolKeepsItsAlignment) {
  NEED_CUDA();
  write("a.cu", R"(struct A { float x, y; }; struct B { float x, y; }; struct C { float x, y; };
    __global__ void k(A* a, B* b, C* c) { a[threadIdx.x] = {}; b[threadIdx.x] = {}; c[threadIdx.x] = {}; }
    struct Pool { void* take(int bytes) { return (end += bytes) - bytes; } char* end; };
    void launch(Pool pool) {
      void* after_count = pool.end + 4;
      void* own = malloc(8);
      k<<<1, 1>>>((A*)after_count, (B*)pool.take(8), (C*)own);
    })");
  check({"--fix", "a.cu"});
  EXPECT_THAT(read("a.cu"),
              HasSubstr("struct A { float x, y; }; struct B { float x, y; }; struct alignas(8) C"));
}

TEST_F(CheckFix, AnotherFileCanRuleAnEditOut) {
  NEED_CUDA();
  const std::string header = "struct P { double a, b; };\n";
  write("p.h", header);
  write("a.cu", "#include \"p.h\"\n__global__ void k(P* p) { p[threadIdx.x] = p[0]; }\n");
  write("b.cpp", "#include \"p.h\"\nstruct Q { double tag; P p; };\n");
  EXPECT_THAT(check({"--fix", "a.cu", "b.cpp"}).out, HasSubstr("b.cpp:2 has it within 'Q'"));
  EXPECT_EQ(read("p.h"), header);
}

TEST_F(CheckFix, WritesNoEditThatWouldBreakTheCode) {
  // A later parameter hides the type's name, so the copy cannot be declared.
  const std::string source =
      "struct alignas(16) cell { int a; };\nint g(cell item, int cell) { return item.a += cell; }\n";
  write("a.cpp", source);
  const Result result = check({"--fix", "a.cpp"});
  EXPECT_THAT(result.out, HasSubstr("not fixed: after the edit, a.cpp:2 would not compile"));
  EXPECT_EQ(read("a.cpp"), source);
}

TEST_F(CheckFix, ADeclarationThatIsNotCompiledHereStandsInTheWay) {
  const std::string head = "struct alignas(16) S { int a; };\n";
  write("a.cpp", head +
                     "int f(S s) { return s.a; }\nint g(S s) { return s.a; }\n"
                     "#ifdef TOOLS\nint f(S);\nint h(S* all) { return g(all[0]) + g(S{1}); }\n#endif\n");
  EXPECT_THAT(check({"--fix", "a.cpp"}).out, HasSubstr("not fixed: a.cpp:5 names 'f'"));
  EXPECT_THAT(read("a.cpp"), HasSubstr("int f(S s) { return s.a; }\nint g(const S& s)"));
}

TEST_F(CheckFix, AStatementThatDidNotParseMayChangeTheArgument) {
  write("a.cpp",
        "struct alignas(16) S { int a; };\nint scaled(int n) { Absent reset; return n; }\n"
        "int f(S s) { return scaled(1) + s.a; }\n");
  check({"--fix", "a.cpp"});
  EXPECT_THAT(read("a.cpp"), HasSubstr("int f(const S& s_in) { S s = s_in;"));
}

TEST_F(CheckFix, NoCallMovesToAnotherOverload) {
  const std::string source =
      "struct alignas(16) S { int a; };\nnamespace generic { template <class T> int f(T&&) { return 0; } }\n"
      "using namespace generic;\nint f(S s) { return s.a; }\nint main() { S s{1}; return f(s); }\n";
  write("a.cpp", source);
  EXPECT_THAT(check({"--fix", "a.cpp"}).out,
              HasSubstr("a call of 'f' (a.cpp:4) would go to another overload"));
  EXPECT_EQ(read("a.cpp"), source);
}

TEST_F(CheckFix, AFileThatIsNotCheckedMattersOnlyIfItLinksToTheFunction) {
  const std::string head = "struct alignas(16) S { int a; };\n";
  write("a.cpp", head + "int f(S s) { return s.a; }\nint g(S s) { return s.a; }\n");
  write("caller.cpp", head + "int f(S s);\n");
  write("other_program.cpp", head + "int g(S s) { return -s.a; }\n");
  EXPECT_THAT(check({"--fix", "a.cpp"}).out, HasSubstr("not fixed: caller.cpp:2 names 'f'"));
  EXPECT_EQ(read("a.cpp"), head + "int f(S s) { return s.a; }\nint g(const S& s) { return s.a; }\n");
}

TEST_F(CheckFix, AHardLinkIsNotSplit) {
  const std::string source = "struct alignas(16) S { int a; };\nstatic int f(S s) { return s.a; }\n";
  write("a.cpp", source);
  std::filesystem::create_hard_link("a.cpp", "a.txt");
  EXPECT_THAT(check({"--fix", "a.cpp"}).out, HasSubstr("not fixed: a.cpp is a hard link"));
  EXPECT_EQ(read("a.cpp"), source);
}

}  // namespace
}  // namespace check_test
