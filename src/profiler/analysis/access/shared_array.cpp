#include "analysis/access/shared_array.hpp"

#include <algorithm>

namespace coalesce {
namespace {

// The model knows the array, and the address engine how far the instruction reached.
SharedArray stretch_of(const Instruction& instruction) {
  if (const auto& known = instruction.range ? instruction.range : instruction.allocation)
    return {known->base, std::max<std::uint64_t>(known->bytes, 1), {&instruction}};
  return {first_address(instruction.requests.front()), instruction.width, {&instruction}};
}

void absorb(SharedArray& into, const SharedArray& later) {
  into.bytes = std::max(into.bytes, later.base + later.bytes - into.base);
  into.instructions.insert(into.instructions.end(), later.instructions.begin(), later.instructions.end());
}

// A line may name several arrays. Those that other stretches are known to be are ruled out.
void name_arrays(std::vector<SharedArray>& arrays) {
  std::vector<Declaration> taken;
  for (const bool rules_out : {false, true}) {
    for (SharedArray& array : arrays) {
      if (array.declaration) continue;
      std::vector<Declaration> candidates = common_declarations(array.instructions);
      if (rules_out)
        std::erase_if(candidates,
                      [&](const Declaration& each) { return std::ranges::count(taken, each) > 0; });
      if (candidates.size() == 1) array.declaration = taken.emplace_back(candidates.front());
    }
  }
}

bool has_fixed_size(const std::optional<Declaration>& declaration) {
  return declaration && !declaration->extents.empty() && !declaration->extents.front().empty();
}

}  // namespace

Traffic SharedArray::traffic() const {
  Traffic sum;
  for (const Instruction* instruction : instructions) sum += *instruction->traffic;
  return sum;
}

std::vector<Declaration> common_declarations(const std::vector<const Instruction*>& instructions) {
  const auto is_declared = [](const Instruction* instruction) {
    return !instruction->declarations.empty() && instruction->declarations.front().source.line != 0;
  };
  const bool ignores_pointers = std::ranges::any_of(instructions, is_declared);
  std::optional<std::vector<Declaration>> common;
  for (const Instruction* instruction : instructions) {
    const std::vector<Declaration>& named = instruction->declarations;
    if (named.empty() || (ignores_pointers && !is_declared(instruction))) continue;
    if (!common) common = named;
    std::erase_if(*common, [&](const Declaration& each) { return std::ranges::count(named, each) == 0; });
  }
  return common.value_or(std::vector<Declaration>());
}

std::vector<SharedArray> shared_arrays(const AccessProfile& profile) {
  std::vector<SharedArray> stretches;
  for (const Instruction& instruction : profile.instructions[MemorySpace::shared]) {
    if (instruction.traffic && instruction.traffic->wavefronts > 0 && !instruction.requests.empty() &&
        instruction.width > 0)
      stretches.push_back(stretch_of(instruction));
  }
  const auto join_neighbours = [&](const auto& belong_together) {
    std::vector<SharedArray> joined;
    for (const SharedArray& next : stretches) {
      if (!joined.empty() && belong_together(joined.back(), next)) {
        absorb(joined.back(), next);
      } else {
        joined.push_back(next);
      }
    }
    stretches = std::move(joined);
  };
  std::ranges::stable_sort(stretches, {}, &SharedArray::base);
  join_neighbours(
      [](const SharedArray& first, const SharedArray& next) { return next.base < first.base + first.bytes; });
  name_arrays(stretches);
  // An unrolled loop gives each row instructions of its own.
  join_neighbours([](const SharedArray& first, const SharedArray& next) {
    return has_fixed_size(first.declaration) && first.declaration == next.declaration;
  });
  return stretches;
}

}  // namespace coalesce
