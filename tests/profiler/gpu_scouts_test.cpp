#include <sstream>

#include "profiler/profiled_run.hpp"
#include "support/need_gpu.hpp"

namespace profiler_test {
namespace {

using testing::HasSubstr;

class Scouts : public testing::Test {
 protected:
  void SetUp() override { ALIGNED_NEED_GPU(); }

  // The program prints what it prints alone, is blamed for nothing, and these kernels have figures and a
  // time.
  static Profiled expect_unnoticed(const std::string& scenario, const std::vector<std::string>& measured,
                                   const std::string& options = "") {
    const std::string command = program("scenarios") + " " + scenario;
    const auto alone = test_support::run(command);
    EXPECT_THAT(alone.out, HasSubstr("checksum"));
    Profiled run = profile(options + " " + command);
    EXPECT_EQ(run.out, alone.out) << run.err;
    EXPECT_THAT(run.report.at("failures"), testing::IsEmpty());
    for (const std::string& label : measured) {
      EXPECT_EQ(run.kernel(label).at("engine"), "addresses") << label << run.err;
      EXPECT_TRUE(run.kernel(label).at("seconds").is_number()) << label << run.err;
    }
    return run;
  }

  static nlohmann::json first_sample(const Profiled& run, const std::string& name) {
    for (const auto& kernel : run.report.at("recording").at("kernels")) {
      if (kernel.at("symbol").get<std::string>().find(name) != std::string::npos)
        return kernel.at("profiles").at(0);
    }
    return {};
  }
};

// These depend on times or on the counters, or take most of the memory.
using ScoutsAlone = Scouts;

TEST_F(ScoutsAlone, LongKernelsAreCutShortTimedAndCounted) {
  const Profiled run = expect_unnoticed("long-kernels", {"sweep_world", "relay", "waste_at_the_end"});
  for (const char* name : {"sweep_world", "relay", "stir_in_registers", "read_long_and_write"}) {
    EXPECT_THAT(first_sample(run, name).at("why_stopped").get<std::string>(), HasSubstr("deadline"));
    EXPECT_FALSE(first_sample(run, name).at("native").at("counts").is_null());
  }
  EXPECT_DOUBLE_EQ(run.kernel("sweep_world").at("store").at("efficiency").get<double>(), 50.0);
  EXPECT_TRUE(run.kernel("stir_in_registers").at("store").at("efficiency").is_null());
  EXPECT_DOUBLE_EQ(run.kernel("read_long_and_write").at("store").at("efficiency").get<double>(), 50.0);
  EXPECT_LT(run.kernel("waste_at_the_end").at("counted_share"), 0.1);
  EXPECT_NEAR(run.kernel("waste_at_the_end").at("load").at("efficiency").get<double>(), 400.0 / 11, 1);
}

TEST_F(ScoutsAlone, ALoopWithNoAccessIsHaltedEvenIfLaunchesBlock) {
  const Profiled run = expect_unnoticed("registers-only", {"stir_in_registers"}, "--sync");
  EXPECT_THAT(first_sample(run, "stir_in_registers").at("why_stopped").get<std::string>(),
              HasSubstr("deadline"));
  EXPECT_TRUE(run.kernel("stir_in_registers").at("store").at("efficiency").is_null());
  EXPECT_LT(run.kernel("stir_in_registers").at("counted_share"), 1);
}

TEST_F(Scouts, LaunchesStillBlockIfTheProgramAsks) {
  const Profiled run = profile(program("scenarios") + " launches-block", "CUDA_LAUNCH_BLOCKING=1");
  EXPECT_EQ(run.out, "unfinished 0, setting 1\n") << run.err;
}

TEST_F(ScoutsAlone, AKernelOnManagedMemoryKeepsItsPageFaults) {
  const std::string command = program("scenarios") + " managed-once";
  std::istringstream alone(test_support::run(command).out);
  const Profiled run = profile(command);
  int kernels = 0;
  std::string name;
  for (double microseconds = 0; alone >> name >> microseconds; ++kernels) {
    const double seconds = run.kernel(name).at("seconds");
    EXPECT_LT(1e6 * seconds, 4 * microseconds) << name;
    if (name != "given_gpu_pages") {
      EXPECT_GT(1e6 * seconds, microseconds / 4) << name;
    }
  }
  EXPECT_EQ(kernels, 4);
}

TEST_F(Scouts, AGateDoesNotVouchForKernelsInConditionalNodes) {
  const Profiled run = expect_unnoticed("graph-conditional", {"bump"}, "--fail-below 10");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.said(), HasSubstr("the coverage is unknown"));
}

TEST_F(ScoutsAlone, WarpsAndBlocksThatWaitForEachOtherAreStoppedTogether) {
  for (const char* options : {"", "--global-only"})
    expect_unnoticed("teams", {"hand_over", "step_together", "chain_blocks"}, options);
}

TEST_F(Scouts, EveryBlockIsCountedOnRequest) {
  const Profiled run = expect_unnoticed("graph-long", {"bump"}, "--all-blocks");
  EXPECT_EQ(run.kernel("bump").at("counted_share"), 1);
  EXPECT_EQ(run.kernel("bump").at("launches"), 20'000);
}

TEST_F(ScoutsAlone, KernelsThatPrintOrUseTheHeapAreMeasured) {
  expect_unnoticed("printf", {"speak"});
  const Profiled run = expect_unnoticed("heap", {"borrow_from_heap", "take_from_heap", "count_on_heap"});
  for (const char* name : {"borrow_from_heap", "take_from_heap", "count_on_heap"})
    EXPECT_EQ(first_sample(run, name).at("why_stopped"), "") << name;
}

TEST_F(Scouts, FollowGenericAccessesIntoEachSpace) {
  expect_unnoticed("mixed-spaces", {"mix_spaces"}, "-c all");
}
TEST_F(Scouts, DiscardNothing) { expect_unnoticed("discard", {"consume"}); }
TEST_F(Scouts, UndoNoOtherThreadsWrite) { expect_unnoticed("write-value", {"bump<51>", "bump<53>"}); }
TEST_F(Scouts, WriteNothingThatAThreadWatches) { expect_unnoticed("watched-counter", {"count_for_host"}); }
TEST_F(Scouts, MeasureAKernelThatOnlyLooksAsIfItWaits) {
  expect_unnoticed("busy-on-pinned", {"add_up_pinned"});
}
TEST_F(Scouts, MeasureGreenContexts) { expect_unnoticed("green", {"bump<51>", "bump<52>"}); }
TEST_F(ScoutsAlone, LeaveAnAutotunerItsChoice) { expect_unnoticed("autotune", {"add_one"}); }
TEST_F(Scouts, LetAGraphsHostFunctionWait) { expect_unnoticed("graph-locking", {"bump<51>"}); }
TEST_F(Scouts, LeaveBranchesThatWaitForEachOther) { expect_unnoticed("graph-swapping", {}); }

TEST_F(ScoutsAlone, GiveWayToTheProgramsMemory) {
  expect_unnoticed("planned-memory", {"bump<51>"});
  expect_unnoticed("allocation-beside", {"take_tickets"});
  EXPECT_TRUE(expect_unnoticed("tight-memory", {}).kernel("bump<52>").at("seconds").is_number());
}

TEST_F(ScoutsAlone, CountTheLocalMemoryOfVirtualCalls) {
  const Profiled run = expect_unnoticed("virtual-calls", {"trace_in_a_loop"});
  EXPECT_GT(run.kernel("trace_in_a_loop").at("local").at("sectors"), 0);
  EXPECT_GT(run.kernel("call_plainly_in_a_loop").at("local").at("sectors"), 0);
}

TEST_F(Scouts, UndoWritesThatTheArgumentsDoNotShow) {
  expect_unnoticed("unnamed-memory", {"change_unnamed_memory"});
}

}  // namespace
}  // namespace profiler_test
