#include "check/flow/exposures.hpp"
#include "check/flow/pointer_reader.hpp"

namespace check {

using namespace clang;

namespace {

// It takes or returns the very object that it is given.
bool is_identity(const FunctionDecl& function) {
  return function.isInStdNamespace() && function.getNumParams() == 1 &&
         llvm::is_contained({"move", "forward", "addressof", "as_const", "launder"}, plain_name(function));
}

bool has_symbol_offset(StringRef name, ArrayRef<const Expr*> arguments, const ASTContext& context) {
  constexpr std::size_t offset_argument = 3;
  if (!name.contains("Symbol") || arguments.size() <= offset_argument) return false;
  Expr::EvalResult offset;
  return !arguments[offset_argument]->EvaluateAsInt(offset, context) || !offset.Val.getInt().isZero();
}

}  // namespace

// Without a receiver, it has gone into an expression or a statement that is not modelled.
void PointerReader::hand_over(const Expr& argument, const std::string& receiver, Node only_if,
                              bool one_object) {
  const Node node = take(&argument);
  const SourceLocation place = argument.getExprLoc();
  const QualType target = argument.isGLValue() ? argument.getType() : argument.getType()->getPointeeType();
  if (node == 0 || (!target.isNull() && target->isFunctionType())) return;
  if (target.isNull()) {
    return use({.kind = PointerUse::Kind::count,
                .value = node,
                .type = type_of(argument.getType()),
                .only_if = only_if},
               place);
  }
  access(node, target, place);
  PointerUse escape{.kind = PointerUse::Kind::escape,
                    .value = node,
                    .type = type_of(receiver.empty() ? context_.VoidTy : target),
                    .what = receiver.empty() ? "uses its address in a way that is not followed"
                                             : "hands its raw bytes to " + receiver,
                    .only_if = only_if,
                    .one_object = one_object || (argument.isGLValue() && !receiver.empty())};
  use(escape, place);
  // What the object holds goes with it.
  if (target->isPointerType() || target->isIntegerType()) {
    escape.kind = target->isPointerType() ? PointerUse::Kind::escape : PointerUse::Kind::count;
    escape.value = graph_.load(node);
    escape.type = type_of(target->isPointerType() ? target->getPointeeType() : target);
    escape.one_object = false;
    use(escape, place);
  }
  if (target.isConstQualified()) return;
  const Node written = outside_value(context_.getBaseElementType(target), place,
                                     receiver.empty() ? "code that is not followed" : receiver);
  graph_.store(node, only_if != 0 ? graph_.when(only_if, written) : written);
}

// A library that is given a class may construct it, and call its operators and its allocator's members.
void PointerReader::open_methods_in(QualType type) {
  if (type_of(type)->reaches.empty()) return;
  for (const RecordDecl* record : users_records_in(program_, type, Reach::any)) {
    if (!opened_.insert(record).second) continue;
    for (const FunctionDecl* function : program_.functions) {
      if (function->getParent() == record &&
          (function->getIdentifier() == nullptr || plain_name(*function).ends_with("allocate")))
        open(*function);
    }
  }
}

Node PointerReader::called(const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  Arguments arguments(call.getArgs(), call.getNumArgs());
  // A function that is called by its name has not had its address taken.
  if (const auto* name = dyn_cast<DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
      name && callee != nullptr)
    values_[name] = 0;
  if (const auto* member = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParenImpCasts());
      member && callee != nullptr) {
    const QualType base = member->getBase()->getType();
    access(take(member->getBase()), member->isArrow() ? base->getPointeeType() : base, call.getExprLoc());
    values_[member] = 0;
  } else if (method != nullptr && isa<CXXOperatorCallExpr>(call)) {
    access(take(arguments.front()), arguments.front()->getType(), call.getExprLoc());
    if (method->isTrivial() && call.getNumArgs() == 2) {
      access(take(arguments.back()), arguments.back()->getType(), call.getExprLoc());
      return take(arguments.front());
    }
    arguments = arguments.drop_front();
  }
  take(call.getCallee());
  return called(call, callee, arguments);
}

Node PointerReader::called(const Expr& call, const FunctionDecl* callee, Arguments arguments) {
  const std::string receiver = callee != nullptr ? "'" + function_name(*callee) + "'" : "a function pointer";
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (callee != nullptr && !program_.sources.is_users(*callee->getCanonicalDecl())) {
    const KnownFunction* known = method == nullptr ? known_function(plain_name(*callee)) : nullptr;
    if (known != nullptr && known->size_argument < arguments.size() &&
        !has_symbol_offset(plain_name(*callee), arguments, context_))
      return called_known(call, plain_name(*callee), *known, arguments);
    if (is_identity(*callee)) return take(arguments.front());
    if (callee->isInStdNamespace() && plain_name(*callee) == "swap" && arguments.size() == 2 &&
        arguments[0]->getType()->isScalarType()) {
      graph_.store(take(arguments[0]), graph_.load(take(arguments[1])));
      graph_.store(take(arguments[1]), graph_.load(take(arguments[0])));
      return 0;
    }
  }
  if (callee != nullptr && callee->isReplaceableGlobalAllocationFunction() && !callee->isDefined()) {
    const bool allocates = callee->getReturnType()->isPointerType();
    return called_known(call, "new", *known_function(allocates ? "malloc" : "free"), arguments);
  }
  // What the compiler writes for a class only moves its fields.
  const bool is_generated = method != nullptr && (method->isImplicit() || method->isDefaulted());
  const bool is_dispatched = callee == nullptr || (method != nullptr && method->isVirtual());
  if (!is_generated && !is_dispatched && program_.sources.is_in_project(callee->getLocation()))
    return called_in_project(call, *callee, arguments);
  const bool is_library = callee != nullptr && !program_.sources.is_in_project(callee->getLocation());
  if (is_library) {
    expose(program_, call, *callee, graph_);
    if (method != nullptr) open_methods_in(context_.getRecordType(method->getParent()));
    open_methods_in(callee->getType());
  }
  static const llvm::Regex single_access("^(atomic[A-Z]|__ld[a-z]+$|__st[a-z]+$)");
  const bool takes_one = is_library && single_access.match(plain_name(*callee));
  for (const Expr* argument : arguments) hand_over(*argument, receiver, 0, takes_one);
  return unknown(call, receiver);
}

Node PointerReader::called_in_project(const Expr& call, const FunctionDecl& callee, Arguments arguments) {
  const std::string receiver = "'" + function_name(callee) + "'";
  PointerGraph::Symbol& shared = symbol(callee);
  shared.is_called = true;
  const FunctionDecl* definition = nullptr;
  if (callee.getBody(definition) != nullptr) functions_.insert(definition);
  for (const auto& [index, argument] : llvm::enumerate(arguments)) {
    const bool is_named = index < callee.getNumParams();
    if (is_named) graph_.flow(slot(callee, static_cast<int>(index)).contents, take(argument));
    if (is_named && definition == nullptr) hand_over(*argument, receiver, shared.undefined);
    const bool scans = plain_name(callee).ends_with("scanf");
    if (!is_named) hand_over(*argument, scans ? receiver : "", 0, scans);
  }
  const Node result = graph_.new_node();
  graph_.flow(result, slot(callee, -1).contents);
  if (definition != nullptr) return result;
  graph_.flow(result, graph_.when(shared.undefined, unknown(call, receiver)));
  std::vector<QualType> shared_types{callee.getType()};
  if (const auto* method = dyn_cast<CXXMethodDecl>(&callee))
    shared_types.push_back(context_.getRecordType(method->getParent()));
  for (const QualType type : shared_types) {
    if (type_of(type)->reaches.empty()) continue;
    fill_from_outside(type, shared.undefined);
    graph_.exposures.push_back({Exposure::To::both, type_of(type), program_.locate(call.getExprLoc()),
                                "calls " + receiver + ", which no file that was read defines",
                                shared.undefined});
  }
  return result;
}

Node PointerReader::called_known(const Expr& call, StringRef name, const KnownFunction& known,
                                 Arguments arguments) {
  using enum KnownFunction::Role;
  const auto note = [&](PointerUse::Kind kind, Node memory, Node other) {
    use({kind, memory, type_of(context_.VoidTy), {}, "'" + name.str() + "'", other}, call.getExprLoc());
  };
  const auto bytes = [&] {
    const Node size = take(arguments[known.size_argument]);
    return name == "calloc" ? graph_.product(size, take(arguments.back())) : size;
  };
  const auto copy = [&](Node to, Node from) {
    graph_.store(to, graph_.load(from));
    note(PointerUse::Kind::copy, to, from);
  };
  if (known.role == returns_memory || known.role == sets_pointer) {
    const Node memory = made_at(call, MemoryObject::Kind::allocation, context_.VoidTy, "'" + name.str() + "'",
                                known.alignment);
    note(PointerUse::Kind::reserve, memory, bytes());
    if (name == "realloc") copy(memory, take(arguments.front()));
    if (known.role == returns_memory) return memory;
    graph_.store(take(arguments.front()), memory);
    // Every row begins where the widest access can.
    constexpr std::uint64_t widest_access = 32;
    if (name == "cudaMallocPitch") graph_.store(take(arguments[1]), graph_.number(widest_access));
  } else if (known.role == prints) {
    for (const Expr* argument : arguments) {
      if (argument->getType()->isPointerType()) take(argument);
    }
  } else if (known.role == finds_alias) {
    graph_.store(take(arguments.front()), take(arguments[1]));
  } else if (known.role == releases) {
    take(arguments.front());
  } else {
    note(PointerUse::Kind::span, take(arguments.front()), bytes());
    if (known.role == copies) copy(take(arguments.front()), take(arguments[1]));
    if (known.role == spans) graph_.store(take(arguments.front()), graph_.number(1));
    if (call.getType()->isPointerType()) return take(arguments.front());
  }
  return unknown(call, "");
}

Node PointerReader::created(const CXXNewExpr& creation) {
  const FunctionDecl* allocator = creation.getOperatorNew();
  const QualType type = creation.getAllocatedType();
  Node address = 0;
  if (allocator != nullptr && allocator->isReservedGlobalPlacementOperator()) {
    address = take(creation.getPlacementArg(0));
  } else if (allocator != nullptr && allocator->isReplaceableGlobalAllocationFunction() &&
             !allocator->isDefined()) {
    // An array of objects with destructors begins after their count.
    address = made_at(creation, MemoryObject::Kind::allocation, type, "'new'",
                      type.isDestructedType() == QualType::DK_none ? host_allocation_alignment : 1);
  } else {
    address = outside(context_.VoidTy, creation.getBeginLoc(), "an 'operator new' of the program's own");
  }
  access(address, type, creation.getBeginLoc(), PointerUse::Kind::cast);
  initialise(address, type, creation.getInitializer());
  return address;
}

}  // namespace check
