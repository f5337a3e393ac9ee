#pragma once

#include <map>

#include "analysis/access/replayed_launch.hpp"
#include "analysis/edits/subjects.hpp"

namespace coalesce {

// One fix, replayed in every launch that it reaches.
struct Trial {
  Advice advice;  // without the figures, which differ from kernel to kernel
  std::vector<ReplayedLaunch> launches;
  double sectors_saved = 0;  // over the run

  const ReplayedLaunch& in(const Evidence& launch) const;
};

// Tries fixes on a run.
class Replayer {
 public:
  explicit Replayer(const std::vector<Evidence>& launches);

  // `fix` is one of those that `diagnosis` offers.
  Trial attempt(const Fix& fix, const Diagnosis& diagnosis, const Subject& subject);

 private:
  using Accesses = std::map<const Evidence*, std::set<const AccessGroup*>>;

  Accesses reached_by(const Fix& fix, Reach reach, const Subject& subject) const;

  std::map<std::string, Accesses> users_of_array_, users_of_struct_;
  Accesses conversions_;  // that channels_last makes needless
};

}  // namespace coalesce
