#pragma once

#include "fix/measured_build.hpp"

namespace coalesce {

// One attempt for each fix that the profile calls for or that could serve it, the most promising first.
std::vector<Attempt> attempts_for(const MeasuredBuild& profile);

// Of two fixes of one kind: whether they agree on the block, the length of a row, or the order of a sum.
bool has_same_shape(const Fix& a, const Fix& b);

bool is_prefetch(const Attempt& attempt);

}  // namespace coalesce
