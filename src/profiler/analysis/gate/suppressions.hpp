#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "analysis/results/results.hpp"
#include "recording/kernel_filter.hpp"

namespace coalesce {

// Kernels that a gate lets through, and why.
struct Suppression {
  std::string pattern;
  std::string reason;
  std::shared_ptr<const KernelFilter> filter;

  bool matches(const KernelResult& kernel) const;
};

// Reads lines of "REGEX  # reason". Throws InputError, naming the line.
std::vector<Suppression> load_suppressions(const std::filesystem::path& file);

}  // namespace coalesce
