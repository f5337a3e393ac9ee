#include "check/fixes/rows_in_turn.hpp"

#include "check/fixes/lane_loops.hpp"
#include "check/fixes/put_around.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

class TurnWriter {
 public:
  TurnWriter(SolitaryKernel& kernel, const SharedLoop& loop, KernelText& text, std::set<std::string>& taken)
      : values_(kernel.values),
        program_(kernel.values.program),
        loop_(loop),
        frame_(loop.frame),
        text_(text),
        taken_(taken),
        warp_(new_name("warp")),
        lane_(new_name("lane")),
        lanes_(new_name("lanes")),
        owner_(new_name("owner")) {}

  void write() {
    const LaneHeader header = header_for_lanes(text_, program_, loop_, lane_, lanes_);
    if (!header.before.empty())
      return text_.refuse(loop_.loop.getBeginLoc(), "does not set its counter anew for each row");
    edits_ = header.edits;
    for (const SharedLoop::Total& total : loop_.totals) add_total(total);
    check_what_is_not_named();
    fetch_variables();
    std::optional<Splice> whole = statement_at(program_, loop_.loop);
    if (!whole || !text_.obstacle.empty())
      return text_.refuse(loop_.loop.getBeginLoc(), "would have to change within a macro");
    const std::string& file = text_.saved_text_at(loop_.loop.getBeginLoc());
    whole->begin = file.find_first_not_of(" \t", before_pragmas(file, whole->begin));
    whole->text = file.substr(whole->begin, whole->end - whole->begin);
    const Indentation layout(program_, frame_.function, loop_.loop);
    const bool stands_alone = !isa<CompoundStmt>(frame_.parents.getParent(&loop_.loop));
    fetches_.push_back(spliced(*whole, edits_));
    llvm::append_range(fetches_, results_);
    const std::string code = llvm::join(
        std::array{std::string("// The lanes that are here take each other's rows in turn, so that they use "
                               "neighbouring elements."),
                   fmt::format("const auto {} = cooperative_groups::coalesced_threads();", warp_),
                   fmt::format("const int {1} = {0}.thread_rank(), {2} = {0}.size();", warp_, lane_, lanes_),
                   warp_ + ".sync();",
                   fmt::format("for (int {0} = 0; {0} < {1}; ++{0}){2}{3}", owner_, lanes_, layout.brace,
                               layout.block(llvm::join(fetches_, layout.line))),
                   warp_ + ".sync();"},
        layout.line);
    text_.add(frame_, {whole->begin, whole->end, stands_alone ? layout.block(code) : code});
  }

 private:
  std::string new_name(const std::string& wanted) {
    return unused_name(program_, as_written(frame_.function), wanted, taken_);
  }

  void rename(const Expr& mention, const std::string& name) {
    renamed_.push_back(&mention);
    if (const auto written = written_at(program_, mention.getSourceRange()))
      return edits_.push_back({written->begin, written->end, name});
    text_.refuse(mention.getExprLoc(), "would have to change within a macro");
  }

  bool is_same_in_all_lanes(const Formula& formula) const {
    // Lanes may meet in a function that they have called from different places.
    for (const CallFrame* in = &frame_; in->caller != nullptr; in = in->caller) {
      const auto calls_it = [&](const Program::Use& use) {
        return declaresSameEntity(use.callee, &in->function);
      };
      if (llvm::count_if(program_.uses, calls_it) > 1) return false;
    }
    return !formula.holds([&](const Atom& atom) {
      const AtomSource* source = values_.source_of(atom);
      if (source == nullptr) return atom.name.starts_with("threadIdx");
      return source->kind != AtomSource::Kind::given && source->kind != AtomSource::Kind::global &&
             (source->kind != AtomSource::Kind::own || !is_kernels_argument(source->variable));
    });
  }

  bool is_kernels_argument(const VarDecl* variable) const {
    const CallFrame& top = values_.top();
    return isa_and_nonnull<ParmVarDecl>(variable) && variable->getDeclContext() == &top.function &&
           llvm::none_of(placed_accesses(values_, top.function.getBody(), top),
                         [&](const PlacedAccess& each) {
                           return each.writes && each.is_own() && each.source->variable == variable;
                         });
  }

  void add_total(const SharedLoop::Total& total) {
    using Kind = Fold::Kind;
    static const std::map<Kind, std::pair<const char*, const char*>> operations{
        {Kind::sum, {"plus", "+="}},        {Kind::least, {"less", "="}},
        {Kind::greatest, {"greater", "="}}, {Kind::all_bits, {"bit_and", "="}},
        {Kind::any_bits, {"bit_or", "="}},  {Kind::odd_bits, {"bit_xor", "^="}}};
    const Expr& target = *total.fold.totals.front();
    const std::string type = written_type(program_, frame_.function, target.getType()),
                      name = text_.text_of({&target, &frame_});
    if (total.place || !total.name.empty() || !operations.contains(total.fold.kind) || type.empty())
      return text_.refuse(target.getExprLoc(), "keeps a total that the lanes cannot combine");
    const auto [operation, assignment] = operations.at(total.fold.kind);
    const std::string part =
        new_name("partial_" + (variable_named_by(&target) != nullptr ? name : name_for_access(name)));
    const bool starts_empty = StringRef(assignment) != "=";
    fetches_.push_back(fmt::format("{} {} = {};", type, part,
                                   starts_empty ? "0" : fmt::format("{}.shfl({}, {})", warp_, name, owner_)));
    results_.push_back(
        fmt::format("{0} = cooperative_groups::reduce({1}, {0}, cooperative_groups::{2}<{3}>());", part,
                    warp_, operation, type));
    // An element need not exist if the loop never added to it.
    results_.push_back(fmt::format("if ({} == {}{}) {} {} {};", lane_, owner_,
                                   total.target.is_own() ? "" : " && " + part + " != 0", name, assignment,
                                   part));
    for (const Expr* mention : total.fold.totals) rename(*mention, part);
  }

  // A lane can fetch the owner's variables, but not what it reaches otherwise.
  void check_what_is_not_named() {
    for_each_executed(values_, &loop_.loop, frame_, [&](const Stmt& part, const CallFrame& in) {
      const auto coordinate = coordinate_in(part);
      const bool is_other_object = isa<CXXThisExpr>(part) && &in == &frame_ &&
                                   !is_same_in_all_lanes(values_.value(cast<Expr>(part), in));
      const auto* name = dyn_cast<DeclRefExpr>(&part);
      const bool is_captured =
          name != nullptr && &in != &frame_ && name->refersToEnclosingVariableOrCapture();
      if ((coordinate && coordinate->first == Coordinate::thread_index) || is_other_object || is_captured)
        text_.refuse(part.getBeginLoc(), "depends on the thread that runs it");
    });
  }

  void fetch_variables() {
    constexpr std::int64_t most_bytes_in_a_shuffle = 32;
    std::map<const VarDecl*, std::string> copies;
    const std::vector<PlacedAccess> accesses = placed_accesses(values_, &loop_.loop, frame_);
    for_each_statement(&loop_.loop, [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      const auto is_in = [&](const Expr* whole) { return lies_within(&part, whole, frame_.parents); };
      const auto changes_it = [&](const PlacedAccess& each) {
        return each.writes && each.is_own() && each.source->variable == variable;
      };
      if (variable == nullptr || !variable->hasLocalStorage() || is_marked(*variable, "shared") ||
          llvm::any_of(renamed_, is_in) ||
          loop_.loop.getSourceRange().fullyContains(
              program_.manager.getExpansionLoc(variable->getLocation())))
        return;
      const Expr& mention = cast<Expr>(part);
      const QualType type = variable->getType();
      // What the loop sets anew in each iteration may be the lane's own.
      const bool is_scratch = llvm::any_of(accesses, changes_it) &&
                              llvm::none_of(loop_.totals, [&](const SharedLoop::Total& total) {
                                return changes_it(total.target);
                              });
      const bool is_from_host = cast<DeclRefExpr>(part).refersToEnclosingVariableOrCapture() &&
                                !is_device_only(*cast<FunctionDecl>(variable->getParentFunctionOrMethod())) &&
                                !is_kernel(*cast<FunctionDecl>(variable->getParentFunctionOrMethod()));
      if (is_scratch || is_from_host || is_kernels_argument(variable) ||
          variable->isUsableInConstantExpressions(program_.context))
        return;
      const Formula value =
          type->isReferenceType() ? values_.address(mention, frame_) : values_.value(mention, frame_);
      if (is_same_in_all_lanes(value)) return;
      const Atom* base = type->isPointerType() ? values_.base_of(value) : nullptr;
      const bool leads_to_memory = base != nullptr &&
                                   values_.source_of(*base)->kind != AtomSource::Kind::own &&
                                   values_.source_of(*base)->kind != AtomSource::Kind::uncertain;
      const RecordDecl* record = type->getAsRecordDecl();
      const bool is_plain =
          type->isArithmeticType() || type->isEnumeralType() ||
          (record != nullptr && type.isTrivialType(program_.context) &&
           static_cast<std::int64_t>(size_in_bytes(*record)) <= most_bytes_in_a_shuffle &&
           llvm::all_of(parts_of(*record), [](QualType each) { return each->isArithmeticType(); }));
      if (!is_plain && !leads_to_memory)
        return text_.refuse(part.getBeginLoc(), fmt::format("uses '{}', which only its own thread can reach",
                                                            variable->getNameAsString()));
      const auto [copy, is_new] = copies.try_emplace(variable);
      if (is_new) {
        copy->second = new_name(owner_ + "_" + variable->getNameAsString());
        fetches_.push_back(fmt::format("const auto {} = {}.shfl({}, {});", copy->second, warp_,
                                       variable->getNameAsString(), owner_));
      }
      rename(mention, copy->second);
    });
  }

  Evaluator& values_;
  const Program& program_;
  const SharedLoop& loop_;
  const CallFrame& frame_;
  KernelText& text_;
  std::set<std::string>& taken_;
  std::string warp_, lane_, lanes_, owner_;
  std::vector<Splice> edits_;  // within the loop
  std::vector<const Expr*> renamed_;
  std::vector<std::string> fetches_, results_;  // the statements before and after it
};

}  // namespace

void plan_rows_in_turn(SolitaryKernel& kernel, FixPlan& plan) {
  const Program& program = kernel.values.program;
  std::deque<SharedLoop> loops;
  for_each_executed(kernel.values, kernel.function().getBody(), kernel.values.top(),
                    [&](const Stmt& part, const CallFrame& frame) {
                      if (!CountedLoop::may_be(part)) return;
                      const MemoryUses uses = memory_uses_in(program, frame.function, part);
                      if (uses.waits.isValid() || uses.orders.isValid() || !uses.not_understood.empty())
                        return;
                      const SharedLoop& loop = loops.emplace_back(kernel.values, part, frame);
                      if (!loop.obstacle.empty() || !loop.outlasting.empty() || !runs_along_row(kernel, loop))
                        loops.pop_back();
                    });
  if (loops.empty()) return plan.refuse(kernel.place() + " has no loop along a row");
  KernelText text(kernel.values, "_by_warp");
  text.needs_warps = true;
  std::map<const CallFrame*, std::set<std::string>> taken;
  for (const SharedLoop& loop : loops) {
    const auto holds_it = [&](const SharedLoop& other) {
      return &other != &loop && runs_within(&loop.loop, &loop.frame, other.loop, other.frame);
    };
    if (llvm::any_of(loops, holds_it)) continue;
    TurnWriter(kernel, loop, text, taken[&loop.frame]).write();
    require_apart(program, loop, plan);
    note_reordered_sums(loop, plan);
    add_include(program, loop.loop.getBeginLoc(), "cooperative_groups.h", plan.edits);
    if (!loop.totals.empty())
      add_include(program, loop.loop.getBeginLoc(), "cooperative_groups/reduce.h", plan.edits);
  }
  plan.agree_on(kernel.place(), text.finish(plan.called_less));
  plan.refuse(text.obstacle);
}

}  // namespace check
