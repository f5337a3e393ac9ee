#include "report/wording.hpp"

#include <fmt/args.h>
#include <fmt/ranges.h>

#include <cmath>

#include "report/phrases.hpp"

namespace coalesce {

struct Number {
  double value = 0;
};

}  // namespace coalesce

// With no format of its own, a number in a sentence has no exponent and no long tail of digits.
template <>
struct fmt::formatter<coalesce::Number> : formatter<double> {
  bool is_plain = false;

  constexpr auto parse(format_parse_context& context) {
    is_plain = context.begin() == context.end() || *context.begin() == '}';
    return formatter<double>::parse(context);
  }
  auto format(coalesce::Number number, format_context& context) const {
    return is_plain ? fmt::format_to(context.out(), "{}", coalesce::number_text(number.value))
                    : formatter<double>::format(number.value, context);
  }
};

namespace coalesce {
namespace {

const char* pattern_of(RemarkKind kind) {
  using enum RemarkKind;
  switch (kind) {
    case nothing: break;
    case recorded: return "{}";

    case known_struct: return "{} ({} bytes, aligned to {})";
    case named_element: return "{} (stride {} bytes)";
    case unknown_element: return "{}-byte element";
    case through_type: return " (type {})";
    case byte_pieces: return "{} pieces of 1 byte";
    case equal_pieces: return "{} pieces of {} bytes";
    case unequal_pieces: return "{} pieces of {} to {} bytes";
    case moves_in_pieces: return "each {} is accessed in {}";
    case aligned_yet_split: return "each {} is aligned, yet is accessed in {}";
    case one_byte_used: return "only {} byte of each {} is used at a time";
    case partly_used: return "only {} bytes of each {} are used at a time";
    case starts_in_sector:
      return "the lanes access neighbouring elements, but start {} bytes into a 32-byte sector";
    case lane_step: return "neighbouring lanes are {0} bytes apart, and each uses only {2}{1}";
    case lane_steps: return "neighbouring lanes are {} to {} bytes apart, and each uses only a few";
    case few_lanes:
      return "only {:.0f} of 32 lanes are active on average, and the others leave gaps in the sectors";
    case no_regular_step: return "the lanes' addresses are scattered, with no regular stride{}";
    case warp_spans_rows:
      return "the block is {} threads wide, so a warp spans rows and its parts start in the middle of "
             "sectors";
    case scatters_stores:
      return "each lane stores to a sector of its own, which memory has to read before it can write it";
    case gathers_from_arrays:
      return "{} arrays are read through one irregular index, so each lane fetches a sector from each";
    case pages_move:
      return "the launch waits for managed memory to move to the GPU, page by page; its own work explains "
             "only {}% of its time";
    case pages_move_back:
      return "launches wait for managed memory that the host has touched: {} of them took {} us on average, "
             "against {} us once a sample has moved the pages to the GPU";
    case lies_in_host_memory:
      return "the launch is given pinned host memory, probably this, and each access to it crosses the bus; "
             "its own work explains only {}% of its time";
    case crosses_the_bus: return "this is pinned host memory, so the GPU's accesses to it cross the bus";
    case allocates_on_heap:
      return "threads take this memory from the device's heap, where malloc and new are slow and put the "
             "lanes' data far apart";
    case lies_on_heap:
      return "this memory came from malloc or new in device code, which put the lanes' data far apart";
    case repeats_accesses:
      return "each iteration of the loop {} the same addresses again: the compiler cannot rule out that the "
             "loop's pointers overlap";
    case loads: return "loads";
    case stores: return "stores";
    case loads_and_stores: return "loads and stores";
    case one_byte_a_lane:
      return "each lane accesses only {} byte at a time{}, too little to keep the memory busy";
    case few_bytes_a_lane:
      return "each lane accesses only {} bytes at a time{}, too little to keep the memory busy";
    case mostly_padding: return "{0} is {2} bytes, of which {1} are padding that is moved with its fields";
    case unnamed_local_variable: return "a variable";
    case one_of_several: return "{}, like {} more of the kernel's arrays,";
    case numbered_parameter: return "number {} (counted from 0)";
    case indexed_at_run_time:
      return "{} is indexed at run time, so it lives in local memory, not in registers";
    case chosen_at_run_time:
      return "a pointer or reference picks among {} at run time, so they live in local memory, not in "
             "registers";
    case address_is_taken:
      return "{} lives in local memory, because its address goes to a call that is not inlined";
    case calls_save_registers:
      return "calls that are not inlined save and restore registers in local memory{}";
    case calls_use_stack:
      return "calls that are not inlined keep saved registers, or a variable whose address they get, in "
             "local memory";
    case and_reach: return ", and access {} there";
    case parameter_is_copied:
      return "each thread copies the parameter {} to local memory, because its address is taken";
    case registers_spill: return "registers are spilled to local memory";
    case registers_spill_at:
      return "a thread needs more than its {} registers, so some are spilled to local memory";
    case unnamed_shared_array: return "a shared array";
    case conflicting_step: return " are {} bytes apart and";
    case lanes_share_banks:
      return "in {}, the lanes{} fall in the same banks: the worst request takes {} wavefronts, where {} "
             "would do";
    case lanes_share_addresses:
      return "on average, {:.0f} lanes of a warp update the same address in {} memory, one after another";
    case lanes_retry:
      return "the lanes of a warp update the same address in shared memory, and each retries until its "
             "compare-and-swap succeeds";
    case warps_share_addresses:
      return "all atomic updates go to about {:.0f} addresses, and the {:.0f} to each run one after another";
    case warps_share_one_address:
      return "all {:.0f} atomic updates go to one address, and run one after another";
    case one_thread_a_block: return "each block has one thread, so 31 of the 32 lanes of every warp are idle";
    case partly_filled_warps: return "each block has {} threads, which leaves lanes of its warp idle";
    case many_small_blocks:
      return "{} blocks of only {} threads take longer to start than to run, or leave the SMs short of warps";
    case few_large_blocks: return "the launch has only {}, of {} threads, so most of the {} SMs idle";
    case uneven_waves: return "{} blocks of {} threads are too large to spread evenly over {} SMs";
    case blocks_drain:
      return "each block has {} threads, whose places on the SM stay taken until the last of them has ended";
    case rows_are_short:
      return "the block is only {} threads wide, so each access of a warp falls in {} rows, and takes a "
             "small part of a cache line from each";
    case lanes_look_up_constants:
      return "constant memory serves one address at a time, and the lanes of a warp read different elements";
    case windows_overlap:
      return "each thread makes {:.0f} loads from a window around its element, which overlaps its "
             "neighbours' windows";
    case about: return "about {}";
    case at_least: return "at least {}";
    case one_thread_loops: return "one thread makes {} iterations of the loop, while the GPU idles";
    case few_threads_loop:
      return "only {} threads run, on a GPU that holds {}, and each makes {} iterations of the loop";
    case few_threads_take_runs:
      return "only {} threads run, on a GPU that holds {}, and each works through a run of items";
    case little_each:
      return "each thread makes only {:.0f} memory accesses, so its time goes on starting, on working out "
             "indices and on waiting for those few loads";
    case indexes_each_load:
      return "a thread runs {:.0f} instructions for the {:.0f} loads of its window, whose indices and checks "
             "of the edges it works out one by one, and these instructions take the time";
    case reduces_too_soon:
      return "each thread loads only one element of each array, and its block of {} then spends far longer "
             "on reducing them";
    case reads_tiles_for_one:
      return "each thread makes {:.0f} reads from shared memory for a single result, and these take most of "
             "the time";
    case short_rounds:
      return "a block's {} threads get only a few elements each from a loop that steps by blockDim, and "
             "every warp repeats the work around that loop";
    case most_warps_idle:
      return "{:.0f}% of the warps end without any access, and starting the {} blocks takes most of the time";
    case blocks_end_unevenly:
      return "a few blocks of {} threads have most of the work, so the mean SM is busy for only {:.0f}% of "
             "the time";
    case calls_pow:
      return "pow takes 75 to 180 instructions even with a small constant exponent, and a thread of this "
             "kernel runs about {:.0f} in all";
    case skips_ahead:
      return "curand_init skips ahead to each thread's sequence, with about {:.0f} loads a thread";
    case block_reloads:
      return "in each of the loop's {:.0f} iterations, all threads in a row of the block load one value of "
             "one array, and all in a column one of the other";
    case all_load_alike:
      return "all threads of a warp go through this loop alike, and {:.0f}% of its loads fetch the same "
             "value for each of them";
    case bounds_are_arguments:
      return "its busiest loops are short, but their bounds come from its arguments ({}), so the compiler "
             "cannot unroll them, work out their indices or keep their values in registers";
    case math_is_precise:
      return "division and these functions are exact to the last bit, which takes 8 to 60 instructions each";
    case math_is_double:
      return "constants without an f make it convert floats to double and back, and use the slower double "
             "operations";
    case divides_by_root:
      return "an exact square root and the division by it take some 30 instructions in double precision";
    case divides_by_constant:
      return "each exact division takes some 15 instructions in double precision, though its divisor never "
             "changes";
    case divides_integers:
      return "the GPU has no integer division, so each / or % by a value that the compiler does not know "
             "takes 10 to 25 instructions; these lines run about {:.0f}% of the kernel's";
    case reduces_in_steps:
      return "each block of {} threads combines its values through shared memory in {} steps, and waits at a "
             "barrier in each";
    case one_thread_reduces: return "one thread combines {:.0f} values, while the rest of its block waits";
    case few_blocks_loop:
      return "only {} threads run, on a GPU that holds {}, and each makes {:.0f} passes of a loop that steps "
             "by the block's size";
    case waits_each_iteration:
      return "each of the loop's {:.0f} iterations waits for its own loads, which the compiler cannot move "
             "past the stores, and too few warps run to hide that";
    case gathers_by_list:
      return "neighbouring threads have items in different parts of `{}`, so each lane walks other entries "
             "and fetches sectors of its own";

    case more_bytes_a_request: return "{} -> {} bytes per request";
    case smaller_struct: return "{} -> {} bytes per struct, and {:.0f}% fewer sectors";
    case less_local_traffic: return "{:.0f} -> 0 bytes of local memory traffic per thread";
    case less_estimated_traffic: return "an estimated {:.0f} -> 0 bytes of local memory traffic per thread";
    case traffic_not_counted: return "the local memory traffic was not counted";
    case unknown_local_traffic: return "no more local memory traffic from these lines";
    case fewer_wavefronts: return "{}x -> {}x the wavefronts needed without conflicts, on average";
    case fewer_retries: return "only one lane of each warp updates each address";
    case fewer_updates: return "{} -> {} atomic updates per warp";
    case other_blocks: return "{} -> {} blocks";
    case more_threads: return "{} -> {} threads";
    case no_such_calls: return "no such calls to {}";
    case no_skipping: return "no skipping ahead";
    case fewer_instructions: return "fewer instructions";
    case fewer_lines: return "one row for each access";
    case one_turn: return "the lanes no longer take turns";
    case fewer_barriers: return "two barriers for each reduction";
    case fewer_waits: return "one wait for {} iterations";
    case no_page_faults: return "no page faults";
    case no_bus: return "no accesses across the bus";
    case no_heap: return "no use of the heap";
    case fewer_requests: return "{:.0f} -> {:.0f} memory requests per warp";

    case holder_grows: return "it is part of {}, which grows from {} to {} bytes";
    case holder_fields_move: return "it is part of {}, whose fields move to other offsets";
    case pointer_would_fault:
      return "the pointer that this launch gets is not a multiple of {}, so the aligned access would fault";
    case refused_by_value:
      return "32-bit MSVC before 2017 cannot pass an aligned struct by value (error C2719): pass it as "
             "const&";
    case padding_moves_more:
      return "padding the struct to {} bytes would also reach 100% efficiency, but would move {}% more bytes";
    case more_may_be_used: return "accesses that the model could not follow may use the other fields";
    case cub_can_transpose:
      return "if CUB makes these accesses, choose BLOCK_LOAD_WARP_TRANSPOSE or BLOCK_STORE_WARP_TRANSPOSE "
             "instead";
    case more_shared_memory: return "{} more bytes of shared memory per block";
    case too_much_shared_memory:
      return "{} more bytes of shared memory per block, so fewer blocks fit on an SM";

    case no_edit: return "there is nothing to edit";
    case needs_counters: return "it takes counters, which a run without --engine reads";
    case may_page_fault: return "its time may go on page faults in managed or host memory";
    case not_timed: return "the launch was not timed";
    case arithmetic_bound: return "it is limited by its arithmetic";
    case bandwidth_bound: return "this kernel already runs at the memory's full bandwidth";
    case too_short: return "it is so short that launching it takes most of its time";
    case too_little_per_thread: return "each thread does too little to keep the memory busy";
    case waits_for_loads: return "its threads wait for one load after another";
    case stages_unread_data:
      return "its blocks copy {:.0f} times as much into shared memory as they read there, so let each copy "
             "only what it uses";
    case l1_bound: return "it is limited by its accesses to L1 and shared memory";
    case dram_bound: return "it is limited mainly by its traffic to DRAM";
    case l2_bound: return "it is limited by its traffic to L2";
    case atomics_bound: return "it is limited by its atomic updates";
    case one_thread: return "it runs in a single thread";
    case one_block: return "it has {} block for {} SMs";
    case few_blocks: return "it has only {} blocks for {} SMs";
    case few_warps: return "it has too few warps to hide latency, at {:.0f}% occupancy";
    case blocks_start_slowly: return "starting its {} small blocks takes most of its time";
    case no_single_limit: return "these accesses are not what the kernel waits for";
    case time_unexplained: return "its memory accesses do not explain {:.0f}% of its time";
    case work_unseen: return "its time goes on work that its accesses do not show";
    case calls_not_counted: return "it is not known how often the calls run";
    case issues_instructions:
      return "its arithmetic explains only {:.0f}% of its time, and the rest goes on waiting";
    case depends_on_work: return "it depends on how the work is spread";
    case limit_unknown: return "its memory accesses do not explain its time; its occupancy is {:.0f}%";

    case no_launch_due: return "none of its launches was sampled; -s and -c choose which are";
    case wasted: return "at least {:.0f}% of its sectors are wasted";
    case wasted_without_gain:
      return "{}, but it is already limited by DRAM's bandwidth, so no speed-up is expected";
    case wasted_bandwidth:
      return "{}; it is limited by DRAM's bandwidth, and moves {:.1f}x the bytes that it uses";
    case bulk_copies:
      return "it also makes bulk (TMA) copies, which are not made lane by lane and so have no efficiency";
    case access_unknown: return "its {} efficiency is unknown: {}";
    case retries_unknown:
      return "its shared memory traffic is unknown: an atomic there retries, and how often depends on timing";
    case spills_unknown:
      return "its local memory traffic is unknown: it has a stack frame, and spills are seen only with "
             "-lineinfo";
    case space_unknown: return "its {} memory traffic is unknown: {}";
    case addresses_not_kept:
      return "{:.0f}% of its sectors are wasted for an unknown cause: the warps whose addresses were "
             "recorded do not show that waste";
    case too_full_to_replay:
      return "it was not timed: the GPU's memory was too full to replay it, and it was not launched again "
             "with the same grid";
    case not_repeated: return "none of its launches could be timed";
    case counters_spoilt:
      return "its efficiency is unknown, since the counters may include child kernels, or generic accesses "
             "to shared or local memory; run without --engine to tell them apart";
    case has_children: return "the kernels that it launches count in its time, but not in its accesses";
    case partly_sampled:
      return "the samples stand for {:.0f}% of its time, and its other launches may behave differently; -s "
             "and -c choose which are sampled";
    case sample_stopped: return "its figures cover only the part that ran before the sample was stopped: {}";
    case not_reached: return "its {} efficiency is unknown: the sample did not reach those instructions";
    case unusual_samples:
      return "its sampled launches differ in size from the rest; -s and -c choose which are sampled";

    case debug_build:
      return "This is a -G build, for debugging, whose accesses differ from those of a release build, so it "
             "gets no advice and passes no gate. Build with -lineinfo instead.";
    case needs_addresses:
      return "The counters cannot name the line or the cause of some waste. Run without --engine to find "
             "them.";
    case blocks_sampled:
      return "Where waste is marked ~, counts are scaled up from some of the blocks, and leave out code that "
             "those did not reach. --all-blocks counts every block.";
    case shares_are_bounds:
      return "Some kernels were not timed, so the other kernels' shares of the time may be too high.";
    case sampled_time: return "The samples stand for {:.0f}% of the measured kernel time.";
    case dram_estimated:
      return "DRAM figures marked ~ are estimated from the addresses, not read from the GPU's counters.";
    case needs_lines: return "Build with -lineinfo to see source lines.";
    case needs_numba_lines: return "Write @cuda.jit(lineinfo=True) to see the lines inside a Numba kernel.";
    case needs_types:
      return "Build with -g (not -G), and do not strip, to see each struct's fields, alignment and "
             "definition.";
    case unchecked_gpu: return "Speed-ups are predicted by a model that was checked on Hopper GPUs only.";
    case different_gpus: return "The runs were made on different GPUs, so their times cannot be compared.";
    case partial_run: return "One of the runs was interrupted, so kernels may be missing from it.";
    case failed_launches: return "One of the runs had failed launches; `coalesce-report show` lists them.";

    case fail_below: return "--fail-below {:g}";
    case fail_on_regression: return "--fail-on-regression";
    case percent: return "{:g}%";
    case percent_range: return "{:g}% to {:g}%";
    case on_rank: return " on {}";
    case needs_sectors: return "needs {} of the sectors that it moves{}";
    case needed_sectors: return "needed {} of the sectors that it moved, and now needs {}{}";
    case few_ranks: return "only {} of its {} ranks have figures";
    case is_debug_build: return "it is a -G build";
    case waste_unknown: return "its waste is unknown";
    case gone: return "it did not run in the second run";
    case left_out: return "-k left it out of one of the runs";
    case is_new: return "it did not run in the first run";
    case figure_became_unknown: return "its {} efficiency became unknown: {}";
    case waste_became_unknown: return "its waste became unknown: {}";
    case unknown_before: return "in the first run, {}";
    case nothing_judged: return "no kernel could be judged";
    case little_judged:
      return "only {:g}% of the {} could be judged, and {:g}% must be; -c samples more launches, and "
             "--min-coverage sets the limit";
    case launch_failed: return "a launch or a module load failed";
    case interrupted: return "the program was interrupted, so kernels may be missing";
    case program_failed: return "the program failed with status {}";
    case fail_on: return "--fail-on {}";
    case has_findings: return "has {}";
    case has_no_finding: return "has none of these findings";
    case cannot_check: return "could not be checked for {}";
  }
  return "";
}

}  // namespace

std::string words(const Remark& remark) {
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (const Remark::Value& value : remark.values) {
    if (const auto* number = std::get_if<double>(&value)) values.push_back(Number{*number});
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
  const std::string because = gain.why ? ", because " + words(gain.why) : "";
  const std::string range = gain.range && factor_text(gain.range->least) != factor_text(gain.range->most)
                                ? factor_text(gain.range->least) + " to " + factor_text(gain.range->most)
                                : "";
  switch (gain.verdict) {
    case Gain::Verdict::slower:
      return "the kernel would take about " + factor_text(1 / *gain.speed_up) + " as long" + basis;
    case Gain::Verdict::none:
    case Gain::Verdict::little:
      if (gain.range) return "a speed-up of at most " + factor_text(gain.range->most) + basis + because;
      return (gain.verdict == Gain::Verdict::none ? "no" : "little") + (" speed-up is expected" + basis) +
             because;
    case Gain::Verdict::faster:
      if (std::isinf(*gain.speed_up)) return "this kernel is no longer launched";
      return (range.empty() ? "about " + factor_text(*gain.speed_up) : range) + " faster" + basis;
    case Gain::Verdict::unknown: break;
  }
  return (range.empty() ? "the speed-up is unknown" : "the speed-up may be anywhere from " + range) + because;
}

}  // namespace coalesce
