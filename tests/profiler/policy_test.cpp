#include <gmock/gmock.h>

#include <thread>

#include "collect/policy/counter_lease.hpp"
#include "collect/policy/launch_gate.hpp"
#include "collect/policy/program_memory.hpp"
#include "support/run_program.hpp"

namespace coalesce {
namespace {

using namespace std::chrono_literals;

TEST(LaunchGate, NoLaunchPassesWhileItIsClosed) {
  LaunchGate gate;
  bool sampling = false;  // not atomic: under ThreadSanitizer, the gate alone must order it
  std::atomic<int> overlaps = 0;
  std::atomic<int> samples = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 1; i <= 2000; ++i) {
        gate.enter();
        overlaps += sampling ? 1 : 0;
        gate.leave();
        if (i % 200 != 0 || !gate.close(60s)) continue;
        sampling = true;
        std::this_thread::yield();
        sampling = false;
        ++samples;
        gate.open();
      }
    });
  }
  threads.clear();
  EXPECT_EQ(overlaps, 0);
  EXPECT_EQ(samples, 40);
}

TEST(LaunchGate, GivesUpOnABlockedLaunchAndReopens) {
  LaunchGate gate;
  gate.enter();
  EXPECT_FALSE(gate.close(1ms));
  gate.leave();
  ASSERT_TRUE(gate.close(1ms));
  gate.open();
}

TEST(CounterLease, IsHandedOverWhenAskedFor) {
  const test_support::Scratch folder;
  CounterLease holder(folder.path(), "gpu0");
  CounterLease waiter(folder.path(), "gpu0");
  ASSERT_TRUE(holder.acquire(0ms));
  EXPECT_FALSE(waiter.acquire(0ms));
  EXPECT_FALSE(holder.is_wanted_elsewhere());
  EXPECT_TRUE(CounterLease(folder.path(), "gpu1").acquire(0ms));
  const std::jthread asking([&] { EXPECT_TRUE(waiter.acquire(60s)); });
  while (!holder.is_wanted_elsewhere()) std::this_thread::yield();
  holder.release();
}

class ProgramMemoryTest : public testing::Test {
 protected:
  ProgramMemoryTest() { memory.allocated(&context, {0x1000, 0x100}); }

  bool is_unseen(std::uint64_t address, bool signals = true, bool host_can_look = true) const {
    return std::ranges::any_of(
        memory.unseen_by(memory.onlookers(signals, false, [=] { return host_can_look; })),
        [&](const Allocation& each) { return address - each.base < each.bytes; });
  }

  int context = 0;
  ProgramMemory memory;
};

TEST_F(ProgramMemoryTest, AnAllocationIsPrivateUntilItIsFreedOrExported) {
  EXPECT_TRUE(is_unseen(0x10ff));
  EXPECT_FALSE(is_unseen(0x1100));
  memory.allocated(&context, {0x2000, 0x100});
  memory.released({0x2000, 1});
  EXPECT_FALSE(is_unseen(0x2000));
  EXPECT_TRUE(memory.is_all_private());
  memory.exported({0x1010, 1});
  EXPECT_FALSE(is_unseen(0x1000, false, false));
  EXPECT_FALSE(memory.is_all_private());
}

TEST_F(ProgramMemoryTest, ManagedMemoryIsUnusedUntilTheGpuIsGivenWork) {
  memory.allocated(&context, {0x2000, 0x100}, Residence::managed);
  memory.gpu_worked();
  memory.allocated(&context, {0x3000, 0x100}, Residence::managed);
  const auto managed = memory.managed();
  ASSERT_EQ(managed.size(), 2);
  EXPECT_FALSE(managed[0].is_unused);
  EXPECT_TRUE(managed[1].is_unused);
}

TEST_F(ProgramMemoryTest, OnlyTheFirstMappingOfTheProgramsOwnDeviceMemoryIsPrivate) {
  memory.created_on_device(7);
  memory.mapped(&context, 7, {0x4000, 0x100});
  EXPECT_TRUE(is_unseen(0x4000));
  memory.mapped(&context, 7, {0x5000, 0x100});
  memory.mapped(&context, 8, {0x6000, 0x100});
  EXPECT_FALSE(is_unseen(0x5000));
  EXPECT_FALSE(is_unseen(0x6000));
  memory.exported_physical(7);
  EXPECT_FALSE(is_unseen(0x4000));
  EXPECT_TRUE(is_unseen(0x1000));
}

TEST_F(ProgramMemoryTest, APeerOrASecondContextCouldSeeWhatAKernelSignals) {
  const int other = 0;
  memory.allocated(&other, {0x2000, 0x100});
  EXPECT_FALSE(is_unseen(0x1000));
  memory.context_ending(&other);
  EXPECT_TRUE(is_unseen(0x1000));
  memory.peers_enabled();
  EXPECT_FALSE(is_unseen(0x1000));
  EXPECT_TRUE(is_unseen(0x1000, false));
}

TEST_F(ProgramMemoryTest, PinnedMemoryIsAlwaysSeenAndASignalInManagedMemoryIfTheHostCanLook) {
  memory.allocated(&context, {0x2000, 0x100}, Residence::pinned);
  memory.allocated(&context, {0x3000, 0x100}, Residence::managed);
  EXPECT_FALSE(is_unseen(0x2000, false, false));
  EXPECT_TRUE(is_unseen(0x3000, true, false));
  EXPECT_TRUE(is_unseen(0x3000, false));
  EXPECT_FALSE(is_unseen(0x3000));
  EXPECT_FALSE(memory.is_all_private());
}

}  // namespace
}  // namespace coalesce
