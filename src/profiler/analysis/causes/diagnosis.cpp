#include "analysis/causes/diagnosis.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "analysis/access/plans.hpp"
#include "analysis/access/thread_plans.hpp"
#include "analysis/access/warp_cooperation.hpp"
#include "analysis/results/figures.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/collections.hpp"

namespace coalesce {

namespace {

// Behind a lambda or a container the type may be unknown, and then the source tells scalars from structs.
bool holds_structs(const Evidence& launch, const AccessGroup& group, const AccessFacts& source) {
  const Types& types = launch.recording.types;
  if (walks_array_member(types, group)) return false;
  if (group.pointee.kind != Pointee::Kind::unknown) return is_struct(types, group);
  if (source.takes_field) return group.element_bytes <= largest_moved_struct;
  // Only a struct lets one subscript, outside any loop, make several accesses.
  const auto is_on_same_line = [&](const Instruction* other) {
    return other->source == group.instructions.front()->source;
  };
  return source.is_only_subscript && !source.has_loop && !source.picks_row &&
         std::ranges::all_of(group.instructions, is_on_same_line) && is_struct(types, group);
}

// Whether every sampled warp is as far into the one array as into the other, but for a fixed offset.
bool keep_step(const AccessGroup& first, const AccessGroup& second) {
  const auto element = [](const AccessGroup& group, const WarpRequest& request) {
    return first_address(request) / group.element_bytes;
  };
  std::set<std::uint64_t> offsets;
  for (const WarpRequest& one : first.elements) {
    for (const WarpRequest& other : second.elements) {
      if (one.warp == other.warp && one.occurrence == other.occurrence && one.active == other.active)
        offsets.insert(element(first, one) - element(second, other));
    }
  }
  return offsets.size() <= 1;
}

// In a loop it steps over the whole grid. Outside one, it is at the same index as `first`.
bool moves_with_grid(const Launch& launch, const AccessGroup& group, const AccessGroup& first) {
  const auto step = static_cast<std::uint64_t>(group.round_step);
  if (step != 0) return step % (threads_of(launch) * group.element_bytes) == 0;
  return group.rounds <= 1 && (first.round_step != 0 || keep_step(first, group));
}

// It fills at most a quarter of the GPU.
bool is_small_looping_grid(const Evidence& evidence) {
  constexpr std::uint64_t threads_a_multiprocessor = 512;
  constexpr double fewest_rounds = 4;
  const Launch& launch = evidence.profile.launch;
  const std::vector<Device>& devices = evidence.recording.devices;
  if (!launch.grid || launch.device >= devices.size()) return false;
  const auto loops = [](const AccessGroup& group) { return group.rounds >= fewest_rounds; };
  return threads_of(launch) <= threads_a_multiprocessor * devices[launch.device].multiprocessors &&
         std::ranges::any_of(evidence.groups, loops);
}

// An outer loop may start the row's loop many times, and then loads its bounds as often.
double rows_of_a_thread(const GroupEvidence& evidence) {
  const auto& loop = evidence.source.row_loop;
  const SourceLines& source = evidence.launch.recording.source_lines;
  if (!loop || !source.contains(loop->source)) return 1;
  const Words header = words_in(source.at(loop->source));
  const auto sets_bound = [&](std::string_view name, std::string_view next) {
    return next == "=" && name != loop->name && is_name(name) && has_word(header, name);
  };
  std::optional<double> rows;
  for (const AccessGroup& group : evidence.launch.groups) {
    const auto line = user_line(group.instructions.front()->source);
    if (&group == &evidence.group || group.kind != AccessKind::load || !line || !source.contains(*line) ||
        line->file != loop->source.file || line->line > loop->source.line ||
        facts_of(evidence.launch, group).row_loop == loop)
      continue;
    const Words words = words_in(source.at(*line));
    const bool is_in_header = *line == loop->source && header.back() != ";";
    if (is_in_header || std::ranges::adjacent_find(words, sets_bound) != words.end())
      rows = std::min(rows.value_or(group.rounds), group.rounds);
  }
  return std::max(rows.value_or(1), 1.0);
}

}  // namespace

std::uint64_t threads_of(const Launch& launch) {
  return launch.grid.value_or(Dim3{}).volume() * launch.block.volume();
}

double warps_counted_in(const AccessProfile& profile) {
  return static_cast<double>(std::max<std::uint64_t>(profile.counted_warps, 1));
}

bool is_element_wise(const Evidence& launch, const std::vector<const AccessGroup*>& groups) {
  std::set<std::string> indices;
  std::map<std::pair<std::uint64_t, AccessKind>, double> requests;
  for (const AccessGroup* group : groups) {
    if (group->kind == AccessKind::atomic || !lanes_are_consecutive(*group) ||
        !moves_with_grid(launch.profile.launch, *group, *groups.front()))
      return false;
    indices.insert(facts_of(launch, *group).index);
    double& rounds = requests[{group->pointee.start, group->kind}];
    // An unrolled loop has several groups on one array. Without a pointer, each may be on another.
    rounds = group->pointee.is_located() ? rounds + group->rounds : std::max(rounds, group->rounds);
  }
  indices.erase("");
  // All threads may walk down the rows together, each in a column of its own.
  const KernelFacts& kernel = launch.facts;
  const auto steps = [](const AccessGroup* group) { return group->round_step != 0; };
  if (kernel.names_threads && !kernel.strides_by_grid && std::ranges::any_of(groups, steps)) return false;
  if (requests.empty() || indices.size() > 1) return false;
  // A loop that adds many elements up to one takes more of some arrays than of others.
  const auto [fewest, most] = std::ranges::minmax(requests | std::views::values);
  constexpr double most_imbalance = 1.5;
  return most < most_imbalance * fewest;
}

AccessFacts facts_of(const Evidence& launch, const AccessGroup& group) {
  const PointerArgument* pointer = group.pointee.pointer;
  return read_access(launch.recording.source_lines, *group.instructions.front(),
                     pointer != nullptr ? std::optional(pointer->parameter) : std::nullopt,
                     group.pointee.variable);
}

std::vector<NamedLine> thread_indices_in(const Evidence& launch) {
  std::vector<NamedLine> indices;
  std::set<std::pair<std::vector<SourceLocation>, const PointerArgument*>> read;
  for (const AccessGroup& group : launch.groups) {
    if (!read.emplace(group.instructions.front()->source, group.pointee.pointer).second) continue;
    for (const NamedLine& index : facts_of(launch, group).thread_indices) add_unique(indices, index);
  }
  // The accesses may be in a helper, or behind a loop's counter.
  for (const AccessGroup& group : launch.groups) {
    const std::vector<SourceLocation>& chain = group.instructions.front()->source;
    if (indices.empty() && !chain.empty())
      indices = FunctionText(launch.recording.source_lines, chain.back()).thread_indices();
  }
  return indices;
}

GroupEvidence::GroupEvidence(const Evidence& whole, const AccessGroup& wasteful)
    : launch(whole), types(whole.recording.types), group(wasteful) {
  const Instruction& first = *group.instructions.front();
  source = facts_of(launch, group);
  of_structs = holds_structs(launch, group, source);
  if (!of_structs) lanes = classify_lanes(first.requests, first.width);
  // With debug information, an array inside a struct may hold structs worth aligning.
  if (!of_structs && (!group.element_type || group.spans.size() <= 1 || walks_array_member(types, group)))
    return;

  LanePattern elements = classify_lanes(group.elements, group.element_bytes);
  if (has_irregular_steps(group.elements, group.element_bytes)) elements.shape = LaneShape::irregular;
  if (of_structs) lanes = elements;
  const double sectors = replay({group.elements, group.spans}, group.kind).sectors;
  std::size_t fewest_spans = 0;
  for (const StructUse& use : structs_worth_widening(types, group)) {
    const PlanAfter after = realigned(on_struct(*this, use), false, types, group);
    // The innermost of equals.
    if (after.parts.empty() || (widened && after.parts[0].spans.size() > fewest_spans) ||
        replay(after.parts[0], group.kind).sectors >= sectors)
      continue;
    widened = use;
    fewest_spans = after.parts[0].spans.size();
  }
  const StructUse element = element_of(types, group);
  const bool is_dense = elements.shape == LaneShape::dense || elements.shape == LaneShape::shifted;
  if (is_dense && (!element.is_whole || group.spans.size() > 1)) packed = element;
}

Remark subject_of(const Types& types, const StructUse& use) {
  if (use.object)
    return remark(RemarkKind::known_struct, use.name.empty() ? "struct" : use.name, use.size,
                  types[use.object->type].alignment);
  return use.name.empty() ? remark(RemarkKind::unknown_element, use.size)
                          : remark(RemarkKind::named_element, use.name, use.size);
}

Remark pieces_of(const StructUse& use) {
  const auto [narrowest, widest] = std::ranges::minmax(use.pieces, {}, &Span::width);
  const RemarkKind kind = widest.width == 1                 ? RemarkKind::byte_pieces
                          : narrowest.width == widest.width ? RemarkKind::equal_pieces
                                                            : RemarkKind::unequal_pieces;
  return remark(kind, use.pieces.size(), narrowest.width, widest.width);
}

Remark pointee_of(const AccessGroup& group) {
  return group.pointee.name.empty() ? Remark{} : remark(RemarkKind::through_type, group.pointee.name);
}

common::SourceLine line_of(const std::optional<SourceLocation>& location) {
  return location ? common::SourceLine{location->file, location->line} : common::SourceLine{};
}

common::OnStruct on_struct(const GroupEvidence& evidence, const StructUse& use) {
  const auto definition = use.object ? evidence.types[use.object->type].definition : std::nullopt;
  return {{.size = use.size}, use.name, line_of(definition), use.best_alignment};
}

common::Align aligned(const GroupEvidence& evidence, const StructUse& use) {
  common::Align fix{{on_struct(evidence, use)}};
  fix.wraps_type = fix.type.find('<') != std::string::npos || is_library_type(fix.type, fix.definition.file);
  return fix;
}

common::SplitFields fields_split(const GroupEvidence& evidence, const StructUse& use) {
  common::SplitFields fix{on_struct(evidence, use)};
  if (use.object) fix.fields = field_names(evidence.types, use.object->type);
  return fix;
}

bool scatters_a_permutation(const GroupEvidence& evidence) {
  constexpr double most_error = 0.2;  // of a footprint
  const Evidence& launch = evidence.launch;
  const AccessGroup& group = evidence.group;
  if (group.kind != AccessKind::store || !launch.origin.library.empty() ||
      !has_irregular_steps(group.elements, group.element_bytes))
    return false;
  double stored = 0;
  for (const AccessGroup& other : launch.groups) {
    const bool fits = other.kind == AccessKind::store
                          ? other.waste() > 0
                          : other.kind == AccessKind::load && lanes_are_consecutive(other);
    if (!fits) return false;
    if (other.kind == AccessKind::store) stored += static_cast<double>(other.traffic.bytes);
  }
  stored *= scale_to_launch(launch.profile).value_or(1);
  const auto fills = [&](std::uint64_t bytes) {
    return std::abs(stored - static_cast<double>(bytes)) <= most_error * stored;
  };
  // A sample of the blocks cannot tell that the others fill its sectors, but the array's size can.
  return std::ranges::count(launch.groups, AccessKind::load, &AccessGroup::kind) > 0 &&
         (fills(launch.profile.footprint.value_or(Footprint{}).written_bytes) ||
          fills(group.instructions.front()->allocation.value_or(Allocation{}).bytes));
}

bool is_split_by_block(const GroupEvidence& evidence) {
  const std::uint64_t width = evidence.launch.profile.launch.block.x;
  const AccessGroup& group = evidence.group;
  return evidence.launch.origin.library.empty() && group.steps && width % warp_size != 0 &&
         std::cmp_equal(group.steps->x, group.element_bytes) &&
         width * group.element_bytes % sector_bytes != 0;
}

bool suits_a_warp_per_row(const GroupEvidence& evidence) {
  const Evidence& launch = evidence.launch;
  AccessGroup row = evidence.group;
  row.rounds /= rows_of_a_thread(evidence);
  const bool is_ragged = evidence.lanes.shape == LaneShape::irregular && walks_ragged_row(row);
  if (!launch.origin.library.empty() || !(is_ragged || walks_long_row(row)) || evidence.source.is_carried)
    return false;
  // The barriers of a single block order all of its threads, and those of many blocks would not.
  if (launch.profile.launch.grid.value_or(Dim3{2}).volume() == 1 && launch.facts.threads_cooperate)
    return false;
  std::set<std::vector<SourceLocation>> lines;
  for (const AccessGroup& group : launch.groups) {
    if (group.kind == AccessKind::store && lines.insert(group.instructions.front()->source).second &&
        facts_of(launch, group).is_carried)
      return false;
  }
  return !works_on_local_arrays(launch);
}

bool works_on_local_arrays(const Evidence& launch) {
  const auto sectors = [](const std::vector<Instruction>& instructions) {
    std::uint64_t sum = 0;
    for (const Instruction& instruction : instructions)
      sum += instruction.traffic.value_or(Traffic{}).sectors;
    return sum;
  };
  return sectors(launch.profile.instructions[MemorySpace::local]) >= sectors(launch.profile.global());
}

Fix moved_together(const GroupEvidence& evidence, const StructUse& use) {
  const Evidence& launch = evidence.launch;
  const bool cooperates = warp_cooperates(launch.profile.launch, evidence.group);
  const bool suits_shuffles = cooperates && use.size % 4 == 0 && !is_small_looping_grid(launch);
  std::vector<const AccessGroup*> groups;
  groups.reserve(launch.groups.size());
  for (const AccessGroup& group : launch.groups) groups.push_back(&group);
  if (!suits_shuffles && is_element_wise(launch, groups))
    return common::ElementLoop{on_struct(evidence, use)};
  if (cooperates) return common::WarpAccess{on_struct(evidence, use)};
  return fields_split(evidence, use);
}

std::optional<Fix> beyond_widening(const GroupEvidence& evidence) {
  const StructUse element = element_of(evidence.types, evidence.group);
  const bool stays_in_pieces = element.size > evidence.widened->best_alignment;
  if (!element.is_whole || !stays_in_pieces || element.size > largest_moved_struct) return std::nullopt;
  const bool lanes_can_share = lanes_are_consecutive(evidence.group) ||
                               warp_cooperates(evidence.launch.profile.launch, evidence.group);
  return lanes_can_share ? std::optional(moved_together(evidence, element)) : std::nullopt;
}

}  // namespace coalesce
