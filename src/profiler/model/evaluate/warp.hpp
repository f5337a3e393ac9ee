#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "model/evaluate/arguments.hpp"
#include "model/evaluate/tally.hpp"
#include "recording/access_profile.hpp"

namespace coalesce::model {

// What all the warps of one evaluation share, and what they find out.
struct Evaluation {
  const LinkedKernel& kernel;
  Dim3 block;
  std::optional<Dim3> grid;
  std::uint64_t step_limit = 0;
  Arguments& arguments;
  Tally tally;

  std::uint64_t steps = 0;
  bool was_cut_off = false;
  bool passed_guard = false;
  bool skipped_huge_angles = false;
  std::string why_incomplete;
  std::map<std::string_view, std::uint64_t> global_variables;  // their made-up addresses
  std::map<std::string_view, Allocation> shared_arrays;        // likewise
  bool has_generic_pointers = false;  // into the space in question, which could be stored and loaded again
  std::vector<std::vector<Value>> temporaries;  // per depth of call, kept from warp to warp
};

// One warp of one block.
struct Warp {
  Evaluation& evaluation;
  Dim3 block_index;
  unsigned first_thread = 0;
  std::uint64_t last_step = evaluation.steps + evaluation.step_limit;
  std::uint64_t forks = 0;  // made so far, which gives each its id

  void run();
  Value special(ptx::Special which) const;

  // Counts work against the step limit.
  void spend(std::uint64_t steps) {
    evaluation.steps += steps;
    if (evaluation.steps > last_step) evaluation.was_cut_off = true;
  }
};

}  // namespace coalesce::model
