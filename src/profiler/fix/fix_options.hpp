#pragma once

#include <optional>
#include <string>

#include "session/record.hpp"

namespace coalesce {

struct FixOptions {
  std::string build;                    // a line for the shell
  std::optional<std::string> database;  // compile_commands.json, or its folder
  std::optional<std::string> check;     // a line for the shell, which succeeds if the results are right
  std::size_t runs = 3;                 // profiled, of each build
  bool apply = false;
};

}  // namespace coalesce
