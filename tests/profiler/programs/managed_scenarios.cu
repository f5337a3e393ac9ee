// Kernels that are launched once on managed memory. Each prints the microseconds that the program's own
// events saw.

#include <algorithm>

#include "scenario_support.cuh"

namespace {

constexpr unsigned managed_blocks = 32'768;
constexpr std::size_t managed_bytes = std::size_t{managed_blocks} * threads * sizeof(unsigned);

__global__ void given_host_pages(unsigned* data) { data[thread_index()] += 1; }
__global__ void finds_host_pages(unsigned* const* place) { (*place)[thread_index()] += 2; }
__global__ void touches_first(unsigned* data) { data[thread_index()] = 3; }
__global__ void given_gpu_pages(unsigned* data) { data[thread_index()] += 4; }

unsigned* managed(bool is_filled) {
  unsigned* data = nullptr;
  must(cudaMallocManaged(&data, managed_bytes));
  if (is_filled) std::fill_n(data, managed_bytes / sizeof *data, 1);
  return data;
}

template <class Argument>
void launch_timed(const char* name, void (*kernel)(Argument), Argument argument) {
  cudaEvent_t start = nullptr, end = nullptr;
  cudaFuncAttributes loaded{};
  must(cudaFuncGetAttributes(&loaded, kernel));
  must(cudaEventCreate(&start));
  must(cudaEventCreate(&end));
  must(cudaEventRecord(start));
  kernel<<<managed_blocks, threads>>>(argument);
  must(cudaEventRecord(end));
  must(cudaEventSynchronize(end));
  float milliseconds = 0;
  must(cudaEventElapsedTime(&milliseconds, start, end));
  std::printf("%s %.0f\n", name, 1000 * milliseconds);
}

const Scenario managed_once("managed-once", [] {
  launch_timed("given_host_pages", given_host_pages, managed(true));
  const Buffer place;
  unsigned* data = managed(true);
  must(cudaMemcpy(place.data, static_cast<void*>(&data), sizeof data, cudaMemcpyDefault));
  launch_timed("finds_host_pages", finds_host_pages, reinterpret_cast<unsigned* const*>(place.data));
  data = managed(false);
  launch_timed("touches_first", touches_first, data);
  launch_timed("given_gpu_pages", given_gpu_pages, data);
});

}  // namespace
