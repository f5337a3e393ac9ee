#include "check/fixes/array_reader.hpp"
#include "check/fixes/places.hpp"
#include "check/flow/object_use.hpp"
#include "check/flow/ranges.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

// The `n` of a loop `for (k = 0; k < n; ++k)` around this `k`, if it is shown to lie from 0 to below that.
const Expr* end_of_counter(const Expr& mention, const FunctionDecl& function) {
  const VarDecl* counter = variable_named_by(&mention);
  if (counter == nullptr || !counter->getType()->isIntegerType()) return nullptr;
  const Ranges ranges(function);
  for (const Stmt* inner = &mention; const Stmt* outer = ranges.parents.getParent(inner); inner = outer) {
    const auto* loop = dyn_cast<ForStmt>(outer);
    const auto* test = loop != nullptr && inner == loop->getBody()
                           ? dyn_cast_or_null<BinaryOperator>(loop->getCond())
                           : nullptr;
    if (test == nullptr || test->getOpcode() != BO_LT ||
        variable_named_by(test->getLHS()->IgnoreParenImpCasts()) != counter)
      continue;
    const auto may_vary = [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      const auto* member = dyn_cast<MemberExpr>(&part);
      return isa<CallExpr, ArraySubscriptExpr, UnaryOperator>(part) ||
             (member != nullptr && member->isArrow()) ||
             (variable != nullptr && !variable->isUsableInConstantExpressions(function.getASTContext()) &&
              (!is_private(*variable, function, ranges.parents) ||
               may_change(loop->getBody(), *variable, ranges.parents)));
    };
    const bool holds =
        !holds_statement(test, may_vary) && test->getRHS()->getType()->isIntegerType() &&
        !holds_statement(loop->getBody(), [](const Stmt& part) { return isa<LabelStmt>(part); }) &&
        ranges.of(mention)(Block()).low >= 0;
    return holds ? test->getRHS() : nullptr;
  }
  return nullptr;
}

// What the statement may write other than its function's own variables: an lvalue, or a pointer that it
// lends.
std::vector<const Expr*> memory_written_by(const Program& program, const Stmt& statement) {
  std::vector<const Expr*> targets;
  const auto* operation = dyn_cast<BinaryOperator>(&statement);
  const auto* step = dyn_cast<UnaryOperator>(&statement);
  if (operation != nullptr && operation->isAssignmentOp()) targets.push_back(operation->getLHS());
  if (step != nullptr && step->isIncrementDecrementOp()) targets.push_back(step->getSubExpr());
  const auto* call = dyn_cast<CallExpr>(&statement);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee != nullptr && (callee->isImplicit() || !program.sources.is_users(*callee))) {
    for (const Expr* argument : call->arguments()) {
      const QualType target =
          argument->isLValue() ? argument->getType() : argument->getType()->getPointeeType();
      if (!target.isNull() && !target.isConstQualified()) targets.push_back(argument);
    }
  }
  std::erase_if(targets, [](const Expr* target) {
    for (target = target->IgnoreParens(); isa<MemberExpr>(target) && !cast<MemberExpr>(target)->isArrow();)
      target = cast<MemberExpr>(target)->getBase()->IgnoreParens();
    const VarDecl* variable = variable_named_by(target);
    return variable != nullptr && variable->hasLocalStorage() && !variable->getType()->isReferenceType();
  });
  return targets;
}

}  // namespace

void ArrayReader::note_waste(const Expr& element, const std::string& key) {
  if (!is_profiled_view(program_) || !program_.device_functions.contains(function_)) return;
  // A statement's instructions may be counted on any of its lines.
  const Stmt* statement = &element;
  while (isa_and_nonnull<Expr>(parent_of(statement))) statement = parent_of(statement);
  // The lines of a function that is only lent the element show the waste too.
  const bool is_lent = holds_statement(statement, [&](const Stmt& part) {
    const FunctionDecl* callee = function_used_by(part);
    return callee != nullptr && callee->getDefinition() != nullptr &&
           covers_any(program_, callee->getDefinition()->getSourceRange(), fix_.accesses);
  });
  const bool may_be_kept = isa_and_nonnull<DeclStmt, ReturnStmt>(parent_of(statement)) &&
                           (layout_ == ArrayLayout::columns || cast<Expr>(statement)->isGLValue());
  if (!covers_any(program_, statement->getSourceRange(), fix_.accesses) && !is_lent &&
      !(may_be_kept && covers_any(program_, function_->getSourceRange(), fix_.accesses)))
    return;
  ArrayHolder& holder = web_.holders[key];
  if (layout_ == ArrayLayout::columns) {
    // A reference leads nowhere upstream, so the array is found where the reference is made.
    holder.is_wasteful |= variable_named_by(&element) == nullptr;
    return;
  }
  if (layout_ == ArrayLayout::copy) return note_reads(element, key);
  if (const std::optional<RowLength> length = wasteful_length(element, key, nullptr)) {
    holder.is_wasteful = true;
    holder.lengths.push_back(*length);
  }
}

// None unless it may be the length that the profile saw.
std::optional<RowLength> ArrayReader::wasteful_length(const Expr& element, const std::string& key,
                                                      const Functions* callers) const {
  const auto* member = dyn_cast<MemberExpr>(&element);
  const std::optional<RowLength> length =
      row_length_of(program_, member != nullptr ? *member->getBase() : element, callers);
  const auto element_size = static_cast<double>(web_.holders.at(key).element_size);
  const bool is_another = length && length->constant && fix_.size != 0 &&
                          *length->constant * element_size != static_cast<double>(fix_.size);
  return is_another ? std::nullopt : length;
}

// The copy is made before the launch, so it would miss what the kernel writes through another pointer.
void ArrayReader::note_reads(const Expr& element, const std::string& key) {
  for (const FunctionDecl* kernel : kernels_running(program_, *function_)) {
    if (!only_kernel_.empty() && plain_name(*kernel) != only_kernel_) continue;
    const Functions run = functions_run_by(program_, *kernel);
    const std::optional<RowLength> length = wasteful_length(element, key, &run);
    if (!length) continue;
    KernelRead read{symbol_of(program_, *kernel), *length};
    for (const Program::Use& use : program_.uses) {
      if (run.contains(use.caller) && !is_kernel(*use.callee) && program_.sources.is_users(*use.callee) &&
          !use.callee->isDefined() && !use.callee->isImplicit())
        read.obstacle.note(program_.locate(use.place),
                           "calls a function of another file, which may write it");
    }
    for (const FunctionDecl* function : run) {
      if (function->isImplicit() || function->isDefaulted()) continue;
      for_each_statement(function->getBody(), [&](const Stmt& part) {
        const auto* call = dyn_cast<CallExpr>(&part);
        const auto* assembly = dyn_cast<GCCAsmStmt>(&part);
        if ((assembly != nullptr && assembly_text(*assembly).find('[') != std::string::npos) ||
            (call != nullptr && call->getDirectCallee() == nullptr))
          read.obstacle.note(program_.locate(part.getBeginLoc()), "may write any memory");
        for (const Expr* target : memory_written_by(program_, part))
          read.apart_from_writes.push_back(
              never_overlap(program_, {&element, function_}, {target, function}));
      });
    }
    web_.holders[key].reads.push_back(std::move(read));
  }
}

// An element of a transposed array is an ordinary object, whose neighbours are others than before.
void ArrayReader::read_cell(const Expr& element, const std::string& key) {
  note_waste(element, key);
  ArrayHolder& holder = web_.holders[key];
  const ParentMap& parents = bounds_.parents_in(*function_);
  const auto* indexed = dyn_cast<ArraySubscriptExpr>(&element);
  const auto index = indexed != nullptr && written(indexed->getRBracketLoc())
                         ? written(indexed->getIdx()->getSourceRange())
                         : std::nullopt;
  holder.needs_type |= !index;
  if (index) {
    holder.subscripts.push_back({*index, place_for_helper(program_, *function_)});
  }
  const Stmt* parent = parents.getParentIgnoreParens(&element);
  if (operand_of(UO_AddrOf, parent) != nullptr && !array_in(cast<Expr>(parent)).empty()) return;
  const ObjectUse use = use_of(element, parents);
  if (layout_ == ArrayLayout::copy && use != ObjectUse::read && use != ObjectUse::lent_const)
    refuse(key, element, "may write '" + holder.name + "', and the copy would not be written back");
  if (layout_ == ArrayLayout::copy && index) read_along_row(*indexed, key);
  if (element.isGLValue() && !bounds_.holds_for_object(element, *function_))
    refuse(key, element, "lends an element of '" + holder.name + "' to code that may step to its neighbours");
}

// In a loop along a row, the row's place in the copy need not be worked out for each element.
void ArrayReader::read_along_row(const ArraySubscriptExpr& element, const std::string& key) {
  const auto* sum = dyn_cast<BinaryOperator>(element.getIdx()->IgnoreParenImpCasts());
  if (sum != nullptr && sum->getOpcode() != BO_Add) return;
  for (const bool is_last : {true, false}) {
    const Expr* step = (sum == nullptr ? element.getIdx()
                        : is_last      ? sum->getRHS()
                                       : sum->getLHS())
                           ->IgnoreParenImpCasts();
    const Expr* start = sum == nullptr ? nullptr : is_last ? sum->getLHS() : sum->getRHS();
    const Expr* count = end_of_counter(*step, *function_);
    const auto base = written(element.getBase()->getSourceRange()), whole = written(element.getSourceRange());
    if (count == nullptr || !base || !whole || !mentions_of(*variable_named_by(step), start).empty())
      continue;
    const std::string first = start != nullptr ? named_number(*start).text : "0",
                      last = named_number(*count).text;
    if (first.empty() || last.empty()) continue;
    wrap(key, *element.getBase(), "aligned::row_at(", "");
    web_.holders[key].edits.insert(
        {whole->file, base->end, whole->end - base->end,
         fmt::format(", {}, {})[{}]", first, last, plain_name(*variable_named_by(step)).str())});
    return;
  }
}

// Returns whether the pointer serves one element only, as in atomicAdd(&a[i], x).
bool ArrayReader::read_cell_address(const Expr& pointer, const std::string& key) {
  const Expr* operand = operand_of(UO_AddrOf, &pointer);
  const auto* indexed = operand != nullptr ? dyn_cast<ArraySubscriptExpr>(operand->IgnoreParens()) : nullptr;
  const Expr* argument = &pointer;
  while (isa_and_nonnull<CastExpr, ParenExpr>(parent_of(argument)))
    argument = cast<Expr>(parent_of(argument));
  const Stmt* parent = parent_of(argument);
  const auto call = invocation_in(parent);
  const bool is_outermost = !isa<ImplicitCastExpr, ParenExpr>(pointer) && pointer.getType()->isPointerType();
  if (is_outermost && call && call->callee != nullptr && !program_.sources.is_users(*call->callee) &&
      !plain_name(*call->callee).starts_with("cuda") && bounds_.holds_for_pointer(pointer, *function_)) {
    if (layout_ == ArrayLayout::copy && !argument->getType()->getPointeeType().isConstQualified())
      refuse(key, pointer,
             "may write '" + web_.holders[key].name + "', and the copy would not be written back");
    for (const Expr* outer = &pointer; outer != parent; outer = cast<Expr>(parent_of(outer)))
      taken_.insert(outer);
    if (operand != nullptr) return true;
    note_waste(pointer, key);
    web_.holders[key].needs_type = true;
    const bool is_name = isa<DeclRefExpr, MemberExpr>(pointer);
    wrap(key, pointer, is_name ? "&" : "&*(", is_name ? "[0]" : ")");
    return true;
  }
  if (operand == nullptr) return false;
  if (indexed == nullptr) {
    refuse(key, pointer, "takes the address of an element of '" + web_.holders[key].name + "'");
    return true;
  }
  // `&a[i]` would be an ordinary pointer, so it becomes `a + i`.
  const auto whole = written(pointer.getSourceRange()), base = written(indexed->getBase()->getSourceRange()),
             index = written(indexed->getIdx()->getSourceRange());
  if (!whole || !base || !index || !written(indexed->getRBracketLoc())) {
    refuse(key, pointer, "takes the address of an element of '" + web_.holders[key].name + "' in a macro");
    return true;
  }
  const Expr* inner = indexed->getIdx()->IgnoreImplicit();
  const auto* product = dyn_cast<BinaryOperator>(inner);
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(parent);
  const bool binds_loosely =
      isa<ConditionalOperator>(inner) || (product != nullptr && !product->isMultiplicativeOp());
  const bool is_operand =
      isa_and_nonnull<Expr>(parent) && !call && (assignment == nullptr || !assignment->isAssignmentOp());
  common::TextEdits& edits = web_.holders[key].edits;
  edits.insert({whole->file, whole->begin, base->begin - whole->begin, is_operand ? "(" : ""});
  edits.insert({whole->file, base->end, index->begin - base->end, binds_loosely ? " + (" : " + "});
  edits.insert({whole->file, index->end, whole->end - index->end,
                std::string(int(binds_loosely) + int(is_operand), ')')});
  return false;
}

}  // namespace check
