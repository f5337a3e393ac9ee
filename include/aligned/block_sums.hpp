#pragma once

// atomicAdd for many blocks and few addresses: a few blocks do the work of all, and each adds up in shared
// memory first.
//
//   aligned::with_block_sums<int>([&](uint3 blockIdx, aligned::block_sums<int>& sums) {
//     const int i = blockIdx.x * blockDim.x + threadIdx.x;
//     if (i < count) sums.add(&bins[keys[i]], 1);
//   });

#include <aligned/warp_atomic.hpp>

namespace aligned {

template <class T>
class block_sums {
 public:
  // Any address in global memory is right. One that finds its slot taken is updated at once.
  __device__ __forceinline__ void add(T* address, T value) {
    const auto wanted = reinterpret_cast<unsigned long long>(address);
    // Shared memory has no atomic sum of these types, so lanes that collide would each try again.
    const bool retries = sizeof(T) > 4 || T(1) / 2 != 0;
    if (retries && is_crowded(static_cast<unsigned>(wanted)) && !warp_combine_add(address, value)) return;
    const auto slot = static_cast<unsigned>(wanted / sizeof(T)) & last_slot_;
    unsigned long long owner = *const_cast<volatile unsigned long long*>(&owners_[slot]);
    if (owner == 0) owner = ::atomicCAS(&owners_[slot], 0, wanted);
    if (owner == 0 || owner == wanted) {
      if (!adds_at_first_try(&sums_[slot], value)) ::atomicAdd(&sums_[slot], value);
    } else {
      ::atomicAdd(address, value);
    }
  }

 private:
  template <class U, class Body>
  friend __device__ void with_block_sums(Body body);

  // Combining takes longest where it gains least, in a warp whose addresses all differ.
  __device__ __forceinline__ static bool is_crowded(unsigned address) {
    const unsigned active = __activemask();
    return __popc(__ballot_sync(active, address == detail::from_highest(active, address, active))) > 2;
  }

  // Where no other lane gets in the way, this is quicker than the loop that atomicAdd becomes.
  __device__ __forceinline__ static bool adds_at_first_try(float* sum, float value) {
    const float old = *const_cast<volatile float*>(sum);
    return ::atomicCAS(reinterpret_cast<unsigned*>(sum), __float_as_uint(old),
                       __float_as_uint(old + value)) == __float_as_uint(old);
  }
  template <class U>
  __device__ __forceinline__ static bool adds_at_first_try(U* /*sum*/, U /*value*/) {
    return false;
  }

  static constexpr unsigned slots = 2048;

  unsigned last_slot_;
  unsigned long long owners_[slots];
  T sums_[slots];
};

// Calls body(index, sums) for each block of the grid, in all threads of some block. The sums reach memory
// when that block ends, so nothing else in the kernel may use their addresses. It must be all that the kernel
// does.
template <class T, class Body>
__device__ void with_block_sums(Body body) {
  constexpr unsigned threads_a_multiprocessor = 2048, blocks_a_multiprocessor = 6;
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned multiprocessors = 0;
  asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
  const unsigned workers =
      multiprocessors * ::min(blocks_a_multiprocessor, threads_a_multiprocessor / threads);
  const unsigned across = ::min(gridDim.x, workers), down = workers / across;
  if (blockIdx.x >= across || blockIdx.y >= down) return;

  __shared__ block_sums<T> sums;
  // A few small blocks would spend longer on clearing all slots than on their work.
  const bool is_small = threads < 256 && gridDim.x <= across && gridDim.y <= down;
  const unsigned slots = block_sums<T>::slots / (is_small ? 8 : 1);
  if (thread == 0) sums.last_slot_ = slots - 1;
  for (unsigned slot = thread; slot < slots; slot += threads) {
    sums.owners_[slot] = 0;
    sums.sums_[slot] = T(0) * T(-1);  // Only a negative zero leaves every floating-point number as it is.
  }
  __syncthreads();
  uint3 index = blockIdx;
  for (; index.y < gridDim.y; index.y += down) {
    for (index.x = blockIdx.x; index.x < gridDim.x; index.x += across) Body{body}(index, sums);
  }
  __syncthreads();
  for (unsigned slot = thread; slot < slots; slot += threads) {
    if (sums.owners_[slot] != 0) ::atomicAdd(reinterpret_cast<T*>(sums.owners_[slot]), sums.sums_[slot]);
  }
}

}  // namespace aligned
