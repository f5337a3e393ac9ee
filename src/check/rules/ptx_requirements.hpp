#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/architecture.hpp"

namespace check {

// Which targets have a feature.
struct Availability {
  // Each is where a range of them starts: all later ones, the rest of its family, or that one alone.
  std::vector<common::Architecture> from;
  unsigned removed_in = 0;

  static Availability since(unsigned number) { return {{{number}}}; }
  bool includes(common::Architecture target) const;
  // "needs sm_90a or sm_100f"
  std::string requirement() const;
};

// Reads "80", "90a 100f" or "-70".
Availability availability_from(std::string_view targets);

struct PtxFeature {
  std::string name;  // an instruction with its modifiers, or a special register
  Availability availability;
};

// The features in the text of an asm statement that not every target has.
std::vector<PtxFeature> ptx_features(std::string_view text);

}  // namespace check
