#pragma once

#include "check/ast/program.hpp"
#include "check/rules/rule.hpp"

namespace check {

struct GpuType {
  Remark route;            // how it gets there
  bool is_direct = false;  // not only as a member of another
};
// The records that reach the GPU, by key.
using GpuTypes = std::map<std::string, GpuType>;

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
  bool across_files = false;
};

Findings find_layout_mismatches(const LayoutComparison& comparison);
bool differs(const RecordLayout& device, const RecordLayout& host);

// What is kept of a file's first view, for comparing files that are compiled with different flags.
struct FileLayouts {
  Unit unit;
  View view;
  Layouts layouts;
  GpuTypes gpu_types;
  std::set<std::string> defined;  // signatures of the functions that other files can call
  std::set<std::string> called;   // and of those that it leaves to them
};

void list_linked_functions(const Program& program, ViewFacts& facts);
Findings compare_layouts_of_files(const std::vector<RuleData>& files);

}  // namespace check
