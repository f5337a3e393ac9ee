#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fix/compare_programs.hpp"
#include "fix/fix_options.hpp"
#include "report/formats.hpp"
#include "session/record.hpp"

namespace coalesce {

enum class Command { show, diff, merge, targets, fix, compare, run };
inline const std::vector<std::string> command_names{"show", "diff", "merge", "targets", "fix", "compare"};

struct Options {
  Command command = Command::run;
  RunOptions run;
  std::vector<std::string> files;  // to show, compare or merge, or the one for targets
  FixOptions fix;
  CompareOptions compare;
  std::vector<std::string> outputs;
  std::optional<std::size_t> top;
  std::optional<double> fail_below;
  std::optional<double> least_coverage;
  std::vector<std::string> fail_on;
  bool fail_on_regression = false;
  std::optional<std::string> suppressions;
};

// None after --help or --version. Throws InputError.
std::optional<Options> parse_options(const std::vector<std::string>& words);

}  // namespace coalesce
