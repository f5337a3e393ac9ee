#include "check/fixes/searches.hpp"

#include "check/fixes/launch_edits.hpp"

namespace check {

using namespace clang;

namespace {

bool follows_a_flag(const Program& program, const Stmt& exit, const SharedLoop& loop) {
  const auto* block = dyn_cast<CompoundStmt>(loop.frame.parents.getParent(&exit));
  if (block == nullptr || block->body_front() == &exit) return false;
  const std::optional<Fold> fold = as_fold(program, **(llvm::find(block->body(), &exit) - 1));
  return fold && fold->is_flag && llvm::is_contained(loop.totals.front().fold.totals, fold->totals.front());
}

// Which element the access lies in, if its array has elements of that size.
std::optional<Formula> element_of(const PlacedAccess& access, std::int64_t size) {
  if (!access.base || access.size == 0) return std::nullopt;
  const Formula offset = access.address - *access.base;
  const std::int64_t within =
      terms_where(offset, [](const Formula& term) { return term.constant().has_value(); })
          .constant()
          .value_or(-1);
  return within >= 0 && within + access.size <= size ? (offset - within).divided_by(size) : std::nullopt;
}

// Whether every thread whose position is below `count` makes the access.
bool is_made_by_all(SolitaryKernel& kernel, const PlacedAccess& access, const Formula& count) {
  const CallFrame& top = kernel.values.top();
  return access.frame == &top &&
         llvm::all_of(history_of(*access.object, top.parents), [&](const Earlier& each) {
           if (each.kind == Earlier::Kind::ran)
             return !holds_statement(each.statement,
                                     [](const Stmt& part) { return isa<ReturnStmt, SwitchStmt>(part); });
           const auto limit = each.kind == Earlier::Kind::loops
                                  ? std::nullopt
                                  : limit_from(kernel.values, *cast<Expr>(each.statement), top,
                                               each.kind == Earlier::Kind::held);
           return limit && limit->negative == kernel.coordinates.axes[0].position - count;
         });
}

// Where each thread compares its own element with the others, the threads' own accesses show that all are
// there. Returns how many threads a launch needs for that.
std::optional<Formula> threads_that_vouch_for(SolitaryKernel& kernel, const SharedLoop& loop,
                                              const PlacedAccess& access) {
  Evaluator& values = kernel.values;
  const Formula& position = kernel.coordinates.axes[0].position;
  const CountedLoop::Stepper& counter = loop.steppers.front();
  const Formula first = counter.start != nullptr
                            ? values.value(*counter.start, loop.frame)
                            : values.value_before(loop.loop, *counter.variable, loop.frame);
  const bool is_natural =
      loop.step > 0 && first.constant().value_or((first - position).constant().value_or(-1)) >= 0;
  for (const PlacedAccess& own : kernel.accesses) {
    const std::int64_t size =
        constant_step(own.address, coordinate_atom(Coordinate::thread_index, 0)).value_or(0);
    const std::optional<Formula> element = element_of(access, size);
    if (own.base != access.base || !element || element_of(own, size) != position ||
        (element != position &&
         (!is_natural || element != values.value_before(*loop.body, *counter.variable, loop.frame))))
      continue;
    for (const Formula& count : bounds_on(*element, limits_at(values, access.object, access.frame))) {
      if (is_made_by_all(kernel, own, count)) return count;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string why_lanes_cannot_search(const Program& program, const SharedLoop& loop) {
  const bool notes_only_exits =
      loop.totals.empty() ||
      (loop.totals.size() == 1 && loop.totals.front().fold.totals.size() == loop.exits.size());
  for (const Stmt* exit : loop.exits) {
    const auto has_stepped = [&](const CountedLoop::Stepper& each) {
      return loop.frame.parents.getParent(each.change) == loop.body &&
             program.manager.isBeforeInTranslationUnit(each.change->getBeginLoc(), exit->getBeginLoc());
    };
    if (!notes_only_exits || (!loop.totals.empty() && !follows_a_flag(program, *exit, loop)) ||
        llvm::any_of(loop.accesses, std::mem_fn(&PlacedAccess::writes)) ||
        llvm::any_of(loop.steppers, has_stepped))
      return program.place_name(exit->getBeginLoc()) + " ends the loop early";
  }
  return "";
}

void require_readable_to_the_end(SolitaryKernel& kernel, const SharedLoop& loop, FixPlan& plan) {
  if (loop.exits.empty()) return;
  const Program& program = kernel.values.program;
  bool is_shown = kernel.coordinates.axes[0].needs_blocks.empty();
  // Values that the search never came to might not end a loop, or might fail an assertion.
  for_each_executed(kernel.values, loop.body, loop.frame, [&](const Stmt& part, const CallFrame& in) {
    const auto* call = dyn_cast<CallExpr>(&part);
    const StringRef name = call != nullptr ? callee_name(*call) : "";
    is_shown &= !isa<ForStmt, WhileStmt, DoStmt, GotoStmt>(part) && !name.contains("assert") &&
                !name.contains("trap") &&
                (name.empty() || !program.sources.is_users(*call->getDirectCallee()) ||
                 kernel.values.enter(*call, in) != nullptr);
  });
  std::vector<Formula> counts;
  for (const PlacedAccess& access : loop.accesses) {
    const std::optional<Formula> count = threads_that_vouch_for(kernel, loop, access);
    is_shown &= count.has_value();
    counts.push_back(count.value_or(0));
  }
  const std::string place = program.place_name(loop.exits.front()->getBeginLoc());
  const auto obstacle = [=,
                         launched = LaunchedKernel(program, kernel.function())](const ProjectFacts& facts) {
    Plan unused;
    const auto has_those_threads = [&](const LaunchSite& site) {
      return llvm::all_of(counts, [&](const Formula& each) {
        const std::optional<Formula> count = site.evaluate(each);
        return count && site.covers(0, *count);
      });
    };
    return is_shown && llvm::all_of(launches_of(launched, facts, unused), has_those_threads)
               ? ""
               : place + " ends the loop early";
  };
  plan.assume_unless(obstacle,
                     fmt::format("the iterations after the break at {} could run without harm", place));
}

}  // namespace check
