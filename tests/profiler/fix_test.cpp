// The parts of `coalesce-report fix` that judge measured runs, which the model never reaches.

#include <gtest/gtest.h>

#include "fix/compile_commands.hpp"
#include "fix/workbench.hpp"
#include "report/fix_report.hpp"
#include "support/run_program.hpp"

namespace coalesce {
namespace {

using Verdict = Attempt::Verdict;
using Milliseconds = std::map<std::string, double>;

TEST(BuildLog, GivesEachCompiledFileWithItsFolderAndFlags) {
  const test_support::Scratch folder;
  test_support::write_file(folder / "my app.cu", "");
  const std::string here = folder.path();
  const auto database =
      database_from("make: Entering directory '" + here + "'\n" +
                    "echo nvcc absent.cu; ccache nvcc -DN='1 2' \\\n -c 'my app.cu' && true\n" +
                    "make: Leaving directory '" + here + "'\nnvcc 'my app.cu'\n");
  EXPECT_EQ(database, R"([{"arguments":["nvcc","-DN=1 2","-c","my app.cu"],"directory":")" + here +
                          R"(","file":"my app.cu"}])");
}

// The program is a shell script, which a test rewrites as an edit and a build would.
class FixWorkbench : public testing::Test {
 protected:
  void SetUp() override {
    test_support::write_file(script, "echo sum 7 in process $$");
    MeasuredBuild unedited = bench.first_profile();
    bench.learn_results(unedited);
  }

  void TearDown() override { unsetenv("FAKE_ERROR"); }

  std::string why_results_differ(const std::string& edited) {
    test_support::write_file(script, edited);
    const TriedBuild tried = bench.try_sources({}, [](bool) {});
    return tried.failure == Verdict::results_differ ? tried.reason : "they do not";
  }

  test_support::Scratch folder;
  std::string script = folder / "app.sh";
  FixOptions options{.build = "true", .runs = 2};
  Workbench bench{options,
                  {.command = {PROGRAMS_DIR "/fake_collector", "sh", script}, .engine = Engine::counters}};
};

TEST_F(FixWorkbench, ComparesTheStatusAndWhatAlwaysWasPrinted) {
  EXPECT_EQ(why_results_differ("echo sum 7 in process 1"), "they do not");
  EXPECT_TRUE(
      why_results_differ("echo sum 8 in process 1").starts_with("it prints 'sum 8 in process 1' in place"));
  EXPECT_EQ(why_results_differ("echo lost; exit 4"), "it exits with 4: lost");
  EXPECT_EQ(why_results_differ("kill -SEGV $$"), "it exits with 139");
}

TEST_F(FixWorkbench, NoticesAFaultThatTheProgramIgnores) {
  setenv("FAKE_ERROR", "CUDA_ERROR_MISALIGNED_ADDRESS", 1);
  EXPECT_EQ(why_results_differ("echo sum 7 in process 1"),
            "cuCtxSynchronize fails with CUDA_ERROR_MISALIGNED_ADDRESS");
}

// The source names the value that a kernel leaves in memory, and the one that it leaves without contraction.
TEST(FixRounding, IsAllowedOnlyIfTheBuildsAgreeWithoutFusedMultiplyAdds) {
  const test_support::Scratch folder;
  setenv("FAKE_MEMORY", (folder / "value").c_str(), 1);
  const FixOptions options{.build = "cd " + test_support::shell_word(folder.path()) +
                                    "; read fused unfused < source; case $NVCC_APPEND_FLAGS in"
                                    " *-fmad=false) echo $unfused;; *) echo $fused;; esac > value",
                           .runs = 2};
  Workbench bench(options, {.command = {"env", PROGRAMS_DIR "/fake_collector"}, .engine = Engine::counters});
  const std::string unedited = "1.5 1.5000001";
  test_support::write_file(folder / "source", unedited);
  bench.first_build(false);
  MeasuredBuild measured = bench.first_profile();
  bench.learn_results(measured);
  const auto try_source = [&](const std::string& edited) {
    const auto put_edits = [&](bool are_in) {
      test_support::write_file(folder / "source", are_in ? edited : unedited);
    };
    put_edits(true);
    return bench.try_sources({}, put_edits);
  };

  const TriedBuild contracted = try_source("1.5000002 1.5000001");
  EXPECT_EQ(contracted.reason, "");
  EXPECT_NE(contracted.measured.comparison.rounding, "");
  EXPECT_EQ(contracted.measured.comparison.evidence_for({"fake(float*)"}), VerifiedBy::memory);
  EXPECT_TRUE(bench.is_stale());
  EXPECT_TRUE(try_source("1.5000002 1.5000002").reason.ends_with("fused multiply-adds do not explain it"));
  EXPECT_EQ(try_source("1.6 1.5000001").failure, Verdict::results_differ);
  unsetenv("FAKE_MEMORY");
}

// A made-up program, whose edits add or save a known time in each kernel.
class FixSearch : public testing::Test {
 protected:
  void add_edit(const std::string& kernel, const Milliseconds& effect) {
    attempts.push_back({.advice = {.fix = common::Align{{{.type = "For_" + kernel}}}}, .kernels = {kernel}});
    effects.push_back(effect);
  }

  MeasuredBuild measure(const Selection& edits) const {
    MeasuredBuild measured;
    for (const auto& [label, time] : unedited)
      measured.run.kernels.push_back({.label = label, .launches = 10});
    for (const double error : {0.0, jitter, -jitter}) {
      auto& costs = measured.costs.emplace_back();
      for (auto [label, time] : unedited) {
        for (const std::size_t edit : edits)
          time += effects[edit].contains(label) ? effects[edit].at(label) : 0;
        costs[label] = time * (1 + error) / 1000;
      }
    }
    return measured;
  }

  std::vector<Verdict> verdicts() {
    const auto run = [&](Selection edits, const Selection& added) {
      edits.insert(edits.end(), added.begin(), added.end());
      builds.push_back(edits);
      if (breaks && std::ranges::count(edits, *breaks) > 0)
        return TriedBuild{Verdict::results_differ, "wrong"};
      return TriedBuild{.measured = measure(edits)};
    };
    search(attempts, measure({}), {run, [](std::size_t, std::size_t) { return false; }});
    std::vector<Verdict> found(attempts.size());
    std::ranges::transform(attempts, found.begin(), &Attempt::verdict);
    return found;
  }

  Milliseconds unedited{{"a", 4}, {"b", 4}, {"c", 2}};
  double jitter = 0.001;
  std::optional<std::size_t> breaks;
  std::vector<Attempt> attempts;
  std::vector<Milliseconds> effects;
  std::vector<Selection> builds;
};

TEST_F(FixSearch, EditsToDifferentKernelsShareOneBuild) {
  for (const char* kernel : {"a", "b", "c"}) add_edit(kernel, {{kernel, -1}});
  EXPECT_EQ(verdicts(), std::vector(3, Verdict::kept));
  EXPECT_EQ(builds.size(), 1);
}

TEST_F(FixSearch, WhatIsKeptIsMeasuredWithoutWhatIsNot) {
  add_edit("a", {{"a", -3}});
  add_edit("b", {{"b", -0.1}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::kept, Verdict::no_faster}));
  EXPECT_EQ(builds, (std::vector<Selection>{{0, 1}, {0}}));

  attempts[0].predicted_speed_up = 3;
  const FixOutcome outcome{.attempts = attempts, .total = CostChange{{0.1, 0.07}}, .runs = {3}, .builds = 4};
  const std::string text = fix_text(outcome, {}, "fixes.patch", 5);
  EXPECT_NE(text.find("40 ms -> 10 ms  4.00x (3.0x)       kept\n"), std::string::npos) << text;
  EXPECT_NE(text.find("40 ms -> 39 ms         1.03x  no faster\n"), std::string::npos) << text;
  EXPECT_NE(text.find("100 ms -> 70 ms         1.43x\n"), std::string::npos) << text;
}

TEST_F(FixSearch, ASecondChoiceIsPredictedWhatTheFirstLeft) {
  add_edit("a", {{"a", -2}});
  add_edit("b", {{"b", -3}});
  for (const char* kernel : {"a", "b"}) {
    add_edit(kernel, {{kernel, -1}});
    attempts.back().is_second_choice = true;
    attempts.back().predicted_speed_up = 4;
  }
  EXPECT_EQ(verdicts(), (std::vector{Verdict::kept, Verdict::kept, Verdict::kept, Verdict::superseded}));
  EXPECT_NEAR(attempts[2].predicted_speed_up.value(), 2, 0.01);
}

TEST(Step, ThatHangsIsStoppedWithWhatItStarted) {
  const StepResult step = run_step(through_shell("sleep 600 & echo $!; wait"), {}, 2.0);
  EXPECT_EQ(step.status, std::nullopt);
  EXPECT_EQ(kill(std::stoi(step.output), 0), -1);
}

TEST(Step, ThatEndsMayLeaveAServerRunning) {
  const StepResult step = run_step(through_shell("sleep 600 & echo $!"));
  EXPECT_EQ(kill(std::stoi(step.output), SIGKILL), 0);
}

TEST(FixReport, SaysWhatToAddForTheHeaders) {
  const Attempt attempt{.verdict = Verdict::refused, .left_out = {.lacks_headers = true}};
  const std::string text = fix_text({.attempts = {attempt}, .headers = "/opt/include"}, {}, "", 1);
  EXPECT_NE(text.find("Add -I/opt/include to the compiler's flags"), std::string::npos) << text;
}

TEST_F(FixSearch, AFasterKernelCannotHideASlowerOne) {
  add_edit("a", {{"a", -1}, {"c", 2}});
  add_edit("b", {{"b", -3}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::slower, Verdict::kept}));
  EXPECT_EQ(attempts[0].slowed_kernel, "c");
}

TEST_F(FixSearch, AGainWithinTheNoiseIsNone) {
  jitter = 0.06;
  add_edit("a", {{"a", -1}});
  EXPECT_EQ(verdicts(), std::vector{Verdict::no_faster});
  EXPECT_NEAR(attempts[0].run_noise, 0.019, 1e-3);
}

TEST_F(FixSearch, OnlyTheEditThatChangesTheResultsIsBlamed) {
  breaks = 1;
  for (const char* kernel : {"a", "b", "c"}) add_edit(kernel, {{kernel, -1}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::kept, Verdict::results_differ, Verdict::kept}));
}

TEST_F(FixSearch, ASecondChoiceIsTriedOnlyIfTheFirstDoesNotPay) {
  add_edit("a", {{"a", -1}});
  add_edit("b", {});
  for (const char* kernel : {"a", "b"}) {
    add_edit(kernel, {{kernel, -2}});
    attempts.back().is_second_choice = true;
  }
  EXPECT_EQ(verdicts(), (std::vector{Verdict::kept, Verdict::no_faster, Verdict::superseded, Verdict::kept}));
}

}  // namespace
}  // namespace coalesce
