#include "analysis/source/kernel_facts.hpp"

#include <algorithm>
#include <map>

#include "analysis/results/user_line.hpp"
#include "analysis/source/access_facts.hpp"
#include "analysis/source/carried_state.hpp"
#include "analysis/source/kernel_lines.hpp"

namespace coalesce {
namespace {

bool exchanges(WordSpan words) {
  return std::ranges::any_of(words, [](std::string_view word) {
    return word.starts_with("__shfl") || word.starts_with("__syncthreads_") || word.ends_with("_sync") ||
           word.find("Reduce") != std::string_view::npos ||
           is_among(word, {"__shared__", "sync", "__syncwarp"});
  });
}

bool waits(WordSpan words) { return has_word(words, "__syncthreads"); }

// As in `a[i] = x` or `a[i].field = x`, but not `a[i] == x`.
bool stores_element(WordSpan words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] != "]") continue;
    std::size_t next = at + 1;
    while (next + 1 < words.size() && words[next] == ".") next += 2;
    if (next + 1 < words.size() && words[next] == "=" && words[next + 1] != "=") return true;
  }
  return false;
}

bool is_free(const LoopText& loop) {
  // A search that stores nothing can end in each lane by itself.
  const bool leaves_early = has_word(loop.body, "break") || has_word(loop.body, "return");
  if (leaves_early && (!totals_in(loop.body, loop.counter.name).empty() || stores_element(loop.body)))
    return false;
  return !exchanges(loop.body) && !waits(loop.body) && !reads_what_others_write(loop.body) &&
         !carries_state(loop.body, loop.counter.name);
}

double share_inside(const LoopText& loop, const AccessProfile& profile) {
  double inside = 0, all = 0;
  for (const Instruction& access : profile.global()) {
    const auto requests = static_cast<double>(access.traffic.value_or(Traffic{}).requests);
    all += requests;
    if (std::ranges::any_of(access.source, [&](const SourceLocation& frame) { return loop.holds(frame); }))
      inside += requests;
  }
  return inside / std::max(all, 1.0);
}

// The accesses that lie in the loop, but not in the one inside it, show how often each warp goes round.
bool makes_one_pass(const LoopText& loop, const LoopText& inner, const AccessProfile& profile) {
  const auto lies_in = [](const Instruction& access, const LoopText& around) {
    return std::ranges::any_of(access.source,
                               [&](const SourceLocation& frame) { return around.holds(frame); });
  };
  bool has_own = false;
  for (const Instruction& access : profile.global()) {
    if (!access.traffic || !lies_in(access, loop) || lies_in(access, inner)) continue;
    if (access.traffic->requests > profile.counted_warps) return false;
    has_own = true;
  }
  return has_own || !profile.why_stopped.empty();
}

// Of the counted warps, through the busiest line that is in the loop and in none inside it.
double passes_of(const LoopText& loop, const SourceLines& source, const AccessProfile& profile) {
  std::map<std::tuple<SourceLocation, std::vector<SourceLocation>, const void*, AccessKind>, double> by_line;
  for (const auto& of_space : profile.instructions) {
    for (const Instruction& access : of_space) {
      const auto frame =
          std::ranges::find_if(access.source, [&](const SourceLocation& each) { return loop.holds(each); });
      if (frame != access.source.end() && access.traffic)
        by_line[{*frame, access.source, &of_space, access.kind}] +=
            static_cast<double>(access.traffic->requests);
    }
  }
  double most = 0;
  for (const auto& [place, requests] : by_line) {
    if (requests <= most) continue;
    const FunctionText function(source, std::get<0>(place));
    const std::vector<LoopText> around = function.loops_around();
    if (!around.empty() && around.front().counter == loop.counter) most = requests;
  }
  return most;
}

}  // namespace

KernelFacts read_kernel(const SourceLines& source, const AccessProfile& profile) {
  std::set<SourceLocation> frames;
  for (const Instruction& access : profile.global())
    frames.insert(access.source.begin(), access.source.end());
  KernelFacts facts{.threads_cooperate = !profile.instructions[MemorySpace::shared].empty()};
  bool has_barrier = false;
  SourceLocation read_up_to;
  for (const SourceLocation& frame : frames) {
    if (frame <= read_up_to || is_library_file(frame.file) || frame.file.ends_with(".py")) continue;
    const FunctionText function = FunctionText::whole(source, frame);
    read_up_to = function.end();
    function.any_line([&](WordSpan words) {
      const bool names_threads = has_word(words, "threadIdx") || has_word(words, "blockIdx");
      facts.names_threads |= names_threads;
      const bool has_constant =
          names_threads && !has_word(words, "blockDim") && std::ranges::any_of(words, names_block_size);
      facts.has_constant_size |= has_constant;
      facts.has_global_index &=
          !names_threads || (has_word(words, "threadIdx") && has_word(words, "blockIdx") &&
                             (has_constant || has_word(words, "blockDim")));
      facts.strides_by_grid |= has_word(words, "gridDim") && has_word(words, "*");
      facts.threads_cooperate |= exchanges(words);
      has_barrier |= waits(words);
      return false;
    });
  }
  // Threads that know only their place in a grid of several blocks can order nothing by a block's barrier.
  const Launch& launch = profile.launch;
  const bool ignores_blocks =
      facts.names_threads && facts.has_global_index && launch.grid.value_or(Dim3{}).volume() > 1;
  const bool relies_on_barrier = has_barrier && !ignores_blocks && launch.block.volume() > 1;
  facts.only_waits = relies_on_barrier && !facts.threads_cooperate && facts.has_global_index &&
                     std::ranges::none_of(lines_of_kernel(source, profile), [](const KernelLine& line) {
                       return line.is_in_loop && waits(line.words);
                     });
  facts.threads_cooperate |= relies_on_barrier;
  return facts;
}

std::optional<FreeLoop> free_loop_around(const SourceLines& source, const AccessProfile& profile,
                                         const Instruction& access) {
  std::optional<FreeLoop> found;
  std::optional<LoopText> inner;
  for (const SourceLocation& frame : access.source) {
    const FunctionText function(source, frame);
    for (const LoopText& loop : function.loops_around()) {
      if (has_few_rounds(loop.header)) continue;
      if (!is_free(loop)) {
        const double starts = found ? passes_of(loop, source, profile) : 0;
        if (const double passes = starts > 0 ? passes_of(*inner, source, profile) : 0; passes > 0)
          found->iterations = passes / starts;
        return found;
      }
      const auto names = function.names_behind(loop.header);
      // A grid-stride loop of one pass has nothing left to share.
      if (inner && names.contains("gridDim") && makes_one_pass(loop, *inner, profile)) return found;
      inner = loop;
      const WordSpan start(loop.header.begin(), std::ranges::find(loop.header, ";"));
      found = {loop.counter,
               totals_in(loop.body, loop.counter.name),
               share_inside(loop, profile),
               function.names_behind(start).contains("threadIdx"),
               names.contains("gridDim"),
               {},
               bests_in(loop.body).size() > 1};
    }
  }
  return found;
}

}  // namespace coalesce
