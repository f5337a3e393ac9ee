#include "check/fixes/initialisers.hpp"

#include "check/fixes/places.hpp"
#include "check/fixes/struct_conditions.hpp"
#include "check/flow/effects.hpp"
#include "check/flow/ranges.hpp"

namespace check {

using namespace clang;

namespace {

// As the inner lists of `Pair pairs[] = {1, 2, 3, 4}` have not.
bool has_own_braces(const InitListExpr& list) { return list.getSyntacticForm() != nullptr; }

class InitialiserOrder {
 public:
  InitialiserOrder(const Program& program, const RecordDecl& record, FixPlan& plan)
      : program_(program), record_(record), plan_(plan), order_(record.field_begin(), record.field_end()) {
    std::ranges::stable_sort(order_, std::greater(), [&](const FieldDecl* field) {
      return program.context.getTypeAlign(field->getType());
    });
  }

  std::set<Location> rewrite() {
    for (const ValueDecl* declared : program_.variables) {
      const auto* variable = dyn_cast<VarDecl>(declared);
      if (const auto* bindings = dyn_cast<DecompositionDecl>(declared)) rewrite_bindings(*bindings);
      if (variable == nullptr || !variable->isLocalVarDecl())
        rewrite_lists(variable != nullptr ? variable->getInit()
                                          : cast<FieldDecl>(declared)->getInClassInitializer());
    }
    for (const FunctionDecl* function : program_.functions) {
      if (!function->doesThisDeclarationHaveABody()) continue;
      rewrite_lists(function->getBody());
      const auto* constructor = dyn_cast<CXXConstructorDecl>(function);
      if (constructor == nullptr) continue;
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        rewrite_lists(initialiser->getInit());
      if (constructor->getParent() == &record_) rewrite_members(*constructor);
    }
    return rewritten_;
  }

 private:
  // What is written for one field.
  struct Part {
    const FieldDecl* field;
    SourceRange range;
  };

  // Each part takes the place of another, so the text between them stays. With `fills_gaps`, a field that had
  // no part gets a zero if a later one has.
  std::optional<common::TextEdits> permuted(ArrayRef<Part> parts, bool fills_gaps) const {
    std::vector<CharSourceRange> slots;
    for (const Part& part : parts) {
      slots.push_back(Lexer::makeFileCharRange(CharSourceRange::getTokenRange(part.range), program_.manager,
                                               program_.context.getLangOpts()));
      if (slots.back().isInvalid()) return std::nullopt;
    }
    const auto text_of = [&](CharSourceRange range) {
      return Lexer::getSourceText(range, program_.manager, program_.context.getLangOpts());
    };
    // A comment or a directive between two parts would end up beside another.
    for (std::size_t i = 1; i < slots.size(); ++i) {
      if (text_of(CharSourceRange::getCharRange(slots[i - 1].getEnd(), slots[i].getBegin())).trim() != ",")
        return std::nullopt;
    }
    std::vector<std::string> texts;
    std::size_t placed = 0;
    for (const FieldDecl* field : order_) {
      const auto* part = llvm::find_if(parts, [&](const Part& each) { return each.field == field; });
      if (part != parts.end()) {
        texts.push_back(text_of(slots[static_cast<std::size_t>(part - parts.begin())]).str());
        ++placed;
      } else if (fills_gaps && placed < parts.size()) {
        if (field->hasInClassInitializer()) return std::nullopt;
        const bool takes_zero = field->getType()->isBuiltinType() || field->getType()->isPointerType();
        texts.emplace_back(takes_zero ? "0" : "{}");
      }
    }
    common::TextEdits edits;
    for (const auto& [index, slot] : llvm::enumerate(slots)) {
      const std::string text =
          index + 1 < slots.size() ? texts[index] : llvm::join(ArrayRef(texts).drop_front(index), ", ");
      if (text != text_of(slot)) edits.insert(replacing(program_, slot.getBegin(), slot.getEnd(), text));
    }
    return edits;
  }

  // The values are worked out in the order in which they stand.
  bool may_run_in_any_order(const InitListExpr& list) const {
    const auto acts = [&](const Stmt& part) {
      const auto* step = dyn_cast<UnaryOperator>(&part);
      const auto* operation = dyn_cast<BinaryOperator>(&part);
      const auto* call = dyn_cast<CallExpr>(&part);
      const VarDecl* variable = variable_named_by(&part);
      return (step != nullptr && step->isIncrementDecrementOp()) ||
             (operation != nullptr && operation->isAssignmentOp()) ||
             (call != nullptr && callee_name(*call).contains("printf")) ||
             (variable != nullptr && variable->hasInit() &&
              holds_statement(variable->getInit(), [&](const Stmt& each) { return &each == &list; }));
    };
    const auto is_pure = [&](const Expr* value) {
      return !holds_statement(value, acts) &&
             (!value->HasSideEffects(program_.context) || is_quiet(program_, value, false));
    };
    const auto varies = [&](const Expr* value) {
      return !value->isEvaluatable(program_.context) && !isa<ImplicitValueInitExpr>(value);
    };
    return llvm::all_of(list.inits(), is_pure) || llvm::count_if(list.inits(), varies) <= 1;
  }

  std::optional<common::TextEdits> permuted(const InitListExpr& list) const {
    const InitListExpr& written = *list.getSyntacticForm();
    if (!is_written_out(written.getSourceRange()) || !may_run_in_any_order(list) ||
        may_hide_code(program_, written.getSourceRange()))
      return std::nullopt;
    const auto is_designated = [](const Expr* value) { return isa<DesignatedInitExpr>(value); };
    const bool has_names = llvm::any_of(written.inits(), is_designated);
    std::vector<Part> parts;
    auto field = record_.field_begin();
    for (const auto& [index, value] : llvm::enumerate(written.inits())) {
      const auto* named = dyn_cast<DesignatedInitExpr>(value);
      const auto* inner = index < list.getNumInits()
                              ? dyn_cast<InitListExpr>(list.getInit(static_cast<unsigned>(index)))
                              : nullptr;
      if (has_names ? named == nullptr || named->size() != 1
                    : field == record_.field_end() || (inner != nullptr && !has_own_braces(*inner)))
        return std::nullopt;
      parts.push_back(
          {has_names ? named->getDesignator(0)->getFieldDecl() : *field++, value->getSourceRange()});
    }
    return permuted(parts, !has_names);
  }

  void rewrite_lists(const Stmt* root) {
    for_each_statement(root, [&](const Stmt& statement) {
      const auto* list = dyn_cast<InitListExpr>(&statement);
      if (list == nullptr || list->getNumInits() == 0 || !has_own_braces(*list) ||
          !list->getBeginLoc().isFileID())
        return;
      const RecordDecl* type = list->getType()->isRecordType() ? record_of(list->getType()) : nullptr;
      const InitListExpr* written = list->getSyntacticForm();
      const auto is_zero = [&](const Expr* value) {
        return isa<IntegerLiteral>(value->IgnoreParenImpCasts()) &&
               constant_value(value->IgnoreParenImpCasts(), program_.context) == 0;
      };
      const bool is_ours = type == &record_ && !list->isTransparent() &&
                           (!llvm::all_of(written->inits(), is_zero) ||
                            llvm::any_of(order_, std::mem_fn(&FieldDecl::hasInClassInitializer)));
      // The elements of a std::array have lists of their own.
      if (type != nullptr && type->isInStdNamespace() && plain_name(*type) == "array")
        rewritten_.insert(program_.locate(list->getBeginLoc()));
      accept(list->getBeginLoc(), is_ours ? permuted(*list) : std::nullopt);
    });
  }

  void rewrite_bindings(const DecompositionDecl& bindings) {
    std::vector<Part> parts;
    const bool is_ours = record_of(bindings.getType().getNonReferenceType()) == &record_;
    for (const BindingDecl* name : bindings.bindings()) {
      if (const FieldDecl* field = is_ours ? field_named_by(name->getBinding()) : nullptr)
        parts.push_back({field, name->getLocation()});
    }
    accept(bindings.getLocation(), parts.size() == order_.size() ? permuted(parts, false) : std::nullopt);
  }

  // Their order decides nothing, but compilers warn if it is not that of the fields.
  void rewrite_members(const CXXConstructorDecl& constructor) {
    std::vector<Part> parts;
    for (const CXXCtorInitializer* initialiser : constructor.inits()) {
      if (initialiser->isWritten() && initialiser->isMemberInitializer())
        parts.push_back({initialiser->getMember(), initialiser->getSourceRange()});
    }
    if (const auto edits = permuted(parts, false)) plan_.edits.insert(edits->begin(), edits->end());
  }

  // A template's text must suit all of its instances, so one that needs no edit is noted too.
  void accept(SourceLocation place, const std::optional<common::TextEdits>& edits) {
    const Location where = program_.locate(place);
    plan_.agree_on(fmt::format("{} (column {})", line_of(where), where.column),
                   edits.value_or(common::TextEdits()));
    if (edits) rewritten_.insert(where);
  }

  const Program& program_;
  const RecordDecl& record_;
  FixPlan& plan_;
  std::vector<const FieldDecl*> order_;
  std::set<Location> rewritten_;
};

}  // namespace

void reorder_initialisers(const Program& program, const RecordDecl& record, FixPlan& plan) {
  plan.completions.emplace_back([places = InitialiserOrder(program, record, plan).rewrite()](
                                    const ProjectFacts& /*facts*/, FixPlan& whole) {
    whole.gathered.of<ReorderedUses>().places.insert(places.begin(), places.end());
  });
}

}  // namespace check
