#include "check/flow/effects.hpp"

#include "check/flow/known_functions.hpp"

namespace check {

using namespace clang;

namespace {

bool has_reference_field(QualType type) {
  const RecordDecl* record = record_of(type);
  return type->isReferenceType() ||
         (record != nullptr && llvm::any_of(parts_of(*record), has_reference_field));
}

// These look at their object or arguments, and do nothing else.
bool only_reads(const FunctionDecl& callee) {
  if (!callee.isInStdNamespace() && !callee.getParent()->getEnclosingNamespaceContext()->isStdNamespace())
    return false;
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  if (method == nullptr) {
    const auto is_number = [](const ParmVarDecl* each) {
      return each->getType().getNonReferenceType()->isArithmeticType();
    };
    return llvm::is_contained({"min", "max", "clamp"}, plain_name(callee)) &&
           llvm::all_of(callee.parameters(), is_number);
  }
  return llvm::is_contained({"vector", "array", "span"}, plain_name(*method->getParent())) &&
         (method->getOverloadedOperator() == OO_Subscript ||
          llvm::is_contained({"size", "empty", "front", "back"}, plain_name(callee)));
}

class QuietCode {
 public:
  explicit QuietCode(const Program& program) : program_(program) {}

  bool holds_for(const FunctionDecl& declared, bool owns_this) {
    const FunctionDecl* function = &declared;
    if (declared.isTrivial()) return true;
    if (declared.getBody(function) == nullptr || !program_.sources.is_in_project(function->getLocation()) ||
        may_hide_code(program_, function->getSourceRange()))
      return false;
    if (!seen_.emplace(function, owns_this).second) return true;
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
      for (const CXXCtorInitializer* initialiser : constructor->inits()) {
        if (!holds_for(initialiser->getInit(), true)) return false;
      }
    }
    return holds_for(function->getBody(), owns_this);
  }

  bool holds_for(const Stmt* statement, bool owns_this) {
    if (statement == nullptr) return true;
    if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(statement))
      return holds_for(argument->getExpr(), false);
    if (const auto* member = dyn_cast<CXXDefaultInitExpr>(statement))
      return holds_for(member->getExpr(), true);
    if (const auto* made = dyn_cast<CXXConstructExpr>(statement);
        made != nullptr && is_plain_container(*made)) {
      return llvm::all_of(made->arguments(), [&](const Expr* argument) {
        return argument->isDefaultArgument() || holds_for(argument, owns_this);
      });
    }
    // These are the only uses of an array's address, and of `this`, that keep no pointer.
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(statement))
      return holds_for(element->getBase()->IgnoreParenImpCasts(), owns_this) &&
             holds_for(element->getIdx(), owns_this);
    const auto* member = dyn_cast<MemberExpr>(statement);
    const Expr* object = member != nullptr ? member->getBase() : operand_of(UO_Deref, statement);
    if (object != nullptr && isa<CXXThisExpr>(object->IgnoreParenImpCasts())) return true;
    return is_quiet_itself(*statement, owns_this) &&
           llvm::all_of(statement->children(),
                        [&](const Stmt* child) { return holds_for(child, owns_this); });
  }

 private:
  // It only allocates, and fills what it has allocated.
  bool is_plain_container(const CXXConstructExpr& made) const {
    const CXXRecordDecl& record = *made.getConstructor()->getParent();
    const auto is_plain = [&](QualType type) {
      return type.isNull() || type.isTrivialType(program_.context) ||
             type_name(type, program_.context).starts_with("std::alloc");
    };
    return record.isInStdNamespace() &&
           llvm::is_contained({"vector", "basic_string", "deque"}, plain_name(record)) &&
           llvm::all_of(type_arguments(&record), is_plain) && !made.getConstructor()->isMoveConstructor() &&
           made.getConstructor()->getPrimaryTemplate() == nullptr;
  }

  static bool is_own(const Expr* object, bool owns_this) {
    object = object->IgnoreParenImpCasts();
    const auto is_this = [&](const Expr* pointer) {
      return owns_this && isa<CXXThisExpr>(pointer->IgnoreParenImpCasts());
    };
    if (const auto* member = dyn_cast<MemberExpr>(object)) {
      if (isa<VarDecl>(member->getMemberDecl()) || member->getMemberDecl()->getType()->isReferenceType())
        return false;
      return member->isArrow() ? is_this(member->getBase()) : is_own(member->getBase(), owns_this);
    }
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(object)) {
      return element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType() &&
             is_own(element->getBase(), owns_this);
    }
    if (const Expr* pointer = operand_of(UO_Deref, object)) return is_this(pointer);
    const VarDecl* variable = variable_named_by(object);
    if (variable == nullptr) return object->isPRValue() && object->getType()->isRecordType();
    return variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
           !is_marked(*variable, "shared") &&
           !cast<DeclRefExpr>(object)->refersToEnclosingVariableOrCapture();
  }

  bool is_quiet_call(const CallExpr& call, bool owns_this) {
    const FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr) return false;
    const KnownFunction* known = known_function(plain_name(*callee));
    if (is_arithmetic_call(program_, call) || only_reads(*callee) ||
        (known != nullptr && known->role == KnownFunction::Role::prints && callee->isExternC()))
      return true;
    const auto* method = dyn_cast<CXXMethodDecl>(callee);
    if (method == nullptr || method->isStatic()) return holds_for(*callee, false);
    const Expr* object = isa<CXXOperatorCallExpr>(call) ? call.getArg(0) : call.getCallee();
    const bool owns_object = is_own(object, owns_this);
    return !method->isVirtual() && (method->isTrivial() ? owns_object : holds_for(*callee, owns_object));
  }

  bool is_quiet_itself(const Stmt& statement, bool owns_this) {
    if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
      return llvm::all_of(declarations->decls(), [](const Decl* declaration) {
        const auto* variable = dyn_cast<VarDecl>(declaration);
        return variable == nullptr || variable->getType().isDestructedType() == QualType::DK_none;
      });
    }
    if (const auto* operation = dyn_cast<BinaryOperator>(&statement))
      return !operation->isAssignmentOp() || is_own(operation->getLHS(), owns_this);
    if (const auto* operation = dyn_cast<UnaryOperator>(&statement)) {
      return operation->isIncrementDecrementOp() ? is_own(operation->getSubExpr(), owns_this)
                                                 : operation->getOpcode() != UO_AddrOf;
    }
    if (const auto* conversion = dyn_cast<CastExpr>(&statement)) {
      return conversion->getCastKind() != CK_ArrayToPointerDecay ||
             isa<StringLiteral>(conversion->getSubExpr()->IgnoreParens());
    }
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&statement))
      return !has_reference_field(construction->getType()) &&
             holds_for(*construction->getConstructor(), true);
    if (const auto* list = dyn_cast<InitListExpr>(&statement)) return !has_reference_field(list->getType());
    if (const auto* call = dyn_cast<CallExpr>(&statement)) return is_quiet_call(*call, owns_this);
    return isa<CompoundStmt, IfStmt, ForStmt, WhileStmt, DoStmt, SwitchStmt, SwitchCase, ReturnStmt,
               BreakStmt, ContinueStmt, NullStmt, AttributedStmt, DeclRefExpr, MemberExpr, ParenExpr,
               ConditionalOperator, FullExpr, MaterializeTemporaryExpr, ImplicitValueInitExpr,
               CXXScalarValueInitExpr, IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral,
               CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr, UnaryExprOrTypeTraitExpr,
               SubstNonTypeTemplateParmExpr>(statement);
  }

  const Program& program_;
  std::set<std::pair<const FunctionDecl*, bool>> seen_;
};

}  // namespace

bool is_arithmetic_call(const Program& program, const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr || call.getNumArgs() == 0 || !call.getType()->isArithmeticType()) return false;
  const auto is_number = [](const Expr* value) {
    return value->isPRValue() && value->getType()->isArithmeticType();
  };
  const bool is_library =
      callee->getBuiltinID() != 0 || !program.sources.is_in_project(callee->getLocation());
  // A barrier can return a number too.
  return is_library && !plain_name(*callee).contains("sync") && llvm::all_of(call.arguments(), is_number);
}

bool may_hide_code(const Program& program, SourceRange range) {
  static const llvm::Regex directive("\n[ \t]*#[ \t]*(if|el|endif|include)");
  const SourceRange written = program.manager.getExpansionRange(range).getAsRange();
  return directive.match(program.text(range)) ||
         llvm::any_of(program.errors, [&](SourceLocation place) { return written.fullyContains(place); });
}

bool is_quiet(const Program& program, const Stmt* statement, bool owns_this) {
  return QuietCode(program).holds_for(statement, owns_this);
}

bool is_quiet(const Program& program, const FunctionDecl& function, bool owns_this) {
  return QuietCode(program).holds_for(function, owns_this);
}

}  // namespace check
