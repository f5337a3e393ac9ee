// Kernels that wait for the host. Each writes down whether its answer came in time.

#include <cuda/atomic>

#include "scenario_support.cuh"

namespace cub {
struct Impostor {};
}  // namespace cub

namespace {

constexpr long long patience_cycles = 2'000'000'000;

__device__ unsigned wait_for(const volatile int* flag, int value) {
  for (const long long started = clock64(); *flag < value;) {
    if (clock64() - started > patience_cycles) return 0;
  }
  return 1;
}

template <class Tag>
__global__ void serve_queue(const int* flag, unsigned* data) {
  for (int job = 1; job <= 3; ++job) data[job] += wait_for(flag, job);
}

__global__ void wait_in_libcudacxx(int* flag, unsigned* data) {
  cuda::atomic_ref<int>(*flag).wait(0);
  data[0] += 1;
}

__device__ const int* unnamed_flag;

__global__ void wait_for_unnamed_flag(unsigned* data) { data[0] += wait_for(unnamed_flag, 1); }

template <class Launch>
void answer_after(Launch launch) {
  const Buffer buffer;
  int* flag = nullptr;
  must(cudaMallocHost(&flag, sizeof *flag));
  *flag = 0;
  must(cudaMemcpyToSymbol(unnamed_flag, static_cast<const void*>(&flag), sizeof flag));
  launch(flag, buffer.data);
  *static_cast<volatile int*>(flag) = 3;
  buffer.print();
}

const Scenario queue("queue", [] {
  answer_after([](int* flag, unsigned* data) { serve_queue<void><<<1, 1>>>(flag, data); });
});

const Scenario impostor("cub-impostor", [] {
  answer_after([](int* flag, unsigned* data) { serve_queue<cub::Impostor><<<1, 1>>>(flag, data); });
});

const Scenario atomic_wait("atomic-wait", [] {
  answer_after([](int* flag, unsigned* data) { wait_in_libcudacxx<<<1, 1>>>(flag, data); });
});

const Scenario unnamed("unnamed-flag", [] {
  answer_after([](int*, unsigned* data) { wait_for_unnamed_flag<<<1, 1>>>(data); });
});

const Scenario copied("copied-flag", [] {
  const Buffer buffer;
  const Buffer flag;
  const Stream waiting;
  const Stream copying;
  const int answer = 3;
  serve_queue<int><<<1, 1, 0, waiting>>>(reinterpret_cast<int*>(flag.data), buffer.data);
  must(cudaMemcpyAsync(flag.data, &answer, sizeof answer, cudaMemcpyDefault, copying));
  buffer.print();
});

// The waiting kernel keeps its module patched, and another kernel of that module runs meanwhile.
const Scenario beside("launch-beside-a-wait", [] {
  const Buffer other;
  const Stream waiting;
  const Stream stream;
  cudaFuncAttributes attributes{};
  must(cudaFuncGetAttributes(&attributes, bump<41>));
  answer_after([&](int*, unsigned* data) {
    wait_for_unnamed_flag<<<1, 1, 0, waiting>>>(data);
    bump<41><<<blocks, threads, 0, stream>>>(other.data);
  });
  other.print();
});

// The same, but a graph is made of that module meanwhile.
const Scenario graph("graph-beside-a-wait", [] {
  const Buffer other;
  const Stream waiting;
  const Stream stream;
  cudaFuncAttributes attributes{};
  must(cudaFuncGetAttributes(&attributes, bump<41>));
  cudaGraphExec_t executable = nullptr;
  answer_after([&](int*, unsigned* data) {
    wait_for_unnamed_flag<<<1, 1, 0, waiting>>>(data);
    cudaGraph_t captured = nullptr;
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    bump<41><<<blocks, threads, 0, stream>>>(other.data);
    must(cudaStreamEndCapture(stream, &captured));
    must(cudaGraphInstantiate(&executable, captured));
    must(cudaGraphLaunch(executable, stream));
  });
  for (int i = 0; i < 3; ++i) must(cudaGraphLaunch(executable, stream));
  other.print();
});

}  // namespace
