#include <thread>

#include "collect/monitor/monitor_client.hpp"
#include "collect/monitor/monitor_server.hpp"
#include "profiler/scripted/cupti.hpp"
#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

// Serves collectors for as long as it lives.
class Monitor {
 public:
  Monitor(const coalesce::Listener& listener, std::vector<coalesce::Note>& notes) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    keeps_it_running_ = common::Descriptor(ends[1]);
    thread_ = std::jthread([&listener, &notes, input = common::Descriptor(ends[0])] {
      coalesce::serve_collectors(listener, input.get(),
                                 [&](const coalesce::Note& note) { notes.push_back(note); });
    });
  }

 private:
  std::jthread thread_;
  common::Descriptor keeps_it_running_;
};

class ScriptedMonitor : public testing::Test {
 protected:
  // Counts one launch on each of these GPUs, and returns the last one's counts.
  std::optional<coalesce::HardwareCounts> count_on(std::initializer_list<CUdevice> devices) {
    const Monitor monitor(listener, notes);
    std::optional<coalesce::HardwareCounts> counts;
    for (const CUdevice device : devices) {
      client.start(coalesce::uuid_of(device));
      counts = client.stop({1e-3, 1e-3});
      client.hang_up();
    }
    return counts;
  }

  Gpu gpu;
  Cupti cupti;
  test_support::Scratch session;
  coalesce::Listener listener{session.path()};
  coalesce::MonitorClient client{session.path()};
  std::vector<coalesce::Note> notes;
};

TEST_F(ScriptedMonitor, CountsOnTheGpuThatTheProgramUses) {
  gpu.devices = 3;
  EXPECT_EQ(count_on({2, 2}).value().dram_bytes, 64);
  EXPECT_THAT(cupti.sampled_devices, testing::ElementsAre(2));
  EXPECT_TRUE(notes.empty());
}

TEST_F(ScriptedMonitor, AMetricThatTheChipLacksIsUnknown) {
  cupti.lacks = "dram__";
  const coalesce::HardwareCounts counts = count_on({0}).value();
  EXPECT_FALSE(counts.dram_bytes);
  EXPECT_EQ(counts.l2_sectors, 64);
  EXPECT_THAT(notes.at(0).text, testing::HasSubstr("DRAM traffic was not counted"));
}

TEST_F(ScriptedMonitor, ALateRefusalIsSaidOnceAndGivesNoCounts) {
  cupti.refused_call = "cuptiPmSamplingStart";
  cupti.refusal = CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  EXPECT_FALSE(count_on({0, 0}));
  EXPECT_THAT(notes, testing::ElementsAre(
                         testing::Field(&coalesce::Note::kind, coalesce::NoteKind::counters_denied)));
}

TEST_F(ScriptedMonitor, TheBufferIsEmptiedWhileALongKernelRuns) {
  const Monitor monitor(listener, notes);
  client.start(coalesce::uuid_of(0));
  for (int waited = 0; cupti.decodes < 3 && waited < 10'000; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_GE(cupti.decodes, 3);
  EXPECT_EQ(client.stop({1, 1}).value().dram_bytes, 64);
}

TEST_F(ScriptedMonitor, AnOverflowCostsOnlyThatLaunchItsCounts) {
  cupti.overflowing_decode = 1;
  EXPECT_TRUE(count_on({0, 0}));
  EXPECT_TRUE(notes.empty());
  cupti.overflowing_decode = cupti.decodes + 1;
  EXPECT_FALSE(count_on({0}));
}

TEST_F(ScriptedMonitor, OrinsBandwidthIsNotTakenFromItsMemoryClock) {
  SCRIPT(coalesce::driver, cuDeviceGetAttribute, [](int* value, CUdevice_attribute which, CUdevice) {
    const std::map<CUdevice_attribute, int> agx_orin{{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8},
                                                     {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 7},
                                                     {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1'300'000},
                                                     {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 256}};
    *value = agx_orin.contains(which) ? agx_orin.at(which) : 1;
  });
  EXPECT_EQ(coalesce::describe_device(0).peak_dram_bytes_per_second, 204.8e9);
}

TEST_F(ScriptedMonitor, IsSaidToBeStartingUntilItHoldsTheCounters) {
  EXPECT_TRUE(client.is_starting());
  EXPECT_TRUE(count_on({0}));
  EXPECT_FALSE(client.is_starting());
}

TEST_F(ScriptedMonitor, SilenceIsNoGrant) {
  client.start(coalesce::uuid_of(0));
  EXPECT_FALSE(client.stop({1e-3, 1e-3}));
}

// The native launches that a recording keeps, after each launch of a kernel that takes these times.
std::vector<coalesce::NativeLaunch> natives_after(std::initializer_list<double> times,
                                                  unsigned footprint_mib) {
  AddressProgram program;
  const Cupti cupti;
  const coalesce::Listener listener(program.session.path());
  std::vector<coalesce::Note> notes;
  const Monitor monitor(listener, notes);
  listener.has_started();
  Kernel& kernel = program.kernel({.name = "k", .read_bytes = footprint_mib << 20U});
  unsigned* data = program.gpu.allocate();
  std::vector<coalesce::NativeLaunch> natives;
  for (const double seconds : times) {
    kernel.seconds = seconds;
    program.gpu.launch(kernel, data);
    natives.push_back(program.recorded().profiles.at(0).native.value());
  }
  EXPECT_EQ(kernel.patched_runs, 1);
  return natives;
}

TEST(ScriptedLaunch, ThatOnlyStreamsDoesNotCallAMonitorThatIsStarting) {
  AddressProgram program;
  const coalesce::Listener listener(program.session.path());
  program.gpu.launch(program.kernel({.name = "k", .read_bytes = 256U << 20U}), program.gpu.allocate());
  EXPECT_GT(program.recorded().profiles.at(0).native.value().seconds, 0);
  pollfd caller{listener.socket(), POLLIN};
  EXPECT_EQ(poll(&caller, 1, 0), 0);
}

TEST(ScriptedLaunch, DataThatFitsInL2IsCountedAgainOnceTheCachesHaveSettled) {
  const auto natives = natives_after({1e-3, 1e-3, 1e-3, 1e-3}, 16);
  EXPECT_TRUE(natives[2].is_repeat && !natives[2].is_settled);
  EXPECT_TRUE(natives[3].is_settled && !natives[3].is_repeat && natives[3].counts);
}

TEST(ScriptedLaunch, TheRepeatStandsForLargerDataAndBesideALaunchWithOtherWork) {
  EXPECT_TRUE(natives_after({1e-3, 1e-3, 1e-3, 1e-3}, 256).back().is_repeat);
  EXPECT_TRUE(natives_after({1e-3, 1e-3, 1e-3, 3e-3}, 16).back().is_repeat);
}

}  // namespace
}  // namespace scripted
