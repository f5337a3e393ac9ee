// Ways in which a program could notice a sample: by its memory, its timers, its other threads and its graphs.

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "scenario_support.cuh"

namespace {

using namespace std::chrono_literals;

// Reads its scratch for the last time, and then tells L2 not to write it back.
__global__ void consume(unsigned* scratch, unsigned* out) {
  out[thread_index()] = scratch[thread_index()];
  __threadfence();
  __syncthreads();
#if __CUDA_ARCH__ >= 800
  if (threadIdx.x % 32 == 0)
    asm volatile("discard.global.L2 [%0], 128;" ::"l"(__cvta_generic_to_global(scratch + thread_index()))
                 : "memory");
#endif
}

const Scenario discard("discard", [] {
  const Buffer scratch, out;
  bump<51><<<blocks, threads>>>(scratch.data);
  consume<<<blocks, threads>>>(scratch.data, out.data);
  out.print();
});

// Another thread marks the words between those that the kernels change.
const Scenario write_value("write-value", [] {
  const Buffer buffer;
  const Stream marking, working;
  const auto write = DRIVER(cuStreamWriteValue32);
  std::thread marker([&] {
    must(cudaSetDevice(0));
    for (unsigned i = 1; i < elements; i += 2)
      must(write(marking, reinterpret_cast<CUdeviceptr>(buffer.data + i), i, 0));
  });
  bump<51><<<blocks, threads, 0, working>>>(buffer.data);
  bump<52><<<blocks, threads, 0, working>>>(buffer.data);
  bump<53><<<blocks, threads, 0, working>>>(buffer.data);
  marker.join();
  buffer.print();
});

// Another thread reads a pinned counter, which must never go back.
__global__ void count_for_host(volatile unsigned* counter) {
  for (int i = 0; i < 2000; ++i) *counter = *counter + 1;
}

const Scenario watched("watched-counter", [] {
  volatile unsigned* counter = nullptr;
  must(cudaMallocHost(const_cast<unsigned**>(&counter), sizeof *counter));
  *counter = 0;
  std::atomic<bool> is_done = false;
  unsigned steps_back = 0;
  std::thread watcher([&] {
    for (unsigned last = 0; !is_done;) {
      const unsigned now = *counter;
      steps_back += now < last ? 1 : 0;
      last = now;
    }
  });
  count_for_host<<<1, 1>>>(counter);
  must(cudaDeviceSynchronize());
  is_done = true;
  watcher.join();
  std::printf("checksum %u, %u steps back\n", *counter, steps_back);
});

std::size_t free_bytes() {
  std::size_t available = 0, total = 0;
  must(cudaMemGetInfo(&available, &total));
  return available;
}

void allocate(std::size_t bytes) {
  void* memory = nullptr;
  must(cudaMalloc(&memory, bytes));
}

// It plans its memory at the start, and takes it after a first kernel.
const Scenario planned("planned-memory", [] {
  const Buffer buffer;
  const std::size_t plan = free_bytes() - (100U << 20U);
  bump<51><<<blocks, threads>>>(buffer.data);
  allocate(plan);
  bump<52><<<blocks, threads>>>(buffer.data);
  buffer.print();
});

const Scenario tight("tight-memory", [] {
  const Buffer buffer;
  allocate(free_bytes() - (48U << 20U));
  bump<51><<<blocks, threads>>>(buffer.data);
  bump<52><<<blocks, threads>>>(buffer.data);
  buffer.print();
});

// The blocks take tickets from a counter, as a persistent path tracer does.
__global__ void take_tickets(unsigned* data, unsigned count) {
  while (atomicAdd(data, 1) < count) atomicAdd(data + 1 + threadIdx.x, 1);
}

const Scenario beside("allocation-beside", [] {
  const Buffer buffer;
  const Stream stream;
  allocate(free_bytes() - (1ULL << 30U));
  take_tickets<<<blocks, threads, 0, stream>>>(buffer.data, 100'000'000);
  allocate(900U << 20U);
  must(cudaDeviceSynchronize());
  unsigned taken = 0;
  must(cudaMemcpy(&taken, buffer.data, sizeof taken, cudaMemcpyDefault));
  std::printf("checksum %u\n", taken);
});

const Scenario green("green", [] {
  const Buffer first, second;
  CUdevResource all{}, parts[2]{};
  unsigned count = 2;
  must(DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
  must(DRIVER(cuDevSmResourceSplitByCount)(parts, &count, &all, nullptr, 0, 8));
  CUgreenCtx contexts[2]{};
  for (int i = 0; i < 2; ++i) {
    CUdevResourceDesc description = nullptr;
    must(DRIVER(cuDevResourceGenerateDesc)(&description, parts + i, 1));
    must(DRIVER(cuGreenCtxCreate)(contexts + i, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  }
  CUstream stream = nullptr;
  must(DRIVER(cuGreenCtxStreamCreate)(&stream, contexts[0], CU_STREAM_NON_BLOCKING, 0));
  for (int i = 0; i < 300; ++i) bump<51><<<blocks, threads, 0, stream>>>(first.data);
  // The other one is used through its default stream.
  CUcontext current = nullptr;
  must(DRIVER(cuCtxFromGreenCtx)(&current, contexts[1]));
  must(DRIVER(cuCtxPushCurrent)(current));
  bump<52><<<blocks, threads>>>(second.data);
  must(cudaDeviceSynchronize());
  must(DRIVER(cuCtxPopCurrent)(nullptr));
  must(cudaStreamSynchronize(stream));
  first.print();
  second.print();
});

__global__ void add_one(unsigned* data) { data[thread_index()] += 1; }

// It times each block size, and the small one is several times slower.
const Scenario autotune("autotune", [] {
  constexpr unsigned count = 1U << 25U;
  unsigned* data = nullptr;
  cudaEvent_t start = nullptr, stop = nullptr;
  must(cudaMalloc(&data, count * sizeof *data));
  must(cudaEventCreate(&start) + cudaEventCreate(&stop));
  add_one<<<count / 32, 32>>>(data);
  std::map<float, unsigned> blocks_by_time;
  for (const unsigned block : {32, 64, 256}) {
    must(cudaEventRecord(start));
    for (int i = 0; i < 5; ++i) add_one<<<count / block, block>>>(data);
    must(cudaEventRecord(stop) + cudaEventSynchronize(stop));
    float milliseconds = 0;
    must(cudaEventElapsedTime(&milliseconds, start, stop));
    std::fprintf(stderr, "blocks of %u: %.3f ms\n", block, milliseconds);
    blocks_by_time[milliseconds] = block;
  }
  std::printf("checksum: chose %u\n", blocks_by_time.begin()->second);
});

template <class Work>
cudaGraphExec_t capture(cudaStream_t stream, Work work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&executable, graph));
  return executable;
}

// The host function takes a lock that the launching thread holds while it launches.
const Scenario locking("graph-locking", [] {
  static std::timed_mutex mutex;
  static bool got_lock = false;
  const Buffer buffer;
  const Stream stream;
  cudaGraphExec_t graph = capture(stream, [&] {
    bump<51><<<blocks, threads, 0, stream>>>(buffer.data);
    must(cudaLaunchHostFunc(
        stream, [](void*) { got_lock = std::unique_lock(mutex, 3s).owns_lock(); }, nullptr));
    bump<52><<<blocks, threads, 0, stream>>>(buffer.data);
  });
  mutex.lock();
  must(cudaGraphLaunch(graph, stream));
  mutex.unlock();
  buffer.print();
  std::printf("got the lock: %d\n", static_cast<int>(got_lock));
});

__global__ void take_by_swap(int* flag, unsigned* gave_up) {
  for (const long long started = clock64(); atomicCAS(flag, 1, 0) != 1 && *gave_up == 0;) {
    if (clock64() - started > 2'000'000'000) *gave_up = 1;
  }
}

const Scenario swapping("graph-swapping", [] {
  const Buffer buffer;
  const Stream stream, branch;
  auto* flag = reinterpret_cast<int*>(buffer.data);
  cudaEvent_t event = nullptr;
  must(cudaEventCreate(&event));
  cudaGraphExec_t graph = capture(stream, [&] {
    must(cudaEventRecord(event, stream) + cudaStreamWaitEvent(branch, event));
    take_by_swap<<<1, 1, 0, stream>>>(flag, buffer.data + 1);
    raise_flag<51><<<1, 1, 0, branch>>>(flag);
    must(cudaEventRecord(event, branch) + cudaStreamWaitEvent(stream, event));
  });
  must(cudaGraphLaunch(graph, stream));
  buffer.print();
});

const Scenario long_graph("graph-long", [] {
  const Buffer buffer;
  const Stream stream;
  cudaGraphExec_t graph = capture(stream, [&] {
    for (int step = 0; step < 2000; ++step) {
      must(cudaMemsetAsync(buffer.data + 1, step, sizeof *buffer.data, stream));
      bump<51><<<blocks, threads, 0, stream>>>(buffer.data);
    }
  });
  for (int i = 0; i < 10; ++i) must(cudaGraphLaunch(graph, stream));
  buffer.print();
});

// Its loop looks like a wait for the host, but it only adds up.
__global__ void add_up_pinned(const volatile unsigned* from, unsigned* to, int count) {
  for (int i = 0; i < count; ++i) to[2 * threadIdx.x] += from[i];
}

const Scenario busy("busy-on-pinned", [] {
  const Buffer buffer;
  unsigned* pinned = nullptr;
  must(cudaMallocHost(&pinned, 4 * sizeof *pinned));
  for (unsigned i = 0; i < 4; ++i) pinned[i] = i;
  for (int i = 0; i < 10'000; ++i) add_up_pinned<<<1, threads>>>(pinned, buffer.data, 4);
  buffer.print();
});

}  // namespace
