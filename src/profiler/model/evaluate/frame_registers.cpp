#include <algorithm>

#include "model/evaluate/arithmetic.hpp"
#include "model/evaluate/cross_lane.hpp"
#include "model/evaluate/frame.hpp"
#include "model/evaluate/guards.hpp"

namespace coalesce::model {
namespace {

using ptx::Opcode;
using ptx::Operand;

const Value& unevaluated() {
  static const Value value = wholly_unknown({Origin::unevaluated});
  return value;
}

}  // namespace

const Value& Frame::read(const Operand& operand, Value& scratch) {
  switch (operand.kind) {
    case Operand::Kind::immediate: return scratch = exactly(operand.value);
    case Operand::Kind::special: return scratch = warp_.special(static_cast<ptx::Special>(operand.index));
    case Operand::Kind::variable: return scratch = address_of_variable(operand);
    default: break;
  }
  if (!matters(operand)) return unevaluated();
  const std::uint32_t slot = routine_.slot_of[operand.index];
  const Value* value = slot >= routine_.carried_slots  ? &temporaries_[slot - routine_.carried_slots]
                       : slot < path_.registers.size() ? path_.registers[slot].get()
                                                       : nullptr;
  if (value == nullptr) return unevaluated();
  if (operand.negated) return scratch = negated(*value);
  return *value;
}

void Frame::write(const Operand& operand, const Value& value) {
  if (!matters(operand)) return;
  const std::uint32_t slot = routine_.slot_of[operand.index];
  if (slot >= routine_.carried_slots) {
    temporaries_[slot - routine_.carried_slots] = value;
    return;
  }
  if (slot >= path_.registers.size()) path_.registers.resize(slot + 1);
  if (auto& carried = path_.registers[slot]; carried.use_count() == 1) {
    *carried = value;
  } else {
    carried = share(value);
  }
}

void Frame::write_all(const ptx::Instruction& instruction, const Value& value) {
  for (const Operand& output : instruction.outputs) write(output, value);
}

// Also packs and unpacks: mov.b64 {lo, hi}, x.
void Frame::move(const ptx::Instruction& instruction) {
  const LaneMask active = path_.lanes;
  const std::size_t parts = std::max(instruction.inputs.size(), instruction.outputs.size());
  if (parts == 1) return write(instruction.outputs[0], read(instruction.inputs[0], scratch_[0]));
  const auto bits = static_cast<std::uint8_t>(instruction.type.bits / parts);
  if (instruction.type.bits > 64 || bits == 0) return write_all(instruction, unevaluated());

  const ptx::Type part_type{ptx::Type::Kind::unsigned_integer, bits};
  if (instruction.inputs.size() == 1) {
    const Value whole = read(instruction.inputs[0], scratch_[0]);
    write(instruction.outputs[0], widened(whole, part_type, active));
    for (std::size_t i = 1; i < parts; ++i) {
      Value part = whole.has_step() ? opaque_result({&whole}, 1, active) : whole;
      for (auto& lane : part.lanes) lane = Extension(part_type)(lane >> i * bits);
      write(instruction.outputs[i], part);
    }
    return;
  }
  Value whole;
  for (std::size_t i = 0; i < instruction.inputs.size(); ++i) {
    Value part = widened(read(instruction.inputs[i], scratch_[0]), part_type, active);
    if (part.has_step() && !part.is_uniform(active)) part.unknown = all_lanes;
    for (unsigned lane = 0; lane < warp_size; ++lane) whole.lanes[lane] += part.lanes[lane] << i * bits;
    whole.step_bits = std::min(whole.step_bits, part.step_bits + static_cast<unsigned>(i * bits));
    whole.unknown |= part.unknown;
    whole.origin |= part.origin;
  }
  write_all(instruction, whole);
}

// setp.lt.and p|q, a, b, c
void Frame::compare(const ptx::Instruction& instruction, const Inputs& inputs) {
  using namespace ptx::flag;
  const Value holds = evaluate(instruction, inputs, path_.lanes, evaluation_.passed_guard);
  const auto combined = [&](const Value& predicate) {
    if (!instruction.has(with_and | with_or | with_xor)) return predicate;
    const Opcode operation = instruction.has(with_and)  ? Opcode::bit_and
                             : instruction.has(with_or) ? Opcode::bit_or
                                                        : Opcode::bit_xor;
    return combine_predicates(operation, predicate, *inputs[2], path_.lanes);
  };
  const Value first = combined(holds);
  if (instruction.outputs.size() > 1) {
    write(instruction.outputs[1],
          instruction.type.kind == ptx::Type::Kind::other ? holds : combined(negated(holds)));
  }
  write(instruction.outputs[0], first);
}

void Frame::use_lanes(const ptx::Instruction& instruction, const Inputs& inputs) {
  const LaneMask active = path_.lanes;
  const auto& outputs = instruction.outputs;
  if (const auto unsure = doubt(); unsure && unsure->per_lane) {
    return write_all(instruction, wholly_unknown(unsure->origin));
  }
  if (instruction.opcode == Opcode::shfl || instruction.opcode == Opcode::match) {
    const auto result = (instruction.opcode == Opcode::shfl ? shuffle : match)(instruction, inputs, active);
    write(outputs[0], result.value);
    if (outputs.size() > 1) write(outputs[1], result.predicate);
  } else if (instruction.opcode == Opcode::vote) {
    write(outputs[0], vote(instruction, inputs, active, evaluation_.passed_guard));
  } else if (instruction.opcode == Opcode::redux) {
    write(outputs[0], reduce(inputs, active));
  } else if (instruction.opcode == Opcode::activemask) {
    write(outputs[0], exactly(active));
  } else {
    // Which lane is elected is unspecified, but it is one.
    Value is_elected;
    is_elected.lanes[first_lane(active)] = truth(true);
    write(outputs[0], same_in_all_lanes({Origin::unevaluated}));
    write(outputs.back(), is_elected);
  }
}

void Frame::execute(std::uint32_t step) {
  const ptx::Instruction& instruction = routine_.function.instructions[step];
  const Opcode opcode = instruction.opcode;
  if (instruction.is_memory_access()) return access_memory(step);
  if (opcode == Opcode::mov) return move(instruction);
  if (opcode == Opcode::block_reduction)
    return write_all(instruction, same_in_all_lanes({Origin::unevaluated}));
  if (opcode > Opcode::block_reduction) return write_all(instruction, unevaluated());

  Inputs inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = i < instruction.inputs.size() ? &read(instruction.inputs[i], scratch_[i]) : &scratch_[i];
  }
  if (opcode >= Opcode::shfl) return use_lanes(instruction, inputs);
  if (opcode == Opcode::setp) return compare(instruction, inputs);
  if (opcode == Opcode::cvta) return write_all(instruction, convert_address(instruction, *inputs[0]));
  if (opcode == Opcode::isspacep) return write_all(instruction, test_space(instruction, *inputs[0]));
  if (instruction.outputs.size() > 1) return write_all(instruction, unevaluated());
  write_all(instruction, evaluate(instruction, inputs, path_.lanes, evaluation_.passed_guard));
}

}  // namespace coalesce::model
