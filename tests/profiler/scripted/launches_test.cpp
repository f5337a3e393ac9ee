#include "collect/tracking/tracker.hpp"
#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

using coalesce::CodeTraits;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr CodeTraits polls{true, true, false, false, false};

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

TEST(ScriptedLaunch, AKernelThatWaitsIsLetGoAndHoldsUpNoOther) {
  AddressProgram program;
  program.gpu.call(COALESCE_CALL(cuStreamCreate), 0);
  Kernel& waiter = program.kernel({.name = "waiter", .waits_for_host = true}, polls);
  Kernel& helper = program.kernel({"helper"});
  unsigned* data = program.gpu.allocate();
  program.gpu.launch(waiter, data);
  program.gpu.launch(helper, data);
  EXPECT_THAT(program.recorded(1).unmeasured, Contains(HasSubstr("earlier work")));
  program.gpu.answer();
  EXPECT_TRUE(program.recorded().waits);
  EXPECT_THAT(program.recorded().profiles, IsEmpty());
  EXPECT_FALSE(program.gpu.is_patched);
  EXPECT_EQ(*data, 4);
}

TEST(ScriptedLaunch, AKernelOnPinnedMemoryThatOnlyLooksAsIfItWaitsIsTimed) {
  AddressProgram program;
  program.gpu.launch(program.kernel({"k"}, polls), program.gpu.allocate_pinned());
  EXPECT_FALSE(program.recorded().waits);
  EXPECT_GT(program.recorded().profiles.at(0).native.value().seconds, 0);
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
  EXPECT_EQ(program.gpu.launch(kernel, program.gpu.allocate()), CUDA_SUCCESS);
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

}  // namespace
}  // namespace scripted
