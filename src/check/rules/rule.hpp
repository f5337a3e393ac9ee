#pragma once

#include "check/ast/unit_views.hpp"

namespace check {

enum class Code { device, host, all };
using Findings = std::vector<Finding>;

struct Rule {
  RuleInfo info;
  // `read_view` gets each view of such code. Where no conditional tells nvcc's passes apart, the device pass
  // is the view of the host's code too.
  Code reads = Code::all;
  std::function<void(const Program&, ViewFacts&)> read_view;
  // For what no single view shows. It may ask for more views.
  std::function<Findings(UnitViews&)> compare_views;
  // Gets what `compare_views` left in each file's UnitViews::for_other_files.
  Findings (*compare_files)(const std::vector<RuleData>&) = nullptr;
};

#define RULE(name) extern const Rule name##_rule;
#include "check/rules/list.def"
#undef RULE

}  // namespace check
