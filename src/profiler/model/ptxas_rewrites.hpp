#pragma once

#include <vector>

#include "model/evaluate/linked_kernel.hpp"

namespace coalesce::model {

// Changes that ptxas may make to accesses.
struct Rewrites {
  bool narrow_loads = false;  // to the 32-bit words that are used
  bool drop_repeated_loads = false;
  // Rounds of pairing neighbours. In global memory only stores are, where a wider access proves their
  // alignment.
  unsigned merges = 0;
  bool proves_alignment = false;  // of shared accesses, before it merges them
};

// The pieces of each of the routine's accesses, once the rewrites are made.
std::vector<std::vector<Piece>> rewrite_accesses(const ptx::Routine& routine, const Rewrites& rewrites);

}  // namespace coalesce::model
