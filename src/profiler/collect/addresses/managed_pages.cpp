#include "collect/addresses/managed_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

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

ManagedPages::ManagedPages(const Launch& launch) {
  const auto note = [&](std::uint64_t base, std::uint64_t bytes) {
    const std::uint64_t start = base / page_bytes() * page_bytes();
    const std::uint64_t pages = (base + bytes - start + page_bytes() - 1) / page_bytes();
    if (on_host_[start].size() < pages) on_host_[start] = residence_from(start, pages);
  };
  for (const PointerArgument& pointer : launch.pointers) {
    if (pointer.is_managed) note(pointer.allocation_base, pointer.allocation_bytes);
  }
  for (const ModuleVariable& variable : launch.variables) {
    if (variable.is_managed) note(variable.address, variable.bytes);
  }
}

void ManagedPages::send_back(CUstream stream) const {
  if (on_host_.empty()) return;
  Trace trace;
  for (const auto& [start, before] : on_host_) {
    const std::vector<unsigned char> now = residence_from(start, before.size());
    const auto has_left = [&, &before = before](std::size_t page) {
      return (before[page] & ~now[page] & 1U) != 0;
    };
    for (std::size_t first = 0, end = 0; first < now.size(); first = end + 1) {
      for (end = first; end < now.size() && has_left(end);) ++end;
      if (end > first) {
        driver.cuMemPrefetchAsync_v2(start + first * page_bytes(), (end - first) * page_bytes(),
                                     {CU_MEM_LOCATION_TYPE_HOST, 0}, 0, stream);
      }
    }
  }
  driver.cuStreamSynchronize(stream);
  trace.step("  send managed pages back");
}

}  // namespace coalesce
