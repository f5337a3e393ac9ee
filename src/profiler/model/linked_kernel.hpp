#pragma once

#include <cstdint>
#include <map>
#include <memory>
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
};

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

// A kernel, first, with every function that it can call.
struct LinkedKernel {
  std::vector<LinkedRoutine> routines;
  std::vector<LinkedAccess> accesses;
  std::uint32_t specials_read = 0;

  const ptx::Function& entry() const { return routines.front().routine->function; }
  bool reads(ptx::Special special) const {
    return (specials_read >> static_cast<unsigned>(special) & 1U) != 0;
  }
};

}  // namespace coalesce::model
