#include "binary/code_blocks.hpp"

#include <algorithm>
#include <set>

#include "binary/machine_word.hpp"
#include "common/ownership.hpp"

namespace coalesce {
namespace {

BlockEnd end_at(const MachineWord& word) {
  using enum Operation;
  if (word.operation() == branch) return BlockEnd::jump;
  if (word.operation() == call_relative) return BlockEnd::call;
  return word.is_one_of({exit, return_from_call}) ? BlockEnd::exit : BlockEnd::next;
}

void add_to_line(const MachineWord& word, const std::vector<SourceLocation>& chain, CodeBlock& block) {
  const auto frame = std::ranges::find_if(
      chain, [](const SourceLocation& each) { return !common::is_library_file(each.file); });
  const auto source = frame != chain.end() ? std::optional(*frame) : std::nullopt;
  const auto known = std::ranges::find(block.lines, source, &LineCode::source);
  if (known == block.lines.end())
    block.lines.push_back({source});
  else
    std::iter_swap(known, block.lines.end() - 1);
  LineCode& line = block.lines.back();
  ++line.instructions;
  line.specials += word.is_special() ? 1 : 0;
  line.lookups += word.is_constant_lookup() ? 1 : 0;
  line.doubles += word.is_in_double_precision() ? 1 : 0;
}

}  // namespace

std::vector<CodeBlock> code_blocks_of(const Cubin& cubin, const std::string& symbol, const LineTable& lines) {
  using enum Operation;
  constexpr std::size_t most_instructions = 1U << 14U;
  const unsigned architecture = cubin.architecture().number;
  const auto words = records_in<MachineWord>(cubin.section(std::string(code_section_prefix) + symbol));
  if (!has_known_encoding(architecture) || words.size() > most_instructions) return {};
  const auto target_of = [&](std::size_t at) {
    return (at + 1) * sizeof(MachineWord) + words[at].branch_distance(architecture);
  };
  std::set<std::uint64_t> starts{0};
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at].is_one_of({branch_indirect, branch_uniform_indirect}) || words[at].is_virtual_call())
      return {};
    if (end_at(words[at]) != BlockEnd::next) starts.insert((at + 1) * sizeof(MachineWord));
    if (words[at].is_one_of({branch, call_relative})) starts.insert(target_of(at));
  }
  std::vector<CodeBlock> blocks;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const MachineWord& word = words[at];
    const std::uint64_t offset = at * sizeof word;
    if (starts.contains(offset)) blocks.push_back({offset});
    CodeBlock& block = blocks.back();
    add_to_line(word, lines.lines_at(symbol, offset), block);
    const bool is_global = word.is_one_of({load_global, store_global});
    if (word.is_always_executed() &&
        (is_global || (!block.access && word.is_one_of({load_shared, store_shared}))))
      block.access = offset;
    block.end = end_at(word);
    block.is_conditional = block.end != BlockEnd::next && !word.always_leaves();
    if (word.is_one_of({branch, call_relative})) block.target = target_of(at);
  }
  return blocks;
}

}  // namespace coalesce
