#pragma once

// A CUtensorMap that a kernel can take by value under MSVC too. C++11, with no CUDA header.
//
//   __global__ void kernel(const __grid_constant__ aligned::tensor_map map) { ... map.get() ... }

#include <aligned/align.hpp>

struct CUtensorMap_st;

namespace aligned {

// CUDA 13's CUtensorMap asks for 128 bytes, which MSVC refuses in a parameter (C2719). The GPU needs only 64.
struct ALIGNED_AS(64) tensor_map {
  tensor_map() = default;

  // Implicit, so that a launch still passes the map that the driver encoded.
  ALIGNED_HOST_DEVICE tensor_map(const CUtensorMap_st& encoded) {
    std::memcpy(opaque, static_cast<const void*>(&encoded), sizeof opaque);
  }

  // The address to give to a TMA instruction. It may not be a multiple of 128, so copy the tensor_map and not
  // what this points to.
  ALIGNED_HOST_DEVICE const CUtensorMap_st* get() const {
    return reinterpret_cast<const CUtensorMap_st*>(this);
  }

  std::uint64_t opaque[16];
};

}  // namespace aligned
