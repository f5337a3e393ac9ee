#pragma once

#include <optional>

#include "analysis/access/type_layout.hpp"

namespace coalesce {

// The struct with its fields in the order that leaves the least padding. None unless the compiler alone chose
// their places: bit-fields, unions, base classes and packed or specially aligned fields are left as they are.
std::optional<Type> without_padding(const Types& types, const Type& type);

}  // namespace coalesce
