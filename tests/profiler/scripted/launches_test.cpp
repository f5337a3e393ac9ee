#include "collect/tracking/tracker.hpp"
#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

using coalesce::CodeTraits;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr CodeTraits polls{true, true, false, false, false};

TEST(ScriptedLaunch, ASingleLaunchIsPatchedUndoneAndTimed) {
  AddressProgram program;
  Kernel& kernel = program.kernel({"once", 5, 2e-4});
  unsigned* data = program.gpu.allocate();
  *data = 1;
  EXPECT_EQ(program.gpu.launch(kernel, data), CUDA_SUCCESS);
  EXPECT_EQ(*data, 8);
  EXPECT_EQ(std::tuple(kernel.patched_runs, kernel.native_runs, program.gpu.is_patched),
            std::tuple(1, 1, false));
  const coalesce::AccessProfile& profile = program.recorded().profiles.at(0);
  EXPECT_EQ(profile.global().at(0).offset, 0x40);
  EXPECT_EQ(profile.global().at(0).traffic.value().sectors, 8);
  EXPECT_NEAR(profile.native.value().seconds, 2e-4, 1e-7);
  EXPECT_TRUE(profile.native.value().is_repeat);
  EXPECT_EQ(program.recorded().launches, 1);
}

void expect_run_once_and_timed_next(Program& program, Kernel& kernel, unsigned* data) {
  program.gpu.launch(kernel, data);
  EXPECT_EQ(kernel.patched_runs + kernel.native_runs, 1);
  EXPECT_FALSE(program.recorded().profiles.at(0).native);
  program.gpu.launch(kernel, data);
  EXPECT_EQ(*data, 4);
  EXPECT_FALSE(program.recorded().profiles.at(0).native.value().is_repeat);
}

TEST(ScriptedLaunch, AWriteOutsideItsArgumentsIsNotRepeated) {
  AddressProgram program;
  unsigned* elsewhere = program.gpu.allocate();
  expect_run_once_and_timed_next(program, program.kernel({.name = "k", .also_increments = elsewhere}),
                                 program.gpu.allocate());
  EXPECT_EQ(*elsewhere, 2);
}

TEST(ScriptedLaunch, NorIsAWriteToPinnedMemory) {
  AddressProgram program;
  expect_run_once_and_timed_next(program, program.kernel({"k"}), program.gpu.allocate_pinned());
}

TEST(ScriptedLaunch, NorIsAWriteToMemoryThatAnotherProcessSees) {
  AddressProgram program;
  unsigned* data = program.gpu.allocate();
  program.gpu.call(COALESCE_CALL(cuIpcGetMemHandle),
                   cuIpcGetMemHandle_params{nullptr, reinterpret_cast<CUdeviceptr>(data)});
  expect_run_once_and_timed_next(program, program.kernel({"k"}), data);
}

TEST(ScriptedLaunch, NorIsCodeThatCouldNotBeRead) {
  AddressProgram program;
  expect_run_once_and_timed_next(program, program.kernel({"k"}, {}), program.gpu.allocate());
}

TEST(ScriptedLaunch, ALargeCopyIsFreedAndAFullGpuCostsOnlyTheRepeat) {
  constexpr std::size_t bytes = 9U << 20U;
  AddressProgram program;
  program.gpu.launch(program.kernel({"first"}), program.gpu.allocate(bytes));
  EXPECT_TRUE(program.recorded().profiles.at(0).native);
  EXPECT_EQ(program.gpu.collector_allocations, 1);
  calls.failing_name = "cuMemAlloc";
  unsigned* data = program.gpu.allocate(bytes);
  program.gpu.launch(program.kernel({"second"}), data);
  EXPECT_EQ(*data, 1);
  EXPECT_FALSE(program.recorded(1).profiles.at(0).native);
}

TEST(ScriptedLaunch, TimesAddUpToTheRunWhateverWasSampled) {
  AddressProgram program;
  Kernel& kernel = program.kernel({"k", 1, 3e-6});
  unsigned* data = program.gpu.allocate();
  program.gpu.launch(kernel, data, 1);
  kernel.seconds = 1e-3;
  for (int i = 0; i < 500; ++i) program.gpu.launch(kernel, data, 4096);
  double seconds = 0;
  for (const auto& group : program.recorded().groups)
    seconds += group.seconds * static_cast<double>(group.launches);
  EXPECT_NEAR(seconds, 0.5, 1e-3);
  EXPECT_EQ(program.recorded().launches, 501);
  EXPECT_EQ(program.recorded().profiles.at(1).launch.ordinal, 1);
}

TEST(ScriptedLaunch, MostLaunchesOfAShortKernelMakeNoDriverCall) {
  AddressProgram program;
  Kernel& kernel = program.kernel({"k", 1, 3e-6});
  unsigned* data = program.gpu.allocate();
  for (int i = 0; i < 50'000; ++i) program.gpu.launch(kernel, data);
  calls.reset();
  for (int i = 0; i < 10'000; ++i) program.gpu.launch(kernel, data);
  EXPECT_LT(calls.made.size(), 1500);
}

TEST(ScriptedLaunch, AKernelThatPollsPinnedMemoryIsLeftAlone) {
  AddressProgram program;
  Kernel& kernel = program.kernel({.name = "k", .waits_for_host = true}, polls);
  program.gpu.launch(kernel, program.gpu.allocate_pinned());
  program.gpu.answer();
  EXPECT_EQ(std::tuple(kernel.patched_runs, kernel.native_runs), std::tuple(0, 1));
  EXPECT_TRUE(program.recorded().waits);
}

TEST(ScriptedLaunch, AnyOtherWaitLetsTheThreadGoAndTheSampleEndsLater) {
  AddressProgram program;
  program.gpu.call(COALESCE_CALL(cuStreamCreate), 0);
  Kernel& waiter = program.kernel({.name = "waiter", .waits_for_host = true}, polls);
  Kernel& helper = program.kernel({"helper"});
  unsigned* data = program.gpu.allocate();
  program.gpu.launch(waiter, data);
  program.gpu.launch(helper, data);
  EXPECT_THAT(program.recorded(1).unmeasured, Contains(HasSubstr("earlier work")));
  program.gpu.answer();
  EXPECT_FALSE(program.recorded().profiles.at(0).native);
  EXPECT_FALSE(program.gpu.is_patched);
  EXPECT_EQ(*data, 4);
}

TEST(ScriptedLaunch, ACapturedLaunchIsNeitherCountedNorSampled) {
  AddressProgram program;
  Kernel& kernel = program.kernel({"k"});
  program.gpu.call(COALESCE_CALL(cuStreamBeginCapture_v2), 0);
  program.gpu.is_capturing = true;
  program.gpu.launch(kernel, program.gpu.allocate());
  EXPECT_THAT(calls.made, testing::Not(Contains("cuCtxRecordEvent")));
  EXPECT_EQ(program.recorded().launches, 0);
}

TEST(ScriptedLaunch, ARefusedLaunchIsAFailureAndNoLaunch) {
  AddressProgram program;
  Kernel& kernel = program.kernel({.name = "k", .refusal = CUDA_ERROR_INVALID_VALUE});
  EXPECT_EQ(program.gpu.launch(kernel, program.gpu.allocate()), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(program.recording().failures.at(0).kernel, "k");
  EXPECT_EQ(program.recorded().launches, 0);
  EXPECT_FALSE(program.gpu.is_patched);
}

TEST(ScriptedLaunch, AFaultNamesItsKernelOnceAndIsNotRepeated) {
  AddressProgram program;
  Kernel& kernel = program.kernel({.name = "k", .fault = CUDA_ERROR_ILLEGAL_ADDRESS});
  program.gpu.launch(kernel, program.gpu.allocate());
  EXPECT_EQ(program.gpu.synchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
  ASSERT_EQ(program.recording().failures.size(), 1);
  EXPECT_EQ(program.recording().failures[0].kernel, "k");
  EXPECT_EQ(kernel.native_runs, 0);
}

TEST(ScriptedLaunch, ALookUpThatFailsIsToldFromALoadThatDoes) {
  AddressProgram program;
  const auto fail_to_find = [&](const char* name) {
    program.gpu.call(COALESCE_CALL(cuModuleGetFunction), cuModuleGetFunction_params{nullptr, nullptr, name},
                     [] { return CUDA_ERROR_NOT_FOUND; });
  };
  coalesce::Tracker::on_runtime_look_up(true);
  fail_to_find("asked_about");
  coalesce::Tracker::on_runtime_look_up(false);
  fail_to_find("needed");
  ASSERT_EQ(program.recording().failures.size(), 2);
  EXPECT_TRUE(program.reader.failure_origin(0).was_look_up);
  EXPECT_FALSE(program.reader.failure_origin(1).was_look_up);
}

TEST(ScriptedLaunch, OnlyCubsOwnKernelsAreTrustedNotToWait) {
  AddressProgram program;
  program.gpu.launch(program.kernel({"_Z5serveIN3cub3TagEEvPi"}, polls), program.gpu.allocate_pinned());
  program.gpu.launch(program.kernel({"_ZN3cub4scanEPi"}, polls), program.gpu.allocate_pinned());
  EXPECT_THAT(program.recorded(0).profiles, IsEmpty());
  EXPECT_EQ(program.recorded(1).profiles.size(), 1);
}

TEST(ScriptedLaunch, NoFailedCallChangesTheResult) {
  fail_each_call([&](AddressProgram& program) {
    Kernel& kernel = program.kernel({"k"});
    unsigned* data = program.gpu.allocate();
    for (const unsigned expected : {1, 4}) {
      EXPECT_EQ(program.gpu.launch(kernel, data), CUDA_SUCCESS);
      EXPECT_EQ(*data, expected);
    }
  });
}

TEST(ScriptedLaunch, ALaunchThatWasUndoneAndCannotBeMadeAgainFails) {
  AddressProgram program;
  program.gpu.on_kernel = [](Kernel& kernel) { kernel.refusal = CUDA_ERROR_OUT_OF_MEMORY; };
  EXPECT_EQ(program.gpu.launch(program.kernel({"k"}), program.gpu.allocate()), CUDA_ERROR_OUT_OF_MEMORY);
}

}  // namespace
}  // namespace scripted
