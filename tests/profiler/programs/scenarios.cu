// Ways in which real programs use the GPU, one per name: scenarios NAME.
// Each prints a checksum that depends on every launch having run exactly once.

#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "scenario_support.cuh"

namespace {

__global__ void cooperative_bump(unsigned* data) {
  data[thread_index()] += 1;
  cooperative_groups::this_grid().sync();
  data[thread_index()] *= 3;
}

__global__ void wait_for_flag(const volatile int* flag, unsigned* data) {
  while (*flag == 0) {
  }
  data[thread_index()] += 7;
}

void entry_points() {
  Buffer buffer;
  const Stream stream;
  bump<1><<<blocks, threads>>>(buffer.data);
  bump<2><<<blocks, threads, 0, cudaStreamPerThread>>>(buffer.data);
  must(cudaDeviceSynchronize());
  const cudaLaunchConfig_t config{blocks, threads, 0, stream, nullptr, 0};
  must(cudaLaunchKernelEx(&config, bump<3>, buffer.data));
  void* arguments[] = {static_cast<void*>(&buffer.data)};
  must(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(cooperative_bump), blocks, threads, arguments, 0,
                                   stream));
  buffer.print();
}

// A module compiled just in time, launched with packed arguments in a context of its own.
void driver_api() {
  const char* ptx = R"(.version 7.0 .target sm_75 .address_size 64
    .visible .entry jit_stride(.param .u64 data) {
      .reg .b32 %r<2>; .reg .b64 %d<3>;
      ld.param.u64 %d0, [data]; mov.u32 %r0, %tid.x; mad.wide.u32 %d1, %r0, 8, %d0;
      ld.global.u32 %r1, [%d1]; add.u32 %r1, %r1, 5; st.global.u32 [%d1], %r1; ret; })";
  Buffer in_primary;
  bump<1><<<blocks, threads>>>(in_primary.data);
  CUcontext context = nullptr;
  must(DRIVER(cuCtxCreate)(&context, nullptr, 0, 0));
  {
    Buffer buffer;
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    must(DRIVER(cuModuleLoadData)(&module, ptx));
    must(DRIVER(cuModuleGetFunction)(&function, module, "jit_stride"));
    std::size_t size = sizeof(void*);
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, static_cast<void*>(&buffer.data),
                     CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    must(DRIVER(cuLaunchKernel)(function, 1, 1, 1, threads, 1, 1, 0, nullptr, nullptr, extra));
    buffer.print();
  }
  must(DRIVER(cuCtxDestroy)(context));
  bump<2><<<blocks, threads>>>(in_primary.data);
  in_primary.print();
}

template <int Tag>
void launch_many(Buffer* buffer) {
  const Stream stream;
  for (int i = 0; i < 500; ++i) bump<Tag><<<blocks, threads, 0, stream>>>(buffer->data);
  must(cudaStreamSynchronize(stream));
}

void several_threads() {
  Buffer buffers[3];
  std::thread workers[] = {std::thread(launch_many<1>, &buffers[0]), std::thread(launch_many<2>, &buffers[1]),
                           std::thread(launch_many<3>, &buffers[2])};
  for (std::thread& worker : workers) worker.join();
  for (const Buffer& buffer : buffers) buffer.print();
}

// A replay that restored memory under the other thread would undo one of its copies.
void copying_thread() {
  const Buffer buffer;
  std::atomic<bool> is_done = false;
  unsigned lost = 0;
  std::thread copier([&] {
    const Stream stream;
    unsigned* cell = buffer.data + 1;
    for (unsigned written = 1, read = 0; !is_done; ++written) {
      must(cudaMemcpyAsync(cell, &written, sizeof written, cudaMemcpyHostToDevice, stream));
      must(cudaStreamSynchronize(stream));
      usleep(2000);
      must(cudaMemcpyAsync(&read, cell, sizeof read, cudaMemcpyDeviceToHost, stream));
      must(cudaStreamSynchronize(stream));
      lost += read != written ? 1 : 0;
    }
  });
  for (int i = 0; i < 20; ++i) {
    bump<1><<<blocks, threads>>>(buffer.data);
    usleep(3000);
  }
  is_done = true;
  copier.join();
  std::printf("lost %u\n", lost);
}

template <int Tag>
void launch_once() {
  const Buffer buffer;
  bump<Tag><<<blocks, threads>>>(buffer.data);
  buffer.print();
}

void device_reset() {
  launch_once<1>();
  must(cudaDeviceReset());
  launch_once<2>();
}

// The parent holds the counters while it waits for a child that needs them.
void child_process() {
  launch_once<1>();
  const pid_t child = fork();
  if (child == 0) _exit(execl("/proc/self/exe", "scenarios", "one-launch", nullptr));
  waitpid(child, nullptr, 0);
  launch_once<3>();
}

void managed_memory() {
  unsigned* data = nullptr;
  must(cudaMallocManaged(&data, elements * sizeof *data));
  for (unsigned i = 0; i < elements; ++i) data[i] = i;
  bump<1><<<blocks, threads>>>(data);
  print_checksum(data);
}

void most_of_memory() {
  std::size_t available = 0;
  std::size_t total = 0;
  must(cudaMemGetInfo(&available, &total));
  const std::size_t bytes = available / 5 * 4;
  unsigned* data = nullptr;
  must(cudaMalloc(&data, bytes));
  must(cudaMemset(data, 1, bytes));
  bump<1><<<blocks, threads>>>(data);
  bump<1><<<blocks, threads>>>(data);
  print_checksum(data);
}

void profiler_range() {
  launch_once<1>();
  must(cudaProfilerStart());
  launch_once<2>();
  must(cudaProfilerStop());
  launch_once<3>();
}

void waits_for_host() {
  const Buffer buffer;
  int* flag = nullptr;
  must(cudaHostAlloc(&flag, sizeof *flag, cudaHostAllocMapped));
  *flag = 0;
  wait_for_flag<<<1, threads>>>(flag, buffer.data);
  *static_cast<volatile int*>(flag) = 1;
  bump<1><<<blocks, threads>>>(buffer.data);
  buffer.print();
}

void waits_for_kernel() {
  const Buffer buffer;
  const Buffer flag;
  const Stream first;
  const Stream second;
  // Loading a kernel lazily would itself wait for the running one.
  cudaFuncAttributes attributes{};
  must(cudaFuncGetAttributes(&attributes, raise_flag<>));
  wait_for_kernel<<<1, threads, 0, first>>>(reinterpret_cast<int*>(flag.data), buffer.data);
  raise_flag<<<1, 1, 0, second>>>(reinterpret_cast<int*>(flag.data));
  must(cudaDeviceSynchronize());
  bump<1><<<blocks, threads>>>(buffer.data);
  buffer.print();
}

void killed() {
  launch_once<1>();
  std::raise(SIGKILL);
}

void idles() {
  launch_once<1>();
  pause();
}

void never_exits() {
  const Buffer buffer;
  for (;;) {
    bump<1><<<blocks, threads>>>(buffer.data);
    must(cudaDeviceSynchronize());
  }
}

const Scenario scenarios[] = {
    {"one-launch", launch_once<2>},
    {"no-launch", [] { must(cudaFree(nullptr)); }},
    {"entry-points", entry_points},
    {"driver-api", driver_api},
    {"threads", several_threads},
    {"reset", device_reset},
    {"child", child_process},
    {"managed", managed_memory},
    {"most-of-memory", most_of_memory},
    {"profiler-range", profiler_range},
    {"waits-for-host", waits_for_host},
    {"waits-for-kernel", waits_for_kernel},
    {"killed", killed},
    {"idles", idles},
    {"never-exits", never_exits},
    {"copying-thread", copying_thread},
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || Scenario::all().count(argv[1]) == 0) return 64;
  Scenario::all().at(argv[1])();
}
