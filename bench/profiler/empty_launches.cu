// Launches an empty kernel N times. Prints the host's nanoseconds per launch, and how much memory it gained.

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace {

__global__ void nothing() {}

long resident_kib() {
  long total = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE) / 1024;
}

// Short bursts into an empty queue time the host alone, not the GPU's draining of the queue.
double nanoseconds_per_launch() {
  constexpr int burst = 200;
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < burst; ++i) nothing<<<1, 32>>>();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / burst;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<double> bursts((argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 1000000) / 200 + 1);
  for (int i = 0; i < 50; ++i) nanoseconds_per_launch();
  const long before = resident_kib();
  for (double& burst : bursts) burst = nanoseconds_per_launch();
  const long gained = resident_kib() - before;
  std::sort(bursts.begin(), bursts.end());
  std::size_t available = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&available, &total) != cudaSuccess) return 1;
  std::printf("{\"ns_per_launch\": %.0f, \"gained_kib\": %ld, \"gpu_mib\": %zu}\n", bursts[bursts.size() / 2],
              gained, (total - available) >> 20U);
}
