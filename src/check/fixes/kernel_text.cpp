#include "check/fixes/kernel_text.hpp"

#include <clang/AST/ASTLambda.h>

#include "check/ast/words.hpp"
#include "check/core/source_text.hpp"
#include "check/flow/effects.hpp"

namespace check {

using namespace clang;

namespace {

std::size_t depth_of(const CallFrame* frame) { return frame == nullptr ? 0 : 1 + depth_of(frame->caller); }

// Insertions at one place keep the order in which they were made.
std::vector<Splice> in_order(std::vector<Splice> edits) {
  std::ranges::stable_sort(edits, {}, [](const Splice& edit) { return std::pair(edit.begin, edit.end); });
  std::vector<Splice> joined;
  for (const Splice& edit : edits) {
    if (!joined.empty() && joined.back() == edit && edit.begin != edit.end) continue;
    if (!joined.empty() && joined.back().begin == edit.begin && joined.back().end == edit.begin) {
      joined.back() = {edit.begin, edit.end, joined.back().text + edit.text};
    } else {
      joined.push_back(edit);
    }
  }
  return joined;
}

// None unless it is made of coordinates alone.
std::optional<std::string> polynomial_text(const Formula& formula, KernelText::NewCoordinate text_for) {
  std::vector<std::string> terms;
  for (const auto& [factors, times] : formula.terms()) {
    std::vector<std::string> words;
    for (const Atom& factor : llvm::reverse(factors)) {
      const auto [name, letter] = StringRef(factor.name).split('.');
      const auto* known = llvm::find(coordinate_names, name);
      if (known == coordinate_names.end() || times < 0) return std::nullopt;
      const std::string text =
          text_for(static_cast<Coordinate>(known - coordinate_names.begin()), axis_names.find(letter));
      words.push_back(text.empty()                       ? factor.name
                      : factors.size() > 1 || times != 1 ? as_operand(text)
                                                         : text);
    }
    if (times != 1 || words.empty()) words.push_back(std::to_string(times));
    terms.push_back(llvm::join(words, " * "));
  }
  return llvm::join(terms, " + ");
}

bool needs_parentheses(const ExpressionIn& at) {
  const Stmt* parent = at.frame->parents.getParentIgnoreParenImpCasts(const_cast<Expr*>(at.expression));
  const auto* operation = dyn_cast_or_null<BinaryOperator>(parent);
  if (isa_and_nonnull<ParenExpr>(at.frame->parents.getParent(at.expression))) return false;
  // A macro may use its argument in several ways.
  if (at.expression->getBeginLoc().isMacroID() && !isa_and_nonnull<DeclStmt>(parent)) return true;
  if (operation == nullptr) return isa_and_nonnull<UnaryOperator, CStyleCastExpr>(parent);
  const bool is_subtracted = operation->getOpcode() == BO_Sub &&
                             operation->getRHS()->IgnoreImpCasts() == at.expression->IgnoreImpCasts();
  return operation->isMultiplicativeOp() || is_subtracted ||
         (operation->isAdditiveOp() && operation->getType()->isFloatingType());
}

}  // namespace

void KernelText::refuse(SourceLocation place, const std::string& reason) {
  if (obstacle.empty()) obstacle = values_.program.place_name(place) + " " + reason;
}

std::string KernelText::text_of(const ExpressionIn& at) {
  const auto written = written_at(values_.program, at.expression->getSourceRange());
  if (!written) refuse(at.expression->getBeginLoc(), "would have to change within a macro");
  return written ? written->text : "";
}

const std::string& KernelText::saved_text_at(SourceLocation place) {
  const auto [known, is_new] = saved_texts_.try_emplace(values_.program.locate(place).file);
  if (is_new) known->second = read_file(known->first);
  return known->second;
}

void KernelText::replace(const ExpressionIn& at, const std::string& text) {
  if (text_of(at).empty()) return;
  Splice edit = written_at(values_.program, at.expression->getSourceRange()).value_or(Splice());
  edit.text = needs_parentheses(at) ? as_operand(text) : text;
  add(*at.frame, edit);
}

// A macro or a function that only computes an index is replaced by what it computes.
bool KernelText::rewrite_whole(ExpressionIn at, NewCoordinate text_for) {
  const Program& program = values_.program;
  while (at.frame->caller != nullptr && result_of(at.frame->function) != nullptr &&
         at.frame->call->getType()->isIntegerType() && is_quiet(program, at.frame->call, false) &&
         !at.frame->call->HasSideEffects(program.context, false))
    at = {at.frame->call, at.frame->caller};
  while (at.expression != nullptr && !written_at(program, at.expression->getSourceRange()))
    at.expression = dyn_cast_or_null<Expr>(at.frame->parents.getParent(at.expression));
  if (at.expression == nullptr || coordinate_in(*at.expression) ||
      !at.expression->getType()->isIntegerType() || holds_statement(at.expression, [](const Stmt& part) {
        return variable_named_by(&part) != nullptr && variable_named_by(&part)->isLocalVarDeclOrParm();
      }))
    return false;
  std::optional<std::string> text = polynomial_text(values_.value(*at.expression, *at.frame), text_for);
  // A wider type may have been asked for before the product.
  if (!text || program.context.getTypeSize(at.expression->getType()) !=
                   program.context.getTypeSize(program.context.IntTy))
    return false;
  const Stmt* parent = at.frame->parents.getParentIgnoreParenImpCasts(const_cast<Expr*>(at.expression));
  if (!isa_and_nonnull<DeclStmt>(parent))
    text = fmt::format("({})({})", type_name(at.expression->getType().getCanonicalType(), program.context),
                       *text);
  replace(at, *text);
  for_each_statement(at.expression, [&](const Stmt& part) {
    if (const auto* call = dyn_cast<CallExpr>(&part)) called_less_.insert(callee_name(*call).str());
  });
  return true;
}

void KernelText::rewrite(const std::vector<ExpressionIn>& mentions, NewCoordinate text_for) {
  for (const ExpressionIn& mention : mentions) {
    const auto [coordinate, axis] =
        coordinate_in(*mention.expression).value_or(std::pair(Coordinate::block_size, 0));
    const std::string text = text_for(coordinate, axis);
    if (!text.empty() && !rewrite_whole(mention, text_for)) replace(mention, text);
  }
}

void KernelText::copy_function(const FunctionDecl& function, const std::vector<const CallFrame*>& calls,
                               std::vector<Splice> edits, common::TextEdits& result) {
  const Program& program = values_.program;
  const FunctionDecl& written = as_written(function);
  const Decl* whole = written.getDescribedFunctionTemplate();
  const SourceRange range = (whole != nullptr ? whole : &written)->getSourceRange();
  const CharSourceRange in_file = program.manager.getExpansionRange(range);
  if (plain_name(written).empty() || !written.getLocation().isFileID() || !range.getEnd().isFileID() ||
      written.isOutOfLine())
    return refuse(written.getLocation(), "would have to change, and other code calls it too");
  const std::string file = program.locate(written.getLocation()).file, name = plain_name(written).str();
  const std::size_t begin = program.manager.getFileOffset(in_file.getBegin()),
                    end = program.manager.getFileOffset(range.getEnd()) + 1,
                    name_at = program.manager.getFileOffset(written.getLocation());
  const Splice original{begin, end, saved_text_at(written.getLocation()).substr(begin, end - begin)};
  edits.push_back({name_at, name_at + name.size(), name + suffix_});
  bool keeps_host = needs_warps && !is_device_only(written);
  for (const RawToken& token : raw_tokens(StringRef(original.text).take_front(name_at - begin))) {
    if (!keeps_host || token.text != "__host__") continue;
    const std::size_t after = original.text.find_first_not_of(" \t", token.offset + token.text.size());
    edits.push_back({begin + token.offset, begin + after, ""});
    keeps_host = false;
  }
  if (keeps_host) return refuse(written.getLocation(), "is also compiled for the host, which has no warps");
  const std::string line = break_before(program, in_file.getBegin());
  const std::string blank = line.substr(0, line.find('\n') + 1);
  // Other files that include it would define it again.
  const bool must_be_inline = !written.isInlined() && written.isExternallyVisible() && !written.isTemplated();
  result.insert({file, end, 0, blank + line + (must_be_inline ? "inline " : "") + spliced(original, edits)});
  for (const CallFrame* call : calls) {
    const Expr* callee = cast<CallExpr>(call->call)->getCallee()->IgnoreParenImpCasts();
    const auto at = written_at(program, callee->getExprLoc());
    if (!at) return refuse(callee->getExprLoc(), "would have to change within a macro");
    add(*call->caller, {at->begin, at->end, name + suffix_});
  }
  called_less_.insert(name);
}

common::TextEdits KernelText::finish(std::set<std::string>& called_less) {
  const Program& program = values_.program;
  common::TextEdits result;
  // A copy changes its callers, so the deepest come first.
  while (!edits_.empty() && obstacle.empty()) {
    const CallFrame* deepest =
        std::ranges::max_element(edits_, {}, [](const auto& each) { return depth_of(each.first); })->first;
    const FunctionDecl& written = as_written(deepest->function);
    const std::vector<Splice> edits = in_order(edits_.at(deepest));
    std::vector<const CallFrame*> calls;
    std::set<SourceLocation> places;
    std::erase_if(edits_, [&](const auto& each) {
      if (&as_written(each.first->function) != &written) return false;
      if (in_order(each.second) != edits)
        refuse(written.getLocation(), "would need another edit for each call");
      calls.push_back(each.first);
      return true;
    });
    for (const CallFrame* call : calls) {
      if (const auto* plain = dyn_cast_or_null<CallExpr>(call->call))
        places.insert(plain->getCallee()->IgnoreParenImpCasts()->getExprLoc());
    }
    const bool has_other_callers = llvm::any_of(program.uses, [&](const Program::Use& use) {
      const bool is_from_kernel =
          use.caller != nullptr && &as_written(*use.caller) == &as_written(values_.top().function);
      return declaresSameEntity(&as_written(*use.callee), &written) &&
             (!places.contains(use.place) || !is_from_kernel);
    });
    const bool is_alone =
        !has_other_callers &&
        program.manager.isInMainFile(program.manager.getExpansionLoc(written.getLocation())) &&
        !(program.request.unit.relocatable && written.isExternallyVisible());
    const bool runs_on_host = needs_warps && !is_device_only(written) && !is_kernel(written);
    if (deepest->caller != nullptr && !isLambdaCallOperator(&written) && (!is_alone || runs_on_host)) {
      copy_function(written, calls, edits, result);
    } else if (runs_on_host) {
      refuse(written.getLocation(), "is also compiled for the host, which has no warps");
    } else if (isLambdaCallOperator(&written) && has_other_callers) {
      refuse(written.getLocation(), "would have to change, and other code calls it too");
    } else {
      const SourceLocation start = program.manager.getLocForStartOfFile(
          program.manager.getFileID(program.manager.getExpansionLoc(written.getBody()->getBeginLoc())));
      const auto at = [&](std::size_t offset) { return start.getLocWithOffset(static_cast<int>(offset)); };
      for (const Splice& edit : edits)
        result.insert(replacing(program, at(edit.begin), at(edit.end), edit.text));
    }
  }
  called_less.insert(called_less_.begin(), called_less_.end());
  return obstacle.empty() ? result : common::TextEdits();
}

}  // namespace check
