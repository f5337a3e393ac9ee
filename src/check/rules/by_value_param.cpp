#include "check/rules/by_value_param.hpp"

#include "check/ast/dependence.hpp"
#include "check/ast/words.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

// MSVC counts only alignment that something asked for: a double's own 8 bytes do not.
struct Request {
  unsigned alignment = 0;
  SourceLocation place;
  bool may_vary = false;  // with the size of a pointer or a long
};

bool may_vary(const AlignedAttr& attribute) {
  const auto is_fixed = [](QualType type) {
    return type->isFloatingType() || type->isCharType() || type->isSpecificBuiltinType(BuiltinType::Int);
  };
  if (!attribute.isAlignmentExpr()) return !is_fixed(attribute.getAlignmentType()->getType());
  return holds_statement(attribute.getAlignmentExpr(), [&](const Stmt& part) {
    const auto* measure = dyn_cast<UnaryExprOrTypeTraitExpr>(&part);
    return isa<DeclRefExpr>(part) || (measure != nullptr && !is_fixed(measure->getTypeOfArgument()));
  });
}

// What a std::vector or std::atomic holds; null for anything else.
QualType element_of_container(const RecordDecl* record) {
  const bool is_one = record != nullptr && record->isInStdNamespace() && !type_arguments(record).empty() &&
                      llvm::is_contained({"vector", "atomic"}, plain_name(*record));
  return is_one ? type_arguments(record).front() : QualType();
}

bool uses_cxx17(const Program& program) {
  const auto is_new_variable = [](const ValueDecl* value) {
    const auto* variable = dyn_cast<VarDecl>(value);
    const RecordDecl* record = value->getType().getNonReferenceType()->getAsRecordDecl();
    return isa<DecompositionDecl>(value) || (variable != nullptr && variable->isInlineSpecified()) ||
           (record != nullptr && is_in_namespace(*record, "std") &&
            llvm::is_contained({"optional", "variant", "any", "basic_string_view", "path"},
                               plain_name(*record)));
  };
  const auto has_new_statement = [](const FunctionDecl* function) {
    return function->doesThisDeclarationHaveABody() &&
           holds_statement(function->getBody(), [](const Stmt& part) {
             const auto* branch = dyn_cast<IfStmt>(&part);
             return isa<CXXFoldExpr>(part) ||
                    (branch != nullptr && (branch->isConstexpr() || branch->getInit() != nullptr));
           });
  };
  return llvm::any_of(program.variables, is_new_variable) ||
         llvm::any_of(program.functions, has_new_statement) ||
         llvm::any_of(program.written_templates, has_new_statement);
}

class ParameterFinder {
 public:
  ParameterFinder(const Program& program, ViewFacts& facts) : program_(program), facts_(facts) {}

  void find() {
    for (const FunctionDecl* function : program_.functions) read_function(*function, {});
    for (const auto& [signature, owner] : program_.signatures) {
      if (owner != nullptr && is_device_only(*owner)) continue;
      if (owner != nullptr && is_kernel(*owner) && owner->hasBody() &&
          owner->getBody()->getBeginLoc() < signature.getBeginLoc())
        continue;
      read_parameters(*signature.getTypePtr(), signature.getParams(), nullptr, {});
    }
    for (const Program::Use& use : program_.uses) {
      if (use.caller != nullptr && (is_kernel(*use.caller) || is_device_only(*use.caller))) continue;
      read_library_function(*use.callee, use);
    }
    read_containers();
    auto& found = facts_.rules.of<ParameterFacts>();
    found.asked.add(asked_of_parameters());
    found.uses_cxx17 = !found.parameters.empty() && uses_cxx17(program_);
  }

 private:
  void add_requests(const Decl& declaration, Request& request) const {
    for (const AlignedAttr* attribute : declaration.specific_attrs<AlignedAttr>()) {
      if (attribute->isAlignmentDependent() || attribute->isAlignmentErrorDependent()) continue;
      const unsigned alignment = attribute->getAlignment(program_.context) / 8;
      // The borrowed library spells out natural alignments that Microsoft's leaves alone.
      const bool natural = program_.sources.origin(declaration) == Origin::standard &&
                           (alignment <= 8 || plain_name(cast<NamedDecl>(declaration)).contains("max_align"));
      if (!natural && alignment > request.alignment)
        request = {alignment, declaration.getLocation(), may_vary(*attribute)};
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
      // Half of these would be within a compiler's limit.
      if (request.may_vary && found.users_choice && (request.alignment == 8 || request.alignment == 128))
        facts_.rules.of<ParameterFacts>().asked.add({.platform = true, .word_size = true});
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
      found.in_c =
          program_.request.unit.language == Language::c || (function != nullptr && function->isExternC());
      if (use != nullptr) {
        found.notes.push_back({found.where, "the parameter is declared here"});
        found.where = program_.locate(use->place);
        found.users_choice = false;
      } else if (function != nullptr) {
        const FunctionDecl& written = as_written(*function);
        found.repair = ByReference{written.getNameAsString(), symbol_of(program_, written),
                                   static_cast<unsigned>(index)};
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

  void read_container(const RecordDecl* container, SourceLocation place, bool called) {
    const QualType element = element_of_container(container);
    const Request request = request_of(element);
    if (request.alignment <= 4) return;
    const bool is_vector = plain_name(*container) == "vector";
    AlignedParameter found = describe(element, request);
    found.where = program_.locate(place);
    found.description = is_vector ? "the fill value of 'std::vector::resize'" : "'std::atomic::store'";
    found.old_library = is_vector ? std::pair(0U, Msvc::vs2010) : std::pair(Msvc::vs2012, Msvc::vs2015);
    found.users_choice = false;
    found.in_x86_register = element->isVectorType();
    found.never_called = is_vector && !called;
    facts_.rules.of<ParameterFacts>().parameters.push_back(std::move(found));
    containers_.insert(container);
  }

  // Declaring the member is enough to fail, so a vector that is never resized is reported where it first
  // appears.
  void read_containers() {
    for (const Program::Use& use : program_.uses) {
      if (plain_name(*use.callee) == "resize")
        read_container(dyn_cast<RecordDecl>(use.callee->getParent()), use.place, true);
    }
    for (const ValueDecl* variable : program_.variables) {
      const RecordDecl* record = record_of(variable->getType().getNonReferenceType());
      if (!containers_.contains(record)) read_container(record, variable->getLocation(), false);
    }
  }

  // Whether some compiler of interest would do more than note it.
  bool matters(QualType type) {
    const Request request = request_of(type->getPointeeType().isNull() ? type : type->getPointeeType());
    return request.alignment > (program_.sources.is_users(request.place) ? 4U : Msvc().parameter_limit());
  }

  // The conditionals that could add, remove or align a by-value parameter.
  Questions asked_of_parameters() {
    if (program_.conditionals.groups.empty()) return {};
    Tracer tracer(program_, Tracer::Packing::ignored);
    Questions asked;
    std::set<StringRef> aligned_names{"CUtensorMap"};
    for (const RecordDecl* record : program_.records) {
      const Request request = request_of(*record);
      const TypedefNameDecl* alias = record->getTypedefNameForAnonDecl();
      if (request.alignment > 4 && program_.sources.is_users(request.place) && alias == nullptr)
        aligned_names.insert(plain_name(*record));
    }
    for (const TypedefNameDecl* alias : program_.aliases) {
      if (!alias->isCXXClassMember() && matters(alias->getUnderlyingType()))
        aligned_names.insert(plain_name(*alias));
    }
    for (const ValueDecl* variable : program_.variables) {
      const auto* function = dyn_cast_or_null<FunctionDecl>(variable->getParentFunctionOrMethod());
      if (function != nullptr && is_device_only(*function)) continue;
      if (function != nullptr && matters(variable->getType())) {
        for (const Conditional* group : program_.conditionals.overlapping(function->getSourceRange())) {
          if (group->words.contains(plain_name(*variable))) asked.add(group->asks);
        }
      }
      const QualType type = variable->getType();
      asked.add(tracer.of_type(element_of_container(record_of(type.getNonReferenceType()))));
      if (isa<ParmVarDecl>(variable) && (type->isRecordType() || type->isVectorType()))
        asked.add(tracer.of_type(type));
    }
    for (const Program::Use& use : program_.uses) {
      if (!use.callee->isTemplateInstantiation() || program_.sources.is_users(*use.callee)) continue;
      for (const ParmVarDecl* parameter : use.callee->parameters()) {
        if (const RecordDecl* record = record_of(parameter->getType())) asked.add(tracer.of_record(*record));
      }
    }
    for (const Conditional& group : program_.conditionals.groups) {
      if (!group.is_users) continue;
      // Away from a type's declaration, a macro such as ALIGN_UP does arithmetic.
      const bool declares_type = llvm::any_of(std::array{"struct", "class", "union", "typedef", "using"},
                                              [&](StringRef word) { return group.words.contains(word); });
      const bool names_one = llvm::any_of(group.words, [&](StringRef word) {
        return (may_align(word) && (declares_type || !word.contains("ALIGN"))) ||
               aligned_names.contains(word);
      });
      if (names_one || group.includes_own_header) asked.add(group.asks);
    }
    return asked;
  }

  const Program& program_;
  ViewFacts& facts_;
  llvm::DenseMap<const RecordDecl*, Request> requests_;
  llvm::DenseSet<const FunctionDecl*> library_functions_;
  llvm::DenseSet<const RecordDecl*> containers_;  // that were reported
};

void find_aligned_parameters(const Program& program, ViewFacts& facts) {
  ParameterFinder(program, facts).find();
}

}  // namespace

const Rule by_value_param_rule{{"by-value-param", "An aligned parameter that MSVC refuses with C2719",
                                "MSVC refuses a by-value parameter whose requested alignment is more than "
                                "its calling convention keeps: 64 bytes since VS2017, and 4 on 32-bit "
                                "VS2015. GCC and Clang accept it, so a Linux build does not show the error.",
                                "Pass it by const reference, which aligned-check --fix does, or in C by "
                                "pointer. For a kernel, pass a device pointer or request less alignment."},
                               Code::all,
                               find_aligned_parameters,
                               find_refused_parameters};

}  // namespace check
