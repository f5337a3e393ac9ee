#pragma once

#include "analysis/access/evidence.hpp"
#include "analysis/access/lane_pattern.hpp"
#include "analysis/access/structs.hpp"
#include "analysis/source/access_facts.hpp"

namespace coalesce {

// Whether each thread takes one element of each of these arrays, at one index, or several in a grid-stride
// loop.
bool is_element_wise(const Evidence& launch, const std::vector<const AccessGroup*>& groups);

AccessFacts facts_of(const Evidence& launch, const AccessGroup& group);

// The variables that bring threadIdx into any of the launch's accesses.
std::vector<NamedLine> thread_indices_in(const Evidence& launch);

std::uint64_t threads_of(const Launch& launch);
// At least one, so that a count can be divided by it.
double warps_counted_in(const AccessProfile& profile);

// A warp that shared a thread's loop would do such work 32 times over.
bool works_on_local_arrays(const Evidence& launch);

// A group that wastes sectors, and what several causes need to know of it.
struct GroupEvidence {
  GroupEvidence(const Evidence& whole, const AccessGroup& wasteful);

  const Evidence& launch;
  const Types& types;
  const AccessGroup& group;
  AccessFacts source;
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
  std::string library;               // whose code makes the accesses; empty if the user's does

  // A cause leaves these to its caller.
  const AccessGroup* group = nullptr;
  std::string_view cause;
  AccessFacts source;
};

// "Particle (32 bytes, aligned to 4)" and "8 pieces of 4 bytes".
Remark subject_of(const Types& types, const StructUse& use);
Remark pieces_of(const StructUse& use);

// " through float", if the pointer's type is known.
Remark pointee_of(const AccessGroup& group);

common::SourceLine line_of(const std::optional<SourceLocation>& location);

// Fixes of the struct, or the part that they all share.
common::OnStruct on_struct(const GroupEvidence& evidence, const StructUse& use);
common::Align aligned(const GroupEvidence& evidence, const StructUse& use);
common::SplitFields fields_split(const GroupEvidence& evidence, const StructUse& use);

// Whether each thread loads in order, and stores once to a place that follows no rule, until the output is
// full.
bool scatters_a_permutation(const GroupEvidence& evidence);

// Whether the block's width alone makes the parts of a warp start in mid-sector.
bool is_split_by_block(const GroupEvidence& evidence);

// Whether the lanes of a warp could share the loop in which each thread walks along its row.
bool suits_a_warp_per_row(const GroupEvidence& evidence);

// Warp access, or aligned::elementwise where that does better: for tiny or odd sizes, and small looping
// grids.
Fix moved_together(const GroupEvidence& evidence, const StructUse& use);

// That, where it would do better than widening can.
std::optional<Fix> beyond_widening(const GroupEvidence& evidence);

}  // namespace coalesce
