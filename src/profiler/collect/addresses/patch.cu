// Runs before each memory access of a scout, once per active lane. It counts by the rules of
// recording/traffic.cpp. A callback that returns an error ends its warp, and the access is not made.

#include <sanitizer_patching.h>

#include "collect/addresses/scout_rules.cuh"

#define CALLBACK extern "C" __device__ __noinline__ SanitizerPatchResult

namespace {

using namespace coalesce::table;

// The values of MemorySpace, AccessKind and AccessPath, whose header is not for device code.
enum : std::uint8_t { global, shared, local };
enum : std::uint8_t { load, store, atomic };
enum : std::uint8_t { plain, async_copy, bulk_copy, matrix };

struct Access {
  std::uint64_t pc;
  std::uint64_t address;
  std::uint32_t width;
  std::uint8_t kind;
  std::uint8_t path;
};

// The lanes that make one request together.
struct Lanes {
  unsigned active;
  unsigned own;

  INLINE unsigned below(unsigned mask) const { return __popc(mask & ((1U << own) - 1)); }
  INLINE unsigned count(bool holds) const { return __popc(__ballot_sync(active, holds)); }

  // Whether no lower lane has the same value.
  template <class Value>
  INLINE bool opens(Value value) const {
    return below(__match_any_sync(active, value)) == 0;
  }
};

struct Cost {
  unsigned cost, least, bytes;
};

INLINE unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

INLINE unsigned multiprocessor() {
  unsigned number = 0;
  asm("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
}

INLINE unsigned sectors_for(unsigned bytes) { return (bytes + 31) / 32; }

INLINE void add_to_sketch(unsigned* registers, std::uint64_t value) {
  value *= 0x9e3779b97f4a7c15ULL;
  value = (value ^ value >> 32U) * 0xd6e8feb86659fd93ULL;
  value = (value ^ value >> 32U) * 0xd6e8feb86659fd93ULL;
  unsigned& longest = registers[value >> (64 - sketch_bits)];
  const unsigned run = __clzll(static_cast<long long>(value << sketch_bits | 1U << (sketch_bits - 1))) + 1;
  if (run > longest) atomicMax(&longest, run);
}

// An access is aligned to its width, so two of them are equal or apart, and none spans two sectors.
INLINE Cost global_cost(Table& table, const Access& access, const Lanes& lanes) {
  const bool opens_sector = lanes.opens(access.address / 32);
  const bool opens_address = lanes.opens(access.address);
  const unsigned bytes = lanes.count(opens_address) * access.width;
  const unsigned sectors = access.path == bulk_copy ? sectors_for(bytes) : lanes.count(opens_sector);
  auto& sketches = table.counts.sketches;
  if (opens_sector && access.kind != store) {
    add_to_sketch(sketches[read_sectors], access.address / 32);
    add_to_sketch(sketches[read_bursts], access.address / 64);
  }
  if (opens_sector && access.kind != load) add_to_sketch(sketches[written_sectors], access.address / 32);
  if (opens_address && access.kind == atomic) add_to_sketch(sketches[atomic_addresses], access.address);
  return {sectors, sectors_for(bytes), bytes};
}

INLINE bool reads_in_pairs(const Lanes& lanes, unsigned address, int partner_bit) {
  const unsigned theirs = __shfl_xor_sync(lanes.active, address, partner_bit);
  const bool has_partner = (lanes.active >> (lanes.own ^ partner_bit) & 1U) != 0;
  return lanes.count(has_partner && theirs != address) == 0;
}

// A lane's turn is its place in its bank's queue, so a phase takes as many wavefronts as it has distinct
// turns.
INLINE Cost shared_cost(const Access& access, const Lanes& lanes) {
  const auto address = static_cast<unsigned>(access.address);
  unsigned lanes_per_phase = 32 / ((access.width + 3) / 4);
  if (lanes_per_phase < 32 && access.kind == load && access.path == plain &&
      (reads_in_pairs(lanes, address, 1) || reads_in_pairs(lanes, address, 2)))
    lanes_per_phase *= 2;
  const unsigned phase = lanes.own / lanes_per_phase << 28U;
  const unsigned place_at_word = lanes.below(__match_any_sync(lanes.active, phase | address / 4));
  const bool takes_a_turn = place_at_word == 0 || access.kind == atomic;
  const unsigned same_bank = __match_any_sync(lanes.active, phase | address / 4 % 32);
  const unsigned turn = lanes.below(same_bank & __ballot_sync(lanes.active, takes_a_turn));
  const unsigned wavefronts = lanes.count(lanes.opens(phase | (takes_a_turn ? turn : 0)));
  const unsigned ideal = lanes.count(lanes.opens(phase | (takes_a_turn ? place_at_word : 0)));
  return {wavefronts, ideal, lanes.count(lanes.opens(address)) * access.width};
}

// A sector holds one word of 8 neighbouring lanes.
INLINE Cost local_cost(const Access& access, const Lanes& lanes) {
  const unsigned sector = static_cast<unsigned>(access.address) / 4 << 2U | lanes.own / 8;
  const unsigned bytes = __popc(lanes.active) * access.width;
  return {lanes.count(lanes.opens(sector)) * ((access.width + 3) / 4), sectors_for(bytes), bytes};
}

INLINE unsigned find_slot(Table& table, const Access& access, std::uint8_t space) {
  Counts& counts = table.counts;
  const unsigned slot_bits = table.orders.slot_bits;
  constexpr unsigned most_probes = 64;
  const Count key = access.pc + space;
  auto index = static_cast<unsigned>(key * 0x9e3779b97f4a7c15ULL >> (64 - slot_bits));
  for (unsigned probe = 0; probe < most_probes; ++probe, index = (index + 1) & ((1U << slot_bits) - 1)) {
    Slot& slot = counts.slots[index];
    Count owner = slot.key;
    if (owner == 0) owner = atomicCAS(&slot.key, 0, key);
    if (owner == 0) {
      slot.kind = access.kind;
      slot.path = access.path;
      slot.width = access.path == bulk_copy ? 0 : access.width;
    }
    if (owner == 0 || owner == key) return index;
  }
  counts.status.overflowed = 1;
  return slot_count;
}

// Reading first spares the atomic once the places are gone. Returns kept_occurrences or more if they are.
INLINE unsigned take_place(unsigned& taken) {
  return taken < kept_occurrences ? atomicAdd(&taken, 1) : taken;
}

// Done by one lane for its warp. Returns where the lanes are to put their addresses, or request_count.
INLINE unsigned keep_request(Table& table, unsigned index, std::uint64_t warp, unsigned active,
                             bool has_conflict) {
  Slot& slot = table.counts.slots[index];
  unsigned watcher = 0;
  while (watcher < watched_warps && table.orders.watched[watcher] != warp) ++watcher;
  Kept why = watcher < watched_warps ? Kept::watched : Kept::earliest;
  unsigned seen = take_place(why == Kept::watched ? slot.occurrences[watcher] : slot.earliest_kept);
  if (seen >= kept_occurrences && has_conflict) {
    why = Kept::conflict;
    seen = take_place(slot.conflicts_kept);
  }
  if (seen >= kept_occurrences) return request_count;
  const unsigned place = atomicAdd(&table.counts.status.requests_used, 1);
  if (place >= request_count) return request_count;
  Request& request = table.requests[place];
  request.warp = warp;
  request.slot = index;
  request.occurrence = why == Kept::watched ? seen : 0;
  request.active = active;
  request.why = why;
  return place;
}

template <std::uint8_t Space>
INLINE void count(Table& table, const Access& access, const Lanes& lanes) {
  const Cost paid = Space == global   ? global_cost(table, access, lanes)
                    : Space == shared ? shared_cost(access, lanes)
                                      : local_cost(access, lanes);

  const int leader = __ffs(static_cast<int>(lanes.active)) - 1;
  const bool is_leader = static_cast<int>(lanes.own) == leader;
  const unsigned index = __shfl_sync(lanes.active, is_leader ? find_slot(table, access, Space) : 0, leader);
  if (index == slot_count) return;
  Slot& slot = table.counts.slots[index];
  const unsigned slot_bits = table.orders.slot_bits;
  Totals& totals =
      table.totals[(multiprocessor() & ((1U << shard_bits_for(slot_bits)) - 1)) << slot_bits | index];
  // Four lanes add to one sector in one instruction.
  for (unsigned total = lanes.below(lanes.active); total < total_count; total += __popc(lanes.active)) {
    const unsigned value = total == requests     ? 1
                           : total == cost       ? paid.cost
                           : total == least_cost ? paid.least
                                                 : paid.bytes;
    atomicAdd(&totals.of[total], value);
  }
  // Where only some blocks run, one lane of each request shows how far the whole launch would reach.
  if (Space != global || access.kind == atomic || (is_leader && table.orders.blocks.stride_bits > 0)) {
    if (~access.address > slot.inverted_lowest) atomicMax(&slot.inverted_lowest, ~access.address);
    if (access.address + access.width > slot.end) atomicMax(&slot.end, access.address + access.width);
  }
  unsigned place = request_count;
  if (is_leader && access.kind == atomic) atomicAdd(&slot.atomic_lanes, __popc(lanes.active));
  if (is_leader && access.path != bulk_copy) {
    place =
        keep_request(table, index, block_in_grid() * table.orders.warps_per_block + thread_in_block() / 32,
                     lanes.active, Space == shared && paid.cost > paid.least);
  }
  place = __shfl_sync(lanes.active, place, leader);
  if (place < request_count) table.requests[place].addresses[lanes.own] = access.address;
}

INLINE Table& table_in(void* userdata) { return *static_cast<Table*>(userdata); }

// A generic access calls the callback of each space under a predicate of its own, and the Sanitizer API does
// not keep those across the first call. So a later callback can be called in error, and then finds the
// earlier one's result in the lower half of its first argument. It must hand that on. No table lies at such
// an address.
INLINE unsigned lower_half(void* userdata) {
  return static_cast<unsigned>(reinterpret_cast<std::uint64_t>(userdata));
}
INLINE bool is_stray_call(void* userdata) { return lower_half(userdata) <= SANITIZER_PATCH_ERROR; }

INLINE SanitizerPatchResult leave_if(bool must) {
  return must ? SANITIZER_PATCH_ERROR : SANITIZER_PATCH_SUCCESS;
}

INLINE SanitizerPatchResult go_on_if_allowed(void* userdata) {
  Table& table = table_in(userdata);
  return leave_if(is_in_wrong_block(table) || must_leave(table, has_block_stopped(table)));
}

// One lane of those that write to a sector saves it. False if that could not be done for some lane.
INLINE bool save_before_write(Table& table, const Access& access, const Lanes& lanes) {
  const int keeper = __ffs(static_cast<int>(__match_any_sync(lanes.active, access.address / 32))) - 1;
  unsigned place = static_cast<int>(lanes.own) == keeper ? save_sector(table, access.address / 32) : 0;
  place = __shfl_sync(lanes.active, place, keeper);
  // A misaligned write is left for the program's own launch to fail on.
  if (access.address % access.width != 0) place = is_forbidden;
  if (lanes.count(place >= is_forbidden) == 0) {
    mark_written(table.orders.log, place, access.address, access.width);
    return true;
  }
  if (place >= is_forbidden) refuse_write(table, access.pc, access.address, place);
  __syncwarp(lanes.active);
  return false;
}

template <std::uint8_t Space>
INLINE SanitizerPatchResult record(void* userdata, const Access& access) {
  Table& table = table_in(userdata);
  if (is_in_wrong_block(table)) return SANITIZER_PATCH_ERROR;
  // This comes from L2, so it is asked for first and looked at last.
  const unsigned has_stopped = has_block_stopped(table);
  // Lanes that came here from different instructions can be running together.
  const Lanes lanes{__match_any_sync(__activemask(), access.pc), thread_in_block() % 32};
  count<Space>(table, access, lanes);
  if (Space == global && access.kind != load && !save_before_write(table, access, lanes))
    return SANITIZER_PATCH_ERROR;
  return leave_if(must_leave(table, has_stopped));
}

INLINE std::uint8_t kind_of(std::uint32_t flags) {
  const bool reads = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  return (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) == 0 ? load : reads ? atomic : store;
}

template <std::uint8_t Space>
INLINE SanitizerPatchResult record_plain(void* userdata, std::uint64_t pc, void* address, std::uint32_t width,
                                         std::uint32_t flags) {
  if (is_stray_call(userdata)) return static_cast<SanitizerPatchResult>(lower_half(userdata));
  if ((flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) != 0) return SANITIZER_PATCH_SUCCESS;
  // A 16-byte load whose last word is unused arrives as 12 bytes, but moves and is counted as 16.
  const std::uint32_t moved = 1U << (32 - __clz(static_cast<int>(width - 1)));
  return record<Space>(userdata,
                       {pc, reinterpret_cast<std::uint64_t>(address), moved, kind_of(flags), plain});
}

constexpr std::uint32_t bulk_block_bytes = 16;

}  // namespace

CALLBACK coalesce_enter(void* userdata, std::uint64_t /*pc*/) {
  Table& table = table_in(userdata);
  if (!is_chosen(table.orders.blocks)) return SANITIZER_PATCH_ERROR;
  start_clock(table, table.progress.ends_at);
  return go_on_if_allowed(userdata);
}

// For places where a warp may be waiting, or may have been let through because another warp has left. It
// reads only the first argument, so it suits every kind of callback.
CALLBACK coalesce_check(void* userdata) {
  return is_stray_call(userdata) ? static_cast<SanitizerPatchResult>(lower_half(userdata))
                                 : go_on_if_allowed(userdata);
}

CALLBACK coalesce_global(void* userdata, std::uint64_t pc, void* address, std::uint32_t width,
                         std::uint32_t flags, const void* /*data*/) {
  return record_plain<global>(userdata, pc, address, width, flags);
}

CALLBACK coalesce_shared(void* userdata, std::uint64_t pc, void* address, std::uint32_t width,
                         std::uint32_t flags, const void* /*data*/) {
  return record_plain<shared>(userdata, pc, address, width, flags);
}

CALLBACK coalesce_local(void* userdata, std::uint64_t pc, void* address, std::uint32_t width,
                        std::uint32_t flags, const void* /*data*/) {
  return record_plain<local>(userdata, pc, address, width, flags);
}

// Eight lanes name the rows of each matrix.
CALLBACK coalesce_matrix(void* userdata, std::uint64_t pc, std::uint32_t address, std::uint32_t width,
                         std::uint32_t flags, std::uint32_t matrices, const void* /*data*/) {
  if (thread_in_block() % 32 >= 8 * matrices) return SANITIZER_PATCH_SUCCESS;
  return record<shared>(userdata, {pc, address, width, kind_of(flags), matrix});
}

CALLBACK coalesce_async_copy(void* userdata, std::uint64_t pc, void* source, std::uint32_t /*target*/,
                             std::uint32_t width) {
  if (source == nullptr) return SANITIZER_PATCH_SUCCESS;  // a lane that only fills with zeros
  return record<global>(userdata, {pc, reinterpret_cast<std::uint64_t>(source), width, load, async_copy});
}

CALLBACK coalesce_async_copy_and_store(void* userdata, std::uint64_t pc, void* source, std::uint32_t target,
                                       std::uint32_t width) {
  const unsigned together = __activemask();
  count<shared>(table_in(userdata), {pc, target, width, store, async_copy},
                {__match_any_sync(together, pc), thread_in_block() % 32});
  __syncwarp(together);
  if (source == nullptr) return SANITIZER_PATCH_SUCCESS;
  return record<global>(userdata, {pc, reinterpret_cast<std::uint64_t>(source), width, load, async_copy});
}

CALLBACK coalesce_bulk_load(void* userdata, std::uint64_t pc, std::uint64_t source, std::uint32_t /*target*/,
                            std::uint32_t /*barrier*/, std::uint32_t blocks_and_mask,
                            std::uint32_t /*is_multicast*/) {
  return record<global>(userdata,
                        {pc, source, (blocks_and_mask & 0xffffU) * bulk_block_bytes, load, bulk_copy});
}
