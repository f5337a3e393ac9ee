#pragma once

#include "compare/known_edit.hpp"
#include "fix/checker.hpp"
#include "fix/fix_options.hpp"
#include "fix/search.hpp"

namespace coalesce {

// The attempts that one profile calls for, with what the checker would do for each.
class PlannedRound {
 public:
  // Asks the checker, and gives a verdict to each attempt that needs no build for one.
  PlannedRound(std::vector<Attempt> wanted, const MeasuredBuild& profile, const FixOptions& options,
               const Checker& checker, const std::string& database);

  common::TextEdits edits_of(const Selection& selection) const;
  KnownEdit known_edit(KnownEdit earlier, const Selection& selection) const;
  bool clash(std::size_t a, std::size_t b) const;
  bool introduces(std::size_t index, const KernelResult& kernel) const;

  std::vector<Attempt> attempts;
  std::vector<EditPlan> plans;  // one for each attempt
  std::filesystem::path root;   // of the project; empty if the checker was not needed

 private:
  void adopt(Attempt attempt, EditPlan plan, const FixOptions& options, bool is_predicted);
  Labels users_of_changed_buffers(const EditPlan& plan) const;

  std::map<std::string, std::string> functions_;  // of the kernels, by their labels
};

}  // namespace coalesce
