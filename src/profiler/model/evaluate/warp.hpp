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
class Warp {
 public:
  Warp(Evaluation& evaluation, Dim3 block_index, unsigned index);

  void run();

  Evaluation& evaluation() const { return evaluation_; }
  Value special(ptx::Special which) const;
  std::uint64_t new_fork_id() { return ++forks_; }

  // Counts work against the step limit.
  void spend(std::uint64_t steps) {
    evaluation_.steps += steps;
    if (evaluation_.steps > last_step_) evaluation_.was_cut_off = true;
  }

 private:
  Evaluation& evaluation_;
  Dim3 block_index_;
  unsigned first_thread_;
  std::uint64_t last_step_;
  std::uint64_t forks_ = 0;
};

}  // namespace coalesce::model
