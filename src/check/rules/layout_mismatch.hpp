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

// It is `__device__`, `__constant__` or `__managed__`.
bool is_shared_with_host(const clang::ValueDecl& variable);
void list_declared_types(const Program& program, ViewFacts& facts);
Findings compare_declared_types(UnitViews& views);

void find_host_addresses(const Program& program, Findings& findings);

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
  // The host pass if it was parsed, and otherwise the first view, with the records that signatures name.
  View host_view;
  Layouts host_layouts;
  // By signature, with the keys of those records: the functions that other files can call, and those that it
  // leaves to them.
  std::map<std::string, std::set<std::string>> defined;
  std::map<std::string, std::set<std::string>> called;
};

void list_linked_functions(const Program& program, ViewFacts& facts);
// A clause on what sets the commands of two files apart.
std::string difference_in_flags(const Unit& host, const Unit& device);
Findings compare_linked_types(const std::vector<RuleData>& files);
Findings compare_layouts_of_files(const std::vector<RuleData>& files);

}  // namespace check
