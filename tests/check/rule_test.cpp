// A rule that is not in the product, written as docs/architecture.md describes.
#include "check/ast/program.hpp"
#include "check/driver/check_project.hpp"
#include "workspace.hpp"

namespace check_test {
namespace {

using namespace check;
using testing::ElementsAre;

void find_structs(const Program& program, ViewFacts& facts) {
  for (const clang::RecordDecl* record : program.records)
    facts.findings.push_back(
        {Severity::warning, program.locate(record->getLocation()), record_name(*record)});
}

Words structs_seen(Code code, const std::string& file, const std::string& source) {
  const Workspace workspace;
  Workspace::write(file, source);
  const Rule rule{{"any-struct", "A struct"}, code, find_structs};
  const Unit unit{workspace.path() + "/" + file, file.ends_with(".cu") ? Language::cuda : Language::cxx};
  const Toolchain toolchain = find_toolchain(CHECK_PROGRAM, {});
  Words seen;
  for (const Finding& finding : check_project({unit}, {toolchain}, {&rule}).outcome.findings)
    seen.push_back(std::string(finding.rule) + " " + finding.message);
  return seen;
}

TEST(CheckRule, GetsTheCodeThatItAsksFor) {
  NEED_CUDA();
  const std::string split = "#ifdef __CUDA_ARCH__\nstruct Device {};\n#else\nstruct Host {};\n#endif\n";
  EXPECT_THAT(structs_seen(Code::host, "a.cu", split), ElementsAre("any-struct Host"));
  EXPECT_THAT(structs_seen(Code::device, "a.cu", split), ElementsAre("any-struct Device"));
  EXPECT_THAT(structs_seen(Code::host, "a.cu", "struct Both {};"), ElementsAre("any-struct Both"));
  EXPECT_THAT(structs_seen(Code::host, "a.cpp", split), ElementsAre("any-struct Host"));
}

}  // namespace
}  // namespace check_test
