#pragma once

#include "check/frontend/sources.hpp"
#include "check/views/facts.hpp"

namespace check {

// A place in the user's files whose meaning depends on the view.
struct Conditional {
  clang::SourceLocation place;
  Questions asks;
};

// Fills `found` while the preprocessor runs.
void watch_conditionals(clang::Preprocessor& preprocessor, const Sources& sources,
                        std::vector<Conditional>& found);

}  // namespace check
