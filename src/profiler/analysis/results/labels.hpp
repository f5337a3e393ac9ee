#pragma once

#include <string>
#include <vector>

#include "recording/recording.hpp"

namespace coalesce {

struct KernelNames {
  std::string name;      // demangled
  std::string label;     // short, and unlike the others
  std::string identity;  // what a change of layout leaves alone; several kernels may share one
};

constexpr std::size_t longest_label = 72;

// A kernel of Thrust or CUB, which is better known by the user's code that it runs.
bool is_library_kernel(const std::string& name);

std::vector<KernelNames> name_kernels(const std::vector<Kernel>& kernels);

}  // namespace coalesce
