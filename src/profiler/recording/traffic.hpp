#pragma once

#include <array>
#include <cstdint>

#include "recording/launch.hpp"

namespace coalesce {

constexpr unsigned sector_bytes = 32;

// What a number of warp-wide requests cost.
struct Traffic {
  std::uint64_t requests = 0;
  std::uint64_t sectors = 0;
  std::uint64_t bytes = 0;           // distinct bytes used, per request
  std::uint64_t fewest_sectors = 0;  // that could hold those bytes, per request

  Traffic& operator+=(const Traffic& other);
  bool operator==(const Traffic&) const = default;
};

// One execution of one instruction by one warp.
struct WarpRequest {
  std::uint64_t warp = 0;        // linear block index x warps per block + warp within the block
  std::uint32_t occurrence = 0;  // how often this warp had run this instruction before
  std::uint32_t active = 0;      // a bit per lane
  std::array<std::uint64_t, warp_size> addresses{};  // 0 for inactive lanes

  bool is_active(unsigned lane) const { return (active >> lane & 1U) != 0; }
};

// Of the lowest active lane.
std::uint64_t first_address(const WarpRequest& request);

// The cost of a request in which each active lane moves `width` bytes.
Traffic traffic_of(const WarpRequest& request, unsigned width);

}  // namespace coalesce
