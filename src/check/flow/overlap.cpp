#include "check/flow/overlap.hpp"

#include "check/flow/effects.hpp"
#include "check/flow/object_use.hpp"
#include "check/flow/provenance_reader.hpp"

namespace check {

using namespace clang;

namespace {

// One step from an access towards its base: the pointer or the object that it is a part of.
const Expr* derived_from(const Expr& expression) {
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(&expression)) return element->getBase();
  if (const auto* member = dyn_cast<MemberExpr>(&expression)) {
    const FieldDecl* field = field_named_by(member);
    return field != nullptr && !field->getType()->isReferenceType() ? member->getBase() : nullptr;
  }
  if (const auto* conversion = dyn_cast<CastExpr>(&expression)) {
    const bool keeps_address =
        llvm::is_contained({CK_NoOp, CK_BitCast, CK_LValueBitCast, CK_ArrayToPointerDecay, CK_DerivedToBase,
                            CK_UncheckedDerivedToBase},
                           conversion->getCastKind());
    return keeps_address ? conversion->getSubExpr() : nullptr;
  }
  if (const auto* sum = dyn_cast<BinaryOperator>(&expression); sum != nullptr && sum->isAdditiveOp())
    return sum->getLHS()->getType()->isPointerType() ? sum->getLHS() : sum->getRHS();
  const Expr* target = operand_of(UO_Deref, &expression);
  return target != nullptr ? target : operand_of(UO_AddrOf, &expression);
}

// It may be stepped, but never points into anything else.
bool keeps_its_array(const VarDecl& pointer, const FunctionDecl& function) {
  const ParentMap parents(function.getBody());
  return is_private(pointer, function, parents) &&
         llvm::none_of(mentions_of(pointer, function.getBody()), [&](const DeclRefExpr* mention) {
           return use_of(*mention, parents) == ObjectUse::written;
         });
}

bool is_promised_apart(const Program& program, const MemoryAccess& first, const MemoryAccess& second) {
  const VarDecl *one = base_of(first), *other = base_of(second);
  if (one == nullptr || other == nullptr || one == other || first.function != second.function ||
      may_hide_code(program, first.function->getSourceRange()))
    return false;
  const auto is_restricted = [](const VarDecl* base) { return base->getType().isRestrictQualified(); };
  // What a function declares for itself did not exist when its arguments were chosen.
  const auto is_own = [](const VarDecl* base) {
    return base->hasLocalStorage() && !base->getType()->isPointerType() &&
           !base->getType()->isReferenceType();
  };
  return is_restricted(one) || is_restricted(other) || is_own(one) || is_own(other);
}

std::string name_of_access(const Program& program, const MemoryAccess& access) {
  if (const VarDecl* base = base_of(access)) return base->getNameAsString();
  const Expr& stem = stem_of(*access.expression);
  return isa<CXXThisExpr>(stem) ? "this" : program.text(stem.getSourceRange()).str();
}

// A kernel takes it by value. The raw lexer reads `<<<` as `<<` and `<`.
bool is_launch_argument(const Mention& word) {
  if (!llvm::is_contained({"(", ","}, word.at(-1)) || !llvm::is_contained({",", ")"}, word.at(1)))
    return false;
  std::ptrdiff_t distance = -1;
  for (int depth = 0; !word.at(distance).empty(); --distance) {
    depth += int(word.at(distance) == ")") - int(word.at(distance) == "(");
    if (depth < 0) break;
  }
  if (word.at(distance - 1) != ">" || word.at(distance - 2) != ">>") return false;
  while (!llvm::is_contained({"", ";", "<<"}, word.at(distance))) --distance;
  return word.at(distance) == "<<" && word.at(distance + 1) == "<";
}

// Such a mention cannot make a pointer point elsewhere, nor give it to a function that could.
bool only_uses_memory(const Name& /*name*/, const Mention& word) {
  static const llvm::Regex library("^(cuda(Mem|Free|Malloc)|cublas|cufft|(f|sn?)?printf$|free$|sizeof$|if$)");
  return llvm::is_contained({"[", ".", "->"}, word.at(1)) || is_launch_argument(word) ||
         (word.at(1) != "=" && word.at(1) != "(" && !word.enclosing_call().contains("Symbol") &&
          library.match(word.enclosing_call()));
}

}  // namespace

const Expr& stem_of(const Expr& access) {
  const Expr* inner = derived_from(*access.IgnoreParens());
  return inner != nullptr ? stem_of(*inner) : *access.IgnoreParens();
}

const VarDecl* base_of(const MemoryAccess& access) {
  const Expr* part = &stem_of(*access.expression);
  const auto* read = dyn_cast<ImplicitCastExpr>(part);
  const bool is_pointer = read != nullptr && read->getCastKind() == CK_LValueToRValue;
  const VarDecl* variable = variable_named_by(is_pointer ? read->getSubExpr()->IgnoreParens() : part);
  if (variable == nullptr || (is_pointer && !keeps_its_array(*variable, *access.function))) return nullptr;
  if (isa<ParmVarDecl>(variable) || (!is_pointer && !variable->getType()->isReferenceType())) return variable;
  const bool names_itself = !mentions_of(*variable, variable->getInit()).empty();
  return variable->hasInit() && variable->getParentFunctionOrMethod() == access.function && !names_itself
             ? base_of({variable->getInit(), access.function})
             : nullptr;
}

Apart never_overlap(const Program& program, const MemoryAccess& first, const MemoryAccess& second) {
  const std::string one = name_of_access(program, first), other = name_of_access(program, second);
  const std::string both = one == other
                               ? fmt::format("two accesses to '{}'", one)
                               : fmt::format("'{}' and '{}'", std::min(one, other), std::max(one, other));
  const std::string assumption =
      fmt::format("{} never overlap in '{}'", both, function_name(*first.function));
  if (is_promised_apart(program, first, second))
    return {[](const ProjectFacts& /*facts*/) { return std::string(); }, assumption};
  const auto probe = [&](const MemoryAccess& access) {
    return provenance::Probe{symbol_of(program, *access.function),
                             provenance::key_of(program, *access.expression)};
  };
  const auto obstacle =
      [a = probe(first), b = probe(second),
       subject = region_of(program, first.function->getSourceRange())](const ProjectFacts& facts) {
        const provenance::Verdict verdict = facts.provenance.compare(a, b);
        return !verdict.obstacle.empty()
                   ? verdict.obstacle
                   : facts.unseen.obstacle({subject, verdict.functions, verdict.names, only_uses_memory});
      };
  return {obstacle, assumption};
}

}  // namespace check
