#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace coalesce {

// The addresses of the device functions that take the place of the driver's.
struct StandIns {
  std::uint64_t ignore = 0;  // for printf and free
  std::uint64_t allocate = 0;
  std::uint64_t stop = 0;  // for all others
};

// A cubin whose kernels have no effect that the Sanitizer API misses: they call the stand-ins, and lack their
// discards and their writes to surfaces and tensors. Every instruction keeps its offset.
// Throws InputError if that cannot be done.
std::string scout_image(std::string_view cubin, const StandIns& stand_ins);

}  // namespace coalesce
