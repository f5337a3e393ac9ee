#pragma once

#include <aligned/device_array.hpp>

#include "timing.hpp"

namespace bench {

inline constexpr std::size_t gibibyte = std::size_t{1} << 30U;

// Calls visit(a scalar, how many of them) for the structs of 12, 16, 24, 32, 44, 64 and 144 bytes.
template <class Visit>
void for_each_struct(const Visit& visit) {
  visit(0.0F, std::integral_constant<int, 3>{});
  visit(0.0F, std::integral_constant<int, 4>{});
  visit(0.0F, std::integral_constant<int, 6>{});
  visit(0.0F, std::integral_constant<int, 8>{});
  visit(0.0F, std::integral_constant<int, 11>{});
  visit(0.0, std::integral_constant<int, 8>{});
  visit(0.0, std::integral_constant<int, 18>{});
}

// Three arrays of 1 GiB.
struct buffers {
  aligned::device_array<unsigned> in{gibibyte / 4};
  aligned::device_array<unsigned> out{gibibyte / 4};
  aligned::device_array<unsigned> expected{gibibyte / 4};

  // Fills `in` with bytes that are normal numbers both as floats and as doubles.
  void refill();

  // Throws unless the contender makes the first bytes of `out` equal those of `expected`.
  void verify(const work& contender, const std::string& name, std::size_t bytes);

  // The yardstick: cudaMemcpy from `in` to `out`.
  work copy(std::size_t bytes);
};

}  // namespace bench
