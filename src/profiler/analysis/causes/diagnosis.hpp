#pragma once

#include "analysis/access/lane_pattern.hpp"
#include "analysis/access/structs.hpp"

namespace coalesce {

// One launch, with its global accesses in groups.
struct Evidence {
  const Recording& recording;
  const Kernel& kernel;
  const AccessProfile& profile;
  std::vector<AccessGroup> groups;
};

// A group that wastes sectors, and what several causes need to know of it.
struct GroupEvidence {
  GroupEvidence(const Evidence& whole, const AccessGroup& wasteful);

  const Evidence& launch;
  const Types& types;
  const AccessGroup& group;
  LanePattern lanes;
  std::optional<StructUse> widened;  // the struct whose alignment would save sectors
  std::optional<StructUse> packed;   // the element, if it is a struct, lanes take neighbours, and it wastes
};

// Why one group wastes sectors, and what to do about it.
struct Diagnosis {
  Remark seen;
  Fix fix;
  std::vector<Remark> price;  // beyond what every fix of its kind costs
  std::optional<StructUse> of_struct;
  std::optional<std::int64_t> step;  // in bytes, from lane to lane
  double thread_factor = 1;          // the threads that are needed after the fix, over those before
  std::optional<Fix> further;        // if `fix` leaves waste behind
};

// "Particle (32 bytes, aligned to 4)" and "8 pieces of 4 bytes".
Remark subject_of(const Types& types, const StructUse& use);
Remark pieces_of(const StructUse& use);

// " through float", if the pointer's type is known.
Remark pointee_of(const AccessGroup& group);

Fix fix_of(FixKind kind, const Types& types, const StructUse& use);

// Warp access, where it would do better than widening can.
std::optional<Fix> beyond_widening(const GroupEvidence& evidence);

}  // namespace coalesce
