#include "check/fixes/statement_text.hpp"
#include "check/flow/memory_uses.hpp"
#include "check/flow/own_atomics.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

class AtomicCombiner {
 public:
  AtomicCombiner(const Program& program, FixPlan& plan) : program_(program), plan_(plan) {}

  void combine_in(const FunctionDecl& function, const common::OnLines& fix) {
    if (!visited_.insert(&function).second) return;
    if (const StringRef operation = own_atomic_operation(program_, function); !operation.empty())
      return combine_before_calls(function, operation);
    const bool is_named = covers_any(program_, function.getBody()->getSourceRange(), fix.accesses);
    common::TextEdits edits;
    for_each_statement(function.getBody(), [&](const Stmt& part) {
      const auto* call = dyn_cast<CallExpr>(&part);
      const StringRef operation = call != nullptr ? atomic_operation(program_, *call) : "";
      if (call == nullptr || (is_named && !covers_any(program_, call->getSourceRange(), fix.accesses)))
        return;
      // The profile names the line of a call in place of the helper's own.
      const FunctionDecl* helper = call->getDirectCallee();
      if (helper != nullptr && program_.sources.is_users(*helper) && helper->getBody(helper) != nullptr)
        combine_in(*helper, fix);
      if (!llvm::is_contained({"Add", "Min", "Max"}, operation)) return;
      const std::optional<Splice> name = written_at(program_, call->getCallee()->getSourceRange());
      if (!name)
        return plan_.refuse(program_.place_name(call->getExprLoc()) + " has its atomic inside a macro");
      if (!may_combine(*call, function, operation, call->getType())) return;
      edits.insert(edit_for(program_, function,
                            {name->begin, name->end, "aligned::warp_atomic_" + operation.lower()}));
    });
    plan_.agree_on(program_.place_name(function.getLocation()), edits);
  }

 private:
  llvm::SetVector<const FunctionDecl*> with_callers(const FunctionDecl& function) const {
    llvm::SetVector<const FunctionDecl*> all;
    all.insert(&function);
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (const Program::Use& use : program_.uses) {
        if (use.caller != nullptr && declaresSameEntity(use.callee, all[i])) all.insert(use.caller);
      }
    }
    return all;
  }

  bool may_combine(const CallExpr& call, const FunctionDecl& caller, StringRef operation, QualType type) {
    constexpr std::uint64_t narrowest_bits = 32;
    const std::string place = program_.place_name(call.getExprLoc());
    if (!type->isArithmeticType() || program_.context.getTypeSize(type) < narrowest_bits)
      plan_.refuse(place + " updates a type that a warp does not add up");
    // One lane would act for the others, whose fences do not order what it does.
    for (const FunctionDecl* function : with_callers(caller)) {
      for_each_statement(function->getBody(), [&](const Stmt& part) {
        if (isa<CallExpr>(part) && callee_name(cast<CallExpr>(part)).contains("fence"))
          plan_.refuse(program_.place_name(part.getBeginLoc()) +
                       " has a fence, so the atomic may tell other threads to go on");
      });
    }
    plan_.reorders_arithmetic |= operation == "Add" && type->isFloatingType();
    use_header(program_, caller, "aligned/warp_atomic.hpp", plan_, plan_.lacks_headers);
    return plan_.obstacle.empty();
  }

  // The function stays as it is, for the calls that use its result.
  void combine_before_calls(const FunctionDecl& atomic, StringRef operation) {
    std::map<const FunctionDecl*, common::TextEdits> edits;
    for (const auto& [call, caller] : program_.calls) {
      const FunctionDecl* callee = call->getDirectCallee();
      if (callee == nullptr || caller == nullptr || callee->getCanonicalDecl() != atomic.getCanonicalDecl())
        continue;
      if (const std::optional<Splice> combined = combined_call(*call, *caller, operation))
        edits[caller].insert(edit_for(program_, *caller, *combined));
    }
    const auto calls_in = [&](const FunctionDecl* caller) {
      return fmt::format("{}, which calls '{}',", program_.place_name(caller->getLocation()),
                         plain_name(atomic).str());
    };
    for (const auto& [caller, same] : edits) plan_.agree_on(calls_in(caller), same);
    // An instance of the same template may call something else there.
    for (const FunctionDecl* other : program_.functions) {
      const auto is_twin = [&](const auto& each) { return &as_written(*each.first) == &as_written(*other); };
      if (other->doesThisDeclarationHaveABody() && !edits.contains(other) && llvm::any_of(edits, is_twin))
        plan_.agree_on(calls_in(other), {});
    }
    plan_.if_unchanged =
        fmt::format("{} defines an atomic function, each of whose calls uses its result or is inside a macro",
                    program_.place_name(atomic.getLocation()));
    const Region body = region_of(program_, atomic.getBody()->getSourceRange());
    plan_.conditions.emplace_back(
        [body, value = plain_name(*atomic.getParamDecl(1)).str()](const ProjectFacts& facts) {
          return facts.unseen.obstacle(
              {body, {}, {{value, body}, {"atomicCAS", body}, {"return", body}, {"break", body}}, {}});
        });
  }

  std::optional<Splice> combined_call(const CallExpr& call, const FunctionDecl& caller, StringRef operation) {
    const ParentMap parents(caller.getBody());
    const QualType type = call.getDirectCallee()->getParamDecl(1)->getType();
    std::optional<Splice> statement = statement_at(program_, call);
    const std::optional<Splice> address = written_at(program_, call.getArg(0)->getSourceRange());
    const std::optional<Splice> value = written_at(program_, call.getArg(1)->getSourceRange());
    const std::string type_text = written_type(program_, caller, type);
    if (!statement || !address || !value || type_text.empty() || !is_discarded(call, parents) ||
        isa<Expr>(parents.getParent(&call)) || call.getArg(0)->HasSideEffects(program_.context) ||
        !may_combine(call, caller, operation, type))
      return std::nullopt;
    const std::string name = unused_name(program_, caller,
                                         operation == "Add"   ? "sum"
                                         : operation == "Min" ? "least"
                                                              : "most",
                                         names_[&caller]);
    const Indentation layout(program_, caller, call);
    const std::string code = fmt::format("{} {} = {};{}if (aligned::warp_combine_{}({}, {})) {}", type_text,
                                         name, value->text, layout.line, operation.lower(), address->text,
                                         name, spliced(*statement, {{value->begin, value->end, name}}));
    statement->text = code;
    return isa<CompoundStmt>(parents.getParent(&call)) ? *statement : layout.braced(*statement);
  }

  const Program& program_;
  FixPlan& plan_;
  std::set<const FunctionDecl*> visited_;
  std::map<const FunctionDecl*, std::set<std::string>> names_;
};

}  // namespace

void plan_fix(const Program& program, const common::ReduceInWarp& fix, FixPlan& plan) {
  AtomicCombiner combiner(program, plan);
  for (const FunctionDecl* function : functions_on_lines(program, fix, plan))
    combiner.combine_in(*function, fix);
  if (plan.is_found && plan.if_unchanged.empty())
    plan.if_unchanged =
        first_line_of(fix) + " has no atomic that is shown to be a sum, a minimum or a maximum";
}

}  // namespace check
