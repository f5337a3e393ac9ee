#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/ptx/routine.hpp"

namespace coalesce::model {

// One machine instruction made from a PTX access, `offset` bytes past its address.
struct Piece {
  unsigned offset = 0;
  unsigned width = 0;

  bool operator==(const Piece&) const = default;
};

// What ptxas made of a PTX access: usually one piece; two if it was split; none if it was dropped or merged.
struct Lowering {
  std::vector<Piece> pieces;
  std::string why_unknown;
  bool may_be_merged = false;  // with its neighbours in shared memory
};

// sin and cos read the digits of 2/pi into local memory, but only for huge angles.
constexpr std::string_view angle_table_prefix = "__cudart_i2opi";

struct LinkedRoutine {
  std::shared_ptr<const ptx::Routine> routine;
  std::map<std::string_view, std::size_t> callees;  // into LinkedKernel::routines; absent if there is no PTX
  std::size_t first_access = 0;
};

struct LinkedAccess {
  const ptx::Routine* routine = nullptr;
  const ptx::Instruction* instruction = nullptr;
  Lowering lowering;
};

// A kernel, first, with every function that it can call, cut down for one memory space.
struct LinkedKernel {
  std::vector<LinkedRoutine> routines;
  std::vector<LinkedAccess> accesses;
  std::uint32_t specials_read = 0;
  std::optional<bool> has_local_instructions;  // in its machine code, if there is any
  bool has_spills = false;
  bool has_unexplained_accesses = false;  // its machine code has local accesses that its PTX does not

  const ptx::Function& entry() const { return routines.front().routine->function; }
  MemorySpace space() const { return routines.front().routine->space; }
  bool any_variable(const auto& holds) const {
    return std::ranges::any_of(routines, [&](const LinkedRoutine& linked) {
      return std::ranges::any_of(linked.routine->function.variables, holds);
    });
  }
  bool any_instruction(const auto& holds) const {
    return std::ranges::any_of(routines, [&](const LinkedRoutine& linked) {
      return std::ranges::any_of(linked.routine->function.instructions, holds);
    });
  }
  bool reads(ptx::Special special) const {
    return (specials_read >> static_cast<unsigned>(special) & 1U) != 0;
  }
};

}  // namespace coalesce::model
