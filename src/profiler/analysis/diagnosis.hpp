#pragma once

#include "analysis/lane_pattern.hpp"
#include "analysis/replay.hpp"

namespace coalesce {

constexpr std::uint64_t widest_access = 16;

// Why one group wastes sectors, and how it would access memory once fixed.
struct Diagnosis {
  Cause cause = Cause::strided;
  LanePattern lanes;
  std::optional<Subobject> struct_type;  // with -g: the struct to change, within the pointee
  std::uint64_t struct_bytes = 0;        // 0 if the cause is not in a struct
  std::uint64_t alignment = 0;           // to give it
  std::vector<Span> pieces;              // in which one such struct moves now
  AccessPlan after;
  bool by_warp = false;                     // `after` is cooperative access
  std::optional<AccessPlan> after_by_warp;  // if cooperative access would do better still
};

// None if the group wastes nothing to speak of, or its sample requests do not show why.
// `widest_seen` is the widest access to the same type anywhere in the kernel, which proves an alignment.
std::optional<Diagnosis> diagnose(const Types& types, const AccessGroup& group, std::uint64_t widest_seen);

}  // namespace coalesce
