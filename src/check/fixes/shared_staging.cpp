#include "check/fixes/shared_staging.hpp"

#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

bool is_barrier(const Stmt& part) {
  return isa<CallExpr>(part) && callee_name(cast<CallExpr>(part)) == "__syncthreads";
}

class StagingFinder {
 public:
  explicit StagingFinder(SolitaryKernel& kernel) : kernel_(kernel) {
    const auto all = cast<CompoundStmt>(top_.function.getBody())->body();
    const auto last_barrier =
        llvm::find_if(llvm::reverse(all), [](const Stmt* each) { return is_barrier(*each); });
    // A declaration belongs to it if nothing else needs the variables.
    for (const Stmt* each : llvm::make_range(last_barrier, llvm::reverse(all).end())) {
      const auto* declarations = dyn_cast<DeclStmt>(each);
      statements.push_back(each);
      if (declarations != nullptr &&
          !llvm::all_of(declarations->decls(), [&](const Decl* one) { return serves_only_staging(*one); }))
        statements.pop_back();
    }
  }

  bool is_alike_in_all_blocks() const {
    bool is_alike = true;
    for_each_executed(
        kernel_.values, top_.function.getBody(), top_, [&](const Stmt& part, const CallFrame& frame) {
          if (!is_staging(&part, &frame)) return void(is_alike &= !is_barrier(part));
          const auto coordinate = coordinate_in(part);
          const VarDecl* variable = variable_named_by(&part);
          is_alike &= (!coordinate || llvm::is_contained({Coordinate::thread_index, Coordinate::block_size},
                                                         coordinate->first)) &&
                      (&frame != &top_ || !isa<ReturnStmt, GotoStmt, LabelStmt>(part)) &&
                      (variable == nullptr || variable->getParentFunctionOrMethod() != &top_.function ||
                       serves_only_staging(*variable) || is_uniform(*variable));
        });
    return is_alike && llvm::all_of(kernel_.accesses, [&](const PlacedAccess& access) {
             if (!access.writes || access.is_own()) return true;
             // A pointer that is not followed might lead to shared memory.
             const bool is_known = access.source != nullptr &&
                                   access.source->kind != AtomSource::Kind::uncertain &&
                                   access.source->kind != AtomSource::Kind::stored;
             return is_known && is_shared(access) == is_staging(access.object, access.frame);
           });
  }

  // A block used to have its copy before it wrote anything, and now other blocks do that work.
  void require_sources_apart(FixPlan& plan) const {
    for (const PlacedAccess& source : kernel_.accesses) {
      if (source.is_own() || is_shared(source) || !is_staging(source.object, source.frame)) continue;
      for (const PlacedAccess& written : kernel_.accesses) {
        if (!written.writes || written.is_own() || is_shared(written)) continue;
        if (written.base == source.base) return plan.refuse(kernel_.why_threads_meet);
        Apart apart = never_overlap(kernel_.values.program, {source.object, &source.frame->function},
                                    {written.object, &written.frame->function});
        plan.assume_unless(std::move(apart.obstacle), std::move(apart.assumption));
      }
    }
  }

  std::vector<const Stmt*> statements;

 private:
  static bool is_shared(const PlacedAccess& access) {
    return access.source != nullptr && access.source->variable != nullptr &&
           is_marked(*access.source->variable, "shared");
  }

  bool is_staging(const Stmt* part, const CallFrame* frame) const {
    return llvm::any_of(statements, [&](const Stmt* each) { return runs_within(part, frame, *each, top_); });
  }

  bool serves_only_staging(const Decl& declared) const {
    const auto* variable = dyn_cast<VarDecl>(&declared);
    const auto declares_it = [&](const Stmt& part) {
      return isa<DeclStmt>(part) && llvm::is_contained(cast<DeclStmt>(part).decls(), variable);
    };
    return variable != nullptr &&
           llvm::any_of(statements, [&](const Stmt* each) { return holds_statement(each, declares_it); }) &&
           llvm::all_of(mentions_of(*variable, top_.function.getBody()),
                        [&](const DeclRefExpr* mention) { return is_staging(mention, &top_); });
  }

  // The same in every thread, whatever becomes of their coordinates.
  bool is_uniform(const VarDecl& variable) const {
    if (!variable.hasLocalStorage() || is_marked(variable, "shared")) return true;
    if (may_change(top_.function.getBody(), variable, top_.parents)) return false;
    return isa<ParmVarDecl>(variable) ||
           (variable.hasInit() && !holds_statement(variable.getInit(), [&](const Stmt& part) {
              const VarDecl* other = variable_named_by(&part);
              const auto* read = dyn_cast<ImplicitCastExpr>(&part);
              const bool loads = read != nullptr && read->getCastKind() == CK_LValueToRValue &&
                                 variable_named_by(read->getSubExpr()) == nullptr;
              return loads || isa<CallExpr, CXXConstructExpr>(part) || other == &variable ||
                     (other != nullptr && !is_uniform(*other));
            }));
  }

  SolitaryKernel& kernel_;
  const CallFrame& top_ = kernel_.values.top();
};

}  // namespace

std::vector<const Stmt*> shared_staging_of(SolitaryKernel& kernel, FixPlan& plan) {
  if (!kernel.why_lanes_matter.empty()) return {};
  const StagingFinder finder(kernel);
  if (finder.statements.empty() || !finder.is_alike_in_all_blocks()) return {};
  finder.require_sources_apart(plan);
  return finder.statements;
}

}  // namespace check
