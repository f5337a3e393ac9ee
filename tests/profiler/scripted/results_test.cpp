// Watching what kernels leave in memory.

#include <cstring>

#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

using coalesce::Occasion;

struct WatchedProgram : AddressProgram {
  explicit WatchedProgram(const test_support::Scratch& logs)
      : AddressProgram({.memory_watch = coalesce::MemoryWatch{logs.path(), 0x0b, 0.01, {{"store"}}}}),
        folder(logs.path()) {
    // The handler that runs at exit still finds it.
    static auto* const kept = new std::vector<std::shared_ptr<coalesce::Collection>>;
    kept->push_back(collection);
  }

  ~WatchedProgram() { end_process(); }

  void end_process() {
    const auto to_tracker = std::exchange(gpu.on_call, [](const coalesce::DriverCall&) {});
    collection->guarded([&] { collection->results.value().process_ending(); });
    gpu.on_call = to_tracker;
  }

  void copy_back(const unsigned* data) {
    unsigned value = 0;
    gpu.call(COALESCE_CALL(cuMemcpyDtoH_v2),
             cuMemcpyDtoH_v2_params{&value, reinterpret_cast<CUdeviceptr>(data), sizeof value});
  }

  void free(const unsigned* data) {
    gpu.call(COALESCE_CALL(cuMemFree_v2), cuMemFree_v2_params{reinterpret_cast<CUdeviceptr>(data)});
  }

  coalesce::MemoryLog log() const { return coalesce::read_memory_logs(folder).at(0); }

  // The first word of each sighting of something that was written.
  std::vector<unsigned> seen(Occasion occasion) const {
    const coalesce::MemoryLog read = log();
    const std::string images = test_support::read_file(read.images);
    std::vector<unsigned> words;
    for (const coalesce::Sighting& sighting : read.sightings) {
      if (sighting.occasion == occasion && sighting.was_written)
        std::memcpy(&words.emplace_back(), &images.at(sighting.kept_at), sizeof(unsigned));
    }
    return words;
  }

  std::filesystem::path folder;
};

class ScriptedResults : public testing::Test {
 protected:
  unsigned* allocate_zero() {
    unsigned* data = program.gpu.allocate();
    *data = 0;
    return data;
  }

  test_support::Scratch logs;
  WatchedProgram program{logs};
  Kernel& kernel = program.kernel({"k"});
};

TEST_F(ScriptedResults, MarksNewMemory) { EXPECT_EQ(program.gpu.allocate()[63], 0x0b0b0b0bU); }

TEST_F(ScriptedResults, SeesEveryCopyAndFewerAndFewerLaunches) {
  unsigned* data = allocate_zero();
  std::vector<unsigned> values;
  for (int i = 0; i < 10; ++i) {
    program.gpu.launch(kernel, data);
    program.copy_back(data);
    values.push_back(*data);
  }
  EXPECT_EQ(program.seen(Occasion::copy), values);
  EXPECT_THAT(program.seen(Occasion::launch), testing::ElementsAre(1, 4, 13, 40, 121, values[8]));
  EXPECT_EQ(kernel.native_runs, 10);
  EXPECT_EQ(kernel.patched_runs, 0);
}

TEST_F(ScriptedResults, SeesWhatIsFreedOrLeftButNoInput) {
  unsigned *freed = allocate_zero(), *left = allocate_zero(), *input = allocate_zero();
  kernel.also_increments = left;
  program.gpu.launch(kernel, freed);
  program.gpu.launch(kernel, freed);
  program.free(freed);
  program.free(input);
  program.end_process();
  EXPECT_THAT(program.seen(Occasion::end), testing::ElementsAre(4, 2));
  EXPECT_THAT(program.seen(Occasion::launch), testing::ElementsAre(1, 1, 4, 2));
}

TEST_F(ScriptedResults, SeesMemoryBeforeItsContextEnds) {
  program.gpu.launch(kernel, allocate_zero());
  program.gpu.end_context();
  program.end_process();
  EXPECT_THAT(program.seen(Occasion::end), testing::ElementsAre(1));
}

TEST_F(ScriptedResults, SeesManagedMemoryWheneverTheHostHasWaited) {
  std::array<unsigned, 4> managed{};
  auto address = reinterpret_cast<CUdeviceptr>(managed.data());
  program.gpu.call(COALESCE_CALL(cuMemAllocManaged), cuMemAllocManaged_params{&address, sizeof managed});
  for (const unsigned start : {10U, 20U}) {
    managed[0] = start;
    program.gpu.launch(kernel, managed.data());
    program.gpu.synchronize();
    program.gpu.synchronize();
  }
  program.free(managed.data());
  EXPECT_THAT(program.seen(Occasion::synchronisation), testing::ElementsAre(31, 61));
}

TEST_F(ScriptedResults, RepeatsOverNewMemoryALaunchThatChangedNothing) {
  unsigned* data = allocate_zero();
  data[0] = 1;
  data[1] = 7;
  program.gpu.on_kernel = [&](Kernel&) { data[0] = 0; };
  program.gpu.launch(kernel, data);
  EXPECT_EQ(kernel.native_runs, 1);
  program.gpu.launch(program.kernel({"store"}), data);
  EXPECT_THAT(program.seen(Occasion::launch), testing::IsEmpty());
  EXPECT_THAT(program.seen(Occasion::repeat), testing::ElementsAre(1));
  EXPECT_EQ(data[1], 7);
}

TEST_F(ScriptedResults, SeesTheRowsThatA2DCopyTakesFromPitchedMemory) {
  std::array<unsigned, 32> rows{}, host{};
  auto address = reinterpret_cast<CUdeviceptr>(rows.data());
  std::size_t pitch = 32;
  program.gpu.call(COALESCE_CALL(cuMemAllocPitch_v2), cuMemAllocPitch_v2_params{&address, &pitch, 20, 4});
  rows[9] = 0;
  program.gpu.launch(kernel, &rows[9]);
  const CUDA_MEMCPY2D copy{.srcXInBytes = 4,
                           .srcY = 1,
                           .srcMemoryType = CU_MEMORYTYPE_DEVICE,
                           .srcDevice = address,
                           .srcPitch = pitch,
                           .dstMemoryType = CU_MEMORYTYPE_HOST,
                           .dstHost = host.data(),
                           .WidthInBytes = 16,
                           .Height = 3};
  program.gpu.call(COALESCE_CALL(cuMemcpy2DUnaligned_v2), cuMemcpy2DUnaligned_v2_params{&copy});
  EXPECT_THAT(program.seen(Occasion::copy), testing::ElementsAre(1));
  EXPECT_EQ(program.log().sightings.back().bytes, 2 * pitch + 16);
  EXPECT_EQ(program.log().buffers.at(0).width, 20);
  program.free(rows.data());
}

TEST_F(ScriptedResults, SeesTheKernelsOfAGraph) {
  program.gpu.launch(program.gpu.instantiate({{&kernel, allocate_zero()}}));
  EXPECT_THAT(program.seen(Occasion::launch), testing::ElementsAre(1));
}

TEST_F(ScriptedResults, StopsForAKernelThatWaitsForTheHost) {
  kernel.waits_for_host = true;
  EXPECT_EQ(program.gpu.launch(kernel, allocate_zero()), CUDA_SUCCESS);
  EXPECT_THAT(program.log().why_incomplete, testing::HasSubstr("wait for the host"));
}

TEST(ScriptedResultFailures, NeverReachTheProgram) {
  std::size_t made = 1;
  for (std::size_t failing = 0; failing <= made; ++failing) {
    const test_support::Scratch logs;
    WatchedProgram program(logs);
    calls.failing_index = failing;
    unsigned* data = program.gpu.allocate();
    *data = 0;
    EXPECT_EQ(program.gpu.launch(program.kernel({"k"}), data), CUDA_SUCCESS);
    program.copy_back(data);
    program.free(data);
    EXPECT_EQ(*data, 1) << failing;
    made = std::max(made, calls.made.size());
  }
  EXPECT_GT(made, 30);
}

}  // namespace
}  // namespace scripted
