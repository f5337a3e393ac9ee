#pragma once

#include <functional>

#include "fix/measured_build.hpp"

namespace coalesce {

using Selection = std::vector<std::size_t>;  // of attempts

Selection pending_in(const std::vector<Attempt>& attempts);

// The program with some edits: its figures, or why there are none.
struct TriedBuild {
  Attempt::Verdict failure = Attempt::Verdict::pending;
  std::string reason;
  MeasuredBuild measured;
};

enum class Scrutiny {
  glance,  // its times only, to choose among rivals
  full,    // its results too, its times until the noise settles, and a profile
};

struct Experiments {
  std::function<TriedBuild(const Selection& kept, const Selection& added, Scrutiny)> run;
  std::function<bool(std::size_t, std::size_t)> clash;
  // Whether the text of that attempt's edit launches a kernel that the program did not have.
  std::function<bool(std::size_t, const KernelResult&)> introduces;
  std::function<VerifiedBy(const Attempt&, const Comparison&)> evidence_for;
  bool may_assume = false;
  // Whether that attempt's edit needs our headers, which the build does not have yet.
  std::function<bool(std::size_t)> adds_dependency = [](std::size_t) { return false; };
};

struct Found {
  Selection kept;
  MeasuredBuild measured;  // with all of them
};

// Gives each pending attempt its verdict. Of the edits that serve one kernel it keeps the fastest. Edits that
// serve different kernels share a build, and every set that is kept has been measured as it is.
Found search(std::vector<Attempt>& attempts, const MeasuredBuild& start, const Experiments& experiments);

}  // namespace coalesce
