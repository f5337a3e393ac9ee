#include "model/ptxas_rewrites.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "model/known_alignment.hpp"

namespace coalesce::model {
namespace {

using ptx::Instruction;
using ptx::Opcode;
using ptx::Operand;
using Pieces = std::vector<std::vector<Piece>>;

// Which halves of a 64-bit register are read. A narrower register is all `low`.
constexpr unsigned low = 1, high = 2, both = low | high;

unsigned halves_read(const Instruction& instruction, std::size_t input, const std::vector<unsigned>& needed) {
  unsigned wanted = 0;
  for (std::size_t i = 0; i < instruction.outputs.size(); ++i) {
    if (!instruction.outputs[i].is_register()) continue;
    const unsigned halves = needed[instruction.outputs[i].index];
    const bool unpacks = instruction.opcode == Opcode::mov && instruction.outputs.size() == 2;
    wanted |= unpacks && halves != 0 && instruction.type.bits == 64 ? 1U << i : halves;
  }
  if (instruction.opcode == Opcode::store) return input > 0 && instruction.type.bits <= 32 ? low : both;
  if (instruction.opcode > Opcode::pure) return both;
  if (wanted == 0) return 0;
  if (instruction.opcode == Opcode::cvt) {
    const bool truncates = instruction.type.is_integer() && instruction.type.bits <= 32;
    return truncates && instruction.source_type.is_integer() ? low : both;
  }
  if (instruction.type.bits != 64 || instruction.inputs.size() <= input) return both;
  if (instruction.opcode == Opcode::mov) return instruction.inputs.size() == 1 ? wanted : both;
  if (!instruction.type.is_integer() || instruction.has(ptx::flag::hi)) return both;
  const bool has_constant = instruction.inputs.back().kind == Operand::Kind::immediate;
  const std::uint64_t constant = instruction.inputs.back().value;
  switch (instruction.opcode) {
    case Opcode::shr: return has_constant && constant >= 32 ? high : both;
    case Opcode::shl: return wanted == low || (has_constant && constant >= 32) ? low : both;
    case Opcode::bit_and: return has_constant && constant >> 32U == 0 ? low : wanted;
    case Opcode::add:
    case Opcode::sub:
    case Opcode::mul: return wanted == low ? low : both;
    default: return both;
  }
}

std::vector<unsigned> halves_needed(const ptx::Function& function) {
  std::vector<unsigned> needed(function.register_count);
  std::vector<std::vector<const Instruction*>> writers(function.register_count);
  std::vector<const Instruction*> pending;
  for (const Instruction& instruction : function.instructions) {
    pending.push_back(&instruction);
    if (instruction.is_guarded()) needed[instruction.guard.index] = both;
    instruction.for_each_register_written([&](std::uint32_t reg) { writers[reg].push_back(&instruction); });
  }
  while (!pending.empty()) {
    const Instruction& instruction = *pending.back();
    pending.pop_back();
    for (std::size_t i = 0; i < instruction.inputs.size(); ++i) {
      if (!instruction.inputs[i].is_register()) continue;
      const auto reg = instruction.inputs[i].index;
      const unsigned halves = needed[reg] | halves_read(instruction, i, needed);
      if (halves != needed[reg]) pending.insert(pending.end(), writers[reg].begin(), writers[reg].end());
      needed[reg] = halves;
    }
  }
  return needed;
}

// A bit for each 32-bit word of the load that something reads.
unsigned words_used(const Instruction& load, const std::vector<unsigned>& needed) {
  unsigned words = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(load.outputs.size(), load.vector); ++i) {
    const unsigned halves = load.outputs[i].is_register() ? needed[load.outputs[i].index] : 0;
    const std::size_t first_word = i * load.element_bytes() / 4;
    words |= (load.type.bits == 64 ? halves : std::min(halves, low)) << first_word;
  }
  return words;
}

std::vector<Piece> narrowed(const Instruction& load, const std::vector<unsigned>& needed) {
  const unsigned words = words_used(load, needed);
  if (words == 0) return {};
  const unsigned bytes = load.access_bytes();
  const bool is_mostly_used = 4U * std::popcount(words) > bytes / 2;
  if (bytes <= 4 || load.type.bits > 64 || is_mostly_used) return {{0, bytes}};
  std::vector<Piece> pieces;
  for (unsigned word = 0; word < bytes / 4; ++word) {
    if ((words >> word & 1U) == 0) continue;
    const bool is_pair = word % 2 == 0 && (words >> word & 2U) != 0;
    pieces.push_back({word * 4, is_pair ? 8U : 4U});
    if (is_pair) ++word;
  }
  return pieces;
}

bool can_be_rewritten(const Instruction& instruction, Opcode opcode, MemorySpace space) {
  return instruction.opcode == opcode && instruction.may_access(space) &&
         !instruction.has(ptx::flag::ordered_access);
}

// Accesses in one block from one value of one base.
struct Neighbours {
  std::vector<std::uint32_t> loads, stores;
  std::vector<std::uint32_t> all;
};

void merge(const ptx::Routine& routine, const Neighbours& group, const std::vector<std::uint32_t>& members,
           unsigned rounds, const std::vector<unsigned>& zero_bits, Pieces& pieces) {
  const auto& code = routine.function.instructions;
  const auto widest = std::ranges::max(group.all, {}, [&](auto step) { return code[step].access_bytes(); });
  // ptxas places shared arrays itself, so it knows their alignment.
  const bool is_placed = routine.space == MemorySpace::shared;
  unsigned limit = is_placed ? common::portable_widest_access : code[widest].access_bytes();
  if (const Operand& base = code[widest].inputs[0]; !zero_bits.empty() && base.is_register())
    limit = std::min(limit, 1U << zero_bits[base.index]);
  const std::uint64_t aligned_offset = is_placed ? 0 : code[widest].offset;
  std::map<std::uint64_t, std::vector<Piece>*> by_offset;
  for (const auto step : members) by_offset[code[step].offset] = &pieces[routine.access_of[step]];
  for (unsigned round = 0; round < rounds; ++round) {
    for (auto& [offset, first] : by_offset) {
      if (first->empty()) continue;
      const unsigned width = first->front().width;
      if (2 * width > limit || (offset - aligned_offset) % (2 * width) != 0) continue;
      const auto second = by_offset.find(offset + width);
      if (second == by_offset.end() || *second->second != *first) continue;
      first->front().width *= 2;
      second->second->clear();
    }
  }
}

void rewrite_block(const ptx::Routine& routine, std::uint32_t block, const Rewrites& rewrites,
                   const std::vector<unsigned>& zero_bits, Pieces& pieces) {
  using Base = std::tuple<Operand::Kind, std::uint32_t, std::uint32_t>;  // and when it was last written
  std::map<Base, Neighbours> groups;
  std::map<std::uint32_t, std::uint32_t> last_write;
  std::set<std::tuple<Base, std::uint64_t, unsigned>> loaded, loaded_read_only;
  const bool is_shared = routine.space == MemorySpace::shared;
  const auto merge_groups = [&] {
    for (const auto& [base, group] : std::exchange(groups, {})) {
      merge(routine, group, group.stores, rewrites.merges, zero_bits, pieces);
      if (is_shared) merge(routine, group, group.loads, rewrites.merges, zero_bits, pieces);
    }
  };
  for (auto step = routine.flow.blocks[block].begin; step < routine.flow.blocks[block].end; ++step) {
    const Instruction& instruction = routine.function.instructions[step];
    const bool is_load = can_be_rewritten(instruction, Opcode::load, routine.space);
    if (is_load || can_be_rewritten(instruction, Opcode::store, routine.space)) {
      const Operand& operand = instruction.inputs[0];
      const Base base{operand.kind, operand.index, operand.is_register() ? last_write[operand.index] : 0};
      groups[base].all.push_back(step);
      (is_load ? groups[base].loads : groups[base].stores).push_back(step);
      auto& seen = instruction.has(ptx::flag::read_only) ? loaded_read_only : loaded;
      if (is_load && rewrites.drop_repeated_loads &&
          !seen.emplace(base, instruction.offset, instruction.access_bytes()).second) {
        pieces[routine.access_of[step]].clear();
      }
    }
    if (instruction.opcode > Opcode::load) loaded.clear();
    if (is_shared && instruction.name.starts_with("bar")) merge_groups();
    if (!groups.empty())
      instruction.for_each_register_written([&](std::uint32_t reg) { last_write[reg] = step + 1; });
  }
  merge_groups();
}

}  // namespace

Pieces rewrite_accesses(const ptx::Routine& routine, const Rewrites& rewrites) {
  const auto needed = rewrites.narrow_loads ? halves_needed(routine.function) : std::vector<unsigned>{};
  Pieces pieces;
  for (const auto step : routine.accesses) {
    const Instruction& access = routine.function.instructions[step];
    if (rewrites.narrow_loads && can_be_rewritten(access, Opcode::load, routine.space)) {
      pieces.push_back(narrowed(access, needed));
    } else {
      pieces.push_back({{0, access.opcode < Opcode::bulk_copy ? access.access_bytes() : 0}});
    }
  }
  if (!rewrites.drop_repeated_loads && rewrites.merges == 0) return pieces;
  const auto zero_bits =
      rewrites.proves_alignment ? known_zero_bits(routine.function) : std::vector<unsigned>{};
  for (std::uint32_t block = 0; block < routine.flow.blocks.size(); ++block) {
    rewrite_block(routine, block, rewrites, zero_bits, pieces);
  }
  return pieces;
}

}  // namespace coalesce::model
