#include "check/flow/exposures.hpp"

namespace check {

using namespace clang;

namespace {

using To = Exposure::To;

void add_exposure(const Program& program, PointerGraph& graph, To to, QualType type, Reach reach,
                  SourceLocation place, const std::string& what, Node only_if = 0) {
  ObjectType exposed = describe_type(program, type);
  if (reach == Reach::by_value) exposed = {"within " + exposed.name, false, exposed.holds, exposed.holds};
  if (!exposed.reaches.empty())
    graph.exposures.push_back({to, graph.type(exposed), program.locate(place), what, only_if});
}

bool is_zero(const Expr* value) {
  const auto* literal = dyn_cast<IntegerLiteral>(value->IgnoreParenImpCasts());
  return literal != nullptr && literal->getValue().isZero();
}

// `{}` and `{0}` mean the same in any order, unless fields have defaults of their own.
bool depends_on_positions(const InitListExpr& list) {
  const RecordDecl* record = list.getType()->isRecordType() ? record_of(list.getType()) : nullptr;
  if (record == nullptr || !list.isSemanticForm() || list.isTransparent()) return false;
  const InitListExpr* written = list.getSyntacticForm() != nullptr ? list.getSyntacticForm() : &list;
  const auto is_given = [](const Expr* value) {
    return !isa<ImplicitValueInitExpr, CXXDefaultInitExpr>(value) && !is_zero(value);
  };
  const bool has_defaults = llvm::any_of(record->fields(), std::mem_fn(&FieldDecl::hasInClassInitializer));
  return llvm::any_of(written->inits(), is_given) || (written->getNumInits() != 0 && has_defaults);
}

// Fields are initialised in the order of their declarations, whatever a constructor says.
bool depends_on_earlier_fields(const Expr* initialiser, const ASTContext& context) {
  const auto is_this = [](const Stmt& part) { return isa<CXXThisExpr>(part); };
  if (const auto* by_default = dyn_cast<CXXDefaultInitExpr>(initialiser)) initialiser = by_default->getExpr();
  return holds_statement(initialiser, is_this) || initialiser->HasSideEffects(context);
}

bool is_untyped_pointer(QualType type) {
  return type->isVoidPointerType() ||
         (!type->getPointeeType().isNull() && is_untyped_pointer(type->getPointeeType()));
}

// A typed template can only pass on the pointers that it was given, or allocate. One that converts can do
// more.
bool may_convert_pointers(const Program& program, const FunctionDecl& callee) {
  const StringRef name = plain_name(callee);
  const bool keeps_type =
      llvm::is_contained({"raw_pointer_cast", "device_pointer_cast", "raw_reference_cast", "any_cast"}, name);
  if (name.contains("cast") || name.starts_with("start_lifetime")) return !keeps_type;
  const bool makes_ours = isa<CXXConstructorDecl>(callee) ||
                          !users_records_in(program, callee.getReturnType(), Reach::any).empty();
  return llvm::any_of(callee.parameters(), [&](const ParmVarDecl* parameter) {
    const QualType type = parameter->getType();
    // A launch through cudaLaunchKernel takes its arguments as void**.
    return is_untyped_pointer(type) && (makes_ours || !type->isVoidPointerType());
  });
}

// The toolkit's bodies are not parsed, so a template that only they would instantiate has not been read.
bool has_unread_member(const RecordDecl& record) {
  return llvm::any_of(record.decls(), [](const Decl* member) {
    const FunctionDecl* function = member->getAsFunction();
    if (function == nullptr ||
        (function->getOverloadedOperator() != OO_Call && plain_name(*function) != "allocate"))
      return false;
    return isa<FunctionTemplateDecl>(member) || function->getBody() == nullptr;
  });
}

// These only copy, assign, compare and destroy elements, through the elements' own operations.
bool is_blind_to_order(const FunctionDecl& callee) {
  static const llvm::Regex container(
      "^(_*(vector|allocator|array|deque|list|span|queue|stack|initializer_list|unique_ptr|shared_ptr)(_base|"
      "_access)?|"
      "(device|host|universal)_vector|device_(ptr|reference)|(tagged_)?reference|pointer|.*[iI]terator.*|"
      "function)$");
  static const llvm::Regex algorithm(
      "^(c?r?begin|c?r?end|size|data|swap|copy|copy_n|copy_if|move|fill|fill_n|generate|transform|for_each|"
      "reverse|"
      "(stable_)?sort(_by_key)?|shuffle|(min|max)_element|(find|count|remove)_if|(all|any|none)_of|"
      "accumulate|"
      "(transform_)?reduce|distance|raw_pointer_cast|device_pointer_cast|make_unique|make_shared|"
      "cudaFunc[A-Za-z]*|cudaOccupancy[A-Za-z]*)$");
  if (isa<CXXMethodDecl>(callee))
    return container.match(plain_name(*cast<CXXMethodDecl>(callee).getParent()));
  return callee.isOverloadedOperator() || algorithm.match(plain_name(callee));
}

// From C++20 on, emplace_back(1, 2.5) fills an aggregate by position.
bool may_fill_by_position(const Program& program, const FunctionDecl& callee, QualType involved) {
  const StringRef name = plain_name(callee);
  if (!name.starts_with("emplace") && !name.starts_with("make_")) return false;
  const auto is_aggregate = [](const RecordDecl* record) {
    const auto* known = dyn_cast<CXXRecordDecl>(record);
    return known == nullptr || !known->hasDefinition() || known->isAggregate();
  };
  const auto is_a_field = [&](const ParmVarDecl* parameter) {
    return parameter->getType()->isReferenceType() &&
           users_records_in(program, parameter->getType(), Reach::any).empty();
  };
  return llvm::any_of(users_records_in(program, involved, Reach::any), is_aggregate) &&
         llvm::any_of(callee.parameters(), is_a_field);
}

}  // namespace

void expose(const Program& program, const Stmt& statement, PointerGraph& graph) {
  const auto add = [&](To to, QualType type, Reach reach, const char* what) {
    add_exposure(program, graph, to, type, reach, statement.getBeginLoc(), what);
  };
  const auto* list = dyn_cast<InitListExpr>(&statement);
  if ((list != nullptr && depends_on_positions(*list)) || isa<CXXParenListInitExpr>(statement))
    add(To::positions, cast<Expr>(statement).getType(), Reach::by_value,
        "initialises its fields by position");
  if (const auto* offset = dyn_cast<OffsetOfExpr>(&statement))
    add(To::order, offset->getTypeSourceInfo()->getType(), Reach::by_value,
        "takes offsetof one of its fields");
  const auto* measure = dyn_cast<UnaryExprOrTypeTraitExpr>(&statement);
  if (measure != nullptr && measure->getKind() != UETT_SizeOf)
    add(To::alignment, measure->getTypeOfArgument(), Reach::by_value, "depends on its alignment");
  const auto* conversion = dyn_cast<CastExpr>(&statement);
  if (conversion == nullptr) return;
  for (const QualType side : {conversion->getType(), conversion->getSubExpr()->getType()}) {
    if (conversion->getCastKind() == CK_LValueToRValueBitCast)
      add(To::both, side, Reach::any, "reads the bytes of one type as another");
    if (reinterprets_memory(*conversion) && side->isFunctionPointerType())
      add(To::both, side, Reach::any, "casts a function that takes it, and so may call that with anything");
  }
}

void expose(const Program& program, const FunctionDecl& function, PointerGraph& graph) {
  const SourceLocation place = function.getLocation();
  const bool is_defined_here = function.doesThisDeclarationHaveABody();
  if (function.isExternC() && !function.isMain()) {
    PointerGraph::Symbol& shared = graph.symbol(symbol_of(program, function));
    shared.has_c_linkage = true;
    shared.is_offered |= is_defined_here && !function.isInlined() && program.context.getLangOpts().CPlusPlus;
    add_exposure(program, graph, To::both, function.getType(), Reach::any, place,
                 "shares it with other languages, through '" + function_name(function) + "' in extern \"C\"",
                 shared.foreign);
  }
  if (is_defined_here && function.isReplaceableGlobalAllocationFunction() &&
      function.getReturnType()->isPointerType()) {
    graph.exposures.push_back({To::alignment, nullptr, program.locate(place),
                               "replaces 'operator new', so new memory may be less aligned"});
  }
  if (is_defined_here && function.isExternallyVisible() && !function.isInlined() &&
      !function.isTemplateInstantiation()) {
    graph.exposures.push_back({To::order, graph.type(describe_type(program, function.getType())),
                               program.locate(place),
                               "offers it to callers that were not read, since no file has a main",
                               graph.symbol("main").undefined});
  }
  if (function.isDefaulted() && function.getOverloadedOperator() == OO_Spaceship) {
    add_exposure(program, graph, To::positions, function.getParamDecl(0)->getType().getNonReferenceType(),
                 Reach::by_value, place, "compares its fields in their order");
  }
  const auto* constructor = dyn_cast<CXXConstructorDecl>(&function);
  if (constructor == nullptr) return;
  for (const CXXCtorInitializer* initialiser : constructor->inits()) {
    if (!initialiser->isAnyMemberInitializer() ||
        !depends_on_earlier_fields(initialiser->getInit(), program.context))
      continue;
    const std::string family = family_of(*constructor->getParent());
    graph.exposures.push_back({To::positions, graph.type({"only " + family, false, {family}, {family}}),
                               program.locate(place), "initialises one field after another"});
  }
}

void expose(const Program& program, const VarDecl& variable, PointerGraph& graph) {
  const QualType type = variable.getType().getNonReferenceType();
  if (isa<DecompositionDecl>(variable) && record_of(type) != nullptr &&
      program.sources.is_users(*record_of(type)))
    add_exposure(program, graph, To::positions, type, Reach::by_value, variable.getLocation(),
                 "binds its fields by position");
  if (variable.isInExternCContext() && !variable.isLocalVarDeclOrParm() && variable.isExternallyVisible()) {
    PointerGraph::Symbol& shared = graph.symbol(symbol_of(program, variable));
    shared.has_c_linkage = true;
    add_exposure(
        program, graph, To::both, type, Reach::any, variable.getLocation(),
        "shares it with other languages, through '" + variable.getNameAsString() + "' in extern \"C\"",
        shared.foreign);
  }
}

void expose(const Program& program, const Expr& call, const FunctionDecl& callee, PointerGraph& graph) {
  std::vector<QualType> involved{callee.getType()};
  if (const auto* method = dyn_cast<CXXMethodDecl>(&callee))
    involved.push_back(program.context.getRecordType(method->getParent()));
  for (const QualType type : involved) {
    const auto records = users_records_in(program, type, Reach::any);
    if (records.empty()) continue;
    const auto add = [&](To to, const char* why) {
      add_exposure(program, graph, to, type, Reach::any, call.getExprLoc(),
                   fmt::format("gives it to '{}', which {}", callee.getQualifiedNameAsString(), why));
    };
    const auto is_unread = [](const RecordDecl* record) { return has_unread_member(*record); };
    if (may_convert_pointers(program, callee)) add(To::both, "may make pointers to it from other memory");
    if (program.sources.origin(callee) == Origin::toolkit && llvm::any_of(records, is_unread))
      add(To::both, "runs a template that could not be read");
    if (!is_blind_to_order(callee)) add(To::order, "may depend on the order of its fields");
    if (may_fill_by_position(program, callee, type))
      add(To::positions, "may initialise its fields by position");
  }
}

}  // namespace check
