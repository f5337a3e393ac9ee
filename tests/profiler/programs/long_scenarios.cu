// Kernels that a scout cannot see to their end. Each is launched once, and changes its data in place.

#include <cooperative_groups.h>

#include "scenario_support.cuh"

namespace {

struct World {
  unsigned* cells;
  unsigned* hits;
};

// A small grid that loops, and writes through pointers that it finds in memory.
__global__ void sweep_world(const World* world, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    world->cells[2 * thread_index()] += world->cells[2 * thread_index() + 1] + round;
    if (round % 64 == 0) atomicAdd(world->hits + threadIdx.x % 7, 1);
    __syncwarp();
  }
}

// Its indices come from other warps, so it faults if only some of them are stopped.
__global__ void relay(unsigned* data, int rounds) {
  __shared__ unsigned places[threads];
  for (int round = 0; round < rounds; ++round) {
    places[threadIdx.x] = 1U << 30U;
    __syncthreads();
    const unsigned value = data[thread_index()];
    places[threadIdx.x] = (threadIdx.x + round) % threads;
    __syncthreads();
    data[blockIdx.x * threads + places[threadIdx.x ^ 128U]] = value + 1;
    __syncthreads();
  }
}

// Only the last quarter of the grid is wasteful, so its efficiency is 100 * 4 / (3 + 8) percent.
__global__ void waste_at_the_end(const unsigned* from, unsigned* to, int rounds) {
  const unsigned step = blockIdx.x >= gridDim.x / 4 * 3 ? 8 : 1;
  unsigned sum = 0;
  for (int round = 0; round < rounds; ++round) sum += from[round % 8 * 2048 + threadIdx.x * step] * round;
  if (blockIdx.x < blocks) to[thread_index()] = sum;
}

// Its loop meets no callback.
__global__ void stir_in_registers(unsigned* data, int rounds) {
  unsigned value = data[thread_index()] + thread_index();
  for (int round = 0; round < rounds; ++round) value = (value ^ value >> 7U) * 3 + round;
  data[thread_index()] = value;
}

// Only a scout that leaves the loads alone reaches the store in time.
__global__ void read_long_and_write(const unsigned* from, unsigned* to, int rounds) {
  unsigned sum = 0;
  for (int round = 0; round < rounds; ++round) sum += from[round % 64 * threads + threadIdx.x] * round;
  to[2 * thread_index()] += sum;
}

const Scenario long_kernels("long-kernels", [] {
  const Buffer cells, hits, place;
  const World world{cells.data, hits.data};
  must(cudaMemcpy(place.data, &world, sizeof world, cudaMemcpyDefault));
  sweep_world<<<blocks, threads>>>(reinterpret_cast<World*>(place.data), 500'000);
  relay<<<blocks, threads>>>(cells.data, 200'000);
  waste_at_the_end<<<65'536, threads>>>(cells.data, hits.data + threads, 1000);
  stir_in_registers<<<blocks, threads>>>(cells.data, 30'000'000);
  read_long_and_write<<<blocks, threads>>>(cells.data, hits.data, 200'000);
  cells.print();
  hits.print();
});

const Scenario registers_only("registers-only", [] {
  const Buffer buffer;
  stir_in_registers<<<blocks, threads>>>(buffer.data, 30'000'000);
  buffer.print();
});

// Counts the launches that return before their kernel has ended. A captured one must not wait.
const Scenario launches_block("launches-block", [] {
  const Buffer buffer;
  const Stream stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  stir_in_registers<<<blocks, threads, 0, stream>>>(buffer.data, 100'000);
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&executable, graph, 0));
  int unfinished = 0;
  for (int i = 0; i < 20; ++i) {
    stir_in_registers<<<blocks, threads, 0, stream>>>(buffer.data, 100'000);
    unfinished += cudaStreamQuery(stream) != cudaSuccess ? 1 : 0;
    must(cudaGraphLaunch(executable, stream));
    unfinished += cudaStreamQuery(stream) != cudaSuccess ? 1 : 0;
  }
  const char* setting = std::getenv("CUDA_LAUNCH_BLOCKING");
  std::printf("unfinished %d, setting %s\n", unfinished, setting != nullptr ? setting : "none");
});

__device__ __noinline__ void add_through(unsigned* anywhere, unsigned value) { *anywhere += value; }

// Each access of the function could land in any of the three spaces, and the deadline comes during one.
__global__ void mix_spaces(unsigned* data, int rounds) {
  __shared__ unsigned of_block[threads];
  unsigned own[2] = {};
  of_block[threadIdx.x] = 0;
  for (int round = 0; round < rounds; ++round) {
    const unsigned choice = (threadIdx.x + round) % 3;
    add_through(choice == 0   ? data + thread_index()
                : choice == 1 ? of_block + threadIdx.x
                              : own + round % 2,
                round);
  }
  data[thread_index()] += of_block[threadIdx.x] + own[0] + own[1];
}

const Scenario mixed("mixed-spaces", [] {
  const Buffer buffer;
  mix_spaces<<<blocks, threads>>>(buffer.data, 100'000);
  mix_spaces<<<blocks / 2, threads>>>(buffer.data, 30);
  buffer.print();
});

// One warp hands values to another through shared memory alone, with no barrier.
__global__ void hand_over(unsigned* data, unsigned rounds) {
  __shared__ volatile unsigned turn;
  if (threadIdx.x == 0) turn = 0;
  __syncthreads();
  if (threadIdx.x % 32 != 0) return;
  for (unsigned round = threadIdx.x / 32; round < rounds; round += 2) {
    while (turn != round) {
    }
    data[blockIdx.x] = data[blockIdx.x] * 3 + round;
    __threadfence_block();
    turn = round + 1;
  }
}

__global__ void step_together(unsigned* data, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const unsigned next = data[(thread_index() + threads) % (blocks * threads)];
    cooperative_groups::this_grid().sync();
    data[thread_index()] = next * 3 + round;
    cooperative_groups::this_grid().sync();
  }
}

// Each block waits for the sum of those before it.
__global__ void chain_blocks(volatile unsigned* sums) {
  if (threadIdx.x != 0) return;
  while (blockIdx.x > 0 && sums[blockIdx.x - 1] == 0) {
  }
  sums[blockIdx.x] = (blockIdx.x > 0 ? sums[blockIdx.x - 1] : 0) + 1;
}

const Scenario teams("teams", [] {
  const Buffer buffer, sums;
  hand_over<<<blocks, 64>>>(buffer.data, 200'000);
  int rounds = 20'000;
  unsigned* data = buffer.data;
  void* arguments[] = {static_cast<void*>(&data), &rounds};
  must(cudaLaunchCooperativeKernel(step_together, blocks, threads, arguments));
  chain_blocks<<<elements, 32>>>(sums.data);
  buffer.print();
  sums.print();
});

}  // namespace
