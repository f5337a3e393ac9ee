#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/run/record.hpp"
#include "cli/targets_command.hpp"

namespace coalesce {

enum class Command { run, show, diff, targets };

struct Options {
  Command command = Command::run;
  RunOptions run;
  std::vector<std::string> recordings;  // to show or compare
  TargetsOptions targets;
  std::vector<std::string> outputs;
};

// The options, or the exit status if there is nothing more to do (--help, or wrong usage).
std::variant<Options, int> parse_options(int argc, char** argv);

}  // namespace coalesce
