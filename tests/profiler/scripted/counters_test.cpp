#include "collect/counters/counter_sampler.hpp"
#include "collect/tracking/tracker.hpp"
#include "profiler/scripted/cupti.hpp"
#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

using coalesce::NoteKind;

class ScriptedCounters : public testing::Test, public Program {
 protected:
  void SetUp() override {
    // The sampler's threads last as long as the process, and so must all that they use.
    struct Engine {
      std::shared_ptr<coalesce::Collection> shared;
      coalesce::CounterSampler sampler{shared->journal, shared->activity};
      coalesce::Tracker tracker{*shared, sampler};
    };
    static auto* const engines = new std::list<std::unique_ptr<Engine>>;
    Engine& engine = *engines->emplace_back(new Engine{collection});
    gpu.on_call = [&](const coalesce::DriverCall& call) { engine.tracker.on_call(call); };
    gpu.on_context_ending = [&] { engine.tracker.on_context_ending(gpu.context()); };
    gpu.on_kernel = [&](Kernel&) { replays += cupti.is_counting ? cupti.passes - 1 : 0; };
    sampler = &engine.sampler;
    data = gpu.allocate();
  }

  void TearDown() override {
    sampler->finish_warming_up();
    gpu.end_context();
    const std::string locks = "/coalesce-report-" + std::to_string(getuid()) + "-" + coalesce::uuid_of(0);
    for (const char* role : {".held", ".wanted"})
      std::filesystem::remove(coalesce::shared_lock_folder + locks + role);
  }

  void launch_twice(Kernel& launched) {
    sampler->warm_up();
    for (int i = 0; i < 2; ++i) EXPECT_EQ(gpu.launch(launched, data), CUDA_SUCCESS);
    EXPECT_EQ(*data, 4);
  }

  void expect_passes_from_two_launches(Kernel& launched) {
    launch_twice(launched);
    gpu.synchronize();
    gpu.launch(launched, data);
    EXPECT_EQ(replays, 0);
    EXPECT_EQ(recorded().counters.at(0).global[coalesce::AccessKind::load].bytes, 32);
    EXPECT_EQ(recorded().counters.at(0).dram_bytes, 32);
  }

  coalesce::Note refusal() {
    cupti.refused_call = "cuptiRangeProfilerEnable";
    launch_twice(kernel({"k"}));
    EXPECT_TRUE(recorded().counters.empty());
    EXPECT_GT(recorded().groups.at(0).seconds, 0);
    return recording().notes.at(0);
  }

  Cupti cupti;
  coalesce::CounterSampler* sampler = nullptr;
  unsigned* data = nullptr;
  int replays = 0;
};

TEST_F(ScriptedCounters, ReplayOnlyWhileAllMemoryIsPrivate) {
  launch_twice(kernel({"k"}));
  EXPECT_EQ(replays, 1);
  EXPECT_EQ(recorded().counters.at(0).dram_bytes, 32);
}

TEST_F(ScriptedCounters, NoReplayBesidePinnedMemoryThatNoKernelTouches) {
  gpu.allocate_pinned();
  expect_passes_from_two_launches(kernel({"k"}));
}

TEST_F(ScriptedCounters, NoReplayOfAKernelThatPrints) {
  expect_passes_from_two_launches(kernel({"k"}, {false, false, true, false, false}));
}

TEST_F(ScriptedCounters, NoReplayOnAFullGpu) {
  gpu.free_bytes = 1U << 30U;
  expect_passes_from_two_launches(kernel({"k"}));
}

TEST_F(ScriptedCounters, Cupti12ReplaysUnderADriverOfItsOwnAge) {
  cupti.version = 28;
  gpu.driver_version = 12090;
  launch_twice(kernel({"k"}));
  EXPECT_EQ(replays, 1);
  EXPECT_TRUE(recording().notes.empty());
}

TEST_F(ScriptedCounters, Cupti12StillCountsAccessesUnderANewerDriver) {
  cupti.version = 28;
  cupti.sees_launches = false;
  launch_twice(kernel({"k"}));
  EXPECT_EQ(replays, 0);
  EXPECT_EQ(recorded().counters.at(0).global[coalesce::AccessKind::load].bytes, 32);
  EXPECT_FALSE(recorded().counters.at(0).has_dram);
  EXPECT_GT(recorded().groups.at(0).seconds, 0);
  EXPECT_THAT(recording().notes.at(0).text, testing::HasSubstr("CUPTI 12 cannot replay"));
}

TEST_F(ScriptedCounters, AKernelThatMayWaitIsNotHeld) {
  launch_twice(kernel({"k"}, {}));
  EXPECT_THAT(recorded().unmeasured, testing::Contains(testing::HasSubstr("may poll a flag")));
}

TEST_F(ScriptedCounters, AChipWithoutADramCounterHasNoDramFigure) {
  cupti.lacks = "dram__";
  launch_twice(kernel({"k"}));
  EXPECT_FALSE(recorded().counters.at(0).has_dram);
  EXPECT_GT(recorded().counters.at(0).seconds, 0);
}

TEST_F(ScriptedCounters, NorHasOneThatGivesNotANumber) {
  cupti.not_a_number = "dram__";
  launch_twice(kernel({"k"}));
  EXPECT_FALSE(recorded().counters.at(0).has_dram);
}

TEST_F(ScriptedCounters, ADenialIsNamed) {
  cupti.refusal = CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  EXPECT_EQ(refusal().kind, NoteKind::counters_denied);
}

TEST_F(ScriptedCounters, AMigInstanceIsNamed) {
  gpu.name = "NVIDIA H100 MIG 1g.10gb";
  EXPECT_THAT(refusal().text, testing::HasSubstr("MIG instance"));
}

TEST_F(ScriptedCounters, EachOtherKindOfMachineHasItsCause) {
  using Support = CUpti_Profiler_DeviceSupported_Params;
  for (const auto& [obstacle, cause] : {std::pair{&Support::vGpu, "vGPU"},
                                        {&Support::wsl, "WSL"},
                                        {&Support::confidentialCompute, "confidential computing"}}) {
    cupti.obstacle = obstacle;
    EXPECT_THAT(coalesce::explain({CUPTI_ERROR_NOT_SUPPORTED, "call"}, 0).text, testing::HasSubstr(cause));
  }
}

}  // namespace
}  // namespace scripted
