#pragma once

#include <functional>

#include "fix/measured_build.hpp"

namespace coalesce {

using Selection = std::vector<std::size_t>;  // of attempts

// The program with some edits: its figures, or why there are none.
struct TriedBuild {
  Attempt::Verdict failure = Attempt::Verdict::pending;
  std::string reason;
  MeasuredBuild measured;
};

struct Experiments {
  std::function<TriedBuild(const Selection& kept, const Selection& added)> run;
  std::function<bool(std::size_t, std::size_t)> clash;
};

struct Found {
  Selection kept;
  MeasuredBuild measured;  // with all of them
};

// Gives each pending attempt its verdict. Edits that serve different kernels share a build, and every set
// that is kept has been measured as it is.
Found search(std::vector<Attempt>& attempts, const MeasuredBuild& unedited, const Experiments& experiments);

}  // namespace coalesce
