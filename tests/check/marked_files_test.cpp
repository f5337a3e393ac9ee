// In inputs/marked, `// expect: RULE` marks exactly the lines that get an error or a warning, and a first
// line `// flags:` holds the compiler's flags. The marks are model-labelled: no MSVC was run.
#include "check/core/source_text.hpp"
#include "check/input/command_line.hpp"
#include "workspace.hpp"

namespace check_test {
namespace {

Words files_in(const std::string& directory) {
  Words files;
  if (!std::filesystem::exists(directory)) return files;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    const std::filesystem::path extension = entry.path().extension();
    if (extension == ".cu" || extension == ".cpp" || extension == ".hpp")
      files.push_back(entry.path().string());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string test_name(const testing::TestParamInfo<std::string>& file) {
  return std::filesystem::path(file.param).stem().string();
}

class MarkedFile : public testing::TestWithParam<std::string> {};

TEST_P(MarkedFile, GetsExactlyItsMarks) {
  NEED_CUDA();
  check::SourceText text;
  Words arguments{"--format", "json", GetParam(), "--"};
  Words expected;
  int number = 0;
  for (const llvm::StringRef line : text.lines(GetParam())) {
    ++number;
    for (const std::string& flag : check::split_command(line.split("// flags:").second.str()))
      arguments.push_back(flag);
    const llvm::StringRef rule = line.split("// expect: ").second;
    if (!rule.empty()) expected.push_back(std::to_string(number) + " " + rule.str());
  }
  ASSERT_EQ(expected.empty(), llvm::StringRef(GetParam()).contains("/marked/clean_"));

  const Result result = Workspace().check(arguments);
  EXPECT_EQ(result.alarms(), expected) << result.out;
  EXPECT_TRUE(result.json().getArray("failures")->empty()) << result.out;
  EXPECT_TRUE(result.json().getArray("skipped")->empty()) << result.out;
  EXPECT_TRUE(result.json().getArray("unparsed")->empty()) << result.out;
}

INSTANTIATE_TEST_SUITE_P(Check, MarkedFile, testing::ValuesIn(files_in(input("marked"))), test_name);

TEST(CheckDialect, NvccCompilesTheIdioms) {
  NEED_CUDA();
  const Result build =
      Workspace().run(CUDA_BIN_DIR "/nvcc", {"-ptx", "-arch=sm_80", "-std=c++17", "--extended-lambda",
                                             "-rdc=true", input("marked/clean_nvcc_dialect.cu")});
  EXPECT_EQ(build.status, 0) << build.err;
}

void expect_quiet(Words arguments) {
  arguments.insert(arguments.end(), {"-j1", "--warnings-as-errors", "--", "-I" SOURCE_DIR "/include"});
  const Result result = Workspace().check(arguments);
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST(CheckOwnCode, HeadersRaiseNoAlarm) {
  NEED_CUDA();
  const Workspace workspace;
  std::string includes;
  for (const std::string& header : files_in(SOURCE_DIR "/include/aligned"))
    includes += "#include \"" + header + "\"\n";
  ASSERT_FALSE(includes.empty());
  Workspace::write("all.cu", includes);
  expect_quiet({workspace.path() + "/all.cu"});
}

TEST(CheckOwnCode, ExamplesRaiseNoAlarm) {
  NEED_CUDA();
  expect_quiet(files_in(SOURCE_DIR "/examples/headers"));
}

}  // namespace
}  // namespace check_test
