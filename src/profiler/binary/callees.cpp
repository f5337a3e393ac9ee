#include "binary/callees.hpp"

#include <algorithm>
#include <unordered_set>

namespace coalesce {

std::vector<Callee> callees_in(const Cubin& cubin) {
  // Only kernels have a bank for their parameters.
  constexpr std::string_view parameter_bank = ".nv.constant0.";
  std::unordered_set<std::string_view> kernels;
  for (const ElfSection& section : cubin.sections) {
    if (section.name.starts_with(parameter_bank)) kernels.insert(section.name.substr(parameter_bank.size()));
  }
  std::vector<Callee> callees;
  std::uint64_t offset = first_callee_offset;
  for (const ElfSection& section : cubin.sections) {
    if (!section.name.starts_with(code_section_prefix)) continue;
    const std::string_view symbol = section.name.substr(code_section_prefix.size());
    if (kernels.contains(symbol)) continue;
    callees.push_back({std::string(symbol), offset, section.bytes.size()});
    offset += section.bytes.size();
  }
  return callees;
}

void place_callees(AccessProfile& profile, const std::string& kernel, const std::vector<Callee>& callees,
                   const std::function<std::optional<LoadedFunction>(const std::string& symbol)>& locate) {
  const auto own = callees.empty() ? std::nullopt : locate(kernel);
  if (!own) return;
  std::vector<Instruction*> outside;
  for (auto& instructions : profile.instructions) {
    for (Instruction& instruction : instructions) {
      if (instruction.offset >= own->bytes) outside.push_back(&instruction);
    }
  }
  for (auto callee = callees.begin(); callee != callees.end() && !outside.empty(); ++callee) {
    const auto loaded = locate(callee->symbol);
    if (!loaded) continue;
    std::erase_if(outside, [&](Instruction* instruction) {
      const std::uint64_t within = own->address + instruction->offset - loaded->address;
      if (within < callee->bytes) instruction->offset = callee->offset + within;
      return within < callee->bytes;
    });
  }
  for (auto& instructions : profile.instructions)
    std::ranges::stable_sort(instructions, {}, &Instruction::offset);
}

}  // namespace coalesce
