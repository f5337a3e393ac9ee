#pragma once

#include <cstdio>
#include <cstdlib>

#include "recording/session.hpp"

namespace coalesce {

// With COALESCE_TRACE set, prints how long each step of the collector took.
class Trace {
 public:
  static bool is_on() {
    static const bool enabled = std::getenv("COALESCE_TRACE") != nullptr;
    return enabled;
  }

  void step(const char* name) {
    if (!is_on()) return;
    const double now = monotonic_seconds();
    std::fprintf(stderr, "coalesce-report: [%.3f] %8.2f ms  %s\n", now, 1e3 * (now - since_), name);
    since_ = now;
  }

 private:
  double since_ = monotonic_seconds();
};

}  // namespace coalesce
