#include <llvm/Support/FileSystem.h>

#include "check/edits/object_use.hpp"
#include "check/edits/places.hpp"
#include "check/edits/planners.hpp"

namespace check {

using namespace clang;

namespace {

bool build_finds(const Program& program, StringRef header) {
  SmallVector<StringRef> folders{"/usr/include", "/usr/local/include"};
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    if (const char* value = std::getenv(variable)) StringRef(value).split(folders, ':', -1, false);
  }
  for (const StringRef flag : program.request.unit.flags) folders.push_back(flag.substr(flag.find('/')));
  return llvm::any_of(folders,
                      [&](StringRef folder) { return llvm::sys::fs::exists(folder + "/" + header); });
}

// Such a condition can differ between any two neighbouring lanes.
bool may_split_warp(const Expr* condition) {
  return holds_statement(condition, [](const Stmt& part) {
    return isa<ArraySubscriptExpr>(part) || operand_of(UO_Deref, &part) != nullptr || takes_remainder(part);
  });
}

bool is_return(const Stmt* statement) {
  const auto* block = dyn_cast<CompoundStmt>(statement);
  return isa<ReturnStmt>(block != nullptr && block->size() == 1 ? block->body_front() : statement);
}

// Copies of a whole struct from or to an array, in one function.
class CopyRewriter {
 public:
  CopyRewriter(const Program& program, const Fix& fix, const FunctionDecl& function, Repair& repair)
      : program_(program), fix_(fix), function_(function), parents_(function.getBody()), repair_(repair) {}

  void rewrite() {
    for_each_statement(function_.getBody(), [&](const Stmt& statement) {
      if (const CXXConstructExpr* copy = as_plain_copy(&statement)) rewrite_load(*copy->getArg(0), statement);
      if (const CXXOperatorCallExpr* assignment = as_plain_assignment(&statement)) {
        rewrite_load(*assignment->getArg(1), statement);
        rewrite_store(*assignment);
      }
    });
  }

 private:
  struct Condition {
    const Expr* test;
    bool holds;
  };

  bool by_warp() const { return fix_.kind == FixKind::warp_access; }

  // `in[i]` or `*p`, on one of the fix's lines.
  const Expr* element_in(const Expr& operand, const Stmt& copy) const {
    const Expr* element = operand.IgnoreParenImpCasts();
    const auto* indexed = dyn_cast<ArraySubscriptExpr>(element);
    if (indexed == nullptr && operand_of(UO_Deref, element) == nullptr) return nullptr;
    const VarDecl* array =
        indexed != nullptr ? variable_named_by(indexed->getBase()->IgnoreParenImpCasts()) : nullptr;
    const bool is_global =
        array == nullptr || !array->getType()->isArrayType() || is_marked(*array, "device");
    if (!is_global || !is_movable_struct(element->getType(), fix_.size, program_.context)) return nullptr;
    const bool is_wanted = covers_any(program_, copy.getSourceRange(), fix_.accesses);
    return is_wanted && is_written_out(element->getSourceRange()) ? element : nullptr;
  }

  std::vector<Condition> conditions_around(const Stmt& statement) const {
    std::vector<Condition> found;
    for (const Stmt* inner = &statement; parents_.hasParent(inner); inner = parents_.getParent(inner)) {
      const Stmt* outer = parents_.getParent(inner);
      if (const auto* branch = dyn_cast<IfStmt>(outer))
        found.push_back({branch->getCond(), inner == branch->getThen()});
      if (const auto* loop = dyn_cast<ForStmt>(outer))
        found.push_back({loop->getCond(), inner == loop->getBody()});
      if (const auto* loop = dyn_cast<WhileStmt>(outer)) found.push_back({loop->getCond(), true});
      if (const auto* choice = dyn_cast<SwitchStmt>(outer)) found.push_back({choice->getCond(), true});
      if (!isa<CompoundStmt>(outer)) continue;
      for (const Stmt* earlier : outer->children()) {
        if (earlier == inner) break;
        const auto* exit = dyn_cast<IfStmt>(earlier);
        if (exit != nullptr && is_return(exit->getThen())) found.push_back({exit->getCond(), false});
      }
    }
    return found;
  }

  bool changes_only_between_rounds(const VarDecl& variable) const {
    return !holds_statement(function_.getBody(), [&](const Stmt& statement) {
      const auto* name = dyn_cast<DeclRefExpr>(&statement);
      if (name == nullptr || name->getDecl() != &variable || use_of(*name, parents_) == ObjectUse::read)
        return false;
      const Stmt* change = parents_.getParent(name);
      const auto* loop = dyn_cast_or_null<ForStmt>(parents_.getParent(change));
      return loop == nullptr || loop->getInc() != change;
    });
  }

  // A count that the index is known to lie below, and at or above 0. A lane outside it would move nothing.
  const VarDecl* bound_of(const VarDecl* index, const Stmt& access) const {
    const auto subtracts = [](const Stmt& part) {
      const auto* operation = dyn_cast<BinaryOperator>(&part);
      return isa<UnaryOperator, CallExpr, ArraySubscriptExpr>(part) ||
             (operation != nullptr && operation->getOpcode() == BO_Sub);
    };
    if (index == nullptr || !index->isLocalVarDecl() || !changes_only_between_rounds(*index) ||
        (index->getType()->isSignedIntegerType() && holds_statement(index->getInit(), subtracts)))
      return nullptr;
    for (const auto& [test, holds] : conditions_around(access)) {
      const auto* comparison =
          test != nullptr ? dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts()) : nullptr;
      if (comparison == nullptr || comparison->getOpcode() != (holds ? BO_LT : BO_GE) ||
          variable_named_by(comparison->getLHS()->IgnoreParenImpCasts()) != index)
        continue;
      const VarDecl* bound = variable_named_by(comparison->getRHS()->IgnoreParenImpCasts());
      if (bound != nullptr && bound->getType()->isIntegerType() && changes_only_between_rounds(*bound))
        return bound;
    }
    return nullptr;
  }

  // What names the element to the library's function; empty if the call cannot be made here.
  std::string arguments_for(const Expr& element) {
    const auto text = [&](const Expr* part) { return program_.text(part->getSourceRange()).str(); };
    const auto* indexed = dyn_cast<ArraySubscriptExpr>(&element);
    std::string address =
        indexed != nullptr ? "&" + text(indexed) : text(cast<UnaryOperator>(element).getSubExpr());
    if (!by_warp()) return address;
    const std::string place = program_.place_name(element.getBeginLoc());
    if (!is_kernel(function_) && !is_device_only(function_)) {
      repair_.merge({.obstacle = place + " is also compiled for the host, which has no warps"});
    } else if (llvm::any_of(conditions_around(element),
                            [](Condition around) { return may_split_warp(around.test); })) {
      repair_.merge({.obstacle = "the lanes of a warp may not reach " + place + " together"});
    }
    const VarDecl* bound =
        indexed != nullptr ? bound_of(variable_named_by(indexed->getIdx()->IgnoreParenImpCasts()), element)
                           : nullptr;
    // Without a bound, each lane's element is an array of one. The library goes by the addresses.
    return bound != nullptr ? fmt::format("{}, {}, {}", text(indexed->getBase()), text(indexed->getIdx()),
                                          bound->getName().str())
                            : address + ", 0, 1";
  }

  void rewrite_load(const Expr& operand, const Stmt& copy) {
    const Expr* element = element_in(operand, copy);
    if (element == nullptr) return;
    repair_.edits.insert(
        replacing(program_, element->getBeginLoc(), end_of(program_, element->getSourceRange()),
                  fmt::format("aligned::{}load({})", by_warp() ? "warp_" : "", arguments_for(*element))));
  }

  // The library's stores return nothing, so the assignment's own value must be unused.
  bool is_statement(const Expr& expression) const {
    const Stmt* parent = parents_.getParent(&expression);
    return isa<FullExpr>(parent) ? is_statement(*cast<Expr>(parent))
                                 : !isa<Expr, ReturnStmt, DeclStmt>(parent);
  }

  void rewrite_store(const CXXOperatorCallExpr& assignment) {
    const Expr* element = element_in(*assignment.getArg(0), assignment);
    const Expr* value = assignment.getArg(1)->IgnoreUnlessSpelledInSource();
    const SourceLocation end = end_of(program_, assignment.getSourceRange());
    // An assignment evaluates its right side first, and a call makes no such promise.
    if (element == nullptr || !is_statement(assignment) || end.isInvalid() ||
        assignment.getOperatorLoc().isMacroID() || element->HasSideEffects(program_.context) ||
        !program_.context.hasSameUnqualifiedType(value->getType(), element->getType()))
      return;
    repair_.edits.insert(
        replacing(program_, assignment.getBeginLoc(), assignment.getOperatorLoc().getLocWithOffset(1),
                  fmt::format("aligned::{}store({},", by_warp() ? "warp_" : "", arguments_for(*element))));
    repair_.edits.insert(program_.edit(end, 0, ")"));
  }

  const Program& program_;
  const Fix& fix_;
  const FunctionDecl& function_;
  ParentMap parents_;
  Repair& repair_;
};

}  // namespace

void plan_accesses(const Program& program, const Fix& fix, FixPlan& plan) {
  const StringRef header =
      fix.kind == FixKind::warp_access ? "aligned/warp_access.hpp" : "aligned/access.hpp";
  for (const FunctionDecl* function : program.functions) {
    if (!function->doesThisDeclarationHaveABody() ||
        !covers_any(program, function->getBody()->getSourceRange(), fix.accesses))
      continue;
    // A lambda is read as a function of its own, too, and only then is it known where it runs.
    const auto is_the_lambda = [&](const Stmt& statement) {
      return isa<LambdaExpr>(statement) && covers_any(program, statement.getSourceRange(), fix.accesses);
    };
    if (holds_statement(function->getBody(), is_the_lambda)) continue;
    Repair repair{.definition_seen = true};
    CopyRewriter(program, fix, *function, repair).rewrite();
    if (fix.kind != FixKind::warp_access && repair.edits.empty())
      plan_field_runs(program, fix, *function, repair);
    if (!repair.edits.empty()) {
      add_include(program, function->getBeginLoc(), header, repair);
      if (!program.context.getLangOpts().CPlusPlus17) repair.obstacle = "aligned's headers need C++17";
      plan.lacks_headers |= !build_finds(program, header);
    }
    plan.accesses.merge(repair);
  }
}

}  // namespace check
