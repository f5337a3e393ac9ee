#include "model/ptx/routine.hpp"

#include <algorithm>
#include <span>

#include "model/ptx/parser.hpp"

namespace coalesce::ptx {
namespace {

// A store to the thread's own memory may be read back into an address.
bool keeps_values(const Instruction& instruction) {
  return instruction.opcode == Opcode::store && instruction.space != Space::global &&
         instruction.space != Space::shared;
}

bool always_matters(const Instruction& instruction) {
  return instruction.may_access_global() || keeps_values(instruction) || instruction.ends_block() ||
         instruction.opcode == Opcode::call;
}

std::span<const Operand> inputs_that_matter(const Instruction& instruction) {
  if (instruction.opcode == Opcode::unknown || instruction.opcode == Opcode::warp_reduction) return {};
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

Slice slice_of(const Function& function) {
  const auto& code = function.instructions;
  Slice slice{std::vector<bool>(code.size()), std::vector<bool>(function.register_count)};
  std::vector<std::vector<std::uint32_t>> writers(function.register_count);
  std::vector<std::uint32_t> pending;
  for (std::uint32_t i = 0; i < code.size(); ++i) {
    for (const Operand& output : code[i].outputs) {
      if (output.is_register()) writers[output.index].push_back(i);
    }
    if (always_matters(code[i])) pending.push_back(i);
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

// Only carried registers are copied when a warp diverges, so the fewer the better.
void assign_slots(const Slice& slice, Routine& routine) {
  const auto& code = routine.function.instructions;
  routine.slot_of.assign(routine.function.register_count, no_index);
  std::vector<std::uint32_t> written_in(routine.function.register_count, no_index);
  for (std::uint32_t block = 0; block < routine.steps.size(); ++block) {
    for (const auto step : routine.steps[block]) {
      for_each_register_read(code[step], [&](std::uint32_t reg) {
        if (written_in[reg] != block && routine.slot_of[reg] == no_index) {
          routine.slot_of[reg] = routine.carried_slots++;
        }
      });
      for (const Operand& output : code[step].outputs) {
        if (output.is_register()) written_in[output.index] = block;
      }
    }
  }
  // A temporary written in several blocks keeps its first slot, which the later blocks must not reuse.
  std::uint32_t reserved = 0;
  for (const bool shared_between_blocks : {true, false}) {
    for (std::uint32_t block = 0; block < routine.steps.size(); ++block) {
      std::uint32_t used = reserved;
      for (const auto step : routine.steps[block]) {
        for (const Operand& output : code[step].outputs) {
          if (!output.is_register() || !slice.registers[output.index]) continue;
          if (routine.slot_of[output.index] != no_index) continue;
          if (shared_between_blocks && written_in[output.index] == block) continue;
          routine.slot_of[output.index] = routine.carried_slots + used++;
        }
      }
      if (shared_between_blocks) reserved = used;
      routine.temporary_slots = std::max(routine.temporary_slots, used);
    }
  }
}

void note_uses(std::uint32_t step, Routine& routine) {
  const Instruction& instruction = routine.function.instructions[step];
  if (instruction.may_access_global()) routine.accesses.push_back(step);
  if (instruction.opcode == Opcode::call) routine.callees.push_back(instruction.name);
  for (const Operand& input : inputs_that_matter(instruction)) {
    if (input.kind == Operand::Kind::special) routine.specials_read |= 1U << input.index;
  }
}

}  // namespace

Routine make_routine(const Module& module, std::string_view name) {
  Routine routine{.module = &module, .function = parse_function(module, name)};
  routine.flow = analyse_control_flow(routine.function);
  const Slice slice = slice_of(routine.function);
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
