#include "check/fixes/device_variables.hpp"

#include "check/ast/words.hpp"
#include "check/fixes/places.hpp"
#include "check/flow/object_bounds.hpp"
#include "check/flow/ranges.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

// Of `table[row][column]`. With a single extent, the two are one.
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

void swap_extents(const Program& program, ArrayTypeLoc extents, ArrayRef<TableElement> elements, Plan& plan) {
  const auto inner = extents.getElementLoc().getAs<ArrayTypeLoc>();
  const std::optional<double> length =
      inner ? constant_value(inner.getSizeExpr(), program.context) : std::nullopt;
  if (!length || !swap_brackets(program, extents.getBracketsRange(), inner.getBracketsRange(), plan))
    return plan.refuse(program.place_name(extents.getBeginLoc()) +
                       " takes its extents from a macro or a typedef");
  for (const auto& [first, second, function] : elements) {
    const std::string at = program.place_name(second->getBeginLoc());
    const Range column = Ranges(*function).of(*second->getIdx())(Block());
    if (column.low < 0 || column.high >= *length)
      plan.refuse(at + " has a last index that is not shown to stay within its row");
    if ((first->getIdx()->HasSideEffects(program.context) &&
         second->getIdx()->HasSideEffects(program.context)) ||
        !swap_brackets(program, brackets_of(program, *first), brackets_of(program, *second), plan))
      plan.refuse(at + " indexes it in a macro, or with two indices that have effects");
  }
}

void map_indices(const Program& program, const VarDecl& table, ArrayTypeLoc extent, const RowLength& length,
                 ArrayRef<TableElement> elements, Plan& plan) {
  const std::string name = table.getNameAsString() + "_index";
  const StringRef text = file_text(program, table.getLocation());
  const auto* size = dyn_cast<BinaryOperator>(extent.getSizeExpr()->IgnoreImplicit());
  const bool binds_loosely = isa<ConditionalOperator>(extent.getSizeExpr()->IgnoreImplicit()) ||
                             (size != nullptr && !size->isAdditiveOp() && !size->isMultiplicativeOp());
  if (text.contains(name)) return plan.refuse("the file already has a '" + name + "'");
  if (binds_loosely) plan.edits.insert(inserting(program, extent.getLBracketLoc().getLocWithOffset(1), "("));
  std::size_t first_use = text.size();
  for (const TableElement& each : elements) {
    const SourceRange brackets = brackets_of(program, *each.element);
    if (!is_written_out(brackets))
      return plan.refuse(program.place_name(each.element->getBeginLoc()) + " indexes it in a macro");
    plan.edits.insert(inserting(program, brackets.getBegin().getLocWithOffset(1), name + "("));
    plan.edits.insert(inserting(program, brackets.getEnd(), ")"));
    first_use = std::min(first_use, place_for_helper(program, *each.function));
  }
  plan.edits.insert(
      inserting(program, extent.getRBracketLoc(),
                fmt::format("{} + 32 * {}", binds_loosely ? ")" : "", length.constant.value_or(0))));
  plan.edits.insert({program.locate(table.getLocation()).file, first_use, 0,
                     in_style_of(text.drop_front(first_use), index_function(name, length))});
}

void transpose_table(const Program& program, const VarDecl& table, bool has_rows,
                     const common::Interleave& fix, FixPlan& plan) {
  ObjectBounds bounds(program);
  std::vector<TableElement> elements;
  std::string obstacle;
  std::optional<RowLength> length;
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
      const TableElement each{indexing(mention), has_rows ? indexing(indexing(mention)) : indexing(mention),
                              function};
      if (each.element == nullptr || !bounds.holds_for_object(*each.element, *function)) {
        obstacle = program.place_name(mention->getLocation()) + " uses more than one element of it at a time";
        continue;
      }
      elements.push_back(each);
      if (is_wasteful || !covers_any(program, each.element->getSourceRange(), fix.accesses)) continue;
      length = row_length_of(program, *each.element);
      is_wasteful = has_rows ? steps_with_threads(program, *each.row->getIdx()) : length && length->constant;
    }
  }
  if (!is_wasteful) return;
  plan.is_found = true;
  plan.refuse(obstacle);
  const std::string place = program.place_name(table.getLocation());
  if (table.hasInit() || table.getPreviousDecl() != nullptr || table.getMostRecentDecl() != &table ||
      program.request.unit.relocatable)
    plan.refuse(place + " has an initialiser, or other files may use it");
  const auto extents = table.getTypeSourceInfo()->getTypeLoc().getAs<ArrayTypeLoc>();
  if (!extents || !is_written_out(extents.getBracketsRange()) ||
      program.manager.getFileID(table.getLocation()) != program.manager.getMainFileID())
    return plan.refuse(place + " is in a header, or takes its extents from a macro or a typedef");
  has_rows ? swap_extents(program, extents, elements, plan)
           : map_indices(program, table, extents, length.value(), elements, plan);
  // Every word of this name must be one of those elements, also in templates that nothing uses.
  std::set<SourceLocation> known{table.getLocation()};
  for (const TableElement& each : elements) {
    known.insert(each.element->getBeginLoc());
    if (!program.manager.isInMainFile(each.element->getBeginLoc()))
      plan.refuse(program.place_name(each.element->getBeginLoc()) + " indexes it in another file");
  }
  for (const RawToken& token : raw_tokens(file_text(program, table.getLocation()))) {
    const SourceLocation at =
        program.manager.getComposedLoc(program.manager.getMainFileID(), static_cast<unsigned>(token.offset));
    if (token.text == plain_name(table) && !known.contains(at))
      plan.refuse(program.place_name(at) + " names it in a way that is not followed");
  }
  plan.conditions.emplace_back(
      [name = name_in_scope(program, table), subject = region_of(program, table.getSourceRange())](
          const ProjectFacts& facts) { return facts.unseen.obstacle({subject, {}, {name}, {}}); });
  plan.buffer_changes.insert(
      {.variable = table.getNameAsString(),
       .element_size = program.context.getTypeSize(program.context.getBaseElementType(table.getType())) / 8});
}

}  // namespace

std::string index_function(const std::string& name, const RowLength& length) {
  return fmt::format(
      "// Rows are transposed in groups of 32, so that the threads of a warp find their elements side by "
      "side.\n"
      "__host__ __device__ inline size_t {}(size_t i) {{\n"
      "  const size_t length = {}, row = i / length;\n"
      "  return (row / 32 * length + i % length) * 32 + row % 32;\n"
      "}}\n\n",
      name, length.text([](const RowLength::Piece& /*parameter*/) { return ""; }));
}

void transpose_device_variables(const Program& program, const common::Interleave& fix, FixPlan& plan) {
  for (const ValueDecl* declared : is_profiled_view(program) ? ArrayRef(program.variables) : std::nullopt) {
    const auto* variable = dyn_cast<VarDecl>(declared);
    const ConstantArrayType* all = program.context.getAsConstantArrayType(declared->getType());
    const ConstantArrayType* row =
        all != nullptr ? program.context.getAsConstantArrayType(all->getElementType()) : nullptr;
    if (variable != nullptr && variable->isFileVarDecl() && is_marked(*variable, "device") &&
        all != nullptr && (row == nullptr || !row->getElementType()->isArrayType()))
      transpose_table(program, *variable, row != nullptr, fix, plan);
  }
}

}  // namespace check
