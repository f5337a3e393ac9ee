#include "check/flow/provenance_solution.hpp"

#include <llvm/ADT/STLExtras.h>

namespace check::provenance {

const Frame* Frame::launch() const {
  if (routine.is_kernel) return this;
  return is_shared || caller.frame == nullptr ? nullptr : caller.frame->launch();
}

Solution::Solution(const Routines& routines) : routines_(routines), outside_(&new_cell(nullptr, {})) {
  add(outside_->contents, *outside_);
  for (const auto& [symbol, fields] : routines.fields_within_reach) {
    if (!routines.bodies.contains(symbol)) unknown_fields_.insert(fields.begin(), fields.end());
  }
  // Files without a main are a library, which anybody may call.
  const bool is_library = !routines.bodies.contains("main");
  for (const auto& [symbol, bodies] : routines.bodies) {
    if (!routines.called.contains(symbol) || routines.open.contains(symbol) ||
        (is_library && routines.exported.contains(symbol)))
      enter(symbol, {});
  }
  while (!unstarted_.empty() || !gained_.empty()) {
    if (!unstarted_.empty()) {
      start(unstarted_.front());
      unstarted_.pop_front();
      continue;
    }
    const auto [value, target] = gained_.front();
    gained_.pop_front();
    // NOLINTNEXTLINE(modernize-loop-convert): a target that escapes adds followers.
    for (std::size_t i = 0; i < value->followers.size(); ++i) add(*value->followers[i], *target);
    for (const Event& reader : value->readers) apply(reader, *target);
  }
}

void Solution::enter(const std::string& symbol, const Event& call) {
  // Shallow calls come first, so they are the ones that are kept apart.
  constexpr std::size_t calls_of_a_function = 400, all_calls = 20000;
  const auto bodies = routines_.bodies.find(symbol);
  if (bodies == routines_.bodies.end() || (call.frame == nullptr && !opened_.insert(symbol).second)) return;
  std::vector<Frame*>& known = frames[symbol];
  for (const Routine& routine : bodies->second) {
    bool is_shared = known.size() >= calls_of_a_function || frames_.size() >= all_calls;
    for (const Frame* outer = call.frame; outer != nullptr; outer = outer->caller.frame)
      is_shared |= &outer->routine == &routine;
    Frame* frame = is_shared ? shared_frames_[&routine] : nullptr;
    if (frame == nullptr) {
      frames_.push_back({routine, call, is_shared, std::vector<Value>(routine.temporaries), {}});
      known.push_back(frame = &frames_.back());
      for (const Temporary parameter : routine.parameters) {
        if (parameter != 0) frame->values[parameter].parameter_of = frame;
      }
      if (is_shared) shared_frames_[&routine] = frame;
      for (std::size_t index = 0; index < routine.steps.size(); ++index) unstarted_.push_back({frame, index});
    }
    connect(*frame, call);
  }
}

void Solution::connect(Frame& frame, const Event& call) {
  Value& result = frame.values[frame.routine.result];
  if (call.frame == nullptr) {
    for (const Temporary parameter : frame.routine.parameters) {
      if (parameter != 0) add(frame.values[parameter], *outside_);
    }
    return flow(outside_->contents, result);
  }
  for (const auto& [index, argument] : llvm::enumerate(call.step().arguments)) {
    const bool is_named = index < frame.routine.parameters.size();
    if (!is_named) flow(outside_->contents, call.frame->values[argument]);
    if (is_named && frame.routine.parameters[index] != 0)
      flow(frame.values[frame.routine.parameters[index]], call.frame->values[argument]);
  }
  if (call.step().to != 0) flow(call.frame->values[call.step().to], result);
}

void Solution::call(const Event& event, const std::string& symbol) {
  if (!event.frame->callees.emplace(event.index, symbol).second) return;
  if (routines_.bodies.contains(symbol)) return enter(symbol, event);
  if (const auto all = routines_.overriders.find(symbol); all != routines_.overriders.end()) {
    for (const std::string& each : all->second) call(event, each);
    return;
  }
  for (const Temporary argument : event.step().arguments)
    flow(outside_->contents, event.frame->values[argument]);
  if (event.step().to != 0) add(event.frame->values[event.step().to], *outside_);
}

// All steps of a frame start before any of its values is passed on.
void Solution::start(const Event& event) {
  using Kind = Step::Kind;
  const Step& step = event.step();
  std::vector<Value>& values = event.frame->values;
  if (step.kind == Kind::local || step.kind == Kind::allocation)
    return add(values[step.to], new_cell(nullptr, event));
  if (step.kind == Kind::outside) return add(values[step.to], *outside_);
  if (step.kind == Kind::flow) return flow(values[step.to], values[step.a]);
  if (step.kind == Kind::escape) return flow(outside_->contents, values[step.a]);
  if (step.kind == Kind::call && !step.name.empty()) return call(event, step.name);
  if (step.kind == Kind::global || step.kind == Kind::function) {
    Cell*& cell = globals_[step.name];
    if (cell == nullptr) cell = &new_cell(nullptr, event);
    if (step.kind == Kind::global && !routines_.defined_variables.contains(step.name)) escape(*cell);
    return add(values[step.to], *cell);
  }
  values[step.a].readers.push_back(event);
  if (step.to != 0) values[step.to].reached_through = &values[step.a];
  if (step.kind != Kind::swap) return;
  values[step.b].readers.push_back(event);
  swaps.push_back(event);
}

void Solution::apply(const Event& event, Cell& target) {
  const Step& step = event.step();
  std::vector<Value>& values = event.frame->values;
  if (step.kind == Step::Kind::field) return add(values[step.to], field_of(target, event));
  if (step.kind == Step::Kind::load) return flow(values[step.to], target.contents, event);
  if (step.kind == Step::Kind::call) {
    const bool is_function = target.made.frame != nullptr && target.made.step().kind == Step::Kind::function;
    return call(event, is_function ? target.made.step().name : "?");
  }
  if (step.kind != Step::Kind::swap) return flow(target.contents, values[step.b], event);
  for (Cell* one : values[step.a].targets) {
    for (Cell* other : values[step.b].targets) {
      flow(one->contents, other->contents, event);
      flow(other->contents, one->contents, event);
    }
  }
}

Cell& Solution::new_cell(Cell* parent, const Event& made) {
  Cell& cell = cells_.emplace_back(Cell{parent, made});
  cell.contents.holder = &cell;
  return cell;
}

Cell& Solution::field_of(Cell& object, const Event& made) {
  const std::string& name = made.step().name;
  if (const auto known = object.fields.find(name); known != object.fields.end()) return *known->second;
  // No struct holds itself, so only a cast leads here, and it could do so for ever.
  for (const Cell* outer = &object; outer->parent != nullptr; outer = outer->parent) {
    if (outer->made.step().name != name) continue;
    escape(object);
    return field_of(*outside_, made);
  }
  Cell& cell = *(object.fields[name] = &new_cell(&object, made));
  if (is_unknown(object) && unknown_fields_.contains(name)) escape(cell);
  for (Cell* twin : std::vector(object.twins.begin(), object.twins.end())) join(cell, field_of(*twin, made));
  return cell;
}

void Solution::join(Cell& cell, Cell& twin) {
  if (&cell == &twin || !cell.twins.insert(&twin)) return;
  flow(cell.contents, twin.contents);
  flow(twin.contents, cell.contents);
  for (const auto& [name, field] : std::map(cell.fields)) join(*field, field_of(twin, field->made));
}

// A library does not know the names of the user's fields. It can only hand an object back or copy it, so the
// objects that escape share their fields, which otherwise keep their values.
void Solution::escape(Cell& cell) {
  if (cell.made.frame != nullptr && cell.made.step().kind == Step::Kind::function)
    return enter(cell.made.step().name, {});
  join(cell, *outside_);
}

void Solution::add(Value& value, Cell& target) {
  if (&value == &outside_->contents && &target != outside_) return escape(target);
  if (value.targets.insert(&target)) gained_.emplace_back(&value, &target);
}

void Solution::flow(Value& to, Value& from, const Event& why) {
  const auto is_same = [&](const std::pair<Value*, Event>& source) {
    return source.first == &from && source.second.frame == why.frame && source.second.index == why.index;
  };
  const bool is_new = from.followers.insert(&to);
  if (is_new || (why.frame != nullptr && llvm::none_of(to.sources, is_same)))
    to.sources.emplace_back(&from, why);
  // NOLINTNEXTLINE(modernize-loop-convert): a target that escapes may add others.
  for (std::size_t i = 0; is_new && i < from.targets.size(); ++i) add(to, *from.targets[i]);
}

}  // namespace check::provenance
