#include "collect/addresses/snapshot.hpp"

#include <algorithm>
#include <map>

#include "collect/driver/driver.hpp"

namespace coalesce {
namespace {

// Copies are fastest between addresses that are aligned alike.
std::uint64_t room_for(const table::Range& range) { return (range.bytes + 255) / 256 * 256; }

std::uint64_t room_for(const std::vector<table::Range>& ranges) {
  std::uint64_t bytes = 0;
  for (const table::Range& range : ranges) bytes += room_for(range);
  return bytes;
}

// The patch notes a write against one range, so none may overlap.
std::vector<table::Range> joined(const std::map<std::uint64_t, std::uint64_t>& ends_by_base) {
  std::vector<table::Range> ranges;
  for (const auto& [base, end] : ends_by_base) {
    if (ranges.empty() || base >= ranges.back().base + ranges.back().bytes) ranges.push_back({base, 0});
    ranges.back().bytes = std::max(ranges.back().bytes, end - ranges.back().base);
  }
  ranges.resize(std::min<std::size_t>(ranges.size(), table::most_saved_ranges));
  return ranges;
}

}  // namespace

std::vector<table::Range> ranges_to_save(const Launch& launch, const ProgramMemory& memory,
                                         std::uint64_t most_bytes) {
  std::vector<std::pair<std::uint64_t, Allocation>> pointers;
  std::map<std::uint64_t, std::uint64_t> ends_by_base;
  for (const PointerArgument& pointer : launch.pointers) {
    const auto allocation = memory.private_allocation(pointer.address);
    if (!allocation) continue;
    pointers.emplace_back(pointer.address, *allocation);
    ends_by_base[allocation->base] = allocation->base + allocation->bytes;
  }
  if (room_for(joined(ends_by_base)) <= most_bytes) return joined(ends_by_base);
  ends_by_base.clear();
  const std::uint64_t share = most_bytes / pointers.size() / 256 * 256;
  for (const auto& [address, allocation] : pointers) {
    const std::uint64_t base = allocation.bytes <= share ? allocation.base : address;
    ends_by_base[base] = std::min(base + share, allocation.base + allocation.bytes);
  }
  return joined(ends_by_base);
}

Snapshot::Snapshot(const Launch& launch, const ProgramMemory& memory, CUdeviceptr kept_room, CUstream stream)
    : ranges_(ranges_to_save(launch, memory, most_bytes)), stream_(stream) {
  if (room_for(ranges_) > kept_bytes) {
    // The launch itself may need room, for its stacks.
    std::size_t available = 0;
    std::size_t total = 0;
    driver.cuMemGetInfo(&available, &total);
    if (room_for(ranges_) > available / 2) ranges_ = ranges_to_save(launch, memory, available / 2);
    if (driver.cuMemAlloc(&allocated_, room_for(ranges_)) != CUDA_SUCCESS) {
      allocated_ = 0;
      ranges_.clear();
    }
  }
  CUdeviceptr next = allocated_ != 0 ? allocated_ : kept_room;
  for (const table::Range& range : ranges_) {
    if (driver.cuMemcpyAsync(next, range.base, range.bytes, stream) != CUDA_SUCCESS) break;
    copies_.push_back(next);
    next += room_for(range);
  }
  ranges_.resize(copies_.size());
}

Snapshot::~Snapshot() {
  if (allocated_ != 0) driver.cuMemFree(allocated_);
}

CUresult Snapshot::restore(unsigned written) const {
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    if ((written >> i & 1U) == 0) continue;
    const CUresult status = driver.cuMemcpyAsync(ranges_[i].base, copies_[i], ranges_[i].bytes, stream_);
    if (status != CUDA_SUCCESS) return status;
  }
  return driver.cuStreamSynchronize(stream_);
}

}  // namespace coalesce
