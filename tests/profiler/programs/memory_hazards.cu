// Memory and effects that a second run of a kernel, or putting memory back, would spoil.

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "scenario_support.cuh"

namespace {

constexpr std::size_t staging_bytes = 1U << 20U;

void launch_three(const Buffer& buffer) {
  bump<31><<<blocks, threads>>>(buffer.data);
  bump<32><<<blocks, threads>>>(buffer.data);
  bump<33><<<blocks, threads>>>(buffer.data);
  buffer.print();
}

// A host thread counts in memory that no kernel touches, as a data loader fills its next batch.
void count_beside_kernels(void* staging) {
  const Buffer buffer;
  std::memset(staging, 0, staging_bytes);
  std::atomic<bool> is_done = false;
  unsigned lost = 0;
  std::thread counter([&] {
    auto* cell = static_cast<volatile unsigned*>(staging);
    for (unsigned round = 0; !is_done; usleep(100)) {
      lost += *cell != round ? 1 : 0;
      *cell = ++round;
    }
  });
  launch_three(buffer);
  is_done = true;
  counter.join();
  std::printf("lost %u\n", lost);
}

const Scenario pinned("pinned", [] {
  void* staging = nullptr;
  must(cudaMallocHost(&staging, staging_bytes));
  count_beside_kernels(staging);
});

const Scenario registered("registered", [] {
  alignas(4096) static char staging[staging_bytes];
  must(cudaHostRegister(staging, staging_bytes, 0));
  count_beside_kernels(staging);
});

const Scenario managed_staging("managed-staging", [] {
  void* staging = nullptr;
  must(cudaMallocManaged(&staging, staging_bytes));
  count_beside_kernels(staging);
});

__global__ void count_threads(unsigned* counter) { atomicAdd_system(counter, 1); }

void count_in(unsigned* counter) {
  must(cudaMemset(counter, 0, sizeof *counter));
  count_threads<<<1, threads>>>(counter);
  unsigned count = 0;
  must(cudaMemcpy(&count, counter, sizeof count, cudaMemcpyDefault));
  std::printf("checksum %u\n", count);
}

const Scenario mapped_host("mapped-host", [] {
  must(cudaFree(nullptr));
  CUmemAllocationProp on_host{};
  on_host.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  on_host.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA;
  const CUmemAccessDesc by_gpu{{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  constexpr std::size_t bytes = 2U << 20U;
  CUmemGenericAllocationHandle handle = 0;
  CUdeviceptr address = 0;
  must(DRIVER(cuMemCreate)(&handle, bytes, &on_host, 0));
  must(DRIVER(cuMemAddressReserve)(&address, bytes, 0, 0, 0));
  must(DRIVER(cuMemMap)(address, bytes, 0, handle, 0));
  must(DRIVER(cuMemSetAccess)(address, bytes, &by_gpu, 1));
  count_in(reinterpret_cast<unsigned*>(address));
});

// Where the GPU cannot reach pageable memory, pinning the same page stands in.
const Scenario pageable("pageable", [] {
  alignas(4096) static unsigned page[1024];
  int is_reachable = 0;
  must(cudaDeviceGetAttribute(&is_reachable, cudaDevAttrPageableMemoryAccess, 0));
  if (is_reachable == 0) must(cudaHostRegister(page, sizeof page, 0));
  count_threads<<<1, threads>>>(page);
  must(cudaDeviceSynchronize());
  std::printf("checksum %u\n", page[0]);
});

// Another process, which is not profiled, counts between the elements that the kernels change.
void count_through_ipc(int from_parent, int to_parent) {
  unsetenv("CUDA_INJECTION64_PATH");
  cudaIpcMemHandle_t handle{};
  unsigned* data = nullptr;
  must(read(from_parent, &handle, sizeof handle) != sizeof handle);
  must(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&data), handle, cudaIpcMemLazyEnablePeerAccess));
  must(write(to_parent, "", 1) != 1);
  unsigned lost = 0;
  pollfd is_done{from_parent, POLLIN, 0};
  for (unsigned written = 1, found = 0; poll(&is_done, 1, 0) == 0; ++written) {
    must(cudaMemcpy(data + 1, &written, sizeof written, cudaMemcpyDefault));
    usleep(500);
    must(cudaMemcpy(&found, data + 1, sizeof found, cudaMemcpyDefault));
    lost += found != written ? 1 : 0;
  }
  std::printf("lost %u\n", lost);
}

const Scenario ipc("ipc", [] {
  int down[2];
  int up[2];
  must(pipe(down) + pipe(up));
  if (fork() == 0) {
    count_through_ipc(down[0], up[1]);
    return;
  }
  close(up[1]);
  const Buffer buffer;
  cudaIpcMemHandle_t handle{};
  char is_open = 0;
  must(cudaIpcGetMemHandle(&handle, buffer.data));
  must(write(down[1], &handle, sizeof handle) != sizeof handle || read(up[0], &is_open, 1) != 1);
  bump<31><<<blocks, threads>>>(buffer.data);
  bump<32><<<blocks, threads>>>(buffer.data);
  must(cudaDeviceSynchronize());
  must(write(down[1], "", 1) != 1);
  wait(nullptr);
  must(cudaMemset(buffer.data + 1, 0, sizeof *buffer.data));
  buffer.print();
});

__device__ unsigned launches_so_far;
__device__ unsigned* hidden;

// Its arguments do not show all that it changes.
__global__ void change_unnamed_memory(unsigned* named) {
  if (thread_index() == 0) named[0] = ++launches_so_far;
  hidden[thread_index()] += 1;
}

const Scenario unnamed("unnamed-memory", [] {
  const Buffer named;
  const Buffer other;
  must(cudaMemcpyToSymbol(hidden, static_cast<const void*>(&other.data), sizeof other.data));
  change_unnamed_memory<<<blocks, threads>>>(named.data);
  named.print();
  other.print();
});

}  // namespace
