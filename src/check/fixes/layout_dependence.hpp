#pragma once

#include "check/flow/pointer_graph.hpp"

namespace check {

// The layout is free if the struct's memory is only ever used through its fields' names, or copied whole to
// other memory of which the same holds, and if its size only ever counts the bytes of such memory.
// Otherwise this names the line that depends on it. `nested` are the structs in it whose fields may move.
std::string layout_dependence(const PointerGraph& pointers, const std::string& family,
                              const std::set<std::string>& nested, bool allows_holders);

}  // namespace check
