#pragma once

#include <cstdint>

namespace coalesce {

// In pinned memory, between the timer and the kernel in delay.cu.
struct DelayFlags {
  volatile std::uint32_t is_released;
  volatile std::uint32_t gave_up;
};

}  // namespace coalesce
