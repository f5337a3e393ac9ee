// How `fix` builds and runs the program, and judges what a run leaves.
#include <gmock/gmock.h>

#include "common/files.hpp"
#include "fix/workbench.hpp"
#include "support/run_program.hpp"

namespace coalesce {
namespace {

using Verdict = Attempt::Verdict;

// The compilers are links to `true`, and to a shell that notes the flags that it was given.
class UsersBuild : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_symlink("/bin/sh", folder / "nvcc");
    std::filesystem::create_symlink("/bin/true", folder / "x86_64-linux-gnu-g++-12");
    test_support::write_file(folder / "my app.cu", "echo \"$NVCC_APPEND_FLAGS|$CPATH\" > app");
    test_support::write_file(folder / "host.cpp", "");
  }

  std::string in_folder(const std::string& command) const {
    return "cd " + test_support::shell_word(folder.path()) + "; unset CPATH; " + command;
  }
  std::string app() const { return common::read_bytes(folder / "app"); }

  test_support::Scratch folder;
};

TEST_F(UsersBuild, IsWatchedHoweverQuietAndEndsWithItsOwnFlags) {
  test_support::write_file(folder / "Makefile",
                           "app: my\\ app.cu host.o\n\t@./nvcc 'my app.cu' -DN='1 2'\n"
                           "host.o: host.cpp\n\t@./x86_64-linux-gnu-g++-12 -c host.cpp && touch host.o\n");
  run_step(
      through_shell(in_folder("make; touch -d '1 hour ago' *.cu *.cpp; touch -d '1 minute ago' host.o app")));
  const auto written = std::filesystem::last_write_time(folder / "my app.cu");
  UserBuild build(in_folder("make"));
  build.add_headers("/opt/include");
  ASSERT_EQ(build.run(UserBuild::Flags::for_profiling).text(), "\n");
  EXPECT_EQ(app(), "-lineinfo -g|/opt/include\n");
  ASSERT_EQ(build.commands().size(), 2);
  EXPECT_EQ(build.commands().begin()->words, (std::vector<std::string>{"./nvcc", "my app.cu", "-DN=1 2"}));
  EXPECT_EQ(build.commands().rbegin()->sources, std::vector<std::string>{"host.cpp"});
  EXPECT_EQ(build.tool(), BuildTool::make);
  EXPECT_TRUE(build.has_our_flags());

  run_step(through_shell(in_folder("touch -d '1 minute ago' host.o app")));
  const auto compiled = std::filesystem::last_write_time(folder / "host.o");
  build.add_headers("");
  build.run(UserBuild::Flags::users_own);
  EXPECT_EQ(app(), "|\n");
  EXPECT_EQ(std::filesystem::last_write_time(folder / "host.o"), compiled);
  EXPECT_EQ(std::filesystem::last_write_time(folder / "my app.cu"), written);
}

TEST_F(UsersBuild, IsForcedIfItsRuleNamesNoSource) {
  test_support::write_file(folder / "Makefile", "app:\n\t@./nvcc 'my app.cu'\n");
  UserBuild build(in_folder("make"));
  build.run(UserBuild::Flags::for_profiling);
  build.run(UserBuild::Flags::users_own);
  EXPECT_EQ(app(), "|\n");
  build.run(UserBuild::Flags::without_contraction);
  EXPECT_EQ(app(), "-lineinfo -g -fmad=false|\n");
}

TEST_F(UsersBuild, KeepsOurFlagsOutOfCMakesTrials) {
  UserBuild build(
      in_folder("mkdir -p CMakeFiles/id; cd CMakeFiles/id; ../../nvcc '../../my app.cu'; mv app ../.."));
  build.run(UserBuild::Flags::for_profiling);
  EXPECT_EQ(app(), "|\n");
  EXPECT_TRUE(build.commands().empty());
}

// The program is a shell script, which a test rewrites as an edit and a build would.
class FixWorkbench : public testing::Test {
 protected:
  void SetUp() override {
    test_support::write_file(script, "echo sum 7 in process $$");
    unedited = bench.first_profile();
    bench.learn_results(unedited);
  }

  void TearDown() override { unsetenv("FAKE_ERROR"); }

  std::string why_results_differ(const std::string& edited) {
    test_support::write_file(script, edited);
    const TriedBuild tried = bench.try_sources({unedited});
    return tried.failure == Verdict::results_differ ? tried.reason : "they do not";
  }

  test_support::Scratch folder;
  std::string script = folder / "app.sh";
  MeasuredBuild unedited;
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
  std::filesystem::create_symlink("/bin/sh", folder / "nvcc");
  const FixOptions options{.build = "cd " + test_support::shell_word(folder.path()) +
                                    "; ./nvcc -c 'read fused unfused < source; case $NVCC_APPEND_FLAGS in"
                                    " *-fmad=false) echo $unfused;; *) echo $fused;; esac > value'",
                           .runs = 2};
  Workbench bench(options, {.command = {"env", PROGRAMS_DIR "/fake_collector"}, .engine = Engine::counters});
  const std::string unedited = "1.5 1.5000001";
  test_support::write_file(folder / "source", unedited);
  bench.first_build();
  MeasuredBuild measured = bench.first_profile();
  bench.learn_results(measured);
  const auto try_source = [&](const std::string& edited, const KnownEdit& edit = {}) {
    const auto put_edits = [&](bool are_in) {
      test_support::write_file(folder / "source", are_in ? edited : unedited);
    };
    put_edits(true);
    bench.sources_changed();
    return bench.try_sources({measured, edit, Scrutiny::full, put_edits});
  };

  const TriedBuild contracted = try_source("1.5000002 1.5000001");
  EXPECT_EQ(contracted.reason, "");
  EXPECT_NE(contracted.measured.comparison.rounding, "");
  EXPECT_EQ(contracted.measured.comparison.evidence_for({"fake(float*)"}), VerifiedBy::memory);
  EXPECT_TRUE(bench.is_stale());
  EXPECT_TRUE(try_source("1.5000002 1.5000002").reason.ends_with("fused multiply-adds do not explain it"));
  EXPECT_EQ(try_source("1.6 1.5000001").failure, Verdict::results_differ);

  const KnownEdit reordering{.reorders_arithmetic = true, .reordering_kernels = {"fake"}};
  EXPECT_TRUE(try_source("1.5000002 1.5000002", reordering).measured.comparison.is_reordered);
  EXPECT_EQ(try_source("1.6 1.6", reordering).failure, Verdict::results_differ);
  unsetenv("FAKE_MEMORY");
}

TEST(FixSteps, GiveEachRunAllOfAPipe) {
  const common::Descriptor earlier(dup(STDIN_FILENO));
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], "12\n", 3), 3);
  dup2(ends[0], STDIN_FILENO);
  for (const int end : ends) close(end);
  keep_piped_input();
  for (int run = 0; run < 2; ++run) EXPECT_EQ(run_step({"cat"}, {}, std::nullopt).output, "12\n");
  dup2(earlier.get(), STDIN_FILENO);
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

}  // namespace
}  // namespace coalesce
