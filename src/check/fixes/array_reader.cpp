#include "check/fixes/array_reader.hpp"

#include "check/fixes/places.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

void ArrayReader::read() {
  read_declarations();
  for (const bool for_uses : {false, true}) {
    for (const ValueDecl* declared : program_.variables) {
      const auto* variable = dyn_cast<VarDecl>(declared);
      if (variable != nullptr && variable->isLocalVarDeclOrParm()) continue;
      const Expr* value =
          variable != nullptr ? variable->getInit() : cast<FieldDecl>(declared)->getInClassInitializer();
      if (!for_uses) flow(key_of(*declared), value);
      walk(value, for_uses);
    }
    for (const FunctionDecl* function : program_.functions) {
      if (!function->doesThisDeclarationHaveABody() || function->isDefaulted() ||
          function->getBody() == nullptr)
        continue;
      function_ = function;
      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
        for (const CXXCtorInitializer* initialiser : constructor->inits()) {
          if (!initialiser->isWritten()) continue;
          if (!for_uses && initialiser->isAnyMemberInitializer())
            flow(key_of(*initialiser->getAnyMember()), initialiser->getInit());
          walk(initialiser->getInit(), for_uses);
        }
      }
      walk(function->getBody(), for_uses);
    }
    function_ = nullptr;
  }
  for (const Expr* measure : program_.measures) {
    if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(measure)) read_measure(*size);
  }
}

void ArrayReader::walk(const Stmt* statement, bool for_uses) {
  if (statement == nullptr || isa<UnaryExprOrTypeTraitExpr>(statement)) return;
  // A lambda's body is read as a function, and names what it captures.
  if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) {
    for (const LambdaCapture& capture : lambda->captures()) {
      if (!lambda->isInitCapture(&capture)) continue;
      const auto* variable = cast<VarDecl>(capture.getCapturedVar());
      if (!for_uses && !is_element_reference(*variable)) flow(key_of(*variable), variable->getInit());
      walk(variable->getInit(), for_uses);
    }
    return;
  }
  const auto* expression = dyn_cast<Expr>(statement);
  if (!for_uses) {
    read_flows(*statement);
  } else if (expression != nullptr && !expression->getType().isNull()) {
    read_array_field(*expression);
    if (const std::string key = array_in(expression); !key.empty()) read_use(*expression, key);
    const std::string key = isa<ParenExpr>(expression) ? "" : array_of_element(expression);
    if (!key.empty() && function_ == nullptr) refuse(key, *expression, "uses it outside any function");
    if (!key.empty() && function_ != nullptr)
      layout_ == ArrayLayout::columns ? read_row(*expression, key) : read_cell(*expression, key);
  }
  for (const Stmt* child : statement->children()) walk(child, for_uses);
}

void ArrayReader::read_flows(const Stmt& statement) {
  if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
    for (const Decl* declaration : declarations->decls()) {
      const auto* variable = dyn_cast<VarDecl>(declaration);
      if (variable != nullptr && !variable->isImplicit() && !is_element_reference(*variable))
        flow(key_of(*variable), variable->getInit());
    }
  } else if (const auto* exit = dyn_cast<ReturnStmt>(&statement); exit != nullptr && function_ != nullptr) {
    flow(key_of(*function_), exit->getRetValue());
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(&statement)) {
    for (const Expr* branch : {choice->getTrueExpr(), choice->getFalseExpr()}) flow(array_in(choice), branch);
  } else if (const auto* operation = dyn_cast<BinaryOperator>(&statement)) {
    const Expr *left = operation->getLHS(), *right = operation->getRHS();
    if (operation->getOpcode() == BO_Assign) flow(array_in(left), right);
    if (operation->isComparisonOp() ||
        (operation->getOpcode() == BO_Sub && right->getType()->isPointerType()))
      meet(left, right);
  } else if (const auto* list = dyn_cast<InitListExpr>(&statement)) {
    read_list(*list);
  } else if (const auto call = invocation_in(&statement)) {
    read_call(cast<Expr>(statement), *call);
  }
}

void ArrayReader::read_list(const InitListExpr& list) {
  const RecordDecl* record = list.getType()->isRecordType() ? record_of(list.getType()) : nullptr;
  if (record == nullptr || record->isUnion() || list.isTransparent()) return;
  const auto* derived = dyn_cast<CXXRecordDecl>(record);
  unsigned index = derived != nullptr ? derived->getNumBases() : 0;
  for (const FieldDecl* field : record->fields()) {
    if (!field->isUnnamedBitField() && index < list.getNumInits())
      flow(key_of(*field), list.getInit(index++));
  }
}

void ArrayReader::link(const std::string& a, const std::string& b) {
  web_.holders[a].leads_to.insert(b);
  web_.holders[b].leads_to.insert(a);
}

void ArrayReader::flow(const std::string& to, const Expr* from) {
  if (to.empty() || from == nullptr ||
      isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXDefaultInitExpr>(from))
    return;
  if (const auto* by_default = dyn_cast<CXXDefaultArgExpr>(from)) from = by_default->getExpr();
  if (const auto* list = dyn_cast<InitListExpr>(from)) {
    for (const Expr* each : list->inits()) flow(to, each);
  } else if (const std::string key = array_in(from); !key.empty()) {
    web_.holders[key].leads_to.insert(to);
    // A plain pointer converts to a view, though a reference or a pointer to it does not.
    if (layout_ != ArrayLayout::copy || from->isGLValue() ||
        !element_behind(from->getType()->getPointeeType()).isNull())
      link(to, key);
    taken_.insert(from);
  } else if (layout_ != ArrayLayout::copy &&
             from->IgnoreParenImpCasts()->isNullPointerConstant(
                 program_.context, Expr::NPC_ValueDependentIsNotNull) == Expr::NPCK_NotNull &&
             !adopt(to, *from)) {
    const auto call = invocation_in(from->IgnoreParenCasts());
    const std::string source = call && call->callee != nullptr
                                   ? "the result of '" + function_name(*call->callee) + "'"
                               : isa<ExplicitCastExpr>(from->IgnoreParenImpCasts()) ? "a cast of other memory"
                                                                                    : "other memory";
    refuse(to, *from, "lets '" + web_.holders[to].name + "' point to " + source);
  }
}

// The two are compared, subtracted or swapped.
void ArrayReader::meet(const Expr* left, const Expr* right) {
  const std::string one = array_in(left), other = array_in(right);
  if (!one.empty() && !other.empty()) link(one, other);
  for (const Expr* side : {left, right}) flow(std::max(one, other), side);
}

const Stmt* ArrayReader::parent_of(const Stmt* statement) {
  return function_ != nullptr ? bounds_.parents_in(*function_).getParent(statement) : nullptr;
}

void ArrayReader::read_use(const Expr& pointer, const std::string& key) {
  const Stmt* parent = parent_of(&pointer);
  const auto* outer = dyn_cast_or_null<Expr>(parent);
  const bool is_on_elements = element_behind(pointer.getType()->getPointeeType()).isNull();
  const auto* operation = dyn_cast<BinaryOperator>(&pointer);
  if (layout_ != ArrayLayout::columns && is_on_elements && function_ != nullptr &&
      read_cell_address(pointer, key))
    return;
  if (is_on_elements &&
      (isa<UnaryOperator>(pointer) || (operation != nullptr && operation->getOpcode() != BO_Assign)))
    web_.holders[key].needs_type = true;
  if (taken_.contains(&pointer) ||
      (outer != nullptr && !array_in(outer).empty() && !isa<CallExpr, MemberExpr>(outer)) ||
      (outer != nullptr && !array_of_element(outer).empty()))
    return;
  if (const auto* member = dyn_cast_or_null<MemberExpr>(parent)) {
    web_.holders[key].needs_type = true;
    if (layout_ != ArrayLayout::columns) return read_cell(*member, key);
    note_waste(*member, key);
    return read_member(*member, key);
  }
  const auto* conversion = dyn_cast_or_null<CastExpr>(parent);
  const auto* sequence = dyn_cast_or_null<BinaryOperator>(parent);
  if ((conversion != nullptr &&
       llvm::is_contained({CK_PointerToBoolean, CK_ToVoid}, conversion->getCastKind())) ||
      (sequence != nullptr && sequence->isCommaOp() && !isa_and_nonnull<Expr>(parent_of(parent))) ||
      (parent != nullptr && outer == nullptr && !isa<ReturnStmt, DeclStmt, AsmStmt>(parent)))
    return;
  while (isa_and_nonnull<CastExpr, ParenExpr>(parent)) parent = parent_of(parent);
  const auto call = invocation_in(parent);
  const std::string name = "'" + web_.holders[key].name + "'";
  refuse(key, pointer,
         call && call->callee != nullptr ? "hands " + name + " to '" + function_name(*call->callee) + "'"
         : conversion != nullptr         ? "casts " + name + " to another type"
                                         : "uses " + name + " in a way that is not followed");
}

void ArrayReader::read_measure(const UnaryExprOrTypeTraitExpr& measure) {
  if (measure.isArgumentType() || measure.getKind() != UETT_SizeOf || taken_.contains(&measure)) return;
  const Expr* operand = measure.getArgumentExpr();
  if (const std::string key = array_in(operand); !key.empty())
    return refuse(key, measure, "takes the size of its pointer");
  if (layout_ != ArrayLayout::columns) return;
  if (const std::string key = array_of_element(operand); !key.empty()) {
    return replace(key, measure.getSourceRange(), "sizeof(" + record_spelling() + ")");
  }
  if (!operand->getType()->isArrayType()) return;
  for_each_statement(operand, [&](const Stmt& part) {
    const std::string key =
        isa<Expr>(part) ? std::max(array_in(cast<Expr>(&part)), array_of_element(cast<Expr>(&part))) : "";
    if (!key.empty())
      refuse(key, measure, "takes the size of an array field, which would be spread over columns");
  });
}

void ArrayReader::refuse(const std::string& key, const Stmt& place, const std::string& what) {
  web_.holders[key].obstacle.note(program_.locate(place.getBeginLoc()), what);
}

// Up to the byte after it. A macro's argument is written out too.
std::optional<Region> ArrayReader::written(SourceRange range) const {
  const CharSourceRange bytes = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range),
                                                         program_.manager, program_.context.getLangOpts());
  if (bytes.isInvalid()) return std::nullopt;
  return Region{program_.locate(bytes.getBegin()).file, program_.manager.getFileOffset(bytes.getBegin()),
                program_.manager.getFileOffset(bytes.getEnd())};
}

bool ArrayReader::is_in_a_template(SourceLocation place) const {
  const Region at = region_of(program_, place);
  return llvm::any_of(program_.written_templates, [&](const FunctionDecl* function) {
    return region_of(program_, function->getSourceRange()).covers(at.file, at.begin);
  });
}

void ArrayReader::replace(const std::string& key, SourceRange range, const std::string& text) {
  ArrayHolder& holder = web_.holders[key];
  holder.edits_a_template |= !text.empty() && is_in_a_template(range.getBegin());
  if (const auto region = written(range)) {
    holder.edits.insert({region->file, region->begin, region->end - region->begin, text});
  } else {
    holder.obstacle.note(program_.locate(range.getBegin()),
                         "uses '" + holder.name + "' in a macro that would have to change");
  }
}

void ArrayReader::wrap(const std::string& key, const Expr& value, const std::string& before,
                       const std::string& after) {
  ArrayHolder& holder = web_.holders[key];
  holder.edits_a_template |= is_in_a_template(value.getBeginLoc());
  const auto region = written(value.getSourceRange());
  if (!region) return refuse(key, value, "uses '" + holder.name + "' in a macro that would have to change");
  if (!before.empty()) holder.edits.insert({region->file, region->begin, 0, before});
  if (!after.empty()) holder.edits.insert({region->file, region->end, 0, after});
}

const common::TextEdits& ArrayReader::include_at(SourceLocation place) {
  const auto [known, is_new] =
      includes_.try_emplace(program_.manager.getFileID(program_.manager.getExpansionLoc(place)));
  if (is_new)
    add_include(program_, place,
                layout_ == ArrayLayout::columns ? "aligned/soa_ptr.hpp" : "aligned/transposed_ptr.hpp",
                known->second);
  return known->second;
}

}  // namespace check
