#include "collect/addresses/register_saves.hpp"

#include <cstring>

#include "binary/machine_word.hpp"

namespace coalesce {
namespace {

template <class Visit>
void for_each_word(std::string_view code, Visit visit) {
  MachineWord word;
  for (std::size_t offset = 0; offset + sizeof word <= code.size(); offset += sizeof word) {
    std::memcpy(&word, code.data() + offset, sizeof word);
    visit(word, static_cast<std::int64_t>(offset));
  }
}

// The three bits above the operation give the form of its operand.
bool is_virtual_call(const MachineWord& word) {
  constexpr unsigned constant_target = 4;
  return word.operation() == Operation::call_relative && (word.low >> 9U & 7U) != constant_target;
}

// A kernel that only constructs objects has their functions too, behind its own last exit.
bool loops_over_virtual_call(std::string_view code, unsigned architecture) {
  constexpr auto exit = static_cast<Operation>(0x14d);
  std::optional<std::int64_t> last_call;
  bool calls_before_exit = false, loops = false;
  for_each_word(code, [&](const MachineWord& word, std::int64_t offset) {
    if (is_virtual_call(word)) last_call = offset;
    calls_before_exit |= word.operation() == exit && last_call;
    loops |= word.operation() == Operation::branch &&
             last_call >= offset + std::int64_t{sizeof word} + word.branch_distance(architecture);
  });
  return calls_before_exit && loops;
}

std::vector<Instruction> accesses_to_frame(std::string_view code) {
  constexpr unsigned stack_pointer = 1;
  std::vector<Instruction> accesses;
  for_each_word(code, [&](const MachineWord& word, std::int64_t offset) {
    const bool is_load = word.operation() == Operation::load_local;
    if ((!is_load && word.operation() != Operation::store_local) || word.address_register() != stack_pointer)
      return;
    accesses.push_back({.offset = static_cast<std::uint64_t>(offset),
                        .kind = is_load ? AccessKind::load : AccessKind::store,
                        .width = word.access_bytes(),
                        .why_unknown = "it loops over virtual calls, which are too slow to count",
                        .local_use = LocalUse::fixed});
  });
  return accesses;
}

}  // namespace

RegisterSaves saves_around_virtual_calls(const Cubin& cubin) {
  RegisterSaves saves;
  const unsigned architecture = cubin.architecture();
  for (const ElfSection& section : cubin.sections()) {
    if (!has_known_encoding(architecture) || !section.name.starts_with(code_section_prefix) ||
        !loops_over_virtual_call(section.bytes, architecture))
      continue;
    if (auto accesses = accesses_to_frame(section.bytes); !accesses.empty())
      saves.emplace(section.name.substr(code_section_prefix.size()), std::move(accesses));
  }
  return saves;
}

}  // namespace coalesce
