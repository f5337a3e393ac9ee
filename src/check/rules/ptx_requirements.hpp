#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/architecture.hpp"

namespace check {

// Which targets have a feature.
struct Availability {
  unsigned first = 0;
  unsigned last = 0;      // 0 if every later one has it
  bool specific = false;  // only targets with an `a` or `f` suffix

  bool includes(common::Architecture target) const {
    return target.number >= first && (last == 0 || target.number <= last) &&
           (!specific || target.scope != common::Architecture::Scope::portable);
  }
  std::string name() const { return "sm_" + std::to_string(first) + (specific ? "a" : ""); }
};

struct PtxFeature {
  std::string name;  // an instruction with its modifiers, or a special register
  Availability availability;
};

// The features in the text of an asm statement that not every target has.
std::vector<PtxFeature> ptx_features(std::string_view text);

}  // namespace check
