#include "check/flow/known_functions.hpp"
#include "check/flow/provenance_reader.hpp"

namespace check::provenance {

using namespace clang;

namespace {

// What an argument points or refers to, before it became a `void*` or a base class.
QualType written_target(const Expr& argument) {
  if (argument.isGLValue()) return argument.IgnoreParenImpCasts()->getType();
  const QualType written = argument.IgnoreParenCasts()->getType();
  if (written->isArrayType()) return written;
  return (written->isPointerType() ? written : argument.getType())->getPointeeType();
}

bool has_own_copying(QualType type) {
  const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(type));
  return record != nullptr &&
         (record->hasUserDeclaredCopyConstructor() || record->hasUserDeclaredCopyAssignment() ||
          record->hasUserDeclaredMoveOperation());
}

}  // namespace

std::string Reader::symbol(const FunctionDecl& function) {
  const FunctionDecl* definition = nullptr;
  if (program_.sources.is_in_project(function.getLocation()) && function.getBody(definition) != nullptr)
    functions_.insert(definition);
  const auto [known, is_new] = symbols_.try_emplace(function.getCanonicalDecl());
  if (is_new) known->second = symbol_of(program_, *function.getCanonicalDecl());
  return known->second;
}

Reader::Handle Reader::handle_of(QualType type) {
  const RecordDecl* record = !type.isNull() && type->isRecordType() ? record_of(type) : nullptr;
  if (record == nullptr || program_.sources.is_users(*record) ||
      (!is_in_namespace(*record, "std") && !is_in_namespace(*record, "thrust")))
    return Handle::none;
  const StringRef name = plain_name(*record);
  if (llvm::is_contained({"unique_ptr", "shared_ptr", "device_ptr", "device_reference", "normal_iterator"},
                         name))
    return Handle::pointer;
  const bool is_vector = llvm::is_contained({"vector", "device_vector", "host_vector", "vector_base"}, name);
  return is_vector && !holds_pointers(type_arguments(record).front()) ? Handle::container : Handle::none;
}

Temporary Reader::allocation(const Expr& call) {
  return add({.kind = Step::Kind::allocation,
              .to = body_.routine.temporaries++,
              .name = isa<CallExpr>(call) ? callee_name(cast<CallExpr>(call)).str() : "",
              .place = program_.place_name(call.getExprLoc())});
}

// Memory that holds only numbers can go anywhere: a pointer that comes back is unknown in any case.
void Reader::hand_over(const Expr& argument, Temporary given) {
  if (given == 0 || argument.getType().isNull()) return;
  const QualType target = argument.getType()->isRecordType() ? argument.getType() : written_target(argument);
  if (target.isNull()) return;
  const bool is_one_pointer = target->isPointerType() || handle_of(target) != Handle::none;
  if (is_one_pointer && argument.isGLValue() && argument.getType().isConstQualified())
    return escape(load(given));
  if (target->isVoidType() || target->isFunctionType() || holds_pointers(target)) escape(given);
}

// A library that is given a class may construct it and call its operators.
void Reader::open_methods_in(QualType type) {
  for (const RecordDecl* record : users_records_in(program_, type, Reach::any)) {
    const auto* with_methods = dyn_cast<CXXRecordDecl>(record);
    if (with_methods == nullptr || !with_methods->hasDefinition() || !opened_.insert(record).second) continue;
    std::vector<const FunctionDecl*> candidates(with_methods->method_begin(), with_methods->method_end());
    for (const FunctionDecl* function : program_.functions) {
      const auto takes_it = [&](const ParmVarDecl* each) {
        return record_of(each->getType().getNonReferenceType()) == record;
      };
      if (function->getParent() == record || llvm::any_of(function->parameters(), takes_it))
        candidates.push_back(function);
    }
    for (const FunctionDecl* function : candidates) {
      if (function->getIdentifier() == nullptr || plain_name(*function) == "swap" ||
          plain_name(*function).ends_with("allocate"))
        routines_.open.insert(symbol(*function));
    }
  }
}

void Reader::lay_open(const std::string& symbol, QualType type) {
  for (const RecordDecl* record : users_records_in(program_, type, Reach::any)) {
    for (const FieldDecl* member : record->fields())
      routines_.fields_within_reach[symbol].insert(field_key(*member));
  }
}

Temporary Reader::called(const CallExpr& call, Temporary result) {
  const FunctionDecl* callee = call.getDirectCallee();
  Arguments arguments(call.getArgs(), call.getNumArgs());
  if (const auto* launch = dyn_cast<CUDAKernelCallExpr>(&call)) value(launch->getConfig());
  if (callee == nullptr) {
    // A pointer to a member function has no type of its own, and so counts as unknown.
    Step step{.kind = Step::Kind::call,
              .a = value(call.getCallee()),
              .arguments = {0, result},
              .place = program_.place_name(call.getExprLoc())};
    if (step.a == 0) step.a = fresh(Step::Kind::outside);
    for (const Expr* argument : arguments) step.arguments.push_back(value(argument));
    step.to = body_.routine.temporaries++;
    return add(step);
  }
  const Expr* object = nullptr;
  if (const auto* member = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParenImpCasts())) {
    object = member->getBase();
  } else if (isa<CXXMethodDecl>(callee) && isa<CXXOperatorCallExpr>(call)) {
    object = arguments.front();
    arguments = arguments.drop_front();
  }
  return called(call, *callee, object, value(object), arguments, result);
}

Temporary Reader::called(const Expr& call, const FunctionDecl& callee, const Expr* object, Temporary self,
                         Arguments arguments, Temporary result) {
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  const QualType owner = method != nullptr ? context_.getRecordType(method->getParent()) : QualType();
  const QualType written = object == nullptr ? QualType()
                           : object == &call ? call.getType()
                                             : written_target(*object);
  if (const Handle handle = handle_of(written); handle != Handle::none) {
    if (const auto known = called_on_handle(call, callee, handle, self, arguments, result)) return *known;
  } else if (method != nullptr && method->isTrivial()) {
    if (!arguments.empty()) copy(self, value(arguments.front()), owner, object == &call);
    return self;
  }
  const bool is_library = !program_.sources.is_users(*callee.getCanonicalDecl());
  if (method == nullptr && is_library) {
    if (const auto known = called_known(call, callee, arguments, result)) return *known;
  }
  std::vector<Temporary> given{self, result};
  for (const Expr* argument : arguments) given.push_back(value(argument));
  if (program_.sources.is_in_project(callee.getLocation()) && callee.getBuiltinID() == 0) {
    const auto* by_name = dyn_cast<CXXMemberCallExpr>(&call);
    const auto* member =
        by_name != nullptr ? dyn_cast<MemberExpr>(by_name->getCallee()->IgnoreParens()) : nullptr;
    const bool is_virtual =
        method != nullptr && method->isVirtual() && (member == nullptr || !member->hasQualifier());
    return call_followed(callee, given, is_virtual, call.getExprLoc());
  }
  open_methods_in(callee.getType());
  open_methods_in(owner);
  if (holds_pointers(owner) || holds_pointers(written)) escape(self);
  if (holds_pointers(call.getType())) escape(result);
  for (const auto& [argument, each] : llvm::zip(arguments, llvm::drop_begin(given, hidden_arguments)))
    hand_over(*argument, each);
  return call.isGLValue() || call.getType()->isPointerType() ? fresh(Step::Kind::outside) : 0;
}

Temporary Reader::call_followed(const FunctionDecl& callee, std::vector<Temporary> arguments, bool is_virtual,
                                SourceLocation place) {
  const std::string own = symbol(callee);
  routines_.called.insert(own);
  if (!callee.isDefined() && !callee.isPureVirtual()) {
    lay_open(own, callee.getType());
    if (const auto* method = dyn_cast<CXXMethodDecl>(&callee))
      lay_open(own, context_.getRecordType(method->getParent()));
  }
  const QualType type = callee.getReturnType();
  return add({.kind = Step::Kind::call,
              .to = type->isPointerType() || type->isReferenceType() ? body_.routine.temporaries++ : 0,
              .name = is_virtual ? virtual_key(callee) : own,
              .arguments = std::move(arguments),
              .place = program_.place_name(place)});
}

// The pointer that an argument is, refers to or stands for.
Temporary Reader::pointer_in(const Expr& argument) {
  const Temporary given = value(&argument);
  const QualType type = argument.isGLValue() ? written_target(argument) : argument.getType();
  const bool is_pointer = type->isPointerType() && !type->isFunctionPointerType();
  if (handle_of(type) != Handle::none || (argument.isGLValue() && is_pointer)) return load(given);
  if (is_pointer || type->isArrayType()) return given;
  open_methods_in(type);
  hand_over(argument, given);
  return 0;
}

Temporary Reader::returned(const Expr& call, Temporary pointer, Temporary result) {
  if (call.isPRValue() && call.getType()->isRecordType()) {
    store(result, pointer, true);
    if (handle_of(call.getType()) == Handle::none) escape(result);
  }
  return call.isGLValue() || call.getType()->isPointerType() ? pointer : 0;
}

std::optional<Temporary> Reader::called_known(const Expr& call, const FunctionDecl& callee,
                                              Arguments arguments, Temporary result) {
  using enum KnownFunction::Role;
  StringRef name = plain_name(callee);
  name.consume_front("__builtin_");
  const bool is_standard = is_in_namespace(callee, "std") || is_in_namespace(callee, "thrust");
  if (is_standard && arguments.size() == 1) {
    if (llvm::is_contained({"move", "forward", "addressof", "as_const", "launder"}, name))
      return value(arguments[0]);
    const QualType type = arguments[0]->getType();
    if (name.ends_with("_pointer_cast") && (type->isPointerType() || handle_of(type) != Handle::none))
      return returned(call, pointer_in(*arguments[0]), result);
  }
  if (is_standard && name == "swap" && arguments.size() == 2 &&
      (handle_of(arguments[0]->getType()) != Handle::none || !has_own_copying(arguments[0]->getType()))) {
    const Temporary first = value(arguments[0]);
    for_each_pointer(first, value(arguments[1]), arguments[0]->getType(),
                     [&](Temporary a, Temporary b) { add({Step::Kind::swap, 0, a, b}); });
    return 0;
  }
  if (is_standard && (name == "make_unique" || name == "make_shared") &&
      made_in_place(call, arguments, result))
    return 0;
  const KnownFunction* known = known_function(name);
  const bool only_looks = name.starts_with("cudaFunc") || name.starts_with("cudaOccupancy");
  if ((known == nullptr || known->size_argument >= arguments.size()) && !only_looks) return std::nullopt;

  std::vector<Temporary> given;
  for (const Expr* argument : arguments) given.push_back(value(argument));
  if (only_looks) return 0;
  if (known->role == returns_memory)
    return name == "realloc" ? (escape(given[0]), fresh(Step::Kind::outside)) : allocation(call);
  if (known->role == sets_pointer) add({Step::Kind::renew, 0, given[0], allocation(call)});
  if (known->role == finds_alias) store(given[0], given[1], false);
  if (known->role == copies) {
    const QualType to = written_target(*arguments[0]), from = written_target(*arguments[1]);
    const auto element = [&](QualType type) { return context_.getBaseElementType(type); };
    const bool is_typed = !to.isNull() && !from.isNull() && !to->isVoidType() &&
                          (context_.hasSameUnqualifiedType(element(to), element(from)) ||
                           (element(to)->isPointerType() && element(from)->isPointerType()));
    if (is_typed) {
      copy(given[0], given[1], to, false);
    } else {
      // Either one may be a field of a struct on the device.
      for (std::size_t each = 0; each < 2; ++each) hand_over(*arguments[each], given[each]);
    }
  }
  return call.getType()->isPointerType() ? given[0] : 0;
}

// std::make_unique and std::make_shared, where only one constructor can be meant.
bool Reader::made_in_place(const Expr& call, Arguments arguments, Temporary result) {
  if (handle_of(call.getType()) != Handle::pointer) return false;
  const QualType type = type_arguments(record_of(call.getType())).front();
  const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(type));
  if (!is_followed(record) || type->isArrayType()) return false;
  std::vector<const CXXConstructorDecl*> fitting;
  for (const Decl* member : record->decls()) {
    const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(member->getAsFunction());
    if (constructor == nullptr) continue;
    if (constructor->isTemplated()) return false;
    const bool copies = arguments.size() == 1 && record_of(arguments[0]->getType()) == record;
    if (constructor->isCopyOrMoveConstructor() == copies && constructor->getNumParams() >= arguments.size() &&
        constructor->getMinRequiredArguments() <= arguments.size())
      fitting.push_back(constructor);
  }
  if (fitting.size() != 1 || (fitting[0]->isTrivial() && !arguments.empty())) return false;
  const Temporary object = allocation(call);
  std::vector<Temporary> given{object, 0};
  for (const ParmVarDecl* parameter : fitting[0]->parameters()) {
    const std::size_t index = parameter->getFunctionScopeIndex();
    const Expr* argument = index < arguments.size() ? arguments[index] : nullptr;
    const QualType wanted = parameter->getType();
    const bool is_same = argument != nullptr &&
                         context_.hasSameUnqualifiedType(wanted.getNonReferenceType(), argument->getType());
    if (argument != nullptr && wanted->isPointerType() && argument->getType()->isPointerType()) {
      given.push_back(pointer_in(*argument));
    } else if (is_same && (wanted->isReferenceType() || !has_own_copying(wanted))) {
      given.push_back(value(argument));
    } else {
      if (argument != nullptr) hand_over(*argument, value(argument));
      open_methods_in(wanted);
      given.push_back(fresh(Step::Kind::outside));
    }
  }
  if (!fitting[0]->isTrivial()) call_followed(*fitting[0], given, false, call.getExprLoc());
  destroy(object, type);
  store(result, object, true);
  return true;
}

std::optional<Temporary> Reader::called_on_handle(const Expr& call, const FunctionDecl& callee, Handle handle,
                                                  Temporary self, Arguments arguments, Temporary result) {
  const StringRef name = plain_name(callee);
  const OverloadedOperatorKind operation = callee.getOverloadedOperator();
  const bool constructs = isa<CXXConstructorDecl>(callee);
  if (name == "swap" && arguments.size() == 1) return add({Step::Kind::swap, 0, self, value(arguments[0])});
  if (constructs || operation == OO_Equal || name == "reset") {
    if (constructs && handle == Handle::container) add({Step::Kind::renew, 0, self, allocation(call)});
    for (const Expr* argument : arguments) {
      const Temporary pointer = pointer_in(*argument);
      // A container copies the elements, unless it can take them over.
      if (handle == Handle::pointer || argument->isXValue()) store(self, pointer, constructs);
    }
    return self;
  }
  const bool points =
      llvm::is_contained({OO_Subscript, OO_Star, OO_Arrow, OO_Amp, OO_Plus, OO_Minus}, operation) ||
      llvm::is_contained({"data", "get", "release", "begin", "end", "cbegin", "cend", "at", "front", "back"},
                         name);
  const bool stays =
      llvm::is_contained({"size", "empty", "capacity", "resize", "reserve", "clear", "assign", "push_back",
                          "emplace_back", "pop_back", "shrink_to_fit", "use_count"},
                         name) ||
      (isa<CXXConversionDecl>(callee) && !holds_pointers(callee.getReturnType()));
  if (!points && !stays) return std::nullopt;
  for (const Expr* argument : arguments) value(argument);
  return returned(call, load(self), result);
}

}  // namespace check::provenance
