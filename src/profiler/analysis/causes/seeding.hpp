#pragma once

#include <algorithm>
#include <set>

#include "analysis/access/evidence.hpp"
#include "analysis/source/words.hpp"

namespace coalesce {

// cuRAND's usual generator skips ahead by multiplying with matrices that it loads. These are of the counted
// warps.
struct Seeding {
  std::set<SourceLocation> calls;
  double loads = 0;
  double instructions = 0;
};

inline Seeding seeding_in(const Evidence& launch) {
  constexpr double instructions_a_load = 3.1;
  const SourceLines& source = launch.recording.source_lines;
  Seeding found;
  for (const Instruction& access : launch.profile.global()) {
    const auto call = std::ranges::find_if(access.source, [&](const SourceLocation& frame) {
      return source.contains(frame) && has_word(words_in(source.at(frame)), "curand_init");
    });
    if (call == access.source.end() || access.kind != AccessKind::load || !access.traffic) continue;
    found.calls.insert(*call);
    found.loads += static_cast<double>(access.traffic->requests);
  }
  found.instructions = instructions_a_load * found.loads;
  return found;
}

}  // namespace coalesce
