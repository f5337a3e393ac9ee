#pragma once

#include "check/ast/program.hpp"
#include "check/rules/rule.hpp"

namespace check {

// The records that reach the GPU, by key, each with how it gets there.
using GpuTypes = std::map<std::string, Remark>;

struct GpuFacts {
  GpuTypes types;
  Questions asked;  // by their definitions
};

void find_gpu_types(const Program& program, ViewFacts& facts);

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

Findings find_layout_mismatches(const LayoutComparison& comparison);

}  // namespace check
