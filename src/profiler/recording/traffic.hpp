#pragma once

#include <array>
#include <cstdint>

#include "recording/access_kinds.hpp"
#include "recording/launch.hpp"

namespace coalesce {

using common::sector_bytes;

// What a number of warp-wide requests cost: sectors in global and local memory, wavefronts in shared memory.
struct Traffic {
  std::uint64_t requests = 0;
  std::uint64_t sectors = 0;
  std::uint64_t bytes = 0;             // distinct bytes used, per request
  std::uint64_t fewest_sectors = 0;    // that could hold those bytes, per request
  std::uint64_t wavefronts = 0;        // turns that the banks take
  std::uint64_t ideal_wavefronts = 0;  // if no two words shared a bank
  std::uint64_t atomic_lanes = 0;  // that took part in atomics; `bytes` over the width gives their addresses

  Traffic& operator+=(const Traffic& other);
  bool operator==(const Traffic&) const = default;
};

inline constexpr std::array traffic_counts{
    &Traffic::requests,   &Traffic::sectors,          &Traffic::bytes,       &Traffic::fewest_sectors,
    &Traffic::wavefronts, &Traffic::ideal_wavefronts, &Traffic::atomic_lanes};
static_assert(sizeof(Traffic) == traffic_counts.size() * sizeof(std::uint64_t));

// One execution of one instruction by one warp.
struct WarpRequest {
  std::uint64_t warp = 0;        // linear block index x warps per block + warp within the block
  std::uint32_t occurrence = 0;  // how often this warp had run this instruction before
  std::uint32_t active = 0;      // a bit per lane
  std::array<std::uint64_t, warp_size>
      addresses{};  // 0 for inactive lanes; in shared and local memory, offsets

  bool is_active(unsigned lane) const { return (active >> lane & 1U) != 0; }
};

// Of the lowest active lane.
std::uint64_t first_address(const WarpRequest& request);

// Small enough to negate and to add, whatever addresses a damaged recording holds.
inline std::int64_t bytes_between(std::uint64_t from, std::uint64_t to) {
  return static_cast<std::int64_t>(to - from) % (std::int64_t{1} << 61U);
}

// The cost of a global load or store in which each active lane moves `width` bytes.
Traffic traffic_of(const WarpRequest& request, unsigned width);

// All that a request's cost depends on, besides its addresses.
struct AccessForm {
  MemorySpace space = MemorySpace::global;
  AccessKind kind = AccessKind::load;
  AccessPath path = AccessPath::plain;
  unsigned width = 0;
};

Traffic traffic_of(const WarpRequest& request, const AccessForm& form);

// The banks serve this many neighbouring lanes at a time, and only those can conflict.
unsigned lanes_per_phase(const WarpRequest& request, const AccessForm& form);

}  // namespace coalesce
