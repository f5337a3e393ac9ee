#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

// NVIDIA does not document the encoding. The tests hold this against what nvcc emits for each architecture.
namespace coalesce {

constexpr bool has_known_encoding(unsigned architecture) { return architecture >= 75 && architecture <= 121; }

// The low nine bits of an opcode; those above only choose the form of the operands.
enum class Operation : std::uint16_t {
  multiply_floats = 0x020,
  multiply_add_floats = 0x023,
  load_matrix = 0x03b,
  store_matrix = 0x044,
  nothing = 0x118,
  end_collective = 0x11b,
  barrier = 0x11d,
  call_absolute = 0x143,
  call_relative = 0x144,
  branch = 0x147,
  branch_indirect = 0x149,
  exit = 0x14d,
  return_from_call = 0x150,
  branch_uniform_indirect = 0x158,
  load_global_256 = 0x17e,
  store_global_256 = 0x17f,
  load_generic = 0x180,
  load_global = 0x181,
  load_constant = 0x182,
  load_local = 0x183,
  load_shared = 0x184,
  store_generic = 0x185,
  store_global = 0x186,
  store_local = 0x187,
  store_shared = 0x188,
  atomic_generic = 0x18a,
  swap_generic = 0x18b,
  atomic_shared = 0x18c,
  swap_shared = 0x18d,
  reduction = 0x18e,
  cache_control = 0x18f,
  fence = 0x192,
  atomic_float_generic = 0x1a2,
  atomic_float_global = 0x1a3,
  reduction_float = 0x1a6,
  barrier_in_memory = 0x1a7,
  atomic_global = 0x1a8,
  swap_global = 0x1a9,
  async_copy = 0x1ae,
  tensor_store = 0x1b5,
  tensor_reduce = 0x1b6,
  bulk_copy = 0x1ba,
  bulk_reduce = 0x1bb,
  cluster_barrier = 0x1c7,
};

// What an instruction can do that outlasts its kernel.
enum class Effect : std::uint8_t {
  seen,     // nothing, or a write that the Sanitizer API shows beforehand
  discard,  // of data in L2
  unseen_write,
  unknown,
};

struct MachineWord {
  std::uint64_t low = 0, high = 0;

  Operation operation() const { return static_cast<Operation>(low & 0x1ffU); }
  bool is_one_of(std::initializer_list<Operation> choices) const {
    return std::ranges::count(choices, operation()) > 0;
  }

  bool is_between(unsigned first, unsigned last) const { return (low & 0x1ffU) - first <= last - first; }

  Effect effect() const;

  // It needs the rest of its block or cluster, or a copy engine, beyond what a plain barrier does.
  bool is_teamwork() const {
    return is_one_of({Operation::barrier_in_memory, Operation::cluster_barrier}) ||
           is_between(0x1b0, 0x1b2) || is_between(0x1b4, 0x1be) || is_between(0x1e3, 0x1f3);
  }

  // It needs all four warps of a warpgroup, or tensor memory that the block must give back.
  bool needs_whole_warpgroup() const {
    return is_between(0x1c5, 0x1c5) || is_between(0x1c8, 0x1c8) || is_between(0x1e3, 0x1f3);
  }

  // It waits for a given number of threads, and so waits on for those that have left.
  bool is_counted_barrier() const {
    constexpr unsigned form_with_constants = 5;
    return operation() == Operation::barrier &&
           ((low >> 9U & 7U) != form_with_constants || (low >> 42U & 0xfffU) != 0);
  }

  // Of arithmetic on floats.
  bool flushes_denormals() const { return (high >> 16U & 1U) != 0; }

  // Of an atomic.
  bool drops_result() const { return (low >> 16U & 0xffU) == 0xff; }

  bool is_always_executed() const { return (low >> 12U & 15U) == 7; }

  // Of a branch, a call or an exit, which can have a second condition, or test for a warp that has diverged.
  bool always_leaves() const {
    const bool tests_warp =
        operation() == Operation::branch && ((low >> 32U & 3U) != 0 || (high >> 27U & 1U) != 0);
    return is_always_executed() && (high >> 23U & 15U) == 7 && !tests_warp;
  }

  // Reciprocals, roots, sines, conversions and counts of bits.
  bool is_special() const {
    return is_between(0x100, 0x101) || is_between(0x104, 0x109) || is_between(0x110, 0x113);
  }

  bool is_constant_lookup() const {
    return operation() == Operation::load_constant && (low >> 24U & 0xffU) != 0xff;
  }

  bool is_in_double_precision() const { return is_between(0x028, 0x02b); }

  // The target is in the instruction, and not in a register.
  bool is_direct_call() const { return operation() == Operation::call_absolute && (low >> 9U & 7U) == 4; }

  // A local access at a constant distance from the stack pointer.
  bool is_at_fixed_stack_offset() const {
    constexpr unsigned stack_pointer = 1;
    const unsigned address_register = low >> 24U & 0xffU;
    return is_one_of({Operation::load_local, Operation::store_local}) && address_register == stack_pointer;
  }

  bool is_virtual_call() const {
    constexpr unsigned form_with_constant = 4;
    return operation() == Operation::call_relative && (low >> 9U & 7U) != form_with_constant;
  }

  // Bits 73 to 75 choose among U8, S8, U16, S16, 32, 64, 128 and U.128.
  unsigned access_bytes() const {
    constexpr std::array<unsigned, 8> bytes_of_size{1, 1, 2, 2, 4, 8, 16, 16};
    return bytes_of_size[high >> (73U - 64U) & 7U];
  }

  // A weaker load may be served from L1 for ever, so no wait can be built on it.
  bool sees_other_multiprocessors(unsigned architecture) const {
    const unsigned memory_order = high >> 13U & 15U;
    return memory_order >= (architecture >= 80 ? 7 : 10);
  }

  // Of a write or a fence: it is one of those with which a kernel tells others that data is ready.
  bool is_ordered_for_others(unsigned architecture) const {
    if (operation() == Operation::fence) return (high >> 12U & 7U) >= 2;
    return (high >> 13U & 15U) >= (architecture >= 80 ? 10 : 11);
  }

  // In bytes from the next instruction. From sm_90 on, the distance is split over two fields.
  std::int64_t branch_distance(unsigned architecture) const {
    const std::int64_t upper_field = static_cast<std::int32_t>(low >> 32U) & ~3;
    return architecture >= 90 ? upper_field * 256 + static_cast<std::int64_t>(low >> 16U & 0xffU) * 4
                              : upper_field;
  }
};

// It first waits for every load that the warp has in flight.
constexpr MachineWord plain_exit{0x794d, 0x03ffea0003800000};

// These are the instructions that are known to be harmless, so that a new one is not taken for such.
inline Effect MachineWord::effect() const {
  using enum Operation;
  if (operation() == cache_control) {
    // Prefetches, write-backs, changes of priority, and emptying all of L1, which holds nothing of its own.
    constexpr unsigned harmless_kinds = 0b111'1101'0111, discard_kind = 11;
    const unsigned kind = high >> 23U & 15U;
    return kind == discard_kind                 ? Effect::discard
           : (harmless_kinds >> kind & 1U) != 0 ? Effect::seen
                                                : Effect::unknown;
  }
  if (operation() == bulk_copy) {
    const bool targets_shared_memory = (high >> 9U & 1U) != 0;
    return targets_shared_memory ? Effect::seen : Effect::unseen_write;
  }
  const bool writes_surface = is_between(0x19b, 0x1a0);
  if (writes_surface || is_one_of({tensor_store, tensor_reduce, bulk_reduce})) return Effect::unseen_write;
  constexpr std::array<std::array<unsigned, 2>, 18> known{{
      {0x000, 0x11e},  // arithmetic, registers and barriers
      {0x141, 0x149},
      {0x14d, 0x14e},
      {0x150, 0x150},
      {0x152, 0x158},
      {0x15c, 0x15e},  // control flow
      {0x160, 0x174},  // textures
      {0x17e, 0x192},  // loads, stores, atomics and fences
      {0x197, 0x19a},  // loads from surfaces
      {0x1a1, 0x1a3},
      {0x1a6, 0x1ac},  // more atomics, and operations of a warp
      {0x1ae, 0x1b4},
      {0x1b7, 0x1b9},
      {0x1bc, 0x1be},  // copies into shared memory, and their barriers
      {0x1c0, 0x1c0},
      {0x1c2, 0x1cb},
      {0x1ce, 0x1ce},  // the state of a warp, a block or a cluster
      {0x1e3, 0x1f3},  // tensor cores
  }};
  const auto holds = [&](const auto& range) { return is_between(range[0], range[1]); };
  return std::ranges::any_of(known, holds) ? Effect::seen : Effect::unknown;
}

}  // namespace coalesce
