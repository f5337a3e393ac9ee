#include "model/ptx/routine.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace coalesce::ptx {
namespace {

// A store to the thread's own memory may be read back into an address.
bool keeps_values(const Instruction& instruction) {
  return instruction.opcode == Opcode::store && instruction.space != Space::global &&
         instruction.space != Space::shared;
}

bool always_matters(const Instruction& instruction, MemorySpace space) {
  return instruction.may_access(space) || keeps_values(instruction) || instruction.ends_block() ||
         instruction.opcode == Opcode::call;
}

std::span<const Operand> inputs_that_matter(const Instruction& instruction) {
  if (instruction.opcode == Opcode::unknown || instruction.opcode == Opcode::block_reduction) return {};
  const bool only_address = instruction.is_memory_access() && !keeps_values(instruction) &&
                            instruction.opcode != Opcode::async_copy;
  return std::span(instruction.inputs).first(only_address ? 1 : instruction.inputs.size());
}

void for_each_register_read(const Instruction& instruction, const auto& visit) {
  if (instruction.is_guarded()) visit(instruction.guard.index);
  for (const Operand& input : inputs_that_matter(instruction)) {
    if (input.is_register()) visit(input.index);
  }
}

struct Slice {
  std::vector<bool> instructions;
  std::vector<bool> registers;
};

Slice slice_of(const Function& function, MemorySpace space) {
  const auto& code = function.instructions;
  Slice slice{std::vector<bool>(code.size()), std::vector<bool>(function.register_count)};
  std::vector<std::vector<std::uint32_t>> writers(function.register_count);
  std::vector<std::uint32_t> pending;
  for (std::uint32_t i = 0; i < code.size(); ++i) {
    code[i].for_each_register_written([&](std::uint32_t reg) { writers[reg].push_back(i); });
    if (always_matters(code[i], space)) pending.push_back(i);
  }
  while (!pending.empty()) {
    const auto i = pending.back();
    pending.pop_back();
    if (slice.instructions[i]) continue;
    slice.instructions[i] = true;
    for_each_register_read(code[i], [&](std::uint32_t reg) {
      if (!slice.registers[reg]) pending.insert(pending.end(), writers[reg].begin(), writers[reg].end());
      slice.registers[reg] = true;
    });
  }
  return slice;
}

void for_each_register_written(const Routine& routine, std::uint32_t block, const auto& visit) {
  for (const auto step : routine.steps[block])
    routine.function.instructions[step].for_each_register_written(visit);
}

// Those that are read in a block before it writes them, or written in several.
std::vector<bool> find_carried(const Routine& routine) {
  std::vector<bool> is_carried(routine.function.register_count);
  std::vector<std::uint32_t> written_in(routine.function.register_count, no_index);
  for (std::uint32_t block = 0; block < routine.steps.size(); ++block) {
    for (const auto step : routine.steps[block]) {
      const Instruction& instruction = routine.function.instructions[step];
      for_each_register_read(instruction, [&](std::uint32_t reg) {
        if (written_in[reg] != block) is_carried[reg] = true;
      });
      instruction.for_each_register_written([&](std::uint32_t reg) {
        const auto earlier = std::exchange(written_in[reg], block);
        if (earlier != no_index && earlier != block) is_carried[reg] = true;
      });
    }
  }
  return is_carried;
}

// Only carried registers are copied when a warp diverges, so the fewer the better.
void assign_slots(const Slice& slice, Routine& routine) {
  const std::vector<bool> is_carried = find_carried(routine);
  routine.slot_of.assign(routine.function.register_count, no_index);
  const auto lacks_slot = [&](std::uint32_t reg) {
    return slice.registers[reg] && routine.slot_of[reg] == no_index;
  };
  for (std::uint32_t block = 0; block < routine.steps.size(); ++block) {
    routine.carried_before.push_back(routine.carried_slots);
    for_each_register_written(routine, block, [&](std::uint32_t reg) {
      if (is_carried[reg] && lacks_slot(reg)) routine.slot_of[reg] = routine.carried_slots++;
    });
  }
  for (std::uint32_t block = 0; block < routine.steps.size(); ++block) {
    std::uint32_t used = 0;
    for_each_register_written(routine, block, [&](std::uint32_t reg) {
      if (lacks_slot(reg)) routine.slot_of[reg] = routine.carried_slots + used++;
    });
    routine.temporary_slots = std::max(routine.temporary_slots, used);
  }
}

void note_uses(std::uint32_t step, Routine& routine) {
  const Instruction& instruction = routine.function.instructions[step];
  if (instruction.may_access(routine.space)) routine.accesses.push_back(step);
  if (instruction.opcode == Opcode::call) routine.callees.push_back(instruction.name);
  for (const Operand& input : inputs_that_matter(instruction)) {
    if (input.kind == Operand::Kind::special) routine.specials_read |= 1U << input.index;
  }
}

}  // namespace

Routine make_routine(const Module& module, std::string_view name, MemorySpace space) {
  Routine routine{.module = &module, .function = parse_function(module, name), .space = space};
  routine.flow = analyse_control_flow(routine.function, space);
  const Slice slice = slice_of(routine.function, space);
  for (const Block& block : routine.flow.blocks) {
    auto& steps = routine.steps.emplace_back();
    for (auto i = block.begin; i < block.end; ++i) {
      if (!slice.instructions[i]) continue;
      steps.push_back(i);
      note_uses(i, routine);
    }
  }
  assign_slots(slice, routine);
  std::ranges::sort(routine.accesses);
  routine.access_of.assign(routine.function.instructions.size(), no_index);
  for (std::uint32_t i = 0; i < routine.accesses.size(); ++i) routine.access_of[routine.accesses[i]] = i;
  return routine;
}

}  // namespace coalesce::ptx
