#include "model/evaluate/arithmetic.hpp"

#include <algorithm>
#include <span>

#include "model/evaluate/guards.hpp"

namespace coalesce::model {
namespace {

using ptx::Instruction;
using ptx::Opcode;

std::span<const Value* const> used(const Inputs& inputs, std::size_t count) {
  return std::span(inputs).first(std::min(count, inputs.size()));
}

std::optional<Lanes> compute(const Instruction& instruction, const Inputs& inputs) {
  using Kind = ptx::Type::Kind;
  const Kind kind = instruction.type.kind, source = instruction.source_type.kind;
  if (instruction.has(ptx::flag::unsupported) || kind == Kind::other || kind == Kind::none)
    return std::nullopt;
  if (instruction.opcode == Opcode::cvt) {
    const bool clamps_to_unit = instruction.has(ptx::flag::saturate) && kind == Kind::floating;
    if (source == Kind::other || source == Kind::none || clamps_to_unit) return std::nullopt;
    return compute_float(instruction, inputs);
  }
  const bool has_three = (instruction.opcode == Opcode::min || instruction.opcode == Opcode::max) &&
                         instruction.inputs.size() > 2;
  if (instruction.has(ptx::flag::saturate) || has_three) return std::nullopt;
  return kind == Kind::floating ? compute_float(instruction, inputs) : compute_integer(instruction, inputs);
}

std::uint64_t bases_of(const Instruction& instruction, const Inputs& inputs) {
  switch (instruction.opcode) {
    case Opcode::add:
    case Opcode::bit_and:
    case Opcode::bit_or: return inputs[0]->bases | inputs[1]->bases;
    case Opcode::sub: return inputs[0]->bases;
    case Opcode::mad: return inputs[2]->bases;
    default: return 0;
  }
}

// (a + U)(b + V) is ab plus a term that all lanes share, provided that U multiplies something uniform.
std::optional<unsigned> step_of_product(const Value& a, const Value& b, LaneMask active) {
  unsigned step = Value::no_step;
  for (const auto& [unknown, factor] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (!unknown->has_step()) continue;
    if (!factor->is_uniform(active)) return std::nullopt;
    step = std::min(step, unknown->step_bits + factor->zero_bits(active));
  }
  return step;
}

// Bits below the step are known, and those above it are either all kept or all cleared.
std::optional<unsigned> step_of_masking(const Instruction& instruction, const Value& value, const Value& mask,
                                        LaneMask active) {
  if (!mask.is_exact(active)) return std::nullopt;
  const Extension read(instruction.type.bits, true);
  const auto all_high_bits_are = [&](std::int64_t fill) {
    return (active & lanes_where([&](unsigned lane) {
              return static_cast<std::int64_t>(read(mask.lanes[lane])) >> value.step_bits != fill;
            })) == 0;
  };
  if (all_high_bits_are(0)) return instruction.opcode == Opcode::bit_and ? Value::no_step : value.step_bits;
  if (all_high_bits_are(-1) && instruction.opcode != Opcode::bit_or) return value.step_bits;
  return std::nullopt;
}

// The step of the result, if computing on the inputs' known parts leaves only a shared term unknown.
std::optional<unsigned> step_of(const Instruction& instruction, const Inputs& inputs, LaneMask active) {
  if (!instruction.type.is_integer() || instruction.has(ptx::flag::hi)) return std::nullopt;
  const Value &a = *inputs[0], &b = *inputs[1];
  const std::uint64_t count = b.lanes[first_lane(active)];
  const auto is_fixed_shift = [&] { return b.is_exact(active) && b.is_uniform(active) && count < 64; };
  switch (instruction.opcode) {
    case Opcode::add:
    case Opcode::sub: return std::min(a.step_bits, b.step_bits);
    case Opcode::neg:
    case Opcode::bit_not: return a.step_bits;
    case Opcode::mul: return step_of_product(a, b, active);
    case Opcode::mad:
      if (const auto step = step_of_product(a, b, active)) return std::min(*step, inputs[2]->step_bits);
      return std::nullopt;
    case Opcode::shl: return is_fixed_shift() ? std::optional<unsigned>(a.step_bits + count) : std::nullopt;
    case Opcode::shr:
      return is_fixed_shift() && count <= a.step_bits ? std::optional<unsigned>(a.step_bits - count)
                                                      : std::nullopt;
    case Opcode::bit_and:
    case Opcode::bit_or:
    case Opcode::bit_xor:
      return a.has_step() ? step_of_masking(instruction, a, b, active)
                          : step_of_masking(instruction, b, a, active);
    default: return std::nullopt;
  }
}

// Widening and shifting right expose the upper bits, which are only meaningful once the lanes are anchored.
std::optional<Lanes> compute_with_step(const Instruction& instruction, const Inputs& inputs,
                                       LaneMask active) {
  if (!instruction.has(ptx::flag::wide) && instruction.opcode != Opcode::shr)
    return compute(instruction, inputs);
  if (instruction.type.bits < 32 || instruction.has(ptx::flag::unsupported)) return std::nullopt;
  const Value a = widened(*inputs[0], instruction.type, active),
              b = widened(*inputs[1], instruction.type, active);
  const Instruction on_64_bits{.opcode = instruction.opcode, .type = {ptx::Type::Kind::signed_integer, 64}};
  return compute_integer(on_64_bits, {&a, &b, inputs[2], inputs[3]});
}

// nvcc counts a loop's trips with such a choice, but in an address it is a lower bound, not a bounds guard.
bool drops_index(const Value& chosen, const Value& other, LaneMask active) {
  return chosen.is_uniform(active) && !other.is_uniform(active);
}

// The guarded comparison or clamp, with the index below its bound.
std::optional<Value> pass_guard(const Instruction& instruction, const Inputs& inputs, LaneMask active,
                                bool& passed_guard) {
  const Opcode opcode = instruction.opcode;
  if (opcode != Opcode::setp && opcode != Opcode::min && opcode != Opcode::max) return std::nullopt;
  const auto is_less = presume_less(*inputs[0], *inputs[1], active);
  if (!is_less || !instruction.type.is_integer()) return std::nullopt;
  if (opcode != Opcode::setp) {
    passed_guard = true;
    const std::size_t choice = *is_less == (opcode == Opcode::min) ? 0 : 1;
    Value result = *inputs[choice];
    if (drops_index(result, *inputs[1 - choice], active)) result.origin.traits |= Origin::index_dropped;
    return result;
  }
  Value result = exactly(truth(compare(instruction.comparison, *is_less ? 0 : 2, 1)));
  result.unknown = result.presumed = all_lanes;
  result.origin = inputs[0]->origin | inputs[1]->origin;
  return result;
}

Value select(const Inputs& inputs, LaneMask active, bool& passed_guard) {
  const Value& condition = *inputs[2];
  const Outcome outcome = outcome_of(condition, active);
  passed_guard |= outcome.presumed != 0;
  const LaneMask open = outcome.undecided & ~outcome.presumed;
  const LaneMask first = outcome.taken | outcome.presumed_true | open;
  const LaneMask second = (active & ~first) | open;
  Value result = second == 0  ? *inputs[0]
                 : first == 0 ? *inputs[1]
                              : joined(*inputs[0], first, *inputs[1], second,
                                       {!outcome.is_one_choice, condition.origin});
  result.origin.traits |= condition.origin.traits & Origin::indices;
  if (outcome.presumed != 0 && drops_index(result, *inputs[second == 0 ? 1 : 0], active))
    result.origin |= {Origin::index_dropped, condition.origin.arguments};
  return result;
}

Value convert_integer(const Instruction& instruction, const Value& source, LaneMask active) {
  Value result = widened(source, instruction.source_type, active);
  if (instruction.type.bits >= 64 && instruction.source_type.bits >= 64) return result;
  result.bases = 0;
  return widened(result, instruction.type, active);
}

}  // namespace

Value opaque_result(const Inputs& inputs, std::size_t count, LaneMask active) {
  Origin origin;
  bool is_uniform = count <= inputs.size(), is_exact = true;
  for (const Value* input : used(inputs, count)) {
    origin |= input->origin;
    is_uniform = is_uniform && input->is_uniform(active);
    is_exact = is_exact && input->is_exact(active);
  }
  if (is_exact) origin.traits |= Origin::unevaluated;
  return is_uniform ? same_in_all_lanes(origin) : wholly_unknown(origin);
}

Value evaluate(const Instruction& instruction, const Inputs& inputs, LaneMask active, bool& passed_guard) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::selp) return select(inputs, active, passed_guard);
  if (instruction.type.kind == ptx::Type::Kind::predicate) {
    if (opcode == Opcode::bit_not) return negated(*inputs[0]);
    return combine_predicates(opcode, *inputs[0], *inputs[1], active);
  }
  if (opcode == Opcode::cvt && instruction.type.is_integer() && instruction.source_type.is_integer() &&
      !instruction.has(ptx::flag::saturate | ptx::flag::unsupported)) {
    return convert_integer(instruction, *inputs[0], active);
  }

  const std::size_t count = opcode == Opcode::setp ? 2 : instruction.inputs.size();
  Origin origin;
  LaneMask unknown = 0;
  bool has_step = false;
  for (const Value* input : used(inputs, count)) {
    origin |= input->origin;
    unknown |= input->unknown;
    has_step |= input->has_step();
  }
  const std::uint64_t bases = bases_of(instruction, inputs);
  if (has_step || origin.has(Origin::trip_count)) {
    if (const auto trips = count_trips(instruction, *inputs[0], *inputs[1], active)) {
      passed_guard = true;
      return *trips;
    }
  }
  if (!has_step) {
    if ((active & ~unknown) == 0) return {.unknown = all_lanes, .origin = origin, .bases = bases};
    if (const auto lanes = compute(instruction, inputs))
      return {*lanes, unknown, 0, Value::no_step, origin, bases};
  } else if (const auto step = step_of(instruction, inputs, active)) {
    const unsigned bits = instruction.type.bits * (instruction.has(ptx::flag::wide) ? 2U : 1U);
    if (const auto lanes = compute_with_step(instruction, inputs, active)) {
      return {*lanes, unknown, 0, *step >= std::min(bits, 64U) ? Value::no_step : *step, origin, bases};
    }
  } else if (auto passed = pass_guard(instruction, inputs, active, passed_guard)) {
    return *passed;
  }

  Value result = opaque_result(inputs, count, active);
  result.bases = bases;
  if (opcode == Opcode::bit_and && result.has_step()) {
    result.step_bits = std::min(std::max(inputs[0]->zero_bits(active), inputs[1]->zero_bits(active)), 63U);
  }
  return result;
}

}  // namespace coalesce::model
