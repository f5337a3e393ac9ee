#include "collect/tracking/delay.hpp"

// Keeps a stream waiting until the host has queued a timed launch. It gives up after about a millisecond,
// because that launch may itself wait for the stream: under CUDA_LAUNCH_BLOCKING, or to load its code.
extern "C" __global__ void coalesce_delay(coalesce::DelayFlags* flags) {
  constexpr long long most_cycles = 2'000'000;
  const long long started = clock64();
  while (flags->is_released == 0) {
    if (clock64() - started < most_cycles) continue;
    flags->gave_up = 1;
    return;
  }
}
