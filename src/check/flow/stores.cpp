#include "check/flow/stores.hpp"

#include "check/flow/object_use.hpp"

namespace check {

using namespace clang;

namespace {

class StoreSearch {
 public:
  StoreSearch(const Program& program, const StoredValue& value) : program_(program), value_(value) {}

  bool finds_in(const Stmt* root) {
    return holds_statement(root, [&](const Stmt& statement) { return stores(statement); });
  }

 private:
  bool stores(const Stmt& statement) {
    if (const auto* operation = dyn_cast<BinaryOperator>(&statement))
      return operation->isAssignmentOp() && may_be_it(*operation->getLHS());
    if (const auto* operation = dyn_cast<UnaryOperator>(&statement))
      return operation->isIncrementDecrementOp() && may_be_it(*operation->getSubExpr());
    if (const auto* made = dyn_cast<CXXConstructExpr>(&statement))
      return is_stored_by(made->getConstructor(), {made->getArgs(), made->getNumArgs()});
    if (isa<AsmStmt>(statement)) return true;
    const auto* call = dyn_cast<CallExpr>(&statement);
    if (call == nullptr || isa<CUDAKernelCallExpr>(call)) return false;
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
    return (method != nullptr && method->isVirtual()) ||
           is_stored_by(call->getDirectCallee(), {call->getArgs(), call->getNumArgs()});
  }

  bool is_stored_by(const FunctionDecl* callee, ArrayRef<const Expr*> arguments) {
    if (callee == nullptr) return true;
    // The C library's headers count as a third party's, but the compiler knows its functions.
    if (callee->getBuiltinID() == 0 && program_.sources.is_in_project(callee->getLocation()) &&
        callee->isUserProvided()) {
      const Stmt* body = callee->getBody();
      return body == nullptr || (seen_.insert(body).second && finds_in(body));
    }
    return llvm::any_of(arguments, [&](const Expr* argument) { return lends_it(*argument); });
  }

  bool lends_it(const Expr& argument) const {
    if (argument.isGLValue()) return !argument.getType().isConstQualified() && may_be_it(argument);
    const QualType given = argument.getType()->getPointeeType();
    if (given.isNull() || given.isConstQualified()) return false;
    const Expr* pointer = argument.IgnoreParenCasts();
    if (const Expr* object = operand_of(UO_AddrOf, pointer)) return may_be_it(*object);
    const QualType target = pointer->getType()->getPointeeType();
    return value_.name == nullptr || (!target.isNull() && has_its_type(target));
  }

  bool has_its_type(QualType type) const {
    const auto* field = dyn_cast_or_null<FieldDecl>(value_.name);
    if (const RecordDecl* record = record_of(type))
      return value_.name == nullptr ||
             (field != nullptr && (record == field->getParent() || contains(*record, *field->getParent())));
    return (type->isPointerType() && value_.type->isPointerType()) ||
           (type->isIntegralOrEnumerationType() && value_.type->isIntegralOrEnumerationType() &&
            program_.context.getTypeSize(type) == program_.context.getTypeSize(value_.type));
  }

  bool may_be_it(const Expr& written) const {
    const Expr* object = written.IgnoreParenImpCasts();
    const QualType type = object->getType();
    const VarDecl* variable = variable_named_by(object);
    const ValueDecl* name = variable != nullptr ? cast<ValueDecl>(variable) : field_named_by(object);
    if (name != nullptr && declaresSameEntity(name, value_.name)) return true;
    if (name != nullptr && !name->getType()->isReferenceType()) {
      if (variable != nullptr && variable->hasLocalStorage()) return false;
      return (type->isRecordType() || value_.name == nullptr) && has_its_type(type);
    }
    // An element of an array is no variable or field of its own.
    if (isa<ArraySubscriptExpr>(object) && value_.name != nullptr && !type->isRecordType()) return false;
    return type->isCharType() || has_its_type(type);
  }

  const Program& program_;
  const StoredValue& value_;
  llvm::SmallPtrSet<const Stmt*, 8> seen_;
};

}  // namespace

bool may_store(const Program& program, const Stmt* statement, const StoredValue& value) {
  return StoreSearch(program, value).finds_in(statement);
}

}  // namespace check
