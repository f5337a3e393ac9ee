#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace check {

// A virtual architecture: 75 is compute_75, and {90, 'a'} is compute_90a.
struct GpuTarget {
  unsigned number = 0;
  char suffix = 0;  // 'a' for one architecture's own features, 'f' for its family's
  auto operator<=>(const GpuTarget&) const = default;

  std::string name() const;
};

// Reads sm_80, compute_90a or lto_75. Throws InputError.
GpuTarget parse_gpu_target(std::string_view text);

// The targets at which the toolkit's headers gain features, oldest first.
const std::vector<GpuTarget>& feature_levels();

}  // namespace check
