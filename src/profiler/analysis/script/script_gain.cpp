#include "analysis/script/script_gain.hpp"

#include <algorithm>
#include <limits>

#include "analysis/gain/gain.hpp"
#include "analysis/gain/limits.hpp"
#include "analysis/gain/measurement.hpp"
#include "analysis/results/figures.hpp"

namespace coalesce {
namespace {

bool has_in_name(const Evidence& launch, const char* part) {
  return launch.kernel.symbol.find(part) != std::string::npos;
}

// The vectorised kernel does no index arithmetic, and keeps DRAM as busy as a plain copy does.
double vectorised_seconds(const Evidence& launch, const common::GpuTraits& gpu) {
  double bytes = 0;
  for (const AccessGroup& group : launch.groups) bytes += static_cast<double>(group.traffic.bytes);
  return gpu.timing.fixed_seconds +
         bytes * scale_to_launch(launch.profile).value_or(1) / reachable_bandwidth(gpu);
}

}  // namespace

bool converts_channels(const Evidence& launch) {
  return launch.script && (has_in_name(launch, "nchwToNhwc") || has_in_name(launch, "nhwcToNchw"));
}

Gain gain_of_contiguous_input(const Evidence& launch, Gain replayed) {
  const auto measured = measurement_of(launch.recording, launch.kernel, launch.profile);
  if (!measured || !launch.script || launch.profile.launch.operators.empty()) return replayed;
  const ScriptCall& call = *launch.script;
  // Doing without a copy that was asked for may slow what follows, so only its strides count as saved.
  const bool goes = converts_channels(launch) || call.copy == ScriptCall::Copy::made_first;
  const bool is_element_wise = has_in_name(launch, "elementwise_kernel") && scale_to_launch(launch.profile);
  const double speed_up = goes              ? std::numeric_limits<double>::infinity()
                          : is_element_wise ? measured->seconds / vectorised_seconds(launch, measured->gpu)
                                            : 1;
  if (speed_up < std::max(worthwhile_speed_up, replayed.speed_up.value_or(1))) return replayed;
  return {.verdict = Gain::Verdict::faster,
          .speed_up = speed_up,
          .seconds_saved = measured->seconds * launch.launches * (1 - 1 / speed_up)};
}

}  // namespace coalesce
