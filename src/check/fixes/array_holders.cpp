#include "check/fixes/array_reader.hpp"
#include "check/fixes/places.hpp"
#include "check/flow/memory_helpers.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

QualType held_type_of(const ValueDecl& declared) {
  const auto* function = dyn_cast<FunctionDecl>(&declared);
  return function != nullptr ? function->getReturnType() : declared.getType();
}

// The function whose parameter, result or local variable it is.
const FunctionDecl* owner_of_holder(const ValueDecl& declared) {
  return isa<FunctionDecl>(declared) ? cast<FunctionDecl>(&declared)
                                     : dyn_cast_or_null<FunctionDecl>(declared.getParentFunctionOrMethod());
}

bool is_in_an_instance(const ValueDecl& declared) {
  const auto* field = dyn_cast<FieldDecl>(&declared);
  const FunctionDecl* function = owner_of_holder(declared);
  return (field != nullptr && &as_written(*field->getParent()) != field->getParent()) ||
         (function != nullptr && &as_written(*function) != function);
}

}  // namespace

// Of T*, T**, T*& and T*[2]. Null unless an array of T could be the one in question.
QualType ArrayReader::element_behind(QualType type) const {
  if (type.isNull() || type->isDependentType()) return {};
  type = program_.context.getBaseElementType(type.getNonReferenceType());
  if (!type->isPointerType()) return {};
  while (type->isPointerType()) type = type->getPointeeType();
  if (layout_ == ArrayLayout::columns)
    return declaresSameEntity(type->getAsRecordDecl(), record_) ? type : QualType();
  const bool is_cell = type->isArithmeticType() || (record_of(type) != nullptr && !type->isArrayType());
  return is_cell && !type->isIncompleteType() && type.isTriviallyCopyableType(program_.context) ? type
                                                                                                : QualType();
}

bool ArrayReader::is_element_reference(const ValueDecl& declared) const {
  const auto* variable = dyn_cast<VarDecl>(&declared);
  return layout_ == ArrayLayout::columns && variable != nullptr && variable->hasLocalStorage() &&
         !isa<DecompositionDecl>(variable) && variable->getType()->isLValueReferenceType() &&
         declaresSameEntity(variable->getType()->getPointeeType()->getAsRecordDecl(), record_);
}

const std::string& ArrayReader::key_of(const ValueDecl& declared) {
  const auto [known, is_new] = keys_.try_emplace(&declared);
  std::string& key = known->second;
  if (!is_new || !isa<VarDecl, FieldDecl, FunctionDecl>(declared) || !program_.sources.is_users(declared) ||
      (element_behind(held_type_of(declared)).isNull() && !is_element_reference(declared) &&
       !is_array_field(&declared)))
    return key;
  const FunctionDecl* function = dyn_cast<FunctionDecl>(declared.getDeclContext());
  if (const auto* parameter = dyn_cast<ParmVarDecl>(&declared)) {
    if (function == nullptr || !llvm::is_contained(function->parameters(), parameter)) return key;
    key = fmt::format("{} #{}", symbol_of(program_, *function), parameter->getFunctionScopeIndex());
  } else if (const auto* field = dyn_cast<FieldDecl>(&declared)) {
    key = record_name(*field->getParent()) + "::" + field->getNameAsString();
  } else {
    key = isa<FunctionDecl>(declared) ? symbol_of(program_, cast<FunctionDecl>(declared)) + " #result"
                                      : symbol_of(program_, cast<VarDecl>(declared));
  }
  describe(cast<DeclaratorDecl>(declared), key);
  return key;
}

void ArrayReader::describe(const DeclaratorDecl& declared, const std::string& key) {
  const FunctionDecl* function = owner_of_holder(declared);
  const bool is_in_signature = isa<ParmVarDecl, FunctionDecl>(declared);
  const auto* variable = dyn_cast<VarDecl>(&declared);
  const QualType element = element_behind(held_type_of(declared));
  ArrayHolder seen{.name = plain_name(declared).empty() && function != nullptr ? function_name(*function)
                                                                               : declared.getNameAsString(),
                   .place = program_.locate(declared.getLocation()),
                   .region = region_of(program_, declared.getSourceRange())};
  const auto stop = [&](const std::string& what) { seen.obstacle.note(seen.place, what); };
  if (!element.isNull() && !element->isIncompleteType()) {
    seen.element = type_name(element.getUnqualifiedType(), program_.context);
    seen.element_size = program_.context.getTypeSize(element) / 8;
  }
  if (!plain_name(declared).empty()) seen.names.insert(name_in_scope(program_, declared));
  seen.is_defined = is_in_signature
                        ? function->isDefined() || function->isPureVirtual()
                        : variable == nullptr || variable->hasDefinition() != VarDecl::DeclarationOnly;
  if (!program_.context.getLangOpts().CPlusPlus11) stop("holds it in C, or in C++ before C++11");
  if (!element.isNull() && element.isVolatileQualified()) stop("holds it through a pointer to volatile");
  if (variable != nullptr && !is_in_signature)
    seen.is_exported = variable->isExternallyVisible() && function == nullptr;
  if (is_in_signature) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    seen.is_exported = function->isExternallyVisible() &&
                       ((!function->isInlined() && !function->isTemplateInstantiation()) ||
                        (method != nullptr && method->isVirtual()));
    // A reference's new type takes every argument that the old one did.
    if (!is_element_reference(declared) && !plain_name(*function).empty())
      seen.names.insert({isa<CXXConstructorDecl>(function) ? plain_name(*method->getParent()).str()
                                                           : plain_name(*function).str()});
    if (function->isExternC()) seen.c_symbol = function->getNameAsString();
    if (is_called_by_address(*function) ||
        (method != nullptr && method->isVirtual() && layout_ == ArrayLayout::copy))
      stop("passes it through '" + function_name(*function) + "', which is virtual or has its address taken");
    if (is_kernel(*function) && variable != nullptr) {
      seen.kernel = symbol_of(program_, *function);
      seen.kernel_arguments.emplace(plain_name(*function),
                                    cast<ParmVarDecl>(variable)->getFunctionScopeIndex());
    }
  }
  if (const auto* field = dyn_cast<FieldDecl>(&declared)) {
    seen.is_exported = field->getParent()->isExternallyVisible();
    if (field->getParent()->isUnion()) stop("holds it in a union");
    if (is_array_field(field)) describe_array_field(*field, seen);
    for (const RecordDecl* outer : program_.records) {
      if (contains(*outer, *field->getParent())) seen.extended.insert(record_name(*outer));
    }
    for (const FunctionDecl* kernel : program_.functions) {
      for (const ParmVarDecl* parameter : is_kernel(*kernel) ? kernel->parameters() : std::nullopt) {
        const RecordDecl* outer = record_of(parameter->getType());
        if (outer != nullptr && contains(*outer, *field->getParent()))
          seen.kernel_arguments.emplace(plain_name(*kernel), parameter->getFunctionScopeIndex());
      }
    }
  }
  if (layout_ == ArrayLayout::copy &&
      (function == nullptr || (variable != nullptr && !variable->hasLocalStorage())))
    stop("holds it in '" + seen.name + "', which is no parameter of a kernel");
  web_.holders[key].merge(seen);
  // A function and those that it overrides keep one signature.
  const auto* method = is_in_signature ? dyn_cast<CXXMethodDecl>(function) : nullptr;
  for (const CXXMethodDecl* overridden : method != nullptr
                                             ? method->overridden_methods()
                                             : CXXMethodDecl::overridden_method_range(nullptr, nullptr)) {
    const std::string& same = key_of(
        variable != nullptr
            ? cast<ValueDecl>(*overridden->getParamDecl(cast<ParmVarDecl>(variable)->getFunctionScopeIndex()))
            : *overridden);
    if (same.empty()) web_.holders[key].obstacle.note(seen.place, "overrides a library's function");
    if (!same.empty()) link(key, same);
  }
}

// A query of a kernel's attributes takes its address too, and calls nothing.
bool ArrayReader::is_called_by_address(const FunctionDecl& function) const {
  if (!program_.address_taken.contains(function.getCanonicalDecl())) return false;
  const auto uses = llvm::count_if(
      program_.uses, [&](const Program::Use& use) { return declaresSameEntity(use.callee, &function); });
  const auto is_named_by = [&](const Expr* value) {
    return declaresSameEntity(function_used_by(*value->IgnoreParenCasts()), &function);
  };
  return uses > llvm::count_if(program_.calls, [&](const auto& call) {
           const StringRef name = callee_name(*call.node);
           const bool only_asks = name.starts_with("cudaFunc") || name.starts_with("cudaOccupancy");
           return is_named_by(call.node->getCallee()) ||
                  (only_asks && llvm::any_of(call.node->arguments(), is_named_by));
         });
}

void ArrayReader::read_declared_together(ArrayRef<const DeclaratorDecl*> together) {
  const DeclaratorDecl& first = *together.front();
  // One text serves all instances of a template.
  for (const DeclaratorDecl* declared : is_in_an_instance(first) ? together : std::nullopt) {
    const Region at = region_of(program_, declared->getLocation());
    const std::string shared = fmt::format("@{}:{}", at.file, at.begin);
    if (!key_of(*declared).empty()) {
      link(shared, key_of(*declared));
      ArrayHolder& holder = web_.holders[key_of(*declared)];
      holder.written_at = shared;
      // Before the list of its columns, a template could not tell the struct from others.
      const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(declared->getDeclContext());
      holder.edits_a_template |=
          record_ != nullptr &&
          (!record_->isCompleteDefinition() ||
           (instance != nullptr && program_.manager.isBeforeInTranslationUnit(
                                       instance->getPointOfInstantiation(), record_->getEndLoc())));
      web_.holders[shared].needs_type |= has_deduced_pointer(*declared);
    } else if (!has_deduced_pointer(*declared) && !held_type_of(*declared)->isArithmeticType()) {
      web_.holders[shared].serves_others.note(program_.locate(declared->getLocation()),
                                              "is in a template that also serves other types");
    }
  }
  const auto key_to_retype = [&](const DeclaratorDecl& declared) {
    return has_deduced_pointer(declared) || is_array_field(&declared) ? "" : key_of(declared);
  };
  if (llvm::all_of(together,
                   [&](const DeclaratorDecl* declared) { return key_to_retype(*declared).empty(); }))
    return;
  std::optional<ArrayDeclaration> declaration =
      read_declaration(program_, together,
                       layout_ == ArrayLayout::columns ? "aligned::soa_ptr"
                       : layout_ == ArrayLayout::copy  ? "aligned::transposed_view"
                                                       : "aligned::transposed_ptr",
                       key_to_retype);
  for (const auto& [index, declared] : llvm::enumerate(together)) {
    if (key_of(*declared).empty()) continue;
    ArrayHolder& holder = web_.holders[key_of(*declared)];
    if (!declaration) {
      holder.obstacle.note(program_.locate(declared->getLocation()),
                           "declares '" + holder.name + "' by a macro, or in a way that is not followed");
    } else if (!declaration->declarators[index].wrapper.empty()) {
      const common::TextEdits& include = include_at(declared->getLocation());
      declaration->declarators[index].also.insert(include.begin(), include.end());
    }
  }
  if (declaration) web_.declarations.push_back(std::move(*declaration));
}

void ArrayReader::read_declarations() {
  std::map<std::pair<const DeclContext*, SourceLocation>, llvm::SetVector<const DeclaratorDecl*>> groups;
  for (const ValueDecl* value : program_.variables) {
    const auto* declared = cast<DeclaratorDecl>(value);
    const auto* variable = dyn_cast<VarDecl>(value);
    if (variable != nullptr && isa<DecompositionDecl>(variable)) {
      const RecordDecl* bound = record_of(variable->getType().getNonReferenceType());
      for (const FieldDecl* field : bound != nullptr ? bound->fields() : RecordDecl::field_range({}, {})) {
        if (!key_of(*field).empty())
          web_.holders[key_of(*field)].obstacle.note(program_.locate(variable->getLocation()),
                                                     "binds it by position");
      }
    } else if (!declared->isImplicit() && (variable == nullptr || !variable->isInitCapture())) {
      groups[{declared->getLexicalDeclContext(), declared->getInnerLocStart()}].insert(declared);
    }
  }
  for (const auto& [place, together] : groups) read_declared_together(together.getArrayRef());
  for (const FunctionDecl* function : program_.functions) {
    if (!function->getReturnType()->isVoidType()) read_declared_together({function});
    read_unread_text(*function);
  }
  for (const FunctionDecl* pattern : program_.written_templates) {
    const auto is_instance = [&](const FunctionDecl* each) {
      return each->doesThisDeclarationHaveABody() && &as_written(*each) == pattern;
    };
    if (llvm::any_of(program_.functions, is_instance)) continue;
    const std::string text = program_.text(pattern->getSourceRange()).str();
    for (const RawToken& token : raw_tokens(text)) web_.unread_words.insert(token.text.str());
  }
}

// What the walk over its statements does not reach.
void ArrayReader::read_unread_text(const FunctionDecl& function) {
  static const llvm::Regex may_discard("if +constexpr|\\] *\\([^)]*auto"),
      names_type("(decltype|typeof_*) *\\(");
  const std::string text =
      function.doesThisDeclarationHaveABody() ? program_.text(function.getSourceRange()).str() : "";
  const bool discards = may_discard.match(text);
  if (!discards && !names_type.match(text)) return;
  const std::vector<RawToken> tokens = raw_tokens(text);
  for (const auto& [index, token] : llvm::enumerate(tokens)) {
    if (discards) web_.unread_words.insert(token.text.str());
    const StringRef around = Mention{tokens, index}.enclosing_call();
    if (!token.is_word || (around != "decltype" && !around.contains("typeof"))) continue;
    for (const auto& [declared, key] : keys_) {
      const FunctionDecl* owner = owner_of_holder(*declared);
      if (!key.empty() && plain_name(*declared) == token.text && (owner == nullptr || owner == &function))
        web_.holders[key].obstacle.note(program_.locate(function.getLocation()),
                                        "asks for the type of '" + token.text.str() + "'");
    }
  }
}

// A helper that other arrays share keeps its types. The array changes its layout on the way in or out.
bool ArrayReader::crosses_helper(const FunctionDecl& function, QualType pointer) const {
  return layout_ == ArrayLayout::transposed ||
         (layout_ == ArrayLayout::columns &&
          (&as_written(function) != &function || pointer->isVoidPointerType()));
}

std::string ArrayReader::array_of_element(const Expr* element) {
  element = element->IgnoreParens();
  if (const VarDecl* reference = variable_named_by(element))
    return is_element_reference(*reference) ? key_of(*reference) : "";
  const auto* indexed = dyn_cast<ArraySubscriptExpr>(element);
  const Expr* pointer = indexed != nullptr ? indexed->getBase() : operand_of(UO_Deref, element);
  return pointer != nullptr && element_behind(element->getType()).isNull() ? array_in(pointer) : "";
}

std::string ArrayReader::array_in(const Expr* pointer) {
  if (pointer == nullptr || element_behind(pointer->getType()).isNull()) return "";
  if (const auto* name = dyn_cast<DeclRefExpr>(pointer)) return key_of(*name->getDecl());
  if (const auto* member = dyn_cast<MemberExpr>(pointer)) return key_of(*member->getMemberDecl());
  if (const auto* call = dyn_cast<CallExpr>(pointer)) {
    const FunctionDecl* callee = call->getDirectCallee();
    const bool is_adopted = callee != nullptr && crosses_helper(*callee, callee->getReturnType()) &&
                            returns_new_memory(program_, *callee);
    return callee == nullptr || is_adopted ? "" : key_of(*callee);
  }
  if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr>(pointer))
    return array_in(cast<Expr>(*pointer->child_begin()));
  if (const auto* conversion = dyn_cast<ImplicitCastExpr>(pointer)) {
    if (const FieldDecl* field = field_named_by(conversion->getSubExpr()); is_array_field(field))
      return key_of(*field);
    return conversion->getCastKind() != CK_BitCast ? array_in(conversion->getSubExpr()) : "";
  }
  if (const auto* indexed = dyn_cast<ArraySubscriptExpr>(pointer)) return array_in(indexed->getBase());
  if (const auto* choice = dyn_cast<ConditionalOperator>(pointer))
    return std::max(array_in(choice->getTrueExpr()), array_in(choice->getFalseExpr()));
  if (const auto* operation = dyn_cast<BinaryOperator>(pointer))
    return operation->isCommaOp() ? "" : array_in(operation->getLHS());
  const auto* operation = dyn_cast<UnaryOperator>(pointer);
  if (operation == nullptr) return "";
  const Expr* operand = operation->getSubExpr();
  if (operation->getOpcode() != UO_AddrOf || !element_behind(operand->getType()).isNull())
    return array_in(operand);
  return variable_named_by(operand->IgnoreParens()) == nullptr ? array_of_element(operand) : "";
}

}  // namespace check
