#pragma once

#include <vector>

#include "model/linked_kernel.hpp"

namespace coalesce::model {

// Changes that ptxas may make to accesses.
struct Rewrites {
  bool narrow_loads = false;  // to the 32-bit words that are used
  bool drop_repeated_loads = false;
  unsigned store_merges = 0;  // rounds of pairing neighbours whose alignment a wider access proves
};

// The pieces of each of the routine's accesses, once the rewrites are made.
std::vector<std::vector<Piece>> rewrite_accesses(const ptx::Routine& routine, const Rewrites& rewrites);

}  // namespace coalesce::model
