#pragma once

#include <functional>

#include "analysis/access/evidence.hpp"
#include "analysis/access/replay.hpp"

namespace coalesce {

struct ReplayedLaunch;
struct WorkloadChange;

// A function that an initialiser cannot leave out. Where there is nothing to do, it must say nullptr.
template <class Signature>
struct Required : std::function<Signature> {
  using std::function<Signature>::function;
  Required() = delete;
};

// The accesses that a fix changes.
enum class Reach {
  lines,    // those that have the fault
  threads,  // all of the kernel's, since other threads make them
  arrays,   // all to the same arrays, in any kernel
  type,     // all to the same struct, in any kernel
};

// What the analysis needs to know of a fix. Each kind's file in fixes/ supplies it.
struct Behaviour {
  Reach reach;
  // Null if global accesses stay as they are.
  Required<PlanAfter(const Evidence&, const AccessGroup&)> replay;
  // What its own code costs, and what it saves besides memory traffic.
  Required<void(const WorkloadChange&)> change_workload;

  // The threads that a launch needs afterwards, over those before.
  std::function<double(const ReplayedLaunch&)> thread_factor;
  std::optional<double> blocks;         // of the grid, if it sets them
  std::optional<double> block_threads;  // if it reshapes the block

  MemorySpace space = MemorySpace::global;  // whose traffic it cuts
  bool is_edit = true;
  bool is_best_case = false;     // how far it gets depends on the data or the algorithm
  bool needs_time = false;       // the sectors that it saves do not show that it pays
  bool hides_time = false;       // it also removes work that no access shows
  bool moves_data = false;       // so all code that uses those arrays must change
  bool keeps_original = false;   // of that data, for the code that it does not suit
  bool shrinks_data = false;     // which may then fit in L2
  bool joins_threads = false;    // one does the work of several
  bool shares_loop = false;      // among the lanes of a warp
  bool leaves_loop = false;      // the accesses that it changes are made before or after it
  bool exchanges_loads = false;  // between lanes
  bool fills_tile = false;       // which all of a block's warps then read
};

Behaviour behaviour_of(const Fix& fix);

}  // namespace coalesce
