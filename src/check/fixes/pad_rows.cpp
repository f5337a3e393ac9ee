#include <cmath>

#include "check/fixes/places.hpp"
#include "check/fixes/plan.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

// The subscripts of a mention that names one element, outermost first. Empty if it keeps an address.
std::vector<const Expr*> subscripts_of(const DeclRefExpr& array, const ParentMap& parents) {
  std::vector<const Expr*> subscripts;
  const Expr* element = &array;
  while (element->getType()->isArrayType()) {
    const auto* indexed = dyn_cast_or_null<ArraySubscriptExpr>(
        parents.getParentIgnoreParenImpCasts(const_cast<Expr*>(element)));
    if (indexed == nullptr) return {};
    subscripts.push_back(indexed->getIdx());
    element = indexed;
  }
  const ObjectUse use = use_of(*element, parents);
  if (use != ObjectUse::lent && use != ObjectUse::lent_const) return subscripts;
  const Stmt* parent = parents.getParentIgnoreParens(element);
  const auto* call = operand_of(UO_AddrOf, parent) != nullptr
                         ? dyn_cast_or_null<CallExpr>(parents.getParentIgnoreParens(parent))
                         : nullptr;
  return call != nullptr && callee_name(*call).starts_with("atomic") ? subscripts
                                                                     : std::vector<const Expr*>();
}

// The last value that a loop's counter takes, if the loop is `for (i = 0; i < 32; i += 8)` in constants.
std::optional<double> last_count(const VarDecl& counter, const ForStmt& loop, const Ranges& ranges) {
  const ASTContext& context = counter.getASTContext();
  const auto* test = dyn_cast_or_null<BinaryOperator>(loop.getCond());
  const std::optional<Stride> stride = stride_of(counter, loop, ranges.parents);
  if (test == nullptr || test->getOpcode() != BO_LT || !stride || stride->is_downward ||
      loop.getInit() == nullptr || variable_named_by(test->getLHS()->IgnoreParenImpCasts()) != &counter)
    return std::nullopt;
  const auto first = constant_value(value_given_to(counter, *loop.getInit()), context),
             end = constant_value(test->getRHS(), context);
  const auto step = stride->amount != nullptr ? constant_value(stride->amount, context) : 1.0;
  if (!first || !end || !step || *step <= 0 || *first >= *end) return std::nullopt;
  return *first + std::floor((*end - 1 - *first) / *step) * *step;
}

// A thread whose row lies beyond the array leaves the array altogether, before the edit as after it. So a row
// of `threadIdx.y + constant` that every thread reaches tells how large a block can be.
void limit_block(Block& block, const Expr& row, double rows, const FunctionDecl& function,
                 const Ranges& ranges) {
  const auto leaves = [](const Stmt& part) {
    return isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, AsmStmt>(part);
  };
  if (!is_kernel(function) || holds_statement(function.getBody(), leaves)) return;
  std::map<const VarDecl*, double> counters;
  for (const Stmt* outer = ranges.parents.getParent(&row); outer != nullptr;
       outer = ranges.parents.getParent(outer)) {
    const auto* loop = dyn_cast<ForStmt>(outer);
    const auto* test = loop != nullptr ? dyn_cast_or_null<BinaryOperator>(loop->getCond()) : nullptr;
    const VarDecl* counter =
        test != nullptr ? variable_named_by(test->getLHS()->IgnoreParenImpCasts()) : nullptr;
    const auto last = counter != nullptr ? last_count(*counter, *loop, ranges) : std::nullopt;
    const auto* operation = dyn_cast<BinaryOperator>(outer);
    if (last) counters[counter] = *last;
    const bool may_skip = isa<AbstractConditionalOperator, LambdaExpr>(outer) ||
                          (operation != nullptr && operation->isLogicalOp());
    if (!last && (may_skip || !isa<Expr, CompoundStmt, DeclStmt, AttributedStmt>(outer))) return;
  }
  const auto* sum = dyn_cast<BinaryOperator>(row.IgnoreParenImpCasts());
  const bool has_offset = sum != nullptr && sum->getOpcode() == BO_Add;
  for (const bool is_left : {true, false}) {
    const Expr* thread = (!has_offset ? &row
                          : is_left   ? sum->getLHS()
                                      : sum->getRHS())
                             ->IgnoreParenImpCasts();
    const Expr* offset =
        !has_offset ? nullptr : (is_left ? sum->getRHS() : sum->getLHS())->IgnoreParenImpCasts();
    const VarDecl* copy = variable_named_by(thread);
    if (copy != nullptr && copy->isLocalVarDecl() && copy->hasInit() &&
        !may_change(function.getBody(), *copy, ranges.parents))
      thread = copy->getInit();
    const auto most = offset == nullptr ? 0.0
                      : counters.contains(variable_named_by(offset))
                          ? counters[variable_named_by(offset)]
                          : constant_value(offset, function.getASTContext());
    if (const auto axis = axis_of(*thread, "threadIdx"); axis && most && *most >= 0 && *most < rows)
      block.extents.at(*axis).high = std::min(block.extents.at(*axis).high, rows - *most);
  }
}

// The kernels that run a function.
std::set<const FunctionDecl*> kernels_of(const Program& program, const FunctionDecl& function,
                                         bool& are_all_known) {
  llvm::SetVector<const FunctionDecl*> callers;
  callers.insert(function.getCanonicalDecl());
  std::set<const FunctionDecl*> kernels;
  for (std::size_t i = 0; i < callers.size(); ++i) {
    const FunctionDecl* callee = callers[i];
    // The driver's API can launch a kernel by its name.
    are_all_known &= is_kernel(*callee)
                         ? !callee->isExternC()
                         : !program.request.unit.relocatable && !program.address_taken.contains(callee) &&
                               !isa<CXXMethodDecl>(callee);
    if (is_kernel(*callee)) kernels.insert(callee);
    for (const Program::Use& use : program.uses) {
      if (!is_kernel(*callee) && use.caller != nullptr && declaresSameEntity(use.callee, callee))
        callers.insert(use.caller->getCanonicalDecl());
    }
  }
  return kernels;
}

// `tile[0][k]` with k beyond the row is a common way to fill a tile, and longer rows would break it.
class StaysInRows {
 public:
  StaysInRows(const Program& program, const VarDecl& tile, const FunctionDecl& function, double length,
              Plan& plan)
      : length_(length), subject_(region_of(program, as_written(function).getSourceRange())) {
    const Ranges ranges(function);
    const auto rows =
        static_cast<double>(program.context.getAsConstantArrayType(tile.getType())->getSize().getZExtValue());
    for (const DeclRefExpr* mention : mentions_of(tile, function.getBody())) {
      const std::vector<const Expr*> subscripts = subscripts_of(*mention, ranges.parents);
      const std::string place = program.place_name(mention->getBeginLoc());
      if (subscripts.empty()) {
        plan.refuse(place + " takes its address or size, and may count on the length of its rows");
        return;
      }
      columns_.emplace_back(place, ranges.of(*subscripts.back()));
      limit_block(largest_, *subscripts.front(), rows, function, ranges);
      for_each_statement(subscripts.back(), [&](const Stmt& part) {
        if (const VarDecl* variable = variable_named_by(&part);
            variable != nullptr && variable->isLocalVarDeclOrParm())
          indices_.insert({plain_name(*variable).str(), subject_});
      });
    }
    for (const FunctionDecl* kernel : kernels_of(program, function, are_launches_known_)) {
      kernels_.insert(symbol_of(program, *kernel));
      kernel_names_.insert({plain_name(*kernel).str()});
      launched_from_ = region_of(program, kernel->getSourceRange());
    }
  }

  std::string operator()(const ProjectFacts& facts) const {
    const auto is_not_set = [](const Name& /*name*/, const Mention& word) {
      const auto changes = [](StringRef token) {
        return token == "++" || token == "--" ||
               (token.ends_with("=") && !llvm::is_contained({"==", "!=", "<=", ">="}, token));
      };
      return !changes(word.at(1)) && !llvm::is_contained({"++", "--", "&"}, word.at(-1));
    };
    if (std::string unseen = facts.unseen.obstacle({subject_, {}, indices_, is_not_set}); !unseen.empty())
      return unseen;
    std::string in_any_block = beyond_row(largest_);
    if (in_any_block.empty() || !are_launches_known_) return in_any_block;
    const bool by_address =
        llvm::any_of(kernels_, [&](const std::string& each) { return facts.address_taken.contains(each); });
    bool is_launched = false;
    for (KernelLaunch launch : facts.launches) {
      if (launch.kernel.empty() ? !by_address : !kernels_.contains(launch.kernel)) continue;
      is_launched = true;
      for (const auto& [extent, most] : llvm::zip(launch.block.extents, largest_.extents))
        extent = {std::min(extent.low, most.high), std::min(extent.high, most.high)};
      if (std::string found = beyond_row(launch.block); !found.empty()) return found;
    }
    return is_launched ? facts.unseen.obstacle({launched_from_, {}, kernel_names_, {}}) : in_any_block;
  }

 private:
  std::string beyond_row(const Block& block) const {
    for (const auto& [place, bounds] : columns_) {
      const Range range = bounds(block);
      if (range.low <= range.high && (range.low < 0 || range.high >= length_))
        return fmt::format(
            "{} has a last index that is not shown to stay below {}, and may count on the length of the rows",
            place, length_);
    }
    return "";
  }

  double length_;
  Region subject_, launched_from_;
  std::vector<std::pair<std::string, Bounds>> columns_;
  std::set<Name> indices_, kernel_names_;
  std::set<std::string> kernels_;
  Block largest_;
  bool are_launches_known_ = true;
};

void plan_padding(const Program& program, const VarDecl& tile, std::uint64_t elements, Plan& plan) {
  const std::string place = program.place_name(tile.getLocation());
  if (tile.hasExternalStorage())
    return plan.refuse(place + " leaves its size to the launch, where it would have to grow too");
  ArrayTypeLoc row;
  for (auto level = tile.getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>(); level;
       level = level.getElementLoc().getAsAdjusted<ArrayTypeLoc>())
    row = level;
  const auto length = row ? constant_value(row.getSizeExpr(), program.context) : std::nullopt;
  if (!length || row.getElementLoc().getType()->isArrayType() || !is_written_out(row.getBracketsRange()))
    return plan.refuse(place + " takes the length of its rows from a macro or a typedef");
  for (const ValueDecl* other : program.variables) {
    const auto* dynamic = dyn_cast<VarDecl>(other);
    if (dynamic != nullptr && dynamic->hasExternalStorage() && is_marked(*dynamic, "shared") &&
        (dynamic->isFileVarDecl() || dynamic->getLexicalDeclContext() == tile.getDeclContext()))
      plan.refuse(program.place_name(dynamic->getLocation()) +
                  " has shared memory of any size, which might no longer fit");
  }
  for (const FunctionDecl* function : program.functions) {
    const bool may_name_it = tile.isFileVarDecl() || tile.getDeclContext() == function;
    if (may_name_it && function->doesThisDeclarationHaveABody() &&
        !mentions_of(tile, function->getBody()).empty())
      plan.conditions.emplace_back(StaysInRows(program, tile, *function, *length, plan));
  }
  plan.conditions.emplace_back(
      [name = name_in_scope(program, tile), subject = region_of(program, tile.getSourceRange())](
          const ProjectFacts& facts) { return facts.unseen.obstacle({subject, {}, {name}, {}}); });

  const Expr* written = row.getSizeExpr()->IgnoreImplicit();
  const auto* operation = dyn_cast<BinaryOperator>(written);
  const bool binds_loosely =
      isa<ConditionalOperator>(written) ||
      (operation != nullptr && !operation->isAdditiveOp() && !operation->isMultiplicativeOp());
  plan.edits.insert(
      inserting(program, row.getRBracketLoc(), fmt::format("{} + {}", binds_loosely ? ")" : "", elements)));
  if (binds_loosely) plan.edits.insert(inserting(program, row.getLBracketLoc().getLocWithOffset(1), "("));
}

}  // namespace

void plan_fix(const Program& program, const common::PadRows& fix, FixPlan& plan) {
  for (const VarDecl* tile : find_variable(program, fix, plan)) {
    if (!is_marked(*tile, "shared"))
      return plan.refuse(program.place_name(tile->getLocation()) + " declares no shared array");
    // The profile counts in whole accesses, each of which may take several elements.
    const auto element = static_cast<std::uint64_t>(
        program.context.getTypeSizeInChars(program.context.getBaseElementType(tile->getType()))
            .getQuantity());
    plan_padding(program, *tile, fix.count * std::max<std::uint64_t>(1, fix.size / element), plan);
  }
}

}  // namespace check
