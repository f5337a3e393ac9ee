#pragma once

#include "analysis/access/line_costs.hpp"
#include "analysis/access/replay.hpp"
#include "analysis/results/origin.hpp"
#include "analysis/results/script_call.hpp"
#include "analysis/source/busy_loops.hpp"
#include "analysis/source/kernel_facts.hpp"

namespace coalesce {

// Launches that differ from a sampled one only in taking much longer.
struct StalledLaunches {
  double count = 0;
  double seconds = 0;  // of all of them
  double among = 0;    // such launches, stalled or not
};

// A sampled launch, which stands for all those of its shape, with its global accesses in groups.
struct Evidence {
  const Recording& recording;
  const Kernel& kernel;
  const AccessProfile& profile;
  std::vector<AccessGroup> groups;
  Origin origin;
  std::size_t kernel_index = 0;  // in the recording
  double launches = 0;
  double working_share = 1;      // of the counted warps: those that make any access
  double part_of_kernel = 0;     // of the time of the kernel's launches
  double sectors = 0;            // of the counted warps
  double unexplained_share = 0;  // of those: waste whose cause the sample requests did not show
  std::optional<ScriptCall> script;
  StalledLaunches stalled;
  KernelFacts facts;
  std::vector<BusyLoop> loops;
  std::vector<LineCost> line_costs;
  std::vector<Cost> costs;  // of each group in the counted warps, kept because a long row is slow to replay

  bool is_predicted() const { return profile.engine == Engine::model; }
  // Whether malloc or new in device code made the group's memory, which no allocation of the host's holds.
  bool is_on_heap(const AccessGroup& group) const {
    return profile.launch.has_heap && !group.pointee.is_located() && !group.instructions.front()->allocation;
  }
  bool is_pinned(const AccessGroup& group) const;
  // From the counted warps to all the launches that it stands for.
  double scale_to_run() const;
};

// Kernel by kernel. A -G build has none.
std::vector<Evidence> evidence_in(const Recording& recording);

}  // namespace coalesce
