// Prefetches a kernel's managed arrays before its launches. A prefetch changes no value, so a launch that
// cannot be edited, or is not seen, may simply go without.
#include "check/core/code_page.hpp"
#include "check/core/source_text.hpp"
#include "check/fixes/statement_text.hpp"
#include "check/fixes/trial_parse.hpp"
#include "check/flow/device_calls.hpp"
#include "check/flow/effects.hpp"
#include "check/flow/object_bounds.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

struct PrefetchedArray {
  std::string kernel;  // its symbol
  unsigned parameter = 0;
  std::string text;
};

struct PrefetchSite {
  std::string obstacle;  // if none of its arrays gets a prefetch
  std::vector<PrefetchedArray> arrays;
  std::string stream;
  std::function<common::TextEdit(const std::string& statement)> put_before;
  Plan header;
  bool lacks_headers = false;
};

struct PrefetchSites {
  std::set<std::string> kernels;                                    // that run the fix's lines
  std::map<std::pair<std::string, std::string>, PrefetchSite> all;  // by their kernel and their text's place
  bool is_queued = false;
};

bool can_be_evaluated_twice(const Program& program, const Expr& value) {
  return !value.HasSideEffects(program.context, false) && !holds_statement(&value, [&](const Stmt& part) {
    const std::optional<Invocation> call = invocation_in(&part);
    if (!call) return isa<LambdaExpr>(part);
    const FunctionDecl* callee = call->callee;
    if (callee == nullptr) return true;
    if (callee->isTrivial()) return false;
    if (!program.sources.is_users(*callee)) {
      return !llvm::is_contained({"data", "get", "raw_pointer_cast", "at", "size"}, plain_name(*callee)) &&
             !llvm::is_contained({OO_Subscript, OO_Arrow, OO_Star}, callee->getOverloadedOperator());
    }
    // A getter.
    const auto* body = dyn_cast_or_null<CompoundStmt>(callee->getBody());
    const auto* exit =
        body != nullptr && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_back()) : nullptr;
    const auto is_call = [](const Stmt& inner) { return isa<CallExpr, CXXConstructExpr>(inner); };
    return exit == nullptr || exit->getRetValue() == nullptr ||
           (isa<CXXMethodDecl>(callee) && cast<CXXMethodDecl>(callee)->isVirtual()) ||
           holds_statement(exit, is_call) || exit->getRetValue()->HasSideEffects(program.context) ||
           may_hide_code(program, callee->getSourceRange());
  });
}

// Empty if it cannot be written a second time.
std::string repeated_text(const Program& program, const Expr& value) {
  const std::optional<Splice> text = written_at(program, value.getSourceRange());
  return text && can_be_evaluated_twice(program, value) ? text->text : "";
}

bool points_to_array(QualType type) { return type->isPointerType() && !type->isFunctionPointerType(); }

// The argument itself, or the pointers in a struct.
std::vector<std::string> arrays_passed_as(const Program& program, const Expr& argument) {
  const Expr& value = *argument.IgnoreUnlessSpelledInSource();
  const std::string text = isa<CXXDefaultArgExpr>(argument) ? "" : repeated_text(program, value);
  const RecordDecl* record = argument.getType()->isRecordType() ? record_of(value.getType()) : nullptr;
  if (text.empty() || value.isNullPointerConstant(program.context, Expr::NPC_NeverValueDependent) != 0)
    return {};
  if (points_to_array(argument.getType())) return {text};
  if (record == nullptr || record->isUnion() || !isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr>(value) ||
      !program.sources.is_users(*record))
    return {};
  std::vector<std::string> fields;
  for (const FieldDecl* field : record->fields()) {
    if (points_to_array(field->getType()) && field->getAccess() == AS_public && !plain_name(*field).empty())
      fields.push_back(text + "." + field->getNameAsString());
  }
  return fields;
}

PrefetchSite prefetch_site_at(const Program& program, const CUDAKernelCallExpr& launch,
                              const FunctionDecl& launcher) {
  constexpr unsigned stream_argument = 3;
  const std::string place = program.place_name(launch.getBeginLoc());
  const ParentMap parents(launcher.getBody());
  const Stmt* whole = &launch;
  if (isa_and_nonnull<FullExpr>(parents.getParent(whole))) whole = parents.getParent(whole);
  const Stmt* outer = parents.getParent(whole);
  const auto* loop = dyn_cast_or_null<ForStmt>(outer);
  const std::optional<Splice> statement = statement_at(program, *whole);
  if (!statement || !launch.getRParenLoc().isFileID() || (loop != nullptr && loop->getBody() != whole) ||
      !isa_and_nonnull<CompoundStmt, IfStmt, ForStmt, WhileStmt, CXXForRangeStmt, SwitchCase>(outer))
    return {place + " launches it in a macro or an expression"};
  if (is_kernel(launcher) || is_marked(launcher, "device")) return {place + " launches it from the GPU"};
  PrefetchSite site{place + " passes it no pointer to managed memory that can be written twice"};
  const CallExpr& shape = *launch.getConfig();
  if (shape.getNumArgs() > stream_argument && !shape.getArg(stream_argument)->isDefaultArgument()) {
    site.stream = repeated_text(program, *shape.getArg(stream_argument));
    if (site.stream.empty()) return {place + " launches it on a stream that cannot be written twice"};
  }
  const std::string kernel = symbol_of(program, *launch.getDirectCallee());
  for (unsigned index = 0; index < launch.getNumArgs(); ++index) {
    for (const std::string& text : arrays_passed_as(program, *launch.getArg(index)))
      site.arrays.push_back({kernel, index, text});
  }
  site.put_before = [layout = Indentation(program, launcher, *whole), old = *statement,
                     file = program.locate(launch.getRParenLoc()).file,
                     is_in_block = isa<CompoundStmt>(outer),
                     gap = break_before(program, program.manager.getExpansionLoc(whole->getBeginLoc()))](
                        const std::string& added) {
    // The parser is shown another spelling of a launch.
    const std::string saved = read_file(file).substr(old.begin, old.end - old.begin);
    const Splice edit = is_in_block ? Splice{old.begin, old.begin, added + gap}
                                    : layout.braced({old.begin, old.end, added + layout.line + saved});
    return common::TextEdit{file, edit.begin, edit.end - edit.begin, restore_false_backslashes(edit.text)};
  };
  use_header(program, launcher, "aligned/prefetch.hpp", site.header, site.lacks_headers);
  return site;
}

void write_prefetches(const ProjectFacts& facts, FixPlan& plan) {
  const PrefetchSites& sites = plan.gathered.of<PrefetchSites>();
  // The instances of a template share a site's text.
  std::map<std::string, std::pair<const PrefetchSite*, std::vector<std::string>>> wanted;
  std::string obstacle;
  for (const auto& [key, site] : sites.all) {
    if (!sites.kernels.contains(key.first)) continue;
    if (obstacle.empty()) obstacle = site.obstacle;
    for (const PrefetchedArray& array : site.arrays) {
      if (!facts.provenance.may_be_managed(array.kernel, array.parameter)) continue;
      auto& [first, texts] = wanted.try_emplace(key.second, &site, std::vector<std::string>()).first->second;
      if (!llvm::is_contained(texts, array.text)) texts.push_back(array.text);
    }
  }
  if (wanted.empty())
    return plan.refuse(obstacle.empty() ? "it is launched in none of the files that were read" : obstacle);
  for (const auto& [site, texts] : llvm::make_second_range(wanted)) {
    plan.edits.insert(site->put_before(fmt::format("aligned::prefetch({{{}}}{}{});", llvm::join(texts, ", "),
                                                   site->stream.empty() ? "" : ", ", site->stream)));
    plan.Plan::merge(site->header);
    plan.lacks_headers |= site->lacks_headers;
  }
}

}  // namespace

void plan_fix(const Program& program, const common::KeepOnDevice& fix, FixPlan& plan) {
  PrefetchSites seen;
  for (const FunctionDecl* function : functions_on_lines(program, fix, plan)) {
    for (const FunctionDecl* kernel : kernels_running(program, *function))
      seen.kernels.insert(symbol_of(program, *kernel));
  }
  for (const auto& [call, launcher] : program.calls) {
    const auto* launch = dyn_cast<CUDAKernelCallExpr>(call);
    if (launch == nullptr || launch->getDirectCallee() == nullptr || launcher == nullptr ||
        !launcher->hasBody() || !is_compiled(program.request.unit, program.request.view))
      continue;
    const Region at = region_of(program, launch->getSourceRange());
    seen.all.try_emplace(
        {symbol_of(program, *launch->getDirectCallee()), fmt::format("{}:{}", at.file, at.begin)},
        prefetch_site_at(program, *launch, *launcher));
  }
  plan.completions.emplace_back([seen](const ProjectFacts& /*facts*/, FixPlan& whole) {
    PrefetchSites& sites = whole.gathered.of<PrefetchSites>();
    sites.kernels.insert(seen.kernels.begin(), seen.kernels.end());
    sites.all.insert(seen.all.begin(), seen.all.end());
    // Each view has a step like this one, and the step that it adds comes after all of them.
    if (whole.is_found && !std::exchange(sites.is_queued, true))
      whole.completions.emplace_back(write_prefetches);
  });
}

}  // namespace check
