#pragma once

#include <string>

namespace check {

// An expression's text, in parentheses unless it is a name, an element, a call or the like.
std::string as_operand(const std::string& text);

}  // namespace check
