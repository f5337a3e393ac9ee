#pragma once

#include <aligned/detail/word.hpp>

namespace aligned::detail {

// One array of an element-wise loop, and what the loop does with it. T is const unless it is written.
template <class T, bool IsRead>
struct operand {
  static_assert(require_byte_copyable<T>());
  using element = std::remove_const_t<T>;
  using reference = T&;
  static constexpr bool is_read = IsRead;
  static constexpr bool is_written = !std::is_const_v<T>;

  T* array;

  __device__ std::uintptr_t address_of(std::size_t index) const {
    return reinterpret_cast<std::uintptr_t>(array + index);
  }
};

// The threads that share a loop, and this thread's place among them.
struct team {
  std::size_t block;
  std::size_t blocks;
  unsigned thread;
  unsigned threads;
};

__device__ inline team this_block() {
  return {0, 1, (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x,
          blockDim.x * blockDim.y * blockDim.z};
}

__device__ inline team this_grid() {
  team grid = this_block();
  grid.block = std::size_t{blockIdx.z * gridDim.y + blockIdx.y} * gridDim.x + blockIdx.x;
  grid.blocks = std::size_t{gridDim.z * gridDim.y} * gridDim.x;
  return grid;
}

// A warp whose accesses start on such a line touches no more lines than it must.
inline constexpr unsigned cache_line = 128;

}  // namespace aligned::detail
