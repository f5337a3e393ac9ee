// The device code that a scout needs besides its callbacks. It is linked as relocatable code, which gives
// functions addresses that another module can call.

#include "collect/addresses/scout_rules.cuh"

using namespace coalesce::table;

namespace {

__device__ Table* current;

__device__ __noinline__ int ignore() { return 0; }

INLINE void leave(Stop why) {
  stop_block(*current, why);
  asm volatile("exit;");
}

__device__ __noinline__ void stop() { leave(driver_call); }

// Like the device heap, it aligns to 16 bytes and leaves a header's room between two blocks.
__device__ __noinline__ std::uint64_t allocate(std::uint64_t bytes) {
  const Range heap = current->orders.heap;
  const Count taken = (min(bytes, heap.bytes) + 31) / 16 * 16;
  const Count offset = atomicAdd(&current->progress.heap_used, taken);
  if (offset + taken > heap.bytes) leave(heap_full);
  return heap.base + offset;
}

}  // namespace

// Gives the addresses in the order of StandIns.
extern "C" __global__ void coalesce_find_stand_ins(Table* table, void** addresses) {
  current = table;
  addresses[0] = reinterpret_cast<void*>(ignore);
  addresses[1] = reinterpret_cast<void*>(allocate);
  addresses[2] = reinterpret_cast<void*>(stop);
}

// Puts back the bytes that the scout wrote, and leaves the log empty. Each thread takes one place.
extern "C" __global__ void coalesce_undo(UndoLog log) {
  const unsigned place = blockIdx.x * blockDim.x + threadIdx.x;
  if (place >= log.capacity || log.keys[place] == 0) return;
  auto* target = reinterpret_cast<UndoLog::Sector*>(log.keys[place] * 32);
  const UndoLog::Sector old = log.contents[place];
  const unsigned written = log.written[place];
  log.keys[place] = 0;
  log.written[place] = 0;
  if (written == ~0U) {
    *target = old;
    return;
  }
#pragma unroll
  for (unsigned word = 0; word < 8; ++word) {
    const unsigned bytes = written >> 4 * word & 15U;
    if (bytes == 15) {
      target->words[word] = old.words[word];
      continue;
    }
    for (unsigned byte = 0; byte < 4; ++byte) {
      if ((bytes >> byte & 1U) != 0)
        reinterpret_cast<unsigned char*>(target->words + word)[byte] = old.words[word] >> 8 * byte;
    }
  }
}
