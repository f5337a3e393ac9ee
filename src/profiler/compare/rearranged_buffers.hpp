#pragma once

#include "compare/known_edit.hpp"
#include "compare/run_memory.hpp"

// Buffers that an edit transposes, or splits into an array for each field.
namespace coalesce {

// For each buffer of the unedited program, the changes that may apply to it. A parameter can hold several
// pointers, so some of these buffers stay as they are.
using BufferChanges = std::vector<std::vector<const common::BufferChange*>>;
BufferChanges changes_to_buffers(const ProcessMemory& plain, const KnownEdit& edit);

// Makes `other` read its values in the order of `plain`, by the arrangement that fits a spread of them best.
// Returns whether it fits so clearly that any remaining difference is a real one.
bool read_through_change(Elements& plain, Elements& other,
                         const std::vector<const common::BufferChange*>& changes, const KnownEdit& edit);

}  // namespace coalesce
