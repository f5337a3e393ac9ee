#include "model/known_alignment.hpp"

#include <algorithm>
#include <bit>

namespace coalesce::model {
namespace {

constexpr unsigned most_zero_bits = std::countr_zero(common::portable_widest_access);

unsigned zero_bits_of(const ptx::Operand& operand, const std::vector<unsigned>& known) {
  using enum ptx::Operand::Kind;
  if (operand.kind == reg) return known[operand.index];
  return operand.kind == immediate || operand.kind == variable ? std::countr_zero(operand.value) : 0;
}

unsigned zero_bits_of(const ptx::Instruction& instruction, const std::vector<unsigned>& known) {
  const auto& inputs = instruction.inputs;
  const auto input = [&](std::size_t i) { return i < inputs.size() ? zero_bits_of(inputs[i], known) : 0; };
  if (instruction.has(ptx::flag::hi) || instruction.type.is_float() || instruction.source_type.is_float())
    return 0;
  switch (instruction.opcode) {
    case ptx::Opcode::mov:
    case ptx::Opcode::cvt:
    case ptx::Opcode::cvta: return instruction.outputs.size() == 1 ? input(0) : 0;
    case ptx::Opcode::add:
    case ptx::Opcode::sub:
    case ptx::Opcode::bit_or:
    case ptx::Opcode::bit_xor:
    case ptx::Opcode::selp: return std::min(input(0), input(1));
    case ptx::Opcode::bit_and: return std::max(input(0), input(1));
    case ptx::Opcode::mul: return input(0) + input(1);
    case ptx::Opcode::mad: return std::min(input(0) + input(1), input(2));
    case ptx::Opcode::shl: {
      const bool is_constant = inputs.size() == 2 && inputs[1].kind == ptx::Operand::Kind::immediate;
      return input(0) + (is_constant ? std::min<std::uint64_t>(inputs[1].value, most_zero_bits) : 0);
    }
    default: return 0;
  }
}

}  // namespace

std::vector<unsigned> known_zero_bits(const ptx::Function& function) {
  // Starting from the most lets a loop's counter keep its alignment. Only a loop needs another pass.
  constexpr unsigned most_passes = 16;
  std::vector<unsigned> known(function.register_count, most_zero_bits);
  for (unsigned pass = 0; pass < most_passes; ++pass) {
    bool has_changed = false;
    for (const ptx::Instruction& instruction : function.instructions) {
      const unsigned bits = zero_bits_of(instruction, known);
      instruction.for_each_register_written([&](std::uint32_t reg) {
        has_changed |= bits < known[reg];
        known[reg] = std::min(known[reg], bits);
      });
    }
    if (!has_changed) return known;
  }
  return std::vector<unsigned>(function.register_count);
}

}  // namespace coalesce::model
