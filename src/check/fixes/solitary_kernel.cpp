#include "check/fixes/solitary_kernel.hpp"

#include "check/fixes/places.hpp"
#include "check/flow/memory_uses.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

std::size_t lines_reached_by(const Program& program, const FunctionDecl& kernel,
                             ArrayRef<common::SourceLine> lines) {
  llvm::SetVector<const FunctionDecl*> reached;
  reached.insert(&kernel);
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for_each_compiled_statement(*reached[i], [&](const Stmt& statement) {
      const FunctionDecl* callee = function_used_by(statement);
      if (callee != nullptr && callee->getBody(callee) != nullptr && program.sources.is_users(*callee))
        reached.insert(callee);
    });
  }
  return static_cast<std::size_t>(llvm::count_if(lines, [&](const common::SourceLine& line) {
    return llvm::any_of(reached, [&](const FunctionDecl* function) {
      return covers_any(program, function->getBody()->getSourceRange(), line);
    });
  }));
}

// With all the instances of its template, which share its text.
std::vector<const FunctionDecl*> kernels_making(const Program& program, const common::OnLines& fix) {
  std::vector<const FunctionDecl*> kernels;
  std::set<const FunctionDecl*> best;
  std::size_t most = 1;
  for (const FunctionDecl* function : program.device_entries) {
    if (!is_kernel(*function) || !program.sources.is_users(*function) || !function->hasBody()) continue;
    kernels.push_back(function);
    const std::size_t lines = lines_reached_by(program, *function, fix.accesses);
    if (lines > most) best.clear();
    if (lines >= most) best.insert(&as_written(*function));
    most = std::max(most, lines);
  }
  std::erase_if(kernels, [&](const FunctionDecl* kernel) { return !best.contains(&as_written(*kernel)); });
  return kernels;
}

std::string why_threads_meet(const Program& program, const FunctionDecl& kernel) {
  const MemoryUses uses = memory_uses_in(program, kernel, *kernel.getBody());
  if (uses.waits.isValid())
    return program.place_name(uses.waits) + " makes the threads of a block or warp work together";
  if (uses.orders.isValid())
    return program.place_name(uses.orders) + " lets threads see each other's progress";
  return uses.not_understood;
}

std::string why_threads_meet(SolitaryKernel& kernel) {
  const Program& program = kernel.values.program;
  for (const PlacedAccess& access : kernel.accesses) {
    const std::string place = program.place_name(access.object->getExprLoc());
    const bool is_in_loop =
        llvm::any_of(history_of(*access.object, access.frame->parents), [](const Earlier& each) {
          return each.kind == Earlier::Kind::loops && !isa<ForStmt>(each.statement);
        });
    if (access.atomic != nullptr && !is_discarded(*access.atomic, access.frame->parents) &&
        (is_in_loop || atomic_operation(program, *access.atomic).starts_with("CAS")))
      return place + " may wait for another thread";
  }
  std::string found;
  for_each_executed(kernel.values, kernel.function().getBody(), kernel.values.top(),
                    [&](const Stmt& part, const CallFrame&) {
                      const VarDecl* variable = variable_named_by(&part);
                      if (found.empty() && variable != nullptr && is_marked(*variable, "shared"))
                        found = program.place_name(part.getBeginLoc()) + " uses shared memory";
                    });
  return found.empty() ? kernel.coordinates.obstacle : found;
}

}  // namespace

SolitaryKernel::SolitaryKernel(const Program& program, const FunctionDecl& kernel, const common::OnLines& fix)
    : values(program, kernel),
      coordinates(values),
      accesses(placed_accesses(values, kernel.getBody(), values.top())) {
  for (const PlacedAccess& access : accesses) {
    has_atomics_or_prints |= access.atomic != nullptr || (access.writes && !access.base);
    // The profile may name the line of a call in place of the helper's own.
    const Expr* at = access.object;
    const CallFrame* frame = access.frame;
    for (; frame != nullptr && !covers_any(program, at->getSourceRange(), fix.accesses);
         frame = frame->caller)
      at = frame->call;
    if (frame != nullptr && !access.is_own()) wasteful.push_back(&access);
  }
  for (const PlacedAccess& access : wasteful.empty() ? ArrayRef(accesses) : ArrayRef<PlacedAccess>()) {
    if (!access.is_own()) wasteful.push_back(&access);
  }
}

void for_each_solitary_kernel(const Program& program, const common::OnLines& fix, FixPlan& plan,
                              llvm::function_ref<void(SolitaryKernel&)> plan_kernel) {
  plan.if_never_found = fix.accesses.empty() ? "the profile has no lines; build with -lineinfo"
                                             : "its kernel is in none of the project's own files";
  if (!is_profiled_view(program)) return;
  for (const FunctionDecl* function : kernels_making(program, fix)) {
    plan.is_found = true;
    plan.refuse(why_threads_meet(program, *function));
    if (!plan.obstacle.empty()) return;
    SolitaryKernel kernel(program, *function, fix);
    plan.refuse(why_threads_meet(kernel));
    if (plan.obstacle.empty()) plan_kernel(kernel);
  }
}

std::optional<std::int64_t> constant_step(const Formula& address, const Atom& index) {
  const std::int64_t step = address.slope(index).value_or(0).constant().value_or(0);
  return step != 0 ? std::optional(std::abs(step)) : std::nullopt;
}

}  // namespace check
