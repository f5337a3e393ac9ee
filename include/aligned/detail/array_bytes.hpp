#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace aligned::detail {

inline std::size_t array_bytes(std::size_t count, std::size_t element_size) {
  if (count > PTRDIFF_MAX / element_size) {
    throw std::length_error("aligned: " + std::to_string(count) + " elements of " +
                            std::to_string(element_size) + " bytes do not fit in the address space");
  }
  return count * element_size;
}

// What cudaMalloc and cudaMallocHost promise.
inline constexpr std::size_t cuda_allocation_alignment = 256;

}  // namespace aligned::detail
