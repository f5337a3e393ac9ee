#include "model/evaluate/value.hpp"

#include <algorithm>
#include <memory_resource>

namespace coalesce::model {

bool Value::is_uniform(LaneMask active) const {
  if ((unknown & active) != 0) return false;
  const std::uint64_t first = lanes[first_lane(active)];
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (lanes[lane] != first && has_lane(active, lane)) return false;
  }
  return true;
}

unsigned Value::zero_bits(LaneMask active) const {
  return std::min<unsigned>(step_bits, std::countr_zero(lanes[first_lane(active)]));
}

Value exactly(std::uint64_t number) {
  Value value;
  value.lanes.fill(number);
  return value;
}

Value same_in_all_lanes(Origin origin) { return {.step_bits = 0, .origin = origin}; }

Value wholly_unknown(Origin origin) { return {.unknown = all_lanes, .origin = origin}; }

std::shared_ptr<Value> share(const Value& value) {
  thread_local std::pmr::unsynchronized_pool_resource pool;
  return std::allocate_shared<Value>(std::pmr::polymorphic_allocator<Value>(&pool), value);
}

Value widened(const Value& value, ptx::Type type, LaneMask active) {
  Value result = value;
  if (type.bits >= 64) return result;
  if (value.step_bits >= type.bits) {
    const Extension extend(type);
    for (auto& lane : result.lanes) lane = extend(lane);
    result.step_bits = Value::no_step;
  } else if (type.bits == 32 || value.is_uniform(active)) {
    const Extension extend(type.bits, true);
    const std::uint64_t anchor = value.lanes[first_lane(active & ~value.unknown)];
    for (auto& lane : result.lanes) lane = extend(anchor) + extend(lane - anchor);
  } else {
    result.unknown = all_lanes;
  }
  return result;
}

Value joined(const Value& first, LaneMask first_lanes, const Value& second, LaneMask second_lanes,
             const Doubt& doubt) {
  Value result = first;
  result.origin |= second.origin;
  result.bases |= second.bases;
  result.unknown = (first.unknown & first_lanes) | (second.unknown & second_lanes);
  const LaneMask both = first_lanes & second_lanes;
  const LaneMask differing =
      both & lanes_where([&](unsigned i) { return first.lanes[i] != second.lanes[i]; });
  const LaneMask not_presumed =
      (first.unknown & ~first.presumed & first_lanes) | (second.unknown & ~second.presumed & second_lanes);
  result.presumed = result.unknown & ~not_presumed & ~differing;
  if (differing != 0)
    result.origin |=
        {doubt.origin.traits & ~Origin::presumed_uniform & ~Origin::indices, doubt.origin.arguments};

  if (first_lanes == second_lanes && !doubt.per_lane) {
    const LaneMask known = both & ~result.unknown;
    const auto gap = [&](unsigned lane) { return second.lanes[lane] - first.lanes[lane]; };
    const std::uint64_t common_gap = known == 0 ? 0 : gap(first_lane(known));
    if ((known & lanes_where([&](unsigned lane) { return gap(lane) != common_gap; })) == 0) {
      result.step_bits =
          std::min<unsigned>(std::min(first.step_bits, second.step_bits), std::countr_zero(common_gap));
      return result;
    }
  }
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (!has_lane(first_lanes, lane)) result.lanes[lane] = second.lanes[lane];
  }
  result.unknown |= differing | (first.has_step() ? first_lanes : 0) | (second.has_step() ? second_lanes : 0);
  if (first.has_step() || second.has_step()) result.presumed = 0;
  result.step_bits = Value::no_step;
  return result;
}

}  // namespace coalesce::model
