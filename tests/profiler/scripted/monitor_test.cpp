#include <thread>

#include "collect/monitor/monitor_client.hpp"
#include "collect/monitor/monitor_server.hpp"
#include "profiler/scripted/cupti.hpp"
#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

class ScriptedMonitor : public testing::Test {
 protected:
  // Counts one launch on each of these GPUs, and returns the last one's counts.
  std::optional<coalesce::HardwareCounts> count_on(std::initializer_list<CUdevice> devices) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    const common::Descriptor input(ends[0]);
    const std::jthread monitor([&] {
      coalesce::serve_collectors(listener, input.get(),
                                 [&](const coalesce::Note& note) { notes.push_back(note); });
    });
    const common::Descriptor keeps_it_running(ends[1]);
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
  common::Descriptor listener = coalesce::listen_in(session.path());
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
}

TEST_F(ScriptedMonitor, ALateRefusalIsSaidOnceAndGivesNoCounts) {
  cupti.refused_call = "cuptiPmSamplingStart";
  cupti.refusal = CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  EXPECT_FALSE(count_on({0, 0}));
  EXPECT_THAT(notes, testing::ElementsAre(
                         testing::Field(&coalesce::Note::kind, coalesce::NoteKind::counters_denied)));
}

TEST_F(ScriptedMonitor, SilenceIsNoGrant) {
  client.start(coalesce::uuid_of(0));
  EXPECT_FALSE(client.stop({1e-3, 1e-3}));
}

}  // namespace
}  // namespace scripted
