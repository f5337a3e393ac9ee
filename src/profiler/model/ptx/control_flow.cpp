#include "model/ptx/control_flow.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace coalesce::ptx {
namespace {

using Indices = std::vector<std::uint32_t>;

std::uint32_t count_of(const auto& items) { return static_cast<std::uint32_t>(items.size()); }

// In the text's order. A return has no successor yet.
std::vector<Block> split_into_blocks(const Function& function) {
  const auto& code = function.instructions;
  std::vector<bool> starts_block(code.size() + 1);
  starts_block[0] = true;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (!code[i].ends_block()) continue;
    starts_block[i + 1] = true;
    for (const Operand& operand : code[i].inputs) {
      if (operand.kind == Operand::Kind::label) starts_block[operand.index] = true;
    }
  }
  std::vector<Block> blocks;
  Indices block_at(code.size());
  for (std::uint32_t i = 0; i < code.size(); ++i) {
    if (starts_block[i]) blocks.push_back({.begin = i});
    blocks.back().end = i + 1;
    block_at[i] = count_of(blocks) - 1;
  }
  for (Block& block : blocks) {
    const Instruction& last = code[block.end - 1];
    if (last.opcode == Opcode::bra || last.opcode == Opcode::brx) {
      for (const Operand& operand : last.inputs) {
        if (operand.kind == Operand::Kind::label) block.successors.push_back(block_at[operand.index]);
      }
    }
    if (!last.ends_block() || last.is_guarded()) block.successors.push_back(block_at[block.end]);
  }
  return blocks;
}

std::vector<Block> in_reverse_postorder(std::vector<Block> blocks) {
  Indices postorder;
  std::vector<bool> seen(blocks.size());
  std::vector<std::pair<std::uint32_t, std::size_t>> stack{{0, 0}};
  seen[0] = true;
  while (!stack.empty()) {
    const auto [block, edge] = stack.back();
    ++stack.back().second;
    if (edge == blocks[block].successors.size()) {
      postorder.push_back(block);
      stack.pop_back();
    } else if (const auto next = blocks[block].successors[edge]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, 0);
    }
  }
  Indices position(blocks.size());
  for (std::uint32_t i = 0; i < postorder.size(); ++i) position[postorder[i]] = count_of(postorder) - 1 - i;
  std::vector<Block> ordered(postorder.size());
  for (const auto block : postorder) {
    for (auto& successor : blocks[block].successors) successor = position[successor];
    ordered[position[block]] = std::move(blocks[block]);
  }
  return ordered;
}

std::vector<Indices> predecessors_of(const std::vector<Block>& blocks) {
  std::vector<Indices> predecessors(blocks.size() + 1);
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    for (const auto successor : blocks[block].successors) predecessors[successor].push_back(block);
  }
  return predecessors;
}

struct Nesting {
  Indices enclosing_header;
  Indices size;  // 1 for a plain block; for a header, its loop's blocks with the latch
};

// Inner loops first, each collapsing into its header.
Nesting find_loops(const std::vector<Block>& blocks) {
  const auto predecessors = predecessors_of(blocks);
  Nesting nesting{Indices(blocks.size(), no_index), Indices(blocks.size(), 1)};
  Indices outermost(blocks.size());
  std::iota(outermost.begin(), outermost.end(), 0);
  const auto collapsed = [&](std::uint32_t block) {
    while (outermost[block] != block) block = outermost[block] = outermost[outermost[block]];
    return block;
  };
  for (std::uint32_t header = count_of(blocks); header-- > 0;) {
    Indices pending = predecessors[header];
    if (std::ranges::none_of(pending, [&](auto source) { return source >= header; })) continue;
    ++nesting.size[header];
    while (!pending.empty()) {
      const auto block = collapsed(pending.back());
      pending.pop_back();
      if (block <= header) continue;
      outermost[block] = nesting.enclosing_header[block] = header;
      nesting.size[header] += nesting.size[block];
      pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
    }
  }
  return nesting;
}

ControlFlow lay_out(std::vector<Block> blocks, const Nesting& nesting) {
  ControlFlow flow;
  Indices position(blocks.size()), next_inside(blocks.size());
  std::uint32_t next_outside = 0;
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    const auto header = nesting.enclosing_header[block];
    auto& next = header == no_index ? next_outside : next_inside[header];
    position[block] = next;
    next_inside[block] = next + 1;
    next += nesting.size[block];
    if (header != no_index) blocks[block].loop = blocks[header].loop;
    if (nesting.size[block] > 1) {
      blocks[block].loop = count_of(flow.loops);
      flow.loops.push_back({position[block], next - 1});
    }
  }
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    for (auto& successor : blocks[block].successors) {
      successor = successor <= block ? flow.loops[blocks[successor].loop].latch : position[successor];
    }
  }
  flow.blocks.resize(next_outside);
  for (std::size_t block = 0; block < blocks.size(); ++block)
    flow.blocks[position[block]] = std::move(blocks[block]);
  for (std::uint32_t loop = 0; loop < flow.loops.size(); ++loop) {
    flow.blocks[flow.loops[loop].latch] = {.successors = {flow.loops[loop].header}, .loop = loop};
  }
  return flow;
}

bool has_work(const Function& function, const Block& block, MemorySpace space) {
  return std::ranges::any_of(std::span(function.instructions).subspan(block.begin, block.end - block.begin),
                             [&](const Instruction& instruction) {
                               return instruction.may_access(space) || instruction.opcode == Opcode::call;
                             });
}

void mark_work(const Function& function, MemorySpace space, ControlFlow& flow) {
  auto predecessors = predecessors_of(flow.blocks);
  Indices dominator(flow.blocks.size());
  Indices work_before{0};
  std::vector<bool> dominates_work;
  for (std::uint32_t block = 0; block < flow.blocks.size(); ++block) {
    const bool works = has_work(function, flow.blocks[block], space);
    // A bounds guard is told by the global accesses behind it, whichever space is in question.
    dominates_work.push_back(works || has_work(function, flow.blocks[block], MemorySpace::global));
    work_before.push_back(work_before.back() + (works ? 1 : 0));
    std::erase_if(predecessors[block], [&](auto source) { return source >= block; });
    if (predecessors[block].empty()) continue;
    auto& common = dominator[block] = predecessors[block].back();
    for (auto other = predecessors[block].rbegin(); other != predecessors[block].rend(); ++other) {
      for (auto source = *other; source != common;) {
        auto& later = source > common ? source : common;
        later = dominator[later];
      }
    }
  }
  for (std::uint32_t block = count_of(flow.blocks); block-- > 0;) {
    if (dominates_work[block]) dominates_work[dominator[block]] = true;
    flow.blocks[block].guards_work = dominates_work[block] && predecessors[block].size() == 1;
  }
  for (Loop& loop : flow.loops) loop.has_work = work_before[loop.latch] != work_before[loop.header];
}

void mark_traps(const Function& function, ControlFlow& flow) {
  for (std::uint32_t index = count_of(flow.blocks); index-- > 0;) {
    Block& block = flow.blocks[index];
    const auto must_trap = [&](std::uint32_t successor) { return flow.blocks[successor].must_trap; };
    block.must_trap = block.successors.empty() ? function.instructions[block.end - 1].opcode == Opcode::trap
                                               : std::ranges::all_of(block.successors, must_trap);
  }
}

}  // namespace

ControlFlow analyse_control_flow(const Function& function, MemorySpace space) {
  auto blocks = in_reverse_postorder(split_into_blocks(function));
  const Nesting nesting = find_loops(blocks);
  ControlFlow flow = lay_out(std::move(blocks), nesting);
  mark_work(function, space, flow);
  mark_traps(function, flow);
  for (Block& block : flow.blocks) {
    if (block.successors.empty()) block.successors.push_back(count_of(flow.blocks));
    for (const auto successor : block.successors) {
      if (block.loop != no_index && !flow.loops[block.loop].contains(successor)) {
        flow.loops[block.loop].has_exit = true;
      }
    }
  }
  return flow;
}

}  // namespace coalesce::ptx
