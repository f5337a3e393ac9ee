#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::MoveWhole& fix) {
  const auto replay = [fix](const Evidence& launch, const AccessGroup& group) {
    return realigned(fix, true, launch.recording.types, group);
  };
  return {.reach = Reach::lines, .replay = replay, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::MoveWhole& fix, const Places& places) {
  FixWords words{.summary = "load and store the struct as a whole, with aligned::load and aligned::store",
                 .name = "aligned::load and store of " + subject_of(fix)};
  add_whole_move(words, fix, places);
  return words;
}

}  // namespace coalesce
