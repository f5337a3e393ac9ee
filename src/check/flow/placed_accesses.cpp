#include "check/flow/placed_accesses.hpp"

#include "check/flow/memory_uses.hpp"
#include "check/flow/switched_formulas.hpp"

namespace check {

using namespace clang;

namespace {

// The frame for a call of one of the project's functions.
const CallFrame* frame_entered_by(Evaluator& values, const Stmt& statement, const CallFrame& frame) {
  const auto* call = dyn_cast<CallExpr>(&statement);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : function_used_by(statement);
  if (!isa<CallExpr, CXXConstructExpr>(statement) || callee == nullptr || callee->isTrivial() ||
      !values.program.sources.is_in_project(callee->getLocation()))
    return nullptr;
  return values.enter(cast<Expr>(statement), frame);
}

class AccessLister {
 public:
  explicit AccessLister(Evaluator& values) : values_(values) {}

  void visit(const Stmt& statement, const CallFrame& frame) {
    const auto uses = direct_uses_by(statement);
    for (const auto& [object, reads, writes] : uses) add(*object, frame, reads, writes);
    if (uses.empty() && frame_entered_by(values_, statement, frame) == nullptr)
      add_library_call(statement, frame);
  }

  std::vector<PlacedAccess> found;

 private:
  void add_library_call(const Stmt& statement, const CallFrame& frame) {
    const auto give = [&](const Expr& argument) {
      const QualType type = argument.isGLValue() ? argument.getType() : argument.getType()->getPointeeType();
      if (!type.isNull()) add(argument, frame, true, !type.isConstQualified());
    };
    if (const auto* made = dyn_cast<CXXConstructExpr>(&statement)) {
      for (const Expr* argument : made->arguments()) give(*argument);
    }
    const auto* call = dyn_cast<CallExpr>(&statement);
    if (call == nullptr) return;
    const StringRef name = callee_name(*call);
    if (name == "printf" || (call->getDirectCallee() != nullptr &&
                             may_print_in_some_build(values_.program, *call->getDirectCallee())))
      found.push_back({call, &frame, 0, 0, std::nullopt, nullptr, false, true});
    if (name == "printf" || name.contains("assert")) return;
    if (const auto* of_member = dyn_cast<CXXMemberCallExpr>(call))
      give(*of_member->getImplicitObjectArgument());
    const std::size_t first = found.size();
    for (const Expr* argument : call->arguments()) give(*argument);
    const bool is_atomic = !atomic_operation(values_.program, *call).empty();
    for (PlacedAccess& each : llvm::drop_begin(found, first)) {
      if (is_atomic) each.atomic = call;
      if (!each.object->isGLValue() && !is_atomic && name != "__ldg") each.size = 0;
    }
  }

  void add(const Expr& written, const CallFrame& frame, bool reads, bool writes) {
    const Expr& object = *written.IgnoreParens();
    if (const auto* choice = dyn_cast<ConditionalOperator>(&object);
        choice != nullptr && choice->isGLValue()) {
      add(*choice->getTrueExpr(), frame, reads, writes);
      return add(*choice->getFalseExpr(), frame, reads, writes);
    }
    const ASTContext& context = values_.program.context;
    const QualType type = object.isGLValue() ? object.getType() : object.getType()->getPointeeType();
    const auto* call = dyn_cast<CallExpr>(&object);
    // A library returns a reference to an argument, which its call has used already.
    if (type.isNull() || (call != nullptr && call->isGLValue() && !writes &&
                          frame_entered_by(values_, *call, frame) == nullptr))
      return;
    const bool has_size = !type->isIncompleteType() && type->isConstantSizeType() && !type->isFunctionType();
    PlacedAccess access{&object, &frame,
                        object.isGLValue() ? values_.address(object, frame) : values_.value(object, frame),
                        has_size ? context.getTypeSizeInChars(type).getQuantity() : 0};
    if (const Atom* base = values_.base_of(access.address)) access.base = *base;
    access.source = access.base ? values_.source_of(*access.base) : nullptr;
    const VarDecl* global = access.source != nullptr && access.source->kind == AtomSource::Kind::global
                                ? access.source->variable
                                : nullptr;
    if (global != nullptr && (global->getType().isConstant(context) || is_marked(*global, "constant")))
      return;
    std::tie(access.reads, access.writes) = std::pair(reads, writes);
    found.push_back(access);
  }

  Evaluator& values_;
};

}  // namespace

std::vector<Limit> limits_at(Evaluator& values, const Stmt* at, const CallFrame* frame) {
  std::vector<Limit> limits;
  for (; frame != nullptr; at = frame->call, frame = frame->caller) {
    for (const auto& [kind, test] : history_of(*at, frame->parents)) {
      if (kind != Earlier::Kind::held && kind != Earlier::Kind::failed) continue;
      if (const auto limit = limit_from(values, *cast<Expr>(test), *frame, kind == Earlier::Kind::held))
        limits.push_back(*limit);
    }
  }
  return limits;
}

void for_each_executed(Evaluator& values, const Stmt* code, const CallFrame& frame, PlacedVisitor visit,
                       llvm::function_ref<bool(const CallFrame&)> is_left_out) {
  if (code == nullptr || isa<UnaryExprOrTypeTraitExpr>(code)) return;
  const auto walk = [&](const Stmt* part, const CallFrame& in) {
    for_each_executed(values, part, in, visit, is_left_out);
  };
  if (const auto* branch = dyn_cast<IfStmt>(code); branch != nullptr && branch->isConstexpr())
    return walk(branch->getNondiscardedCase(values.program.context).value_or(nullptr), frame);
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(code)) walk(argument->getExpr(), frame);
  if (const auto* member = dyn_cast<CXXDefaultInitExpr>(code)) walk(member->getExpr(), frame);
  const auto* lambda = dyn_cast<LambdaExpr>(code);
  for (const Stmt* child : code->children()) {
    if (lambda == nullptr || child != lambda->getBody()) walk(child, frame);
  }
  const CallFrame* callee = frame_entered_by(values, *code, frame);
  if (callee != nullptr && !(is_left_out && is_left_out(*callee))) {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee->function)) {
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        walk(initialiser->getInit(), *callee);
    }
    walk(callee->function.getBody(), *callee);
  }
  visit(*code, frame);
}

std::vector<PlacedAccess> placed_accesses(Evaluator& values, const Stmt* code, const CallFrame& frame,
                                          llvm::function_ref<bool(const CallFrame&)> is_left_out) {
  AccessLister lister(values);
  for_each_executed(values, code, frame, std::bind_front(&AccessLister::visit, &lister), is_left_out);
  return lister.found;
}

std::optional<Limit> limit_from(Evaluator& values, const Expr& test, const CallFrame& frame, bool holds) {
  const Formula truth = holds ? values.value(test, frame) : 1 - values.value(test, frame);
  const Formula untruth = 1 - truth;
  if (const Atom* atom = truth.atom(); atom != nullptr && atom->name == "<")
    return Limit{atom->operands->front(), &test, &frame, holds, values.unsigned_sides_of(*atom)};
  if (const Atom* atom = untruth.atom(); atom != nullptr && atom->name == "<")
    return Limit{-1 - atom->operands->front(), &test, &frame, holds, values.unsigned_sides_of(*atom)};
  return std::nullopt;
}

std::vector<Limit> limits_on(Evaluator& values, const std::vector<PlacedAccess>& accesses) {
  const auto is_not_among = [](const std::vector<Limit>& limits, const Limit& limit) {
    return llvm::none_of(limits, [&](const Limit& other) { return other.negative == limit.negative; });
  };
  std::optional<std::vector<Limit>> shared;
  std::map<const Stmt*, std::vector<Limit>> in_kernel;
  for (const PlacedAccess& access : accesses) {
    if (access.is_own()) continue;
    // The kernel's own tests usually settle it, and one call of a helper may lead to many accesses.
    const Stmt* at = access.object;
    for (const CallFrame* in = access.frame; in->caller != nullptr; in = in->caller) at = in->call;
    const auto [outermost, is_new] = in_kernel.try_emplace(at);
    if (is_new) outermost->second = limits_at(values, at, &values.top());
    if (shared && llvm::none_of(*shared, std::bind_front(is_not_among, std::cref(outermost->second))))
      continue;
    const bool differs = access.address.holds([&](const Atom& atom) {
      const AtomSource* source = values.source_of(atom);
      return source != nullptr ? source->kind == AtomSource::Kind::uncertain : atom.operands->empty();
    });
    const std::vector<Limit> limits = limits_at(values, access.object, access.frame);
    // What only some threads read may not be there for others.
    if (!access.writes && !differs && limits.empty()) continue;
    if (!shared) shared = limits;
    std::erase_if(*shared, std::bind_front(is_not_among, std::cref(limits)));
  }
  return shared.value_or(std::vector<Limit>());
}

}  // namespace check
