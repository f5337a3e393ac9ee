#include "profiler/profiled_run.hpp"
#include "support/need_gpu.hpp"

namespace profiler_test {
namespace {

using test_support::shell_word;
using testing::HasSubstr;

// Profiles a shell script that has one sample to its name.
Profiled profile_script(const std::string& script, const std::string& options = "",
                        const std::string& before = "") {
  return profile(
      "--engine counters " + options + " " + program("fake_collector") + " sh -c " + shell_word(script),
      before);
}

TEST(Launcher, LeavesTheStreamsAndArgumentsToTheProgram) {
  const Profiled run = profile(
      "--engine counters " + program("fake_collector") + " sh -c 'cat; echo \"$@\"' sh -o show --help",
      "echo typed |");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "typed\n-o show --help\n");
  EXPECT_THAT(run.err, HasSubstr("fake"));
  EXPECT_EQ(run.kernel("fake").at("launches"), 5);
}

TEST(Launcher, TheProgramsStatusWinsAndIsNotACrash) {
  const Profiled run = profile_script("exit 42");
  EXPECT_EQ(run.status, 42);
  EXPECT_EQ(run.report.at("partial"), false);
}

TEST(Launcher, AKilledProgramGivesAPartialReport) {
  for (const auto& [signal, status] : {std::pair{"KILL", 137}, {"SEGV", 139}}) {
    const Profiled run = profile_script(std::string("kill -") + signal + " $$");
    EXPECT_EQ(run.status, status);
    EXPECT_THAT(run.err, HasSubstr("PARTIAL"));
    EXPECT_EQ(run.kernel("fake").at("load").at("efficiency"), 50.0);
  }
}

TEST(Launcher, PassesSignalsOnAndStillReports) {
  const Profiled run = profile_script(
      "trap 'echo caught; exit 9' TERM; (kill -TERM $PPID; true); while :; do sleep 0.05; done");
  EXPECT_EQ(run.status, 9);
  EXPECT_EQ(run.out, "caught\n");
  EXPECT_EQ(run.report.at("partial"), true);
}

TEST(Launcher, ASignalToTheWholeGroupArrivesOnce) {
  // ALRM shows that the launcher is ready. It is then stopped, so that a second USR1 could not merge with the
  // first, and it passes USR2 on last.
  const std::string script =
      "trap ready=1 ALRM; (kill -ALRM $PPID; true); until [ $ready ]; do sleep 0.05; done; "
      "trap 'echo caught' USR1; trap exit USR2; kill -STOP $PPID; (trap '' USR1; kill -USR1 0); "
      "kill -CONT $PPID; (kill -USR2 $PPID; true); while :; do sleep 0.05; done";
  const auto run = test_support::run("timeout 60 setsid -w " + coalesce_report() + " --engine counters " +
                                     program("fake_collector") + " sh -c " + shell_word(script));
  EXPECT_EQ(run.out, "caught\n");
}

TEST(Launcher, ASignalToEachProcessOfAJobArrivesOnce) {
  // As above, but one process at a time, as Slurm and systemd do it.
  const std::string script =
      "trap ready=1 ALRM; (kill -ALRM $PPID; true); until [ $ready ]; do sleep 0.05; done; "
      "trap 'echo caught' USR1; trap exit USR2; kill -STOP $PPID; "
      "(kill -USR1 $PPID $(cat /proc/$PPID/task/$PPID/children); true); "
      "kill -CONT $PPID; (kill -USR2 $PPID; true); while :; do sleep 0.05; done";
  EXPECT_EQ(profile_script(script).out, "caught\n");
}

TEST(Launcher, DurationEndsTheProgramUnlessToldNotTo) {
  const Profiled ended = profile_script("exec sleep 50", "--duration 1");
  EXPECT_EQ(ended.status, 0);
  EXPECT_TRUE(ended.report.at("exit_status").is_null());
  EXPECT_EQ(profile_script("sleep 1.5; exit 7", "--duration 1 --keep-running").status, 7);
}

TEST(Launcher, ShowsProgressOnlyOnATerminal) {
  const std::string command =
      coalesce_report() + " --engine counters " + program("fake_collector") + " sleep 6";
  const auto both = test_support::run(command + " & script -qec " + shell_word(command) + " /dev/null; wait");
  EXPECT_THAT(both.out, HasSubstr("1 kernels, 5 launches, 1 sampled"));
  EXPECT_THAT(both.err, testing::Not(HasSubstr("5 launches, 1 sampled")));
}

TEST(Launcher, NamesTheKernelWhoseSampleNeverEnded) {
  const Profiled run = profile_script("kill -KILL $$", "", "FAKE_STUCK=1");
  EXPECT_THAT(run.said(), HasSubstr("while stuck was being sampled"));
  EXPECT_TRUE(run.kernel("stuck").at("load").at("efficiency").is_null());
}

TEST(Launcher, DeniedCountersComeWithTheNextStep) {
  EXPECT_THAT(profile_script("true", "", "FAKE_DENIED=1").said(),
              HasSubstr("NVreg_RestrictProfilingToAdminUsers=0"));
}

TEST(Launcher, TheSessionIsPrivateAndRemoved) {
  const test_support::Scratch temporary;
  EXPECT_EQ(
      profile_script("stat -c %a \"$COALESCE_SESSION\"", "", "TMPDIR=" + shell_word(temporary.path())).out,
      "700\n");
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

TEST(Launcher, HasAStatusForEachWayOfNotStarting) {
  EXPECT_EQ(profile("./no-such-program").status, 127);
  EXPECT_EQ(profile(shell_word(TESTS_DIR "/inputs/patterns.tsv")).status, 126);
  for (const char* usage : {"", "-k '(' true", "-c 0 true", "--engine fast true", "--keep-running true"})
    EXPECT_EQ(profile(usage).status, 2) << usage;
}

TEST(Launcher, TheModelRefusesAnOptionThatItWouldIgnore) {
  const std::string command = "--engine model --block 256 " + program("patterns");
  const Profiled run = profile(command + " --fail-below=90");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.said(), HasSubstr("--fail-below comes after"));
  EXPECT_EQ(profile(command + " --size 1000 -").status, 0);
}

TEST(Launcher, TheModelHonoursOrRefusesEachOption) {
  const std::string command = " --engine model --block 256 " + program("patterns");
  EXPECT_THAT(profile(command).said(), HasSubstr("histogram"));
  EXPECT_THAT(profile("--exclude-kernel histogram" + command).said(), testing::Not(HasSubstr("histogram")));
  for (const char* option :
       {"-s 1", "-c 2", "--delay 1", "--duration 1", "--sync", "--profile-from-start off"}) {
    const Profiled run = profile(option + command);
    EXPECT_EQ(run.status, 2) << option;
    EXPECT_THAT(run.said(), HasSubstr("needs a run of the program")) << option;
  }
}

TEST(Launcher, AnOptionOfTheModelIsNotIgnoredInSilence) {
  EXPECT_THAT(profile_script("true", "--block 256").err, HasSubstr("--block is for the model"));
}

TEST(Launcher, NothingMeasuredIsNeverSuccess) {
  const Profiled run = profile("--engine addresses echo ran");
  EXPECT_EQ(run.status, 125);
  EXPECT_EQ(run.out, "ran\n");
  EXPECT_THAT(run.said(),
              testing::ContainsRegex(test_support::why_no_gpu().empty() ? "library was not loaded"
                                                                        : "No NVIDIA driver|no usable GPU"));
}

TEST(Launcher, WithoutAGpuTheModelStandsInAndSaysSo) {
  const Profiled run = profile(program("patterns"), "CUDA_VISIBLE_DEVICES=");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.said(), HasSubstr("predicted from its PTX, not measured"));
  EXPECT_EQ(run.kernel("conj_loose").at("engine"), "model");
  EXPECT_EQ(profile("echo ran", "CUDA_VISIBLE_DEVICES=").status, 125);
}

TEST(Launcher, ASourceOrSymbolsThatAreGoneCostThatDetailAlone) {
  const test_support::Scratch scratch;
  const std::string source = scratch / "größe test.cu";
  const std::string binary = shell_word(scratch / "mein programm");
  test_support::write_file(source,
                           "struct Z { double a, b; };\r\n__global__ void k(Z* z) { z[threadIdx.x] = {1, 2}; "
                           "}\r\nint main() {}\r\n");
  ASSERT_EQ(
      test_support::run(shell_word(NVCC) + " -g -lineinfo " + shell_word(source) + " -o " + binary).status,
      0);
  const auto after = [&](const std::string& change) {
    Profiled run = profile("--engine model --block 256 " + binary, change + ";");
    EXPECT_EQ(run.kernel("k").at("findings").at(0).at("line"), 2) << change;
    EXPECT_EQ(run.kernel("k").at("findings").at(0).at("type"), "Z") << change;
    return run.said();
  };
  EXPECT_THAT(after("true"),
              testing::AllOf(HasSubstr("z[threadIdx.x] = {1, 2}"), HasSubstr("größe test.cu:1")));
  EXPECT_THAT(after("strip " + binary), HasSubstr("Build with -g"));
  EXPECT_THAT(after("touch -d tomorrow " + shell_word(source)),
              testing::AllOf(HasSubstr("has changed"), testing::Not(HasSubstr("{1, 2}"))));
  EXPECT_THAT(after("rm " + shell_word(source)), HasSubstr("cannot be read"));
}

TEST(Model, StaticKernelsOfOneNameAreApart) {
  const Profiled run = profile("--engine model -k '^step$' --fail-below 80 " + program("like-launches"));
  EXPECT_EQ(run.status, 3) << run.err;
  EXPECT_EQ(run.kernel("step (namesake.cu)").at("store").at("efficiency"), 12.5);
  EXPECT_EQ(run.kernel("step (like_launches.cu)").at("store").at("efficiency"), 100.0);
}

}  // namespace
}  // namespace profiler_test
