#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace coalesce::testing {

// PTX that computes %x (32 bits) or %X (64) from %a, %b, %c or %A, %B, %C, with its result for one input.
struct ArithmeticCase {
  const char* code;
  std::array<std::int64_t, 3> inputs;
  std::uint64_t result;
};

const std::vector<ArithmeticCase>& arithmetic_cases();

// Three inputs for each of 32 lanes: the kernel's second argument.
using LaneInputs = std::array<std::array<std::int64_t, 3>, 32>;

// A kernel k(uint64_t* out, LaneInputs inputs) that stores each lane's result.
std::string storing_kernel(const ArithmeticCase& arithmetic);

// The model's results, which it shows by taking them as addresses.
std::array<std::uint64_t, 32> modelled_results(const ArithmeticCase& arithmetic, const LaneInputs& inputs);

}  // namespace coalesce::testing
