#include <fmt/format.h>

#include "check/cli/progress.hpp"
#include "check/input/toolchain.hpp"
#include "workspace.hpp"

namespace check_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* types = "struct alignas(16) S { int a; }; struct alignas(128) L { int a; };\n";

class CheckCli : public testing::Test, public Workspace {
 protected:
  static void source(const std::string& text) { write("a.cpp", types + text); }
};

TEST_F(CheckCli, SeverityFollowsTheCompilersNamed) {
  source("void f(S s);\n");
  const Result unnamed = check({"a.cpp"});
  EXPECT_EQ(unnamed.status, 0);
  EXPECT_THAT(unnamed.out,
              HasSubstr("a.cpp:2:10: warning: parameter 's' of 'f' takes 'S', aligned to 16, by value: "
                        "C2719 with VS2015 and older x86;"));
  EXPECT_EQ(check({"--warnings-as-errors", "a.cpp"}).status, 1);
  EXPECT_EQ(check({"--msvc", "2022-x64,2015-x86", "a.cpp"}).status, 1);
  EXPECT_EQ(check({"--msvc", "2015-x64,2022", "a.cpp"}).out, "No findings in 1 file.\n");
  source("void f(L l);\n");
  EXPECT_THAT(check({"--style", "msvc", "a.cpp"}).out, HasSubstr(path() + "/a.cpp(2,10): error: "));
}

TEST_F(CheckCli, CodeThatNeedsCxx17HearsNothingOfVs2015) {
  source("void f(S s);\n");
  EXPECT_EQ(check({"a.cpp", "--", "-std=c++17"}).out, "No findings in 1 file.\n");
  EXPECT_THAT(check({"a.cpp", "--", "-std=c++14"}).out, HasSubstr("VS2015"));
  source("int f(S s) { auto [a] = s; return a; }\nvoid g(L l);\n");
  const Result result = check({"--format=json", "a.cpp"});
  EXPECT_THAT(result.alarms(), ElementsAre("3 by-value-param"));
  EXPECT_THAT(result.out, Not(HasSubstr("VS2015")));
}

TEST_F(CheckCli, AdviceForCIsC) {
  write("a.c", "struct L { _Alignas(128) int a; };\nstatic void f(struct L l) {}\n");
  EXPECT_THAT(check({"a.c"}).out, HasSubstr("; pass a pointer to const [by-value-param]"));
}

TEST_F(CheckCli, TheToolkitsAlignmentIsANoteOnRequest) {
  NEED_CUDA();
  write("a.cu", "float f(float4 v);\n");
  EXPECT_EQ(check({"a.cu"}).out,
            "1 more note on old MSVC or on Windows builds that nobody named; --notes lists them.\n"
            "No findings in 1 file.\n");
  const Result result = check({"--notes", "--warnings-as-errors", "a.cu"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("a.cu:1:16: note: "));
}

TEST_F(CheckCli, NamesTheTensorMapThatMsvcTakesByValue) {
  NEED_CUDA();
  write("a.cu",
        "#include <aligned/tensor_map.hpp>\nstruct alignas(128) CUtensorMap { char opaque[128]; };\n"
        "__global__ void old(CUtensorMap map);\n__global__ void ported(aligned::tensor_map map);\n");
  const Result result =
      check({"--msvc", "2022-x64", "a.cu", "--", std::string("-I") + SOURCE_DIR + "/include"});
  EXPECT_THAT(result.out, HasSubstr("take it as aligned::tensor_map"));
  EXPECT_THAT(result.out, HasSubstr("1 error in 1 file"));
}

TEST_F(CheckCli, ShowsTheChainOfInstantiations) {
  source(
      "template <class T> void inner(T t) {}\ntemplate <class T> void outer(T* t) { inner(*t); }\n"
      "void f(L* l) { outer(l); }\n");
  EXPECT_THAT(check({"a.cpp"}).out, HasSubstr("a.cpp:3:39: note: 'inner<L>' is instantiated here\n"
                                              "a.cpp:4:16: note: 'outer<L>' is instantiated here\n"));
}

TEST_F(CheckCli, AHeadersFindingIsReportedOnce) {
  write("include/l.h", std::string(types) + "void f(L l);\n");
  write("a.cpp", "#include \"include/l.h\"\n");
  write("src/b.cpp", "#include \"../include/l.h\"\n");
  EXPECT_THAT(check({"--format=json", "-j2", "a.cpp", "src/b.cpp"}).alarms(),
              ElementsAre("2 by-value-param"));
}

TEST_F(CheckCli, WhatCannotBeParsedFailsButHidesNoFinding) {
  source(
      "#include \"missing.h\"\nint broken = ;\ntemplate <class T> void f(T t) {}\nvoid g(L* l) { f(*l); }\n");
  const Result result = check({"--format=json", "a.cpp"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.alarms(), ElementsAre("4 by-value-param"));
  EXPECT_THAT(result.out, HasSubstr("'missing.h' file not found"));
  EXPECT_EQ(check({"absent.cpp"}).status, 2);
}

TEST_F(CheckCli, LinuxOnlyCodeFailsOnlyIfMsvcIsNamed) {
  source("#include <unistd.h>\nint f(L l) { return fork() + l.a; }\n");
  EXPECT_THAT(check({"a.cpp"}).out, Not(HasSubstr("not fully checked")));
  const Result unnamed = check({"--notes", "a.cpp"});
  EXPECT_EQ(unnamed.status, 1);
  EXPECT_THAT(unnamed.out, HasSubstr("not fully checked"));
  EXPECT_EQ(check({"--msvc=2022-x64", "a.cpp"}).status, 2);
}

TEST_F(CheckCli, WindowsOnlyCodeIsReadWhenMsvcIsNamed) {
  source(
      "#include <malloc.h>\n#include <omp.h>\n__int64 f(L l) { return _msize(&l) + omp_get_thread_num(); "
      "}\n");
  const Result result = check({"--msvc=2022-x64", "a.cpp"});
  EXPECT_EQ(result.status, 1) << result.out;
}

TEST_F(CheckCli, AMissingIntrinsicNamesItsTargetAndATypoStillFails) {
  NEED_CUDA();
  write("a.cu", "__global__ void k(int* p) {\n*p = __reduce_add_sync(1, *p);\n*p = __no_such_thing(); }\n");
  const Result result = check({"a.cu", "--", "-arch=sm_75"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("'__reduce_add_sync' needs sm_80, but this code is built for sm_75"));
  EXPECT_THAT(result.out, HasSubstr("undeclared identifier '__no_such_thing'"));
}

TEST_F(CheckCli, AParseErrorNamesItsLineUnlessItsTemplateIsUnused) {
  NEED_CUDA();
  const std::string broken = "template <class T> __device__ T f(T x) {\n  using ::absent;\n  return x;\n}\n";
  write("a.cu", broken);
  EXPECT_EQ(check({"a.cu"}).out, "No findings in 1 file.\n");
  write("a.cu", broken + "__global__ void k(int* p) { *p = f(*p); }\n");
  EXPECT_THAT(check({"a.cu"}).out, HasSubstr("a.cu:2:11: error: could not be analysed"));
}

TEST_F(CheckCli, ARunTimeLengthGetsANoteWithItsCondition) {
  NEED_CUDA();
  write("a.cu",
        "__global__ void k(double* out, int keys) {\n  extern __shared__ int arena[];\n"
        "  *out = *(double*)(arena + keys);\n}\n");
  const Result result = check({"--warnings-as-errors", "a.cu"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out,
              HasSubstr("a.cu:3:11: note: 'double *' needs 8-byte alignment, which this address has "
                        "only if 'keys' is a multiple of 2"));
}

TEST_F(CheckCli, AnEarlyReturnKeepsThatNoteUnlessItMayTestTheLength) {
  NEED_CUDA();
  std::string text;
  for (const std::string test : {"count == 0", "!count || !in", "length % 2", "odd", "length != 64"}) {
    text += fmt::format(
        "__global__ void rows{0}(double* in, int length) {{ *(double2*)(in + blockIdx.x * length) = {{}}; }} "
        "void run{0}(double* in, int count, int length) {{ const int odd = length & 1; if ({1}) return; "
        "rows{0}<<<count, 1>>>(in, length); }}\n",
        text.size(), test);
  }
  write("a.cu", text);
  const std::string out = check({"a.cu"}).out;
  for (const char* part : {"a.cu:1:", "a.cu:2:", "\n2 notes in 1 file"}) EXPECT_THAT(out, HasSubstr(part));
}

TEST_F(CheckCli, TheAlignmentAdvisedFollowsTheNewestTarget) {
  NEED_CUDA();
  write("a.cu", "struct Quad { double v[4]; };\n__global__ void k(Quad* q) { q[threadIdx.x] = q[0]; }\n");
  EXPECT_THAT(check({"a.cu", "--", "-arch=sm_90"}).out,
              HasSubstr("alignas(16) it keeps its size and needs 2 ["));
  EXPECT_THAT(check({"a.cu", "--", "-arch=sm_90", "-arch=sm_100"}).out,
              HasSubstr("alignas(32) it keeps its size and needs 1 on sm_100"));
}

TEST(CheckProgress, SpeaksOnlyAfterASilence) {
  using std::chrono::seconds;
  const check::Progress::Clock::time_point start;
  check::Progress progress(3, start);
  EXPECT_EQ(progress.line("a.cu", "device", start + seconds(4)), "");
  EXPECT_EQ(progress.line("b.cu", "host", start + seconds(6)), "aligned-check: [2/3] b.cu (host)\n");
  EXPECT_EQ(progress.line("c.cu", "host", start + seconds(7)), "");
}

TEST_F(CheckCli, CommentsSuppress) {
  source(
      "void a(L l);  // aligned-check: ignore\nvoid b(L l);\n// aligned-check: ignore[by-value-param] "
      "why\nvoid c(L l);\n"
      "void d(L l);  /* aligned-check: ignore[under-aligned, by-valu] */\n");
  const Result result = check({"--format=json", "a.cpp"});
  EXPECT_THAT(result.alarms(), ElementsAre("3 by-value-param", "6 by-value-param"));
  EXPECT_THAT(result.out, HasSubstr("'by-valu' is not a rule"));
  source("void a(L l);\n\n// aligned-check: ignore-file[by-value-param]\n");
  EXPECT_EQ(check({"a.cpp"}).out, "No findings in 1 file; 1 suppressed.\n");
}

TEST_F(CheckCli, TheManualsSuppressionsWork) {
  const std::string page = read(SOURCE_DIR "/docs/aligned-check.md");
  const std::string fence = "```cpp\n";
  const std::size_t start = page.find(fence) + fence.size();
  write("a.cpp", page.substr(start, page.find("```", start) - start));
  EXPECT_EQ(check({"a.cpp"}).out, "No findings in 1 file; 1 suppressed.\n");
}

TEST_F(CheckCli, ABaselineSurvivesMovedLinesAndHidesNothingNew) {
  source("void old(L l);\n");
  ASSERT_EQ(check({"--write-baseline", "known.json", "a.cpp"}).status, 0);
  source("void added(L l);\n  void old(L  l);\nvoid old(L l);\n");
  EXPECT_THAT(check({"--format=json", "--baseline", "known.json", "a.cpp"}).alarms(),
              ElementsAre("2 by-value-param", "4 by-value-param"));
}

TEST_F(CheckCli, SarifCarriesRuleLevelAndPlace) {
  write("a b.cpp", std::string(types) + "/* \xC3\xA9 */ void f(L l);\n");
  const llvm::json::Object report = check({"--format", "sarif", "a b.cpp"}).json();
  EXPECT_EQ(report.getString("version"), "2.1.0");
  const auto& result =
      *report.getArray("runs")->front().getAsObject()->getArray("results")->front().getAsObject();
  EXPECT_EQ(result.getString("ruleId"), "by-value-param");
  EXPECT_EQ(result.getString("level"), "error");
  const auto& place = *result.getArray("locations")->front().getAsObject()->getObject("physicalLocation");
  EXPECT_EQ(place.getObject("artifactLocation")->getString("uri"), "a%20b.cpp");
  EXPECT_EQ(place.getObject("region")->getInteger("startLine"), 2);
  EXPECT_EQ(place.getObject("region")->getInteger("startColumn"), 18);
}

TEST_F(CheckCli, SarifHasTheTextsThatGitHubRequiresOfEveryRule) {
  source("");
  const llvm::json::Object report = check({"--format", "sarif", "a.cpp"}).json();
  const auto& rules =
      *report.getArray("runs")->front().getAsObject()->getObject("tool")->getObject("driver")->getArray(
          "rules");
  ASSERT_FALSE(rules.empty());
  for (const llvm::json::Value& rule : rules) {
    for (const char* field : {"shortDescription", "fullDescription", "help"})
      EXPECT_THAT(rule.getAsObject()->getObject(field)->getString("text")->size(),
                  testing::AllOf(testing::Gt(20U), testing::Le(1024U)));
  }
}

TEST_F(CheckCli, GitHubGetsAnAnnotationForEachFinding) {
  write("a,b.cpp", std::string(types) + "void f(L l);\n#include \"100%.h\"\n");
  const Result result = check({"--format", "github", "a,b.cpp"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("a%2Cb.cpp,line=2,title=by-value-param::parameter 'l' of 'f' takes"));
  EXPECT_THAT(result.out, HasSubstr("pass it by const reference%0A"));
  EXPECT_THAT(result.out, HasSubstr("could not be analysed: '100%25.h' file not found\n::stop-commands::"));
}

TEST_F(CheckCli, PackingInOneFileIsHeldAgainstKernelsInAnother) {
  NEED_CUDA();
  write("p.h", "struct P { char tag; int value; };\n");
  write("a.cu", "#include \"p.h\"\n__global__ void k(P) {}\n");
  write("b.cpp", "#include \"p.h\"\n");
  write("compile_commands.json", R"([{"directory": ".", "file": "a.cu", "command": "ccache nvcc -c a.cu"},
      {"directory": ".", "file": "b.cpp", "arguments": ["g++", "-fpack-struct", "-c", "b.cpp"]}])");
  const Result result = check({"-p", "."});
  EXPECT_THAT(result.out, HasSubstr("'b.cpp' is compiled with -fpack-struct [layout-mismatch]"));
  EXPECT_THAT(result.out, HasSubstr("* value      bytes 1-4         bytes 4-7"));
}

TEST_F(CheckCli, LayoutDrawsEachDistinctView) {
  write("a.cpp", "namespace n { struct T { char tag; long value; }; }\n");
  const std::string out = check({"--layout", "T", "a.cpp"}).out;
  EXPECT_THAT(out, HasSubstr("n::T (a.cpp:1) in Linux plain host\n  size 16, alignment 8\n"));
  EXPECT_THAT(out, HasSubstr("in Windows x64 plain host, Windows x86 plain host\n  size 8, alignment 4\n"
                             "  |#       | bytes 0-0      tag\n  | ...    | bytes 1-3      (padding)\n"));
}

TEST_F(CheckCli, ViewsThatCannotDifferAreNotParsed) {
  NEED_CUDA();
  write(
      "a.cu",
      "#ifdef __CUDACC__\n#define BOTH __host__ __device__\n#endif\n#ifdef _MSC_VER\n#define NAME 1\n#endif\n"
      "#ifdef _WIN32\nint rounded = ALIGN_UP(3, 4);\n#endif\n"
      "struct P { int a; BOTH int get() const { return a; } };\n__global__ void k(P) {}\n");
  EXPECT_EQ(check({"-v", "a.cu", "--", "-arch=sm_80", "-arch=sm_90"}).err, "a.cu: Linux device sm_80\n");
}

TEST_F(CheckCli, WrongUsageNamesItsCause) {
  source("");
  write("bad/compile_commands.json", "[{");
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "nothing to check"},
      {{"--fromat=json", "a.cpp"}, "did you mean --format?"},
      {{"-Iinclude", "a.cpp"}, "compiler flags go after --"},
      {{"--msvc", "2016", "a.cpp"}, "the years are"},
      {{"a.cpp", "--", "-arch=sm80"}, "not a GPU architecture"},
      {{"a.cpp", "--", "@absent.rsp"}, "cannot read 'absent.rsp'"},
      {{"-p", "."}, "CMAKE_EXPORT_COMPILE_COMMANDS"},
      {{"-p", "bad"}, "is not JSON"},
      {{"--baseline", "a.cpp", "a.cpp"}, "is not a baseline"},
      {{"--cuda-path", "bad", "a.cpp"}, "has no include/cuda_runtime.h"},
      {{"--mingw-headers", "bad", "a.cpp"}, "has no _mingw.h"},
      {{"--layout", "Absent", "a.cpp"}, "no struct named 'Absent'"}};
  for (const auto& [arguments, cause] : cases) {
    const Result result = check(arguments);
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_THAT(result.out, Not(HasSubstr("No findings")));
  }
}

#if !defined(_WIN32)
TEST_F(CheckCli, TakesTheLibrariesOfACompilerThatHasItsOwn) {
  for (const char* header : {"env/include/c++/vector", "env/gcc/omp.h", "env/sysroot/usr/include/features.h"})
    write(header, "");
  write("env/g++",
        "#!/bin/sh\nfor folder in include/c++ gcc sysroot/usr/include missing/c++; do echo \" "
        "$PWD/env/$folder\" >&2; done\n");
  std::filesystem::permissions("env/g++", std::filesystem::perms::owner_all);
  check::Toolchain toolchain;
  check::use_libraries_of("env/g++", toolchain);
  EXPECT_THAT(toolchain.cxx_library, ElementsAre(path() + "/env/include/c++"));
  EXPECT_EQ(toolchain.gcc_headers, path() + "/env/gcc");
  EXPECT_EQ(toolchain.sysroot, path() + "/env/sysroot");
}

TEST_F(CheckCli, FindsTheToolkitBehindAWrapperScript) {
  NEED_CUDA();
  // The real headers and one more, so that no other toolkit on the machine can stand in.
  namespace fs = std::filesystem;
  write("kit/include/only_here.h", types);
  for (const auto& header : fs::directory_iterator(CUDA_BIN_DIR "/../include"))
    fs::create_symlink(header, "kit/include" / header.path().filename());
  write("scripts/nvcc", "#!/bin/sh\necho '#$ TOP=" + path() + "/kit' >&2\n");
  fs::permissions("scripts/nvcc", fs::perms::owner_all);
  write("a.cu", "#include <only_here.h>\nvoid f(L l);\n");
  const Result result = run("/usr/bin/env", {"-uCUDA_PATH", "-uCUDA_HOME", "PATH=" + path() + "/scripts",
                                             CHECK_PROGRAM, "--format", "json", "a.cu"});
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(result.alarms(), ElementsAre("2 by-value-param"));
}

#endif

}  // namespace
}  // namespace check_test
