#pragma once

#include <functional>

#include "fix/fix_options.hpp"
#include "fix/measured_build.hpp"

namespace coalesce {

struct FixListener {
  std::function<void(const std::string&)> progress;
  std::function<std::string(const Attempt&)> name_of;  // for the progress
  // Called once. The edits stay applied only if it returns.
  std::function<void(const FixOutcome&, const MeasuredBuild& before, const MeasuredBuild& after)> deliver;
};

// Profiles the program, tries each promising edit and keeps those that pay. Throws FixStopped, StartError or
// InputError, after putting the sources back.
void fix_program(const FixOptions& options, const RunOptions& run, const FixListener& listener);

}  // namespace coalesce
