#include <llvm/ADT/STLExtras.h>

#include "check/flow/provenance_solution.hpp"

namespace check::provenance {
namespace {

std::vector<std::pair<const Frame*, const Value*>> values_of(const Solution& solution, const Probe& probe) {
  std::vector<std::pair<const Frame*, const Value*>> found;
  const auto frames = solution.frames.find(probe.function);
  if (frames == solution.frames.end()) return found;
  for (const Frame* frame : frames->second) {
    const auto& accesses = frame->routine.accesses;
    for (auto each = accesses.lower_bound({probe.expression, 0});
         each != accesses.end() && each->first == probe.expression; ++each)
      found.emplace_back(frame, &frame->values[each->second]);
  }
  return found;
}

std::string why_shared(const Solution& solution, const Value& first, const Value& second) {
  for (const Cell* one : first.targets) {
    for (const Cell* other : second.targets) {
      if (solution.is_unknown(*one) || solution.is_unknown(*other))
        return "a pointer comes from code that is not followed";
      if (!one->lies_in(*other) && !other->lies_in(*one)) continue;
      const Step& made = one->whole().made.step();
      return made.kind == Step::Kind::allocation ? "both may lie in the memory from " + made.place
                                                 : "both may lie in '" + made.word.word + "'";
    }
  }
  return "";
}

// Other code could give these functions other arguments. One that allocates the memory itself is not among
// them, and neither are its callers.
void add_callers(const Frame& frame, const Value& value, Verdict& verdict) {
  std::set<const Frame*> callers;
  for (const Frame* each = &frame; each != nullptr; each = each->caller.frame) callers.insert(each);
  llvm::SetVector<const Value*> needed;
  needed.insert(&value);
  for (std::size_t i = 0; i < needed.size(); ++i) {
    const Value& next = *needed[i];
    if (next.reached_through != nullptr) needed.insert(next.reached_through);
    for (const auto& [source, event] : next.sources) {
      needed.insert(source);
      if (event.frame == nullptr) continue;
      for (const Temporary used : {event.step().a, event.step().b}) needed.insert(&event.frame->values[used]);
    }
    const std::string name = callers.contains(next.parameter_of) ? next.parameter_of->routine.name : "";
    if (name.empty() || name == "main") continue;
    verdict.functions.insert(name);
    verdict.names.insert({name});
  }
}

// The variables and fields that the value has been in.
void add_holders(const Value& value, std::set<const Value*>& seen, Verdict& verdict) {
  for (std::vector pending{&value}; !pending.empty();) {
    const Value* next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    for (const Cell* cell = next->holder; cell != nullptr && cell->made.frame != nullptr;
         cell = cell->parent) {
      if (!cell->made.step().word.word.empty()) verdict.names.insert(cell->made.step().word);
    }
    for (const auto& [source, event] : next->sources) pending.push_back(source);
  }
}

bool may_lead_to_managed_memory(const Solution& solution, const Value& value, bool looks_into_fields) {
  return llvm::any_of(value.targets, [&](const Cell* cell) {
    if (solution.is_unknown(*cell)) return true;
    const Step& made = cell->whole().made.step();
    if (made.kind != Step::Kind::local)
      return !made.name.starts_with("cuda") || made.name.ends_with("Managed");
    return looks_into_fields && llvm::any_of(cell->fields, [&](const auto& field) {
             return may_lead_to_managed_memory(solution, field.second->contents, false);
           });
  });
}

}  // namespace

const Solution& Provenance::solution() const {
  if (solution_ == nullptr) solution_ = std::make_shared<Solution>(routines);
  return *solution_;
}

bool Provenance::may_be_managed(const std::string& kernel, std::size_t parameter) const {
  const auto launches = solution().frames.find(kernel);
  return launches == solution().frames.end() || llvm::any_of(launches->second, [&](const Frame* launch) {
           const std::vector<Temporary>& given = launch->routine.parameters;
           const std::size_t index = hidden_arguments + parameter;
           return index >= given.size() ||
                  may_lead_to_managed_memory(solution(), launch->values[given[index]], true);
         });
}

Verdict Provenance::compare(const Probe& first, const Probe& second) const {
  Verdict verdict;
  std::set<const Value*> seen;
  bool is_reached = false;
  const auto others = values_of(solution(), second);
  for (const auto& [frame, value] : values_of(solution(), first)) {
    const Frame* launch = frame->launch();
    for (const auto& [other_frame, other] : others) {
      const Frame* other_launch = other_frame->launch();
      if (launch != nullptr && other_launch != nullptr && launch != other_launch) continue;
      is_reached |= !value->targets.empty() && !other->targets.empty();
      const std::string reason = why_shared(solution(), *value, *other);
      const bool is_one_launch = launch != nullptr && launch == other_launch;
      if (!reason.empty() && !(is_one_launch && are_only_swapped(solution(), *value, *other, *launch))) {
        const bool has_place = launch != nullptr && launch->caller.frame != nullptr;
        return {has_place ? reason + ", in the launch at " + launch->caller.step().place : reason};
      }
      add_callers(*frame, *value, verdict);
      add_callers(*other_frame, *other, verdict);
      add_holders(*value, seen, verdict);
      add_holders(*other, seen, verdict);
    }
  }
  if (!is_reached) verdict.obstacle = "no launch was found that gives them their memory";
  return verdict;
}

}  // namespace check::provenance
