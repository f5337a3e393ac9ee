#pragma once

#include <vector>

#include "analysis/access/pointee.hpp"
#include "common/gpu_traits.hpp"

namespace coalesce {

// The bytes of an element that one access moves.
struct Span {
  std::uint64_t offset = 0;
  std::uint64_t width = 0;

  auto operator<=>(const Span&) const = default;
};

// The bytes by which the address grows with a thread's x and y in the grid.
struct ThreadSteps {
  std::int64_t x = 0;
  std::int64_t y = 0;
};

// The instructions with which each lane moves parts of one element.
struct AccessGroup {
  AccessKind kind = AccessKind::load;
  Pointee pointee;
  std::optional<Subobject> element_type;  // with -g: the pointee, or the member that lanes step over
  std::uint64_t element_bytes = 0;        // without -g, the largest size that the addresses allow
  std::vector<const Instruction*> instructions;
  std::vector<Span> spans;  // in order; a loop over the element gives one for each round
  bool loops_over_element = false;
  std::int64_t round_step = 0;        // in bytes, from one round of its loop to the next
  double rounds = 1;                  // that the mean warp runs
  bool is_written_back = false;       // it stores the changed part of a struct that was loaded whole
  std::vector<WarpRequest> elements;  // sample requests, each lane's address being its element's start
  std::optional<ThreadSteps> steps;   // in a block of several rows, if the samples show them
  Traffic traffic;
  std::uint64_t widest_access = common::portable_widest_access;
  std::uint64_t widest_seen = 0;      // an alignment that its type, or the kernel's accesses to it, prove
  std::uint32_t multiprocessors = 0;  // of the GPU that it ran on; 0 under the model

  std::uint64_t waste() const { return traffic.sectors - traffic.fewest_sectors; }
  bool covers(Span bytes) const;
};

// Of the instructions that have traffic and sample addresses.
std::vector<AccessGroup> group_accesses(const Recording& recording, const Kernel& kernel,
                                        const AccessProfile& profile);

std::uint64_t bytes_of(const std::vector<Span>& spans);

// Of the lanes in the sample requests.
double active_share(const AccessGroup& group);

// Whether each lane has the element after its neighbour's.
bool lanes_are_consecutive(const AccessGroup& group);

// The request with `offset` added to each active lane's address.
WarpRequest shifted(WarpRequest request, std::uint64_t offset);

}  // namespace coalesce
