#include "recording/validate.hpp"

#include <algorithm>

#include "recording/demangle.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

// docs/recording-format.md states these.
constexpr std::uint64_t largest_count = 1ULL << 56U;
constexpr std::uint64_t largest_type = 1ULL << 40U;
constexpr std::uint64_t most_padding = 1ULL << 20U;
constexpr std::uint64_t most_members = 1ULL << 20U;
constexpr std::uint64_t deepest_type = 256;
constexpr std::uint32_t widest_lane_access = 1024;
constexpr std::size_t most_kept_requests = 4096;
constexpr std::size_t most_code_blocks = 1U << 14U;

void require(bool holds, const char* otherwise) {
  if (!holds) throw InputError(otherwise);
}

// What it takes to walk a type, members of members included.
struct TypeExtent {
  std::uint64_t depth = 1;
  std::uint64_t members = 1;
  bool holds_data = false;
};

TypeExtent check_type(const std::vector<Type>& types, const std::vector<TypeExtent>& earlier) {
  const Type& type = types[earlier.size()];
  require(type.size <= largest_type, "its size is beyond the limit");
  require(type.alignment > 0 && type.alignment <= most_padding, "its alignment is zero or beyond the limit");
  const std::size_t limit = type.kind == TypeKind::pointer ? types.size() : earlier.size();
  require(!type.element || *type.element < limit, "its element's type is not in the table before it");
  TypeExtent extent{.holds_data = type.kind != TypeKind::structure};
  if (type.kind == TypeKind::array && type.element) {
    const std::uint64_t step = types[*type.element].size;
    require(step > 0 || type.size == 0, "it has a size, but its elements have none");
    extent = earlier[*type.element];
    ++extent.depth;
    if (!extent.holds_data && step > 0) extent.members *= std::min(type.size / step, most_members);
  }
  std::uint64_t filled = 0;
  for (const Field& field : type.fields) {
    require(field.type < earlier.size(), "a field's type is not in the table before it");
    require(field.offset <= largest_type, "a field's offset is beyond the limit");
    const TypeExtent& held = earlier[field.type];
    extent = {std::max(extent.depth, held.depth + 1), extent.members + held.members,
              extent.holds_data || held.holds_data};
    filled += types[field.type].size;
  }
  require(type.kind != TypeKind::structure || type.size <= filled + most_padding,
          "it is far larger than its fields");
  require(extent.depth <= deepest_type && extent.members <= most_members, "it nests beyond the limit");
  return extent;
}

void check_seconds(double seconds) {
  require(seconds >= 0 && seconds < 1e9, "a duration is negative or too long");
}

void check_launch(const Kernel& kernel, const Launch& launch) {
  require(!launch.group || *launch.group < kernel.groups.size(), "a sample names no group of launches");
  const auto is_within = [](const Dim3& size, std::uint64_t limit) {
    return size.x > 0 && size.y > 0 && size.z > 0 && std::uint64_t{size.x} * size.y <= limit / size.z;
  };
  require(is_within(launch.block, 1U << 16U), "a block is empty or too large");
  require(is_within(launch.grid.value_or(Dim3{}), 1ULL << 63U), "a grid is empty or too large");
}

void check_instruction(const Instruction& instruction, MemorySpace space) {
  require(instruction.requests.empty() || instruction.width <= widest_lane_access,
          "an access is wider than the limit");
  require(instruction.requests.size() <= most_kept_requests, "an access keeps more requests than the limit");
  for (const WarpRequest& request : instruction.requests)
    require(request.active != 0, "a request has no lane");
  if (!instruction.traffic) return;
  const Traffic& traffic = *instruction.traffic;
  require(std::max({traffic.sectors, traffic.requests, traffic.wavefronts, traffic.atomic_lanes}) <=
              largest_count,
          "a count is negative or too large");
  require(traffic.ideal_wavefronts <= traffic.wavefronts &&
              (traffic.ideal_wavefronts > 0) == (traffic.wavefronts > 0),
          "an access's wavefronts contradict each other");
  if (space == MemorySpace::shared) return;
  require(traffic.fewest_sectors <= traffic.sectors && traffic.bytes <= sector_bytes * traffic.sectors &&
              (traffic.bytes > 0) == (traffic.sectors > 0),
          "an access's bytes and sectors contradict each other");
}

void check_counted(const Counted& counted) {
  require(std::max({counted.requests, counted.sectors, counted.bytes / sector_bytes}) <= largest_count,
          "a count is negative or too large");
}

void check_kernel(const Recording& recording, const Kernel& kernel) {
  require(kernel.launches <= largest_count, "its launches are negative or too many");
  for (const TypeId id : kernel.parameters)
    require(id < recording.types.size(), "a parameter's type is not in the table");
  require(kernel.blocks.size() <= most_code_blocks &&
              std::ranges::adjacent_find(kernel.blocks, std::greater_equal(), &CodeBlock::offset) ==
                  kernel.blocks.end(),
          "its blocks of code are too many or out of order");
  for (const LaunchGroup& group : kernel.groups) {
    require(group.launches <= largest_count, "its launches are negative or too many");
    check_seconds(group.seconds);
  }
  for (const CounterSample& sample : kernel.counters) {
    check_launch(kernel, sample.launch);
    require(sample.launch.device < recording.devices.size(), "a sample names no device");
    check_seconds(sample.seconds);
    std::ranges::for_each(sample.global, check_counted);
    check_counted(sample.async_load);
  }
  for (const AccessProfile& profile : kernel.profiles) {
    check_launch(kernel, profile.launch);
    for (const ModuleVariable& variable : profile.launch.variables)
      require(!variable.type || *variable.type < recording.types.size(),
              "a variable's type is not in the table");
    check_seconds(profile.patched_seconds);
    if (profile.native) check_seconds(profile.native->seconds);
    require(!profile.native || profile.launch.device < recording.devices.size(), "a sample names no device");
    require(profile.engine == Engine::addresses || profile.engine == Engine::model,
            "a profile is from neither the address engine nor the model");
    for (const MemorySpace space : all_spaces) {
      for (const Instruction& instruction : profile.instructions[space])
        check_instruction(instruction, space);
    }
  }
}

}  // namespace

void validate(const Recording& recording) {
  check_seconds(recording.unselected_seconds);
  std::vector<TypeExtent> extents;
  for (const Type& type : recording.types) {
    try {
      extents.push_back(check_type(recording.types, extents));
    } catch (const InputError& error) {
      throw InputError("type " + type.name + ": " + error.what());
    }
  }
  for (const Kernel& kernel : recording.kernels) {
    try {
      check_kernel(recording, kernel);
    } catch (const InputError& error) {
      throw InputError("kernel " + demangle(kernel.symbol) + ": " + error.what());
    }
  }
}

}  // namespace coalesce
