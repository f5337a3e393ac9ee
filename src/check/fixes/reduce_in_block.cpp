#include "check/fixes/statement_text.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

const Stmt* first_statement_in(const Stmt* root, llvm::function_ref<bool(const Stmt&)> is_sought) {
  const Stmt* found = nullptr;
  holds_statement(root,
                  [&](const Stmt& part) { return (found = is_sought(part) ? &part : nullptr) != nullptr; });
  return found;
}

bool names_block_index(const Stmt& part) {
  const VarDecl* variable = variable_named_by(&part);
  return variable != nullptr && plain_name(*variable) == "blockIdx" && !variable->isLocalVarDeclOrParm();
}

// One block runs the kernel's code for many, one after the other. Returns whether that uses shared memory.
bool check_blocks_can_take_turns(const Program& program, const FunctionDecl& kernel, const MemoryUses& uses,
                                 Plan& plan) {
  constexpr std::int64_t shared_bytes_to_spare = 16 << 10;
  const auto refuse = [&](SourceLocation place, const char* what) {
    plan.refuse(program.place_name(place) + " " + what);
  };
  plan.refuse(uses.not_understood);
  if (uses.orders.isValid()) refuse(uses.orders, "lets other threads look at memory before the kernel ends");
  std::set<const VarDecl*> shared;
  std::vector<const FunctionDecl*> functions{&kernel};
  llvm::append_range(functions, uses.helpers);
  for (const FunctionDecl* function : functions) {
    for_each_statement(function->getBody(), [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      if (variable != nullptr && is_marked(*variable, "shared")) shared.insert(variable);
      if (names_block_index(part) && function != &kernel)
        refuse(part.getBeginLoc(), "uses blockIdx outside the kernel's own code");
      const FunctionDecl* callee = function_used_by(part);
      if (callee != nullptr && is_in_namespace(*callee, "cooperative_groups"))
        refuse(part.getBeginLoc(), "uses cooperative groups");
    });
  }
  std::int64_t bytes = 0;
  for (const VarDecl* variable : shared) {
    if (!variable->hasExternalStorage())
      bytes += program.context.getTypeSizeInChars(variable->getType()).getQuantity();
    if (variable->hasExternalStorage() || bytes > shared_bytes_to_spare)
      refuse(variable->getLocation(), "has shared memory beside which the sums might not fit");
  }
  const Stmt* exit =
      first_statement_in(kernel.getBody(), [](const Stmt& part) { return isa<ReturnStmt>(part); });
  if (exit != nullptr && (uses.waits.isValid() || !shared.empty()))
    refuse(exit->getBeginLoc(), "ends a thread early, in a kernel whose threads work together");
  return !shared.empty();
}

// The sums reach memory late, so nothing else may look at it.
void check_sums_are_unseen(const Program& program, const MemoryUses& uses, ArrayRef<const MemoryUse*> sums,
                           FixPlan& plan) {
  for (const MemoryUse* sum : sums) {
    for (const MemoryUse& other : uses.all) {
      if (llvm::is_contained(sums, &other)) continue;
      const VarDecl* base = base_of(sum->access);
      if (base != nullptr && base == base_of(other.access))
        plan.refuse(fmt::format("{} uses '{}' too, which would not have its sums yet",
                                program.place_name(other.site->getExprLoc()), base->getNameAsString()));
      const Apart apart = never_overlap(program, sum->access, other.access);
      plan.assume_unless(apart.obstacle, apart.assumption);
    }
  }
}

void plan_block_sums(const Program& program, const FunctionDecl& kernel, const common::OnLines& fix,
                     FixPlan& plan) {
  const std::string place = program.place_name(kernel.getLocation());
  if (!is_kernel(kernel))
    return plan.refuse(first_line_of(fix) + " has its atomic outside the kernel's own code");
  const auto& body = *cast<CompoundStmt>(kernel.getBody());
  const ParentMap parents(kernel.getBody());
  const MemoryUses uses = memory_uses_in(program, kernel, body);
  const bool uses_shared = check_blocks_can_take_turns(program, kernel, uses, plan);

  std::set<std::string> names;
  const std::string name = unused_name(program, kernel, "sums", names);
  std::vector<const MemoryUse*> sums;
  std::vector<Splice> edits;
  std::set<std::string> types;
  for (const MemoryUse& use : uses.all) {
    if (use.atomic == nullptr || !lies_within(use.atomic, &body, parents) ||
        !covers_any(program, use.atomic->getSourceRange(), fix.accesses))
      continue;
    const VarDecl* base = base_of(use.access);
    if (base != nullptr && is_marked(*base, "shared")) continue;
    const std::optional<Splice> callee = written_at(program, use.atomic->getCallee()->getSourceRange());
    const QualType type = use.atomic->getType();
    if (atomic_operation(program, *use.atomic) != "Add" || !type->isArithmeticType() || !callee ||
        !is_discarded(*use.atomic, parents))
      return plan.refuse(program.place_name(use.atomic->getExprLoc()) +
                         " is not a plain atomicAdd whose result goes unused");
    sums.push_back(&use);
    edits.push_back({callee->begin, callee->end, name + ".add"});
    types.insert(written_type(program, kernel, use.site->getType()->getPointeeType()));
    plan.reorders_arithmetic |= type->isFloatingType();
  }
  std::optional<Splice> text = statements_of(program, body);
  if (sums.empty() || !text)
    return plan.refuse(first_line_of(fix) + " has no atomicAdd in the kernel's own text");
  if (types.size() != 1 || types.begin()->empty())
    return plan.refuse(place + " adds up several types, or one that has no name there");
  check_sums_are_unseen(program, uses, sums, plan);

  const Indentation layout(program, kernel, *body.body_front());
  const bool changes_parameters = llvm::any_of(
      kernel.parameters(), [&](const ParmVarDecl* each) { return may_change(&body, *each, parents); });
  text->text = fmt::format(
      "aligned::with_block_sums<{0}>([{1}](uint3{2}, aligned::block_sums<{0}>& {3}) {4}{5});", *types.begin(),
      changes_parameters ? "=" : "&", holds_statement(&body, names_block_index) ? " blockIdx" : "", name,
      changes_parameters ? "mutable " : "",
      layout.block(spliced(*text, edits) + (uses_shared ? layout.line + "__syncthreads();" : "")));
  plan.agree_on(place, {edit_for(program, kernel, *text)});
  use_header(program, kernel, "aligned/block_sums.hpp", plan, plan.lacks_headers);
}

}  // namespace

void plan_fix(const Program& program, const common::ReduceInBlock& fix, FixPlan& plan) {
  for (const FunctionDecl* function : functions_on_lines(program, fix, plan))
    plan_block_sums(program, *function, fix, plan);
}

}  // namespace check
