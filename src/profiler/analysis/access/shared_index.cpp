#include "analysis/access/shared_index.hpp"

#include <algorithm>
#include <set>

namespace coalesce {
namespace {

bool loads_one_scalar(const AccessGroup& group) {
  return group.kind == AccessKind::load && group.spans.size() == 1 &&
         group.spans.front().width == group.element_bytes && group.pointee.kind != Pointee::Kind::structure;
}

// In elements, from the one group's addresses to the other's, if that is the same for every lane.
std::optional<std::int64_t> elements_between(const AccessGroup& first, const AccessGroup& second) {
  if (first.elements.size() != second.elements.size()) return std::nullopt;
  std::optional<std::int64_t> found;
  for (std::size_t i = 0; i < first.elements.size(); ++i) {
    const WarpRequest &one = first.elements[i], &other = second.elements[i];
    if (one.warp != other.warp || one.active != other.active) return std::nullopt;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if (!one.is_active(lane)) continue;
      const std::int64_t apart = bytes_between(one.addresses[lane] / first.element_bytes,
                                               other.addresses[lane] / second.element_bytes);
      if (found.value_or(apart) != apart) return std::nullopt;
      found = apart;
    }
  }
  return found;
}

}  // namespace

std::vector<const AccessGroup*> loads_at_same_index(const Evidence& launch, const AccessGroup& group) {
  std::vector<const AccessGroup*> found;
  if (!loads_one_scalar(group)) return found;
  // Loads of one array at a fixed distance are a stencil, whose elements cannot be joined.
  std::set<std::uint64_t> arrays;
  for (const AccessGroup& other : launch.groups) {
    if (!loads_one_scalar(other) || other.traffic.requests != group.traffic.requests ||
        !elements_between(group, other))
      continue;
    const auto& allocation = other.instructions.front()->allocation;
    if (!arrays
             .insert(other.pointee.is_located() ? other.pointee.start
                                                : allocation.value_or(Allocation{}).base)
             .second)
      return {};
    found.push_back(&other);
  }
  return found;
}

}  // namespace coalesce
