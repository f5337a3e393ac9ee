#include "check/fixes/lane_loops.hpp"

#include "check/fixes/loop_text.hpp"

namespace check {

using namespace clang;

bool runs_along_row(const SolitaryKernel& kernel, const SharedLoop& loop) {
  constexpr std::int64_t longest_step = 32;
  return !loop.is_short() && llvm::any_of(kernel.wasteful, [&](const PlacedAccess* access) {
    const std::int64_t step = std::abs(loop.step_of(*access).value_or(0));
    return runs_within(access->object, access->frame, loop.loop, loop.frame) && step != 0 &&
           step <= std::max(longest_step, access->size);
  });
}

namespace {

std::vector<Splice> start_moved(const Splice& written, const SharedLoop::Stepper& stepper,
                                const std::string& distance) {
  if (written.text == "0" && stepper.step > 0) return {{written.begin, written.end, distance}};
  const Expr* start = stepper.start->IgnoreImpCasts();
  const auto* operation = dyn_cast<BinaryOperator>(start);
  const bool is_bare = operation != nullptr ? operation->isAdditiveOp() || operation->isMultiplicativeOp()
                                            : !isa<AbstractConditionalOperator>(start);
  const Splice added{written.end, written.end,
                     fmt::format("{} {} {}", is_bare ? "" : ")", stepper.step > 0 ? '+' : '-', distance)};
  return is_bare ? std::vector{added} : std::vector{{written.begin, written.begin, "("}, added};
}

}  // namespace

LaneHeader header_for_lanes(KernelText& text, const Program& program, const SharedLoop& loop,
                            const std::string& lane, const std::string& lanes) {
  const auto written = [&](SourceRange range) {
    const std::optional<Splice> found = written_at(program, range);
    if (!found || !loop.loop.getBeginLoc().isFileID())
      text.refuse(loop.loop.getBeginLoc(), "would have to change within a macro");
    return found.value_or(Splice());
  };
  LaneHeader header;
  for (const SharedLoop::Stepper& each : loop.steppers) {
    const std::string amount =
        std::abs(each.step) == 1 ? "" : " * " + as_operand(text.text_of({each.amount, &loop.frame}));
    const auto steps = [&](const std::string& times) {
      return fmt::format("{} {}= {}{}", each.variable->getNameAsString(), each.step > 0 ? '+' : '-', times,
                         amount);
    };
    const Splice change = written(each.change->getSourceRange());
    header.edits.push_back({change.begin, change.end, steps(lanes)});
    if (each.start == nullptr) header.before.push_back(steps(lane) + ";");
    if (each.start != nullptr)
      llvm::append_range(header.edits,
                         start_moved(written(each.start->getSourceRange()), each, lane + amount));
  }
  if (loop.in_place_of_unequal != nullptr) {
    const Splice sign = written(loop.test->IgnoreParenImpCasts()->getExprLoc());
    header.edits.push_back({sign.begin, sign.end, loop.in_place_of_unequal});
  }
  return header;
}

std::vector<std::string> overlap_tests(const Program& program, const SharedLoop& loop) {
  // Lanes that sat the loop out would not know where it ended.
  if (!loop.outlasting.empty()) return {};
  const MemoryUses uses = memory_uses_in(program, loop.frame.function, loop.loop);
  const LoopText text(program, loop.frame.function, loop.loop, uses);
  const auto ends_of = [&](const PlacedAccess& access) -> std::optional<std::string> {
    // A total that is held in a register would be wrong even for one lane.
    const bool is_total = llvm::any_of(
        loop.totals, [&](const SharedLoop::Total& each) { return each.target.object == access.object; });
    if (is_total || access.frame != &loop.frame || !access.object->isGLValue() || !loop.step_of(access) ||
        !text.loads_for(*access.object).empty())
      return std::nullopt;
    const auto ends = text.at_ends(*access.object);
    return ends ? std::optional(fmt::format("&{}, &{}", ends->first, ends->second)) : std::nullopt;
  };
  std::vector<std::string> tests;
  for (const auto& [a, b] : loop.must_be_apart) {
    const auto first = ends_of(a), second = ends_of(b);
    if (!first || !second) return {};
    const auto test = [](const std::string& one, const std::string& other) {
      return fmt::format("aligned::same_or_apart({}, {})", one, other);
    };
    if (!llvm::is_contained(tests, test(*first, *second)) &&
        !llvm::is_contained(tests, test(*second, *first)))
      tests.push_back(test(*first, *second));
  }
  return tests;
}

void require_apart(const Program& program, const SharedLoop& loop, FixPlan& plan) {
  for (const auto& [a, b] : loop.must_be_apart) {
    Apart apart = never_overlap(program, {a.object, &a.frame->function}, {b.object, &b.frame->function});
    plan.assume_unless(std::move(apart.obstacle), std::move(apart.assumption));
  }
}

bool starts_at_zero(const SharedLoop& loop, const Expr& total) {
  const VarDecl* variable = variable_named_by(&total);
  for (const Earlier& earlier :
       variable != nullptr ? history_of(loop.loop, loop.frame.parents) : std::vector<Earlier>()) {
    const Expr* value =
        earlier.kind == Earlier::Kind::ran ? value_given_to(*variable, *earlier.statement) : nullptr;
    if (bool is_true = true; value != nullptr)
      return value->EvaluateAsBooleanCondition(is_true, variable->getASTContext()) && !is_true;
    if (may_change(earlier.statement, *variable, loop.frame.parents)) break;
  }
  return false;
}

void note_reordered_sums(const SharedLoop& loop, FixPlan& plan) {
  for (const PlacedAccess& access : loop.accesses)
    plan.reorders_arithmetic |= access.atomic != nullptr && access.atomic->getType()->isFloatingType();
  for (const SharedLoop::Total& total : loop.totals)
    plan.reorders_arithmetic |= total.fold.totals.front()->getType()->isFloatingType() && !total.place;
}

}  // namespace check
