// Expressions and calls. Variables and memory are in evaluator_objects.cpp.
#include "check/flow/evaluator.hpp"

#include <clang/AST/ASTLambda.h>
#include <llvm/Support/SaveAndRestore.h>

#include "check/flow/effects.hpp"
#include "check/flow/ranges.hpp"
#include "check/flow/switched_formulas.hpp"

namespace check {

using namespace clang;

namespace {

constexpr unsigned bits_of_an_index = 32;

Formula is_not_zero(const Formula& number) {
  if (const auto constant = number.constant()) return *constant != 0 ? 1 : 0;
  const auto is_test = [](const Formula& each) {
    return each.atom() != nullptr && (each.atom()->name == "!=" || each.atom()->name == "<");
  };
  return is_test(number) || is_test(1 - number) ? number : Atom("!=", {number});
}

}  // namespace

Atom coordinate_atom(Coordinate coordinate, std::size_t axis) {
  return Atom(coordinate_names.at(static_cast<std::size_t>(coordinate)).str() + "." + axis_names[axis]);
}

std::optional<std::pair<Coordinate, std::size_t>> coordinate_in(const Stmt& statement) {
  for (const auto& [index, name] : llvm::enumerate(coordinate_names)) {
    const auto axis = isa<MemberExpr>(statement) ? axis_of(cast<Expr>(statement), name) : std::nullopt;
    if (axis) return std::pair(static_cast<Coordinate>(index), *axis);
  }
  return std::nullopt;
}

bool runs_within(const Stmt* statement, const CallFrame* frame, const Stmt& outer,
                 const CallFrame& outer_frame) {
  for (; frame != nullptr && frame != &outer_frame; frame = frame->caller) statement = frame->call;
  while (frame != nullptr && statement != nullptr && statement != &outer)
    statement = frame->parents.getParent(statement);
  return frame != nullptr && statement != nullptr;
}

const Expr* result_of(const FunctionDecl& function) {
  const auto* body = dyn_cast_or_null<CompoundStmt>(function.getBody());
  const auto* last = body != nullptr ? dyn_cast_or_null<ReturnStmt>(body->body_back()) : nullptr;
  const auto is_other = [&](const Stmt& part) { return isa<ReturnStmt>(part) && &part != last; };
  return last != nullptr && !holds_statement(body, is_other) ? last->getRetValue() : nullptr;
}

Evaluator::Evaluator(const Program& source, const FunctionDecl& function) : program(source) {
  frames_.push_back({function, parents_.of(function)});
}

const CallFrame* Evaluator::enter(const Expr& call, const CallFrame& caller) {
  const auto [known, is_new] = entered_.try_emplace({&call, &caller});
  if (!is_new) return known->second;
  const auto* made = dyn_cast<CXXConstructExpr>(&call);
  const auto* plain = dyn_cast<CallExpr>(&call);
  const FunctionDecl* callee = made != nullptr ? made->getConstructor() : plain->getDirectCallee();
  if (callee == nullptr || callee->getBody(callee) == nullptr || is_exhausted()) return nullptr;
  for (const CallFrame* outer = &caller; outer != nullptr; outer = outer->caller) {
    if (&outer->function == callee) return nullptr;
  }
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if ((method != nullptr && method->isVirtual()) || is_switched_formula(program, *callee)) return nullptr;
  ArrayRef<const Expr*> arguments = made != nullptr ? ArrayRef(made->getArgs(), made->getNumArgs())
                                                    : ArrayRef(plain->getArgs(), plain->getNumArgs());
  const Expr* object = nullptr;
  if (const auto* of_member = dyn_cast<CXXMemberCallExpr>(&call))
    object = of_member->getImplicitObjectArgument();
  if (isa<CXXOperatorCallExpr>(call) && method != nullptr) {
    object = arguments.front();
    arguments = arguments.drop_front();
  }
  return known->second = &frames_.emplace_back(
             CallFrame{*callee, parents_.of(*callee), &caller, &call, arguments, object});
}

std::string Evaluator::name_for(const void* node, const CallFrame* frame, const Fields& fields) {
  std::string name = fmt::format("#{}", numbers_.try_emplace({node, frame}, numbers_.size()).first->second);
  for (const FieldDecl* field : fields) name += fmt::format(".{}", field->getFieldIndex());
  return name;
}

std::string Evaluator::parameter_name(unsigned index, const Fields& fields) {
  std::string name = fmt::format("parameter {}", index);
  for (const FieldDecl* field : fields) name += "." + field->getQualifiedNameAsString();
  return name;
}

Atom Evaluator::remember(Atom atom, const AtomSource& source, bool is_pointer) {
  sources_.try_emplace(atom.key, source);
  if (is_pointer) pointers_.insert(atom.key);
  return atom;
}

Formula Evaluator::uncertain(const Expr& expression, const CallFrame& frame, const Fields& fields) {
  const QualType type = fields.empty() ? expression.getType() : fields.back()->getType();
  return remember(Atom(name_for(&expression, &frame, fields)),
                  {AtomSource::Kind::uncertain, &frame, &expression, &expression, &frame},
                  type->isPointerType());
}

Formula Evaluator::size_of_step(QualType type) const {
  const QualType target = type->getPointeeType();
  if (target.isNull() || target->isIncompleteType() || !target->isConstantSizeType()) return 1;
  return program.context.getTypeSizeInChars(target).getQuantity();
}

const AtomSource* Evaluator::source_of(const Atom& atom) const {
  const auto found = sources_.find(atom.key);
  return found != sources_.end() ? &found->second : nullptr;
}

const Atom* Evaluator::base_of(const Formula& address) const {
  for (const auto& [factors, times] : address.terms()) {
    if (factors.size() == 1 && times == 1 && pointers_.contains(factors.front().key)) return &factors.front();
  }
  return nullptr;
}

bool Evaluator::varies_in(const Formula& formula, const Stmt& loop, const CallFrame& frame) const {
  return formula.holds([&](const Atom& atom) {
    const AtomSource* source = source_of(atom);
    // A `for` statement holds its first clause, which runs only once.
    const auto* counted = dyn_cast<ForStmt>(&loop);
    return source != nullptr && runs_within(source->since, source->frame, loop, frame) &&
           (counted == nullptr || counted->getInit() == nullptr ||
            !runs_within(source->since, source->frame, *counted->getInit(), frame));
  });
}

void Evaluator::disregard_stores_in(const Stmt* loop, const CallFrame* frame) {
  disregarded_ = {loop, frame};
  values_.clear();
}

Formula Evaluator::value(const Expr& expression, const CallFrame& frame, const Fields& fields) {
  constexpr int deepest = 200;
  constexpr std::size_t longest = 4000;
  const auto key = std::tuple(&expression, &frame, fields);
  if (const auto known = values_.find(key); known != values_.end()) return known->second;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > deepest || expression.isValueDependent() || expression.containsErrors())
    return uncertain(expression, frame, fields);
  const Formula result = computed(expression, frame, fields);
  // The formula of a hash would double with each of its steps.
  return values_[key] = result.key().size() > longest ? uncertain(expression, frame, fields) : result;
}

Formula Evaluator::computed(const Expr& expression, const CallFrame& frame, const Fields& fields) {
  const auto of = [&](const Expr* part) { return value(*part, frame, fields); };
  if (const auto coordinate = coordinate_in(expression))
    return coordinate_atom(coordinate->first, coordinate->second);
  if (Expr::EvalResult result; fields.empty() && expression.EvaluateAsInt(result, program.context))
    return result.Val.getInt().extOrTrunc(2 * bits_of_an_index).getSExtValue();
  if (const Expr* inner = expression.IgnoreParens(); inner != &expression) return of(inner);
  if (const auto* whole = dyn_cast<FullExpr>(&expression)) return of(whole->getSubExpr());
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&expression))
    return of(temporary->getSubExpr());
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&expression)) return of(argument->getExpr());
  if (const auto* conversion = dyn_cast<CastExpr>(&expression)) return converted(*conversion, frame, fields);
  if (const auto* made = dyn_cast<CXXConstructExpr>(&expression)) return constructed(*made, frame, fields);
  if (const auto* call = dyn_cast<CallExpr>(&expression)) return called(*call, frame, fields);
  if (const auto* list = dyn_cast<InitListExpr>(&expression)) {
    if (list->isTransparent() || (fields.empty() && list->getNumInits() == 1)) return of(list->getInit(0));
    const CXXRecordDecl* record = list->getType()->getAsCXXRecordDecl();
    if (record != nullptr && !record->isUnion() && record->getNumBases() == 0 && !fields.empty() &&
        list->getNumInits() > fields.front()->getFieldIndex())
      return value(*list->getInit(fields.front()->getFieldIndex()), frame,
                   {fields.begin() + 1, fields.end()});
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
    const Formula test = value(*choice->getCond(), frame);
    const bool is_number = (fields.empty() ? choice->getType() : fields.back()->getType())->isIntegerType();
    if (is_number || test.constant())
      return test * of(choice->getTrueExpr()) + (1 - test) * of(choice->getFalseExpr());
  }
  if (expression.isGLValue() || field_named_by(&expression) != nullptr)
    return of_object(expression, frame, fields);
  if (const auto* operation = dyn_cast<BinaryOperator>(&expression); operation != nullptr && fields.empty())
    return operated(*operation, frame);
  if (const Expr* object = operand_of(UO_AddrOf, &expression)) return address(*object, frame);
  if (const Expr* number = operand_of(UO_Minus, &expression)) return of(number) * -1;
  if (const Expr* test = operand_of(UO_LNot, &expression)) return 1 - of(test);
  if (isa<CXXThisExpr>(expression) && frame.object != nullptr && !isLambdaCallOperator(&frame.function)) {
    return frame.object->getType()->isPointerType() ? value(*frame.object, *frame.caller)
                                                    : address(*frame.object, *frame.caller);
  }
  if (isa<CXXThisExpr>(expression)) {
    const bool is_made_here = isa<CXXConstructorDecl>(frame.function) && frame.caller != nullptr;
    return remember(Atom(name_for(&frame, &frame)),
                    {is_made_here ? AtomSource::Kind::own : AtomSource::Kind::given, frame.caller, frame.call,
                     &expression, &frame},
                    true);
  }
  return uncertain(expression, frame, fields);
}

Formula Evaluator::converted(const CastExpr& conversion, const CallFrame& frame, const Fields& fields) {
  const Expr& operand = *conversion.getSubExpr();
  switch (conversion.getCastKind()) {
    case CK_IntegralCast:
      if (program.context.getIntWidth(conversion.getType()) < bits_of_an_index) break;
      [[fallthrough]];
    case CK_LValueToRValue:
    case CK_NoOp:
    case CK_BitCast:
    case CK_ConstructorConversion:
    case CK_UserDefinedConversion: return value(operand, frame, fields);
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
      if (!fields.empty()) return value(operand, frame, fields);
      break;
    case CK_ArrayToPointerDecay: return address(operand, frame);
    case CK_IntegralToBoolean: return is_not_zero(value(operand, frame));
    case CK_FloatingToIntegral:
      if (const auto blocks = rounded_up(operand, frame)) return *blocks;
      break;
    default: break;
  }
  return uncertain(conversion, frame, fields);
}

// Such as ceil((float)n / 256).
std::optional<Formula> Evaluator::rounded_up(const Expr& number, const CallFrame& frame) {
  const std::function<std::optional<Formula>(const Expr*)> whole =
      [&](const Expr* part) -> std::optional<Formula> {
    part = part->IgnoreParens();
    if (part->getType()->isIntegerType()) return value(*part, frame);
    if (llvm::APFloat constant(0.0); part->EvaluateAsFloat(constant, program.context) && constant.isInteger())
      return static_cast<std::int64_t>(constant.convertToDouble());
    if (const auto* conversion = dyn_cast<CastExpr>(part)) return whole(conversion->getSubExpr());
    const auto* product = dyn_cast<BinaryOperator>(part);
    if (product == nullptr || product->getOpcode() != BO_Mul) return std::nullopt;
    const auto a = whole(product->getLHS()), b = whole(product->getRHS());
    return a && b ? std::optional(*a * *b) : std::nullopt;
  };
  const auto* call = dyn_cast<CallExpr>(number.IgnoreParenCasts());
  if (call == nullptr || !callee_name(*call).starts_with("ceil") || !is_arithmetic_call(program, *call))
    return std::nullopt;
  if (auto exact = whole(call->getArg(0))) return exact;
  const auto* division = dyn_cast<BinaryOperator>(call->getArg(0)->IgnoreParenImpCasts());
  if (division == nullptr || division->getOpcode() != BO_Div) return std::nullopt;
  const auto count = whole(division->getLHS()), size = whole(division->getRHS());
  if (!count || !size) return std::nullopt;
  if (count->constant() && size->constant()) return quotient_of(*count + *size - 1, *size);
  return Atom("ceil", {*count, *size});
}

Formula Evaluator::operated(const BinaryOperator& operation, const CallFrame& frame) {
  const QualType left = operation.getLHS()->getType(), right = operation.getRHS()->getType();
  const bool is_step = operation.isAdditiveOp() && operation.getType()->isPointerType();
  if (!is_step && (!left->isIntegerType() || !right->isIntegerType())) return uncertain(operation, frame);
  Formula a = value(*operation.getLHS(), frame), b = value(*operation.getRHS(), frame);
  if (is_step) {
    Formula& count = left->isPointerType() ? b : a;
    count = count * size_of_step(operation.getType());
  }
  const std::int64_t number = b.constant().value_or(-1);
  const bool is_short_shift = number >= 0 && number < bits_of_an_index;
  // A negative number would be rounded the other way.
  const bool is_natural = left->isUnsignedIntegerType();
  switch (operation.getOpcode()) {
    case BO_Add: return a + b;
    case BO_Sub: return a - b;
    case BO_Mul:
    case BO_LAnd: return a * b;
    case BO_Div: return quotient_of(a, b);
    case BO_Rem: return remainder_of(a, b);
    case BO_LT: return is_less(a, b, left);
    case BO_GT: return is_less(b, a, left);
    case BO_LE: return 1 - is_less(b, a, left);
    case BO_GE: return 1 - is_less(a, b, left);
    case BO_NE: return is_not_zero(a - b);
    case BO_EQ: return 1 - is_not_zero(a - b);
    case BO_Shl:
      if (is_short_shift) return a * (std::int64_t{1} << number);
      break;
    case BO_Shr:
      if (is_short_shift && is_natural) return quotient_of(a, std::int64_t{1} << number);
      break;
    default: break;
  }
  return Atom(operation.getOpcodeStr().str() + type_name(left, program.context), {a, b});
}

Formula Evaluator::is_less(const Formula& a, const Formula& b, QualType type) {
  if (const auto constant = (a - b).constant()) return *constant < 0 ? 1 : 0;
  const Atom test("<", {a - b});
  for (const Formula* side : {&a, &b}) {
    if (type->isUnsignedIntegerType() && !llvm::is_contained(unsigned_sides_[test], *side))
      unsigned_sides_[test].push_back(*side);
  }
  return test;
}

std::vector<Formula> Evaluator::unsigned_sides_of(const Atom& test) const {
  return unsigned_sides_.contains(test) ? unsigned_sides_.at(test) : std::vector<Formula>();
}

Formula Evaluator::called(const CallExpr& call, const CallFrame& frame, const Fields& fields) {
  const auto is_integer = [](const Expr* part) { return part->getType()->isIntegerType(); };
  if (is_arithmetic_call(program, call) && is_integer(&call) && llvm::all_of(call.arguments(), is_integer)) {
    std::vector<Formula> operands;
    for (const Expr* argument : call.arguments()) operands.push_back(value(*argument, frame));
    return Atom(callee_name(call).str(), operands);
  }
  const CallFrame* callee = enter(call, frame);
  const Expr* result = callee != nullptr ? result_of(callee->function) : nullptr;
  return result != nullptr && !may_hide_code(program, callee->function.getBody()->getSourceRange())
             ? value(*result, *callee, fields)
             : uncertain(call, frame, fields);
}

Formula Evaluator::constructed(const CXXConstructExpr& made, const CallFrame& frame, const Fields& fields) {
  if (as_plain_copy(&made) != nullptr) return value(*made.getArg(0), frame, fields);
  const CallFrame* callee = fields.empty() ? nullptr : enter(made, frame);
  if (callee != nullptr && callee->function.getBody()->children().empty()) {
    for (const CXXCtorInitializer* initialiser : cast<CXXConstructorDecl>(callee->function).inits()) {
      if (initialiser->getMember() == fields.front())
        return value(*initialiser->getInit(), *callee, {fields.begin() + 1, fields.end()});
    }
  }
  return uncertain(made, frame, fields);
}

}  // namespace check
