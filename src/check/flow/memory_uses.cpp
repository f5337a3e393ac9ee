#include "check/flow/memory_uses.hpp"

#include "check/flow/effects.hpp"
#include "check/flow/switched_formulas.hpp"

namespace check {

using namespace clang;

namespace {

bool has_pointer_within(QualType type) {
  const RecordDecl* record = record_of(type);
  return record != nullptr ? llvm::any_of(parts_of(*record), has_pointer_within)
                           : type->getBaseElementTypeUnsafe()->isPointerType() || type->isReferenceType();
}

// Without what only adds `const` or goes to a base class.
const Expr& as_lent(const Expr& argument) {
  const auto* conversion = dyn_cast<ImplicitCastExpr>(argument.IgnoreParens());
  const bool is_same =
      conversion != nullptr && conversion->isGLValue() && conversion->getSubExpr()->isGLValue();
  return is_same ? as_lent(*conversion->getSubExpr()) : *argument.IgnoreParens();
}

class UseReader {
 public:
  UseReader(const Program& program, const FunctionDecl& function, OtherFiles others,
            std::vector<const FunctionDecl*> callers)
      : program_(program),
        function_(function),
        parents_(function.getBody()),
        others_(others),
        callers_(std::move(callers)) {
    callers_.push_back(&function);
  }

  void walk(const Stmt* statement) {
    if (statement == nullptr || isa<UnaryExprOrTypeTraitExpr>(statement)) return;
    if (const auto* branch = dyn_cast<IfStmt>(statement); branch != nullptr && branch->isConstexpr())
      return walk(branch->getNondiscardedCase(program_.context).value_or(nullptr));
    if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) {
      for (const Expr* capture : lambda->capture_inits()) walk(capture);
      return;
    }
    if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(statement)) walk(argument->getExpr());
    if (const auto* member = dyn_cast<CXXDefaultInitExpr>(statement)) walk(member->getExpr());
    for (const Stmt* child : statement->children()) walk(child);
    if (isa<AsmStmt, CXXNewExpr, CXXDeleteExpr, RecoveryExpr, AtomicExpr, VAArgExpr, CXXBindTemporaryExpr>(
            statement))
      return give_up(statement->getBeginLoc(), "has code whose effect on memory is not followed");
    if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<VarDecl>(declaration);
        if (variable != nullptr && variable->getType().isDestructedType() != QualType::DK_none)
          give_up(variable->getLocation(), "declares a variable with a destructor");
      }
    } else if (const auto uses = direct_uses_by(*statement); !uses.empty()) {
      for (const auto& [object, reads, writes] : uses) use(*object, reads, writes);
    } else if (const auto* made = dyn_cast<CXXConstructExpr>(statement)) {
      called(*made, *made->getConstructor(), nullptr, {made->getArgs(), made->getNumArgs()});
    } else if (const auto* call = dyn_cast<CallExpr>(statement)) {
      called(*call);
    }
  }

  MemoryUses found;

 private:
  void give_up(SourceLocation place, const std::string& what) {
    if (found.not_understood.empty()) found.not_understood = program_.place_name(place) + " " + what;
  }

  static void note(SourceLocation& first, SourceLocation place) {
    if (first.isInvalid()) first = place;
  }

  // The object is an lvalue, or else whatever a pointer leads to.
  void use(const Expr& written, bool reads, bool writes, const CallExpr* atomic = nullptr) {
    const Expr& object = as_lent(written);
    const Expr& stem = stem_of(object);
    if (const auto* choice = dyn_cast<ConditionalOperator>(&object);
        choice != nullptr && choice->isGLValue()) {
      use(*choice->getTrueExpr(), reads, writes, atomic);
      return use(*choice->getFalseExpr(), reads, writes, atomic);
    }
    if (object.getType().isVolatileQualified()) note(found.orders, object.getExprLoc());
    const VarDecl* variable = variable_named_by(&stem);
    const bool is_constant =
        variable != nullptr && !variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
        (variable->getType().isConstant(program_.context) || is_marked(*variable, "constant"));
    // A library returns a reference to an argument, which its call has used already.
    const auto* call = dyn_cast<CallExpr>(&stem);
    const bool is_passed_through = call != nullptr && call->isGLValue() && !writes &&
                                   call->getDirectCallee() != nullptr &&
                                   !program_.sources.is_in_project(call->getDirectCallee()->getLocation());
    if (is_constant || is_passed_through ||
        isa<MaterializeTemporaryExpr, StringLiteral, PredefinedExpr>(stem) ||
        (!object.isGLValue() && !object.getType()->isPointerType()) ||
        (variable != nullptr && is_only_named(*variable)))
      return;
    found.all.push_back({{&object, &function_}, &object, reads, writes, atomic});
  }

  bool is_only_named(const VarDecl& variable) {
    const auto [known, is_new] = only_named_.try_emplace(&variable);
    const auto is_lent = [&](const DeclRefExpr* mention) {
      return use_of(*mention, parents_) == ObjectUse::lent_const;
    };
    if (is_new) {
      known->second = is_private(variable, function_, parents_) &&
                      (!may_change(function_.getBody(), variable, parents_) ||
                       llvm::none_of(mentions_of(variable, function_.getBody()), is_lent));
    }
    return known->second;
  }

  void called(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (callee == nullptr || (method != nullptr && method->isVirtual()) || isa<CUDAKernelCallExpr>(call))
      return give_up(call.getExprLoc(), "calls a function that is only known at run time");
    ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
    const auto* member = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParenImpCasts());
    if (method != nullptr && isa<CXXOperatorCallExpr>(call))
      return called(call, *callee, arguments.front(), arguments.drop_front());
    called(call, *callee,
           member != nullptr && method != nullptr && !method->isStatic() ? member->getBase() : nullptr,
           arguments);
  }

  void called(const Expr& call, const FunctionDecl& callee, const Expr* object,
              ArrayRef<const Expr*> arguments) {
    if (callee.isTrivial()) {
      if (!arguments.empty()) use(*arguments.front(), true, false);
      if (object != nullptr) use(*object, false, true);
      return;
    }
    if (!program_.sources.is_in_project(callee.getLocation()) || callee.getBuiltinID() != 0 ||
        is_switched_formula(program_, callee))
      return called_library(call, callee, object, arguments);
    const QualType result = callee.getReturnType();
    if (!callee.hasBody() && others_ == OtherFiles::use_only_arguments && !has_pointer_within(result) &&
        !plain_name(callee).contains("assert")) {
      found.elsewhere.insert({&callee, call.getExprLoc()});
      return called_library(call, callee, object, arguments);
    }
    const FunctionDecl* definition = nullptr;
    if (callee.getBody(definition) == nullptr || llvm::is_contained(callers_, definition))
      return give_up(call.getExprLoc(),
                     "calls '" + function_name(callee) + "', which is recursive or defined in another file");
    if (may_hide_code(program_, definition->getSourceRange()))
      return give_up(definition->getLocation(), "has code that this build leaves out");
    UseReader inner(program_, *definition, others_, callers_);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) {
      for (const CXXCtorInitializer* each : constructor->inits()) inner.walk(each->getInit());
    }
    inner.walk(definition->getBody());
    found.helpers.insert(definition);
    found.helpers.insert(inner.found.helpers.begin(), inner.found.helpers.end());
    for (const auto& each : inner.found.elsewhere) found.elsewhere.insert(each);
    if (found.not_understood.empty()) found.not_understood = inner.found.not_understood;
    note(found.waits, inner.found.waits);
    note(found.exchanges, inner.found.exchanges);
    note(found.orders, inner.found.orders);
    for (const MemoryUse& each : inner.found.all) pass_out(each, call, *definition, object, arguments);
  }

  // What a callee does through a parameter is done to the argument.
  void pass_out(MemoryUse inner, const Expr& call, const FunctionDecl& callee, const Expr* object,
                ArrayRef<const Expr*> arguments) {
    const auto* method = dyn_cast<CXXMethodDecl>(&callee);
    const bool is_direct =
        inner.access.function == &callee && (method == nullptr || !method->getParent()->isLambda());
    const VarDecl* base = inner.access.function == &callee ? base_of(inner.access) : nullptr;
    const bool is_indirect =
        base != nullptr && (base->getType()->isPointerType() || base->getType()->isReferenceType());
    const bool is_callees = base != nullptr && base->hasLocalStorage() && base->getDeclContext() == &callee &&
                            !is_marked(*base, "shared");
    const Expr& stem = stem_of(*inner.access.expression);
    // The pointer itself, and not what it points to.
    if (is_callees &&
        (!is_indirect || (variable_named_by(&stem) == base && base->getType()->isPointerType())))
      return;
    if (is_direct && isa<CXXThisExpr>(stem)) {
      if (object != nullptr) use(*object, inner.reads, inner.writes, inner.atomic);
    } else if (const auto* parameter = dyn_cast_or_null<ParmVarDecl>(base);
               parameter != nullptr && is_callees) {
      use(*arguments[parameter->getFunctionScopeIndex()], inner.reads, inner.writes, inner.atomic);
    } else {
      inner.site = &call;
      found.all.push_back(inner);
    }
  }

  void called_library(const Expr& call, const FunctionDecl& callee, const Expr* object,
                      ArrayRef<const Expr*> arguments) {
    static const llvm::Regex waits("sync|^__(activemask|ballot|shfl|any|all|match|reduce)|^clock|barrier");
    const StringRef name = plain_name(callee);
    if (waits.match(name) || is_in_namespace(callee, "cooperative_groups")) {
      note(found.waits, call.getExprLoc());
      if (name != "__syncthreads") note(found.exchanges, call.getExprLoc());
    }
    if (name.contains("fence") || name.starts_with("surf") || name.starts_with("__nv_atomic"))
      note(found.orders, call.getExprLoc());
    if (name == "printf" || name.starts_with("__assert") || name == "_wassert") return;
    const auto* plain_call = dyn_cast<CallExpr>(&call);
    const CallExpr* atomic =
        plain_call != nullptr && !atomic_operation(program_, *plain_call).empty() ? plain_call : nullptr;
    const auto give = [&](const Expr& argument, bool is_const) {
      const QualType type = argument.getType();
      const QualType target = !argument.isGLValue() && type->isPointerType() ? type->getPointeeType() : type;
      const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(target));
      if (has_pointer_within(target) || (record != nullptr && has_device_call_operator(*record)) ||
          (record != nullptr && record->isLambda()))
        give_up(call.getExprLoc(), "gives pointers to '" + function_name(callee) + "'");
      use(argument, true, !is_const && !target.isConstQualified(), atomic);
    };
    if (object != nullptr) give(*object, cast<CXXMethodDecl>(callee).isConst());
    for (const Expr* argument : arguments) give(*argument, false);
    // Only assignment is known to leave nothing of the old value.
    const bool assigns = callee.getOverloadedOperator() == OO_Equal && object != nullptr;
    for (MemoryUse& each : found.all) {
      if (assigns && each.site == &as_lent(*object)) each.reads = false;
    }
  }

  const Program& program_;
  const FunctionDecl& function_;
  const ParentMap parents_;
  OtherFiles others_;
  std::vector<const FunctionDecl*> callers_;
  llvm::DenseMap<const VarDecl*, bool> only_named_;
};

// A jump out of the statement, or anything else that ends the thread.
bool may_leave(const Stmt* statement, bool keeps_break = false, bool keeps_continue = false) {
  if (statement == nullptr || isa<LambdaExpr>(statement)) return false;
  if (isa<ReturnStmt, GotoStmt>(statement) || (isa<BreakStmt>(statement) && !keeps_break) ||
      (isa<ContinueStmt>(statement) && !keeps_continue))
    return true;
  const bool is_loop = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement);
  return llvm::any_of(statement->children(), [&](const Stmt* child) {
    return may_leave(child, keeps_break || is_loop || isa<SwitchStmt>(statement), keeps_continue || is_loop);
  });
}

// What may happen in a statement, from the best to the worst.
enum class Way { ran_one, goes_on, left_without };

Way outcome_of(ArrayRef<const Expr*> parts, const Stmt* statement, const ParentMap& parents) {
  if (statement == nullptr) return Way::goes_on;
  if (isa<CompoundStmt>(statement)) {
    for (const Stmt* each : statement->children()) {
      if (const Way way = outcome_of(parts, each, parents); way != Way::goes_on) return way;
    }
    return Way::goes_on;
  }
  const auto is_sure = [&](const Expr* part) { return always_runs(*part, *statement, parents); };
  if (!isa<ForStmt, WhileStmt>(statement) && llvm::any_of(parts, is_sure)) return Way::ran_one;
  if (const auto* branch = dyn_cast<IfStmt>(statement))
    return std::max(outcome_of(parts, branch->getThen(), parents),
                    outcome_of(parts, branch->getElse(), parents));
  return may_leave(statement) ? Way::left_without : Way::goes_on;
}

}  // namespace

MemoryUses memory_uses_in(const Program& program, const FunctionDecl& function, const Stmt& code,
                          OtherFiles others) {
  UseReader reader(program, function, others, {});
  if (may_hide_code(program, code.getSourceRange()))
    reader.found.not_understood =
        program.place_name(code.getBeginLoc()) + " has code that this build leaves out";
  reader.walk(&code);
  return reader.found;
}

StringRef atomic_operation(const Program& program, const CallExpr& call) {
  StringRef name = callee_name(call);
  return name.consume_front("atomic") && !program.sources.is_in_project(call.getDirectCallee()->getLocation())
             ? name
             : "";
}

bool is_discarded(const Expr& expression, const ParentMap& parents) {
  const Stmt* parent = parents.getParent(&expression);
  if (isa_and_nonnull<ParenExpr, FullExpr>(parent)) return is_discarded(*cast<Expr>(parent), parents);
  if (const auto* outer = dyn_cast_or_null<Expr>(parent))
    return isa<CastExpr>(outer) && outer->getType()->isVoidType();
  if (const auto* branch = dyn_cast_or_null<IfStmt>(parent)) return branch->getCond() != &expression;
  if (const auto* loop = dyn_cast_or_null<ForStmt>(parent)) return loop->getCond() != &expression;
  if (const auto* loop = dyn_cast_or_null<WhileStmt>(parent)) return loop->getCond() != &expression;
  return isa_and_nonnull<SwitchCase>(parent) ||
         (isa_and_nonnull<CompoundStmt>(parent) && !isa_and_nonnull<StmtExpr>(parents.getParent(parent)));
}

bool always_runs(const Stmt& part, const Stmt& whole, const ParentMap& parents) {
  for (const Stmt* inner = &part; inner != &whole; inner = parents.getParent(inner)) {
    const Stmt* outer = parents.getParent(inner);
    if (outer == nullptr || isa<LambdaExpr, SwitchCase, CXXForRangeStmt>(outer)) return false;
    const auto* logical = dyn_cast<BinaryOperator>(outer);
    if (const auto* branch = dyn_cast<IfStmt>(outer);
        branch != nullptr && (inner == branch->getThen() || inner == branch->getElse()))
      return false;
    if (const auto* choice = dyn_cast<AbstractConditionalOperator>(outer);
        choice != nullptr && inner != choice->getCond())
      return false;
    if (logical != nullptr && logical->isLogicalOp() && inner == logical->getRHS()) return false;
    if (const auto* loop = dyn_cast<ForStmt>(outer);
        loop != nullptr && (inner == loop->getInc() || (inner == loop->getBody() && outer != &whole)))
      return false;
    if (const auto* loop = dyn_cast<WhileStmt>(outer);
        loop != nullptr && inner == loop->getBody() && outer != &whole)
      return false;
    if (const auto* loop = dyn_cast<DoStmt>(outer); loop != nullptr && inner == loop->getCond()) return false;
    if (!isa<CompoundStmt>(outer)) continue;
    for (const Stmt* earlier : outer->children()) {
      if (earlier == inner) break;
      if (may_leave(earlier)) return false;
    }
  }
  return true;
}

bool always_runs_one_of(ArrayRef<const Expr*> parts, ArrayRef<const Stmt*> statements,
                        const ParentMap& parents) {
  for (const Stmt* each : statements) {
    if (const Way way = outcome_of(parts, each, parents); way != Way::goes_on) return way == Way::ran_one;
  }
  return false;
}

bool lies_within(const Stmt* part, const Stmt* whole, const ParentMap& parents) {
  while (part != nullptr && part != whole) part = parents.getParent(part);
  return part != nullptr;
}

}  // namespace check
