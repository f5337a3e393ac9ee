#include "check/fixes/device_variables.hpp"

#include "check/ast/words.hpp"
#include "check/fixes/places.hpp"
#include "check/flow/object_bounds.hpp"
#include "check/flow/ranges.hpp"
#include "check/flow/row_length.hpp"

namespace check {

using namespace clang;

namespace {

// Of `table[row][column]`.
struct TableElement {
  const ArraySubscriptExpr *row, *element;
  const FunctionDecl* function;
};

// The text within two pairs of brackets changes places.
bool swap_brackets(const Program& program, SourceRange first, SourceRange second, Plan& plan) {
  if (!is_written_out(first) || !is_written_out(second)) return false;
  for (const auto& [to, from] : {std::pair(first, second), std::pair(second, first)})
    plan.edits.insert(replacing(program, to.getBegin(), end_of(program, to), program.text(from)));
  return true;
}

SourceRange brackets_of(const Program& program, const ArraySubscriptExpr& indexed) {
  const auto opening =
      Lexer::findNextToken(indexed.getLHS()->getEndLoc(), program.manager, program.context.getLangOpts());
  return opening && indexed.getLHS()->getEndLoc().isFileID()
             ? SourceRange(opening->getLocation(), indexed.getRBracketLoc())
             : SourceRange(indexed.getLHS()->getEndLoc());
}

void transpose_table(const Program& program, const VarDecl& table, const ConstantArrayType& row,
                     const common::Interleave& fix, FixPlan& plan) {
  ObjectBounds bounds(program);
  std::vector<TableElement> elements;
  std::string obstacle;
  bool is_wasteful = false;
  for (const FunctionDecl* function : program.functions) {
    if (!function->doesThisDeclarationHaveABody()) continue;
    for (const DeclRefExpr* mention : mentions_of(table, function->getBody())) {
      const auto indexing = [&](const Expr* array) {
        return array == nullptr
                   ? nullptr
                   : dyn_cast_or_null<ArraySubscriptExpr>(
                         bounds.parents_in(*function).getParentIgnoreParenImpCasts(const_cast<Expr*>(array)));
      };
      const TableElement each{indexing(mention), indexing(indexing(mention)), function};
      if (each.element == nullptr || !bounds.holds_for_object(*each.element, *function)) {
        obstacle = program.place_name(mention->getLocation()) + " uses more than one element of it at a time";
        continue;
      }
      elements.push_back(each);
      is_wasteful |= covers_any(program, each.element->getSourceRange(), fix.accesses) &&
                     steps_with_threads(program, *each.row->getIdx());
    }
  }
  if (!is_wasteful) return;
  plan.is_found = true;
  plan.refuse(obstacle);
  const std::string place = program.place_name(table.getLocation());
  if (table.hasInit() || table.getPreviousDecl() != nullptr || table.getMostRecentDecl() != &table ||
      program.request.unit.relocatable)
    plan.refuse(place + " has an initialiser, or other files may use it");
  const auto outer = table.getTypeSourceInfo()->getTypeLoc().getAs<ArrayTypeLoc>();
  const auto inner = outer ? outer.getElementLoc().getAs<ArrayTypeLoc>() : ArrayTypeLoc();
  if (!inner || !swap_brackets(program, outer.getBracketsRange(), inner.getBracketsRange(), plan))
    plan.refuse(place + " takes its extents from a macro or a typedef");
  if (program.manager.getFileID(table.getLocation()) != program.manager.getMainFileID())
    plan.refuse(place + " is in a header, so each file has an array of its own");
  for (const auto& [first, second, function] : elements) {
    const std::string at = program.place_name(second->getBeginLoc());
    const Range column = Ranges(*function).of(*second->getIdx())(Block());
    if (column.low < 0 || column.high >= static_cast<double>(row.getZExtSize()))
      plan.refuse(at + " has a last index that is not shown to stay within its row");
    if ((first->getIdx()->HasSideEffects(program.context) &&
         second->getIdx()->HasSideEffects(program.context)) ||
        !swap_brackets(program, brackets_of(program, *first), brackets_of(program, *second), plan))
      plan.refuse(at + " indexes it in a macro, or with two indices that have effects");
  }
  // Every word of this name must be one of those elements, also in templates that nothing uses.
  std::set<SourceLocation> known{table.getLocation()};
  for (const TableElement& each : elements) known.insert(each.element->getBeginLoc());
  const std::vector<RawToken> tokens = raw_tokens(file_text(program, table.getLocation()));
  for (const RawToken& token : tokens) {
    const SourceLocation at =
        program.manager.getComposedLoc(program.manager.getMainFileID(), static_cast<unsigned>(token.offset));
    if (token.text == plain_name(table) && !known.contains(at))
      plan.refuse(program.place_name(at) + " names it in a way that is not followed");
  }
  plan.buffer_changes.insert({.variable = table.getNameAsString(),
                              .element_size = program.context.getTypeSize(row.getElementType()) / 8});
}

}  // namespace

void transpose_device_variables(const Program& program, const common::Interleave& fix, FixPlan& plan) {
  for (const ValueDecl* declared : is_profiled_view(program) ? ArrayRef(program.variables) : std::nullopt) {
    const auto* variable = dyn_cast<VarDecl>(declared);
    const ConstantArrayType* all = program.context.getAsConstantArrayType(declared->getType());
    const ConstantArrayType* row =
        all != nullptr ? program.context.getAsConstantArrayType(all->getElementType()) : nullptr;
    if (variable != nullptr && variable->isFileVarDecl() && is_marked(*variable, "device") &&
        row != nullptr && !row->getElementType()->isArrayType())
      transpose_table(program, *variable, *row, fix, plan);
  }
}

}  // namespace check
