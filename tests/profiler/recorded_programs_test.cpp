#include "analysis/results/diff.hpp"
#include "profiler/recorded_run.hpp"
#include "report/phrases.hpp"

namespace profiler_test {
namespace {

using namespace coalesce;
using testing::Contains;
using testing::HasSubstr;

class RecordedStructs : public testing::Test {
 protected:
  static int line_of(const std::string& text) {
    return line_with(TESTS_DIR "/profiler/programs/structs.cu", text);
  }

  const RunResult run = analyse(recorded("structs"));
};

TEST_F(RecordedStructs, TheInnermostStructIsNamedWithItsPath) {
  const Finding finding = finding_in(run, "trace");
  EXPECT_EQ(finding.cause, "under-aligned");
  EXPECT_EQ(finding.type->name, "lattice::Colour");
  EXPECT_EQ(finding.type->member_path, "lattice::Site.link[].e[][]");
  EXPECT_EQ(finding.type->definition->line, line_of("struct Colour"));
  EXPECT_EQ(finding.advice.changes.at(0).after, 50);
  EXPECT_THAT(words(finding.advice).price,
              Contains("it is part of lattice::Site, which grows from 296 to 304 bytes"));
}

TEST_F(RecordedStructs, ThePriceNamesStructsAndKernelsElsewhere) {
  const Finding finding = finding_in(run, "widths");
  EXPECT_EQ(finding.sites.at(0).source->line, line_of("// inlined"));
  EXPECT_THAT(words(finding.advice).price, Contains("it is part of Bin, which grows from 24 to 32 bytes"));
  EXPECT_THAT(words(finding.advice).price, Contains(HasSubstr("C2719")));
}

TEST_F(RecordedStructs, OneEditServesEveryKernelWithThatStruct) {
  std::set<std::string> served;
  for (const Edit& edit : run.edits) {
    if (common::name_in(run[edit.findings.front()].advice.fix) != "Pair") continue;
    EXPECT_TRUE(served.empty());
    for (const FindingIndex& index : edit.findings) served.insert(run.kernels[index.kernel].label);
  }
  EXPECT_THAT(served,
              testing::AllOf(Contains("through_struct"), Contains(HasSubstr("lambda in swap_pairs"))));
}

TEST_F(RecordedStructs, UnusedFieldsAndPaddingAreListed) {
  EXPECT_EQ(fields_text(*finding_in(run, "centres").type),
            "the kernel uses centre, but not range.low, range.high");
  EXPECT_EQ(fields_text(*finding_in(run, "padded").type), "the kernel uses time, energy; 4 bytes of padding");
}

TEST_F(RecordedStructs, OneAccessIsPromisedOnlyWithStepsThatGiveOne) {
  EXPECT_EQ(words(finding_in(run, "widths").advice).steps.size(), 1);
  for (const char* kernel : {"padded", "rolled", "field_by_field"}) {
    EXPECT_THAT(words(finding_in(run, kernel).advice).steps, Contains(HasSubstr("aligned::load"))) << kernel;
  }
  EXPECT_THAT(words(finding_in(run, "standard").advice).steps,
              Contains(HasSubstr("aligned::complex<double>")));
}

TEST_F(RecordedStructs, EachPatternHasItsCause) {
  const std::map<std::string, std::string> expected{
      {"centres", "partial-struct"},  {"field_by_field", "split-access"},
      {"padded", "under-aligned"},    {"rolled", "under-aligned"},
      {"shared_elements", "strided"}, {"tile<257>", "misaligned-base"},
      {"tile<512>", "strided"},       {"hashed", "scattered"}};
  for (const auto& [kernel, cause] : expected) EXPECT_EQ(finding_in(run, kernel).cause, cause) << kernel;
  EXPECT_THAT(words(finding_in(run, "tile<512>").advice).summary, HasSubstr("wider in x"));
  const auto report = report_of(recorded("structs"));
  EXPECT_EQ(kernel_in(report, "three_of_four").at("load").at("efficiency"), 100.0);
  for (const char* kernel : {"n_body", "ragged", "tile<256>", "three_of_four"})
    EXPECT_TRUE(kernel_in(report, kernel).at("findings").empty()) << kernel;
}

TEST_F(RecordedStructs, ALambdaIsNamedTypedAndPaired) {
  const Finding finding = finding_in(run, "lambda in swap_pairs (structs.cu:");
  EXPECT_EQ(finding.type->name, "Pair");
  EXPECT_EQ(finding.sites.at(0).source->line, line_of("// lambda"));
  const RunResult fixed = analyse(recorded("structs-fixed"));
  const auto pairs = compare(run, fixed).pairs;
  const auto pair = std::ranges::find_if(pairs, [](const KernelPair& each) { return each.after != nullptr; });
  ASSERT_NE(pair->before, nullptr);
  EXPECT_EQ(pair->before->global[AccessKind::load].efficiency, 50);
  EXPECT_EQ(pair->after->global[AccessKind::load].efficiency, finding.advice.changes.at(0).after);
}

TEST(RecordedSolver, FindingsRankByTimeSavedAndSayWhenThereIsNone) {
  const RunResult run = analyse(recorded("solver"));
  EXPECT_EQ(run.kernels.at(run.edits.at(0).findings.at(0).kernel).label, "drift");
  EXPECT_EQ(fields_text(*finding_in(run, "drift").type), "the kernel uses x, vx, but not y, z, vy, vz");
  EXPECT_THAT(
      words(finding_in(run, "rotate").advice.gain),
      HasSubstr("no speed-up is expected, because this kernel already runs at the memory's full bandwidth"));
  EXPECT_EQ(finding_in(run, "rotate").sites.size(), 2);
}

TEST(RecordedDemo, ThePredictedGainsCameTrue) {
  const RunResult plain = analyse(load_recording(TESTS_DIR "/../examples/demo/recorded/plain.json"));
  const RunResult fixed = analyse(load_recording(TESTS_DIR "/../examples/demo/recorded/aligned.json"));
  const auto pairs = compare(plain, fixed).pairs;
  ASSERT_EQ(pairs.size(), 3);
  for (const KernelPair& pair : pairs) {
    const Finding& finding = pair.before->findings.at(0);
    EXPECT_NEAR(*finding.advice.gain.speed_up / *pair.speed_up, 1, 0.25) << pair.before->label;
    EXPECT_EQ(finding.advice.changes.at(0).after, pair.after->global[AccessKind::load].efficiency)
        << pair.before->label;
  }
}

TEST(RecordedTorch, TheTransposedCopysStrideIsNamedAndNoTypeIsGuessed) {
  const Finding finding = finding_in(analyse(recorded("torch")), "elementwise_kernel");
  EXPECT_EQ(finding.cause, "strided");
  EXPECT_EQ(finding.step_bytes, 2048 * 4);
  EXPECT_FALSE(finding.type.has_value());
  EXPECT_FALSE(finding.sites.at(0).source.has_value());
}

}  // namespace
}  // namespace profiler_test
