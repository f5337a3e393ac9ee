// Host addresses that reach the GPU unseen: a reference, or the table through which a virtual base is found.
#include "check/rules/layout_mismatch.hpp"

namespace check {

using namespace clang;

namespace {

class HostObjects {
 public:
  explicit HostObjects(const Program& program) : program_(program) {}

  // Where the object that `expression` names is seen to be in host memory; null if it may be elsewhere.
  const Expr* find(const Expr* expression, const FunctionDecl* function) {
    expression = expression->IgnoreParenImpCasts();
    if (!seen_.insert(expression).second) return nullptr;
    if (isa<CXXThisExpr>(expression)) {
      return in_callers(function, [](const CallExpr& call) -> const Expr* {
        const auto* member_call = dyn_cast<CXXMemberCallExpr>(&call);
        const Expr* object = member_call != nullptr ? member_call->getImplicitObjectArgument() : nullptr;
        return object != nullptr && (object->isGLValue() || isa<CXXThisExpr>(object->IgnoreImpCasts()))
                   ? object
                   : nullptr;
      });
    }
    if (expression->isPRValue()) return expression;  // a temporary
    if (const Expr* pointer = operand_of(UO_Deref, expression))
      return isa<CXXThisExpr>(pointer->IgnoreParenImpCasts()) ? find(pointer, function) : nullptr;
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression)) {
      const Expr* array = element->getBase()->IgnoreParenImpCasts();
      return array->getType()->isArrayType() ? find(array, function) : nullptr;
    }
    if (const FieldDecl* field = field_named_by(expression)) {
      const auto& member = *cast<MemberExpr>(expression);
      const bool is_part = !member.isArrow() || isa<CXXThisExpr>(member.getBase()->IgnoreParenImpCasts());
      return is_part && !field->getType()->isReferenceType() ? find(member.getBase(), function) : nullptr;
    }
    const VarDecl* variable = variable_named_by(expression);
    if (variable == nullptr || is_marked(*variable, "managed")) return nullptr;
    if (!variable->getType()->isReferenceType()) return expression;
    const auto* parameter = dyn_cast<ParmVarDecl>(variable);
    if (parameter == nullptr)
      return variable->getInit() != nullptr ? find(variable->getInit(), function) : nullptr;
    return in_callers(dyn_cast<FunctionDecl>(parameter->getDeclContext()), [&](const CallExpr& call) {
      const bool has_object = isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(call.getDirectCallee());
      const unsigned index = parameter->getFunctionScopeIndex() + (has_object ? 1 : 0);
      return index < call.getNumArgs() ? call.getArg(index) : nullptr;
    });
  }

 private:
  const Expr* in_callers(const FunctionDecl* function,
                         llvm::function_ref<const Expr*(const CallExpr&)> passed) {
    for (const auto& [call, caller] : program_.calls) {
      if (function == nullptr || !declaresSameEntity(call->getDirectCallee(), function)) continue;
      const Expr* found = passed(*call) != nullptr ? find(passed(*call), caller) : nullptr;
      if (found != nullptr) return found;
    }
    return nullptr;
  }

  const Program& program_;
  llvm::DenseSet<const Expr*> seen_;
};

void find_host_references(const Program& program, Findings& findings) {
  for (const auto& [call, function] : program.calls) {
    const FunctionDecl* kernel = isa<CUDAKernelCallExpr>(call) ? call->getDirectCallee() : nullptr;
    if (kernel == nullptr || function == nullptr || is_kernel(*function) || is_device_only(*function))
      continue;
    if (kernel->getDefinition() != nullptr) kernel = kernel->getDefinition();
    for (const auto& [parameter, argument] : llvm::zip(kernel->parameters(), call->arguments())) {
      const RecordDecl* record = record_of(parameter->getType().getNonReferenceType());
      const bool is_empty = isa_and_nonnull<CXXRecordDecl>(record) && cast<CXXRecordDecl>(record)->isEmpty();
      const bool is_unused = kernel->hasBody() && !parameter->isReferenced();
      if (!parameter->getType()->isReferenceType() || is_empty || is_unused) continue;
      const Expr* object = HostObjects(program).find(argument, function);
      if (object == nullptr) continue;
      findings.push_back(
          {Severity::error,
           program.locate(program.sources.is_users(*parameter) ? parameter->getLocation()
                                                               : argument->getExprLoc()),
           fmt::format(
               "'{}' takes '{}' by reference, so the GPU gets a host address; take it by value, or as a "
               "pointer to device memory",
               function_name(*kernel), parameter->getNameAsString()),
           {{program.locate(object->getExprLoc()), "this object is in host memory"}}});
    }
  }
}

// The class within `record` that names a virtual base; null if there is none.
const CXXRecordDecl* with_virtual_base(const RecordDecl* record) {
  const auto* with_bases = dyn_cast_or_null<CXXRecordDecl>(record);
  if (with_bases == nullptr) return nullptr;
  if (llvm::any_of(with_bases->bases(), std::mem_fn(&CXXBaseSpecifier::isVirtual))) return with_bases;
  for (const QualType part : parts_of(*record)) {
    if (const CXXRecordDecl* found = with_virtual_base(record_of(part))) return found;
  }
  return nullptr;
}

bool device_code_finds_virtual_base(const Program& program, const CXXRecordDecl& record) {
  const auto finds_it = [&](const Stmt& statement) {
    const auto* conversion = dyn_cast<CastExpr>(&statement);
    return conversion != nullptr && llvm::any_of(conversion->path(), [&](const CXXBaseSpecifier* step) {
             return step->isVirtual() && record.isVirtuallyDerivedFrom(step->getType()->getAsCXXRecordDecl());
           });
  };
  return llvm::any_of(program.device_functions, [&](const FunctionDecl* function) {
    return holds_statement(function->getBody(), finds_it);
  });
}

// What a cudaMemcpy reads from host memory, if it writes to the GPU.
QualType copied_to_gpu(const CallExpr& call) {
  if (!callee_name(call).starts_with("cudaMemcpy") || call.getNumArgs() < 3) return {};
  const bool to_gpu =
      callee_name(call).contains("ToSymbol") || llvm::any_of(call.arguments(), [](const Expr* argument) {
        const auto* name = dyn_cast<DeclRefExpr>(argument->IgnoreParenImpCasts());
        return name != nullptr && plain_name(*name->getDecl()) == "cudaMemcpyHostToDevice";
      });
  return to_gpu ? QualType(call.getArg(1)->IgnoreParenCasts()->getType()->getPointeeOrArrayElementType(), 0)
                : QualType();
}

void find_copied_virtual_bases(const Program& program, Findings& findings) {
  const auto read_copy = [&](QualType type, SourceLocation place) {
    const CXXRecordDecl* record = with_virtual_base(record_of(type));
    if (record == nullptr || !program.sources.is_users(*record)) return;
    findings.push_back(
        {device_code_finds_virtual_base(program, *record) ? Severity::error : Severity::warning,
         program.locate(as_written(*record).getLocation()),
         fmt::format(
             "'{}' has a virtual base, which a copy on the GPU looks up in a table in host memory; make "
             "the base plain, or construct the object in device code",
             record_name(*record)),
         {{program.locate(place), "it is copied to the GPU here"}}});
  };
  for (const FunctionDecl* entry : program.device_entries) {
    if (!is_kernel(*entry)) continue;
    for (const ParmVarDecl* parameter : entry->parameters())
      read_copy(parameter->getType(), parameter->getLocation());
  }
  for (const auto& [call, function] : program.calls) {
    if (function == nullptr || program.device_functions.contains(function)) continue;
    read_copy(copied_to_gpu(*call), call->getBeginLoc());
    if (call->getDirectCallee() == nullptr ||
        program.sources.origin(*call->getDirectCallee()) != Origin::toolkit)
      continue;
    for (const Expr* argument : call->arguments()) {
      const RecordDecl* functor = record_of(argument->getType());
      if (functor != nullptr && has_device_call_operator(*functor))
        read_copy(argument->getType(), argument->getExprLoc());
    }
  }
}

}  // namespace

void find_host_addresses(const Program& program, Findings& findings) {
  find_host_references(program, findings);
  const bool has_virtual_base = llvm::any_of(program.records, [](const RecordDecl* record) {
    return isa<CXXRecordDecl>(record) && cast<CXXRecordDecl>(record)->getNumVBases() != 0;
  });
  if (has_virtual_base) find_copied_virtual_bases(program, findings);
}

}  // namespace check
