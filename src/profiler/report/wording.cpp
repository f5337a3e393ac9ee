#include "report/wording.hpp"

#include <fmt/args.h>
#include <fmt/ranges.h>

namespace coalesce {
namespace {

const char* pattern_of(RemarkKind kind) {
  using enum RemarkKind;
  switch (kind) {
    case nothing: break;
    case recorded: return "{}";

    case known_struct: return "{} ({} bytes, aligned to {})";
    case named_element: return "{} ({} bytes from lane to lane)";
    case unknown_element: return "an element of {} bytes and unknown type";
    case through_type: return " through {}";
    case byte_pieces: return "{} pieces of 1 byte";
    case equal_pieces: return "{} pieces of {} bytes";
    case unequal_pieces: return "{} pieces of {} to {} bytes";
    case moves_in_pieces: return "{} moves in {}";
    case aligned_yet_split: return "{} is aligned, yet moves in {}";
    case one_byte_used: return "only {} byte of each {} is used";
    case partly_used: return "only {} bytes of each {} are used";
    case starts_in_sector: return "lanes are adjacent, but start {} bytes into a sector";
    case lane_step: return "lanes step {} bytes{}, using {} at a time";
    case few_lanes: return "only {:.0f} of 32 lanes are active, and the rest leave gaps";
    case no_regular_step: return "lanes have no regular step{}";
    case one_byte_a_lane:
      return "each lane moves only {} byte at a time{}, too little to keep the memory busy";
    case few_bytes_a_lane:
      return "each lane moves only {} bytes at a time{}, too little to keep the memory busy";
    case mostly_padding: return "{} has {} bytes of padding in {}, and they move with its fields";
    case unnamed_local_variable: return "a variable";
    case one_of_several: return "{} (like {} more)";
    case numbered_parameter: return "parameter {} (counted from 0)";
    case indexed_at_run_time:
      return "{} is indexed at run time, so it lives in local memory, not in registers";
    case address_is_taken:
      return "{} lives in local memory, because its address goes to a call that is not inlined";
    case calls_save_registers:
      return "calls that are not inlined save and restore registers in local memory{}";
    case and_reach: return ", and reach {} there";
    case parameter_is_copied: return "each thread copies {} to local memory, because its address is taken";
    case registers_spill: return "registers are spilled to local memory";
    case registers_spill_at: return "registers are spilled to local memory; a thread has {}";
    case unnamed_shared_array: return "a shared array";
    case conflicting_step: return " step {} bytes and";
    case lanes_share_banks:
      return "in {}, lanes{} meet in the same banks: a request takes up to {} wavefronts where {} would do";
    case lanes_share_addresses:
      return "{:.0f} lanes of a warp update one address in {} memory, and take turns";
    case lanes_retry:
      return "the lanes of a warp update one address in shared memory, and each tries again until it gets "
             "through";
    case warps_share_addresses:
      return "all updates go to about {:.0f} addresses, {:.0f} to each, and take turns";
    case warps_share_one_address: return "all {:.0f} updates go to one address, and take turns";

    case more_bytes_a_request: return "{} -> {} bytes a request";
    case smaller_struct: return "{} -> {} bytes each, and {:.0f}% fewer sectors";
    case less_local_traffic: return "{:.0f} -> 0 bytes of local traffic a thread";
    case less_estimated_traffic: return "an estimated {:.0f} -> 0 bytes of local traffic a thread";
    case traffic_not_counted: return "that traffic was not counted";
    case unknown_local_traffic: return "its local traffic goes";
    case fewer_wavefronts: return "{:.3g}x -> {:.3g}x the ideal wavefronts";
    case fewer_retries: return "one lane of each warp competes for an address";
    case fewer_updates: return "{:.3g} -> {:.3g} atomic updates a warp";

    case holder_grows: return "{} holds it, and grows from {} to {} bytes";
    case holder_fields_move: return "{} holds it, and its fields move";
    case pointer_would_fault: return "this launch's pointer is not a multiple of {}, and would fault";
    case refused_by_value: return "32-bit MSVC before 2017 refuses it by value (C2719): pass const&";
    case padding_moves_more: return "padding to {} bytes would show 100% too, but move {}% more bytes";
    case more_may_be_used: return "accesses that the model could not follow may use the other fields";
    case cub_can_transpose:
      return "CUB needs no such edit: choose BLOCK_LOAD_WARP_TRANSPOSE or BLOCK_STORE_WARP_TRANSPOSE";
    case more_shared_memory: return "{} more bytes of shared memory a block";
    case too_much_shared_memory: return "{} more bytes of shared memory a block, with which fewer blocks fit";

    case no_edit: return "there is nothing to edit";
    case needs_counters: return "it takes counters (--engine both)";
    case may_page_fault: return "with managed or host memory, the time may be page faults";
    case not_timed: return "the launch was not timed";
    case arithmetic_bound: return "it is limited by its arithmetic";
    case bandwidth_bound: return "this kernel already runs at the memory's full bandwidth";
    case too_short: return "it is so short that launching it takes most of its time";
    case too_little_per_thread: return "each thread does too little to keep the memory busy";
    case l1_bound: return "it is limited by its accesses to L1 and shared memory";
    case dram_bound: return "it is limited mainly by its traffic to DRAM";
    case l2_bound: return "it is limited by its traffic to L2";
    case atomics_bound: return "it is limited by its atomic updates";
    case one_block: return "it has {} block for {} multiprocessors";
    case few_blocks: return "it has only {} blocks for {} multiprocessors";
    case few_warps: return "it has too few warps to hide its waits, at {:.0f}% occupancy";
    case blocks_start_slowly: return "starting {} blocks of {} threads takes most of its time";
    case time_unexplained: return "its memory accesses do not explain {:.0f}% of its time";
    case limit_unknown: return "its memory accesses do not explain its time; its occupancy is {:.0f}%";

    case no_launch_due: return "no launch of it was due; see -s and -c";
    case wasted: return "at least {:.0f}% of its sectors are wasted";
    case wasted_without_gain:
      return "{}, but it already runs at the memory's full bandwidth: no gain expected";
    case wasted_bandwidth:
      return "{}; it runs at the memory's full bandwidth, moving {:.1f}x the bytes that it uses";
    case bulk_copies: return "it also makes bulk copies, which have no lanes and so no efficiency";
    case access_unknown: return "{} unknown: {}";
    case retries_unknown:
      return "shared memory unknown: an atomic there is a loop, whose rounds depend on timing";
    case spills_unknown:
      return "local memory unknown: it has a stack frame, and spills show only with -lineinfo";
    case space_unknown: return "{} memory unknown: {}";
    case addresses_not_kept:
      return "{:.0f}% of its sectors are wasted by warps whose addresses were not kept";
    case too_full_to_replay:
      return "the GPU was too full to replay it, so timing it takes a second launch of the same shape";
    case not_repeated:
      return "no time: its one launch could not safely be made twice (--engine both runs the program again)";
    case counters_spoilt:
      return "the counters may include generic accesses to shared or local memory, or child kernels; a run "
             "with no --engine tells them apart";
    case has_children: return "the kernels that it launches are in its time, but not in its accesses";
    case partly_sampled:
      return "launches like the sampled ones take {:.0f}% of its time; -s or -c samples others";
    case sample_stopped: return "its figures are of the part that ran before the sample stopped: {}";
    case not_reached: return "{} unknown: the sample did not reach those instructions";
    case unusual_samples: return "its sampled launches differ in size from the rest; -s or -c samples others";

    case debug_build:
      return "This is a -G build, whose accesses are not those of a release build, so there are no fixes, "
             "gains or gate. Build with -lineinfo instead.";
    case needs_addresses: return "Some waste has no line or cause yet: a run with no --engine finds them.";
    case blocks_sampled:
      return "Where waste is marked ~, counts are scaled up from some of the blocks, and leave out code that "
             "those did not reach. --all-blocks counts every block.";
    case shares_are_bounds:
      return "Some kernels have no time, so each share is of the others' time, and may be too high.";
    case sampled_time: return "Launches like the sampled ones take {:.0f}% of the timed kernel time.";
    case dram_estimated: return "Figures marked ~ are estimates from the addresses' footprint, not counts.";
    case needs_lines: return "Build with -lineinfo to see source lines.";
    case needs_types:
      return "Build with -g (not -G), and do not strip, to see each struct's fields, alignment and "
             "definition.";
    case unchecked_gpu: return "Gains are predicted by a model that was checked on Hopper GPUs only.";
    case different_gpus: return "The runs were made on different GPUs, so their times do not compare.";
    case partial_run: return "A run is partial, so kernels may be missing from it.";
    case failed_launches: return "A run had failed launches; `show` lists them.";

    case fail_below: return "--fail-below {:g}";
    case fail_on_regression: return "--fail-on-regression";
    case percent: return "{:g}%";
    case percent_range: return "{:g}% to {:g}%";
    case on_rank: return " on {}";
    case needs_sectors: return "needs {} of its sectors{}";
    case needed_sectors: return "needed {} of its sectors, and now {}{}";
    case few_ranks: return "only {} of its {} ranks have figures";
    case is_debug_build: return "it is a -G build";
    case waste_unknown: return "its waste is unknown";
    case gone: return "it is gone";
    case is_new: return "it is new";
    case figure_became_unknown: return "its {} figure became unknown: {}";
    case waste_became_unknown: return "its waste became unknown: {}";
    case unknown_before: return "before, {}";
    case nothing_judged: return "no kernel could be judged";
    case little_judged:
      return "only {:g}% of the time could be judged, and {:g}% must be; -c samples more launches, and "
             "--min-coverage sets the limit";
    case launch_failed: return "a launch or a module load failed";
    case interrupted: return "the program was interrupted, so kernels may be missing";
    case program_failed: return "the program failed with status {}";
    case fail_on: return "--fail-on {}";
    case has_findings: return "has {}";
    case has_no_finding: return "has none of these";
    case cannot_check: return "could not be checked for {}";
  }
  return "";
}

}  // namespace

std::string words(const Remark& remark) {
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (const Remark::Value& value : remark.values) {
    if (const auto* number = std::get_if<double>(&value)) values.push_back(*number);
    if (const auto* name = std::get_if<std::string>(&value)) values.push_back(*name);
    if (const auto* names = std::get_if<std::vector<std::string>>(&value))
      values.push_back(fmt::to_string(fmt::join(*names, ", ")));
    if (const auto* part = std::get_if<Remark>(&value)) values.push_back(words(*part));
  }
  return fmt::vformat(pattern_of(remark.kind), values);
}

std::vector<std::string> words(const std::vector<Remark>& remarks) {
  std::vector<std::string> all;
  all.reserve(remarks.size());
  for (const Remark& each : remarks) all.push_back(words(each));
  return all;
}

FixWords words(const Advice& advice) {
  FixWords text = words_of(advice.fix, advice.places);
  for (const Remark& price : advice.price) text.price.push_back(words(price));
  return text;
}

std::string words(const Gain& gain) {
  const std::string basis = gain.is_estimate ? " (estimated without counters)" : "";
  const auto factor = [](double value) { return fmt::format("{:.{}f}x", value, value < 3 ? 1 : 0); };
  const std::string range = gain.range && factor(gain.range->least) != factor(gain.range->most)
                                ? factor(gain.range->least) + " to " + factor(gain.range->most)
                                : "";
  if (gain.range && (gain.verdict == Gain::Verdict::none || gain.verdict == Gain::Verdict::little))
    return "at most " + factor(gain.range->most) + ": " + words(gain.why) + basis;
  switch (gain.verdict) {
    case Gain::Verdict::slower:
      return fmt::format("about {:.0f}% slower", 100 / *gain.speed_up - 100) + basis;
    case Gain::Verdict::none: return "none expected: " + words(gain.why) + basis;
    case Gain::Verdict::little: return "little expected: " + words(gain.why) + basis;
    case Gain::Verdict::faster:
      return (range.empty() ? "about " + factor(*gain.speed_up) : range) + " faster" + basis;
    case Gain::Verdict::unknown: break;
  }
  return (range.empty() ? "unknown: " : "unknown, from " + range + ": ") + words(gain.why);
}

}  // namespace coalesce
