#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

// NVIDIA does not document the encoding. The tests hold this against what nvcc emits for each architecture.
namespace coalesce {

constexpr bool has_known_encoding(unsigned architecture) { return architecture >= 75 && architecture <= 121; }

// The low nine bits of an opcode; those above only choose the form of the operands.
enum class Operation : std::uint16_t {
  call_absolute = 0x143,
  call_relative = 0x144,
  branch = 0x147,
  branch_indirect = 0x149,
  exit = 0x14d,
  load_global_256 = 0x17e,
  store_global_256 = 0x17f,
  load_generic = 0x180,
  load_global = 0x181,
  load_local = 0x183,
  load_shared = 0x184,
  store_generic = 0x185,
  store_global = 0x186,
  store_local = 0x187,
  store_shared = 0x188,
  atomic_generic = 0x18a,
  swap_generic = 0x18b,
  swap_shared = 0x18d,
  reduction = 0x18e,
  cache_control = 0x18f,
  first_of_surfaces = 0x193,
  last_of_surfaces = 0x1a0,
  atomic_float_generic = 0x1a2,
  atomic_float_global = 0x1a3,
  reduction_float = 0x1a6,
  atomic_global = 0x1a8,
  swap_global = 0x1a9,
  tensor_store = 0x1b5,
  tensor_reduce = 0x1b6,
  bulk_copy = 0x1ba,
  bulk_reduce = 0x1bb,
};

struct MachineWord {
  std::uint64_t low = 0, high = 0;

  Operation operation() const { return static_cast<Operation>(low & 0x1ffU); }
  bool is_one_of(std::initializer_list<Operation> choices) const {
    return std::ranges::count(choices, operation()) > 0;
  }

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

  // In bytes from the next instruction. From sm_90 on, the distance is split over two fields.
  std::int64_t branch_distance(unsigned architecture) const {
    const std::int64_t upper_field = static_cast<std::int32_t>(low >> 32U) & ~3;
    return architecture >= 90 ? upper_field * 256 + static_cast<std::int64_t>(low >> 16U & 0xffU) * 4
                              : upper_field;
  }
};

}  // namespace coalesce
