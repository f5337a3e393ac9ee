#pragma once

#include "analysis/results/fix_outcome.hpp"
#include "fix/compile_commands.hpp"
#include "fix/steps.hpp"

namespace coalesce {

// The user's build command. Our flags reach the compilers through their environment, so no file of the build
// changes.
class UserBuild {
 public:
  enum class Flags { users_own, for_profiling, without_contraction };

  explicit UserBuild(std::string command) : command_(std::move(command)) {}

  // The first compiles every source. A later one compiles what has changed, or was compiled with other flags.
  StepResult run(Flags flags);

  // From now on the compilers find aligned/ in this folder; empty: only where the build says.
  void add_headers(std::string folder) { headers_ = std::move(folder); }

  // Whether what the last one made differs from what the user's own would make of the same sources.
  bool has_our_flags() const;
  const std::set<CompileCommand>& commands() const { return first_.commands; }
  BuildTool tool() const;
  std::size_t count() const { return count_; }

 private:
  StepResult run_watched(Flags flags, SeenBuild& seen) const;
  std::string renewed_endings(Flags flags) const;

  std::string command_;
  std::string headers_;
  SeenBuild first_;
  Flags last_flags_ = Flags::users_own;
  bool are_flags_mixed_ = false;
  bool must_force_make_ = false;
  std::size_t count_ = 0;
};

}  // namespace coalesce
