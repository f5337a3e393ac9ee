#pragma once

#include <string>
#include <vector>

namespace coalesce {

// "; did you mean X?" if one of `known` is a slip of the fingers from `typed`, and otherwise nothing.
std::string suggestion(const std::string& typed, const std::vector<std::string>& known);

}  // namespace coalesce
