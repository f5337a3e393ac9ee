// What only shows across the files of a build.
#include "workspace.hpp"

namespace check_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class CheckProject : public testing::Test, public Workspace {
 protected:
  void SetUp() override { NEED_CUDA(); }

  // Each command ends in its file.
  Result check_build(const Words& commands, Words options = {"--format=json"}) const {
    llvm::json::Array database;
    for (const std::string& command : commands) {
      database.push_back(llvm::json::Object{
          {"directory", "."}, {"command", command}, {"file", command.substr(command.rfind(' ') + 1)}});
    }
    std::string text;
    llvm::raw_string_ostream(text) << llvm::json::Value(std::move(database));
    write("compile_commands.json", text);
    options.insert(options.end(), {"-p", "."});
    return check(options);
  }
};

TEST_F(CheckProject, AFlagForOneCompilerChangesASharedType) {
  write("s.h",
        "#if defined(__AVX__) || defined(WIDE)\n#define BYTES 32\n#else\n#define BYTES 16\n#endif\n"
        "struct S { float t; alignas(BYTES) double d[4]; };\nvoid launch(S*);\n");
  write("k.cu", "#include \"s.h\"\n__global__ void k(S*) {}\nvoid launch(S* p) { k<<<1, 1>>>(p); }\n");
  write("main.cpp", "#include \"s.h\"\nvoid run(S* p) { launch(p); }\n");
  for (const std::string flag : {"-mavx", "-DWIDE"}) {
    const Result result = check_build({"nvcc -c k.cu", "g++ " + flag + " -c main.cpp"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.alarms(), ElementsAre("6 layout-mismatch"));
    EXPECT_THAT(result.out, HasSubstr("'main.cpp' is compiled with " + flag));
  }
  EXPECT_THAT(check_build({"nvcc -Xcompiler -mavx -c k.cu", "g++ -mavx -c main.cpp"}).alarms(), IsEmpty());
  // Two programs from the same sources need not agree with each other.
  EXPECT_THAT(
      check_build({"nvcc -c k.cu", "g++ -c main.cpp", "nvcc -DWIDE -c k.cu", "g++ -DWIDE -c main.cpp"})
          .alarms(),
      IsEmpty());
}

TEST_F(CheckProject, ATypeThatOnlyHostCodeReadsMustAgreeToo) {
  write("state.h",
        "template <class T> struct Bodies {\n  int count;\n#ifdef WITH_RANKS\n  int rank, ranks;\n#endif\n  "
        "T* mass;\n};\n"
        "class Solver {\n#ifdef WITH_RANKS\n  int rank;\n#endif\n  int steps;\n public:\n  virtual void "
        "step();\n};\n"
        "struct Handle {\n#ifdef WITH_RANKS\n  int rank;\n#endif\n  int id;\n};\n"
        "void density(Bodies<double>& bodies, Handle* handle);\n");
  write("density.cu",
        "#include \"state.h\"\nvoid Solver::step() { ++steps; }\n"
        "void density(Bodies<double>& bodies, Handle* handle) { bodies.count = handle->id; }\n");
  write("main.cpp",
        "#include \"state.h\"\n"
        "void run(Handle* passed_on) { Bodies<double> b{}; density(b, passed_on); Solver s; s.step(); }\n");
  const Result result = check_build({"g++ -DWITH_RANKS -c main.cpp", "nvcc -c density.cu"});
  EXPECT_THAT(result.alarms(), ElementsAre("1 layout-mismatch", "8 layout-mismatch"));
  EXPECT_THAT(result.out,
              HasSubstr("which share it through 'density': 'main.cpp' is compiled with -DWITH_RANKS"));
  EXPECT_THAT(check_build({"cl /DWITH_RANKS /c main.cpp", "nvcc -ccbin cl -c density.cu"}).alarms(),
              ElementsAre("1 layout-mismatch", "8 layout-mismatch"));
  EXPECT_THAT(
      check_build({"g++ -DWITH_RANKS -c main.cpp", "nvcc -c density.cu", "nvcc -DWITH_RANKS -c density.cu"})
          .alarms(),
      IsEmpty());
}

TEST_F(CheckProject, TheDevicePassesClassLayoutIsNotHeldAgainstMsvcs) {
  write("s.h", "class Base { int a; bool b; };\nstruct S : Base { bool c; };\nvoid f(S& s);\n");
  write("k.cu", "#include \"s.h\"\nvoid f(S& s) { s.c = true; }\n");
  write("main.cpp", "#include \"s.h\"\nvoid run() { S s; f(s); }\n");
  EXPECT_THAT(check_build({"cl /c main.cpp", "nvcc -ccbin cl -c k.cu"}).alarms(), IsEmpty());
}

TEST_F(CheckProject, ATypeThatDependsOnNvccIsAnErrorOnceACxxFileIncludesIt) {
  write("s.h", "struct S {\n#ifndef __CUDACC__\n  int host;\n#endif\n  int a;\n};\n");
  write("k.cu", "#include \"s.h\"\n__global__ void k(S) {}\n");
  write("main.cpp", "#include \"s.h\"\n");
  EXPECT_THAT(check_build({"nvcc -c k.cu"}, {}).out,
              HasSubstr("no C++ file of this build includes it yet [layout-mismatch]"));
  EXPECT_EQ(check_build({"nvcc -c k.cu", "g++ -c main.cpp"}).status, 1);
}

TEST_F(CheckProject, ATargetIsHeldAgainstTheToolkitThatBuildsIt) {
  write("a.cu", "");
  write("b.cu", "");
  const Result result = check_build(
      {"/opt/cuda-12.4/bin/nvcc -arch=sm_35 -c a.cu", "/opt/cuda-12.4/bin/nvcc -arch=sm_35 -c b.cu"}, {});
  EXPECT_THAT(result.out,
              HasSubstr("a.cu:1:1: error: this file is built for sm_35, which CUDA 12.4 has dropped"));
  EXPECT_THAT(result.out, HasSubstr("1 error in 2 files"));
  EXPECT_THAT(check_build({"/opt/cuda-11.8/bin/nvcc -arch=sm_35 -c a.cu"}).alarms(), IsEmpty());
  EXPECT_EQ(check_build({"nvcc -arch=sm_35 -c a.cu"}).status, 1);
  // These flags may be for any toolkit.
  EXPECT_THAT(check({"a.cu", "--", "-arch=sm_35"}).out,
              HasSubstr("a.cu:1:1: note: this file is built for sm_35"));
}

TEST_F(CheckProject, AMemberFromASystemHeaderIsCompared) {
  write("lib/pair.h",
        "#ifdef __CUDA_ARCH__\nstruct Pair { double a, b; };\n#else\nstruct alignas(16) Pair { double a, b; "
        "};\n"
        "#endif\n");
  write("k.cu", "#include <pair.h>\nstruct Item { char tag; Pair p; };\n__global__ void k(Item*) {}\n");
  EXPECT_THAT(check_build({"nvcc -isystem lib -c k.cu"}).alarms(), ElementsAre("2 layout-mismatch"));
}

TEST_F(CheckProject, ABundledLibraryIsNotTheUsersCode) {
  const std::string header = "struct alignas(16) Wide { int a; };\nvoid take(Wide w);\n";
  write("external/app/third_party/lib/wide.h", header);
  write("external/app/include/wide.h", header);
  write("external/app/src/a.cpp", "#include <wide.h>\n");
  const Words bundled{"g++ -Iexternal/app/third_party/lib -c external/app/src/a.cpp"};
  EXPECT_THAT(check_build(bundled).alarms(), IsEmpty());
  EXPECT_THAT(check_build(bundled, {"--format=json", "--own-libraries"}).alarms(),
              ElementsAre("2 by-value-param"));
  EXPECT_THAT(check_build({"g++ -Iexternal/app/include -c external/app/src/a.cpp"}).alarms(),
              ElementsAre("2 by-value-param"));
}

TEST_F(CheckProject, ALibrarysKernelInstantiatesTheUsersFunctor) {
  write("lib/each.h",
        "template <class F> __global__ void run(F f) { f(threadIdx.x); }\n"
        "template <class F> void each(const F& f) { run<<<1, 32>>>(f); }\n"
        "template <class T> struct View { T* data; __device__ T& operator()(int i) const { return data[i]; } "
        "};\n");
  write("a.cu",
        "#include <each.h>\nstruct Pair { float a, b; };\n"
        "template <class T> struct Copy { View<T> to, from; __device__ void operator()(int i) const { to(i) "
        "= from(i); } };\n"
        "void copy(View<Pair> to, View<Pair> from) { each(Copy<Pair>{to, from}); }\n");
  EXPECT_THAT(check_build({"nvcc -isystem lib -c a.cu"}).alarms(), ElementsAre("2 under-aligned"));
}

TEST_F(CheckProject, ADatabaseFromWindowsFindsItsFiles) {
  write("src/a.cpp", "#include <wide.h>\nvoid f(Wide w);\n");
  write("include/wide.h", "struct alignas(128) Wide { int a; };\n");
  write("build/more.rsp", R"(-IC:\Work\App\Include)");
  write("build/compile_commands.json",
        R"([{"directory": "C:/Work/App/build", "file": "C:\\Work\\App\\Src\\a.cpp",
      "command": "C:\\VC\\cl.exe /nologo @more.rsp -IC:\\SDK -MT /c C:\\Work\\App\\Src\\a.cpp"}])");
  EXPECT_THAT(check({"-p", "build"}).out, HasSubstr("src/a.cpp:2:13: error: parameter 'w'"));

  std::filesystem::create_directory("moved");
  for (const std::string folder : {"src", "include"}) std::filesystem::rename(folder, "moved/" + folder);
  EXPECT_THAT(check({"-p", "build"}).err,
              HasSubstr("was written on Windows, and 'C:/Work/App/Src/a.cpp' was not found"));
  EXPECT_THAT(
      check({"-p", "build", "--path-map", R"(c:\work\app=moved)", "--path-map=C:/Work/App/build=build"}).out,
      HasSubstr("moved/src/a.cpp:2:13: error: parameter 'w'"));
}

TEST_F(CheckProject, AWrapperOfNvccBuildsCuda) {
  write("a.cpp", "__global__ void k(float* p) { *p = 1; }\n");
  for (const char* command :
       {"/kokkos/bin/nvcc_wrapper -arch=sm_80 -c a.cpp", "c++ -DKOKKOS_DEPENDENCE -arch=sm_80 -c a.cpp"})
    EXPECT_EQ(check_build({command}, {"-v"}).err, "a.cpp: Linux device sm_80\n");
}

TEST_F(CheckProject, NoFixChangesASizeInAnotherFile) {
  const std::string header = "struct V { REAL x, y; };\n";
  write("v.cuh", header);
  write("wide.cu", "#include \"v.cuh\"\n__global__ void k(V* v) { v[threadIdx.x] = v[0]; }\n");
  write("narrow.cu", "#include \"v.cuh\"\n__global__ void g(V* v, float* x) { *x = v->x; }\n");
  const Result result =
      check_build({"nvcc -DREAL=double -c wide.cu", "nvcc -DREAL=float -c narrow.cu"}, {"--fix"});
  EXPECT_THAT(result.out, HasSubstr("not fixed: v.cuh:1 gives it 8 bytes"));
  EXPECT_EQ(read("v.cuh"), header);
}

TEST_F(CheckProject, NoFixChangesASizeOnWindows) {
  const std::string source = "struct V { long x, y; };\n__global__ void k(V* v) { v[threadIdx.x] = v[0]; }\n";
  write("a.cu", source);
  EXPECT_THAT(check({"--fix", "a.cu"}).out,
              HasSubstr("not fixed: a.cu:1 gives it 8 bytes, aligned to 4, in the Windows"));
  EXPECT_EQ(read("a.cu"), source);
}

}  // namespace
}  // namespace check_test
