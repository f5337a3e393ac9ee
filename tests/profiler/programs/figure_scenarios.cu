// Runs whose first launch, or most of whose blocks, are unlike the rest.

#include "scenario_support.cuh"

namespace {

constexpr unsigned many = 1U << 24U;
constexpr int rounds = 200;

__global__ void sparse(unsigned* data) { data[8ULL * thread_index()] += 1; }
__global__ void dense(unsigned* data) { data[thread_index()] += 1; }
__global__ void shuffle(unsigned* index, unsigned step) {
  index[thread_index()] = thread_index() * step % many;
}

__global__ void look_up(const unsigned* table, const unsigned* index, unsigned* out) {
  out[thread_index()] = table[index[thread_index()]];
}

unsigned* allocate(std::size_t count) {
  unsigned* data = nullptr;
  must(cudaMalloc(&data, count * sizeof *data));
  must(cudaMemset(data, 0, count * sizeof *data));
  return data;
}

// Takes turns between `wasteful` and dense. The share that it prints is true when nothing profiles it.
template <class Launch>
void take_turns(unsigned* data, Launch wasteful) {
  cudaEvent_t marks[2 * rounds + 1];
  for (cudaEvent_t& mark : marks) must(cudaEventCreate(&mark));
  dense<<<many / threads, threads>>>(data);
  must(cudaEventRecord(marks[0]));
  for (int round = 0; round < rounds; ++round) {
    wasteful(round);
    must(cudaEventRecord(marks[2 * round + 1]));
    dense<<<many / threads, threads>>>(data);
    must(cudaEventRecord(marks[2 * round + 2]));
  }
  must(cudaDeviceSynchronize());
  double totals[2] = {};
  for (int i = 0; i < 2 * rounds; ++i) {
    float milliseconds = 0;
    must(cudaEventElapsedTime(&milliseconds, marks[i], marks[i + 1]));
    totals[i % 2] += milliseconds;
  }
  std::printf("%f\n", totals[0] / (totals[0] + totals[1]));
}

const Scenario growing("small-first", [] {
  unsigned* data = allocate(8ULL * many);
  sparse<<<1, 32>>>(data);
  take_turns(data, [&](int) { sparse<<<many / threads, threads>>>(data); });
});

const Scenario shrinking("large-first", [] {
  unsigned* data = allocate(8ULL * many);
  sparse<<<1, threads>>>(data);
  take_turns(data, [&](int round) { sparse<<<round == 0 ? many / threads : 1, threads>>>(data); });
});

const Scenario drifting("ordered-first", [] {
  unsigned* data = allocate(2ULL * many);
  unsigned* index = allocate(many);
  shuffle<<<many / threads, threads>>>(index, 1);
  look_up<<<many / threads, threads>>>(data, index, data + many);
  shuffle<<<many / threads, threads>>>(index, 40'503);
  take_turns(data, [&](int) { look_up<<<many / threads, threads>>>(data, index, data + many); });
});

// 256 sectors in each of 100 rounds.
__global__ void one_block_works(unsigned* data) {
  if (blockIdx.x != 77'777) return;
  for (unsigned round = 0; round < 100; ++round) data[8 * (round * threads + threadIdx.x)] = round;
}

const Scenario rare("rare-block", [] {
  one_block_works<<<1U << 18U, threads>>>(allocate(many));
  must(cudaDeviceSynchronize());
});

__device__ __noinline__ void increment(unsigned* anywhere) { *anywhere += 1; }

// One instruction reaches the stack four times, and global memory once, at 12.5%.
__global__ void through_generic(unsigned* data, int times) {
  unsigned own = 0;
  unsigned* volatile place = &own;
  for (int i = 0; i < times; ++i) increment(place);
  place = data + 8 * thread_index();
  increment(place);
}

const Scenario generic("generic", [] {
  through_generic<<<blocks, threads>>>(allocate(many), 4);
  must(cudaDeviceSynchronize());
});

}  // namespace
