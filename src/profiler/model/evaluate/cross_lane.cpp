#include "model/evaluate/cross_lane.hpp"

#include "model/evaluate/arithmetic.hpp"
#include "model/evaluate/guards.hpp"

namespace coalesce::model {
namespace {

std::optional<unsigned> source_lane(const ptx::Instruction& instruction, int lane, std::uint64_t operand,
                                    std::uint64_t control) {
  const auto distance = static_cast<int>(operand & 31U), segment = static_cast<int>(control >> 8U & 31U);
  const int limit = (lane & segment) | (static_cast<int>(control & 31U) & ~segment);
  const bool is_up = instruction.has(ptx::flag::up);
  const int source = is_up                                   ? lane - distance
                     : instruction.has(ptx::flag::down)      ? lane + distance
                     : instruction.has(ptx::flag::butterfly) ? lane ^ distance
                                                             : (lane & segment) | (distance & ~segment);
  if (is_up ? source < limit : source > limit) return std::nullopt;
  return source;
}

// Otherwise the warp works in several groups, which the model does not follow.
bool is_one_group(const Value& members, LaneMask active) {
  return members.is_exact(active) && members.is_uniform(active);
}

}  // namespace

ValueAndPredicate shuffle(const ptx::Instruction& instruction, const Inputs& inputs, LaneMask active) {
  const Value& value = *inputs[0];
  if (!inputs[1]->is_exact(active) || !inputs[2]->is_exact(active)) {
    const Origin origin = opaque_result(inputs, 3, active).origin;
    return {wholly_unknown(origin), wholly_unknown(origin)};
  }
  ValueAndPredicate result{value, {}};
  result.value.unknown = result.value.presumed = 0;
  LaneMask sources = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const auto source =
        source_lane(instruction, static_cast<int>(lane), inputs[1]->lanes[lane], inputs[2]->lanes[lane]);
    const unsigned from = source.value_or(lane);
    result.predicate.lanes[lane] = truth(source.has_value());
    result.value.lanes[lane] = value.lanes[from];
    if (has_lane(value.unknown | ~active, from)) result.value.unknown |= 1U << lane;
    if (has_lane(active, lane)) sources |= 1U << from;
  }
  if (std::has_single_bit(sources) && (result.value.unknown & active) != 0) {
    result.value = same_in_all_lanes(value.origin);
  }
  return result;
}

// A term that all lanes share does not change which of them are equal.
ValueAndPredicate match(const ptx::Instruction& instruction, const Inputs& inputs, LaneMask active) {
  const Value value = widened(*inputs[0], instruction.type, active);
  if ((value.unknown & active) != 0 || !is_one_group(*inputs[1], active)) {
    const Origin origin = opaque_result(inputs, 2, active).origin;
    return {wholly_unknown(origin), wholly_unknown(origin)};
  }
  const bool all_agree = value.is_uniform(active);
  ValueAndPredicate result{exactly(all_agree ? active : 0), exactly(truth(all_agree))};
  for (unsigned lane = 0; lane < warp_size && instruction.has(ptx::flag::any); ++lane) {
    result.value.lanes[lane] =
        active & lanes_where([&](unsigned i) { return value.lanes[i] == value.lanes[lane]; });
  }
  return result;
}

Value reduce(const Inputs& inputs, LaneMask active) {
  const Origin beyond_guards = opaque_result(inputs, 2, active).origin | Origin{Origin::unevaluated};
  return is_one_group(*inputs[1], active) ? same_in_all_lanes(beyond_guards) : wholly_unknown(beyond_guards);
}

Value vote(const ptx::Instruction& instruction, const Inputs& inputs, LaneMask active, bool& passed_guard) {
  if (instruction.inputs.size() > 1 && !is_one_group(*inputs[1], active)) {
    return wholly_unknown(opaque_result(inputs, 2, active).origin);
  }
  const Outcome outcome = outcome_of(*inputs[0], active);
  if (outcome.undecided != outcome.presumed) return same_in_all_lanes(inputs[0]->origin);
  passed_guard |= outcome.presumed != 0;
  const LaneMask ayes = outcome.taken | outcome.presumed_true;
  if (instruction.has(ptx::flag::ballot)) return exactly(ayes);
  if (instruction.has(ptx::flag::all)) return exactly(truth(ayes == active));
  if (instruction.has(ptx::flag::any)) return exactly(truth(ayes != 0));
  return exactly(truth(ayes == 0 || ayes == active));
}

}  // namespace coalesce::model
