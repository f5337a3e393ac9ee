#pragma once

#include "analysis/source/function_text.hpp"

namespace coalesce {

// What the source tells of how a kernel uses its threads, in the functions that make its accesses.
struct KernelFacts {
  bool names_threads = false;      // threadIdx or blockIdx; a helper function or a macro can hide them
  bool has_global_index = true;    // those two only ever come together, with the block's size
  bool has_constant_size = false;  // which is then not written as blockDim
  bool strides_by_grid = false;    // gridDim is a factor of some number of threads
  bool threads_cooperate = false;  // through a barrier, shared memory or a warp operation
  bool only_waits = false;         // through barriers alone, which are in no loop
};

KernelFacts read_kernel(const SourceLines& source, const AccessProfile& profile);

// A loop whose iterations other threads could make.
struct FreeLoop {
  NamedLine counter;
  std::vector<std::string> totals;
  double share = 0;               // of the launch's global requests
  bool starts_at_thread = false;  // so the threads of a block share it already
  bool follows_grid = false;      // its bounds or its step come from gridDim
  // Each time that it starts, if a loop around it that cannot be shared starts it many times.
  std::optional<double> iterations;
  bool keeps_best = false;  // with other values that go with it
};

// The outermost of the loops around an access, provided that it and those inside it are all such loops.
std::optional<FreeLoop> free_loop_around(const SourceLines& source, const AccessProfile& profile,
                                         const Instruction& access);

}  // namespace coalesce
