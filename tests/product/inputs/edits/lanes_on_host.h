// Runs a grid on the host. Each lane runs on its own until it must wait for its warp, the last lane first or
// the first, so that an edit which counts on lanes moving in step gives another result.
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#define __global__
#define __device__
#define __host__

using std::max;
using std::min;

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep) {}
};
inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace lanes {

inline struct Lane {
  ucontext_t context;
  bool is_done;
  int waits_at;  // a line, for a wait of the whole warp
  unsigned joined_in;  // the round
  char offered[8], stack[1 << 16];
} all[32];
inline ucontext_t scheduler;
inline unsigned current, round = 1;
inline std::function<void()> kernel;

inline void fail(const char* what) { std::printf("%s\n", what), std::exit(1); }

inline void wait(int line) {
  all[current].waits_at = line;
  swapcontext(&all[current].context, &scheduler);
}

template <class T>
T exchange(T value, unsigned from, int line) {
  std::memcpy(all[current].offered, &value, sizeof value);
  wait(line);
  std::memcpy(&value, all[from].offered, sizeof value);
  wait(line);
  return value;
}

inline void run_warp(unsigned first, unsigned count, bool is_backward) {
  for (unsigned lane = 0; lane < count; ++lane) {
    all[lane].is_done = false;
    getcontext(&all[lane].context);
    all[lane].context.uc_stack = {all[lane].stack, 0, sizeof all[lane].stack};
    all[lane].context.uc_link = &scheduler;
    makecontext(&all[lane].context, [] { kernel(), all[current].is_done = true; }, 0);
  }
  for (;; ++round) {
    for (unsigned turn = 0; turn < count; ++turn) {
      current = is_backward ? count - 1 - turn : turn;
      const unsigned thread = first + current;
      threadIdx = {thread % blockDim.x, thread / blockDim.x % blockDim.y, thread / blockDim.x / blockDim.y};
      if (!all[current].is_done) swapcontext(&scheduler, &all[current].context);
    }
    if (std::all_of(all, all + count, [](const Lane& lane) { return lane.is_done; })) return void(++round);
    if (std::all_of(all, all + count, [](const Lane& lane) { return lane.is_done || lane.waits_at == 0; })) continue;
    const auto strays = [](const Lane& lane) { return lane.is_done || lane.waits_at != all[0].waits_at; };
    if (count != 32 || std::any_of(all, all + count, strays)) fail("the lanes of a warp do not meet");
  }
}

struct Launch {
  dim3 grid, block;

  void operator=(std::function<void()> call) const {
    const unsigned threads = block.x * block.y * block.z;
    if (threads > 1024 || block.z > 64 || grid.y > 65535 || grid.z > 65535) fail("the launch is too large");
    if (grid.x * grid.y * grid.z == 0) std::puts("the grid is empty, which CUDA takes for an error");
    kernel = call, gridDim = grid, blockDim = block;
    for (unsigned at = 0; at < grid.x * grid.y * grid.z; ++at) {
      blockIdx = {at % grid.x, at / grid.x % grid.y, at / grid.x / grid.y};
      for (unsigned first = 0; first < threads; first += 32)
        run_warp(first, min(32U, threads - first), std::getenv("LAST_LANE_FIRST") != nullptr);
    }
  }
};

}  // namespace lanes

namespace cooperative_groups {

// The lanes that arrive in one round.
struct Group {
  std::vector<unsigned> members;

  int size() const { return members.size(); }
  int thread_rank() const { return std::find(members.begin(), members.end(), lanes::current) - members.begin(); }
  void sync() const { lanes::wait(0); }
  template <class T>
  T shfl(T value, int rank) const {
    return lanes::exchange(value, members[rank], 0);
  }
};

inline Group coalesced_threads() {
  const unsigned round = lanes::all[lanes::current].joined_in = lanes::round;
  lanes::wait(0);
  Group group;
  for (unsigned lane = 0; lane < 32; ++lane) {
    if (lanes::all[lane].joined_in == round) group.members.push_back(lane);
  }
  return group;
}

using std::plus;
template <class T>
struct less {
  T operator()(T a, T b) const { return std::min(a, b); }
};

template <class T, class Operation>
T reduce(const Group& group, T value, Operation operation) {
  T total = group.shfl(value, 0);
  for (int rank = 1; rank < group.size(); ++rank) total = operation(total, group.shfl(value, rank));
  return total;
}

}  // namespace cooperative_groups

#define __syncwarp() lanes::wait(__LINE__)
#define __shfl_xor_sync(mask, value, flipped) lanes::exchange(value, lanes::current ^ flipped, __LINE__)
#define __shfl_sync(mask, value, from) lanes::exchange(value, from, __LINE__)
// Only for blocks of one warp.
#define __syncthreads() lanes::wait(0)
#define __shared__ static
// For kernels that are never edited.
#define __shfl_up_sync(mask, value, distance) (value)

template <class T, class U>
T atomicAdd(T* total, U value) {
  return (*total += value) - value;
}

template <class T>
int cudaMallocManaged(T** pointer, std::size_t bytes) {
  return *pointer = static_cast<T*>(std::malloc(bytes)), 0;
}
inline int cudaDeviceSynchronize() { return 0; }
inline int cudaGetLastError() { return 0; }
inline const char* cudaGetErrorString(int) { return "no error"; }
