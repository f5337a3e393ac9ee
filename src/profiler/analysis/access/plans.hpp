#pragma once

#include "analysis/access/behaviour.hpp"

// Replays that several kinds of fix share.
namespace coalesce {

// Lanes lie side by side from a sector boundary, with an array for each span.
PlanAfter lanes_side_by_side(const Evidence& launch, const AccessGroup& group);

// Each lane has the element after its neighbour's, and the elements stay as they are.
PlanAfter elements_side_by_side(const Evidence& launch, const AccessGroup& group);
PlanAfter neighbouring_elements(const AccessGroup& group, bool fills_idle_lanes);

// Whatever lay at one offset of each `row_bytes` gets an array of its own.
PlanAfter as_arrays(const Types& types, const AccessGroup& group, std::uint64_t row_bytes);

// The warp moves its lanes' elements as one stream of words, as wide as their addresses allow.
PlanAfter by_whole_warp(const AccessGroup& group);

// The accesses once the struct is aligned, which may move it within the structs around it.
PlanAfter realigned(const common::OnStruct& fix, bool is_moved_whole, const Types& types,
                    const AccessGroup& group);

// Counted from an element far below the pointer, since indices can be negative.
std::uint64_t bytes_into_array(std::uint64_t address, const AccessGroup& group, std::uint64_t element_bytes);

}  // namespace coalesce
