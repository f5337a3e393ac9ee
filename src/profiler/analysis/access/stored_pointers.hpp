#pragma once

#include <string>

#include "analysis/access/type_layout.hpp"
#include "recording/recording.hpp"

namespace coalesce {

// A pointer that a kernel can load: a variable of its module, or a field of what its arguments point to.
struct StoredPointer {
  std::string name;
  TypeId element = 0;

  bool operator==(const StoredPointer&) const = default;
};

// Without its namespace.
std::string name_of(const ModuleVariable& variable);

std::vector<StoredPointer> stored_pointers(const Types& types, const Kernel& kernel, const Launch& launch);

// The one whose type fits the instruction's addresses, and that its source lines lead to. Null if there is
// doubt, since the pointers' values are not recorded.
const StoredPointer* pointer_behind(const Recording& recording, const Instruction& instruction,
                                    const std::vector<StoredPointer>& pointers);

}  // namespace coalesce
