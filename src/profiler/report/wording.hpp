#pragma once

#include <string>
#include <vector>

#include "analysis/results/diff.hpp"
#include "fixes/parts/fix_words.hpp"

// The sentences for what the analysis found.
namespace coalesce {

std::string words(const Remark& remark);
std::vector<std::string> words(const std::vector<Remark>& remarks);
std::string words(const Gain& gain);
FixWords words(const Advice& advice);

struct FailureWords {
  std::string kernel;  // demangled
  std::string cause;
  std::string fix;
};

FailureWords words(const Failure& failure);

// Warnings are to be read before the figures, and notes after them.
std::vector<std::string> warnings_of(const RunResult& run);
std::vector<std::string> warnings_of(const RunDiff& diff);
std::vector<std::string> notes_of(const RunResult& run);

}  // namespace coalesce
