#pragma once

#include <string>
#include <vector>

#include "recording/recording.hpp"

namespace coalesce {

struct KernelNames {
  std::string name;           // demangled
  std::string label;          // short, and unlike the others
  std::string identity;       // what a change of layout leaves alone; several kernels may share one
  std::string lambda_number;  // "#2", if it is the program's own launcher of a lambda
};

constexpr std::size_t longest_label = 72;

// A kernel of Thrust or CUB, which is better known by the user's code that it runs.
bool is_library_kernel(const std::string& name);

// "main" and "#2" from "... main::{lambda(int)#2} ...". Libraries' own lambdas are passed over.
std::optional<std::pair<std::string, std::string>> users_lambda(const std::string& name);

// Numba tags its names with its version and options, or puts them in a namespace of its own.
bool is_numba_symbol(const std::string& symbol);

std::vector<KernelNames> name_kernels(const std::vector<Kernel>& kernels);

}  // namespace coalesce
