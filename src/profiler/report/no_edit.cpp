#include "report/no_edit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/gain/gain.hpp"
#include "report/phrases.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

// A costly kernel that leaves the GPU idle is worth an edit, if not one that can be spelt out. Else null.
const char* other_remedy(const Remark& limit) {
  if (limit.kind == RemarkKind::one_thread) return "a parallel algorithm";
  if (limit.kind == RemarkKind::blocks_start_slowly) return "fewer and larger blocks";
  return leaves_gpu_idle(limit) ? "more threads in more blocks" : nullptr;
}

bool wastes_most_sectors(const KernelResult& kernel) {
  return 2 * kernel.waste_share.value_or(Bounds{}).least > 1;
}

// No edit would move these limits. Launches that are brief but many can still be joined.
bool cannot_gain(const KernelResult& kernel) {
  if (kernel.limit.kind == RemarkKind::too_short) return kernel.launches == 1;
  return kernel.limit.kind == RemarkKind::bandwidth_bound && !wastes_most_sectors(kernel);
}

// Null if the figures point to nothing.
const char* worth_measuring(const KernelResult& kernel) {
  using enum RemarkKind;
  constexpr double most_wavefronts_over_ideal = 1.25;
  const RemarkKind limit = kernel.limit.kind;
  if (limit == too_short) return "fewer launches, by joined kernels or a CUDA graph";
  if (limit == l1_bound && kernel.shared.over_ideal > most_wavefronts_over_ideal)
    return "a layout of shared memory with fewer bank conflicts";
  if (limit == atomics_bound) return "combining updates before they reach memory";
  if (limit == few_warps) return "more threads, each with less of the work";
  if (limit == arithmetic_bound || limit == issues_instructions)
    return "fewer instructions, as from constant sizes, unrolled loops or cheaper functions";
  if (kernel.local.sectors > kernel.global[AccessKind::load].sectors.value_or(0))
    return "smaller local arrays, or shared memory for them";
  if (wastes_most_sectors(kernel)) return "an order of the data that wastes fewer sectors";
  if (limit == l1_bound || limit == l2_bound)
    return "more results for each thread, from values that it keeps in registers";
  if (limit == waits_for_loads) return "unrolled loops with __restrict__ pointers, so that loads overlap";
  if (limit == too_little_per_thread || limit == dram_bound) return "several elements for each thread";
  return nullptr;
}

std::string cost_text(const KernelResult& kernel) {
  return fmt::format("{} takes {} of the kernel time{}.", kernel.label, share(kernel.time_share),
                     kernel.limit ? ": " + words(kernel.limit) : "");
}

// Where its time goes. Empty if nothing stands out.
std::string place_text(const KernelResult& kernel) {
  if (kernel.costliest_line)
    return fmt::format(" An estimated {} of its instructions are those of {}.",
                       share(kernel.costliest_line_share), location_text(*kernel.costliest_line));
  return kernel.busiest_loop ? fmt::format(" Its busiest loop is at {}.", location_text(*kernel.busiest_loop))
                             : "";
}

std::string open_text(const KernelResult& kernel) {
  std::string text = "No edit is predicted to pay, but the figures do not rule one out. " + cost_text(kernel);
  if (!kernel.library.empty())
    return text + fmt::format(" It belongs to {}{}, so look at the data and functions that you pass to it.",
                              kernel.library,
                              wastes_most_sectors(kernel) ? " and wastes most of its sectors" : "");
  text += place_text(kernel);
  if (const char* trial = worth_measuring(kernel))
    text += fmt::format(" What is most worth measuring is {}.", trial);
  return text;
}

}  // namespace

std::string no_edit_text(const RunResult& run) {
  constexpr double least_judged_share = 0.6, least_notable_share = 0.15;
  if (run.sampled_time_share.value_or(1) < least_judged_share)
    return fmt::format(
        "No edit is predicted to pay in the launches that were sampled, but they stand for only {} of the "
        "kernel time.",
        share(run.sampled_time_share));
  if (run.shares_are_bounds)
    return "No edit is predicted to pay in the kernels that were timed, but others were not.";
  const KernelResult& longest = run.kernels.front();
  if (!longest.time_share) return "No edit is predicted to pay, but no kernel was timed.";
  for (const KernelResult& kernel : run.kernels) {
    if (&kernel != &longest && kernel.time_share < least_notable_share) break;
    if (kernel.limit.kind == RemarkKind::stages_unread_data ||
        kernel.limit.kind == RemarkKind::may_page_fault)
      return fmt::format(
          "No edit is predicted to pay, but look at {}, which takes {} of the kernel time: {}.", kernel.label,
          share(kernel.time_share), words(kernel.limit));
    if (const char* remedy = kernel.library.empty() ? other_remedy(kernel.limit) : nullptr)
      return fmt::format("No edit is predicted to pay, but {} might speed up {}: {}.{}", remedy, kernel.label,
                         words(kernel.limit), place_text(kernel));
  }
  if (longest.verdict)
    return fmt::format("No edit can be advised for {}, whose waste has no known cause.", longest.label);
  double open_share = 0;
  for (const KernelResult& kernel : run.kernels)
    open_share += cannot_gain(kernel) ? 0 : kernel.time_share.value_or(0);
  if (open_share > least_notable_share) return open_text(*std::ranges::find_if_not(run.kernels, cannot_gain));
  return "No edit is worth making. " + cost_text(longest);
}

}  // namespace coalesce
