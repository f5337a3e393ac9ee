#include "check/core/code_page.hpp"
#include "check/fixes/array_reader.hpp"
#include "check/fixes/places.hpp"
#include "check/flow/effects.hpp"
#include "check/flow/memory_helpers.hpp"
#include "check/flow/ranges.hpp"

namespace check {

using namespace clang;

namespace {

// What must be put in brackets before `.` or `+` can follow it.
bool is_compound(const Expr& value) {
  return isa<BinaryOperator, UnaryOperator, AbstractConditionalOperator, CStyleCastExpr>(
      value.IgnoreImplicit());
}

void add_size_factors(const Expr& size, std::vector<const Expr*>& factors) {
  const Expr* value = size.IgnoreParenCasts();
  const auto* product = dyn_cast<BinaryOperator>(value);
  const VarDecl* variable = variable_named_by(value);
  if (product != nullptr && product->getOpcode() == BO_Mul) {
    add_size_factors(*product->getLHS(), factors);
    add_size_factors(*product->getRHS(), factors);
  } else if (value->getType()->isIntegralOrEnumerationType() && !isa<UnaryExprOrTypeTraitExpr>(value) &&
             !llvm::is_contained(factors, value)) {
    factors.push_back(value);
    if (variable != nullptr && variable->isLocalVarDecl() && variable->hasInit())
      add_size_factors(*variable->getInit(), factors);
  }
}

}  // namespace

void ArrayReader::read_call(const Expr& expression, const Invocation& call) {
  if (call.callee == nullptr) return;
  if (!program_.sources.is_users(*call.callee)) return read_library_call(expression, call);
  const auto* launch = dyn_cast<CUDAKernelCallExpr>(&expression);
  for (unsigned index = 0; index < call.arguments.size() && index < call.callee->getNumParams(); ++index) {
    const ParmVarDecl& parameter = *call.callee->getParamDecl(index);
    if (is_element_reference(parameter) || await(expression, call, index) || lend(expression, call, index))
      continue;
    if (launch != nullptr && !key_of(parameter).empty())
      read_launch(*launch, key_of(parameter), *call.arguments[index]);
    if (launch == nullptr || layout_ != ArrayLayout::copy) flow(key_of(parameter), call.arguments[index]);
  }
}

// The new types have overloads of the runtime's functions, which a cast to void* would hide.
std::string ArrayReader::take_uncast(const Expr& argument) {
  std::vector<const ExplicitCastExpr*> casts;
  const Expr* value = &argument;
  for (; array_in(value).empty(); value = cast<Expr>(*value->child_begin())) {
    const auto* conversion = dyn_cast<CastExpr>(value);
    if (!isa<ParenExpr>(value) && (conversion == nullptr || !value->getType()->isPointerType())) return "";
    if (isa<ExplicitCastExpr>(value)) casts.push_back(cast<ExplicitCastExpr>(value));
  }
  const std::string key = array_in(value);
  taken_.insert(value);
  for (const ExplicitCastExpr* conversion : casts) {
    const SourceManager& manager = program_.manager;
    const auto whole = written(conversion->getSourceRange()),
               inner = written(conversion->getSubExprAsWritten()->getSourceRange());
    const auto* in_c = dyn_cast<CStyleCastExpr>(conversion);
    if (whole && inner && whole->begin < inner->begin && (in_c == nullptr || written(in_c->getLParenLoc()))) {
      web_.holders[key].edits.insert({whole->file, whole->begin, inner->begin - whole->begin, ""});
      if (inner->end < whole->end)
        web_.holders[key].edits.insert({whole->file, inner->end, whole->end - inner->end, ""});
    } else if (in_c != nullptr) {
      // In a macro's body. Its other callers do as well without it.
      replace(key,
              {manager.getSpellingLoc(in_c->getLParenLoc()), manager.getSpellingLoc(in_c->getRParenLoc())},
              "");
    } else {
      refuse(key, *conversion, "casts '" + web_.holders[key].name + "' in a macro");
    }
  }
  return key;
}

void ArrayReader::read_library_call(const Expr& expression, const Invocation& call) {
  StringRef name = plain_name(*call.callee);
  // With a default stream for each thread, macros rename them.
  if (!name.consume_back("_ptds")) name.consume_back("_ptsz");
  const auto arguments = call.arguments;
  if (name == "swap" && arguments.size() == 2) meet(arguments[0], arguments[1]);
  if (layout_ == ArrayLayout::copy || !name.starts_with("cuda") || arguments.empty()) return;
  if (name == "cudaMalloc" || name == "cudaMallocManaged") {
    const std::string key = take_uncast(*arguments[0]);
    if (!key.empty()) web_.holders[key].is_allocated = true;
    if (!key.empty() && layout_ == ArrayLayout::transposed)
      add_allocation(key, *arguments[1], arguments[1], "");
  } else if (name == "cudaFree") {
    take_uncast(*arguments[0]);
  } else if (name == "cudaMemcpyToSymbol") {
    read_symbol_copy(call);
  } else if (name == "cudaMemPrefetchAsync" || name == "cudaMemAdvise") {
    const std::string key = take_uncast(*arguments[0]);
    const Expr& array = *arguments[0]->IgnoreParenCasts();
    if (!key.empty())
      wrap(key, array, is_compound(array) ? "(" : "", is_compound(array) ? ").storage()" : ".storage()");
  } else if (llvm::is_contained({"cudaMemcpy", "cudaMemcpyAsync", "cudaMemset", "cudaMemsetAsync"}, name)) {
    for (const Expr* side : arguments.take_front(name.contains("set") ? 1 : 2)) {
      const std::string key = take_uncast(*side);
      if (key.empty()) continue;
      web_.holders[key].needs_type = true;
      if (!element_behind(side->IgnoreParenCasts()->getType()->getPointeeType()).isNull())
        refuse(key, expression, "copies the bytes of the pointer '" + web_.holders[key].name + "'");
    }
  }
}

// As in cudaMemcpyToSymbol(on_device, &on_host, sizeof on_host), for two pointers.
void ArrayReader::read_symbol_copy(const Invocation& call) {
  const Expr *symbol = call.arguments[0]->IgnoreParenImpCasts(),
             *address = call.arguments[1]->IgnoreParenImpCasts();
  const Expr* source = operand_of(UO_AddrOf, address);
  const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(call.arguments[2]->IgnoreParenImpCasts());
  const std::string to = array_in(symbol), from = array_in(address);
  if (to.empty() || from.empty() || source == nullptr || size == nullptr ||
      !symbol->getType()->isPointerType() || !size->getTypeOfArgument()->isPointerType() ||
      constant_value(call.arguments[3], program_.context) != 0)
    return;
  link(to, from);
  for (const Expr* argument : call.arguments.take_front(2))
    for_each_statement(argument, [&](const Stmt& part) { taken_.insert(cast<Expr>(&part)); });
  taken_.insert(size);
  if (size->isArgumentType())
    replace(to, size->getSourceRange(), "sizeof(" + program_.text(symbol->getSourceRange()).str() + ")");
}

bool ArrayReader::lend(const Expr& expression, const Invocation& call, unsigned index) {
  const Expr& array = *call.arguments[index]->IgnoreParenImpCasts();
  const std::string key = array_in(&array);
  if (key.empty() || !crosses_helper(*call.callee, call.callee->getParamDecl(index)->getType()) ||
      !element_behind(array.getType()->getPointeeType()).isNull())
    return false;
  const HelperRole role = role_of(program_, *call.callee, index);
  const QualType element = element_behind(array.getType());
  const auto may_change_it = [&](const Stmt& part) {
    const FunctionDecl* callee = function_used_by(part);
    return callee != nullptr && program_.sources.is_users(*callee) && !callee->isImplicit() &&
           may_find_arrays_of(program_, *callee, element);
  };
  // The copy is stored at the end of the statement, so nothing may follow the call in it.
  const Stmt* outer = parent_of(&expression);
  if (isa_and_nonnull<FullExpr>(outer)) outer = parent_of(outer);
  if (role == HelperRole::none ||
      (role != HelperRole::frees && holds_statement(&expression, may_change_it)) ||
      (role == HelperRole::writes && (outer == nullptr || isa<Expr>(outer))))
    return false;
  // Two copies of one array would not see each other's changes.
  for (const Expr* other : role == HelperRole::writes ? call.arguments : std::nullopt) {
    const std::string beside = other != call.arguments[index] ? array_in(other->IgnoreParenImpCasts()) : "";
    if (!beside.empty())
      web_.holders[key].kept_apart.emplace(beside, program_.locate(expression.getBeginLoc()));
  }
  for (const Expr* value = call.arguments[index]; taken_.insert(value).second && value != &array;)
    value = cast<Expr>(*value->child_begin());
  if (role != HelperRole::frees) {
    web_.holders[key].needs_type = true;
    wrap(key, array, role == HelperRole::reads ? "aligned::plain_copy(" : "aligned::as_plain(", ").get()");
  } else {
    wrap(key, array, is_compound(array) ? "(" : "", is_compound(array) ? ").storage()" : ".storage()");
  }
  return true;
}

// As in allocate(&array, count).
bool ArrayReader::await(const Expr& expression, const Invocation& call, unsigned index) {
  const Expr* argument = call.arguments[index];
  const Expr* address = operand_of(UO_AddrOf, argument->IgnoreParenCasts());
  const Expr* array = address != nullptr ? address : argument->isLValue() ? argument : nullptr;
  const std::string key = array_in(array);
  const QualType taken = call.callee->getParamDecl(index)->getType()->getPointeeType();
  if (key.empty() || taken.isNull() || !array->getType()->isPointerType() ||
      !crosses_helper(*call.callee, taken) || !element_behind(array->getType()->getPointeeType()).isNull() ||
      !allocates_through(program_, *call.callee, index) ||
      may_find_arrays_of(program_, *call.callee, element_behind(array->getType())))
    return false;
  // The array has its memory only at the end of the statement, so nothing else there may use it.
  const Stmt* whole = &expression;
  while (isa_and_nonnull<Expr>(parent_of(whole))) whole = parent_of(whole);
  llvm::DenseSet<const Stmt*> own;
  for_each_statement(argument, [&](const Stmt& part) { own.insert(&part); });
  if (holds_statement(whole, [&](const Stmt& part) {
        const FunctionDecl* callee = function_used_by(part);
        return (!own.contains(&part) && isa<Expr>(part) && !array_in(cast<Expr>(&part)).empty()) ||
               (callee != nullptr && program_.sources.is_users(*callee) && callee->hasBody() &&
                may_find_arrays_of(program_, *callee, element_behind(array->getType())));
      }))
    return false;
  for (const Expr* value = argument; taken_.insert(value).second && value != array;)
    value = cast<Expr>(*value->child_begin());
  web_.holders[key].needs_type = web_.holders[key].is_allocated = true;
  const bool is_split = layout_ == ArrayLayout::columns;
  wrap(key, *array, "aligned::awaiting(", is_split ? ").get()" : "");
  if (!is_split) add_allocation(key, *array, call.arguments, ").get()");
  return true;
}

bool ArrayReader::adopt(const std::string& key, const Expr& value) {
  const auto* call = dyn_cast<CallExpr>(value.IgnoreParenCasts());
  const FunctionDecl* helper = call != nullptr ? call->getDirectCallee() : nullptr;
  if (layout_ == ArrayLayout::copy || helper == nullptr || !returns_new_memory(program_, *helper) ||
      !element_behind(value.getType()->getPointeeType()).isNull())
    return false;
  ArrayHolder& holder = web_.holders[key];
  holder.needs_type = holder.is_allocated = true;
  const common::TextEdits& include = include_at(value.getBeginLoc());
  holder.edits.insert(include.begin(), include.end());
  const bool is_split = layout_ == ArrayLayout::columns;
  wrap(key, value, is_split ? "aligned::into_columns(" : "aligned::into_transposed(", is_split ? ")" : "");
  if (!is_split) add_allocation(key, value, {call->getArgs(), call->getNumArgs()}, ")");
  return true;
}

NamedNumber ArrayReader::named_number(const Expr& number) const {
  const auto region = written(number.getSourceRange());
  const auto changes = [](const Stmt& part) {
    const auto* step = dyn_cast<UnaryOperator>(&part);
    const auto* operation = dyn_cast<BinaryOperator>(&part);
    return (step != nullptr && step->isIncrementDecrementOp()) ||
           (operation != nullptr && operation->isAssignmentOp());
  };
  const bool can_repeat = region && !holds_statement(&number, changes) &&
                          (!number.HasSideEffects(program_.context) || is_quiet(program_, &number, false));
  const StringRef text = can_repeat
                             ? Lexer::getSourceText(CharSourceRange::getTokenRange(number.getSourceRange()),
                                                    program_.manager, program_.context.getLangOpts())
                             : "";
  return {restore_false_backslashes(text), constant_value(&number, program_.context)};
}

void ArrayReader::add_allocation(const std::string& key, const Expr& after, ArrayRef<const Expr*> sizes,
                                 const std::string& closing) {
  const auto region = written(after.getSourceRange());
  // An argument that a macro passes on cannot become two.
  const auto is_passed_on = [&] {
    const Stmt* call = parent_of(&after);
    return closing.empty() && (call == nullptr || !written(call->getEndLoc()));
  };
  if (!region || is_passed_on()) return refuse(key, after, "allocates it in a macro");
  ArrayAllocation allocation{program_.locate(after.getBeginLoc()), {region->file, region->end, 0, closing}};
  const auto* operation = dyn_cast<BinaryOperator>(after.IgnoreImplicit());
  if (is_compound(after) &&
      (operation == nullptr || (!operation->isAdditiveOp() && !operation->isMultiplicativeOp())))
    web_.holders[key].needs_type = true;
  std::vector<const Expr*> numbers;
  for (const Expr* size : sizes) add_size_factors(*size, numbers);
  // A size that is a sum has no rows. Any other may hide their length, which the function then knows
  // otherwise.
  const bool may_have_rows = numbers.size() != 1 || !isa<BinaryOperator>(numbers.front());
  for_each_statement(
      function_ != nullptr && may_have_rows ? function_->getBody() : nullptr, [&](const Stmt& part) {
        const VarDecl* variable = variable_named_by(&part);
        const bool is_set = variable != nullptr && variable->getType()->isIntegerType() &&
                            (!variable->isLocalVarDecl() ||
                             (variable->hasInit() && program_.manager.isBeforeInTranslationUnit(
                                                         variable->getLocation(), after.getBeginLoc())));
        if (is_set) numbers.push_back(cast<Expr>(&part));
      });
  for (const Expr* number : numbers) allocation.numbers.push_back(named_number(*number));
  web_.holders[key].allocations.push_back(std::move(allocation));
}

void ArrayReader::read_launch(const CUDAKernelCallExpr& launch, const std::string& key,
                              const Expr& argument) {
  if (layout_ == ArrayLayout::columns) return;
  constexpr unsigned stream_argument = 3;
  const bool is_in_macro = !written(launch.getRParenLoc());
  ArrayLaunch seen{.place = program_.locate(launch.getBeginLoc()),
                   .argument = is_in_macro ? std::nullopt : written(argument.getSourceRange()),
                   .include = include_at(launch.getBeginLoc())};
  for (const Expr* each : launch.arguments()) seen.arguments.push_back(named_number(*each));
  const Expr* stream = launch.getConfig()->getNumArgs() > stream_argument
                           ? launch.getConfig()->getArg(stream_argument)
                           : nullptr;
  if (stream != nullptr && stream->isDefaultArgument()) {
    seen.stream = "";
  } else if (stream != nullptr && !named_number(*stream).text.empty()) {
    seen.stream = named_number(*stream).text;
  }
  web_.holders[key].launches.push_back(std::move(seen));
}

}  // namespace check
