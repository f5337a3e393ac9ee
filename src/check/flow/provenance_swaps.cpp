// Double buffering. Pointers that start in different allocations, and are only ever swapped, differ at any
// one moment. So it is shown that they start so, and that a launch reads them with no swap in between.
#include <optional>

#include "check/flow/provenance_solution.hpp"

namespace check::provenance {
namespace {

// The calls that lead to an event, outermost first, and then the event. Empty if there are several ways.
std::vector<Event> path_to(Event event) {
  std::vector<Event> path;
  for (; event.frame != nullptr; event = event.frame->caller) {
    if (event.frame->is_shared) return {};
    path.insert(path.begin(), event);
  }
  return path;
}

// The level of the innermost call that both paths are in.
std::optional<std::size_t> fork_of(const std::vector<Event>& a, const std::vector<Event>& b) {
  if (a.empty() || b.empty() || a.front().frame != b.front().frame) return std::nullopt;
  std::size_t level = 0;
  while (level + 1 < std::min(a.size(), b.size()) && a[level + 1].frame == b[level + 1].frame) ++level;
  return level;
}

bool comes_before(const std::vector<Event>& a, const std::vector<Event>& b) {
  return std::ranges::lexicographical_compare(a, b, {}, &Event::index, &Event::index);
}

// The end of the outermost loop that is around the event and begins after the step `after`; 0 without one.
std::size_t end_of_loop_around(const Event& event, std::optional<std::size_t> after = {}) {
  std::size_t last = 0;
  for (const auto& [begin, end] : event.frame->routine.loops) {
    if (begin <= event.index && event.index < end && (!after || begin > *after)) last = std::max(last, end);
  }
  return last;
}

bool is_swap(const Event& event) { return event.frame != nullptr && event.step().kind == Step::Kind::swap; }

// The cells whose contents change places, with the swaps that do it.
struct Ring {
  llvm::SetVector<const Cell*> cells;
  std::vector<std::vector<Event>> swaps;

  explicit Ring(const Cell& start) {
    cells.insert(&start);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      for (const auto& [source, event] : cells[i]->contents.sources) {
        if (!is_swap(event)) continue;
        cells.insert(source->holder);
        swaps.push_back(path_to(event));
      }
    }
  }

  // Once in the life of the cells, and before any swap.
  bool is_set_up_by(const Event& store) const {
    const std::vector<Event> path = path_to(store);
    std::size_t born = path.size();
    for (const Cell* cell : cells) {
      const Event& made = cell->whole().made;
      const auto level = fork_of(path, path_to(made));
      born = level && made.step().kind == Step::Kind::local ? std::min(born, *level + 1) : 0;
    }
    if (path.empty() || (born == 0 && path.front().frame->routine.name != "main")) return false;
    for (std::size_t level = std::max<std::size_t>(born, 1) - 1; level < path.size(); ++level) {
      if (end_of_loop_around(path[level]) != 0) return false;
    }
    return llvm::all_of(swaps,
                        [&](const auto& swap) { return fork_of(path, swap) && comes_before(path, swap); });
  }

  bool holds_different_memory(const Solution& solution) const {
    std::set<const Cell*> given;
    for (const Cell* cell : cells) {
      if (solution.is_unknown(*cell)) return false;
      for (const auto& [source, event] : cell->contents.sources) {
        if (is_swap(event) || source->targets.empty()) continue;
        if (event.frame == nullptr || (event.step().kind != Step::Kind::renew && !is_set_up_by(event)))
          return false;
        for (const Cell* target : source->targets) {
          const bool is_new = given.insert(&target->whole()).second || event.step().kind == Step::Kind::renew;
          if (solution.is_unknown(*target) || !is_new) return false;
        }
      }
    }
    return true;
  }

  bool rests_between(const Event& load, const Event& launch) const {
    const std::vector<Event> from = path_to(load);
    std::vector<Event> until = path_to(launch);
    const auto fork = fork_of(from, until);
    if (!fork || !comes_before(from, until)) return false;
    // A loop around the launch alone uses the value again in its next iteration.
    for (std::size_t level = *fork; level < until.size(); ++level) {
      const std::size_t end =
          end_of_loop_around(until[level], level == *fork ? std::optional(from[level].index) : std::nullopt);
      if (end == 0) continue;
      until.resize(level + 1);
      until.back().index = end;
    }
    return llvm::all_of(swaps, [&](const auto& swap) {
      const bool is_in_kernel =
          llvm::any_of(swap, [](const Event& each) { return each.frame->routine.is_kernel; });
      return fork_of(swap, from) && !is_in_kernel && (comes_before(swap, from) || !comes_before(swap, until));
    });
  }
};

// Where a value was last kept for longer than a call or a block, with the step that read it from there.
using Reading = std::pair<const Value*, Event>;

void add_readings(const Value& value, const Event& load, std::set<const Value*>& seen,
                  std::vector<Reading>& readings) {
  const auto is_passed_on = [&](const std::pair<Value*, Event>& source) {
    return value.holder == nullptr ||
           (source.second.frame != nullptr && source.second.step().kind == Step::Kind::define);
  };
  if (value.sources.empty() || !llvm::all_of(value.sources, is_passed_on))
    return readings.push_back({&value, load});
  if (!seen.insert(&value).second) return;
  // A temporary may be given targets directly as well.
  for (Cell* target : value.targets) {
    const auto has_it = [&](const auto& source) { return source.first->targets.contains(target); };
    if (llvm::none_of(value.sources, has_it)) return readings.push_back({&value, {}});
  }
  for (const auto& [source, event] : value.sources) add_readings(*source, event, seen, readings);
}

std::vector<Reading> readings_of(const Value& value) {
  std::set<const Value*> seen;
  std::vector<Reading> readings;
  add_readings(value, {}, seen, readings);
  return readings;
}

bool differ_at(const Solution& solution, const Reading& a, const Reading& b, const Event& launch) {
  const bool have_none_in_common = llvm::all_of(a.first->targets, [&](const Cell* one) {
    return llvm::all_of(b.first->targets, [&](const Cell* other) {
      return &one->whole() != &other->whole() && !solution.is_unknown(*one) && !solution.is_unknown(*other);
    });
  });
  if (have_none_in_common) return true;
  if (a.first == b.first || a.first->holder == nullptr || b.first->holder == nullptr) return false;
  const Ring ring(*a.first->holder);
  return ring.cells.contains(b.first->holder) && ring.holds_different_memory(solution) &&
         ring.rests_between(a.second, launch) && ring.rests_between(b.second, launch);
}

}  // namespace

bool are_only_swapped(const Solution& solution, const Value& first, const Value& second,
                      const Frame& launch) {
  if (solution.swaps.empty() || launch.is_shared || launch.caller.frame == nullptr) return false;
  const std::vector<Reading> others = readings_of(second);
  return llvm::all_of(readings_of(first), [&](const Reading& one) {
    return llvm::all_of(others,
                        [&](const Reading& other) { return differ_at(solution, one, other, launch.caller); });
  });
}

}  // namespace check::provenance
