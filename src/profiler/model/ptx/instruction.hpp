#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "recording/access_kinds.hpp"

namespace coalesce::ptx {

constexpr std::uint32_t no_index = UINT32_MAX;

// clang-format off
enum class Opcode : std::uint8_t {
  // Functions of one lane's operands, which the model computes.
  mov, cvt, cvta, add, sub, mul, mad, mul24, mad24, div, rem, abs, neg, min, max, sqrt, rcp, bit_and, bit_or, bit_xor,
  bit_not, cnot, lop3, shl, shr, shf, bfe, bfi, bfind, bmsk, brev, clz, popc, prmt, sad, szext, setp, selp, isspacep,
  // Other functions of one lane's operands: equal operands give equal results.
  pure,
  // Across lanes.
  shfl, vote, match, redux, activemask, elect, block_reduction,
  // Memory. An `opaque_access` reaches memory in a way that lanes' addresses do not describe.
  load, store, atomic, async_copy, matrix_access, bulk_copy, opaque_access,
  // Control.
  bra, brx, call, ret, exit, trap,
  // `no_effect` writes no register; `unknown` makes its results unknown.
  no_effect, unknown,
};
// clang-format on

enum class Space : std::uint8_t { generic, global, shared, local, constant, parameter };

constexpr Space space_of(MemorySpace memory) {
  return memory == MemorySpace::global   ? Space::global
         : memory == MemorySpace::shared ? Space::shared
                                         : Space::local;
}

struct Type {
  // `other` is every format that the model does not compute in: f16, bf16, packed pairs and so on.
  enum class Kind : std::uint8_t { none, unsigned_integer, signed_integer, floating, predicate, other };

  Kind kind = Kind::none;
  std::uint8_t bits = 0;

  bool is_signed() const { return kind == Kind::signed_integer; }
  bool is_integer() const { return is_signed() || kind == Kind::unsigned_integer; }
  bool is_float() const { return kind == Kind::floating; }
};

enum class Comparison : std::uint8_t { none, eq, ne, lt, le, gt, ge, num, nan };

enum class Rounding : std::uint8_t { nearest, directed, nearest_integer, toward_zero, down, up };

// Modifiers, as bits.
namespace flag {
constexpr std::uint32_t hi = 1U << 0U, wide = 1U << 1U, saturate = 1U << 2U, to = 1U << 3U,
                        unordered = 1U << 4U, with_and = 1U << 5U, with_or = 1U << 6U, with_xor = 1U << 7U,
                        left = 1U << 8U, clamp = 1U << 9U, shift_amount = 1U << 10U, up = 1U << 11U,
                        down = 1U << 12U, butterfly = 1U << 13U, all = 1U << 14U, any = 1U << 15U,
                        ballot = 1U << 16U, ordered_access = 1U << 17U, read_only = 1U << 18U,
                        writes = 1U << 19U,
                        // A modifier that changes the result in a way the model does not follow.
    unsupported = 1U << 20U;
}  // namespace flag

// clang-format off
enum class Special : std::uint8_t {
  tid_x, tid_y, tid_z, ntid_x, ntid_y, ntid_z, ctaid_x, ctaid_y, ctaid_z, nctaid_x, nctaid_y, nctaid_z,
  laneid, lanemask_eq, lanemask_lt, lanemask_le, lanemask_gt, lanemask_ge, other,
};
// clang-format on

struct Operand {
  enum class Kind : std::uint8_t {
    sink,       // `_`
    reg,        // index: the register
    immediate,  // value
    special,    // index: a Special
    variable,   // index: into Function::variables; value: an offset
    label,      // index: the instruction that follows it
  };

  Kind kind = Kind::sink;
  bool negated = false;
  bool is_predicate = false;
  std::uint32_t index = 0;
  std::uint64_t value = 0;

  bool is_register() const { return kind == Kind::reg; }
};

// Vector operands are flattened. A memory instruction's global (or only) address is inputs[0] + offset.
struct Instruction {
  Opcode opcode = Opcode::unknown;
  Type type;
  Type source_type;  // of cvt
  Space space = Space::generic;
  Comparison comparison = Comparison::none;
  Rounding rounding = Rounding::nearest;
  std::uint8_t vector = 1;
  std::uint8_t matrices = 0;  // of a matrix access; 8 lanes name the rows of each
  std::uint32_t flags = 0;
  std::uint32_t location = no_index;  // into Function::locations
  std::uint64_t offset = 0;
  std::string_view name;  // as written; for a direct call, the callee's
  Operand guard;          // a sink if there is none; only `bra` keeps its guard
  std::vector<Operand> outputs;
  std::vector<Operand> inputs;

  bool has(std::uint32_t flag) const { return (flags & flag) != 0; }
  bool is_one_of(std::initializer_list<Opcode> choices) const {
    return std::ranges::count(choices, opcode) > 0;
  }
  bool is_guarded() const { return guard.is_register(); }
  bool is_memory_access() const { return opcode >= Opcode::load && opcode <= Opcode::opaque_access; }
  bool is_copy() const { return opcode == Opcode::async_copy || opcode == Opcode::bulk_copy; }
  bool may_access(MemorySpace memory) const {
    if (memory == MemorySpace::shared && opcode == Opcode::async_copy) return true;
    return is_memory_access() && (space == space_of(memory) || space == Space::generic);
  }
  bool ends_block() const {
    return opcode >= Opcode::bra && opcode <= Opcode::trap && opcode != Opcode::call;
  }
  void for_each_register_written(const auto& visit) const {
    for (const Operand& output : outputs) {
      if (output.is_register()) visit(output.index);
    }
  }
  unsigned element_bytes() const { return type.bits / 8U; }
  unsigned access_bytes() const { return element_bytes() * vector; }
};

}  // namespace coalesce::ptx
