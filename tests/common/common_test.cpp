#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "common/architecture.hpp"
#include "common/gpu_traits.hpp"
#include "common/process.hpp"
#include "common/toolkit.hpp"
#include "support/run_program.hpp"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#endif

namespace common {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

TEST(GpuTraits, AccessesWidenFromBlackwellOn) {
  for (const unsigned old : {0U, 35U, 75U, 90U}) EXPECT_EQ(traits_of(old).widest_access, 16U) << old;
  for (const unsigned wide : {100U, 121U, 130U}) EXPECT_EQ(traits_of(wide).widest_access, 32U) << wide;
  EXPECT_EQ(traits_of(0).shared_kibibytes, 228U);
  EXPECT_EQ(traits_of(88).resident_warps, 48U);
}

#if __has_include(<cuda_occupancy.h>)
TEST(GpuTraits, ResidentBlocksAreTheOccupancyCalculators) {
  for (const int architecture : {50, 52, 60, 61, 70, 75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121}) {
    cudaOccDeviceProp device;
    device.computeMajor = architecture / 10;
    device.computeMinor = architecture % 10;
    int blocks = 0;
    const bool toolkit_knows_it = cudaOccMaxBlocksPerMultiprocessor(&blocks, &device) == CUDA_OCC_SUCCESS;
    if (!toolkit_knows_it && architecture > 90) continue;
    EXPECT_EQ(traits_of(architecture).resident_blocks, blocks) << architecture;
  }
}

TEST(GpuTraits, SharedMemoryIsTheOccupancyCalculators) {
  for (const int architecture : {75, 80, 86, 87, 88, 89, 90}) {
    cudaOccDeviceProp device;
    device.computeMajor = architecture / 10;
    device.computeMinor = architecture % 10;
    const auto fits = [&](std::size_t bytes) {
      return cudaOccAlignUpShmemSizeVoltaPlus(&bytes, &device) == CUDA_OCC_SUCCESS;
    };
    const std::size_t bytes = 1024 * std::size_t{traits_of(architecture).shared_kibibytes};
    EXPECT_TRUE(fits(bytes) && !fits(bytes + 1)) << architecture;
  }
}
#endif

TEST(BestAlignment, IsTheWidestAccessThatDividesTheSize) {
  EXPECT_EQ(best_alignment(12, 16), 4U);
  EXPECT_EQ(best_alignment(24, 16), 8U);
  EXPECT_EQ(best_alignment(96, 16), 16U);
  EXPECT_EQ(best_alignment(96, 32), 32U);
}

TEST(ArchitectureName, IsReadInEverySpelling) {
  for (const char* text : {"sm_90a", "compute_90a", "lto_90a", "sm90a", "90a", "9.0a"}) {
    EXPECT_EQ(parse_architecture(text).value_or(Architecture{}).name(), "sm_90a") << text;
  }
  for (const char* text : {"", "sm_", "sm_9", "sm_90b", "hopper"}) EXPECT_FALSE(parse_architecture(text));
}

TEST(Process, GivesItsStatusAndBothStreams) {
  const ProcessResult result =
      run_process({"sh", "-c", "cat; echo $HOME; echo b >&2; exit 7"}, {{"HOME", "a"}});
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.output, "a\nb\n");
}

TEST(Process, SaysWhyItDidNotStart) {
  const ProcessResult result = run_process({"/absent/program"});
  EXPECT_EQ(result.status, 127);
  EXPECT_EQ(result.output, "cannot run /absent/program: No such file or directory");
}

TEST(Process, IsKilledWhenItsTimeIsUp) { EXPECT_EQ(run_process({"sleep", "600"}, {}, 10ms).status, 137); }

class Toolkit : public testing::Test {
 protected:
  ~Toolkit() override {
    for (const auto& [name, value] : saved) value ? setenv(name, value->c_str(), 1) : unsetenv(name);
  }

  void point(const char* variable, const std::string& folder) {
    const char* const value = std::getenv(variable);
    saved.emplace(variable, value != nullptr ? std::optional<std::string>(value) : std::nullopt);
    setenv(variable, (scratch / folder).c_str(), 1);
  }

  fs::path create(const std::string& name, const std::string& text = "") const {
    const fs::path file = scratch / name;
    fs::create_directories(file.parent_path());
    test_support::write_file(file, text);
    fs::permissions(file, fs::perms::owner_all);
    return fs::canonical(file);
  }

  test_support::Scratch scratch;
  std::map<const char*, std::optional<std::string>> saved;
};

TEST_F(Toolkit, AVariableComesBeforeTheNvccOnThePath) {
  create("beside/bin/nvcc");
  const fs::path beside = create("beside/extras/CUPTI/lib64/libtest.so.1");
  const fs::path named = create("named/lib64/libtest.so.1");
  point("PATH", "beside/bin");
  EXPECT_EQ(find_toolkit_library("libtest.so.1"), beside);
  point("CUDA_HOME", "named");
  EXPECT_EQ(find_toolkit_library("libtest.so.1"), named);
  EXPECT_EQ(find_toolkit_library("libtest.so.2"), std::nullopt);
}

TEST_F(Toolkit, AWrapperScriptIsAskedWhereItLeads) {
  create("wrappers/nvcc", "#!/bin/sh\necho '#$ TOP=" + scratch / "real" + "' >&2\n");
  const fs::path program = create("real/bin/test-tool");
  point("PATH", "wrappers");
  EXPECT_EQ(find_toolkit_program("test-tool"), program);
}

TEST_F(Toolkit, LibrariesComeFromPipToo) {
  const fs::path library = create("venv/lib/python3.12/site-packages/nvidia/cuda_cupti/lib/libtest.so.1");
  point("VIRTUAL_ENV", "venv");
  EXPECT_EQ(find_toolkit_library("libtest.so.1"), library);
}

TEST_F(Toolkit, PythonIsAskedWhereElseItHasPackages) {
  create("bin/python3", "#!/bin/sh\necho\necho " + scratch / "dist-packages" + "\n");
  const fs::path library = create("dist-packages/nvidia/cu13/lib/libtest.so.1");
  const fs::path header = create("dist-packages/nvidia/cu13/include/test.h");
  point("PATH", "bin");
  EXPECT_EQ(find_toolkit_library("libtest.so.1"), library);
  EXPECT_EQ(find_in_pip_packages({"include/test.h"}), header);
}

TEST_F(Toolkit, ALibraryThatDoesNotSuitIsPassedOver) {
  const fs::path old = create("toolkit/lib64/libtest.so.1");
  const fs::path newer = create("venv/lib/python3.12/site-packages/nvidia/cuda_cupti/lib/libtest.so.1");
  point("CUDA_HOME", "toolkit");
  point("VIRTUAL_ENV", "venv");
  EXPECT_EQ(find_toolkit_library("libtest.so.1"), old);
  EXPECT_EQ(find_toolkit_library("libtest.so.1", [&](const fs::path& file) { return file != old; }), newer);
}

}  // namespace
}  // namespace common
