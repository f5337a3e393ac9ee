#pragma once

#include "analysis/access_group.hpp"
#include "analysis/results.hpp"

namespace coalesce {

// `object` lies within a struct called `outer_name`; `used` are offsets within `object`.
StructInfo describe_struct(const Types& types, const Subobject& object, const std::string& outer_name,
                           const std::vector<Span>& used);

}  // namespace coalesce
