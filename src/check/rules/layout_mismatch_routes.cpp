#include "check/ast/dependence.hpp"
#include "check/ast/record_layouts.hpp"
#include "check/execution/interpreter.hpp"
#include "check/rules/layout_mismatch.hpp"

namespace check {

using namespace clang;

namespace {

bool is_gpu_container(const RecordDecl& record) {
  const StringRef name = plain_name(record);
  return isa<ClassTemplateSpecializationDecl>(record) && is_in_namespace(record, "thrust") &&
         (name.starts_with("device_") || name.starts_with("universal_"));
}

class GpuTypeFinder {
 public:
  GpuTypeFinder(const Program& program, GpuFacts& found)
      : program_(program), tracer_(program, Tracer::Packing::matters), found_(found) {}

  void find() {
    for (const FunctionDecl* function : program_.device_functions) {
      for_each_compiled_statement(*function, [&](const Stmt& statement) {
        if (const auto* expression = dyn_cast<Expr>(&statement))
          used_on_device_.insert(record_of(expression->getType()));
        const auto* member = dyn_cast<MemberExpr>(&statement);
        if (member != nullptr && member->isArrow()) {
          used_on_device_.insert(record_of(member->getBase()->getType()->getPointeeType()));
        }
      });
    }
    for (const FunctionDecl* function : program_.functions) read_kernel(*function);
    for (const FunctionDecl* function : program_.device_entries) read_kernel(*function);
    for (const ValueDecl* variable : program_.variables) read_variable(*variable);
    for (const auto& call : program_.calls) read_library_call(*call.node);
    read_casts();
    read_sizes_that_pick_kernels();
  }

 private:
  void reach(const RecordDecl* record, const Remark& how, bool direct) {
    if (record == nullptr) return;
    const bool is_new = seen_.insert(record).second;
    const bool reportable =
        program_.sources.is_users(*record) ||
        (direct && program_.sources.is_in_project(record->getLocation()) && from_users_line_);
    if (reportable && (is_new || direct)) {
      found_.types.try_emplace(program_.key_of(*record), how).first->second.is_direct |= direct;
      // A type that asks only for its platform is the same on both sides.
      const Questions asked = tracer_.of_record(*record);
      if (asked.device_pass || asked.nvcc || asked.nvrtc || asked.overlap) found_.asked.add(asked);
    }
    if (!is_new) return;
    for (const QualType part : parts_of(*record)) {
      // What a library's type or a lambda cannot be blamed for falls to the types inside it.
      reach(record_of(part), how, direct && (!reportable || record->isLambda()));
      // A pointer member may lead to something that only the host uses.
      if (used_on_device_.contains(pointee(part))) reach(pointee(part), how, true);
    }
  }

  // Objects with virtual functions are made and used on one side only.
  static const RecordDecl* pointee(QualType type) {
    type = QualType(type->getBaseElementTypeUnsafe(), 0);
    if (type->getPointeeType().isNull()) return nullptr;
    while (!type->getPointeeType().isNull()) type = type->getPointeeType();
    const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(type));
    return record != nullptr && !record->isDynamicClass() ? record : nullptr;
  }

  void reach(QualType type, SourceLocation place, const std::string& how) {
    const Remark remark{program_.locate(place), "it reaches the GPU through " + how};
    from_users_line_ = program_.sources.is_users(place);
    reach(record_of(type), remark, true);
    reach(pointee(type), remark, true);
  }

  void read_kernel(const FunctionDecl& function) {
    if (!is_kernel(function)) return;
    for (const ParmVarDecl* parameter : function.parameters()) {
      reach(parameter->getType(), parameter->getLocation(),
            "this parameter of '" + function_name(function) + "'");
    }
  }

  void read_variable(const ValueDecl& variable) {
    if (is_shared_with_host(variable)) reach(variable.getType(), variable.getLocation(), "this variable");
    const RecordDecl* record = variable.getType().getNonReferenceType()->getAsRecordDecl();
    if (record != nullptr && is_gpu_container(*record) && !type_arguments(record).front().isNull())
      reach(type_arguments(record).front(), variable.getLocation(), "this container");
  }

  // The bodies of Thrust's and CUB's algorithms are not parsed, so their kernels' parameters are inferred.
  void read_library_call(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    const Origin origin = callee != nullptr ? program_.sources.origin(*callee) : Origin::user;
    if (origin != Origin::toolkit && origin != Origin::third_party) return;
    const bool device_wide =
        is_in_namespace(*callee, "cub") && StringRef(callee->getQualifiedNameAsString()).contains("::Device");
    const bool on_device =
        device_wide || llvm::any_of(call.arguments(), [&](const Expr* argument) {
          if (!argument->getType()->isRecordType() || !is_in_namespace(*callee, "thrust")) return false;
          const std::string type =
              type_name(argument->IgnoreImplicit()->getType().getCanonicalType(), program_.context);
          return StringRef(type).contains("device_ptr<") || StringRef(type).contains("cuda_cub::");
        });
    for (const Expr* argument : call.arguments()) {
      const RecordDecl* record = record_of(argument->getType());
      if (on_device || (record != nullptr && has_device_call_operator(*record))) {
        reach(argument->getType(), argument->getExprLoc(), "this argument");
      }
    }
  }

  // If the passes disagree on such a size, the host launches an instance that the device pass never made.
  void read_sizes_that_pick_kernels() {
    const auto leading = functions_leading_to_gpu(program_);
    for (const FunctionDecl* function : leading) {
      for_each_statement(function->getBody(), [&](const Stmt& statement) {
        const auto* branch = dyn_cast<IfStmt>(&statement);
        const auto launches = [](const Stmt& part) { return isa<CUDAKernelCallExpr>(part); };
        if (branch != nullptr && branch->isConstexpr() && holds_statement(branch, launches))
          read_sizes(branch->getCond());
        const auto* name = dyn_cast<DeclRefExpr>(&statement);
        const FunctionDecl* named = name != nullptr ? name->getDecl()->getAsFunction() : nullptr;
        if (named == nullptr || (!is_kernel(*named) && !leading.contains(named->getDefinition()))) return;
        for (const Expr* argument : constant_template_arguments(*name)) read_sizes(argument);
      });
    }
  }

  void read_sizes(const Stmt* constant) {
    for_each_statement(constant, [&](const Stmt& part) {
      const auto* measure = dyn_cast<UnaryExprOrTypeTraitExpr>(&part);
      if (measure != nullptr && record_of(measure->getTypeOfArgument()) != nullptr)
        reach(measure->getTypeOfArgument(), measure->getBeginLoc(), "its size, which picks a kernel here");
      const auto* name = dyn_cast<DeclRefExpr>(&part);
      if (name == nullptr || !constants_.insert(name->getDecl()).second) return;
      if (const auto* variable = dyn_cast<VarDecl>(name->getDecl()))
        read_sizes(variable->getAnyInitializer());
      if (const auto* enumerator = dyn_cast<EnumConstantDecl>(name->getDecl()))
        read_sizes(enumerator->getInitExpr());
      const FunctionDecl* function = name->getDecl()->getAsFunction();
      if (function != nullptr && function->isConstexpr()) read_sizes(function->getBody());
    });
  }

  // A kernel that takes void* or char* and casts it.
  void read_casts() {
    const bool casts_to_record = llvm::any_of(program_.casts, [&](const auto& cast) {
      const RecordDecl* target = pointee(cast.node->getType());
      return target != nullptr && !seen_.contains(target) &&
             program_.device_functions.contains(cast.function);
    });
    if (!casts_to_record) return;
    for (const FunctionDecl* entry : program_.device_entries) {
      Interpreter interpreter(program_, {});
      interpreter.on_access = [&](const Access& access) {
        if (access.address.space != Space::global) return;
        const auto* member = dyn_cast<MemberExpr>(access.expression);
        reach((member != nullptr ? member->getBase() : access.expression)->getType(),
              access.expression->getExprLoc(), "this access to global memory");
      };
      interpreter.run(*entry);
    }
  }

  const Program& program_;
  Tracer tracer_;
  GpuFacts& found_;
  bool from_users_line_ = false;
  llvm::DenseSet<const RecordDecl*> seen_;
  llvm::DenseSet<const ValueDecl*> constants_;
  llvm::DenseSet<const RecordDecl*> used_on_device_;
};

// These have no struct of the user's whose layouts could be compared. To MSVC, a long double is a double.
void find_long_double_parameters(const Program& program, std::vector<Finding>& findings) {
  if (program.request.view.on_windows()) return;
  for (const FunctionDecl* kernel : program.device_entries) {
    if (!is_kernel(*kernel) || !program.sources.is_users(*kernel)) continue;
    for (const ParmVarDecl* parameter : kernel->parameters()) {
      QualType type = parameter->getType();
      while (!type->getPointeeType().isNull()) type = type->getPointeeType();
      if (!is_made_of_long_double(program, type)) continue;
      findings.push_back(
          {.severity = Severity::error,
           .where = program.locate(parameter->getLocation()),
           .message = "this parameter of '" + function_name(*kernel) +
                      "' passes long double, which device code reads as an 8-byte double; use double",
           .notes = program.instantiation_chain(*kernel)});
    }
  }
}

}  // namespace

void find_gpu_types(const Program& program, ViewFacts& facts) {
  list_linked_functions(program, facts);
  list_declared_types(program, facts);
  if (program.request.view.pass != Pass::device) return;
  GpuTypeFinder(program, facts.rules.of<GpuFacts>()).find();
  find_long_double_parameters(program, facts.findings);
  find_host_addresses(program, facts.findings);
  for (const Conditional& group : program.conditionals.groups) {
    // Only NVRTC may see the kernel at all.
    const bool hides_kernel =
        group.asks.nvrtc && group.words.contains("__global__") && program.written_kernels.empty();
    facts.rules.of<GpuFacts>().asked.nvrtc |= hides_kernel;
  }
}

}  // namespace check
