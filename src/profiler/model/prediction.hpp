#pragma once

#include <cstdint>

#include "model/evaluate/arguments.hpp"
#include "model/evaluate/linked_kernel.hpp"
#include "recording/access_profile.hpp"

namespace coalesce::model {

struct Effort {
  std::uint64_t step_limit = 0;
  bool is_frugal = false;  // one of very many kernels: fewer blocks, and fewer requests kept
};

// For the space that the kernel was linked for; global memory comes first.
// Evaluates enough blocks of a launch to stand for all of it, and adds the instructions and assumptions to
// `profile`, whose launch gives the shape.
void predict_accesses(const LinkedKernel& kernel, Arguments& arguments, const Effort& effort,
                      AccessProfile& profile);

}  // namespace coalesce::model
