#include "model/evaluate/guards.hpp"

#include <algorithm>

#include "model/evaluate/lane_arithmetic.hpp"

namespace coalesce::model {
namespace {

constexpr std::uint32_t beyond_arguments = Origin::loaded_data | Origin::unevaluated | Origin::long_loop;

int index_rank(const Value& value) {
  return value.origin.has(Origin::thread_index) ? 2 : value.origin.has(Origin::block_index) ? 1 : 0;
}

// Falls from lane to lane, as a bound minus the index does.
bool is_work_remaining(const Value& value, LaneMask active) {
  if ((value.unknown & active) != 0 || value.origin.has(beyond_arguments)) return false;
  const unsigned first = first_lane(active);
  const auto drop = [&](unsigned lane) {
    return static_cast<std::int32_t>(value.lanes[first] - value.lanes[lane]);
  };
  return !value.is_uniform(active) &&
         (active & lanes_where([&](unsigned lane) { return drop(lane) < 0; })) == 0;
}

// A known number bounds only an index that strides by an unknown grid.
bool is_bound(const Value& value, const Value& index, LaneMask active) {
  if (index_rank(index) <= index_rank(value) || !value.is_uniform(active)) return false;
  if (value.origin.has(Origin::trip_count) || index.origin.has(Origin::trip_count)) return false;
  if (value.has_step()) return value.origin.arguments != 0 || value.origin.has(Origin::grid_size);
  return index.origin.has(Origin::grid_size) && !is_work_remaining(index, active) &&
         static_cast<std::int64_t>(value.lanes[first_lane(active)]) >= warp_size;
}

bool divides_by_stride(const ptx::Instruction& instruction, const Value& a, const Value& b, LaneMask active) {
  using ptx::Opcode;
  const bool is_grid_stride = b.has_step() && b.origin.has(Origin::grid_size);
  const auto number = static_cast<std::int64_t>(b.lanes[first_lane(active)]);
  const auto last_lane = static_cast<unsigned>(std::bit_width(active)) - 1;
  const auto span = static_cast<std::int32_t>(a.lanes[first_lane(active)] - a.lanes[last_lane]);
  const auto span_bits =
      std::max<std::int64_t>(std::bit_width(static_cast<std::uint32_t>(span)), a.step_bits + 1);
  bool fits = false;
  switch (instruction.opcode) {
    case Opcode::div: fits = is_grid_stride || (!b.has_step() && number > span); break;
    case Opcode::shr: fits = !b.has_step() && number >= span_bits; break;
    case Opcode::mul: fits = instruction.has(ptx::flag::hi); break;
    case Opcode::setp: fits = instruction.comparison >= ptx::Comparison::lt; break;
    // A shift folded into a mask, or nvcc's test of whether a 64-bit division fits in 32 bits.
    case Opcode::bit_and: fits = !b.has_step() && b.zero_bits(active) >= span_bits; break;
    case Opcode::bit_or: fits = is_grid_stride; break;
    default: break;
  }
  return fits && (a.has_step() || is_grid_stride) && b.is_uniform(active) && is_work_remaining(a, active);
}

Value conjunction(const Value& a, const Value& b, LaneMask active) {
  const Outcome x = outcome_of(a, active), y = outcome_of(b, active);
  if (x.taken == active) return b;
  if (y.taken == active) return a;
  const Origin origin = a.origin | b.origin;
  const LaneMask undecided = (x.undecided | y.undecided) & ~x.not_taken & ~y.not_taken;
  // Beside a guard that passes, only the other side counts.
  const auto keeps_together = [&](const Outcome& side) {
    return side.is_one_choice || (side.taken | side.presumed_true) == active;
  };
  if ((x.is_one_choice || y.is_one_choice) && keeps_together(x) && keeps_together(y))
    return same_in_all_lanes(origin);

  const LaneMask holds = (x.taken | x.presumed_true) & (y.taken | y.presumed_true);
  const LaneMask presumed_false = (x.presumed & ~x.presumed_true) | (y.presumed & ~y.presumed_true);
  Value result{.unknown = undecided, .presumed = undecided & (holds | presumed_false), .origin = origin};
  for (unsigned lane = 0; lane < warp_size; ++lane) result.lanes[lane] = truth(has_lane(holds, lane));
  return result;
}

}  // namespace

std::optional<bool> presume_less(const Value& a, const Value& b, LaneMask active) {
  if (a.origin.has(beyond_arguments) || b.origin.has(beyond_arguments)) return std::nullopt;
  if (is_bound(b, a, active)) return true;
  if (is_bound(a, b, active)) return false;
  return std::nullopt;
}

std::optional<Value> count_trips(const ptx::Instruction& instruction, const Value& a, const Value& b,
                                 LaneMask active) {
  using ptx::Opcode;
  Origin origin = a.origin | b.origin;
  if (origin.has(beyond_arguments) || !instruction.type.is_integer()) return std::nullopt;
  const Opcode opcode = instruction.opcode;
  const std::uint64_t number = b.lanes[first_lane(active)];

  if (a.origin.has(Origin::trip_count) && b.is_exact(active) && b.is_uniform(active)) {
    // A division by a constant is a multiplication, and then this shift.
    if (opcode == Opcode::shr && a.unknown == all_lanes && number >= 5) return same_in_all_lanes(origin);
    // The few trips that unrolling leaves over move the index on.
    if (opcode == Opcode::bit_and && a.is_uniform(active) && number < 16) {
      return same_in_all_lanes({origin.traits & ~Origin::presumed_uniform, origin.arguments});
    }
  }
  if (!divides_by_stride(instruction, a, b, active)) return std::nullopt;
  origin.traits |= Origin::trip_count;
  return opcode == Opcode::mul ? wholly_unknown(origin) : same_in_all_lanes(origin);
}

Outcome outcome_of(const Value& predicate, LaneMask active) {
  if (predicate.has_step()) return {.undecided = active, .is_one_choice = predicate.is_uniform(active)};
  const LaneMask set = lanes_where([&](unsigned lane) { return (predicate.lanes[lane] & 1U) != 0; });
  const LaneMask known = active & ~predicate.unknown;
  const LaneMask presumed = active & predicate.unknown & predicate.presumed;
  return {known & set, known & ~set, active & ~known, presumed, presumed & set};
}

Value negated(Value predicate) {
  for (auto& lane : predicate.lanes) lane = truth((lane & 1U) == 0);
  return predicate;
}

Value combine_predicates(ptx::Opcode operation, const Value& a, const Value& b, LaneMask active) {
  if (operation == ptx::Opcode::bit_and) return conjunction(a, b, active);
  const Value either = negated(conjunction(negated(a), negated(b), active));
  if (operation == ptx::Opcode::bit_or) return either;
  return conjunction(either, negated(conjunction(a, b, active)), active);
}

}  // namespace coalesce::model
