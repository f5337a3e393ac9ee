#pragma once

#include <string>
#include <vector>

#include "check/core/layout.hpp"

namespace check {

// A host view to hold against a device view of the same platform.
struct LayoutComparison {
  const GpuTypes& gpu_types;
  const Layouts& device;
  const Layouts& host;
  std::string device_name;
  std::string host_name;
  bool on_windows = false;
  std::string known_cause;  // a flag or a conditional that sets the two views apart
  Severity severity = Severity::error;
};

std::vector<Finding> find_layout_mismatches(const LayoutComparison& comparison);

}  // namespace check
