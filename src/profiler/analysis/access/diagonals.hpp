#pragma once

#include <algorithm>
#include <cstdlib>

#include "analysis/access/evidence.hpp"
#include "analysis/access/thread_plans.hpp"

namespace coalesce {

// Whether lanes that are `step` bytes apart lie on a diagonal of a table. They are then a cell more or less
// than a row apart, where some loop over that table, or another access, is whole rows away.
inline bool walks_diagonals(const Evidence& launch, const AccessGroup& group, std::int64_t step) {
  const auto cell = static_cast<std::int64_t>(group.spans.front().width);
  step = std::abs(step);
  const auto loops_over_rows = [&](std::int64_t row) {
    return std::ranges::any_of(launch.groups, [&](const AccessGroup& other) {
      const std::int64_t round = std::abs(other.round_step);
      const bool is_same_table =
          &other == &group || (group.pointee.is_located() && other.pointee.start == group.pointee.start);
      return is_same_table && round > 0 && round % row == 0 && round / row <= most_unrolled &&
             round % step != 0;
    });
  };
  const auto has_access_at = [&](std::int64_t distance) {
    return std::ranges::any_of(launch.groups, [&](const AccessGroup& other) {
      return std::abs(bytes_between(first_address(group.elements.front()),
                                    first_address(other.elements.front()))) == distance;
    });
  };
  return step > std::max<std::int64_t>(sector_bytes, cell) &&
         (loops_over_rows(step + cell) || loops_over_rows(step - cell) ||
          (group.kind == AccessKind::store && has_access_at(step + cell) && !has_access_at(step)));
}

}  // namespace coalesce
