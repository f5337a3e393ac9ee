// Runs before each global access of a patched kernel, once per active lane.

#include <sanitizer_patching.h>

#include "collect/addresses/access_table.hpp"

namespace {

using namespace coalesce::table;

// The values of AccessKind and AccessPath, whose header is not for device code.
enum : std::uint8_t { load, store, atomic };
enum : std::uint8_t { plain, async_copy, bulk_copy };

struct Access {
  std::uint64_t pc;
  std::uint64_t address;
  std::uint32_t width;
  std::uint8_t kind;
  std::uint8_t path;
};

__device__ __forceinline__ unsigned find_slot(Table& table, const Access& access) {
  constexpr unsigned most_probes = 64;
  auto index = static_cast<unsigned>((access.pc >> 4U) * 0x9e3779b97f4a7c15ULL >> (64 - slot_bits));
  for (unsigned probe = 0; probe < most_probes; ++probe, index = (index + 1) % slot_count) {
    Slot& slot = table.slots[index];
    unsigned long long owner = slot.pc;
    if (owner == 0) owner = atomicCAS(&slot.pc, 0, access.pc);
    if (owner == 0) {
      slot.kind = access.kind;
      slot.path = access.path;
      slot.width = access.path == bulk_copy ? 0 : access.width;
      table.used_slots[atomicAdd(&table.header.slots_used, 1)] = index;
    }
    if (owner == 0 || owner == access.pc) return index;
  }
  table.header.overflowed = 1;
  return slot_count;
}

// Done by one lane for its warp. Returns where the lanes are to put their addresses, or request_count.
__device__ __forceinline__ unsigned count_request(Table& table, const Access& access, std::uint64_t warp,
                                                  unsigned active, unsigned sectors, unsigned bytes) {
  const unsigned index = find_slot(table, access);
  if (index == slot_count) return request_count;
  Slot& slot = table.slots[index];
  const unsigned long long earlier = atomicAdd(&slot.requests, 1);
  atomicAdd(&slot.sectors, sectors);
  atomicAdd(&slot.bytes, bytes);
  atomicAdd(&slot.fewest_sectors, (bytes + 31) / 32);
  if (access.path == bulk_copy) return request_count;

  unsigned watcher = 0;
  while (watcher < watched_warps && table.header.watched[watcher] != warp) ++watcher;
  const bool is_watched = watcher < watched_warps;
  const unsigned long long seen = is_watched ? atomicAdd(&slot.occurrences[watcher], 1) : earlier;
  if (seen >= kept_occurrences) return request_count;
  const unsigned place = atomicAdd(&table.header.requests_used, 1);
  if (place >= request_count) return request_count;
  Request& request = table.requests[place];
  request.warp = warp;
  request.slot = index;
  request.occurrence = is_watched ? static_cast<unsigned>(seen) : 0;
  request.active = active;
  request.is_watched = is_watched ? 1 : 0;
  return place;
}

__device__ __forceinline__ SanitizerPatchResult record(void* userdata, const Access& access) {
  if (userdata == nullptr) return SANITIZER_PATCH_SUCCESS;
  Table& table = *static_cast<Table*>(userdata);
  const std::uint64_t block = (std::uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const std::uint32_t shift = table.header.block_shift;
  if (counted_block(block >> shift, shift) != block) return SANITIZER_PATCH_SUCCESS;

  // Lanes that came here from different instructions can be running together.
  const unsigned active = __match_any_sync(__activemask(), access.pc);
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned lane = thread % 32;
  const unsigned lower_lanes = (1U << lane) - 1;
  // An access is aligned to its width, so two of them are equal or apart, and none spans two sectors.
  const bool opens_sector = (__match_any_sync(active, access.address / 32) & lower_lanes) == 0;
  const bool opens_address = (__match_any_sync(active, access.address) & lower_lanes) == 0;
  unsigned sectors = __popc(__ballot_sync(active, opens_sector));
  const unsigned bytes = __popc(__ballot_sync(active, opens_address)) * access.width;
  if (access.path == bulk_copy) sectors = (bytes + 31) / 32;

  const int leader = __ffs(static_cast<int>(active)) - 1;
  unsigned place = request_count;
  if (static_cast<int>(lane) == leader) {
    place = count_request(table, access, block * table.header.warps_per_block + thread / 32, active, sectors,
                          bytes);
  }
  place = __shfl_sync(active, place, leader);
  if (place < request_count) table.requests[place].addresses[lane] = access.address;
  return SANITIZER_PATCH_SUCCESS;
}

constexpr std::uint32_t bulk_block_bytes = 16;

}  // namespace

extern "C" __device__ __noinline__ SanitizerPatchResult coalesce_access(void* userdata, std::uint64_t pc,
                                                                        void* address, std::uint32_t width,
                                                                        std::uint32_t flags,
                                                                        const void* /*data*/) {
  if ((flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) != 0) return SANITIZER_PATCH_SUCCESS;
  const bool reads = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  const std::uint8_t kind = !writes ? load : reads ? atomic : store;
  // A 16-byte load whose last word is unused arrives as 12 bytes, but moves and is counted as 16.
  const std::uint32_t moved = 1U << (32 - __clz(static_cast<int>(width - 1)));
  return record(userdata, {pc, reinterpret_cast<std::uint64_t>(address), moved, kind, plain});
}

extern "C" __device__ __noinline__ SanitizerPatchResult coalesce_async_copy(void* userdata, std::uint64_t pc,
                                                                            void* source,
                                                                            std::uint32_t /*target*/,
                                                                            std::uint32_t width) {
  if (source == nullptr) return SANITIZER_PATCH_SUCCESS;  // a lane that only fills with zeros
  return record(userdata, {pc, reinterpret_cast<std::uint64_t>(source), width, load, async_copy});
}

extern "C" __device__ __noinline__ SanitizerPatchResult
coalesce_bulk_load(void* userdata, std::uint64_t pc, std::uint64_t source, std::uint32_t /*target*/,
                   std::uint32_t /*barrier*/, std::uint32_t blocks_and_mask, std::uint32_t /*is_multicast*/) {
  return record(userdata, {pc, source, (blocks_and_mask & 0xffffU) * bulk_block_bytes, load, bulk_copy});
}

extern "C" __device__ __noinline__ SanitizerPatchResult coalesce_bulk_store(void* userdata, std::uint64_t pc,
                                                                            std::uint64_t target,
                                                                            std::uint32_t /*source*/,
                                                                            std::uint32_t blocks) {
  return record(userdata, {pc, target, blocks * bulk_block_bytes, store, bulk_copy});
}
