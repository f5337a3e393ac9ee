#pragma once

#include "analysis/source/function_text.hpp"

namespace coalesce {

struct LoopAccess {
  const Instruction* instruction = nullptr;
  MemorySpace space = MemorySpace::global;
  double requests = 0;
};

// A `for` loop that is known to have run, since accesses in it were counted. Its words point into the source.
struct BusyLoop {
  NamedLine counter;
  Words header, body;
  std::set<std::string_view> start, bound, step;  // the names behind the parts of its header
  std::vector<LoopAccess> accesses;               // with those of the loops inside it
  double requests = 0;
  double share = 0;  // of the launch's requests, in all spaces
  bool is_innermost = true;

  bool steps_by_block() const;
  bool holds(const Instruction* access) const;
  // Of the counted warps together, through its busiest line.
  double passes() const;
};

// The busiest first.
std::vector<BusyLoop> busy_loops(const SourceLines& source, const AccessProfile& profile);

}  // namespace coalesce
