#pragma once

#include <optional>
#include <vector>

#include "recording/access_profile.hpp"

namespace coalesce {

// A stretch of shared memory, and every instruction that reaches it.
struct SharedArray {
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
  std::vector<const Instruction*> instructions;
  std::optional<Declaration> declaration;

  Traffic traffic() const;
};

// Of the instructions that have traffic and sample addresses.
std::vector<SharedArray> shared_arrays(const AccessProfile& profile);

// The variables that all of the instructions' lines name, where they name any.
std::vector<Declaration> common_declarations(const std::vector<const Instruction*>& instructions);

}  // namespace coalesce
