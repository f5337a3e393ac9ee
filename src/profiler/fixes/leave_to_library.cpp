#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::LeaveToLibrary& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .is_edit = false};
}

template <>
FixWords words_of_kind(const common::LeaveToLibrary& /*fix*/, const Places& /*places*/) {
  return {"none: this access pattern is part of the library's algorithm"};
}

}  // namespace coalesce
