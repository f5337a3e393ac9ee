#include "analysis/source/busy_loops.hpp"

#include <map>

#include "analysis/results/user_line.hpp"

namespace coalesce {
namespace {

BusyLoop busy_loop_of(const FunctionText& function, const LoopText& text) {
  const std::vector<WordSpan> parts = split_at(text.header, ";");
  return {.counter = text.counter,
          .header = {text.header.begin(), text.header.end()},
          .body = text.body,
          .start = function.names_behind(parts.front()),
          .bound = function.names_behind(parts[parts.size() / 2]),
          .step = function.names_behind(parts.back()),
          .is_innermost = !has_word(text.body, "while")};
}

}  // namespace

bool BusyLoop::steps_by_block() const {
  // A constant such as BLOCK_SIZE may stand for blockDim, but in a grid's stride it has a factor.
  return start.contains("threadIdx") && !step.contains("gridDim") &&
         (step.contains("blockDim") ||
          (step.size() == 2 && !start.contains("blockDim") && std::ranges::any_of(step, names_block_size)));
}

bool BusyLoop::holds(const Instruction* access) const {
  return std::ranges::find(accesses, access, &LoopAccess::instruction) != accesses.end();
}

double BusyLoop::passes() const {
  // An unrolled loop has several instructions for a line.
  std::map<std::tuple<std::vector<SourceLocation>, AccessKind, MemorySpace, std::uint64_t>, double> by_line;
  double most = 0;
  for (const auto& [access, space, count] : accesses)
    most = std::max(
        most,
        by_line[{access->source, access->kind, space, access->allocation.value_or(Allocation{}).base}] +=
        count);
  return most;
}

std::vector<BusyLoop> busy_loops(const SourceLines& source, const AccessProfile& profile) {
  std::map<std::vector<SourceLocation>, std::vector<LoopAccess>> by_chain;
  double all = 0;
  for (const MemorySpace space : all_spaces) {
    for (const Instruction& access : profile.instructions[space]) {
      if (!access.traffic || access.traffic->requests == 0) continue;
      all += by_chain[access.source]
                 .emplace_back(LoopAccess{&access, space, static_cast<double>(access.traffic->requests)})
                 .requests;
    }
  }
  std::vector<BusyLoop> loops;
  std::map<SourceLocation, std::vector<std::size_t>> around;
  const auto loops_around = [&](const SourceLocation& frame) {
    const auto [known, is_new] = around.try_emplace(frame);
    if (!is_new || is_library_file(frame.file)) return known->second;
    const FunctionText function(source, frame);
    for (const LoopText& text : function.loops_around()) {
      known->second.push_back(std::ranges::find(loops, text.counter, &BusyLoop::counter) - loops.begin());
      if (known->second.back() == loops.size()) loops.push_back(busy_loop_of(function, text));
    }
    return known->second;
  };
  for (const auto& [chain, accesses] : by_chain) {
    std::set<std::size_t> passed;
    for (const SourceLocation& frame : chain) {
      for (const std::size_t index : loops_around(frame)) {
        if (!passed.insert(index).second) continue;
        BusyLoop& loop = loops[index];
        loop.is_innermost &= passed.size() == 1;
        loop.accesses.insert(loop.accesses.end(), accesses.begin(), accesses.end());
        for (const LoopAccess& each : accesses) loop.requests += each.requests;
        loop.share = loop.requests / all;
      }
    }
  }
  std::ranges::stable_sort(loops, std::greater(), &BusyLoop::requests);
  return loops;
}

}  // namespace coalesce
