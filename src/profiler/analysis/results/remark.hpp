#pragma once

#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace coalesce {

// report/wording.cpp has a line for each, which shows the values that it takes.
enum class RemarkKind {
  nothing,
  recorded,  // words that came in the recording
  // What a finding saw.
  known_struct,
  named_element,
  unknown_element,
  through_type,
  byte_pieces,
  equal_pieces,
  unequal_pieces,
  moves_in_pieces,
  aligned_yet_split,
  one_byte_used,
  partly_used,
  starts_in_sector,
  lane_step,
  few_lanes,
  no_regular_step,
  warp_spans_rows,
  scatters_stores,
  gathers_from_arrays,
  pages_move,
  pages_move_back,
  lies_in_host_memory,
  allocates_on_heap,
  lies_on_heap,
  repeats_accesses,
  loads,
  stores,
  loads_and_stores,
  one_byte_a_lane,
  few_bytes_a_lane,
  mostly_padding,
  unnamed_local_variable,
  numbered_parameter,
  one_of_several,
  indexed_at_run_time,
  chosen_at_run_time,
  address_is_taken,
  calls_save_registers,
  and_reach,
  parameter_is_copied,
  registers_spill,
  registers_spill_at,
  unnamed_shared_array,
  conflicting_step,
  lanes_share_banks,
  lanes_share_addresses,
  lanes_retry,
  warps_share_addresses,
  warps_share_one_address,
  one_thread_a_block,
  partly_filled_warps,
  many_small_blocks,
  few_large_blocks,
  uneven_waves,
  blocks_drain,
  one_thread_loops,
  few_threads_loop,
  block_reloads,
  windows_overlap,
  // What a fix would change.
  more_bytes_a_request,
  smaller_struct,
  less_local_traffic,
  less_estimated_traffic,
  unknown_local_traffic,
  traffic_not_counted,
  fewer_wavefronts,
  fewer_updates,
  no_page_faults,
  no_bus,
  no_heap,
  fewer_requests,
  fewer_retries,
  other_blocks,
  more_threads,
  // The price of a fix.
  holder_grows,
  holder_fields_move,
  pointer_would_fault,
  refused_by_value,
  padding_moves_more,
  more_may_be_used,
  cub_can_transpose,
  more_shared_memory,
  too_much_shared_memory,
  // Why a gain is small or unknown.
  no_edit,
  needs_counters,
  may_page_fault,
  not_timed,
  arithmetic_bound,
  bandwidth_bound,
  dram_bound,
  too_short,
  too_little_per_thread,
  waits_for_loads,
  seeds_generator,
  stages_unread_data,
  l1_bound,
  l2_bound,
  atomics_bound,
  one_thread,
  one_block,
  few_blocks,
  few_warps,
  blocks_start_slowly,
  no_single_limit,
  time_unexplained,
  work_unseen,
  limit_unknown,
  // Of one kernel.
  no_launch_due,
  wasted,
  wasted_without_gain,
  wasted_bandwidth,
  bulk_copies,
  access_unknown,
  space_unknown,
  retries_unknown,
  spills_unknown,
  addresses_not_kept,
  too_full_to_replay,
  unusual_samples,
  not_repeated,
  counters_spoilt,
  has_children,
  partly_sampled,
  sample_stopped,
  not_reached,
  // Of a run, or of two.
  debug_build,
  needs_addresses,
  blocks_sampled,
  shares_are_bounds,
  sampled_time,
  dram_estimated,
  needs_lines,
  needs_numba_lines,
  needs_types,
  unchecked_gpu,
  different_gpus,
  partial_run,
  failed_launches,
  // Of a gate.
  fail_below,
  fail_on_regression,
  percent,
  percent_range,
  on_rank,
  needs_sectors,
  needed_sectors,
  few_ranks,
  is_debug_build,
  waste_unknown,
  gone,
  left_out,
  is_new,
  figure_became_unknown,
  waste_became_unknown,
  unknown_before,
  nothing_judged,
  little_judged,
  launch_failed,
  interrupted,
  program_failed,
  fail_on,
  has_findings,
  has_no_finding,
  cannot_check,
};

// Something to tell the user, as data.
struct Remark {
  using Value = std::variant<double, std::string, std::vector<std::string>, Remark>;

  RemarkKind kind = RemarkKind::nothing;
  std::vector<Value> values;

  explicit operator bool() const { return kind != RemarkKind::nothing; }
  bool operator==(const Remark& other) const;
};

// The values are numbers, names, lists of names and other remarks.
template <class... Values>
Remark remark(RemarkKind kind, const Values&... values) {
  return {kind,
          {Remark::Value(static_cast<std::conditional_t<std::is_arithmetic_v<Values>, double, const Values&>>(
              values))...}};
}

}  // namespace coalesce
