#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/evaluate/address_map.hpp"
#include "model/evaluate/frame.hpp"
#include "model/evaluate/guards.hpp"

namespace coalesce::model {
namespace {

using ptx::Opcode;

constexpr unsigned deepest_call = 64;
// A loop that makes no access is summarised after this many trips, instead of using up the step limit.
constexpr std::uint32_t most_idle_trips = 1024;

// Runtime functions, which have no PTX, and whose accesses are not the program's.
bool is_runtime_function(std::string_view name) {
  return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail";
}

}  // namespace

Frame::Frame(Warp& warp)
    : warp_(warp),
      evaluation_(warp.evaluation),
      linked_(evaluation_.kernel.routines.front()),
      routine_(*linked_.routine) {
  for (std::uint32_t i = 0; i < routine_.function.parameter_count; ++i) {
    addresses_.push_back(address_map::parameter_window + i * address_map::parameter_bytes);
  }
  place_variables();
}

// A callee's results and parameters are the caller's variables under other names.
Frame::Frame(const Frame& caller, const LinkedRoutine& callee, const ptx::Instruction& call)
    : warp_(caller.warp_),
      evaluation_(caller.evaluation_),
      linked_(callee),
      routine_(*callee.routine),
      depth_(caller.depth_ + 1),
      callers_doubt_(caller.doubt()),
      stack_begin_(caller.stack_end_) {
  for (const auto* operands : {&call.outputs, &call.inputs}) {
    for (const ptx::Operand& operand : *operands) addresses_.push_back(caller.addresses_[operand.index]);
  }
  place_variables();
}

std::optional<Doubt> Frame::doubt() const {
  const auto own = path_.doubt();
  if (own && callers_doubt_) return *own | *callers_doubt_;
  return own ? own : callers_doubt_;
}

Path Frame::run(Path path) {
  path_ = std::move(path);

  if (evaluation_.temporaries.size() == depth_) evaluation_.temporaries.emplace_back();
  auto& temporaries = evaluation_.temporaries[depth_];
  temporaries.resize(std::max<std::size_t>(temporaries.size(), routine_.temporary_slots));
  temporaries_ = temporaries.data();
  loops_.resize(routine_.flow.loops.size());
  warp_.spend((loops_.size() + addresses_.size()) / 16);

  const auto end = static_cast<std::uint32_t>(routine_.flow.blocks.size());
  for (std::optional<std::uint32_t> block = 0; !evaluation_.was_cut_off; block = run_block(*block)) {
    if (block && !frontier_.comes_before_all(*block))
      send(*std::exchange(block, std::nullopt), path_.lanes, {});
    if (!block && frontier_.empty()) break;
    if (!block) {
      std::tie(block, path_) = frontier_.take_earliest();
      warp_.spend(path_.forks.size() * frontier_.size() / 16);
    }
    if (*block == end) return std::move(path_);
  }
  return {};
}

std::optional<std::uint32_t> Frame::run_block(std::uint32_t block) {
  const ptx::Block& shape = routine_.flow.blocks[block];
  if (shape.begin == shape.end) return repeat_loop(shape.loop);
  // A check that may fail is taken to pass, so whatever would report the failure does not run either.
  if (shape.must_trap && doubt()) return std::nullopt;
  if (shape.loop != ptx::no_index && loops_[shape.loop].trips == 0 &&
      routine_.flow.loops[shape.loop].header == block) {
    loops_[shape.loop].summary = path_;
    warp_.spend(path_.registers.size() / 16);
  }
  warp_.spend(std::max<std::size_t>(routine_.steps[block].size(), 1));
  for (const std::uint32_t step : routine_.steps[block]) {
    const ptx::Instruction& instruction = routine_.function.instructions[step];
    switch (instruction.opcode) {
      case Opcode::bra: return instruction.is_guarded() ? branch(block, instruction) : shape.successors[0];
      case Opcode::brx: branch_by_table(block, instruction); return std::nullopt;
      case Opcode::trap: return std::nullopt;
      case Opcode::exit:
        if (depth_ == 0) break;
        if (const auto unsure = doubt(); unsure && unsure->per_lane) {
          evaluation_.why_incomplete = "unknown lanes exit inside a function that the kernel calls";
        }
        return std::nullopt;
      case Opcode::ret: break;
      case Opcode::call:
        call(instruction);
        if (path_.lanes == 0) return std::nullopt;
        break;
      default: execute(step);
    }
  }
  return shape.successors[0];
}

void Frame::send(std::uint32_t block, LaneMask lanes, const std::optional<Fork>& fork) {
  if (lanes == 0) return;
  Path path{.lanes = lanes, .memory = path_.memory, .forks = path_.forks};
  if (block != routine_.flow.blocks.size()) path.registers = path_.registers;
  if (fork) path.forks.push_back(*fork);
  warp_.spend((path.registers.size() + path.memory.size() + path.forks.size()) / 16);
  frontier_.add(block, std::move(path));
}

std::optional<std::uint32_t> Frame::branch(std::uint32_t block, const ptx::Instruction& instruction) {
  const ptx::Block& shape = routine_.flow.blocks[block];
  const auto &target = shape.successors[0], &next = shape.successors[1];
  const Value& condition = read(instruction.guard, scratch_[0]);
  Outcome outcome = outcome_of(condition, path_.lanes);
  bool per_lane = !outcome.is_one_choice;

  if (outcome.presumed != 0) {
    const auto* loop = shape.loop == ptx::no_index ? nullptr : &routine_.flow.loops[shape.loop];
    const auto guards_work = [&](std::uint32_t side) { return routine_.flow.blocks[side].guards_work; };
    const LaneMask presumed_false = outcome.presumed & ~outcome.presumed_true;
    if (loop != nullptr && loop->contains(target) != loop->contains(next)) {
      // A loop's bound: the warp leaves together, after an unknown number of trips.
      per_lane = outcome.presumed != outcome.undecided;
      evaluation_.passed_guard = true;
    } else if (guards_work(target) == guards_work(next) ||
               (guards_work(target) ? presumed_false : outcome.presumed_true) == 0) {
      // Otherwise a large bound would skip the work, as in `if (i >= first)`: that is no bounds guard.
      outcome.taken |= outcome.presumed_true;
      outcome.not_taken |= presumed_false;
      outcome.undecided &= ~outcome.presumed;
      evaluation_.passed_guard = true;
    }
  }
  if (outcome.taken == path_.lanes) return target;
  if (outcome.not_taken == path_.lanes) return next;

  const std::uint64_t id = ++warp_.forks;
  const auto fork = [&](std::uint32_t side, LaneMask decided) -> std::optional<Fork> {
    if (outcome.undecided == 0) return std::nullopt;
    return Fork{id, side, block, {per_lane || decided != 0, condition.origin}};
  };
  send(target, outcome.taken | outcome.undecided, fork(0, outcome.taken));
  send(next, outcome.not_taken | outcome.undecided, fork(1, outcome.not_taken));
  return std::nullopt;
}

void Frame::branch_by_table(std::uint32_t block, const ptx::Instruction& instruction) {
  const auto& targets = routine_.flow.blocks[block].successors;
  const Value& index = read(instruction.inputs[0], scratch_[0]);
  const Doubt unsure{!index.is_uniform(path_.lanes), index.origin};
  const std::uint64_t id = ++warp_.forks;
  warp_.spend(targets.size());
  for (std::uint32_t side = 0; side < targets.size(); ++side) {
    if (index.is_exact(path_.lanes)) {
      const auto chooses = [&](unsigned lane) {
        return static_cast<std::uint32_t>(index.lanes[lane]) == side;
      };
      send(targets[side], path_.lanes & lanes_where(chooses), {});
    } else {
      send(targets[side], path_.lanes, Fork{id, side, block, unsure});
    }
  }
}

// A loop that may already have been left is run until one more trip can show nothing new.
std::optional<std::uint32_t> Frame::repeat_loop(std::uint32_t loop) {
  const ptx::Loop& shape = routine_.flow.loops[loop];
  LoopState& state = loops_[loop];
  for (auto inner = loop + 1; inner < loops_.size() && shape.contains(routine_.flow.loops[inner].header);
       ++inner) {
    loops_[inner] = {};
    warp_.spend(inner % 16 == 15 ? 1 : 0);
  }
  const bool is_idle = ++state.trips > most_idle_trips && !shape.has_work && shape.has_exit;
  if (!is_idle &&
      std::ranges::none_of(path_.forks, [&](const Fork& fork) { return shape.contains(fork.block); })) {
    state.summary.reset();
    return shape.header;
  }
  // What is first written inside the loop does not outlive a trip.
  path_.registers.resize(
      std::min<std::size_t>(path_.registers.size(), routine_.carried_before[shape.header]));
  warp_.spend((path_.registers.size() + path_.memory.size() + path_.forks.size()) / 16);
  if (!state.summary) {
    state.summary = path_;
  } else if (state.summary->merge(path_, {is_idle ? Origin::long_loop : 0U}) || state.trips == 1) {
    // A second trip always runs, to show that the accesses may repeat.
    path_ = *state.summary;
  } else {
    return std::nullopt;
  }
  return shape.header;
}

void Frame::give_up_on_call(const ptx::Instruction& instruction, std::string why) {
  if (evaluation_.why_incomplete.empty()) evaluation_.why_incomplete = std::move(why);
  if (!is_runtime_function(instruction.name))
    path_.memory.forget(address_map::local_window, address_map::call_window);
  write_all(instruction, wholly_unknown({Origin::unevaluated}));
  for (const ptx::Operand& result : instruction.outputs) {
    if (result.kind != ptx::Operand::Kind::variable) continue;
    const std::uint64_t start = addresses_[result.index];
    path_.memory.forget(start, start + routine_.function.variables[result.index].bytes);
  }
}

void Frame::call(const ptx::Instruction& instruction) {
  const auto name = instruction.name;
  if (name.empty()) return give_up_on_call(instruction, "the kernel calls through a pointer");
  const auto found = linked_.callees.find(name);
  if (found == linked_.callees.end()) {
    return give_up_on_call(
        instruction,
        is_runtime_function(name) ? "" : fmt::format("the kernel calls {}, which has no PTX here", name));
  }
  if (depth_ == deepest_call) {
    evaluation_.why_incomplete = fmt::format("calls nest more than {} deep", deepest_call);
    evaluation_.was_cut_off = true;
    return;
  }
  const LinkedRoutine& callee = evaluation_.kernel.routines[found->second];
  const auto fits = [](const std::vector<ptx::Operand>& operands, std::size_t count) {
    return operands.size() == count && std::ranges::all_of(operands, [](const ptx::Operand& operand) {
             return operand.kind == ptx::Operand::Kind::variable;
           });
  };
  if (!fits(instruction.outputs, callee.routine->function.result_count) ||
      !fits(instruction.inputs, callee.routine->function.parameter_count)) {
    return give_up_on_call(instruction, fmt::format("the call of {} does not pass .param variables", name));
  }
  Path returned =
      Frame(*this, callee, instruction).run({.lanes = path_.lanes, .memory = std::move(path_.memory)});
  path_.lanes = returned.lanes;
  path_.memory = std::move(returned.memory);
  for (const std::uint64_t window : {address_map::local_window, address_map::call_window}) {
    path_.memory.forget(window + stack_end_, window + address_map::window_bytes);
  }
}

}  // namespace coalesce::model
