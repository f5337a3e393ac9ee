// A warp does the work of one thread. Its lanes share out the loops along the row, and run the rest alike.
#include "check/fixes/put_around.hpp"
#include "check/fixes/rows_in_turn.hpp"
#include "check/fixes/searches.hpp"
#include "check/fixes/shared_staging.hpp"
#include "check/fixes/warp_launches.hpp"
#include "check/fixes/warp_steps.hpp"

namespace check {

using namespace clang;

namespace {

class WarpWriter {
 public:
  WarpWriter(SolitaryKernel& kernel, FixPlan& plan)
      : kernel_(kernel),
        values_(kernel.values),
        program_(kernel.values.program),
        plan_(plan),
        text_(kernel.values, "_by_warp") {
    text_.needs_warps = true;
  }

  void write(const WarpSteps& all, const AxisUse& x, WarpNumbering numbering) {
    const auto needs_lane = [&](const WarpStep& step) {
      return step.frame == &values_.top() && (step.shared != nullptr || step.is_first_lanes);
    };
    if (llvm::any_of(all.steps, needs_lane)) {
      lane_in(values_.top());
    } else {
      begin_with(values_.top(), "");
    }
    count_warps_for_threads(text_, x, numbering);
    for (ArrayRef rest = all.steps; !rest.empty();) {
      std::size_t count = 1;
      while (count < rest.size() && share_a_test(rest[count - 1], rest[count])) ++count;
      if (rest.front().shared != nullptr) share(rest.front());
      if (rest.front().is_first_lanes)
        count == 1 ? leave_to_first_lane(rest.front()) : leave_to_first_lane(rest.take_front(count));
      rest = rest.drop_front(count);
    }
    plan_.agree_on(kernel_.place(), text_.finish(plan_.called_less));
    plan_.refuse(text_.obstacle);
  }

 private:
  std::string new_name(const CallFrame& frame, const std::string& wanted) {
    return unused_name(program_, as_written(frame.function), wanted, taken_[&frame]);
  }

  // For a variable with a scope of its own.
  std::string passing_name(const CallFrame& frame, const std::string& wanted) {
    std::set<std::string> taken = taken_[&frame];
    return unused_name(program_, as_written(frame.function), wanted, taken);
  }

  const std::string& lane_in(const CallFrame& frame) {
    const auto [name, is_new] = lanes_.try_emplace(&frame);
    if (!is_new) return name->second;
    name->second = new_name(frame, "lane");
    begin_with(frame, fmt::format("const int {} = threadIdx.x % 32;", name->second));
    return name->second;
  }

  // A kernel also says what its launches must give it.
  void begin_with(const CallFrame& frame, std::string code) {
    const auto* body = cast<CompoundStmt>(frame.function.getBody());
    if (!body->getLBracLoc().isFileID()) text_.refuse(body->getBeginLoc(), "is written by a macro");
    if (!text_.obstacle.empty()) return;
    const std::size_t at = program_.manager.getFileOffset(body->getLBracLoc()) + 1;
    const StringRef rest = file_text(program_, body->getLBracLoc()).drop_front(at).take_until([](char each) {
      return each == '\n' || each == '\r';
    });
    const bool ends_line = rest.trim().empty() || (rest.ltrim().starts_with("//") && !rest.ends_with("\\"));
    const std::string line =
        ends_line ? Indentation(program_, frame.function, *body->body_front()).line : " ";
    if (ends_line && &frame == &values_.top())
      code += fmt::format("{}// A warp takes each row, so blockDim.x must be a multiple of 32.",
                          code.empty() ? "" : "  ");
    const std::size_t end = ends_line ? at + rest.size() : at;
    if (!code.empty()) text_.add(frame, {end, end, line + code});
  }

  void surround(const WarpStep& step, std::vector<std::string> before, const std::string& prefix,
                std::vector<std::string> after) {
    if (step.waits_before && step.by_all == nullptr) before.insert(before.begin(), "__syncwarp();");
    if (step.waits_after) after.emplace_back("__syncwarp();");
    put_around(text_, program_, *step.statement, *step.frame, {before, prefix, after});
  }

  void leave_to_first_lane(const WarpStep& step) {
    for (const CallExpr* call : step.passed_on) {
      const auto written = written_at(program_, call->getSourceRange());
      if (!written || !is_written_out(call->getSourceRange()))
        return text_.refuse(call->getExprLoc(), "would have to change within a macro");
      text_.add(*step.frame, {written->begin, written->begin,
                              fmt::format("__shfl_sync(0xffffffff, {} == 0 ? ", lane_in(*step.frame))});
      text_.add(*step.frame, {written->end, written->end, " : 0, 0)"});
    }
    const std::string test = step.passed_on.empty() ? fmt::format("if ({} == 0) ", lane_in(*step.frame)) : "";
    if (step.by_all == nullptr) return surround(step, {}, test, {});
    // All lanes take part in the call, and then the first stores its result.
    const auto& assignment = *cast<BinaryOperator>(cast<Expr>(step.statement)->IgnoreImplicit());
    const std::string target = text_.text_of({assignment.getLHS(), step.frame});
    const std::string name = new_name(*step.frame, name_for_access(target));
    const auto left = written_at(program_, assignment.getLHS()->getSourceRange()),
               sign = written_at(program_, assignment.getOperatorLoc());
    if (!left || !sign) return text_.refuse(assignment.getExprLoc(), "would have to change within a macro");
    std::vector<std::string> after{fmt::format("{}{} {} {};", test, target, sign->text, name)};
    if (step.waits_before) after.insert(after.begin(), "__syncwarp();");
    surround(step, {}, "", after);
    text_.add(*step.frame, {left->begin, sign->end, fmt::format("const auto {} =", name)});
  }

  // Whether the first lane runs both, and they fill two lines that follow each other.
  bool share_a_test(const WarpStep& first, const WarpStep& second) const {
    const auto line_of = [&](const WarpStep& step) -> std::optional<Splice> {
      const auto text = step.is_first_lanes && step.by_all == nullptr && step.passed_on.empty() &&
                                isa<CompoundStmt>(step.frame->parents.getParent(step.statement))
                            ? statement_at(program_, *step.statement)
                            : std::nullopt;
      const bool is_line =
          text && !StringRef(text->text).contains('\n') &&
          break_before(program_, program_.manager.getExpansionLoc(step.statement->getBeginLoc())) != " ";
      return is_line ? std::optional(with_comment(program_, step.frame->function, *text)) : std::nullopt;
    };
    const auto above = line_of(first), below = line_of(second);
    return above && below && first.frame == second.frame && !first.waits_after && !second.waits_before &&
           above->end < below->begin &&
           file_text(program_, program_.manager.getExpansionLoc(first.statement->getBeginLoc()))
               .slice(above->end, below->begin)
               .trim()
               .empty();
  }

  void leave_to_first_lane(ArrayRef<WarpStep> run) {
    const CallFrame& frame = *run.front().frame;
    const Indentation layout(program_, frame.function, *run.front().statement);
    const std::string opening =
        fmt::format("if ({} == 0){}{{", lane_in(frame), layout.brace == " " ? " " : "\n");
    using Lines = std::vector<std::string>;
    for (const WarpStep& step : run)
      surround(step, &step == &run.front() ? Lines{opening} : Lines(), layout.level,
               &step == &run.back() ? Lines{"}"} : Lines());
  }

  void share(const WarpStep& step) {
    const SharedLoop& loop = *step.shared;
    const CallFrame& frame = *step.frame;
    const std::string& lane = lane_in(frame);
    const std::string takers = step.overlap_tests.empty() ? "32" : new_name(frame, "lanes");
    auto [edits, before] = header_for_lanes(text_, program_, loop, lane, takers);
    for (const Splice& edit : edits) text_.add(frame, edit);
    std::vector<std::string> exchanges, after;
    if (!step.overlap_tests.empty()) {
      use_header(program_, frame.function, "aligned/overlap.hpp", plan_, plan_.lacks_headers);
      before.insert(before.begin(), fmt::format("const int {} = {} ? 32 : 1;", takers,
                                                llvm::join(step.overlap_tests, " &&\n\t\t")));
      if (const auto test = written_at(program_, loop.test->getSourceRange()))
        text_.add(frame, {test->begin, test->begin, fmt::format("{} < {} && ", lane, takers)});
      text_.text_of({loop.test, &frame});
    }
    for (const SharedLoop::Total& total : loop.totals) add_total(loop, total, before, exchanges, after);
    // The lane that stopped first has the value at which one thread would have.
    for (const auto& [index, obstacle] : loop.outlasting) {
      const SharedLoop::Stepper& stepper = loop.steppers[index];
      exchanges.push_back(fmt::format("{0} = {1}({0}, __shfl_xor_sync(0xffffffff, {0}, {2}));",
                                      stepper.variable->getNameAsString(), stepper.step > 0 ? "min" : "max",
                                      passing_name(frame, "offset")));
    }
    if (!exchanges.empty()) {
      const std::string header =
          fmt::format("for (int {0} = 16; {0} > 0; {0} /= 2)", passing_name(frame, "offset"));
      const std::string brace = Indentation(program_, frame.function, loop.loop).brace == " " ? " " : "\n";
      const std::string lines = "\n\t" + llvm::join(exchanges, "\n\t");
      after.insert(after.begin(),
                   exchanges.size() == 1 ? header + lines : header + brace + "{" + lines + "\n}");
    }
    surround(step, before, "", after);
    if (step.overlap_tests.empty()) require_apart(program_, loop, plan_);
    require_readable_to_the_end(kernel_, loop, plan_);
    note_reordered_sums(loop, plan_);
  }

  void add_total(const SharedLoop& loop, const SharedLoop::Total& total, std::vector<std::string>& before,
                 std::vector<std::string>& exchanges, std::vector<std::string>& after) {
    using Kind = Fold::Kind;
    const CallFrame& frame = loop.frame;
    const Expr& target = *total.fold.totals.front();
    const Kind kind = total.fold.kind;
    const bool is_real = target.getType()->isFloatingType(),
               is_extreme = kind == Kind::least || kind == Kind::greatest;
    const std::string& lane = lane_in(frame);
    std::string name = total.name.empty() ? text_.text_of({&target, &frame}) : total.name;
    if (!total.target.is_own()) {
      const std::string element = std::exchange(name, new_name(frame, "sum")),
                        type = written_type(program_, frame.function, target.getType());
      before.push_back(fmt::format("{} {} = 0;", type.empty() ? "auto" : type, name));
      if (type.empty()) text_.refuse(target.getExprLoc(), "adds to a value whose type has no name here");
      for (const Expr* mention : total.fold.totals) text_.replace({mention, &frame}, name);
      // The element need not exist if the loop never added to it.
      after.push_back(fmt::format("if ({0} == 0 && {1} != 0) {2} += {1};", lane, name, element));
    } else if ((kind == Kind::sum || kind == Kind::odd_bits) &&
               (!total.name.empty() || !starts_at_zero(loop, target))) {
      before.push_back(fmt::format("if ({} != 0) {} = 0;", lane, name));
    } else if (kind == Kind::product) {
      before.push_back(fmt::format("if ({} != 0) {} = 1;", lane, name));
    }
    const auto of_other_lane = [&](const std::string& value) {
      return fmt::format("__shfl_xor_sync(0xffffffff, {}, {})", value, passing_name(frame, "offset"));
    };
    const char better = kind == Kind::greatest ? '>' : '<';
    if (!is_extreme) {
      const char sign = kind == Kind::sum        ? '+'
                        : kind == Kind::product  ? '*'
                        : kind == Kind::all_bits ? '&'
                        : kind == Kind::any_bits ? '|'
                                                 : '^';
      return exchanges.push_back(fmt::format("{} {}= {};", name, sign, of_other_lane(name)));
    }
    if (is_real && !total.place)
      return exchanges.push_back(fmt::format("{0} = {1}({0}, {2});", name,
                                             kind == Kind::greatest ? "fmax" : "fmin", of_other_lane(name)));
    const auto fetch = [&](const std::string& value) {
      const std::string other = new_name(
          frame, "other_" + (as_operand(value) == value && value.find_first_of(".[-(") == std::string::npos
                                 ? value
                                 : name_for_access(value)));
      exchanges.push_back(fmt::format("const auto {} = {};", other, of_other_lane(value)));
      return other;
    };
    const std::string other = fetch(name);
    if (!total.place)
      return exchanges.push_back(fmt::format("if ({1} {2} {0}) {0} = {1};", name, other, better));
    const std::string place = text_.text_of({total.place->object, &frame}), other_place = fetch(place);
    exchanges.push_back(fmt::format("if ({1} {2} {0} || ({1} == {0} && {4} < {3})) {{", name, other, better,
                                    place, other_place));
    for (const std::string& line : {fmt::format("\t{} = {};", name, other),
                                    fmt::format("\t{} = {};", place, other_place), std::string("}")})
      exchanges.push_back(line);
  }

  SolitaryKernel& kernel_;
  Evaluator& values_;
  const Program& program_;
  FixPlan& plan_;
  KernelText text_;
  std::map<const CallFrame*, std::string> lanes_;
  std::map<const CallFrame*, std::set<std::string>> taken_;
};

void plan_more_threads(SolitaryKernel& kernel, Sharing sharing, std::vector<FixPlan>& ways) {
  FixPlan plan;
  const std::vector<const Stmt*> staging = shared_staging_of(kernel, plan);
  if (staging.empty()) plan.refuse(kernel.why_threads_meet);
  if (!plan.obstacle.empty()) return ways.push_back(plan);
  const WarpSteps steps(kernel, sharing, staging);
  plan.refuse(steps.obstacle);
  if (!plan.obstacle.empty()) return ways.push_back(plan);
  kernel.require_plain_outside_calls(plan);
  const AxisUse x = ThreadCoordinates(kernel.values, staging).axes[0];
  for (const WarpNumbering numbering : warp_numberings_for(x)) {
    FixPlan& way = ways.emplace_back(plan);
    WarpWriter(kernel, way).write(steps, x, numbering);
    launch_warps_for_threads(kernel, x, numbering, way);
  }
}

}  // namespace

void plan_fix(const Program& program, const common::WarpPerRow& fix, FixPlan& plan) {
  for_each_kernel(program, fix, plan, [&](SolitaryKernel& kernel) {
    // The best first: more threads hide more latency, and a test for overlap costs lines and time.
    std::vector<FixPlan> ways;
    plan_more_threads(kernel, Sharing::plain, ways);
    if (!ways.back().assumed_unless_shown.empty()) plan_more_threads(kernel, Sharing::tests_overlap, ways);
    if (!ways.back().obstacle.empty()) plan_more_threads(kernel, Sharing::searches, ways);
    // Only all files together show whether the launches can change.
    plan_rows_in_turn(kernel, ways.emplace_back());
    plan.completions.emplace_back([ways](const ProjectFacts& facts, FixPlan& chosen) mutable {
      for (FixPlan& way : ways) way.complete(facts);
      chosen.merge(std::ranges::min(ways, {}, [&](const FixPlan& way) {
        return std::pair(!way.obstacle.empty(), way.obstacle.empty() && !way.all_assumptions(facts).empty());
      }));
    });
  });
}

}  // namespace check
