#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ThroughTile& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = lanes_side_by_side,
          .change_workload = go_through_shared_memory,
          .fills_tile = true};
}

template <>
FixWords words_of_kind(const common::ThroughTile& /*fix*/, const Places& places) {
  return {.summary = places.language == Language::numba ? "transpose through a tile in a cuda.shared.array"
                                                        : "transpose through a tile in shared memory, so "
                                                          "that both the loads and the stores run along rows",
          .price = {"a barrier, and shared memory for the tile"}};
}

}  // namespace coalesce
