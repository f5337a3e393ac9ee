#pragma once

#include <string>

#include "analysis/gate.hpp"

namespace coalesce {

struct TextStyle {
  std::size_t top = 30;  // the longest that any list gets
  bool colour = false;
};

std::string to_text(const RunResult& run, const Gates& gates = {}, const TextStyle& style = {});
std::string to_text(const RunDiff& diff, const Gates& gates = {}, const TextStyle& style = {});

}  // namespace coalesce
