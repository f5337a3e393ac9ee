#pragma once

#include <optional>
#include <string>

#include "session/record.hpp"

namespace coalesce {

struct FixOptions {
  std::string build;                    // a line for the shell
  std::optional<std::string> database;  // compile_commands.json, or its folder
  std::optional<std::string> check;     // a line for the shell, which succeeds if the results are right
  std::optional<std::size_t> runs;      // timed, of each build; none: until the noise settles
  bool apply = false;
  bool assumes = false;   // makes edits that lean on what the source does not show
  bool is_exact = false;  // makes no edit that reorders arithmetic
};

}  // namespace coalesce
