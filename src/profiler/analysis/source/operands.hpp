#pragma once

#include "analysis/source/words.hpp"

namespace coalesce {

// The operands after and before the / or % at `sign`, which may be that of a /=.
WordSpan divisor_at(WordSpan words, std::size_t sign);
WordSpan dividend_at(WordSpan words, std::size_t sign);

// As the names of constants are.
bool is_in_capitals(std::string_view name);

}  // namespace coalesce
