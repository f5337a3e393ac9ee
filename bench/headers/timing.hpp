#pragma once

#include <aligned/cuda_error.hpp>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <vector>

namespace bench {

using work = std::function<void()>;

class event {
 public:
  event() { aligned::check_cuda(cudaEventCreate(&handle_), "cudaEventCreate"); }
  event(const event&) = delete;
  event& operator=(const event&) = delete;
  ~event() { cudaEventDestroy(handle_); }

  void record() { aligned::check_cuda(cudaEventRecord(handle_), "cudaEventRecord"); }

  float ms_since(const event& start) const {
    float ms = 0;
    aligned::check_cuda(cudaEventSynchronize(handle_), "cudaEventSynchronize");
    aligned::check_cuda(cudaEventElapsedTime(&ms, start.handle_, handle_), "cudaEventElapsedTime");
    return ms;
  }

 private:
  cudaEvent_t handle_ = nullptr;
};

// The contenders take turns, so that drift hits them alike. Each timed run follows an untimed one, which
// warms it up and keeps the GPU busy while the timed one is launched.
inline std::vector<float> median_ms(const std::vector<work>& contenders, int rounds = 15) {
  event start;
  event stop;
  std::vector<std::vector<float>> times(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      contenders[i]();
      start.record();
      contenders[i]();
      stop.record();
      aligned::check_cuda(cudaGetLastError(), "a launch");
      times[i].push_back(stop.ms_since(start));
    }
  }
  std::vector<float> medians;
  for (auto& series : times) {
    std::sort(series.begin(), series.end());
    medians.push_back(series[rounds / 2]);
  }
  return medians;
}

void access_speed();
void size_sweep();
void scalar_speed();
void grid_speed();
void gather_speed();
void contention_speed();
void soa_speed();
void complex_speed();
void complex_error();

}  // namespace bench
