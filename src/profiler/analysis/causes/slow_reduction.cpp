#include <algorithm>
#include <bit>
#include <map>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/pressure.hpp"
#include "analysis/source/carried_state.hpp"

namespace coalesce {
namespace {

// As in `s >>= 1`, `s /= 2`, `s *= 2` or `s = s / 2`.
bool halves_or_doubles(WordSpan words, std::string_view name) {
  for (auto at = words.begin(); (at = std::find(at, words.end(), name)) != words.end(); ++at) {
    std::string rest;
    for (auto next = at + 1; next != words.end() && !is_among(*next, {";", ")"}); ++next)
      rest += *next == name ? "@" : *next;
    if (is_among(rest, {">>=1", "<<=1", "/=2", "*=2", "=@>>1", "=@<<1", "=@/2", "=@*2", "=2*@"})) return true;
  }
  return false;
}

// As in `a[t + s]`, or a scan's `a[t - s]`.
struct Partner {
  std::string_view sign, offset;
};

// None if that element is also written, as in a butterfly.
std::optional<Partner> partner_in_tree(const SourceLines& source, const SourceLocation& line) {
  const FunctionText up_to_it(source, line), whole = FunctionText::whole(source, line);
  const WordSpan words = up_to_it.last_line();
  for (std::size_t at = 1; at + 1 < words.size(); ++at) {
    if (!is_among(words[at - 1], {"+", "-"}) || !is_name(words[at]) || words[at + 1] != "]") continue;
    const auto writes_partner = [&](WordSpan other) {
      const auto found = std::ranges::search(other, Words{words[at - 1], words[at], "]", "="});
      return !found.empty() && (found.end() == other.end() || *found.end() != "=");
    };
    if (whole.any_line([&](WordSpan other) { return halves_or_doubles(other, words[at]); }) &&
        !whole.any_line(writes_partner))
      return Partner{words[at - 1], words[at]};
  }
  return std::nullopt;
}

// As in `t % (2 * s) == 0`, which takes a division and leaves a few lanes of every warp at work.
bool picks_by_remainder(const SourceLines& source, const SourceLocation& line, std::string_view offset) {
  return FunctionText(source, line).any_line([&](WordSpan words) {
    return has_word(words, "%") && has_word(words, offset);
  });
}

// What shuffles would save.
struct Reduction {
  std::vector<Part> parts;
  Remark seen;
  double instructions = 0;  // of a block's warps
  double seconds = 0;       // for which a block waits
  bool is_scan = false;
};

// These were measured on 12 kernels.
std::optional<Reduction> tree_in(const Evidence& evidence, const Pressure& now) {
  constexpr double instructions_a_step = 4.5, instructions_with_remainder = 22, cycles_a_step = 35;
  const SourceLines& source = evidence.recording.source_lines;
  std::map<SourceLocation, std::optional<Partner>> partners;
  std::map<SourceLocation, double> loaded;
  Reduction found;
  bool divides = false;
  for (const Instruction& access : evidence.profile.instructions[MemorySpace::shared]) {
    if (access.source.empty() || !access.traffic || access.kind != AccessKind::load) continue;
    const auto [known, is_new] = partners.try_emplace(access.source.front());
    const SourceLocation& line = known->first;
    if (is_new) known->second = partner_in_tree(source, line);
    const auto& partner = known->second;
    if (!partner) continue;
    found.is_scan |= partner->sign == "-";
    divides |= is_new && picks_by_remainder(source, line, partner->offset);
    found.parts.push_back({&access, static_cast<double>(access.traffic->requests)});
    loaded[line] += static_cast<double>(access.traffic->bytes) / access.width;
  }
  if (loaded.empty()) return std::nullopt;
  const double threads = now.work.block_threads, steps = std::bit_width(static_cast<unsigned>(threads) - 1);
  // A tree reads two values for each thread, and a scan that many in each step.
  const double in_one = (found.is_scan ? steps : 2) * warp_size * warps_counted_in(evidence.profile);
  double trees = 1;
  for (const auto& [line, values] : loaded) trees = std::max(trees, values / in_one);
  // The shuffles that replace a short tree cost nearly as much.
  constexpr double steps_of_shuffles = 2;
  const double saved_steps = trees * (steps - steps_of_shuffles) * (found.is_scan ? 2 : 1);
  found.seen = remark(RemarkKind::reduces_in_steps, threads, steps);
  found.instructions =
      saved_steps * (divides ? instructions_with_remainder : instructions_a_step) * now.work.block_warps();
  found.seconds = saved_steps * (divides ? 2 : 1) * cycles_a_step / now.measured.gpu.clock_hz;
  return found;
}

std::optional<Reduction> by_one_thread_in(const Evidence& evidence, const Pressure& now) {
  constexpr double fewest_values = 128, cycles_a_value = 4;
  const auto is_lone_read = [](const LoopAccess& each) {
    const auto is_first_lane = [](const WarpRequest& request) { return request.active == 1; };
    const Instruction& access = *each.instruction;
    return access.kind == AccessKind::load && !access.requests.empty() &&
           std::ranges::all_of(access.requests, is_first_lane);
  };
  const double blocks = warps_counted_in(evidence.profile) / now.work.block_warps();
  for (const BusyLoop& loop : evidence.loops) {
    if (!loop.is_innermost || !std::ranges::all_of(loop.accesses, is_lone_read) ||
        carries_state(loop.body, loop.counter.name) || has_word(loop.body, "break"))
      continue;
    double values = 0;
    for (const LoopAccess& each : loop.accesses)
      values += each.requests * std::max(1U, each.instruction->width / common::bank_bytes) / blocks;
    const FunctionText function(evidence.recording.source_lines, loop.counter.source);
    if (values >= fewest_values &&
        function.any_line([](WordSpan words) { return has_word(words, "__syncthreads"); }))
      return Reduction{parts_of(loop), remark(RemarkKind::one_thread_reduces, values), 0,
                       values * cycles_a_value / now.measured.gpu.clock_hz};
  }
  return std::nullopt;
}

}  // namespace

// A block spends much of its time on making one result of its threads' values.
std::vector<Finding> slow_reduction(const Evidence& evidence) {
  constexpr double most_saved = 0.5;
  const std::uint64_t threads = evidence.profile.launch.block.volume();
  if (threads % warp_size != 0 || threads < 2ULL * warp_size ||
      evidence.profile.instructions[MemorySpace::shared].empty())
    return {};
  const auto now = pressure_of(evidence);
  if (!now) return {};
  auto found = tree_in(evidence, *now);
  if (!found) found = by_one_thread_in(evidence, *now);
  if (!found) return {};
  const double share =
      std::max(now->instruction_share() * found->instructions * now->work.blocks / now->work.instructions,
               found->seconds / now->warp_seconds());
  const Gain gain = now->gain_without(std::min(share, most_saved));
  Finding finding =
      finding_at(evidence, found->parts, found->seen, common::ReduceByShuffles{{}, found->is_scan});
  finding.advice.after = remark(RemarkKind::fewer_barriers);
  finding.advice.gain = gain;
  return {finding};
}

}  // namespace coalesce
