#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/input/gpu_target.hpp"

namespace check {

// Which targets have a feature.
struct Availability {
  unsigned first = 0;
  unsigned last = 0;      // 0 if every later one has it
  bool specific = false;  // only targets with an `a` or `f` suffix

  bool includes(GpuTarget target) const {
    return target.number >= first && (last == 0 || target.number <= last) &&
           (!specific || target.suffix != 0);
  }
  std::string name() const { return GpuTarget{first, specific ? 'a' : '\0'}.name(); }
};

struct PtxFeature {
  std::string name;  // an instruction with its modifiers, or a special register
  Availability availability;
};

// The features in the text of an asm statement that not every target has.
std::vector<PtxFeature> ptx_features(std::string_view text);

}  // namespace check
