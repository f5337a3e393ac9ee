#include "session/local_uses.hpp"

#include <algorithm>

#include "binary/cubin.hpp"
#include "binary/machine_accesses.hpp"
#include "binary/machine_word.hpp"
#include "binary/mapped_file.hpp"

namespace coalesce {
namespace {

// A parameter is copied once, before the kernel's first statement, so those stores add up to its size.
void mark_copied_parameter(const std::vector<SourceLocation>& entry, AccessProfile& profile) {
  std::vector<Instruction*> stores;
  std::uint64_t bytes = 0;
  for (Instruction& instruction : profile.instructions[MemorySpace::local]) {
    if (instruction.kind != AccessKind::store || instruction.local_use == LocalUse::spill ||
        !instruction.traffic || instruction.source != entry)
      continue;
    if (entry.empty() && instruction.local_use != LocalUse::fixed) continue;
    stores.push_back(&instruction);
    bytes += instruction.width * ((instruction.traffic->requests + profile.counted_warps - 1) /
                                  std::max<std::uint64_t>(profile.counted_warps, 1));
  }
  std::optional<std::uint32_t> copied;
  const auto& arguments = profile.launch.arguments;
  for (std::uint32_t i = 0; i < arguments.size(); ++i) {
    const std::size_t size = arguments[i].size();
    const bool fits = size > sizeof(void*) && (entry.empty() ? size == bytes : size <= bytes);
    if (fits && (!copied || size > arguments[*copied].size())) copied = i;
  }
  for (Instruction* store : stores) store->copied_parameter = copied;
}

}  // namespace

void add_local_uses(const std::filesystem::path& cubin_file, const std::string& symbol,
                    const LineTable& lines, AccessProfile& profile) {
  const MappedFile file(cubin_file);
  const Cubin cubin(file.bytes());
  if (!can_decode(cubin.architecture())) return;
  const std::string_view code = cubin.section(std::string(code_section_prefix) + symbol);
  const auto word_at = [&](std::uint64_t offset) {
    return read_at<MachineWord>(code, offset, "an instruction");
  };
  auto spills = spill_offsets(cubin.section(std::string(info_section_prefix) + symbol));
  for (Instruction& instruction : profile.instructions[MemorySpace::local]) {
    if (instruction.offset >= code.size()) continue;  // in a function that was compiled separately
    instruction.local_use = spills.erase(instruction.offset) > 0                     ? LocalUse::spill
                            : word_at(instruction.offset).is_at_fixed_stack_offset() ? LocalUse::fixed
                                                                                     : LocalUse::computed;
  }
  mark_copied_parameter(lines.lines_at(symbol, 0), profile);
  // The Sanitizer API patches no spill.
  for (const std::uint64_t offset : spills) {
    if (offset >= code.size()) continue;
    profile.instructions[MemorySpace::local].push_back(
        {.offset = offset,
         .kind = word_at(offset).operation() == Operation::load_local ? AccessKind::load : AccessKind::store,
         .width = word_at(offset).access_bytes(),
         .why_unknown = "it spills registers, and spills cannot be counted",
         .source = lines.lines_at(symbol, offset),
         .local_use = LocalUse::spill});
  }
  std::ranges::stable_sort(profile.instructions[MemorySpace::local], {}, &Instruction::offset);
}

}  // namespace coalesce
