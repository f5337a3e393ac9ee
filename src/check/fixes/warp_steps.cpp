#include "check/fixes/warp_steps.hpp"

#include <llvm/Support/SaveAndRestore.h>

#include "check/fixes/searches.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

// By the rules of C++, an int is never a float.
bool have_other_types(const PlacedAccess& a, const PlacedAccess& b) {
  const QualType first = a.object->getType(), second = b.object->getType();
  return a.object->isGLValue() && b.object->isGLValue() && first->isArithmeticType() &&
         second->isArithmeticType() && !first->isCharType() && !second->isCharType() &&
         (a.size != b.size || first->isIntegerType() != second->isIntegerType());
}

bool is_total_of(const SharedLoop* loop, const PlacedAccess& access) {
  return loop != nullptr && llvm::any_of(loop->totals, [&](const SharedLoop::Total& total) {
           return total.target.object == access.object;
         });
}

// Whether it may write to a variable of the lane's own that outlasts the code.
bool changes_what_stays(const PlacedAccess& access, const Stmt& code, const CallFrame& frame) {
  if (!access.writes || access.source == nullptr) return false;
  if (!access.is_own()) return access.source->kind == AtomSource::Kind::uncertain;
  const CallFrame* owner = access.source->frame;
  return owner == nullptr || (access.source->variable != nullptr &&
                              (owner == &frame || !runs_within(owner->call, owner->caller, code, frame)));
}

}  // namespace

WarpSteps::WarpSteps(SolitaryKernel& kernel, Sharing sharing, ArrayRef<const Stmt*> left_out)
    : kernel_(kernel), values_(kernel.values), sharing_(sharing) {
  for (const Stmt* each : kernel.function().getBody()->children()) {
    if (!llvm::is_contained(left_out, each)) visit(each, values_.top());
  }
  const auto serves_fix = [&](const WarpStep& step) {
    return step.shared != nullptr && llvm::any_of(kernel.wasteful, [&](const PlacedAccess* access) {
             return runs_within(access->object, access->frame, *step.statement, *step.frame);
           });
  };
  if (llvm::none_of(steps, serves_fix))
    obstacle = !why_not_shared_.empty() ? why_not_shared_ : kernel.place() + " has no loop along a row";
  for (WarpStep& step : steps) {
    if (sharing == Sharing::tests_overlap && step.shared != nullptr)
      step.overlap_tests = overlap_tests(values_.program, *step.shared);
  }
  place_waits();
  join_waits();
}

const SharedLoop& WarpSteps::as_shared(const Stmt& loop, const CallFrame& frame) {
  const auto known = llvm::find_if(
      loops_, [&](const SharedLoop& each) { return &each.loop == &loop && &each.frame == &frame; });
  if (known != loops_.end()) return *known;
  SharedLoop& shared = loops_.emplace_back(values_, loop, frame, std::nullopt, sharing_ == Sharing::searches);
  if (shared.obstacle.empty()) shared.obstacle = why_lanes_cannot_search(values_.program, shared);
  return shared;
}

bool WarpSteps::holds_row_loop(const Stmt* code, const CallFrame& frame) {
  bool found = false;
  for_each_executed(values_, code, frame, [&](const Stmt& part, const CallFrame& in) {
    found |= CountedLoop::may_be(part) && runs_along_row(kernel_, as_shared(part, in)) &&
             as_shared(part, in).obstacle.empty();
  });
  return found;
}

bool WarpSteps::share(const Stmt& loop, const CallFrame& frame) {
  const SharedLoop& shared = as_shared(loop, frame);
  const bool is_along_row = runs_along_row(kernel_, shared);
  if (!shared.obstacle.empty() && (is_along_row || why_not_shared_.empty()))
    why_not_shared_ = shared.obstacle;
  if (!shared.obstacle.empty() || shared.is_short() || shared.accesses.empty() ||
      (!is_along_row && holds_row_loop(shared.body, frame)))
    return false;
  WarpStep step{&loop,   &frame,          &shared,           false,
                nullptr, shared.accesses, repeats_in_.first, repeats_in_.second};
  for (const SharedLoop::Total& total : shared.totals) {
    if (!total.target.is_own()) step.accesses.push_back(total.target);
  }
  steps.push_back(step);
  return true;
}

void WarpSteps::visit(const Stmt* statement, const CallFrame& frame) {
  if (statement == nullptr) return;
  if (isa<Expr, DeclStmt, ReturnStmt>(statement)) return visit_plain(*statement, frame);
  if (const auto* branch = dyn_cast<IfStmt>(statement); branch != nullptr && branch->isConstexpr())
    return visit(branch->getNondiscardedCase(values_.program.context).value_or(nullptr), frame);
  if (CountedLoop::may_be(*statement) && share(*statement, frame)) return;
  if (isa<GotoStmt>(statement) && obstacle.empty())
    obstacle = values_.program.place_name(statement->getBeginLoc()) + " has a goto";
  const bool is_outermost_loop =
      isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement) && repeats_in_.first == nullptr;
  const llvm::SaveAndRestore repeating(repeats_in_,
                                       is_outermost_loop ? std::pair(statement, &frame) : repeats_in_);
  for (const Stmt* child : statement->children()) visit(child, frame);
}

// Empty unless they return numbers that a shuffle can carry, and are all that touches memory.
std::vector<const CallExpr*> WarpSteps::calls_to_pass_on(const WarpStep& step) {
  constexpr std::uint64_t narrowest_bits = 32, widest_bits = 64;
  const CallFrame& frame = *step.frame;
  std::vector<const CallExpr*> calls;
  const auto is_in_one = [&](const Stmt* part, const CallFrame* in) {
    return llvm::any_of(calls, [&](const CallExpr* call) { return runs_within(part, in, *call, frame); });
  };
  std::vector<const CallExpr*> candidates;
  for_each_executed(values_, step.statement, frame, [&](const Stmt& part, const CallFrame& in) {
    if (isa<CallExpr>(part) && &in == &frame) candidates.push_back(cast<CallExpr>(&part));
  });
  // A call runs after those in its arguments.
  for (const CallExpr* call : llvm::reverse(candidates)) {
    const std::vector<PlacedAccess> accesses = placed_accesses(values_, call, frame);
    const QualType type = call->getType();
    const std::uint64_t bits = type->isBuiltinType() && type->isArithmeticType() && call->isPRValue()
                                   ? values_.program.context.getTypeSize(type)
                                   : 0;
    if (!is_in_one(call, &frame) && bits >= narrowest_bits && bits <= widest_bits &&
        llvm::any_of(accesses, [](const PlacedAccess& each) { return each.writes && !each.is_own(); }) &&
        llvm::none_of(accesses,
                      [&](const PlacedAccess& each) { return changes_what_stays(each, *call, frame); }))
      calls.push_back(call);
  }
  const bool are_all = llvm::all_of(
      step.accesses, [&](const PlacedAccess& each) { return is_in_one(each.object, each.frame); });
  return are_all ? calls : std::vector<const CallExpr*>();
}

void WarpSteps::visit_plain(const Stmt& statement, const CallFrame& frame) {
  const auto is_entered = [&](const CallFrame& callee) {
    return holds_row_loop(callee.function.getBody(), callee);
  };
  std::vector<const CallFrame*> entered;
  const auto is_left_out = [&](const CallFrame& callee) {
    if (is_entered(callee)) entered.push_back(&callee);
    return !entered.empty() && entered.back() == &callee;
  };
  WarpStep step{&statement, &frame, nullptr, false, nullptr, {}, repeats_in_.first, repeats_in_.second};
  bool changes_own = false;
  for (const PlacedAccess& access : placed_accesses(values_, &statement, frame, is_left_out)) {
    changes_own |= changes_what_stays(access, statement, frame);
    step.is_first_lanes |= access.writes && !access.is_own();
    if (!access.is_own()) step.accesses.push_back(access);
  }
  const auto* value = dyn_cast<Expr>(&statement);
  const auto* assignment = value != nullptr ? dyn_cast<BinaryOperator>(value->IgnoreImplicit()) : nullptr;
  if (step.is_first_lanes && !entered.empty() && assignment != nullptr && assignment->isAssignmentOp() &&
      llvm::all_of(entered,
                   [&](const CallFrame* each) {
                     return runs_within(each->call, each->caller, *assignment->getRHS(), frame);
                   }) &&
      llvm::count_if(step.accesses, std::mem_fn(&PlacedAccess::writes)) == 1)
    step.by_all = assignment->getRHS();
  const auto* loop = dyn_cast_or_null<ForStmt>(frame.parents.getParent(&statement));
  const bool is_statement = value != nullptr && is_discarded(*value, frame.parents) &&
                            (loop == nullptr || loop->getBody() == value);
  const bool is_mixed =
      step.is_first_lanes && (changes_own || !is_statement || (!entered.empty() && step.by_all == nullptr));
  if (is_mixed && entered.empty() &&
      (is_statement || (isa<DeclStmt>(statement) && isa<CompoundStmt>(frame.parents.getParent(&statement)))))
    step.passed_on = calls_to_pass_on(step);
  if (is_mixed && step.passed_on.empty() && obstacle.empty())
    obstacle = values_.program.place_name(statement.getBeginLoc()) +
               " writes to memory, which one lane must do, and computes what all lanes need";
  // The arguments are read before the function runs.
  WarpStep arguments{&statement, &frame, nullptr, false, nullptr, {}, repeats_in_.first, repeats_in_.second};
  llvm::copy_if(step.accesses, std::back_inserter(arguments.accesses),
                [](const PlacedAccess& each) { return !each.writes; });
  if (!entered.empty()) steps.push_back(arguments);
  for (const CallFrame* callee : entered) visit(callee->function.getBody(), *callee);
  if (!step.accesses.empty()) steps.push_back(step);
}

bool WarpSteps::need_waiting(const WarpStep& earlier, const PlacedAccess& a, const WarpStep& later,
                             const PlacedAccess& b) const {
  const auto is_first_lanes = [](const WarpStep& step, const PlacedAccess& access) {
    return is_total_of(step.shared, access) ||
           (step.is_first_lanes &&
            (step.by_all == nullptr || !runs_within(access.object, access.frame, *step.by_all, *step.frame)));
  };
  if ((!a.writes && !b.writes) || (is_first_lanes(earlier, a) && is_first_lanes(later, b))) return false;
  // A loop that only reads has finished with its loads when its lanes have exchanged their totals.
  if (!a.writes && earlier.shared != nullptr && !earlier.shared->totals.empty() &&
      llvm::none_of(earlier.shared->accesses, std::mem_fn(&PlacedAccess::writes)))
    return false;
  if (a.base != b.base) {
    const auto is_this_pair = [&](const std::pair<PlacedAccess, PlacedAccess>& pair) {
      return (pair.first.base == a.base && pair.second.base == b.base) ||
             (pair.first.base == b.base && pair.second.base == a.base);
    };
    return a.base && b.base && !have_other_types(a, b) && llvm::none_of(steps, [&](const WarpStep& step) {
             return step.shared != nullptr && step.overlap_tests.empty() &&
                    llvm::any_of(step.shared->must_be_apart, is_this_pair);
           });
  }
  const bool repeat_together = earlier.repeats_in != nullptr && earlier.repeats_in == later.repeats_in;
  return earlier.shared == nullptr || later.shared == nullptr || !earlier.overlap_tests.empty() ||
         !later.overlap_tests.empty() || is_total_of(earlier.shared, a) || is_total_of(later.shared, b) ||
         !earlier.shared->has_same_lanes(a, *later.shared, b, repeat_together ? earlier.repeats_in : nullptr,
                                         earlier.repeats_in_frame);
}

// Lanes need not run in step, so one waits for the others wherever it could overtake them in memory.
void WarpSteps::place_waits() {
  for (const auto& [index, later] : llvm::enumerate(steps)) {
    for (const auto& [other, earlier] : llvm::enumerate(steps)) {
      if (other >= index && (later.repeats_in == nullptr || earlier.repeats_in != later.repeats_in)) continue;
      // A wait between them serves, if it stands in a block that the later one is in.
      const auto separates = [&](const WarpStep& step) {
        const Stmt* block = step.frame->parents.getParent(step.statement);
        return step.waits_before && isa_and_nonnull<CompoundStmt>(block) &&
               runs_within(later.statement, later.frame, *block, *step.frame);
      };
      if (other < index && llvm::any_of(ArrayRef(steps).slice(other + 1, index - other), separates)) continue;
      for (const PlacedAccess& a : earlier.accesses) {
        for (const PlacedAccess& b : later.accesses) {
          if (later.waits_before || earlier.waits_after || !need_waiting(earlier, a, later, b)) continue;
          (b.writes && later.by_all == nullptr ? later.waits_before
           : a.writes                          ? earlier.waits_after
                                               : later.waits_before) = true;
        }
      }
    }
  }
}

// One wait serves two neighbours, and none is needed between what the first lane alone runs.
void WarpSteps::join_waits() {
  const auto are_neighbours = [](const WarpStep& first, const WarpStep& second) {
    const auto* block = dyn_cast_or_null<CompoundStmt>(first.frame->parents.getParent(first.statement));
    if (first.frame != second.frame || block == nullptr) return false;
    const auto* at = llvm::find(block->body(), first.statement);
    return at != block->body_end() && at + 1 != block->body_end() && at[1] == second.statement;
  };
  const auto is_alone = [](const WarpStep& step) {
    return step.is_first_lanes && step.by_all == nullptr && step.passed_on.empty();
  };
  for (std::size_t i = 1, start = 0; i < steps.size(); ++i) {
    WarpStep &first = steps[i - 1], &second = steps[i];
    if (are_neighbours(first, second) && is_alone(first) && is_alone(second)) {
      // A wait between them may have served what comes before them, or after.
      second.waits_after |= std::exchange(first.waits_after, false) || second.waits_before;
      steps[start].waits_before |= std::exchange(second.waits_before, false);
    } else {
      start = i;
      if (are_neighbours(first, second) && second.waits_before && second.by_all == nullptr)
        first.waits_after = false;
    }
  }
}

}  // namespace check
