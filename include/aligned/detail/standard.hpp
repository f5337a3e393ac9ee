#pragma once

// The small standard headers that device-side code uses. NVRTC has none, so there it gets stand-ins.

#include <aligned/detail/config.hpp>

#if defined(__CUDACC_RTC__)
#include <aligned/detail/nvrtc_standard.hpp>
#else
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>
#endif
