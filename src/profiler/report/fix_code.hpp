#pragma once

#include <string>
#include <vector>

#include "common/fix.hpp"

namespace coalesce {

using Code = std::vector<std::string>;

// Lines to paste for a fix of global sectors, in the program's own names where they are known.
Code code_of(const common::Fix& fix);

std::string or_else(const std::string& text, const char* placeholder);

// The load or the store, whichever the source says more about.
const common::Spelling& any_access(const common::Fix& fix);

// The first words of the struct's definition, as they are to read.
std::string aligned_head(const common::Fix& fix);

// `code`, and what it takes to move the struct whole.
Code with_whole_access(Code code, const common::Fix& fix);

}  // namespace coalesce
