#pragma once

#include <cstdint>
#include <vector>

#include "recording/launch.hpp"

// The Python frames of the calling thread, in CPython 3.9 to 3.15. They are read without the GIL and without
// any lock: a thread that waited for either inside a launch could wait for one that waits for the launch.
namespace coalesce {

// Looks for the interpreter. It takes the dynamic loader's lock, so call it before the first launch.
// Returns false if there is one of a version whose frames cannot be read.
bool find_python();

// The innermost first, out to the user's own. Empty if the thread runs no Python.
std::vector<PythonFrame> python_stack();

// Equal for two launches from the same frames, and 0 if there are none. It is quick enough for every launch.
std::uint64_t python_call_key();

}  // namespace coalesce
