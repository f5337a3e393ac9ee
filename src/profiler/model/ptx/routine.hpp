#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/ptx/control_flow.hpp"
#include "model/ptx/module.hpp"

namespace coalesce::ptx {

// A function, cut down to the instructions that decide branches, and addresses in one memory space.
struct Routine {
  const Module* module = nullptr;
  Function function;
  MemorySpace space = MemorySpace::global;
  ControlFlow flow;
  std::vector<std::vector<std::uint32_t>> steps;  // per block, the instructions that matter

  // Per register: no_index if it does not matter, below `carried_slots` if it lives across blocks, and
  // otherwise one of the slots that every block reuses.
  std::vector<std::uint32_t> slot_of;
  std::uint32_t carried_slots = 0;
  std::uint32_t temporary_slots = 0;
  std::vector<std::uint32_t> carried_before;  // per block: the slots that earlier blocks write come first

  std::vector<std::uint32_t> accesses;   // the instructions that may reach the space, in the text's order
  std::vector<std::uint32_t> access_of;  // per instruction, its place in `accesses`
  std::vector<std::string_view> callees;
  std::uint32_t specials_read = 0;  // a bit per Special
};

// Throws InputError.
Routine make_routine(const Module& module, std::string_view name, MemorySpace space);

}  // namespace coalesce::ptx
