#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "binary/cubin.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// A device function with a section of its own, as under -rdc or -G. The driver loads it anywhere, so a
// profile gives its instructions the offsets that they would have if all such functions lay in a row, far
// behind the kernel.
struct Callee {
  std::string symbol;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

constexpr std::uint64_t first_callee_offset = 1U << 28U;

std::vector<Callee> callees_in(const Cubin& cubin);

struct LoadedFunction {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
};

// Turns offsets from the kernel's address into those above.
void place_callees(AccessProfile& profile, const std::string& kernel, const std::vector<Callee>& callees,
                   const std::function<std::optional<LoadedFunction>(const std::string& symbol)>& locate);

}  // namespace coalesce
