#pragma once

#include "analysis/access/replay.hpp"
#include "analysis/edits/subjects.hpp"

namespace coalesce {

struct LaunchTrial {
  const DiagnosedLaunch* launch = nullptr;
  ReplayedLaunch replayed;
  Gain gain;
  bool is_case = false;  // it has the fault, and does not merely share the data
};

// One fix, replayed in every launch that it reaches.
struct Trial {
  Fix fix;
  std::vector<Remark> price;
  std::vector<LaunchTrial> launches;
  double sectors_saved = 0;  // over the run

  const LaunchTrial& in(const DiagnosedLaunch& launch) const;
};

// Tries fixes on a run.
class Trials {
 public:
  explicit Trials(const std::vector<DiagnosedLaunch>& launches);

  Trial attempt(Fix fix, const Subject& subject);

 private:
  using Reach = std::map<const DiagnosedLaunch*, std::set<const AccessGroup*>>;

  Reach reach_of(const Fix& fix, const Subject& subject) const;

  std::map<std::string, Reach> users_of_array_, users_of_struct_;
  std::map<const DiagnosedLaunch*, std::vector<ReplayedGroup>> unchanged_;
};

}  // namespace coalesce
