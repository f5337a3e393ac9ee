#pragma once

#include <map>
#include <string_view>

#include "binary/cubin.hpp"

namespace coalesce {

// What a kernel's machine code could do. The defaults are for code that cannot be read: anything.
struct CodeTraits {
  bool may_wait = true;            // a loop reads memory in a way that would see another's write
  bool may_poll = true;            // and not by compare-and-swap alone, which is how most atomics are built
  bool has_unseen_effects = true;  // beyond the stores that a patch sees: printf, the heap, surfaces, TMA
  bool may_launch_children = true;
  bool has_generic_accesses = true;
  bool debug_build = false;
  bool has_float_atomics = true;  // so the order in which threads run can change how sums are rounded

  // Takes in what other code can do.
  void include(const CodeTraits& other);
};

struct ModuleTraits {
  std::map<std::string_view, CodeTraits> kernels;  // by symbol
  std::vector<std::string_view> variables;         // `__device__` and `__managed__`
  bool has_unlisted_memory = false;  // __managed__ variables or the device heap, which no call allocates
  bool has_heap = false;
  std::vector<std::string_view> constants;  // `__constant__`
};

// The names are views into the cubin.
ModuleTraits scan_code(const Cubin& cubin);

}  // namespace coalesce
