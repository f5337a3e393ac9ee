#include "collect/addresses/register_saves.hpp"

#include "binary/machine_word.hpp"

namespace coalesce {
namespace {

// A kernel that only constructs objects has their functions too, behind its own last exit.
bool loops_over_virtual_call(std::string_view code, unsigned architecture) {
  std::optional<std::int64_t> last_call;
  bool calls_before_exit = false, loops = false;
  std::int64_t next = 0;
  for (const MachineWord& word : records_in<MachineWord>(code)) {
    if (word.is_virtual_call()) last_call = next;
    next += sizeof word;
    calls_before_exit |= word.operation() == Operation::exit && last_call;
    loops |= word.operation() == Operation::branch && last_call >= next + word.branch_distance(architecture);
  }
  return calls_before_exit && loops;
}

std::vector<Instruction> accesses_to_frame(std::string_view code) {
  std::vector<Instruction> accesses;
  std::uint64_t offset = 0;
  for (const MachineWord& word : records_in<MachineWord>(code)) {
    if (word.is_at_fixed_stack_offset()) {
      accesses.push_back(
          {.offset = offset,
           .kind = word.operation() == Operation::load_local ? AccessKind::load : AccessKind::store,
           .width = word.access_bytes(),
           .why_unknown = "it loops over virtual calls, which are too slow to count",
           .local_use = LocalUse::fixed});
    }
    offset += sizeof word;
  }
  return accesses;
}

}  // namespace

RegisterSaves saves_around_virtual_calls(const Cubin& cubin) {
  RegisterSaves saves;
  const unsigned architecture = cubin.architecture().number;
  if (!has_known_encoding(architecture)) return saves;
  for (const ElfSection& section : cubin.sections) {
    if (!section.name.starts_with(code_section_prefix) ||
        !loops_over_virtual_call(section.bytes, architecture))
      continue;
    if (auto accesses = accesses_to_frame(section.bytes); !accesses.empty())
      saves.emplace(section.name.substr(code_section_prefix.size()), std::move(accesses));
  }
  return saves;
}

}  // namespace coalesce
