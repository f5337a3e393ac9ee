#pragma once

#include "compare/rearranged_buffers.hpp"

// What in one process's memory stands for what in another's. An edit may add, drop, resize or reorder
// buffers.
namespace coalesce {

// For each buffer of `plain`, its twin in `other`.
std::vector<std::optional<std::uint32_t>> pair_buffers(const ProcessMemory& plain, const ProcessMemory& other,
                                                       const std::vector<LayoutChange>& changes,
                                                       const BufferChanges& rearranged);

// For each sighting of `plain`, the same moment in `other`.
std::vector<std::optional<std::size_t>> pair_sightings(
    const ProcessMemory& plain, const ProcessMemory& other,
    const std::vector<std::optional<std::uint32_t>>& twins);

// Gives the regions of two sightings the same columns, through a change of layout. False if there is no way.
bool match_regions(std::vector<Elements>& plain, std::vector<Elements>& other,
                   const std::vector<LayoutChange>& changes);

}  // namespace coalesce
