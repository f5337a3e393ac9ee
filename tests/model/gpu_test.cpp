// Holds the model's arithmetic and the compatibility rules against a real GPU and driver.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <random>

#include "binary/device_code.hpp"
#include "model/arithmetic_cases.hpp"
#include "model/support.hpp"
#include "support/need_gpu.hpp"
#include "targets/present_gpus.hpp"
#include "targets/targets_report.hpp"

namespace coalesce::testing {
namespace {

// Loads an image and launches one warp of one of its kernels.
cudaError_t run(const std::string& image, const char* name, void** arguments) {
  cudaLibrary_t library = nullptr;
  cudaError_t status = cudaLibraryLoadData(&library, image.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
  if (status != cudaSuccess) return status;
  cudaKernel_t kernel = nullptr;
  status = cudaLibraryGetKernel(&kernel, library, name);
  if (status == cudaSuccess) status = cudaLaunchKernel(kernel, {1, 1, 1}, {32, 1, 1}, arguments, 0, nullptr);
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  cudaLibraryUnload(library);
  return status;
}

LaneInputs random_inputs(std::mt19937_64& random) {
  const std::array<std::int64_t, 8> edges{0, 1, -1, 31, 32, 64, INT32_MAX, INT32_MIN};
  LaneInputs inputs;
  for (auto& lane : inputs) {
    for (std::int64_t& input : lane) {
      const auto bits = static_cast<std::int64_t>(random());
      input = random() % 4 == 0 ? edges[random() % edges.size()] : bits >> random() % 64;
    }
  }
  return inputs;
}

TEST(OnTheGpu, TheModelsArithmeticIsTheHardwares) {
  ALIGNED_NEED_GPU();
  if (present_gpus().at(0).capability < 80) GTEST_SKIP() << "the cases are PTX for sm_80";
  std::mt19937_64 random(6);  // NOLINT(bugprone-random-generator-seed): the same inputs on every run
  std::array<std::uint64_t, 32> results{};
  void* out = nullptr;
  ASSERT_EQ(cudaMalloc(&out, sizeof results), cudaSuccess);
  for (const ArithmeticCase& arithmetic : arithmetic_cases()) {
    for (int round = 0; round < 4; ++round) {
      LaneInputs inputs = random_inputs(random);
      std::array<void*, 2> arguments{static_cast<void*>(&out), &inputs};
      ASSERT_EQ(run(storing_kernel(arithmetic), "k", arguments.data()), cudaSuccess) << arithmetic.code;
      ASSERT_EQ(cudaMemcpy(results.data(), out, sizeof results, cudaMemcpyDeviceToHost), cudaSuccess);
      EXPECT_EQ(modelled_results(arithmetic, inputs), results) << arithmetic.code;
    }
  }
  cudaFree(out);
}

TEST(OnTheGpu, EveryVerdictIsWhatTheDriverDoes) {
  ALIGNED_NEED_GPU();
  const Gpu gpu = present_gpus().at(0);
  std::vector<std::pair<std::string, std::string>> images;
  for (const char* input : {"size.fatbin", "speed.fatbin", "compute_80.fatbin", "sm_90a.fatbin",
                            "sm_90a.cubin", "family.fatbin", "invalid.fatbin"}) {
    images.emplace_back(input, read_file(built_input(input)));
  }
  images.emplace_back("future.ptx",
                      ".version 9.9\n.target sm_75\n.address_size 64\n.entry fill(.param .u64 p) { ret; }");
  void* out = nullptr;
  ASSERT_EQ(cudaMalloc(&out, 128), cudaSuccess);
  for (const auto& [name, image] : images) {
    const TargetsReport report = report_targets(name, find_device_code(image), {gpu}, PTXAS);
    std::array<void*, 1> arguments{static_cast<void*>(&out)};
    const cudaError_t status = run(image, "fill", arguments.data());
    EXPECT_EQ(report.can_run, status == cudaSuccess) << report.text << cudaGetErrorName(status);
  }
  cudaFree(out);
}

}  // namespace
}  // namespace coalesce::testing
