#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace coalesce {

constexpr std::uint64_t default_step_limit = 1'000'000;

// The model's options as they were typed. KERNEL is a kernel's name, with or without its namespace and
// template arguments, or its symbol.
struct ModelSettings {
  std::vector<std::string> blocks;                           // [KERNEL:]X[,Y[,Z]]
  std::vector<std::string> grids;                            // [KERNEL:]X[,Y[,Z]]
  std::vector<std::string> arguments;                        // [KERNEL:]INDEX[+OFFSET]=VALUE
  std::string gpu;                                           // sm_XX
  std::uint64_t step_limit = default_step_limit;             // PTX instructions per warp
  std::function<bool(const std::string& symbol)> is_wanted;  // empty: every kernel
};

}  // namespace coalesce
