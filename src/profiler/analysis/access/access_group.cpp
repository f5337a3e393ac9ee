#include "analysis/access/access_group.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "analysis/access/lane_pattern.hpp"
#include "analysis/access/structs.hpp"

namespace coalesce {
namespace {

constexpr std::uint64_t most_rounds = 256;

std::uint64_t modulo(std::int64_t value, std::uint64_t size) {
  const auto divisor = static_cast<std::int64_t>(size);
  return static_cast<std::uint64_t>((value % divisor + divisor) % divisor);
}

// How far `other` is from `lead`, if that is the same for every lane and round that they share.
std::optional<std::int64_t> constant_distance(const Instruction& lead, const Instruction& other,
                                              std::uint64_t limit) {
  std::optional<std::int64_t> found;
  for (const WarpRequest& first : lead.requests) {
    for (const WarpRequest& second : other.requests) {
      if (first.warp != second.warp || first.occurrence != second.occurrence) continue;
      for (std::uint32_t both = first.active & second.active; both != 0; both &= both - 1) {
        const int lane = std::countr_zero(both);
        const std::int64_t apart = bytes_between(first.addresses[lane], second.addresses[lane]);
        if (found.value_or(apart) != apart || apart >= static_cast<std::int64_t>(limit) ||
            apart <= -static_cast<std::int64_t>(limit)) {
          return std::nullopt;
        }
        found = apart;
      }
    }
  }
  return found;
}

// How far an instruction moves from one round of its loop to the next; 0 if it is in none.
std::int64_t step_per_round(const Instruction& instruction) {
  const auto& requests = instruction.requests;
  for (std::size_t i = 1; i < requests.size(); ++i) {
    const std::uint32_t both = requests[i - 1].active & requests[i].active;
    if (requests[i].warp != requests[i - 1].warp || both == 0) continue;
    const int lane = std::countr_zero(both);
    return bytes_between(requests[i - 1].addresses[lane], requests[i].addresses[lane]);
  }
  return 0;
}

struct Forming {
  AccessGroup group;
  std::vector<std::int64_t> offsets;  // of each instruction in the element
};

// A group of this instruction alone.
Forming begin_group(const Types& types, const Pointee& pointee, const Instruction& instruction) {
  Forming forming{{.kind = instruction.kind, .pointee = pointee, .instructions = {&instruction}}};
  AccessGroup& group = forming.group;
  const std::int64_t into_array =
      !pointee.is_located() ? 0 : bytes_between(pointee.start, first_address(instruction.requests.front()));
  if (pointee.type && pointee.kind == Pointee::Kind::structure) {
    const std::uint64_t offset = modulo(into_array, types[*pointee.type].size);
    const std::uint64_t lane_step = common_step(instruction, false);
    // Lanes may share a struct, each taking one of its members.
    for (const Subobject& object : objects_at(types, *pointee.type, offset)) {
      const std::uint64_t size = types[object.type].size;
      if (lane_step % size != 0 || offset - object.offset + instruction.width > size) continue;
      group.element_type = object;
      group.element_bytes = size;
      forming.offsets = {bytes_between(object.offset, offset)};
      return forming;
    }
    group.pointee.kind = Pointee::Kind::scalar;  // the kernel sees it as plain words
  }
  group.element_bytes = std::max<std::uint64_t>(common_step(instruction, true), instruction.width);
  if (pointee.well_known_size >= instruction.width && group.element_bytes % pointee.well_known_size == 0) {
    group.element_bytes = pointee.well_known_size;
  }
  forming.offsets = {static_cast<std::int64_t>(modulo(into_array, group.element_bytes))};
  return forming;
}

bool try_to_join(Forming& into, const Forming& single) {
  const AccessGroup& other = single.group;
  if (into.group.kind != other.kind || into.group.pointee.pointer != other.pointee.pointer ||
      into.group.pointee.start != other.pointee.start || into.group.element_bytes != other.element_bytes) {
    return false;
  }
  const Instruction& instruction = *other.instructions.front();
  const auto apart = constant_distance(*into.group.instructions.front(), instruction, other.element_bytes);
  if (!apart) return false;
  const std::int64_t offset = into.offsets.front() + *apart;
  // Without a pointer nothing tells where elements begin, so it is enough to fit in one.
  const auto [lowest, highest] = std::ranges::minmax(into.offsets);
  const bool fits =
      std::max(highest, offset) - std::min(lowest, offset) < static_cast<std::int64_t>(other.element_bytes);
  if (other.pointee.is_located() ? offset != single.offsets.front() : !fits) return false;
  into.group.instructions.push_back(&instruction);
  into.offsets.push_back(offset);
  return true;
}

void add_spans(AccessGroup& group, const Instruction& instruction, std::int64_t offset, std::uint64_t warps) {
  const std::int64_t step = step_per_round(instruction);
  const auto size = static_cast<std::int64_t>(group.element_bytes);
  std::uint64_t rounds = 1;
  if (step != 0 && step < size && step > -size) {
    group.loops_over_element = true;
    // Only the first rounds were kept; the count of requests tells how many follow.
    rounds = (instruction.traffic->requests + warps - 1) / warps;
    for (const WarpRequest& request : instruction.requests)
      rounds = std::max<std::uint64_t>(rounds, request.occurrence + 1ULL);
  }
  for (std::uint64_t round = 0; round < std::min(rounds, most_rounds) && offset >= 0 && offset < size;
       ++round, offset += step) {
    group.spans.push_back({static_cast<std::uint64_t>(offset), instruction.width});
  }
}

AccessGroup finish(Forming forming, std::uint64_t warps) {
  AccessGroup& group = forming.group;
  const std::int64_t origin = group.pointee.is_located() ? 0 : std::ranges::min(forming.offsets);
  for (std::size_t i = 0; i < group.instructions.size(); ++i) {
    group.traffic += *group.instructions[i]->traffic;
    group.widest_seen = std::max<std::uint64_t>(group.widest_seen, group.instructions[i]->width);
    add_spans(group, *group.instructions[i], forming.offsets[i] - origin, warps);
  }
  std::ranges::sort(group.spans);
  group.spans.erase(std::unique(group.spans.begin(), group.spans.end()), group.spans.end());
  group.round_step = step_per_round(*group.instructions.front());
  group.rounds =
      static_cast<double>(group.instructions.front()->traffic->requests) / static_cast<double>(warps);
  const auto& requests = group.instructions.front()->requests;
  if (group.spans.empty()) group.spans.push_back({0, group.instructions.front()->width});
  for (const WarpRequest& request : requests) {
    if (group.loops_over_element && request.occurrence != requests.front().occurrence) continue;
    group.elements.push_back(shifted(request, static_cast<std::uint64_t>(origin - forming.offsets.front())));
  }
  return std::move(group);
}

// The compiler drops the stores of fields that did not change, so a whole store can look like a partial one.
void mark_write_backs(const Types& types, std::vector<AccessGroup>& groups) {
  std::set<std::pair<std::uint64_t, std::uint64_t>> loaded_whole;
  for (AccessGroup& group : groups) {
    if (group.pointee.kind != Pointee::Kind::structure || group.element_bytes > largest_moved_struct)
      continue;
    const std::pair element(first_address(group.elements.front()), group.element_bytes);
    const bool is_whole = element_of(types, group).is_whole;
    if (group.kind == AccessKind::load && is_whole) loaded_whole.insert(element);
    group.is_written_back = group.kind == AccessKind::store && !is_whole && loaded_whole.contains(element);
  }
}

}  // namespace

bool AccessGroup::covers(Span bytes) const {
  constexpr std::uint64_t widest_span = 32;
  std::uint64_t reached = bytes.offset;
  auto span = std::ranges::lower_bound(spans, reached - std::min(reached, widest_span), {}, &Span::offset);
  for (; span != spans.end() && span->offset <= reached && reached < bytes.offset + bytes.width; ++span)
    reached = std::max(reached, span->offset + span->width);
  return reached >= bytes.offset + bytes.width;
}

double active_share(const AccessGroup& group) {
  double lanes = 0;
  for (const WarpRequest& request : group.elements) lanes += std::popcount(request.active);
  return lanes / static_cast<double>(warp_size * group.elements.size());
}

std::uint64_t bytes_of(const std::vector<Span>& spans) {
  std::uint64_t bytes = 0;
  for (const Span& span : spans) bytes += span.width;
  return bytes;
}

bool lanes_are_consecutive(const AccessGroup& group) {
  return std::ranges::all_of(group.elements, [&](const WarpRequest& request) {
    const unsigned first = std::countr_zero(request.active);
    for (unsigned lane = first; lane < warp_size; ++lane) {
      if (request.is_active(lane) &&
          request.addresses[lane] != request.addresses[first] + (lane - first) * group.element_bytes)
        return false;
    }
    return true;
  });
}

WarpRequest shifted(WarpRequest request, std::uint64_t offset) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane)) request.addresses[lane] += offset;
  }
  return request;
}

std::vector<AccessGroup> group_accesses(const Recording& recording, const Kernel& kernel,
                                        const AccessProfile& profile) {
  const Types& types = recording.types;
  const PointeeFinder pointees(recording, kernel, profile.launch);
  std::vector<Forming> forming;
  for (const Instruction& instruction : profile.global()) {
    if (!instruction.traffic || instruction.traffic->sectors == 0 || instruction.requests.empty() ||
        instruction.width == 0)
      continue;
    const Pointee pointee = pointees.find(instruction);
    Forming single = begin_group(types, pointee, instruction);
    // The parts of a struct move close together, and looking further back would take quadratic time.
    const auto recent = forming.rbegin() + std::min<std::ptrdiff_t>(std::ssize(forming), 128);
    if (std::none_of(forming.rbegin(), recent, [&](Forming& into) { return try_to_join(into, single); })) {
      forming.push_back(std::move(single));
    }
  }
  std::vector<AccessGroup> groups;
  groups.reserve(forming.size());
  for (Forming& each : forming)
    groups.push_back(finish(std::move(each), std::max<std::uint64_t>(profile.counted_warps, 1)));
  std::map<std::string, std::uint64_t> widest;
  for (const AccessGroup& group : groups)
    widest[group.pointee.name] = std::max(widest[group.pointee.name], group.widest_seen);
  mark_write_backs(types, groups);
  const Device device = profile.launch.device < recording.devices.size()
                            ? recording.devices[profile.launch.device]
                            : Device{.architecture = profile.architecture};
  // Code that was compiled from older PTX keeps that PTX's accesses on a newer GPU.
  const std::uint32_t ptx = profile.engine == Engine::model
                                ? profile.architecture
                                : profile.launch.resources.value_or(LaunchResources{}).ptx_architecture;
  const std::uint32_t architecture = ptx == 0 ? device.architecture : std::min(ptx, device.architecture);
  for (AccessGroup& group : groups) {
    group.widest_access = common::traits_of(architecture).widest_access;
    group.multiprocessors = device.multiprocessors;
    if (!group.pointee.name.empty()) group.widest_seen = widest[group.pointee.name];
    if (group.element_type)
      group.widest_seen = std::max(
          group.widest_seen,
          std::min<std::uint64_t>(types[group.element_type->type].alignment, common::portable_widest_access));
  }
  return groups;
}

}  // namespace coalesce
