#include <algorithm>

#include "analysis/access/repeats.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/waits.hpp"
#include "analysis/results/figures.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

// Every kernel with one float a thread gains a little, which is no fault of its own.
constexpr double least_narrow_speed_up = 1.2;
constexpr double least_saved_in_launch = 1e-6;  // seconds

bool is_narrow(const AccessGroup& group) {
  constexpr double least_active_share = 0.75;
  const std::uint64_t size = group.element_bytes;
  const bool moves_one_word = group.spans.size() == 1 && group.spans.front().width == size;
  const bool fills_warps =
      static_cast<double>(group.traffic.bytes) >=
      least_active_share * static_cast<double>(group.traffic.requests * warp_size * size);
  return group.kind != AccessKind::atomic && moves_one_word && 2 * size <= common::portable_widest_access &&
         fills_warps && lanes_are_consecutive(group);
}

// A thread that passes over its own elements again shares them with no other. Nor does a row of weights that
// stays in L1 keep threads from taking more.
double bytes_loaded_first(const Evidence& evidence) {
  std::set<std::pair<std::uint64_t, std::uint64_t>> starts;
  double bytes = 0;
  for (const AccessGroup& group : evidence.groups) {
    if (group.kind != AccessKind::load || bytes_kept_in_l1(group)) continue;
    for (const Instruction* load : group.instructions) {
      if (starts.emplace(load->requests.front().warp, first_address(load->requests.front())).second)
        bytes += static_cast<double>(load->traffic->bytes);
    }
  }
  return bytes * scale_to_launch(evidence.profile).value_or(1);
}

// A thread can take more elements only where it shares none with others. A reduction at the end of a pass
// is no obstacle.
bool streams_through_arrays(const Evidence& evidence, double narrow_bytes) {
  constexpr double most_reads_of_a_byte = 1.5;
  constexpr double least_narrow_share = 0.8;
  constexpr double most_reducing_share = 0.25;  // of the global requests
  const OtherDemand other = other_demand_of(evidence.profile);
  double bytes = 0;
  for (const AccessGroup& group : evidence.groups) bytes += static_cast<double>(group.traffic.bytes);
  const auto& footprint = evidence.profile.footprint;
  const bool rereads = footprint && bytes_loaded_first(evidence) >
                                        most_reads_of_a_byte * static_cast<double>(footprint->read_bytes);
  return narrow_bytes >= least_narrow_share * bytes && !rereads && other.local_sectors() == 0 &&
         other.wavefronts + other.atomic_updates <= most_reducing_share * other.global_requests;
}

// One block has too few threads to spare. Lanes that pass values to their neighbours each need their own
// element.
bool needs_its_threads(const Evidence& evidence, const std::vector<const AccessGroup*>& narrow) {
  if (evidence.profile.launch.grid.value_or(Dim3{2}).volume() == 1) return true;
  const auto passes_on = [&](const AccessGroup* group) {
    return group->kind == AccessKind::store && group->rounds < 2 &&
           source_mentions(evidence, *group, {"__shfl_up_sync", "__shfl_down_sync", "__shfl_sync"});
  };
  return std::ranges::any_of(narrow, passes_on);
}

// Where two arguments point to one array, its addresses name only one of them.
void add_aliases(const Evidence& evidence, const std::vector<const AccessGroup*>& groups,
                 std::vector<std::string>& arrays) {
  for (const AccessGroup* group : groups) {
    for (const PointerArgument& pointer : evidence.profile.launch.pointers) {
      if (group->pointee.pointer == nullptr || pointer.address != group->pointee.pointer->address ||
          &pointer == group->pointee.pointer)
        continue;
      const AccessFacts facts =
          read_access(evidence.recording.source_lines, *group->instructions.front(), pointer.parameter, "");
      if (!facts.index.empty()) add_unique(arrays, facts.array);
    }
  }
}

}  // namespace

// The lanes lie side by side, but each moves so little that the memory waits for requests.
std::vector<Finding> narrow_access(const Evidence& evidence) {
  std::vector<const AccessGroup*> narrow;
  double bytes = 0, requests = 0, from_tables = 0;
  for (const AccessGroup& group : evidence.groups) {
    if (!is_narrow(group)) continue;
    requests += static_cast<double>(group.traffic.requests);
    narrow.push_back(&group);
    bytes += static_cast<double>(group.traffic.bytes);
    if (group.rounds > 1 && bytes_kept_in_l1(group)) from_tables += static_cast<double>(group.traffic.bytes);
  }
  // A loop over a table in L1 does not wait for memory.
  constexpr double most_from_tables = 0.6;
  if (from_tables > most_from_tables * bytes) return {};
  // Where most warps make no access, the grid is at fault.
  if (2 * requests < warps_counted_in(evidence.profile) || !streams_through_arrays(evidence, bytes))
    return {};
  // A sum that lives in memory is moved too often, not in too small pieces.
  const auto is_narrow_one = [&](const AccessGroup* group) { return std::ranges::count(narrow, group) > 0; };
  if (std::ranges::any_of(repeated_groups(evidence), is_narrow_one) || needs_its_threads(evidence, narrow))
    return {};
  const AccessGroup& narrowest = *std::ranges::min(narrow, {}, &AccessGroup::element_bytes);
  const std::uint64_t widest = std::ranges::max(narrow, {}, &AccessGroup::element_bytes)->element_bytes;
  const std::uint64_t size = narrowest.element_bytes;
  const common::MorePerThread fix{
      {},
      size,
      common::portable_widest_access / widest,
      is_element_wise(evidence, narrow) && other_demand_of(evidence.profile).wavefronts == 0};

  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  launch.apply_fix_to({narrow.begin(), narrow.end()});
  std::vector<Part> parts;
  for (const AccessGroup* group : narrow) {
    launch.other_after.global_requests -=
        static_cast<double>(group->traffic.requests) * (1 - 1 / static_cast<double>(fix.count));
    for (const Instruction* instruction : group->instructions) {
      const double filled = static_cast<double>(instruction->traffic->bytes) / sector_bytes;
      parts.push_back({instruction, static_cast<double>(instruction->traffic->sectors), filled, filled});
    }
  }
  const Gain gain = predict_gain(launch);
  if (!is_clear_gain(evidence, gain, least_narrow_speed_up, least_saving(evidence, least_saved_in_launch)))
    return {};
  // The instructions that it would save are only a guess, so a gain that rests on those has to be larger.
  constexpr double least_speed_up_of_arithmetic = 1.3;
  if (gain.speed_up < least_speed_up_of_arithmetic &&
      limit_of({evidence}).kind == RemarkKind::arithmetic_bound)
    return {};

  Finding finding = finding_at(evidence, parts,
                               remark(size == 1 ? RemarkKind::one_byte_a_lane : RemarkKind::few_bytes_a_lane,
                                      size, pointee_of(narrowest)),
                               fix);
  if (narrowest.pointee.pointer != nullptr) finding.parameter = narrowest.pointee.pointer->parameter;
  add_aliases(evidence, narrow, finding.advice.places.arrays);
  finding.picture = picture_of({narrowest.elements, narrowest.spans}, narrowest.traffic);
  finding.picture_after = picture_of(launch.fix.replay(evidence, narrowest).parts.front());
  finding.advice.after =
      remark(RemarkKind::more_bytes_a_request, warp_size * size, warp_size * size * fix.count);
  finding.advice.count = count_change(evidence, "requests", launch.other_before.global_requests,
                                      launch.other_after.global_requests);
  finding.advice.gain = gain;
  return {finding};
}

}  // namespace coalesce
