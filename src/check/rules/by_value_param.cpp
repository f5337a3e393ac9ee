#include "check/rules/by_value_param.hpp"

#include "check/ast/dependence.hpp"

namespace check {

using namespace clang;

namespace {

// MSVC counts only alignment that something asked for: a double's own 8 bytes do not.
struct Request {
  unsigned alignment = 0;
  SourceLocation place;
};

class ParameterFinder {
 public:
  ParameterFinder(const Program& program, ViewFacts& facts) : program_(program), facts_(facts) {}

  void find() {
    for (const FunctionDecl* function : program_.functions) read_function(*function, {});
    for (const auto& [signature, owner] : program_.signatures) {
      if (owner != nullptr && is_device_only(*owner)) continue;
      if (owner != nullptr && is_kernel(*owner) && program_.is_inside_function(signature.getBeginLoc()))
        continue;
      read_parameters(*signature.getTypePtr(), signature.getParams(), nullptr, {});
    }
    for (const Program::Use& use : program_.uses) {
      if (use.caller != nullptr && (is_kernel(*use.caller) || is_device_only(*use.caller))) continue;
      read_library_function(*use.callee, use);
    }
    read_vectors();
  }

 private:
  void add_requests(const Decl& declaration, Request& request) const {
    for (const AlignedAttr* attribute : declaration.specific_attrs<AlignedAttr>()) {
      if (attribute->isAlignmentDependent() || attribute->isAlignmentErrorDependent()) continue;
      const unsigned alignment = attribute->getAlignment(program_.context) / 8;
      // The borrowed library spells out natural alignments that Microsoft's leaves alone.
      const bool natural = program_.sources.origin(declaration) == Origin::standard &&
                           (alignment <= 8 || plain_name(cast<NamedDecl>(declaration)).contains("max_align"));
      if (!natural && alignment > request.alignment) request = {alignment, declaration.getLocation()};
    }
  }

  Request request_of(const RecordDecl& record) {
    if (const auto known = requests_.find(&record); known != requests_.end()) return known->second;
    Request request;
    for (const QualType part : parts_of(record)) {
      const Request inner = request_of(part);
      if (inner.alignment > request.alignment) request = inner;
    }
    add_requests(record, request);
    for (const FieldDecl* field : record.fields()) add_requests(*field, request);
    return requests_[&record] = request;
  }

  Request request_of(QualType type) {
    if (type.isNull() || type->isDependentType() || type->isReferenceType()) return {};
    Request request;
    if (const auto* alias = type->getAs<TypedefType>()) {
      request = request_of(alias->getDecl()->getUnderlyingType());
      add_requests(*alias->getDecl(), request);
    } else if (const ArrayType* array = type->getAsArrayTypeUnsafe()) {
      request = request_of(array->getElementType());
    } else if (type->isVectorType()) {
      request.alignment = static_cast<unsigned>(program_.context.getTypeSize(type) / 8);
    } else if (const RecordDecl* record = record_of(type)) {
      request = request_of(*record);
    }
    return request;
  }

  // __vectorcall also passes a struct of up to four vectors in registers.
  static bool is_vector_aggregate(QualType type) {
    const RecordDecl* record = record_of(type);
    if (record == nullptr) return type->getBaseElementTypeUnsafe()->isVectorType();
    const std::vector<QualType> parts = parts_of(*record);
    return !parts.empty() && parts.size() <= 4 && llvm::all_of(parts, is_vector_aggregate);
  }

  AlignedParameter describe(QualType type, const Request& request) const {
    AlignedParameter found{.type = type_name(type, program_.context), .alignment = request.alignment};
    if (program_.sources.is_users(request.place)) {
      found.users_choice = true;
      found.notes.push_back(
          {program_.locate(request.place), fmt::format("alignment {} is requested here", request.alignment)});
    }
    return found;
  }

  // `use` is the user's line that leads into a library's function.
  void read_parameters(const FunctionProtoType& signature, ArrayRef<ParmVarDecl*> parameters,
                       const FunctionDecl* function, const Program::Use* use) {
    std::array<int, 2> vectors{};  // MMX and SSE have three registers each
    for (const auto& [index, parameter] : llvm::enumerate(parameters)) {
      if (parameter == nullptr) continue;
      const QualType type = parameter->getType();
      Request request = request_of(type);
      add_requests(*parameter, request);
      if (request.alignment <= 4) continue;

      AlignedParameter found = describe(type, request);
      found.in_x86_register = signature.getCallConv() == CC_X86VectorCall
                                  ? is_vector_aggregate(type)
                                  : type->isVectorType() && ++vectors.at(request.alignment > 8 ? 1 : 0) <= 3;
      const StringRef name = plain_name(*parameter);
      found.description =
          name.empty() ? fmt::format("parameter {}", index + 1) : "parameter '" + name.str() + "'";
      found.description +=
          function != nullptr ? " of '" + function_name(*function) + "'" : " of a function type";
      found.where = program_.locate(name.empty() ? parameter->getBeginLoc() : parameter->getLocation());
      found.of_kernel = function != nullptr && is_kernel(*function);
      if (use != nullptr) {
        found.notes.push_back({found.where, "the parameter is declared here"});
        found.where = program_.locate(use->place);
        found.users_choice = false;
      } else if (function != nullptr && program_.request.plan_repairs) {
        found.repair = plan_reference(program_, *function, static_cast<unsigned>(index), facts_.repairs);
      }
      if (const FunctionDecl* instance = use != nullptr ? use->caller : function) {
        llvm::append_range(found.notes, program_.instantiation_chain(*instance));
      }
      facts_.rules.of<ParameterFacts>().parameters.push_back(std::move(found));
    }
  }

  void read_function(const FunctionDecl& function, const Program::Use* use) {
    const auto* signature = function.getType()->getAs<FunctionProtoType>();
    if (signature != nullptr && !is_device_only(function)) {
      read_parameters(*signature, function.parameters(), &function, use);
    }
  }

  // Only templates: a library's other signatures are its own to get right, for the compilers that it
  // supports.
  void read_library_function(const FunctionDecl& function, const Program::Use& use) {
    if (program_.sources.is_users(function) || !function.isTemplateInstantiation() ||
        is_device_only(function))
      return;
    const bool direct = use.callee == &function;
    if (!library_functions_.insert(function.getCanonicalDecl()).second && !direct) return;
    const Origin origin = program_.sources.origin(function);
    if (direct || origin == Origin::third_party) read_function(function, &use);
    if (origin != Origin::third_party || is_kernel(function)) return;
    for_each_statement(function.getBody(), [&](const Stmt& statement) {
      const FunctionDecl* callee = function_used_by(statement);
      if (callee != nullptr && callee != use.callee) read_library_function(*callee, use);
    });
  }

  void read_vector(const Decl* declaration, SourceLocation place, bool resized,
                   llvm::DenseSet<const Decl*>& reported) {
    const auto* vector = dyn_cast_or_null<ClassTemplateSpecializationDecl>(declaration);
    if (vector == nullptr || !vector->isInStdNamespace() || plain_name(*vector) != "vector") return;
    const QualType element = vector->getTemplateArgs()[0].getAsType();
    const Request request = request_of(element);
    if (request.alignment <= 4) return;
    AlignedParameter found = describe(element, request);
    found.where = program_.locate(place);
    found.description = "the fill value of 'std::vector::resize'";
    found.users_choice = false;
    found.in_x86_register = element->isVectorType();
    found.vector_resize = true;
    found.never_called = !resized;
    facts_.rules.of<ParameterFacts>().parameters.push_back(std::move(found));
    reported.insert(vector);
  }

  // Declaring resize is enough to fail, so a vector that is never resized is reported where it first appears.
  void read_vectors() {
    llvm::DenseSet<const Decl*> reported;
    for (const Program::Use& use : program_.uses) {
      if (plain_name(*use.callee) == "resize")
        read_vector(cast<Decl>(use.callee->getParent()), use.place, true, reported);
    }
    for (const ValueDecl* variable : program_.variables) {
      const RecordDecl* record = record_of(variable->getType().getNonReferenceType());
      if (!reported.contains(record)) read_vector(record, variable->getLocation(), false, reported);
    }
  }

  const Program& program_;
  ViewFacts& facts_;
  llvm::DenseMap<const RecordDecl*, Request> requests_;
  llvm::DenseSet<const FunctionDecl*> library_functions_;
};

void find_aligned_parameters(const Program& program, ViewFacts& facts) {
  ParameterFinder(program, facts).find();
  facts.rules.of<ParameterFacts>().asked = asked_of_parameters(program);
}

}  // namespace

const Rule by_value_param_rule{{"by-value-param", "An aligned parameter that MSVC refuses with C2719"},
                               Code::all,
                               find_aligned_parameters,
                               find_refused_parameters};

}  // namespace check
