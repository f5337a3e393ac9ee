#include "check/input/units.hpp"
#include "workspace.hpp"

namespace check_test {
namespace {

using namespace check;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

class CheckVisualStudio : public testing::Test, public Workspace {
 protected:
  void SetUp() override {
    std::filesystem::copy(input("visual_studio"), path(), std::filesystem::copy_options::recursive);
  }

  static Units load(const std::string& file, const std::string& configuration = "") {
    Inputs inputs;
    inputs.files = {file};
    inputs.configuration = configuration;
    return load_units(inputs, true);
  }

  static void replace(const std::string& file, const std::string& before, const std::string& after) {
    std::string text = read(file);
    write(file, text.replace(text.find(before), before.size(), after));
  }
};

TEST_F(CheckVisualStudio, ReleaseX64IsTheDefault) {
  const auto [units, unread] = load("solver/solver.vcxproj");
  EXPECT_TRUE(unread.empty());
  ASSERT_EQ(units.size(), 2U);
  const Unit& host = units[0];
  EXPECT_EQ(host.file, path() + "/solver/src/host.cpp");
  EXPECT_EQ(host.msvc, (Msvc{Msvc::current_version, false}));
  EXPECT_EQ(host.standard, "c++17");
  EXPECT_THAT(host.flags, IsSupersetOf(Words{"-DNDEBUG", "-DFROM_SHEET", "-DOWN=a;b", path() + "/include"}));
  const Unit& device = units[1];
  EXPECT_EQ(device.language, Language::cuda);
  EXPECT_THAT(device.targets, ElementsAre(Architecture{75}, Architecture{90}));
  EXPECT_THAT(device.flags, IsSupersetOf(Words{"-DNDEBUG", "-DON_GPU", path() + "/include"}));
  EXPECT_THAT(device.flags, Not(Contains("-DOWN=a;b")));
}

TEST_F(CheckVisualStudio, ASolutionMapsItsConfigurationToTheProjects) {
  const std::vector<Unit> units = load("Solver.sln", "legacy|x86").units;
  ASSERT_EQ(units.size(), 1U);  // the kernel is excluded from this build
  EXPECT_EQ(units[0].msvc, (Msvc{Msvc::vs2015, true}));
  EXPECT_THAT(units[0].layout_flags, ElementsAre("-fpack-struct=4"));
  EXPECT_THAT(units[0].flags, Not(Contains("-DNDEBUG")));
  write("Solver.slnx", R"(<Solution><Project Path="solver/solver.vcxproj" /></Solution>)");
  EXPECT_EQ(load("Solver.slnx").units, load("Solver.sln").units);
}

TEST_F(CheckVisualStudio, TheToolsetDecidesWhatIsRefused) {
  NEED_CUDA();
  EXPECT_EQ(check({"Solver.sln"}).out, "No findings in 2 files.\n");
  const Result legacy = check({"Solver.sln", "--config", "Legacy"});
  EXPECT_EQ(legacy.status, 1);
  EXPECT_THAT(legacy.out, HasSubstr("include/shapes/sample.h:3:18: error: "));
  EXPECT_THAT(legacy.out, HasSubstr("C2719 with VS2015 x86"));
}

TEST_F(CheckVisualStudio, ReadsFilesAsWindowsSavesThem) {
  const std::vector<Unit> plain = load("Solver.sln").units;
  std::string solution = "\xEF\xBB\xBF\r\n";
  for (const char c : read("Solver.sln")) solution += c == '\n' ? "\r\n" : std::string(1, c);
  write("Solver.sln", solution);
  std::string utf16 = "\xFF\xFE";
  for (const char c : read("solver/solver.vcxproj")) utf16 += {c, '\0'};
  write("solver/solver.vcxproj", utf16);
  EXPECT_EQ(load("Solver.sln").units, plain);
}

TEST_F(CheckVisualStudio, ReadsSourcesInUtf16ButDoesNotEditThem) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string("struct alignas(16) S { int a; };\r\nint f(S s) { return s.a; }\r\n"))
    utf16 += {c, '\0'};
  write("solver/src/host.cpp", utf16);
  EXPECT_THAT(check({"Solver.sln", "--config", "Legacy"}).out,
              HasSubstr("    2 | int f(S s) { return s.a; }\n"));
  EXPECT_THAT(check({"Solver.sln", "--config", "Legacy", "--fix"}).out, HasSubstr("save it as UTF-8"));
  EXPECT_EQ(read("solver/src/host.cpp"), utf16);
}

TEST_F(CheckVisualStudio, OnlyTheUsersCodeSeesTheMinAndMaxOfWindows) {
  write("a.cpp",
        "#include <windows.h>\n#include <random>\nint f(int a) { return max(a, 2); }\n"
        "std::mt19937 engine;\nstruct alignas(128) S {};\nvoid g(S);\n");
  const Result result = check({"--format", "json", "a.cpp", "--", "--target=x86_64-pc-windows-msvc"});
  EXPECT_EQ(result.status, 1) << result.out;
  EXPECT_THAT(result.alarms(), ElementsAre("6 by-value-param"));
}

TEST_F(CheckVisualStudio, KnowsWildcardImportsAndThePropertiesOfAConfiguration) {
  replace("solver/solver.vcxproj", "NDEBUG;", "A=$(PlatformName).$(PlatformArchitecture).$(TargetName);");
  replace("solver/solver.vcxproj", "Common.props", "*.props");
  EXPECT_THAT(load("Solver.sln").units.at(0).flags, IsSupersetOf({"-DA=x64.64.solver", "-DFROM_SHEET"}));
}

TEST_F(CheckVisualStudio, AToolsetChosenByTheVersionOfVisualStudioIsTheNewest) {
  const auto compiler_for = [](const std::string& toolsets) {
    write("a.vcxproj",
          R"(<Project ToolsVersion="4.0"><ItemGroup><ProjectConfiguration Include="Release|Win32"/>)"
          R"(<ClCompile Include="a.cpp"/></ItemGroup><PropertyGroup>)" +
              toolsets + "</PropertyGroup></Project>");
    return load("a.vcxproj").units.at(0).msvc->name();
  };
  const auto toolset = [](const std::string& studio, const std::string& name) {
    return "<PlatformToolset Condition=\"'$(VisualStudioVersion)' == '" + studio + "'\">" + name +
           "</PlatformToolset>";
  };
  EXPECT_EQ(compiler_for(toolset("16.0", "v142") + toolset("17.0", "v143")), "VS2022 x86");
  EXPECT_EQ(compiler_for(toolset("14.0", "v140") + toolset("15.0", "v141")), "VS2017 x86");
  EXPECT_EQ(compiler_for(toolset("99.0", "v999")), "VS2022 x86");
  EXPECT_EQ(compiler_for(""), "VS2010 x86");
}

TEST_F(CheckVisualStudio, AProjectFindsItsSolutionOrAsksForIt) {
  replace("solver/solver.vcxproj", "NDEBUG;", "ROOT=$(SolutionDir);");
  EXPECT_THAT(load("solver/solver.vcxproj").units.at(0).flags, Contains("-DROOT=" + path() + "/"));
  std::filesystem::remove("Solver.sln");
  EXPECT_THAT(check({"solver/solver.vcxproj"}).err, HasSubstr("needs $(SolutionDir)"));
}

TEST_F(CheckVisualStudio, AMissingProjectFailsAlone) {
  write("Two.slnx",
        R"(<Solution><Project Path="absent.vcxproj" /><Project Path="solver/solver.vcxproj" /></Solution>)");
  const Result result = check({"Two.slnx", "--config", "Debug"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("absent.vcxproj: error: could not be analysed: there is no such file"));
  EXPECT_THAT(result.out, HasSubstr("C2719"));
}

TEST_F(CheckVisualStudio, SaysWhatItCouldNotEvaluate) {
  replace("solver/solver.vcxproj", "NDEBUG;", "NDEBUG;$(NO_SUCH_SDK);$([System.DateTime]::Now);");
  replace("solver/solver.vcxproj", "Common.props", "absent.props");
  Words messages;
  for (const Gap& gap : load("Solver.sln").unread) messages.push_back(gap.message);
  EXPECT_THAT(messages, ElementsAre("$(NO_SUCH_SDK) has no value here; set it in the environment",
                                    "$([System.DateTime]::Now) could not be evaluated",
                                    R"(the import '..\absent.props' was not found)"));
}

TEST_F(CheckVisualStudio, BadInputNamesItsCause) {
  EXPECT_THAT(check({"Solver.sln", "--config", "Fast"}).err,
              HasSubstr("has no configuration 'Fast'; it has Legacy|x86, Release|x64"));
  write("empty.sln", "");
  EXPECT_THAT(check({"empty.sln"}).err, HasSubstr("is not a Visual Studio solution"));
  write("solver/solver.vcxproj", "<Project>\n<ItemGroup>\n</Project>\n");
  const Result result = check({"Solver.sln"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("solver/solver.vcxproj:3: this is not XML"));
}

}  // namespace
}  // namespace check_test
