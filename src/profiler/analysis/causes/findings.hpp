#pragma once

#include "analysis/causes/diagnosis.hpp"

namespace coalesce {

struct Diagnosed {
  const AccessGroup* group = nullptr;
  std::string_view cause;
  Diagnosis diagnosis;
  common::Spelling spelling;
};

// The groups of one launch that one edit would fix, the most wasteful first.
struct Suspect {
  std::vector<Diagnosed> members;
  double waste = 0;  // in sectors, of the counted warps
};

// A sampled launch, which stands for all those of its shape.
struct DiagnosedLaunch {
  Evidence evidence;
  std::size_t kernel = 0;  // in the recording
  double launches = 0;
  double part_of_kernel = 0;  // of the time of the kernel's launches
  double sectors = 0;         // of the counted warps
  std::vector<Suspect> suspects;
  std::vector<Finding> others;   // of the causes that waste no global sector, complete with their advice
  bool has_superseded = false;   // some of those explain wasted sectors too
  double unexplained_share = 0;  // of the sectors: waste that the sample requests did not show
};

std::vector<DiagnosedLaunch> diagnose_launches(const Recording& recording, std::size_t kernel);

}  // namespace coalesce
