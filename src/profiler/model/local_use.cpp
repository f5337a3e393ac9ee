#include "model/local_use.hpp"

#include <algorithm>

namespace coalesce::model {
namespace {

using ptx::Opcode;
using ptx::Operand;

// The first in the text, which for a loop's pointer is the one that starts it.
const ptx::Instruction* writer_of(const ptx::Function& function, const Operand& operand) {
  if (!operand.is_register()) return nullptr;
  const auto is_it = [&](const Operand& output) {
    return output.is_register() && output.index == operand.index;
  };
  const auto found = std::ranges::find_if(function.instructions, [&](const ptx::Instruction& instruction) {
    return std::ranges::any_of(instruction.outputs, is_it);
  });
  return found == function.instructions.end() ? nullptr : &*found;
}

// The variable that an address lies a constant distance into.
std::optional<std::uint32_t> variable_behind(const ptx::Function& function, Operand address) {
  constexpr unsigned longest_chain = 8;
  for (unsigned link = 0; link < longest_chain; ++link) {
    if (address.kind == Operand::Kind::variable) return address.index;
    const ptx::Instruction* writer = writer_of(function, address);
    if (writer == nullptr) break;
    const bool adds_constant =
        writer->opcode == Opcode::add && writer->inputs[1].kind == Operand::Kind::immediate;
    if (!adds_constant && writer->opcode != Opcode::mov && writer->opcode != Opcode::cvta) break;
    address = writer->inputs[0];
  }
  return std::nullopt;
}

// nvcc copies a parameter before the kernel's first statement, or in a loop that has no line.
std::optional<std::uint32_t> copied_parameter(const ptx::Function& function, const ptx::Instruction& store) {
  if (!function.is_kernel || store.opcode != Opcode::store) return std::nullopt;
  const std::uint32_t line = store.location == ptx::no_index ? 0 : function.locations[store.location].line;
  if (line != 0 && line != function.locations[0].line) return std::nullopt;
  const ptx::Instruction* load = writer_of(function, store.inputs[1]);
  if (load == nullptr || load->opcode != Opcode::load || load->space != ptx::Space::parameter)
    return std::nullopt;
  const auto variable = variable_behind(function, load->inputs[0]);
  const bool is_struct =
      variable && *variable < function.parameter_count && function.variables[*variable].is_array;
  return is_struct ? variable : std::nullopt;
}

}  // namespace

void add_local_use(const LinkedAccess& access, Instruction& instruction) {
  const ptx::Function& function = access.routine->function;
  instruction.copied_parameter = copied_parameter(function, *access.instruction);
  instruction.local_use =
      variable_behind(function, access.instruction->inputs[0]) ? LocalUse::fixed : LocalUse::computed;
}

}  // namespace coalesce::model
