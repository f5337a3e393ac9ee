// Shares a kernel's loop among a grid that fills the GPU. One thread, one block or a small grid ran it
// before.
#include "check/fixes/lane_loops.hpp"
#include "check/fixes/launch_edits.hpp"
#include "check/fixes/put_around.hpp"
#include "check/fixes/thread_guard.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

// Who shares the loop as it is written.
enum class Sharers : std::uint8_t { one_thread, one_block, grid };

Sharers sharers_in(const AxisUse& x) {
  const auto counts_blocks = [](const ExpressionIn& mention) {
    return coordinate_in(*mention.expression).value().first == Coordinate::block_index;
  };
  return x.mentions.empty()                        ? Sharers::one_thread
         : llvm::any_of(x.mentions, counts_blocks) ? Sharers::grid
                                                   : Sharers::one_block;
}

class LoopSpreader {
 public:
  LoopSpreader(SolitaryKernel& kernel, const Stmt& loop, FixPlan& plan)
      : kernel_(kernel), plan_(plan), loop_(kernel.values, loop, top_, stride()) {}

  void write(const common::SpreadLoop& fix) {
    plan_.refuse(loop_.obstacle);
    for (const auto& [stepper, obstacle] : loop_.outlasting) plan_.refuse(obstacle);
    if (!plan_.obstacle.empty()) return;
    bool is_after = false;
    for (const Stmt* each : kernel_.function().getBody()->children()) {
      if (each == &loop_.loop) {
        is_after = true;
      } else if (!isa<NullStmt>(each)) {
        is_after ? check_ending(*each) : check_beginning(*each);
      }
    }
    check_loop();
    require_apart(program_, loop_, plan_);
    note_reordered_sums(loop_, plan_);
    if (!plan_.obstacle.empty()) return;
    rewrite_kernel();
    rewrite_launches(fix);
  }

 private:
  void refuse(const Stmt& at, const char* what) {
    plan_.refuse(program_.place_name(at.getBeginLoc()) + " " + what);
  }

  std::optional<Formula> stride() const {
    if (sharers_ == Sharers::one_thread) return std::nullopt;
    if (sharers_ == Sharers::one_block) return coordinate_atom(Coordinate::block_size, 0);
    return x_.position.slope(coordinate_atom(Coordinate::block_index, 0)).value_or(0) *
           coordinate_atom(Coordinate::grid_size, 0);
  }

  bool depends_on_thread(const Stmt* code, const Stmt* left_out = nullptr) const {
    bool depends = false;
    for_each_executed(values_, code, top_, [&](const Stmt& part, const CallFrame& frame) {
      if (left_out == nullptr || !runs_within(&part, &frame, *left_out, top_))
        depends |= coordinate_in(part) || of_thread_.contains(variable_named_by(&part));
    });
    return depends;
  }

  // Some threads are in the loop while others are before it or past it.
  void keep_apart_from_loop(const PlacedAccess& outside) {
    for (const PlacedAccess& inside : loop_.accesses) {
      if (!inside.writes && !outside.writes) continue;
      if (inside.base == outside.base) return refuse(*outside.object, "uses memory that the loop uses too");
      Apart apart = never_overlap(program_, {inside.object, &inside.frame->function},
                                  {outside.object, &outside.frame->function});
      plan_.assume_unless(std::move(apart.obstacle), std::move(apart.assumption));
    }
    for (const PlacedAccess& read : outside.writes ? ArrayRef(read_before_) : ArrayRef<PlacedAccess>()) {
      Apart apart = never_overlap(program_, {read.object, &read.frame->function},
                                  {outside.object, &outside.frame->function});
      plan_.assume_unless(std::move(apart.obstacle), std::move(apart.assumption));
    }
  }

  void read_setting(const Stmt* code, const VarDecl* declared) {
    std::vector<const VarDecl*> set{declared};
    for (const PlacedAccess& access : placed_accesses(values_, code, top_)) {
      if (access.is_own()) {
        if (access.writes && access.source->frame == &top_) set.push_back(access.source->variable);
        continue;
      }
      if (access.writes)
        refuse(*access.object, "writes outside the loop, which every new thread would do too");
      keep_apart_from_loop(access);
      read_before_.push_back(access);
    }
    std::erase(set, nullptr);
    for (const VarDecl* variable : depends_on_thread(code) ? ArrayRef(set) : ArrayRef<const VarDecl*>()) {
      of_thread_.insert(variable);
      if (!is_private(*variable, top_.function, top_.parents))
        refuse(*code, "depends on which thread takes the element");
    }
  }

  void check_beginning(const Stmt& statement) {
    if (isa<Expr>(statement)) return read_setting(&statement, nullptr);
    const auto* declarations = dyn_cast<DeclStmt>(&statement);
    if (declarations == nullptr) return refuse(statement, "does more before the loop than set variables");
    for (const Decl* each : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(each)) read_setting(variable->getInit(), variable);
    }
  }

  // A sum that starts from zero comes out the same from any number of threads, as does a least or a greatest.
  bool hands_in(const CallExpr& atomic, const SharedLoop::Total& total) const {
    const VarDecl* variable = variable_named_by(total.fold.totals.front());
    const StringRef operation = atomic_operation(program_, atomic);
    if (variable == nullptr || total.place ||
        variable_named_by(atomic.getArg(1)->IgnoreParenImpCasts()) != variable ||
        !program_.context.hasSameUnqualifiedType(variable->getType(), atomic.getType()) ||
        of_thread_.contains(variable))
      return false;
    if (total.fold.kind == Fold::Kind::sum)
      return operation == "Add" && starts_at_zero(loop_, *total.fold.totals.front());
    return (total.fold.kind == Fold::Kind::least && operation == "Min") ||
           (total.fold.kind == Fold::Kind::greatest && operation == "Max");
  }

  void check_ending(const Stmt& statement) {
    if (isa<ReturnStmt>(statement) && statement.children().empty()) return;
    const auto* atomic = dyn_cast<CallExpr>(&statement);
    const auto is_changed = [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      return isa<CallExpr>(part) ||
             (variable != nullptr && (may_change(top_.function.getBody(), *variable, top_.parents) ||
                                      !is_private(*variable, top_.function, top_.parents)));
    };
    if (atomic == nullptr || atomic->getNumArgs() != 2 || depends_on_thread(atomic) ||
        holds_statement(atomic->getArg(0), is_changed) ||
        llvm::none_of(loop_.totals, [&](const SharedLoop::Total& total) { return hands_in(*atomic, total); }))
      return refuse(statement, "does more after the loop than hand in a total with an atomic");
    for (const PlacedAccess& access : placed_accesses(values_, atomic, top_)) {
      if (!access.is_own()) keep_apart_from_loop(access);
    }
  }

  void check_loop() {
    for (const SharedLoop::Total& total : loop_.totals) {
      if (!total.target.is_own())
        refuse(*total.target.object, "adds to memory that all threads would then share");
    }
    const CountedLoop::Stepper& counter = loop_.steppers.front();
    if (const auto* first = dyn_cast_or_null<DeclStmt>(loop_.first_clause)) check_beginning(*first);
    if (isa_and_nonnull<Expr>(loop_.first_clause)) check_beginning(*loop_.first_clause);
    of_thread_.erase(counter.variable);
    for (const Stmt* part : std::initializer_list<const Stmt*>{loop_.test, loop_.body, loop_.last_clause}) {
      if (depends_on_thread(part, counter.change)) refuse(*part, "depends on which thread takes the element");
    }
    if (sharers_ == Sharers::one_thread) return;
    const Formula start = counter.start != nullptr
                              ? values_.value(*counter.start, top_)
                              : values_.value_before(loop_.loop, *counter.variable, top_);
    const Formula offset =
        start - (sharers_ == Sharers::grid ? x_.position : coordinate_atom(Coordinate::thread_index, 0));
    const bool may_differ = holds_coordinates(offset) || offset.holds([&](const Atom& atom) {
      const AtomSource* source = values_.source_of(atom);
      return source != nullptr && source->kind == AtomSource::Kind::uncertain;
    });
    if (may_differ || loop_.steppers.size() != 1 || loop_.step != 1 || loop_.in_place_of_unequal != nullptr ||
        counter.amount == nullptr || values_.value(*counter.amount, top_) != stride())
      refuse(loop_.loop, "does not start at the thread's index and step by the number of threads");
  }

  void rewrite_kernel() {
    KernelText text(values_, "_spread");
    if (sharers_ == Sharers::one_block) {
      text.rewrite(x_.mentions, [](Coordinate coordinate, std::size_t) {
        return coordinate == Coordinate::thread_index ? position_text(0) : "gridDim.x * blockDim.x";
      });
    } else if (sharers_ == Sharers::one_thread) {
      std::set<std::string> taken;
      const std::string thread = unused_name(program_, as_written(top_.function), "thread", taken),
                        threads = unused_name(program_, as_written(top_.function), "threads", taken);
      auto [edits, before] = header_for_lanes(text, program_, loop_, thread, threads);
      before.insert(before.begin(), fmt::format("const int {} = {}, {} = gridDim.x * blockDim.x;", thread,
                                                position_text(0), threads));
      for (const Splice& edit : edits) text.add(top_, edit);
      put_around(text, program_, loop_.loop, top_, {before, "", {}});
    }
    plan_.agree_on(kernel_.place(), text.finish(plan_.called_less));
    plan_.refuse(text.obstacle);
  }

  void rewrite_launches(const common::SpreadLoop& fix) {
    std::optional<Formula> width;
    if (!x_.widths.empty()) width = values_.value(*x_.widths.front().expression, *x_.widths.front().frame);
    NewLaunch launch;
    launch.grid[0] = {NewGridExtent::Kind::fixed, static_cast<std::int64_t>(fix.blocks)};
    if (!width && !is_marked(kernel_.function(), "launch_bounds"))
      launch.block[0].number = static_cast<std::int64_t>(fix.block_threads);
    plan_.completions.emplace_back([kernel = LaunchedKernel(program_, kernel_.function()), sharers = sharers_,
                                    width, launch](const ProjectFacts& facts, FixPlan& plan) {
      const std::vector<LaunchSite> sites = launches_of(kernel, facts, plan);
      for (const LaunchSite& site : sites) {
        const Formula copies = site.threads_along(1) * site.threads_along(2) *
                               (sharers == Sharers::grid        ? 1
                                : sharers == Sharers::one_block ? site.grid.extents[0]
                                                                : site.threads_along(0));
        if (copies != 1) return plan.refuse(site.place + " may launch several threads for each iteration");
        if (width && site.evaluate(*width) != site.block.extents[0])
          return plan.refuse(site.place + " is not shown to launch the block that the kernel counts on");
        edit_launch(site, launch, sites, plan);
      }
    });
  }

  SolitaryKernel& kernel_;
  FixPlan& plan_;
  Evaluator& values_ = kernel_.values;
  const Program& program_ = values_.program;
  const CallFrame& top_ = values_.top();
  const AxisUse& x_ = kernel_.coordinates.axes[0];
  const Sharers sharers_ = sharers_in(x_);
  const SharedLoop loop_;
  std::set<const VarDecl*> of_thread_;  // the variables whose values come from its coordinates
  std::vector<PlacedAccess> read_before_;
};

}  // namespace

void plan_fix(const Program& program, const common::SpreadLoop& fix, FixPlan& plan) {
  for_each_solitary_kernel(program, fix, plan, [&](SolitaryKernel& kernel) {
    const auto statements = kernel.function().getBody()->children();
    const auto loop = llvm::find_if(statements, [](const Stmt* each) { return CountedLoop::may_be(*each); });
    if (loop == statements.end()) return plan.refuse(kernel.place() + " has no loop around all of its work");
    if (fix.blocks == 0 || is_marked(kernel.function(), "cluster_dims"))
      return plan.refuse(kernel.place() + " has to keep its grid");
    LoopSpreader(kernel, **loop, plan).write(fix);
  });
}

}  // namespace check
