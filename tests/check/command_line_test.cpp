#include "check/input/command_line.hpp"

#include "check/core/finding.hpp"
#include "workspace.hpp"

namespace check_test {
namespace {

using namespace check;
using testing::ElementsAre;

Unit unit_of(const std::string& command, const std::string& directory = "/build") {
  const Words words = split_command(command);
  Unit unit{.file = "/Users/a.cpp"};
  apply_command({directory, words.front(), {words.begin() + 1, words.end()}}, unit);
  return unit;
}

TEST(CheckCommand, Nvcc) {
  const Unit unit = unit_of(
      R"(/cuda/bin/nvcc -DA=1,B -I../a,b -isystem=/sys "--generate-code=arch=compute_90a,code=[sm_90a]" )"
      R"(-gencode arch=compute_75,code=sm_75 -Xcompiler=-Wall,-fpack-struct=2 -Xcompiler "-O2 -DC" )"
      R"(-Xptxas -Dnot -std=c++20 -x cu -rdc=true -c /Users/a.cpp -o a.o)");
  EXPECT_THAT(unit.flags,
              ElementsAre("-DA=1", "-DB", "-I", "/a", "-I", "/build/b", "-isystem", "/sys", "-DC"));
  EXPECT_THAT(unit.targets, ElementsAre(Architecture{75}, Architecture{90, Architecture::Scope::exact}));
  EXPECT_THAT(unit.layout_flags, ElementsAre("-fpack-struct=2"));
  EXPECT_EQ(unit.language, Language::cuda);
  EXPECT_EQ(unit.standard, "c++20");
  EXPECT_EQ(unit.toolkit, "/cuda");
  EXPECT_TRUE(unit.relocatable);
  EXPECT_FALSE(unit.msvc);
}

TEST(CheckCommand, GccKeepsCommasInMacros) {
  EXPECT_THAT(unit_of("g++ -DLIST=1,2 -fno-such-flag -Werror").flags, ElementsAre("-DLIST=1,2"));
}

TEST(CheckCommand, Cl) {
  const Unit unit =
      unit_of(R"("C:\Program Files\Microsoft Visual Studio 14.0\VC\bin\cl.exe" /nologo /TP /DWIN32 -DX=1 )"
              R"(/I/inc /Zp4 /EHsc /std:c++latest /Foa.obj -c /Users/a.cpp)");
  EXPECT_EQ(unit.msvc, (Msvc{1900, true}));
  EXPECT_THAT(unit.flags, ElementsAre("-DWIN32", "-DX=1", "-I", "/inc"));
  EXPECT_THAT(unit.layout_flags, ElementsAre("-fpack-struct=4"));
  EXPECT_EQ(unit.standard, "c++23");
}

TEST(CheckCommand, TheStaticRuntimeTakesNoValue) {
  for (const char* command : {"cl.exe -MT /DWIDE", "clang-cl -MT -DWIDE", "nvcc -Xcompiler -MT -DWIDE",
                              "nvcc -MT /Images/a.o -Xcompiler=-EHsc,-MT,-DWIDE -MT /Images/b.o"})
    EXPECT_THAT(unit_of(command).flags, ElementsAre("-DWIDE")) << command;
}

TEST(CheckCommand, TheToolkitsVersionIsReadFromItsPath) {
  EXPECT_EQ(unit_of(R"(C:\NVIDIA\CUDA\v11.8\bin\nvcc.exe -c a.cu)").cuda_version, 11080U);
  EXPECT_EQ(unit_of("/opt/cuda/bin/nvcc -c a.cu").cuda_version, 0U);
}

TEST(CheckCommand, TheHostCompilerIsReadFromItsPath) {
  EXPECT_EQ(msvc_at(R"(C:\PROGRA~1\VC\Tools\MSVC\1429~1.301\bin\Hostx86\x64\cl.exe)"), (Msvc{1929, false}));
  EXPECT_EQ(unit_of("nvcc -ccbin C:/VC/Tools/MSVC/14.38.33130/bin/Hostx64/x86").msvc, (Msvc{1938, true}));
  EXPECT_FALSE(unit_of("nvcc -ccbin /usr/bin/g++-12").msvc);
}

TEST(CheckCommand, ResponseFilesNestAndMayBeUtf16) {
  const Workspace workspace;
  Workspace::write("outer.rsp", "\xEF\xBB\xBF-DA \"-DB=two words\"\r\n@inner.rsp");
  Workspace::write("inner.rsp", std::string("\xFF\xFE-\0D\0C\0", 8));
  EXPECT_THAT(unit_of("nvcc --options-file outer.rsp -DD", workspace.path()).flags,
              ElementsAre("-DA", "-DB=two words", "-DC", "-DD"));
  Workspace::write("loop.rsp", "@loop.rsp");
  EXPECT_THROW(unit_of("g++ @loop.rsp", workspace.path()), InputError);
}

}  // namespace
}  // namespace check_test
