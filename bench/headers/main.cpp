#include <cstdio>
#include <exception>
#include <string_view>

#include "timing.hpp"

int main(int argc, char** argv) try {
  const std::pair<std::string_view, void (*)()> parts[] = {
      {"access", bench::access_speed},  {"sizes", bench::size_sweep},
      {"scalars", bench::scalar_speed}, {"grids", bench::grid_speed},
      {"gather", bench::gather_speed},  {"contention", bench::contention_speed},
      {"soa", bench::soa_speed},        {"complex", bench::complex_speed},
      {"error", bench::complex_error}};
  std::vector<void (*)()> chosen;
  for (const auto& [name, run] : parts) {
    if (argc == 1 || (argc == 2 && name == argv[1])) chosen.push_back(run);
  }
  if (chosen.empty()) {
    std::fputs("usage: header-bench [access|sizes|scalars|grids|gather|contention|soa|complex|error]\n",
               stderr);
    return 2;
  }

  cudaDeviceProp device{};
  aligned::check_cuda(cudaGetDeviceProperties(&device, 0), "cudaGetDeviceProperties");
  std::printf("%s, CUDA %d.%d\n", device.name, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);

  for (const auto run : chosen) run();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "header-bench: %s\n", error.what());
  return 1;
}
