#include "check/flow/pointer_reader.hpp"

#include "check/flow/exposures.hpp"

namespace check {

using namespace clang;

namespace {

constexpr int result_slot = -1;

bool holds_an_address(QualType type) { return type->isPointerType() || type->isReferenceType(); }

std::uint64_t known_alignment(const ASTContext& context, QualType type) {
  type = context.getBaseElementType(type);
  const bool is_known = !type->isIncompleteType() && !type->isDependentType() && !type->containsErrors() &&
                        !type->isUndeducedType() && (!type->isRecordType() || record_of(type) != nullptr);
  return is_known ? context.getTypeAlignInChars(type).getAsAlign().value() : 1;
}

}  // namespace

void PointerReader::read() {
  for (const FunctionDecl* function : program_.functions) {
    expose(program_, *function, graph_);
    if (function->doesThisDeclarationHaveABody()) functions_.insert(function);
  }
  for (const ValueDecl* declared : program_.variables) {
    const auto* global = dyn_cast<VarDecl>(declared);
    if (global != nullptr && !global->isLocalVarDeclOrParm()) read_variable(*global);
    const auto* member = dyn_cast<FieldDecl>(declared);
    if (member != nullptr && member->getInClassInitializer() != nullptr)
      initialise(graph_.address_of(field(*member)), member->getType(), member->getInClassInitializer());
  }
  // NOLINTNEXTLINE(modernize-loop-convert): reading a function adds those that it calls.
  for (std::size_t i = 0; i < functions_.size(); ++i) read_function(*functions_[i]);
  // These stand in types and constants too, where no statement leads.
  for (const Expr* measure : program_.measures) walk(measure);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const auto [expression, node] = values_.begin()[static_cast<std::ptrdiff_t>(i)];
    if (node != 0 && !taken_.contains(expression)) hand_over(*expression, "");
  }
}

void PointerReader::read_function(const FunctionDecl& function) {
  function_ = &function;
  PointerGraph::Symbol& shared = symbol(function);
  shared.is_defined = true;
  shared.is_exported |=
      function.isExternallyVisible() && !function.isInlined() && !function.isTemplateInstantiation();
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (method != nullptr && (method->isVirtual() || method->getParent()->isLambda())) open(function);
  for (const ParmVarDecl* parameter : function.parameters()) {
    const Node from_outside = outside_value(parameter->getType(), parameter->getLocation(),
                                            "a caller of '" + function_name(function) + "'");
    graph_.flow(variable(*parameter).contents, graph_.when(shared.open, from_outside));
    fill_from_outside(parameter->getType(), shared.open);
  }
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initialiser : constructor->inits()) {
      const FieldDecl* member = initialiser->getAnyMember();
      if (member != nullptr)
        initialise(graph_.address_of(field(*member)), member->getType(), initialiser->getInit());
      walk(initialiser->getInit());
    }
  }
  walk(function.getBody());
  if (holds_an_address(function.getReturnType())) {
    use({.kind = PointerUse::Kind::escape,
         .value = slot(function, result_slot).contents,
         .type = type_of(function.getReturnType()->getPointeeType()),
         .what = "returns it to callers that are not followed",
         .only_if = shared.open},
        function.getLocation());
  }
  function_ = nullptr;
}

void PointerReader::read_variable(const VarDecl& declared) {
  if (!declared.isLocalVarDecl() && declared.isThisDeclarationADefinition() != VarDecl::DeclarationOnly)
    graph_.symbol(symbol_of(program_, declared)).is_defined = true;
  expose(program_, declared, graph_);
  initialise(graph_.address_of(variable(declared)), declared.getType(), declared.getInit());
}

void PointerReader::walk(const Stmt* statement) {
  if (statement == nullptr || !walked_.insert(statement).second) return;
  expose(program_, *statement, graph_);
  if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* declaration : declarations->decls()) {
      if (const auto* local = dyn_cast<VarDecl>(declaration)) read_variable(*local);
    }
  } else if (const auto* exit = dyn_cast<ReturnStmt>(statement); exit != nullptr && function_ != nullptr) {
    initialise(graph_.address_of(slot(*function_, result_slot)), function_->getReturnType(),
               exit->getRetValue());
  } else if (const auto* expression = dyn_cast<Expr>(statement)) {
    value(expression);
    // A lambda's body is read as a function, and the operand of sizeof does not run.
    if (isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(expression)) return;
  } else if (!isa<AsmStmt, SwitchStmt>(statement)) {
    for (const Stmt* child : statement->children()) {
      if (const auto* discarded = dyn_cast_or_null<Expr>(child)) take(discarded);
    }
  }
  for (const Stmt* child : statement->children()) walk(child);
}

void PointerReader::initialise(Node address, QualType type, const Expr* initialiser) {
  if (initialiser == nullptr) return;
  const Node given = take(initialiser);
  // A struct's own list or constructor fills its fields.
  if (!context_.getBaseElementType(type)->isRecordType()) graph_.store(address, given);
  walk(initialiser);
}

const ObjectType* PointerReader::type_of(QualType type) {
  const Type* key = type.getCanonicalType().getTypePtr();
  if (!types_.contains(key)) types_[key] = graph_.type(describe_type(program_, type));
  return types_[key];
}

PointerGraph::Symbol& PointerReader::symbol(const FunctionDecl& function) {
  const FunctionDecl* first = function.getCanonicalDecl();
  if (!symbols_.contains(first)) symbols_[first] = symbol_of(program_, *first);
  return graph_.symbol(symbols_[first]);
}

MemoryObject& PointerReader::slot(const FunctionDecl& function, int index) {
  const QualType type = index == result_slot ? function.getReturnType()
                                             : function.getParamDecl(static_cast<unsigned>(index))->getType();
  const std::string key = fmt::format("slot {} {}", symbol(function).open, index);
  return graph_.object(key, {.kind = MemoryObject::Kind::variable,
                             .type = type_of(type),
                             .description = "a parameter of '" + function_name(function) + "'",
                             .place = program_.locate(function.getLocation()),
                             .alignment = known_alignment(context_, type),
                             .names = {{plain_name(function).str()}}});
}

MemoryObject& PointerReader::variable(const VarDecl& declared) {
  if (MemoryObject* known = objects_.lookup(&declared)) return *known;
  const auto* parameter = dyn_cast<ParmVarDecl>(&declared);
  const auto* function = dyn_cast<FunctionDecl>(declared.getDeclContext());
  MemoryObject* object = nullptr;
  if (parameter != nullptr && function != nullptr && llvm::is_contained(function->parameters(), parameter)) {
    object = &slot(*function, static_cast<int>(parameter->getFunctionScopeIndex()));
  } else {
    const std::string key = symbol_of(program_, declared);
    object = &graph_.object(
        key, {.kind = MemoryObject::Kind::variable,
              .type = type_of(declared.getType()),
              .description = "'" + declared.getNameAsString() + "'",
              .place = program_.locate(declared.getLocation()),
              .alignment = std::max<std::uint64_t>(known_alignment(context_, declared.getType()),
                                                   declared.getMaxAlignment() / 8)});
    if ((!declared.isLocalVarDecl() || declared.hasExternalStorage()) && !is_marked(declared, "shared")) {
      const Node undefined = graph_.symbol(key).undefined;
      const QualType element = context_.getBaseElementType(declared.getType());
      graph_.flow(object->contents, graph_.when(undefined, outside_value(element, declared.getLocation(),
                                                                         object->description)));
      if (declared.isReferenced())
        graph_.exposures.push_back(
            {Exposure::To::both, object->type, object->place,
             "declares " + object->description + ", which no file that was read defines", undefined});
    }
  }
  object->names.insert(name_in_scope(program_, declared));
  return *(objects_[&declared] = object);
}

// What was stored into a struct's memory as bytes, by fread for example. It may be in any field.
Node PointerReader::raw_bytes_of(const RecordDecl& record) {
  return graph_
      .object("bytes of " + record_name(record), {MemoryObject::Kind::outside, type_of(context_.VoidTy)})
      .contents;
}

MemoryObject& PointerReader::field(const FieldDecl& declared) {
  if (MemoryObject* known = objects_.lookup(&declared)) return *known;
  const RecordDecl& record = *declared.getParent();
  const std::string name = record_name(record) + "::" + declared.getNameAsString();
  const QualType type = declared.getType();
  std::uint64_t alignment = 1;
  if (!record.isInvalidDecl() && !declared.isInvalidDecl() && !record.isDependentType())
    alignment = llvm::MinAlign(alignment_in_bytes(record), context_.getFieldOffset(&declared) / 8);
  MemoryObject& object = graph_.object(fmt::format("field {} {}", name, declared.getFieldIndex()),
                                       {.kind = MemoryObject::Kind::field,
                                        .type = type_of(type),
                                        .description = "'" + name + "'",
                                        .place = program_.locate(declared.getLocation()),
                                        .alignment = alignment,
                                        .scalar_field_of = type->isArrayType() ? "" : family_of(record)});
  objects_[&declared] = &object;
  graph_.flow(object.contents, raw_bytes_of(record));
  if (record.isUnion()) graph_.flow(raw_bytes_of(record), object.contents);
  if (program_.sources.is_in_project(declared.getLocation())) {
    object.names.insert({plain_name(declared).str()});
  } else {
    graph_.flow(object.contents,
                outside_value(context_.getBaseElementType(type), declared.getLocation(), object.description));
  }
  return object;
}

Node PointerReader::made_at(const Expr& expression, MemoryObject::Kind kind, QualType type,
                            const std::string& description, std::uint64_t alignment) {
  const Location place = program_.locate(expression.getBeginLoc());
  const std::string key =
      fmt::format("{} {} {}:{}:{} {}", description, type_of(type)->name, place.file, place.line, place.column,
                  function_ != nullptr ? symbol(*function_).open : 0);
  return graph_.address_of(graph_.object(
      key, {kind, type_of(type), description, place, std::max(alignment, known_alignment(context_, type))}));
}

// The address of an object that is only known to have this type.
Node PointerReader::outside(QualType type, SourceLocation place, const std::string& source) {
  type = context_.getBaseElementType(type);
  const Location where = program_.locate(place);
  // Two calls may return the same struct, so all such structs of a type are one object.
  const std::string key =
      "outside " + type_of(type)->name +
      (type->isRecordType() ? "" : fmt::format(" {}:{}:{}", where.file, where.line, where.column));
  const std::string description = type->isRecordType() ? "a '" + type_of(type)->name + "'" : source;
  MemoryObject& object = graph_.object(
      key, {MemoryObject::Kind::outside, type_of(type), description, where, known_alignment(context_, type)});
  const Node address = graph_.address_of(object);
  if (!type->isRecordType())
    graph_.flow(object.contents, type->isVoidType() ? address : outside_value(type, place, source));
  return address;
}

// What an object of this type holds once unknown code has written it.
Node PointerReader::outside_value(QualType type, SourceLocation place, const std::string& source) {
  if (type->isRecordType()) return 0;
  return outside(holds_an_address(type) ? type->getPointeeType() : context_.VoidTy, place, source);
}

void PointerReader::fill_from_outside(QualType type, Node condition) {
  for (const RecordDecl* record : users_records_in(program_, type, Reach::any)) {
    if (!filled_from_outside_.contains(record)) {
      const Node is_filled = filled_from_outside_[record] = graph_.new_node();
      for (const FieldDecl* member : record->fields()) {
        const Node written =
            outside_value(context_.getBaseElementType(member->getType()), member->getLocation(),
                          "whatever else sets " + field(*member).description);
        graph_.flow(field(*member).contents, graph_.when(is_filled, written));
      }
    }
    graph_.flow(filled_from_outside_[record], condition);
  }
}

void PointerReader::open(const FunctionDecl& function) {
  graph_.flow(symbol(function).open, graph_.number(1));
}

void PointerReader::use(PointerUse used, SourceLocation place) {
  if (used.value == 0) return;
  used.place = program_.locate(place);
  graph_.uses.push_back(std::move(used));
}

void PointerReader::access(Node address, QualType type, SourceLocation place, PointerUse::Kind kind) {
  if (type->isVoidType()) return;
  use({kind, address, type_of(type)}, place);
  if (const RecordDecl* record = record_of(type)) graph_.flow(raw_bytes_of(*record), graph_.load(address));
}

}  // namespace check
