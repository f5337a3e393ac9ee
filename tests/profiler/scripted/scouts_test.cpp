#include "collect/addresses/scout_plan.hpp"
#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(ScriptedScout, IsUndoneAndThenTheProgramsOwnLaunchIsTimed) {
  AddressProgram program;
  unsigned *data = program.gpu.allocate(), *elsewhere = program.gpu.allocate();
  Kernel& kernel = program.kernel({"once", 5, 2e-4, elsewhere});
  *data = 1;
  EXPECT_EQ(program.gpu.launch(kernel, data), CUDA_SUCCESS);
  EXPECT_EQ(std::tuple(*data, *elsewhere), std::tuple(8, 1));
  EXPECT_EQ(std::tuple(kernel.patched_runs, kernel.native_runs, program.gpu.is_patched),
            std::tuple(1, 1, false));
  const coalesce::AccessProfile& profile = program.recorded().profiles.at(0);
  EXPECT_EQ(profile.global().at(0).offset, store_offset);
  EXPECT_EQ(profile.global().at(0).traffic.value().sectors, 64 * 8 * 8);
  EXPECT_EQ(profile.counted_warps, 64 * 8);
  EXPECT_THAT(profile.unreached, IsEmpty());
  EXPECT_NEAR(profile.native.value().seconds, 2e-4, 1e-7);
  EXPECT_EQ(program.recorded().launches, 1);
}

TEST(ScriptedScout, OfALongLaunchCountsSomeBlocksAndListsWhatTheyMissed) {
  AddressProgram program;
  program.gpu.launch(program.kernel({.name = "k", .stores_per_warp = 10'000}), program.gpu.allocate(),
                     65'536);
  const coalesce::AccessProfile& profile = program.recorded().profiles.at(0);
  EXPECT_LT(profile.counted_warps, 1000);
  EXPECT_EQ(profile.global().at(0).traffic.value().requests, 10'000 * profile.counted_warps);
  EXPECT_EQ(profile.unreached.back().offset, last_offset);
  EXPECT_EQ(profile.why_stopped, "");
  EXPECT_LE(program.gpu.longest_scout_seconds, coalesce::scout_deadline_seconds);
}

TEST(ScriptedScout, CountsEveryBlockOnRequestButStaysUnderAWatchdog) {
  for (const bool has_watchdog : {false, true}) {
    AddressProgram program({.all_blocks = true});
    program.gpu.has_watchdog = has_watchdog;
    program.gpu.launch(program.kernel({.name = "k", .stores_per_warp = 10'000}), program.gpu.allocate(),
                       65'536);
    EXPECT_EQ(program.recorded().profiles.at(0).counted_warps, 8 * 65'536);
    EXPECT_EQ(program.gpu.longest_scout_seconds < 1, has_watchdog);
  }
}

TEST(ScriptedScout, ThatReachesItsDeadlineSaysSoAndTheLaunchIsStillTimed) {
  AddressProgram program;
  program.gpu.launch(program.kernel({.name = "k", .seconds = 2, .scout_seconds = 100}),
                     program.gpu.allocate());
  const coalesce::AccessProfile& profile = program.recorded().profiles.at(0);
  EXPECT_THAT(profile.why_stopped, HasSubstr("deadline"));
  EXPECT_FALSE(profile.footprint);
  EXPECT_NEAR(profile.native.value().seconds, 2, 1e-3);
}

TEST(ScriptedScout, ThatMeetsNoCallbackIsHaltedAndTheProgramGetsItsCodeBack) {
  AddressProgram program;
  unsigned* data = program.gpu.allocate();
  program.gpu.on_kernel = [&](Kernel&) {
    EXPECT_EQ(program.gpu.code.back().operation(), coalesce::Operation::store_global);
  };
  Kernel& kernel = program.kernel({.name = "k", .loops_unseen = true});
  program.gpu.launch(kernel, data);
  EXPECT_EQ(program.gpu.halts, 1);
  EXPECT_EQ(std::tuple(*data, kernel.native_runs), std::tuple(1, 1));
  EXPECT_THAT(program.recorded().profiles.at(0).why_stopped, HasSubstr("deadline"));
}

void expect_stop_before_write(Program& program, unsigned* data) {
  Kernel& kernel = program.kernel({"k"});
  program.gpu.launch(kernel, data);
  EXPECT_EQ(*data, 1);
  EXPECT_THAT(program.recorded().profiles.at(0).why_stopped, HasSubstr("could see"));
  EXPECT_TRUE(program.recorded().profiles.at(0).native);
}

TEST(ScriptedScout, StopsBeforePinnedMemory) {
  AddressProgram program;
  expect_stop_before_write(program, program.gpu.allocate_pinned());
}

TEST(ScriptedScout, StopsBeforeMemoryThatAnotherProcessSees) {
  for (const std::uint32_t id : {COALESCE_CALL(cuIpcGetMemHandle), COALESCE_CALL(cuMemPoolExportPointer)}) {
    AddressProgram program;
    unsigned* data = program.gpu.allocate();
    program.gpu.call(id, cuIpcGetMemHandle_params{nullptr, reinterpret_cast<CUdeviceptr>(data)});
    expect_stop_before_write(program, data);
  }
}

TEST(ScriptedScout, StopsBeforeAnyWriteInAContextThatServesRdma) {
  AddressProgram program;
  program.gpu.context_flags = CU_CTX_SYNC_MEMOPS;
  expect_stop_before_write(program, program.gpu.allocate());
}

TEST(ScriptedScout, StopsBeforeAnyWriteAfterACallThatIsNotKnown) {
  AddressProgram program;
  unsigned* data = program.gpu.allocate();
  program.gpu.call(CUPTI_DRIVER_TRACE_CBID_SIZE + 100, 0);
  expect_stop_before_write(program, data);
  EXPECT_THAT(program.recording().notes.at(0).text, HasSubstr("cuScripted"));
}

TEST(ScriptedScout, IsNotSentThroughAnInstructionThatIsNotKnown) {
  AddressProgram program;
  Kernel& kernel = program.kernel({.name = "k", .extra_instruction = never_seen});
  program.gpu.launch(kernel, program.gpu.allocate());
  EXPECT_EQ(kernel.patched_runs, 0);
  EXPECT_THAT(program.recorded().unmeasured, Contains(HasSubstr("not known to be harmless")));
  EXPECT_GT(program.recorded().groups.at(0).seconds, 0);
}

TEST(ScriptedScout, ThatCannotBeStoppedIsSentOnlyAfterALaunchThatWasShort) {
  for (const double seconds : {1e-4, 1.0}) {
    AddressProgram program;
    Kernel& kernel = program.kernel(
        {.name = "k", .seconds = seconds, .extra_instruction = warpgroup_arrive, .load = plain_load});
    unsigned* data = program.gpu.allocate();
    program.gpu.launch(kernel, data);
    EXPECT_THAT(program.recorded().unmeasured, testing::ElementsAre(HasSubstr("timed first")));
    EXPECT_EQ(kernel.patched_runs, 0);
    program.gpu.launch(kernel, data);
    EXPECT_EQ(kernel.patched_runs > 0, seconds < 1) << program.recorded().unmeasured.back();
  }
}

TEST(ScriptedScout, BorrowsALargerLogOnlyForItsSample) {
  AddressProgram program;
  program.gpu.free_bytes = 1U << 30U;
  program.gpu.launch(program.kernel({.name = "first", .log_sectors = 200'000}), program.gpu.allocate());
  EXPECT_EQ(program.recorded().profiles.at(0).why_stopped, "");
  EXPECT_EQ(program.gpu.collector_allocations, 1);
  calls.failing_name = "cuMemAlloc";
  unsigned* data = program.gpu.allocate();
  program.gpu.launch(program.kernel({.name = "second", .log_sectors = 200'000}), data);
  EXPECT_EQ(*data, 1);
  EXPECT_THAT(program.recorded(1).profiles.at(0).why_stopped, HasSubstr("more than could be put back"));
  EXPECT_THAT(program.recording().failures, IsEmpty());
}

TEST(ScriptedScout, GivesItsMemoryBackBeforeTheProgramNeedsIt) {
  AddressProgram program;
  program.gpu.launch(program.kernel({"first"}), program.gpu.allocate());
  const auto held_during = [&](std::size_t bytes) {
    CUdeviceptr address = 0;
    std::size_t held = 0;
    program.gpu.call(COALESCE_CALL(cuMemAlloc_v2), cuMemAlloc_v2_params{&address, bytes}, [&] {
      held = program.gpu.collector_allocations;
      return CUDA_SUCCESS;
    });
    return held;
  };
  EXPECT_EQ(held_during(1U << 30U), 1);
  EXPECT_EQ(held_during(program.gpu.free_bytes - (100U << 20U)), 0);
  program.gpu.free_bytes = 100U << 20U;
  program.gpu.launch(program.kernel({"second"}), program.gpu.allocate());
  EXPECT_EQ(program.recorded(1).profiles.size(), 1);
  EXPECT_EQ(program.gpu.collector_allocations, 0);
}

TEST(ScriptedScout, ThatTheDriverRefusesIsNotTheProgramsFailure) {
  AddressProgram program;
  Kernel& kernel = program.kernel({.name = "k", .refusal = CUDA_ERROR_OUT_OF_MEMORY});
  SCRIPT(coalesce::sanitizer, sanitizerUnpatchModule, [&](CUmodule) {
    program.gpu.is_patched = false;
    kernel.refusal = CUDA_SUCCESS;
  });
  EXPECT_EQ(program.gpu.launch(kernel, program.gpu.allocate()), CUDA_SUCCESS);
  EXPECT_THAT(program.recording().failures, IsEmpty());
  EXPECT_THAT(program.recorded().unmeasured, Contains(HasSubstr("its scout could not be launched")));
  EXPECT_GT(program.recorded().groups.at(0).seconds, 0);
}

TEST(ScriptedScout, ThatCannotBeUndoneFailsTheProgramsLaunch) {
  AddressProgram program;
  program.gpu.on_kernel = [](Kernel&) { calls.failing_name = "cuLaunchKernelEx"; };
  EXPECT_NE(program.gpu.launch(program.kernel({"k"}), program.gpu.allocate()), CUDA_SUCCESS);
  EXPECT_THAT(program.recording().notes.at(0).text, HasSubstr("could not be undone"));
}

TEST(ProgramTimers, LoseOnlyTheDelaysBetweenTheirTwoEvents) {
  coalesce::ProgramTimers timers;
  const auto event = [](std::uintptr_t number) { return reinterpret_cast<CUevent>(number); };
  const auto read = [&](float milliseconds, int start, int end) {
    timers.mend(milliseconds, event(start), event(end));
    return milliseconds;
  };
  timers.context_delayed(nullptr, 1);
  timers.recorded(event(1), nullptr, nullptr);
  timers.context_delayed(nullptr, 20e-3);
  timers.stream_delayed(nullptr, 1e-3);
  timers.stream_delayed(CU_STREAM_PER_THREAD, 1);
  timers.recorded(event(2), nullptr, nullptr);
  timers.context_delayed(nullptr, 1);
  EXPECT_FLOAT_EQ(read(25, 1, 2), 4);
  EXPECT_FLOAT_EQ(read(-25, 2, 1), -4);
  EXPECT_GT(read(20, 1, 2), 0);
  EXPECT_FLOAT_EQ(read(25, 1, 3), 25);
}

TEST(CallRoles, EachCallThatWritesMemoryWaitsForASample) {
  for (const std::uint32_t id :
       {COALESCE_CALL(cuStreamWriteValue32_v2), COALESCE_CALL(cuStreamWriteValue64_v2_ptsz),
        COALESCE_CALL(cuMemcpyHtoD_v2_ptds), COALESCE_CALL(cuMemSetAccess)})
    EXPECT_TRUE(coalesce::disturbs_a_sample(coalesce::role_of({id}))) << id;
}

TEST(CallRoles, ALaterDriversCallIsKnownOnlyByItsName) {
  const auto role_named = [](const char* name) { return coalesce::role_of({1U << 20U, name}); };
  EXPECT_EQ(role_named("cuDeviceGetSomething"), coalesce::CallRole::harmless);
  EXPECT_EQ(role_named("cuMemcpySomehowAsync_ptsz"), coalesce::CallRole::change_state);
  EXPECT_EQ(role_named("cuLaunchKernel_v9"), coalesce::CallRole::unknown);
  EXPECT_EQ(role_named("cuMemShareWithAll"), coalesce::CallRole::unknown);
}

}  // namespace
}  // namespace scripted
