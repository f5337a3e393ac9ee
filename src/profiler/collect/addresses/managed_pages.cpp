#include "collect/addresses/managed_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"

namespace coalesce {
namespace {

std::uint64_t page_bytes() { return static_cast<std::uint64_t>(getpagesize()); }

// The lowest bit of each element is set if that page is on the host.
std::vector<unsigned char> residence_from(std::uint64_t start, std::uint64_t pages) {
  std::vector<unsigned char> residence(pages);
  if (mincore(reinterpret_cast<void*>(start), pages * page_bytes(), residence.data()) != 0) residence.clear();
  return residence;
}

}  // namespace

ManagedPages::ManagedPages(const Launch& launch, const ProgramMemory& memory) {
  std::vector<Allocation> managed;
  for (const auto& [allocation, is_unused] : memory.managed()) {
    managed.push_back(allocation);
    if (is_unused &&
        std::ranges::count(launch.pointers, allocation.base, &PointerArgument::allocation_base) > 0)
      unused_arguments_[allocation.base] = allocation.bytes;
  }
  for (const PointerArgument& pointer : launch.pointers) {
    if (pointer.is_managed) managed.push_back({pointer.allocation_base, pointer.allocation_bytes});
  }
  for (const ModuleVariable& variable : launch.variables) {
    if (variable.is_managed) managed.push_back({variable.address, variable.bytes});
  }
  // A program's many small objects lie side by side, and are asked about together.
  std::ranges::sort(managed, {}, &Allocation::base);
  for (auto next = managed.begin(); next != managed.end();) {
    const std::uint64_t first = next->base / page_bytes();
    std::uint64_t end = first;
    for (; next != managed.end() && next->base / page_bytes() <= end; ++next)
      end = std::max(end, (next->base + next->bytes + page_bytes() - 1) / page_bytes());
    on_host_[first * page_bytes()] = residence_from(first * page_bytes(), end - first);
  }
}

bool ManagedPages::send_back(CUstream stream, std::uint64_t used_bytes) const {
  if (on_host_.empty()) return false;
  Trace trace;
  bool has_moved = false;
  const auto move_to_host = [&](std::uint64_t address, std::uint64_t bytes) {
    has_moved |= driver.cuMemPrefetchAsync_v2(address, bytes, {CU_MEM_LOCATION_TYPE_HOST, 0}, 0, stream) ==
                 CUDA_SUCCESS;
  };
  for (const auto& [start, before] : on_host_) {
    const std::vector<unsigned char> now = residence_from(start, before.size());
    const auto has_left = [&, &before = before](std::size_t page) {
      return (before[page] & ~now[page] & 1U) != 0;
    };
    for (std::size_t first = 0, end = 0; first < now.size(); first = end + 1) {
      for (end = first; end < now.size() && has_left(end);) ++end;
      if (end > first) move_to_host(start + first * page_bytes(), (end - first) * page_bytes());
    }
  }
  // The scout has also made pages that did not exist. Fetching one from the host takes about as long as
  // making it. That needs the host's memory, which a pool that the launch hardly uses is not worth.
  constexpr std::uint64_t most_bytes = 1U << 30U, most_times_used = 2;
  std::uint64_t room = std::min(most_bytes, most_times_used * used_bytes);
  for (const auto& [base, bytes] : unused_arguments_) {
    if (bytes > room) continue;
    move_to_host(base, bytes);
    room -= bytes;
  }
  driver.cuStreamSynchronize(stream);
  trace.step("  send managed pages back");
  return has_moved;
}

}  // namespace coalesce
