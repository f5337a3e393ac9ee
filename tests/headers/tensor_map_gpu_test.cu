#include <cuda.h>

#include <aligned/device_array.hpp>
#include <aligned/tensor_map.hpp>

#include <numeric>

#include "support/need_gpu.hpp"

namespace tensor_map_test {

constexpr unsigned side = 32;

// Copies the left half of one matrix to the right half of another, by TMA. The parameter between the two maps
// puts one of them 64 bytes past a multiple of 128.
__global__ void copy_tile([[maybe_unused]] const __grid_constant__ aligned::tensor_map from,
                          [[maybe_unused]] std::uintptr_t* addresses,
                          [[maybe_unused]] const __grid_constant__ aligned::tensor_map to) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(128) int tile[side * side];
  __shared__ std::uint64_t arrival;
  asm volatile(
      "{ .reg .pred done;\n"
      "mbarrier.init.shared.b64 [%1], 1;\n"
      "fence.proxy.async;\n"
      "mbarrier.arrive.expect_tx.shared.b64 _, [%1], %4;\n"
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%2, {%5, %5}], "
      "[%1];\n"
      "waiting: mbarrier.try_wait.parity.shared.b64 done, [%1], 0;\n"
      "@!done bra waiting;\n"
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%3, {%6, %5}], [%0];\n"
      "cp.async.bulk.commit_group;\n"
      "cp.async.bulk.wait_group 0; }" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(tile))),
      "r"(static_cast<unsigned>(__cvta_generic_to_shared(&arrival))), "l"(from.get()), "l"(to.get()),
      "n"(sizeof tile), "r"(0), "r"(side)
      : "memory");
  addresses[0] = reinterpret_cast<std::uintptr_t>(from.get());
  addresses[1] = reinterpret_cast<std::uintptr_t>(to.get());
#endif
}

CUtensorMap map_of(int* matrix) {
  void* encode = nullptr;
  aligned::check_cuda(
      cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault),
      "cudaGetDriverEntryPointByVersion");
  const cuuint64_t extents[] = {2 * side, side};
  const cuuint64_t pitch = 2 * side * sizeof(int);
  const cuuint32_t tile[] = {side, side};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  EXPECT_EQ(reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
                &map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix, extents, &pitch, tile, steps,
                CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
            CUDA_SUCCESS);
  return map;
}

TEST(TensorMap, LoadsAndStoresFromAParameterAlignedTo64) {
  ALIGNED_NEED_GPU();
  cudaFuncAttributes kernel{};
  aligned::check_cuda(cudaFuncGetAttributes(&kernel, copy_tile), "cudaFuncGetAttributes");
  if (kernel.ptxVersion < 90) GTEST_SKIP() << "TMA needs sm_90";
  std::vector<int> values(2 * side * side);
  std::iota(values.begin(), values.end(), 1);
  aligned::device_array<int> from(values);
  aligned::device_array<int> to(std::vector<int>(values.size()));
  aligned::device_array<std::uintptr_t> addresses(2);
  copy_tile<<<1, 1>>>(map_of(from.data()), addresses.data(), map_of(to.data()));

  std::vector<int> wanted(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) wanted[i] = i % (2 * side) < side ? 0 : values[i - side];
  EXPECT_EQ(to.to_host(), wanted);
  const std::vector<std::uintptr_t> seen = addresses.to_host();
  EXPECT_EQ(seen[0] % 128 + seen[1] % 128, 64U);
}

}  // namespace tensor_map_test
