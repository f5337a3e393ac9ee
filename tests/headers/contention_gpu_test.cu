// The remedies for lanes that collide: on a bank of shared memory, or on an atomic's address.

#include <aligned/complex.hpp>
#include <aligned/device_array.hpp>
#include <aligned/shared_tile.hpp>
#include <aligned/warp_atomic.hpp>

#include <map>

#include "support/need_gpu.hpp"

namespace {

template <class Tile>
__global__ void transpose(aligned::complex<float>* matrix) {
  __shared__ Tile tile;
  tile[threadIdx.y][threadIdx.x] = matrix[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  matrix[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

TEST(SharedTile, TransposesATypeThatHasAConstructor) {
  ALIGNED_NEED_GPU();
  using cell = aligned::complex<float>;
  std::vector<cell> start;
  std::vector<cell> wanted;
  for (int row = 0; row < 32; ++row) {
    for (int column = 0; column < 32; ++column) {
      start.emplace_back(row, column);
      wanted.emplace_back(column, row);
    }
  }
  for (const auto kernel :
       {transpose<aligned::padded_tile<cell, 32, 32>>, transpose<aligned::swizzled_tile<cell, 32, 32>>}) {
    aligned::device_array<cell> matrix(start);
    kernel<<<1, dim3(32, 32)>>>(matrix.data());
    EXPECT_TRUE(matrix.to_host() == wanted);
  }
}

// Some lanes sit out, and the others meet in groups of every size.
ALIGNED_HOST_DEVICE int bin_of(int thread, int bins) {
  return thread % 7 == 3 ? -1 : thread * thread / 3 % bins;
}

template <class T>
__global__ void add_to_bins(T* sums, T* before, int bins) {
  const auto thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  const int bin = bin_of(thread, bins);
  if (bin >= 0) before[thread] = aligned::warp_atomic_add(sums + bin, T(thread + 1));
}

// Whatever the order, each thread must find the sum of the threads that came before it.
template <class T>
void expect_additions_in_some_order(int bins) {
  constexpr int threads = 25 * 9;
  aligned::device_array<T> sums{std::vector<T>(bins)};
  aligned::device_array<T> before{std::vector<T>(threads)};
  add_to_bins<<<1, dim3(25, 9)>>>(sums.data(), before.data(), bins);
  const std::vector<T> found = before.to_host();
  std::multimap<double, int> by_what_they_found;
  for (int thread = 0; thread < threads; ++thread)
    by_what_they_found.emplace(aligned::real(found[thread]), thread);
  std::vector<T> running(bins);
  for (const auto& [ignored, thread] : by_what_they_found) {
    const int bin = bin_of(thread, bins);
    if (bin < 0) continue;
    ASSERT_EQ(found[thread], running[bin]) << "thread " << thread << " of " << bins << " bins";
    running[bin] += T(thread + 1);
  }
  EXPECT_EQ(sums.to_host(), running);
}

__global__ void take_extremes(int* extremes, int* before, float* combined) {
  const auto lane = static_cast<int>(threadIdx.x);
  before[lane] = aligned::warp_atomic_min(extremes, lane == 9 ? 3 : 20 - lane / 2);
  aligned::warp_atomic_max(extremes + 1 + lane % 2, lane);
  float value = lane == 4 ? nanf("") : static_cast<float>(lane);
  if (aligned::warp_combine_max(combined + lane % 2, value)) combined[lane] = isnan(value) ? -1 : value;
}

TEST(WarpAtomicMin, ReturnsWhatCameBeforeAndLeavesANanOnItsOwn) {
  ALIGNED_NEED_GPU();
  aligned::device_array<int> extremes(std::vector<int>{19, 0, 0}), before{std::vector<int>(12)};
  aligned::device_array<float> combined{std::vector<float>(12)};
  take_extremes<<<1, 12>>>(extremes.data(), before.data(), combined.data());
  EXPECT_EQ(extremes.to_host(), (std::vector<int>{3, 10, 11}));
  EXPECT_EQ(before.to_host(), (std::vector<int>{19, 19, 19, 19, 19, 18, 18, 17, 17, 16, 3, 3}));
  EXPECT_EQ(combined.to_host(), (std::vector<float>{0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 10, 11}));
}

TEST(WarpAtomicAdd, SumsAndReturnsWhatAtomicAddWould) {
  ALIGNED_NEED_GPU();
  for (const int bins : {1, 2, 5, 32, 1000}) {
    expect_additions_in_some_order<int>(bins);
    expect_additions_in_some_order<unsigned long long>(bins);
    expect_additions_in_some_order<double>(bins);
    expect_additions_in_some_order<aligned::complex<float>>(bins);
  }
}

}  // namespace
