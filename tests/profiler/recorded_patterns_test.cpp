#include "analysis/results/figures.hpp"
#include "profiler/recorded_run.hpp"
#include "report/phrases.hpp"

namespace profiler_test {
namespace {

using namespace coalesce;
using testing::HasSubstr;

Recording counters_alone(const std::string& name) {
  Recording recording = recorded(name);
  for (Kernel& kernel : recording.kernels) kernel.profiles.clear();
  return recording;
}

TEST(RecordedPatterns, CountersMatchAndTheModelExplainsThem) {
  const auto report = report_of(recorded("patterns-counters"));
  expect_pattern_figures(report);
  expect_pattern_causes(report, false);
  EXPECT_EQ(kernel_in(report, "conj_loose").at("engine"), "counters");
  EXPECT_EQ(kernel_in(report, "conj_loose").at("findings").at(0).at("engine"), "model");
  EXPECT_THAT(report.at("notes").dump(), HasSubstr("without --engine"));
}

TEST(RecordedPatterns, AddressesMatchAndExplainEveryKernel) {
  const auto report = report_of(recorded("patterns-addresses"));
  expect_pattern_figures(report);
  expect_pattern_causes(report, true);
  const auto finding = kernel_in(report, "conj_loose").at("findings").at(0);
  EXPECT_EQ(finding.at("efficiency_after"), 100.0);
  EXPECT_THAT(finding.at("fix").at("steps").dump(), HasSubstr("give Loose alignas(16)"));
  EXPECT_TRUE(finding.at("fix").at("gain").at("speed_up").is_null());
  EXPECT_EQ(kernel_in(report, "histogram").at("atomic").at("sectors"), 1048576);
}

TEST(RecordedPatterns, PaddingIsNotSoldAsAGain) {
  const Finding finding = finding_in(analyse(recorded("patterns-addresses")), "copy_vec3");
  EXPECT_THAT(words(finding.advice).code, testing::Contains(HasSubstr("aligned::elementwise")));
  EXPECT_THAT(words(finding.advice).price, testing::Contains(HasSubstr("33% more bytes")));
}

TEST(RecordedPatterns, CountersAloneBoundTheTrueWaste) {
  const auto bounded = report_of(counters_alone("patterns-counters"));
  const auto exact = report_of(recorded("patterns-addresses"));
  for (const Pattern& row : pattern_table()) {
    const double waste = kernel_in(exact, row.kernel).at("waste_bytes").at("least");
    EXPECT_LE(kernel_in(bounded, row.kernel).at("waste_bytes").at("least"), waste) << row.kernel;
    EXPECT_GE(kernel_in(bounded, row.kernel).at("waste_bytes").at("most"), waste) << row.kernel;
  }
}

TEST(RecordedPatterns, NoAccessIsNoneAndABroadcastWastesNothing) {
  std::map<std::string, std::string> rows;
  for (const KernelResult& kernel : analyse(counters_alone("patterns-counters")).kernels) {
    rows[kernel.label] =
        efficiency_text(kernel.global[AccessKind::load]) + " " + waste_text(kernel) + words(kernel.verdict);
  }
  EXPECT_EQ(rows.at("scramble"), "none none");
  EXPECT_EQ(rows.at("broadcast"), "12.5% none");
}

TEST(RecordedPatterns, AModelThatMissesTheCountersIsNotJoined) {
  const Kernel kernel = recorded("patterns-counters").kernels.at(1);
  CounterSample measured = kernel.counters.at(0);
  EXPECT_TRUE(reproduces(kernel.profiles.at(0), measured));
  measured.global[AccessKind::store].bytes -= measured.global[AccessKind::store].bytes / 20;
  EXPECT_FALSE(reproduces(kernel.profiles.at(0), measured));
}

TEST(RecordedPatterns, ADebugBuildIsNamedFirstAndGetsNoFixes) {
  const RunResult run = analyse(recorded("patterns-debug"));
  EXPECT_THAT(warnings_of(run).at(0), HasSubstr("-G build"));
  EXPECT_TRUE(run.has_figures());
  EXPECT_TRUE(run.edits.empty());
}

TEST(RecordedSolver, CountersAloneTellTheBandwidthLimitFromWastedBandwidth) {
  const auto report = report_of(counters_alone("solver"));
  EXPECT_EQ(report.at("kernels").at(0).at("label"), "drift");
  EXPECT_THAT(kernel_in(report, "rotate").at("verdict").dump(), HasSubstr("so no speed-up is expected"));
  EXPECT_THAT(kernel_in(report, "drift").at("verdict").dump(), HasSubstr("x the bytes that it uses"));
}

}  // namespace
}  // namespace profiler_test
