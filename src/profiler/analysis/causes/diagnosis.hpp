#pragma once

#include "analysis/access/lane_pattern.hpp"
#include "analysis/access/structs.hpp"
#include "analysis/results/origin.hpp"

namespace coalesce {

// One launch, with its global accesses in groups.
struct Evidence {
  const Recording& recording;
  const Kernel& kernel;
  const AccessProfile& profile;
  std::vector<AccessGroup> groups;
  Origin origin;
};

// Whether each thread takes one element of each of these arrays, at one index, or several in a grid-stride
// loop.
bool is_element_wise(const Evidence& launch, const std::vector<const AccessGroup*>& groups);

common::Spelling spelling_of(const Evidence& launch, const AccessGroup& group);

// Of the ways in which the source writes a fix's loads, or its other accesses, it keeps the one that says
// most.
void add_spelling(Fix& fix, AccessKind kind, const common::Spelling& spelling);

std::vector<common::Operand> operands_of(const Evidence& evidence,
                                         const std::vector<const AccessGroup*>& groups);

// A group that wastes sectors, and what several causes need to know of it.
struct GroupEvidence {
  GroupEvidence(const Evidence& whole, const AccessGroup& wasteful);

  const Evidence& launch;
  const Types& types;
  const AccessGroup& group;
  common::Spelling spelling;
  bool of_structs = false;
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
  std::optional<Fix> further;        // to offer beside `fix`
  std::optional<Fix> fallback;       // if `fix` turns out not to help
};

// "Particle (32 bytes, aligned to 4)" and "8 pieces of 4 bytes".
Remark subject_of(const Types& types, const StructUse& use);
Remark pieces_of(const StructUse& use);

// " through float", if the pointer's type is known.
Remark pointee_of(const AccessGroup& group);

void add_definition(Fix& fix, const Recording& recording, const Type& type);

Fix fix_of(FixKind kind, const GroupEvidence& evidence, const StructUse& use);

// Whether the lanes of a warp could share the loop in which each thread walks along its row.
bool suits_a_warp_per_row(const GroupEvidence& evidence);

// Warp access, or aligned::elementwise where that does better: for tiny or odd sizes, and small looping
// grids.
Fix moved_together(const GroupEvidence& evidence, const StructUse& use);

// That, where it would do better than widening can.
std::optional<Fix> beyond_widening(const GroupEvidence& evidence);

}  // namespace coalesce
