// Which edits `fix` asks for, and which it keeps.
#include <gmock/gmock.h>

#include <regex>

#include "fix/original_lines.hpp"
#include "fix/rounds.hpp"
#include "fix/search.hpp"
#include "fixes/parts/guesses.hpp"
#include "report/fix_report.hpp"

namespace coalesce {
namespace {

using testing::HasSubstr;
using Verdict = Attempt::Verdict;
using Milliseconds = std::map<std::string, double>;

// A made-up program, whose edits add or save a known time in each kernel.
class FixSearch : public testing::Test {
 protected:
  void add_edit(const std::string& kernel, const Milliseconds& effect) {
    attempts.push_back(
        {.advice = {.fix = common::Align{{{.type = "For_" + kernel + std::to_string(attempts.size())}}}},
         .kernels = {kernel}});
    effects.push_back(effect);
  }

  MeasuredBuild measure(const Selection& edits, Scrutiny scrutiny = Scrutiny::full) const {
    Milliseconds times = unedited;
    for (const std::size_t edit : edits) {
      for (const auto& [label, time] : effects[edit]) times[label] += time;
    }
    std::erase_if(times, [](const auto& kernel) { return kernel.second == 0; });
    MeasuredBuild measured;
    for (const auto& [label, time] : times) measured.run.kernels.push_back({.label = label, .launches = 10});
    const bool has_own_errors = scrutiny == Scrutiny::full && !errors_in_full.empty();
    for (const double error : has_own_errors ? errors_in_full : std::vector{0.0, jitter, -jitter}) {
      measured.run_seconds.push_back(times.contains("allocating") ? 3 : 1);
      auto& costs = measured.costs.emplace_back();
      for (const auto& [label, time] : times) costs[label] = time * (1 + error) / 1000;
    }
    return measured;
  }

  std::vector<Verdict> verdicts(bool may_assume = false) {
    const auto run = [&](Selection edits, const Selection& added, Scrutiny scrutiny) {
      edits.insert(edits.end(), added.begin(), added.end());
      if (builds.empty() || builds.back() != edits) builds.push_back(edits);
      if (breaks && scrutiny == Scrutiny::full && std::ranges::count(edits, *breaks) > 0)
        return TriedBuild{Verdict::results_differ, "wrong"};
      return TriedBuild{.measured = measure(edits, scrutiny)};
    };
    search(
        attempts, measure({}),
        {run, [](std::size_t, std::size_t) { return false; },
         [&](std::size_t edit, const KernelResult& kernel) { return effects[edit].contains(kernel.label); },
         [&](const Attempt&, const Comparison&) { return evidence; }, may_assume});
    std::vector<Verdict> found(attempts.size());
    std::ranges::transform(attempts, found.begin(), &Attempt::verdict);
    return found;
  }

  // On one line.
  std::string report() const {
    return std::regex_replace(fix_text({.attempts = attempts}, {}, "", 5), std::regex("\\s+"), " ");
  }

  VerifiedBy evidence = VerifiedBy::memory;
  Milliseconds unedited{{"a", 4}, {"b", 4}, {"c", 2}};
  double jitter = 0.001;
  std::vector<double> errors_in_full;  // of each run, in place of the jitter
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

TEST_F(FixSearch, NothingIsTimedBesidePageFaultsThatAPrefetchEnds) {
  add_edit("a", {{"a", -1}});
  add_edit("a", {{"a", -2}});
  attempts[1].advice.fix = common::KeepOnDevice{};
  add_edit("b", {{"b", -1}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::superseded, Verdict::kept, Verdict::kept}));
  EXPECT_EQ(builds, (std::vector<Selection>{{1}, {1, 2}}));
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

TEST_F(FixSearch, KeepsTheFastestOfEachKernelsRivals) {
  for (const double saving : {1, 3, 2}) add_edit("a", {{"a", -saving}});
  for (const double saving : {2, 0}) add_edit("b", {{"b", -saving}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::superseded, Verdict::kept, Verdict::superseded, Verdict::kept,
                                     Verdict::no_faster}));
  EXPECT_EQ(builds, (std::vector<Selection>{{2}, {1, 4}, {0, 3}, {1, 3}}));
  EXPECT_THAT(report(),
              testing::ContainsRegex("For_a1: kept.* in its place: .*For_a0 .1.33x.; .*For_a2 .2.00x.. 2. "));
}

TEST_F(FixSearch, FirstChoicesThatWinAreBuiltOnce) {
  for (const double saving : {3, 1}) add_edit("a", {{"a", -saving}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::kept, Verdict::superseded}));
  EXPECT_EQ(builds, (std::vector<Selection>{{1}, {0}}));
}

TEST_F(FixSearch, TheRunnerUpTakesThePlaceOfAWinnerThatChangesTheResults) {
  breaks = 0;
  for (const double saving : {3, 1}) add_edit("a", {{"a", -saving}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::results_differ, Verdict::kept}));
}

TEST_F(FixSearch, AGuessedBlockIsBuiltOnlyIfTheAdvisedEditFails) {
  for (const double saving : {3, 1}) add_edit("a", {{"a", -saving}});
  attempts[1].advice.fix = common::WidenBlock();
  attempts[1].standing = Attempt::Standing::guessed;
  const std::vector<Attempt> untried = attempts;
  EXPECT_EQ(verdicts(), (std::vector{Verdict::kept, Verdict::superseded}));
  EXPECT_EQ(builds, (std::vector<Selection>{{0}}));
  attempts = untried;
  breaks = 0;
  EXPECT_EQ(verdicts(), (std::vector{Verdict::results_differ, Verdict::kept}));
}

TEST_F(FixSearch, AnEditForEachKernelCanBeatOneForBoth) {
  add_edit("a", {{"a", -2}, {"b", -2}});
  add_edit("a", {{"a", -3}});
  add_edit("b", {{"b", -3}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::superseded, Verdict::kept, Verdict::kept}));
}

TEST_F(FixSearch, AnEditPaysForTheKernelsThatItAdds) {
  add_edit("a", {{"a", -3}, {"transpose", 4}});
  add_edit("b", {{"b", -4}, {"b_by_four", 1}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::slower, Verdict::kept}));
  EXPECT_NEAR(attempts[1].cost.value().after, 0.01, 1e-4);
}

TEST_F(FixSearch, FasterKernelsDoNotExcuseASlowerProgram) {
  add_edit("a", {{"a", -3}, {"allocating", 1}});
  add_edit("b", {{"b", -3}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::slower, Verdict::kept}));
  EXPECT_THAT(report(), HasSubstr("its work on the host slows the program"));
}

TEST_F(FixSearch, AKernelThatVanishesIsNoGain) {
  add_edit("a", {{"a", -4}});
  EXPECT_EQ(verdicts(), std::vector{Verdict::untimed});
}

TEST_F(FixSearch, AnAssumedEditIsTimedAndMadeOnlyOnRequest) {
  for (const double saving : {3, 2, 1}) add_edit("a", {{"a", -saving}});
  attempts[0].assumptions = attempts[2].assumptions = {"'in' and 'out' never overlap"};
  const std::vector<Attempt> untried = attempts;
  EXPECT_EQ(verdicts(), (std::vector{Verdict::assumed, Verdict::kept, Verdict::superseded}));
  EXPECT_THAT(
      report(),
      HasSubstr("4.00x as timed, but made only with --assume It assumes that 'in' and 'out' never overlap."));
  attempts = untried;
  EXPECT_EQ(verdicts(true), (std::vector{Verdict::kept, Verdict::superseded, Verdict::superseded}));
}

TEST_F(FixSearch, WithoutAComparisonOnlyAProvedAndExactEditIsKept) {
  evidence = VerifiedBy::exit_status;
  for (const char* kernel : {"a", "b", "c"}) add_edit(kernel, {{kernel, -1}});
  attempts[0].reorders_arithmetic = true;
  attempts[1].assumptions = {"it holds"};
  EXPECT_EQ(verdicts(true), (std::vector{Verdict::unconfirmed, Verdict::unconfirmed, Verdict::kept}));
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

TEST_F(FixSearch, AGainThatAGlanceCannotTellFromNoiseIsTimedInFull) {
  errors_in_full = {0, 0.001, -0.001};
  jitter = 0.06;
  for (const double saving : {0, 1}) add_edit("a", {{"a", -saving}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::no_faster, Verdict::kept}));
}

TEST_F(FixSearch, RunsThatAnotherProcessSlowedHideNoGainAndMakeNone) {
  errors_in_full = {0.9, 0, 0.5, 0.01, 0.004, 1.3, 0.02, 0.3, 0.012, 0.7};
  add_edit("a", {{"a", -1}});
  add_edit("b", {{"b", -0.02}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::kept, Verdict::no_faster}));
}

TEST_F(FixSearch, SmallGainsOfSeveralKernelsAddUp) {
  add_edit("a", {{"a", -0.15}});
  add_edit("b", {{"b", -0.15}});
  add_edit("c", {{"c", -0.02}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::kept, Verdict::kept, Verdict::no_faster}));
}

TEST_F(FixSearch, OnlyTheEditThatChangesTheResultsIsBlamed) {
  breaks = 1;
  for (const char* kernel : {"a", "b", "c"}) add_edit(kernel, {{kernel, -1}});
  EXPECT_EQ(verdicts(), (std::vector{Verdict::kept, Verdict::results_differ, Verdict::kept}));
}

TEST(FixTimes, LeaveOutAnInterruptionButNotASlowFirstLaunch) {
  const auto seconds_with = [](std::uint64_t slow_launches) {
    Recording timed;
    timed.kernels = {{.symbol = "k", .launches = 1000}};
    timed.kernels[0].groups = {{.launches = 1000 - slow_launches, .timed = 50, .seconds = 1e-5, .family = 0},
                               {.launches = slow_launches, .timed = 1, .seconds = 2e-3, .family = 0}};
    MeasuredBuild measured;
    measured.add_times(timed, 1);
    return measured.totals_of(measured.kernels()).front();
  };
  EXPECT_NEAR(seconds_with(30), 0.01, 1e-6);
  EXPECT_NEAR(seconds_with(1), 0.01199, 1e-6);
}

TEST(FixTimes, AreBorrowedForARunThatLostOne) {
  const auto run_with = [](std::uint64_t timed) {
    Recording run{.exit_status = 0};
    run.kernels = {{.symbol = "k", .launches = 1}};
    run.kernels[0].groups = {{.launches = 1, .timed = timed, .seconds = 1e-3 * static_cast<double>(timed)}};
    return run;
  };
  for (const bool is_profile : {false, true}) {
    MeasuredBuild measured;
    measured.add_times(run_with(0), 1);
    EXPECT_TRUE(measured.needs_profile());
    is_profile ? measured.take_profile(run_with(1)) : measured.add_times(run_with(1), 1);
    EXPECT_DOUBLE_EQ(measured.totals_of(measured.kernels()).front(), 1e-3);
  }
}

TEST(FixGuesses, AreEveryKindThatCouldServeAWastefulFinding) {
  Finding finding{.cause = "strided", .step_bytes = 4096, .waste_share = 0.5};
  finding.advice.fix = common::ThroughTile{{{{"a.cu", 3}}}};
  finding.sites = {{.kinds = {AccessKind::load}}};
  finding.call.block = {16, 16, 1};
  const auto kinds = [&] {
    std::multiset<std::string_view> found;
    for (const Advice& guess : guesses_for({&finding, 1})) found.insert(common::kind_of(guess.fix));
    return found;
  };
  EXPECT_THAT(kinds(), testing::IsSupersetOf({"swap-x-and-y", "follow-contiguous", "warp-per-row",
                                              "interleave", "transposed-copy"}));
  finding.sites = {{.kinds = {AccessKind::store}}};
  finding.call.block = {256, 1, 1};
  EXPECT_THAT(kinds(),
              testing::ElementsAre("follow-contiguous", "hold-in-registers", "interleave", "warp-per-row"));
  finding.waste_share = 0.01;
  EXPECT_THAT(kinds(), testing::IsEmpty());
  finding.cause = "scattered";
  finding.sites = {{.kinds = {AccessKind::atomic}}};
  EXPECT_THAT(kinds(), testing::ElementsAre("reduce-in-block", "reduce-in-warp"));
}

std::vector<Advice> guesses_at(Dim3 grid, Dim3 block, const KernelResult& result = {}) {
  AccessProfile profile{.launch = {.grid = grid, .block = block}};
  profile.global() = {{.source = {{"a.cu", 3}}}};
  Recording recording;
  recording.kernels = {{.profiles = {profile}}};
  recording.devices = {{.multiprocessors = 132}};
  return launch_guesses_for(result, recording);
}

TEST(FixGuesses, OfferOtherBlocksToAwkwardLaunchesAndCostlyKernels) {
  KernelResult result;
  const auto blocks_for = [&](Dim3 grid, Dim3 block) {
    std::vector<Dim3> blocks;
    for (const Advice& guess : guesses_at(grid, block, result)) {
      const auto& wanted = std::get<common::WidenBlock>(guess.fix);
      blocks.push_back({wanted.block_x, wanted.block_y});
    }
    return blocks;
  };
  EXPECT_THAT(blocks_for({4096}, {256}), testing::IsEmpty());
  EXPECT_THAT(blocks_for({1000}, {32}), testing::IsEmpty());
  EXPECT_THAT(blocks_for({100000}, {32}), testing::ElementsAre(Dim3{256}));
  EXPECT_THAT(blocks_for({4}, {1024}), testing::ElementsAre(Dim3{32}));
  EXPECT_THAT(blocks_for({64, 64}, {16, 16}), testing::ElementsAre(Dim3{32, 8}));
  result.time_share = 0.5;
  EXPECT_THAT(blocks_for({4096}, {256}), testing::ElementsAre(Dim3{64}));
  EXPECT_THAT(blocks_for({500, 500}, {1}), testing::ElementsAre(Dim3{32, 8}, Dim3{128, 2}));
  EXPECT_THAT(blocks_for({1}, {1024}), testing::ElementsAre(Dim3{32}, Dim3{2}));
  EXPECT_THAT(blocks_for({40, 40}, {24, 24}), testing::ElementsAre(Dim3{32, 8}, Dim3{128, 2}, Dim3{24, 4}));
  result.dram_share = 0.9;
  EXPECT_THAT(blocks_for({4096}, {256}), testing::IsEmpty());
}

TEST(FixGuesses, OfferMoreThreadsToALaunchThatHasFew) {
  const auto kinds_for = [](Dim3 grid) {
    std::vector<std::string_view> kinds;
    for (const Advice& guess : guesses_at(grid, {128}, {.seconds = 1e-3}))
      kinds.push_back(common::kind_of(guess.fix));
    return kinds;
  };
  EXPECT_THAT(kinds_for({200}), testing::ElementsAre("spread-loop", "warp-per-row"));
  EXPECT_THAT(kinds_for({2000}), testing::IsEmpty());
}

TEST(FixRounds, AskAgainOnlyWhereSomethingHasChanged) {
  const auto attempt = [](Fix fix, const char* kernel, Verdict verdict = Verdict::pending) {
    return Attempt{.advice = {std::move(fix)}, .kernels = {kernel}, .verdict = verdict};
  };
  std::vector earlier{attempt(common::SwapXAndY(), "a", Verdict::kept),
                      attempt(common::WarpPerRow(), "a", Verdict::refused),
                      attempt(common::WarpPerRow(), "b", Verdict::refused),
                      attempt(common::WarpPerRow(), "c", Verdict::too_small)};
  std::vector asked{attempt(common::SwapXAndY(), "a"), attempt(common::WarpPerRow(), "a"),
                    attempt(common::WarpPerRow(), "b"), attempt(common::WarpPerRow(), "c")};
  carry_over(earlier, asked, {"a"}, 1);
  const auto is = [](std::string_view kind, const char* kernel) {
    return testing::Truly([=](const Attempt& each) {
      return common::kind_of(each.advice.fix) == kind && each.kernels.contains(kernel);
    });
  };
  EXPECT_THAT(earlier, testing::ElementsAre(is("swap-x-and-y", "a"), is("warp-per-row", "b")));
  EXPECT_THAT(asked, testing::ElementsAre(is("warp-per-row", "a"), is("warp-per-row", "c")));
}

TEST(FixRounds, NameTheLinesOfTheUsersOwnText) {
  OriginalLines lines;
  lines.follow({{"/p/a.cu", 0, 0, "new\n"}, {"/p/a.cu", 2, 4, ""}},
               [](const std::string&) { return "a\nb\nc\nd\n"; });
  lines.follow({{"/p/a.cu", 0, 0, "x\ny\n"}}, [](const std::string&) { return "new\na\nd\n"; });
  Attempt attempt{.advice = {common::WarpPerRow{{{{"/p/a.cu", 4}, {"/p/a.cu", 5}, {"/p/b.cu", 5}}}}},
                  .verdict = Verdict::refused,
                  .reason = "the loop (/p/a.cu:5) carries a value"};
  lines.renumber(attempt);
  EXPECT_EQ(common::accesses_of(attempt.advice.fix),
            (std::vector<common::SourceLine>{{"/p/a.cu", 1}, {"/p/a.cu", 4}, {"/p/b.cu", 5}}));
  EXPECT_EQ(attempt.reason, "the loop (/p/a.cu:4) carries a value");
}

}  // namespace
}  // namespace coalesce
