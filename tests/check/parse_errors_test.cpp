// Which parse errors fail a file, and which are only notes.
#include <fmt/format.h>

#include "check/driver/check_project.hpp"
#include "workspace.hpp"

namespace check_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* wide = "struct alignas(128) Wide { int a; };\n";

class CheckParseErrors : public testing::Test, public Workspace {
 protected:
  // Whether the file counts as checked. Each source has a parse error.
  bool is_checked(const std::string& file, const std::string& source) const {
    write(file, source);
    const llvm::json::Object report = check({"--format=json", file}).json();
    const bool failed = !report.getArray("failures")->empty();
    EXPECT_TRUE(failed || !report.getArray("unparsed")->empty()) << source;
    return !failed;
  }
};

TEST_F(CheckParseErrors, HostCodeThatNoRuleReadsIsANote) {
  for (const char* source : {
           "void f(const Wide& w) { absent(1); int a = w.a; }",
           "#define TRY(call) do { call; } while (0)\nvoid f(Wide* w) { TRY(absent()); TRY(w->a); }",
           "void f(Wide* w) {\n#if 0\n  w->a = 1;\n#endif\n  Absent local; local.run(); }",
           "Absent* f(const Absent& a, Absent* b);",
           "class Pool { Absent lock; public: void fill(int); };\nvoid use(Pool& pool) { pool.fill(1); }",
           "template <class T> int twice(T t) { return t.absent; }\nint f() { return twice(1); }",
       })
    EXPECT_TRUE(is_checked("a.cpp", wide + std::string(source))) << source;
}

TEST_F(CheckParseErrors, WhatCouldHideAC2719Fails) {
  for (const char* source : {
           "void f(Absent by_value);",
           "typedef Absent Alias;\nvoid f(Alias by_value);",
           "struct Holder { Absent member; };\nstruct Outer : Holder {};\nvoid f(Outer by_value);",
           "struct alignas(ABSENT) S { int a; };",
           "struct Holder { Wide wide; Absent member; };",
           "EXPORT void f(Wide w);",
           "template <class T> void take(T, int) {}\nvoid f(Wide* w) { take(*w, absent); }",
           "template <class T> void pass(T) { [](Wide) {}; }\nvoid f() { pass(absent); }",
           "#define RUN(x) absent([](Wide w) {}, x)\nvoid f() { RUN(1); }",
           "static_assert(sizeof(Wide) == 4, \"\");",
           "#include \"absent.h\"",
           "#error unsupported",
       })
    EXPECT_FALSE(is_checked("a.cpp", wide + std::string(source))) << source;
}

TEST_F(CheckParseErrors, LaunchesAndDeviceCodeMatterButTheirNeighboursDoNot) {
  NEED_CUDA();
  const std::string kernel = "__global__ void k(int* p) {}\nvoid start(int* p, int n) { k<<<n, 1>>>(p); }\n";
  EXPECT_TRUE(is_checked("a.cu", kernel + "static __device__ int unreached() { return 1 +; }\n"
                                          "void f(int* p) { absent(p); k<<<1, 1>>>(p); }"));
  for (const char* source :
       {"void f(int* p) { k<<<absent, 1>>>(p); }", "void f(int* p) { start(p, absent); }",
        "struct P { Absent a; };\n__global__ void g(P* p) {}"})
    EXPECT_FALSE(is_checked("a.cu", kernel + source)) << source;
}

TEST_F(CheckParseErrors, ANoteKeepsTheFindingsAndAllowsABaseline) {
  const std::string source =
      wide + std::string("int f(Wide w) { return w.a; }\nvoid g() {\n  absent();\n  other();\n}\n");
  write("a.cpp", source);
  const Result result = check({"a.cpp"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out,
              HasSubstr("a.cpp:4:3: note: not parsed, but no rule depends on it: use of undeclared "
                        "identifier 'absent' (and 1 more in this file; --notes lists them)\n"));
  EXPECT_EQ(check({"--write-baseline", "known.json", "a.cpp"}).status, 0);

  const check::Outcome outcome =
      check::check_project({{path() + "/a.cpp"}}, {check::find_toolchain(CHECK_PROGRAM, {})}).outcome;
  ASSERT_EQ(outcome.unparsed.size(), 2U);
  EXPECT_EQ(outcome.unparsed.begin()->begin.line, 3U);
  EXPECT_EQ(outcome.unparsed.begin()->end.line, 6U);
}

// In each of these code pages, the two bytes are one character whose second byte is that of a backslash.
const std::vector<std::pair<std::string, std::string>> false_backslashes{
    {"932", "\x94\\"}, {"gbk", "\xD4\\"}, {"big5", "\xB3\\"}};

TEST_F(CheckParseErrors, ANamedCodePageKeepsTheNextLine) {
  for (const auto& [code_page, character] : false_backslashes) {
    write("a.cpp",
          fmt::format("{0}// {1}\r\nvoid f(Wide w);\r\nconst char* text = \"{1}\";\r\nvoid g(Wide w);\r\n",
                      wide, character));
    const Result result = check({"--format=json", "--source-charset", code_page, "a.cpp"});
    EXPECT_EQ(result.status, 1) << result.out;
    EXPECT_THAT(result.alarms(), ElementsAre("3 by-value-param", "5 by-value-param"));
  }
  write("a.cpp", wide + std::string("// \x94\\\nvoid f(Wide w);\n"));
  for (const char* flag : {"/source-charset:.932", "-finput-charset=shift_jis"})
    EXPECT_EQ(check({"--source-charset=1252", "a.cpp", "--", flag}).status, 1);
  EXPECT_EQ(check({"--source-charset=1252", "a.cpp"}).status, 0);
  EXPECT_THAT(check({"--source-charset=klingon", "a.cpp"}).err, HasSubstr("'klingon' is not a code page"));
}

TEST_F(CheckParseErrors, AFileThatDependsOnAnUnknownCodePageFailsAndIsNotEdited) {
  const std::string source = wide + std::string("int f(Wide w) {\n  // \x94\\\n  return w.a;\n}\n");
  write("a.cpp", source);
  const Result result = check({"--fix", "a.cpp"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("a.cpp:3:7: note: the meaning of this file depends on its code page"));
  EXPECT_EQ(read("a.cpp"), source);

  EXPECT_EQ(check({"--fix", "--source-charset=932", "a.cpp"}).status, 0);
  EXPECT_EQ(read("a.cpp"), wide + std::string("int f(const Wide& w) {\n  // \x94\\\n  return w.a;\n}\n"));
}

TEST_F(CheckParseErrors, AFileThatReadsAlikeInEveryCodePageNeedsNone) {
  write("a.cpp", wide + std::string("// \x94\\ caf\xE9\n/* \x94\\\n*/\nconst char* text = "
                                    "\"\xC4\xE3\xBA\xC3\\n\";\nvoid f(Wide w);\n"));
  const Result result = check({"--format=json", "a.cpp"});
  EXPECT_THAT(result.status, 1) << result.out;
  EXPECT_THAT(result.alarms(), ElementsAre("6 by-value-param"));
}

}  // namespace
}  // namespace check_test
