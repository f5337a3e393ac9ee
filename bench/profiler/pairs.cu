// Runs before/after pairs of kernels: pairs calibration|loops|held-out before|after|time
// The gain model is fitted on the first two sets. "time" prints a JSON line per pair.

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>

#include "pair_sets.cuh"

namespace {

void* input = nullptr;
void* output = nullptr;

void run(Side side) {
  void* arguments[] = {static_cast<void*>(&input), static_cast<void*>(&output), &side.count};
  // The profiler patches one launch, and needs the others to tell how long the kernel takes with warm caches.
  for (int launch = 0; launch < 16; ++launch)
    cudaLaunchKernel(side.kernel, side.grid, side.threads, arguments, 0, nullptr);
}

// The median of 5 batches. A graph keeps the host's launch rate out of the short kernels' times.
float microseconds(const Side& side) {
  constexpr int launches = 10;
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  Side copy = side;
  void* arguments[] = {static_cast<void*>(&input), static_cast<void*>(&output), &copy.count};
  const cudaKernelNodeParams node{
      const_cast<void*>(side.kernel), side.grid, side.threads, 0, arguments, nullptr};
  std::array<cudaGraphNode_t, launches + 1> nodes{};
  for (int i = 0; i < launches; ++i)
    cudaGraphAddKernelNode(&nodes[i + 1], graph, &nodes[i], i == 0 ? 0 : 1, &node);
  cudaGraphExec_t batch = nullptr;
  cudaGraphInstantiate(&batch, graph, 0);
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  std::array<float, 5> milliseconds{};
  for (float& time : milliseconds) {
    cudaGraphLaunch(batch, nullptr);
    cudaEventRecord(start);
    cudaGraphLaunch(batch, nullptr);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&time, start, end);
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  return 1000 * milliseconds[2] / launches;
}

const char* symbol(const Side& side) {
  const char* name = "";
  cudaFuncGetName(&name, side.kernel);
  return name;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 64;
  const std::string set = argv[1];
  const std::string mode = argv[2];
  cudaMalloc(&input, in_dram + 4096);
  cudaMalloc(&output, in_dram);
  cudaMemset(input, 0x3c, in_dram);
  for (const Pair& pair : set == "calibration" ? calibration() : set == "loops" ? loops() : held_out()) {
    if (mode != "time") {
      run(mode == "before" ? pair.before : pair.after);
      continue;
    }
    std::printf(
        R"({"name": "%s", "fix": "%s", "before": "%s", "after": "%s", "before_us": %.2f, "after_us": %.2f})"
        "\n",
        pair.name.c_str(), pair.fix, symbol(pair.before), symbol(pair.after), microseconds(pair.before),
        microseconds(pair.after));
  }
  cudaDeviceSynchronize();
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
