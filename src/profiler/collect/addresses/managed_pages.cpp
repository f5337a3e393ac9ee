#include "collect/addresses/managed_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "collect/driver/driver.hpp"
#include "collect/driver/kernel_call.hpp"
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

std::uint64_t ManagedPages::bytes_on_host(const Allocation& allocation) const {
  auto run = on_host_.upper_bound(allocation.base);
  if (run == on_host_.begin() || unused_arguments_.contains(allocation.base)) return allocation.bytes;
  const auto& [start, residence] = *--run;
  const std::uint64_t first = (allocation.base - start) / page_bytes();
  const std::uint64_t end = (allocation.base + allocation.bytes - start + page_bytes() - 1) / page_bytes();
  if (end > residence.size()) return allocation.bytes;
  std::uint64_t pages = 0;
  for (std::uint64_t page = first; page < end; ++page) pages += residence[page] & 1U;
  return pages * page_bytes();
}

std::vector<HostMemory> ManagedPages::host_memory_of(const AccessProfile& profile) const {
  std::map<std::uint64_t, std::uint64_t> reached;
  for (const PointerArgument& pointer : profile.launch.pointers)
    reached[pointer.allocation_base] = pointer.allocation_bytes;
  for (const ModuleVariable& variable : profile.launch.variables) {
    if (variable.is_managed) reached[variable.address] = variable.bytes;
  }
  for (const Instruction& access : profile.global()) {
    if (access.allocation) reached[access.allocation->base] = access.allocation->bytes;
  }
  std::vector<HostMemory> found;
  for (const auto& [base, bytes] : reached) {
    const Residence residence = residence_of(base).value_or(Residence::device);
    if (residence == Residence::device) continue;
    const bool is_pinned = residence == Residence::pinned;
    if (const std::uint64_t away = is_pinned ? bytes : bytes_on_host({base, bytes}); away > 0)
      found.push_back({base, away, is_pinned});
  }
  return found;
}

}  // namespace coalesce
