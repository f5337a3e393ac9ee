#include <algorithm>

#include "model/evaluate/address_map.hpp"
#include "model/evaluate/arithmetic.hpp"
#include "model/evaluate/frame.hpp"

namespace coalesce::model {
namespace {

using namespace address_map;
using ptx::Opcode;
using ptx::Space;

void advance(Value& address, std::uint64_t bytes) {
  for (auto& lane : address.lanes) lane += bytes;
}

std::uint64_t window_of(Space space) {
  switch (space) {
    case Space::shared: return shared_window;
    case Space::constant: return constant_window;
    case Space::parameter: return parameter_window;
    default: return local_window;
  }
}

// Lanes with an unknown address count, unless it can only be an offset from memory that is not global.
LaneMask lanes_in_global(const Value& address, LaneMask active) {
  const std::uint64_t elsewhere = base::own_memory | base::on_chip;
  if ((address.bases & elsewhere) == 0) return active;
  if (address.is_exact(active))
    return active & lanes_where([&](unsigned i) { return is_global(address.lanes[i]); });
  return (address.bases & base::global) != 0 ? active : 0;
}

bool reads_reduction_table(const Evaluation& evaluation, std::uint64_t address) {
  return std::ranges::any_of(evaluation.global_variables, [&](const auto& variable) {
    return address - variable.second < allocation_bytes && variable.first.starts_with(angle_table_prefix);
  });
}

// Any offset that the model holds is small beside a window.
bool points_into(Space space, const Value& address, LaneMask active) {
  return is_in(window_of(space), address.lanes[first_lane(active)] + parameter_bytes / 2);
}

// All dynamic arrays, which have no size, start at one address.
std::uint64_t place_shared_array(const ptx::Variable& variable, Evaluation& evaluation) {
  auto& placed = evaluation.shared_arrays;
  const Allocation next{(placed.size() + 1) * shared_array_bytes, variable.bytes};
  return placed.emplace(variable.bytes == 0 ? "" : variable.name, next).first->second.base;
}

}  // namespace

// Shared and constant variables get offsets, as on the GPU, where they may be held in 32 bits.
void Frame::place_variables() {
  const auto& variables = routine_.function.variables;
  stack_end_ = stack_begin_;
  for (std::size_t i = addresses_.size(); i < variables.size(); ++i) {
    const Space space = variables[i].space;
    if (space == Space::local || space == Space::parameter) {
      addresses_.push_back((space == Space::local ? local_window : call_window) + stack_end_);
      stack_end_ += (std::min<std::uint64_t>(variables[i].bytes, 1U << 24U) + 255) / 256 * 256;
    } else {
      addresses_.push_back(0);
    }
  }
}

Value Frame::address_of_variable(const ptx::Operand& operand) {
  const ptx::Variable& variable = routine_.function.variables[operand.index];
  if (variable.space == Space::shared || variable.space == Space::constant) {
    Value offset = same_in_all_lanes({Origin::unevaluated});
    offset.bases = base::on_chip;
    if (variable.space == Space::shared && routine_.space == MemorySpace::shared) {
      offset.lanes.fill(place_shared_array(variable, evaluation_) + operand.value);
      offset.step_bits = std::countr_zero(variable.alignment | shared_array_bytes);
      offset.origin = {};
    }
    return offset;
  }
  std::uint64_t start = addresses_[operand.index];
  if (variable.space == Space::global) {
    auto& placed = evaluation_.global_variables;
    start = placed.emplace(variable.name, first_variable + placed.size() * allocation_bytes).first->second;
  }
  Value address = exactly(start + operand.value);
  address.bases = variable.space == Space::global ? base::global : base::own_memory;
  return address;
}

Value Frame::convert_address(const ptx::Instruction& instruction, Value address) {
  if (instruction.space == Space::global) evaluation_.arguments.note_converted(address);
  if (instruction.space != Space::shared && instruction.space != Space::constant) return address;
  advance(address,
          instruction.has(ptx::flag::to) ? 0 - window_of(instruction.space) : window_of(instruction.space));
  address.bases = base::on_chip;
  return address;
}

Value Frame::test_space(const ptx::Instruction& instruction, const Value& address) const {
  evaluation_.arguments.note_used_as_address(address);
  if (!std::has_single_bit(address.bases) || address.bases == base::loaded ||
      address.bases < base::own_memory || (address.unknown & path_.lanes) != 0) {
    return opaque_result({&address}, 1, path_.lanes);
  }
  if (instruction.space == Space::global) return exactly(truth(address.bases == base::global));
  return exactly(truth(points_into(instruction.space, address, path_.lanes)));
}

void Frame::access_own_memory(const ptx::Instruction& instruction, Value address) {
  const LaneMask active = path_.lanes;
  const unsigned bytes = instruction.element_bytes();
  if (instruction.opcode == Opcode::store) {
    for (std::size_t i = 1; i <= instruction.vector && i < instruction.inputs.size();
         ++i, advance(address, bytes)) {
      path_.memory.store(address, bytes, read(instruction.inputs[i], scratch_[1]), active);
    }
  } else if (instruction.opcode == Opcode::load) {
    const bool is_argument = is_in(parameter_window, address.lanes[first_lane(active)]);
    for (const ptx::Operand& output : instruction.outputs) {
      if (matters(output)) {
        write(output, is_argument ? evaluation_.arguments.load(address, instruction.type, active)
                                  : path_.memory.load(address, instruction.type, active));
      }
      advance(address, bytes);
    }
  } else {
    path_.memory.forget(local_window, call_window);
    write_all(instruction, wholly_unknown({Origin::unevaluated}));
  }
}

void Frame::record(std::uint32_t step, const Value& address, LaneMask lanes) {
  const ptx::Instruction& instruction = routine_.function.instructions[step];
  std::optional<Doubt> unsure = doubt();
  if (instruction.opcode == Opcode::async_copy && instruction.inputs.size() > 3) {
    // A last operand lets lanes read nothing: a size of 0, or a predicate that is set.
    const Value& last = read(instruction.inputs[3], scratch_[1]);
    const bool is_predicate = instruction.inputs[3].is_predicate;
    if (last.is_exact(lanes & ~last.presumed)) {
      evaluation_.passed_guard |= (last.presumed & lanes) != 0;
      lanes &= lanes_where([&](unsigned lane) { return (last.lanes[lane] == 0) == is_predicate; });
    } else {
      unsure = Doubt{true, last.origin};
    }
  }
  if (instruction.matrices != 0)
    lanes &= lanes_where([&](unsigned lane) { return lane / 8 < instruction.matrices; });
  if (lanes == 0) return;
  if (unsure && unsure->per_lane && reads_reduction_table(evaluation_, address.lanes[first_lane(lanes)])) {
    evaluation_.skipped_huge_angles = true;
    return;
  }
  evaluation_.arguments.note_used_as_address(address);
  evaluation_.tally.record(linked_.first_access + routine_.access_of[step], address, lanes, unsure);
}

// A generic access counts in shared or local memory if it points there, and is unknown if it might.
void Frame::record_generic(std::uint32_t step, const Value& address) {
  const LaneMask active = path_.lanes;
  if (routine_.space == MemorySpace::global) return record(step, address, lanes_in_global(address, active));
  const std::uint64_t own_base = routine_.space == MemorySpace::shared ? base::on_chip : base::own_memory;
  const std::uint64_t bases = address.bases == base::loaded ? base::loaded : address.bases & ~base::loaded;
  if (bases == own_base && (address.unknown & active) == 0) {
    if (points_into(ptx::space_of(routine_.space), address, active)) record(step, address, active);
  } else if ((bases & own_base) != 0 || ((bases & ~base::loaded) == 0 && !address.is_exact(active) &&
                                         evaluation_.has_generic_pointers)) {
    evaluation_.tally.record_possible(linked_.first_access + routine_.access_of[step], address.origin);
  }
}

void Frame::access_memory(std::uint32_t step) {
  const ptx::Instruction& instruction = routine_.function.instructions[step];
  const LaneMask active = path_.lanes;
  Value address = read(instruction.inputs[0], scratch_[0]);
  if (instruction.offset != 0) advance(address, instruction.offset);

  const bool is_generic = instruction.space == Space::generic;
  const bool is_own = instruction.space == Space::local || instruction.space == Space::parameter ||
                      (is_generic && (address.bases & ~base::loaded) == base::own_memory);
  if (instruction.may_access(routine_.space) && (!is_own || routine_.space == MemorySpace::local)) {
    is_generic ? record_generic(step, address) : record(step, address, active);
  }
  if (is_own) return access_own_memory(instruction, address);
  if (is_generic && (address.bases & base::own_memory) != 0 && instruction.opcode != Opcode::load) {
    path_.memory.forget(local_window, call_window);
  }

  if (std::ranges::none_of(instruction.outputs, [&](const auto& output) { return matters(output); })) return;
  const bool is_shared_by_lanes =
      (instruction.opcode == Opcode::load && address.is_uniform(active)) || std::has_single_bit(active);
  Value loaded =
      is_shared_by_lanes ? same_in_all_lanes({Origin::loaded_data}) : wholly_unknown({Origin::loaded_data});
  if (instruction.type.bits == 64) loaded.bases = base::loaded;
  write_all(instruction, loaded);
}

}  // namespace coalesce::model
