#include <gmock/gmock.h>

#include <thread>

#include "recording/journal_reader.hpp"
#include "support/run_program.hpp"

namespace coalesce {
namespace {

class Journal : public testing::Test {
 protected:
  void add_sample(JournalWriter& writer, const std::string& symbol, const Device& device) {
    const std::uint32_t kernel = writer.add_kernel(symbol, {{"app", 0x1234}});
    const std::uint32_t shape = writer.add_shape(kernel, {}, {});
    writer.tally(shape).launches += 3;
    writer.add_counters(kernel, {.launch = {.device = writer.add_device(device), .group = shape},
                                 .global = {{Counted{1, 4, 128}}}});
  }

  test_support::Scratch session;
  Recording recording;
  JournalReader reader{session.path(), recording};
};

TEST_F(Journal, JoinsProcessesByKernelAndDevice) {
  JournalWriter parent(session.path());
  JournalWriter child(session.path());
  add_sample(parent, "shared", {.name = "first"});
  reader.catch_up();
  add_sample(child, "own", {.name = "second"});
  add_sample(child, "shared", {.name = "first"});
  reader.catch_up();
  ASSERT_EQ(recording.kernels.size(), 2);
  EXPECT_EQ(recording.kernels[0].launches, 6);
  EXPECT_EQ(recording.kernels[0].counters.size(), 2);
  EXPECT_EQ(recording.devices.at(recording.kernels[1].counters.at(0).launch.device).name, "second");
  EXPECT_EQ(reader.origin(0).stack.at(0).address, 0x1234);
}

TEST_F(Journal, KeepsAllButALineThatACrashCutShort) {
  JournalWriter writer(session.path());
  add_sample(writer, "kernel", {});
  writer.sample_begins(0);
  for (const auto& file : std::filesystem::directory_iterator(session.path())) {
    if (file.path().extension() == ".journal")
      std::ofstream(file.path(), std::ios::app) << R"({"event":"coun)";
  }
  reader.catch_up();
  EXPECT_EQ(recording.kernels.at(0).counters.size(), 1);
  EXPECT_THAT(reader.kernels_in_sample(), testing::ElementsAre(0));
  EXPECT_TRUE(recording.notes.empty());
}

TEST_F(Journal, ALaterTimingCompletesTheSampleOfItsShape) {
  JournalWriter writer(session.path());
  add_sample(writer, "kernel", {});
  writer.add_counters(0, {.launch = {.group = writer.add_shape(0, {}, {64})}});
  writer.add_timing(0, {.launch = {.group = 1}, .seconds = 9});
  writer.add_timing(0, {.launch = {.group = 0}, .seconds = 2, .dram_bytes = 5});
  reader.catch_up();
  const CounterSample& sample = recording.kernels.at(0).counters.at(0);
  EXPECT_EQ(std::tuple(sample.global[AccessKind::load].sectors, sample.seconds, sample.dram_bytes),
            std::tuple(4, 2, 5));
}

TEST_F(Journal, ASampleJoinsTheLaunchesThatTakeAsLong) {
  JournalWriter writer(session.path());
  writer.add_device({});
  ShapeTally& tally = writer.tally(writer.add_shape(writer.add_kernel("kernel", {}), {8}, {32}));
  tally.launches = 100;
  tally.add_time(1e-4, 1);
  tally.add_time(1e-3, 80);
  writer.add_profile(0, {.launch = {.group = 0}, .native = NativeLaunch{9e-4}}, "");
  reader.catch_up();
  const Kernel& kernel = recording.kernels.at(0);
  const LaunchGroup& group = kernel.groups.at(kernel.profiles.at(0).launch.group.value());
  EXPECT_EQ(group.launches, 99);
  EXPECT_DOUBLE_EQ(group.seconds, 1e-3);
}

TEST_F(Journal, AKernelThatIsNotSelectedStaysInTheTotalTime) {
  JournalWriter writer(session.path());
  ShapeTally& tally = writer.tally(writer.add_shape(writer.add_kernel("other", {}, false), {}, {}));
  tally.launches = 4;
  tally.add_time(0.5, 1);
  reader.catch_up();
  EXPECT_TRUE(recording.kernels.empty());
  EXPECT_EQ(recording.unselected_seconds, 2);
}

TEST_F(Journal, AddressesAndArgumentsSurvive) {
  WarpRequest uneven{.warp = 9, .occurrence = 2, .active = 0x80000105};
  uneven.addresses[0] = 0x7f0000001000;
  uneven.addresses[2] = 0x7f0000000008;
  uneven.addresses[8] = uneven.addresses[31] = 0x7fff00000000;
  JournalWriter writer(session.path());
  writer.add_device({});
  writer.add_profile(writer.add_kernel("kernel", {}),
                     {.launch = {.arguments = {{0x00, 0xff, 0x1a}}},
                      .instructions = {{std::vector<Instruction>{{.requests = {uneven}}}}}},
                     "");
  reader.catch_up();
  const AccessProfile& profile = recording.kernels.at(0).profiles.at(0);
  EXPECT_EQ(profile.global().at(0).requests.at(0).addresses, uneven.addresses);
  EXPECT_THAT(profile.launch.arguments.at(0), testing::ElementsAre(0x00, 0xff, 0x1a));
}

TEST_F(Journal, ThreadsDoNotMixTheirLines) {
  JournalWriter writer(session.path());
  std::vector<std::jthread> threads(4);
  for (std::size_t t = 0; t < threads.size(); ++t) {
    threads[t] = std::jthread([&, t] {
      for (int i = 0; i < 50; ++i) add_sample(writer, std::to_string(t) + "_" + std::to_string(i), {});
    });
  }
  threads.clear();
  reader.catch_up();
  EXPECT_EQ(recording.kernels.size(), 200);
  EXPECT_THAT(recording.kernels,
              testing::Each(testing::AllOf(testing::Field(&Kernel::launches, 3),
                                           testing::Field(&Kernel::counters, testing::SizeIs(1)))));
}

}  // namespace
}  // namespace coalesce
