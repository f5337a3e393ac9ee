#include "check/flow/provenance_reader.hpp"

#include "check/flow/history.hpp"

namespace check::provenance {

using namespace clang;

namespace {

bool is_same_object(const Expr* a, const Expr* b, const ASTContext& context) {
  return are_written_alike(*a->IgnoreParenCasts(), *b->IgnoreParenCasts(), context) &&
         !a->HasSideEffects(context);
}

}  // namespace

ExpressionKey key_of(const Program& program, const Expr& expression) {
  const SourceManager& manager = program.manager;
  const auto spelled = [&](SourceLocation place) {
    return manager.getFileOffset(manager.getSpellingLoc(place));
  };
  const Expr& inner = *expression.IgnoreParens();
  if (inner.getSourceRange().isInvalid()) return {};
  return {manager.getFileOffset(manager.getExpansionLoc(inner.getBeginLoc())), spelled(inner.getBeginLoc()),
          spelled(inner.getEndLoc()), inner.isGLValue()};
}

std::string field_key(const FieldDecl& field) {
  return fmt::format("{}::{} {}", plain_name(*field.getParent()).str(), plain_name(field).str(),
                     plain_name(field).empty() ? field.getFieldIndex() : 0);
}

std::string virtual_key(const FunctionDecl& function) {
  return fmt::format("virtual {} {}", function.getNameAsString(), function.getNumParams());
}

void Reader::read() {
  for (const FunctionDecl* function : program_.functions) {
    if (function->doesThisDeclarationHaveABody()) functions_.insert(function);
  }
  for (const ValueDecl* declared : program_.variables) {
    const auto* global = dyn_cast<VarDecl>(declared);
    if (global == nullptr || global->isLocalVarDeclOrParm() ||
        global->isThisDeclarationADefinition() == VarDecl::DeclarationOnly)
      continue;
    declare(*global);
    finish("initialiser of " + symbol_of(program_, *global));
  }
  // NOLINTNEXTLINE(modernize-loop-convert): reading a function adds those that it calls.
  for (std::size_t i = 0; i < functions_.size(); ++i) read_function(*functions_[i]);
}

void Reader::read_function(const FunctionDecl& function) {
  Routine& routine = body_.routine;
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  const bool is_lambda = method != nullptr && method->getParent()->isLambda();
  const auto parameter = [&](bool is_needed) {
    return routine.parameters.emplace_back(is_needed ? routine.temporaries++ : 0);
  };
  body_.function = &function;
  body_.runs_on_device = is_kernel(function) || is_marked(function, "device") || is_lambda;
  routine.name = plain_name(function).str();
  routine.is_kernel = is_kernel(function);
  routine.result = routine.temporaries++;
  body_.self = parameter(method != nullptr && !method->isStatic());
  parameter(function.getReturnType()->isRecordType() && holds_pointers(function.getReturnType()));
  for (const ParmVarDecl* each : function.parameters()) {
    const QualType type = each->getType();
    const Temporary given = parameter(holds_pointers(type));
    if (given == 0) continue;
    Temporary& address = body_.variables[each] = given;
    if (!type->isPointerType()) continue;
    address = local(name_in_scope(program_, *each));
    const bool is_promised =
        routine.is_kernel && type.isRestrictQualified() && !holds_pointers(type->getPointeeType());
    store(address, is_promised ? local(name_in_scope(program_, *each)) : given, true);
  }
  if (is_lambda) {
    llvm::DenseMap<const ValueDecl*, FieldDecl*> fields;
    FieldDecl* of_this = nullptr;
    method->getParent()->getCaptureFields(fields, of_this);
    const auto captured = [&](const FieldDecl& member, bool is_indirect) {
      const Temporary address = field(routine.parameters.front(), member);
      return is_indirect ? load(address) : address;
    };
    for (const FieldDecl* member : method->getParent()->fields()) {
      const auto variable = llvm::find_if(fields, [&](const auto& each) { return each.second == member; });
      if (variable != fields.end())
        body_.variables[variable->first] = captured(*member, member->getType()->isReferenceType());
    }
    if (of_this != nullptr) body_.self = captured(*of_this, of_this->getType()->isPointerType());
  }
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* each : constructor->inits()) {
      const FieldDecl* member = each->getAnyMember();
      if (each->isIndirectMemberInitializer()) escape(body_.self);
      if (member != nullptr) build(field(body_.self, *member), member->getType(), each->getInit());
      if (member == nullptr) construct(body_.self, *each->getInit());
    }
  }
  walk(function.getBody());

  const std::string own_symbol = symbol(function);
  if (function.isExternallyVisible() && !function.isInlined() && !function.isTemplateInstantiation())
    routines_.exported.insert(own_symbol);
  if (method != nullptr && method->isVirtual()) {
    routines_.overriders[virtual_key(function)].insert(own_symbol);
    const bool is_for_library = !method->getParent()->forallBases(
        [&](const CXXRecordDecl* base) { return is_followed(base) || !base->isPolymorphic(); });
    (is_for_library ? routines_.open : routines_.called).insert(own_symbol);
  }
  finish(own_symbol);
}

void Reader::finish(const std::string& symbol) {
  for (auto& [begin, end] : body_.routine.loops) end = std::min(end, body_.routine.steps.size());
  std::vector<Routine>& known = routines_.bodies[symbol];
  if (!llvm::is_contained(known, body_.routine)) known.push_back(std::move(body_.routine));
  body_ = Body();
}

void Reader::walk(const Stmt* statement) {
  if (statement == nullptr) return;
  Routine& routine = body_.routine;
  if (const auto* expression = dyn_cast<Expr>(statement)) {
    value(expression);
  } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) declare(*variable);
    }
  } else if (const auto* exit = dyn_cast<ReturnStmt>(statement);
             exit != nullptr && exit->getRetValue() != nullptr) {
    // It is in a lambda that did not parse, in the initialiser of a global variable.
    if (body_.function == nullptr) return escape(value(exit->getRetValue()));
    if (body_.function->getReturnType()->isRecordType())
      return construct(routine.parameters[1], *exit->getRetValue());
    if (const Temporary given = value(exit->getRetValue())) add({Step::Kind::flow, routine.result, given});
  } else if (const auto* block = dyn_cast<CompoundStmt>(statement)) {
    const std::vector<const Stmt*> all(block->body_begin(), block->body_end());
    for (ArrayRef rest(all); !rest.empty();) {
      const bool is_swap = read_swap(rest);
      if (!is_swap) walk(rest.front());
      rest = rest.drop_front(is_swap ? 3 : 1);
    }
  } else if (isa<AsmStmt>(statement)) {
    for (const Stmt* operand : statement->children())
      hand_over(*cast<Expr>(operand), value(cast<Expr>(operand)));
  } else {
    const std::size_t begin = routine.steps.size();
    // A label may be jumped to from anywhere after it.
    if (isa<LabelStmt>(statement)) routine.loops.emplace_back(begin, std::string::npos);
    for (const Stmt* child : statement->children()) walk(child);
    const auto* repeated = dyn_cast<DoStmt>(statement);
    bool repeats = true;
    if (repeated != nullptr && !repeated->getCond()->isValueDependent() &&
        repeated->getCond()->EvaluateAsBooleanCondition(repeats, context_) && !repeats)
      return;
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement))
      routine.loops.emplace_back(begin, routine.steps.size());
  }
}

// `kept = a; a = b; b = kept;`
bool Reader::read_swap(ArrayRef<const Stmt*> statements) {
  if (statements.size() < 3) return false;
  const BinaryOperator *first = as_assignment(statements[1]), *second = as_assignment(statements[2]);
  if (first == nullptr || second == nullptr || !first->getType()->isPointerType()) return false;
  const VarDecl* kept = variable_named_by(second->getRHS()->IgnoreParenCasts());
  const Expr* saved = kept != nullptr ? value_given_to(*kept, *statements[0]) : nullptr;
  const auto* declarations = dyn_cast<DeclStmt>(statements[0]);
  if (saved == nullptr || kept->getType()->isReferenceType() ||
      (declarations != nullptr && !declarations->isSingleDecl()) ||
      !is_same_object(saved, first->getLHS(), context_) ||
      !is_same_object(first->getRHS(), second->getLHS(), context_))
    return false;
  walk(statements[0]);
  const Temporary one = value(first->getLHS());
  add({Step::Kind::swap, 0, one, value(second->getLHS())});
  return true;
}

void Reader::declare(const VarDecl& variable) {
  const QualType type = variable.getType();
  if (variable.hasLocalStorage() && type->isReferenceType() && variable.hasInit()) {
    const Temporary target = value(variable.getInit());
    body_.variables[&variable] = target;
  } else if (!variable.hasExternalStorage() || variable.hasInit()) {
    if (!variable.hasLocalStorage()) routines_.defined_variables.insert(symbol_of(program_, variable));
    const Temporary address = holds_pointers(type) || type->isRecordType() ? named(variable) : 0;
    build(address, type, variable.getInit());
    destroy(address, type);
  }
  if (const auto* parts = dyn_cast<DecompositionDecl>(&variable)) {
    for (const BindingDecl* part : parts->bindings()) {
      if (part->getHoldingVar() != nullptr) declare(*part->getHoldingVar());
    }
  }
}

void Reader::build(Temporary address, QualType type, const Expr* initialiser) {
  if (initialiser == nullptr) return;
  if (type->isRecordType() || type->isArrayType()) return construct(address, *initialiser);
  const Temporary given = value(initialiser);
  if (holds_pointers(type)) store(address, given, true);
}

// The order of steps matters little, so an object's destructors are called where it is made.
void Reader::destroy(Temporary address, QualType type) {
  const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(type));
  if (!is_followed(record) || record->hasTrivialDestructor()) return;
  const CXXDestructorDecl* destructor = record->getDestructor();
  if (destructor != nullptr && destructor->isUserProvided())
    call_followed(*destructor, {address, 0}, false, destructor->getLocation());
  for (const CXXBaseSpecifier& base : record->bases()) destroy(address, base.getType());
  for (const FieldDecl* member : record->fields()) {
    if (member->getType().isDestructedType() != QualType::DK_none)
      destroy(field(address, *member), member->getType());
  }
}

void Reader::for_each_pointer(Temporary first, Temporary second, QualType type, PairVisitor visit) {
  if (!holds_pointers(type)) return;
  const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(type));
  if (!context_.getBaseElementType(type)->isRecordType() ||
      handle_of(context_.getBaseElementType(type)) != Handle::none)
    return visit(first, second);
  if (!is_followed(record)) {
    escape(first);
    return escape(second);
  }
  for (const CXXBaseSpecifier& base : record->bases()) for_each_pointer(first, second, base.getType(), visit);
  for (const FieldDecl* member : record->fields()) {
    const Temporary part = field(first, *member);
    for_each_pointer(part, field(second, *member), member->getType(), visit);
  }
}

void Reader::copy(Temporary to, Temporary from, QualType type, bool defines) {
  for_each_pointer(to, from, type, [&](Temporary a, Temporary b) { store(a, load(b), defines); });
}

bool Reader::holds_pointers(QualType type) {
  if (type.isNull() || type->isDependentType()) return false;
  const Type* element = type->getBaseElementTypeUnsafe();
  if (!element->isRecordType()) return element->isPointerType() || element->isReferenceType();
  if (const auto known = holds_pointers_.find(element); known != holds_pointers_.end()) return known->second;
  const RecordDecl* record = record_of(type);
  const bool holds = record == nullptr ||
                     llvm::any_of(parts_of(*record), [&](QualType part) { return holds_pointers(part); });
  return holds_pointers_[element] = holds;
}

bool Reader::is_followed(const RecordDecl* record) const {
  return record != nullptr && !record->isUnion() && program_.sources.is_in_project(record->getLocation());
}

Temporary Reader::add(Step step) { return body_.routine.steps.emplace_back(std::move(step)).to; }

Temporary Reader::fresh(Step::Kind kind, const std::string& name, const Name& word) {
  return add({.kind = kind, .to = body_.routine.temporaries++, .name = name, .word = word});
}

Temporary Reader::local(const Name& word) {
  return *body_.own.insert(fresh(Step::Kind::local, "", word)).first;
}

Temporary Reader::load(Temporary address) {
  return address != 0 ? add({Step::Kind::load, body_.routine.temporaries++, address}) : 0;
}

Temporary Reader::field(Temporary object, const FieldDecl& declared) {
  if (object == 0 || !holds_pointers(declared.getType())) return object;
  if (!is_followed(declared.getParent())) {
    escape(object);
    return fresh(Step::Kind::outside);
  }
  const Temporary address = add({.kind = Step::Kind::field,
                                 .to = body_.routine.temporaries++,
                                 .a = object,
                                 .name = field_key(declared),
                                 .word = {plain_name(declared).str()}});
  if (body_.own.contains(object)) body_.own.insert(address);
  return address;
}

void Reader::store(Temporary address, Temporary value, bool defines) {
  if (address != 0 && value != 0)
    add({defines && body_.own.contains(address) ? Step::Kind::define : Step::Kind::assign, 0, address,
         value});
}

void Reader::escape(Temporary value) {
  if (value != 0) add({Step::Kind::escape, 0, value});
}

}  // namespace check::provenance
