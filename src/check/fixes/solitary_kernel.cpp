#include "check/fixes/solitary_kernel.hpp"

#include "check/fixes/places.hpp"
#include "check/flow/memory_uses.hpp"
#include "check/flow/own_atomics.hpp"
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

// It ends after so many steps, whatever other threads do.
bool counts_its_iterations(const Stmt& loop, const ParentMap& parents) {
  const auto* counted = dyn_cast<ForStmt>(&loop);
  if (counted == nullptr) return isa<CXXForRangeStmt>(loop);
  return counted->getInc() != nullptr && holds_statement(counted->getCond(), [&](const Stmt& part) {
           const VarDecl* variable = variable_named_by(&part);
           return variable != nullptr && stride_of(*variable, loop, parents);
         });
}

bool may_repeat_without_end(const Stmt* at, const CallFrame* frame) {
  for (; frame != nullptr; at = frame->call, frame = frame->caller) {
    const auto is_open_loop = [&](const Earlier& each) {
      return each.kind == Earlier::Kind::loops && !counts_its_iterations(*each.statement, frame->parents);
    };
    if (llvm::any_of(history_of(*at, frame->parents), is_open_loop) ||
        holds_statement(frame->function.getBody(), [](const Stmt& part) { return isa<GotoStmt>(part); }))
      return true;
  }
  return false;
}

std::string why_threads_wait(const SolitaryKernel& kernel) {
  const Program& program = kernel.values.program;
  for (const PlacedAccess& access : kernel.accesses) {
    const Expr* result = access.atomic;
    const CallFrame* frame = access.frame;
    // A function that makes an atomic out of atomicCAS only tries again when another thread has got on.
    if (result != nullptr && frame->caller != nullptr &&
        !own_atomic_operation(program, frame->function).empty())
      std::tie(result, frame) = std::pair(frame->call, frame->caller);
    if (result != nullptr && !is_discarded(*result, frame->parents) && may_repeat_without_end(result, frame))
      return program.place_name(access.object->getExprLoc()) + " may wait for another thread";
  }
  return kernel.coordinates.obstacle;
}

void find_meetings(SolitaryKernel& kernel) {
  const Program& program = kernel.values.program;
  const auto at = [&](SourceLocation place, const char* what) {
    return place.isValid() ? program.place_name(place) + what : "";
  };
  const MemoryUses uses = memory_uses_in(program, kernel.function(), *kernel.function().getBody(),
                                         OtherFiles::use_only_arguments);
  for (const auto& [callee, place] : uses.elsewhere) {
    kernel.outside_calls.try_emplace(
        symbol_of(program, *callee),
        fmt::format("{} calls '{}', which another file defines, and which may use more than its arguments",
                    program.place_name(place), function_name(*callee)));
  }
  SourceLocation shares, has_barrier;
  for_each_executed(kernel.values, kernel.function().getBody(), kernel.values.top(),
                    [&](const Stmt& part, const CallFrame&) {
                      const VarDecl* variable = variable_named_by(&part);
                      if (shares.isInvalid() && variable != nullptr && is_marked(*variable, "shared"))
                        shares = part.getBeginLoc();
                      if (isa<CallExpr>(part) && callee_name(cast<CallExpr>(part)) == "__syncthreads")
                        has_barrier = part.getBeginLoc();
                    });
  const std::string in_shared = at(shares, " uses shared memory");
  for (const std::string& reason :
       {at(uses.exchanges, " makes the threads of a warp work together"),
        at(uses.orders, " lets threads see each other's progress"), uses.not_understood,
        why_threads_wait(kernel), has_barrier.isValid() ? "" : in_shared}) {
    if (kernel.why_lanes_matter.empty()) kernel.why_lanes_matter = reason;
  }
  for (const std::string& reason :
       {kernel.why_lanes_matter, at(uses.waits, " makes the threads of a block work together"), in_shared}) {
    if (kernel.why_threads_meet.empty()) kernel.why_threads_meet = reason;
  }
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
  find_meetings(*this);
}

void SolitaryKernel::require_plain_outside_calls(FixPlan& plan) const {
  plan.completions.emplace_back([calls = outside_calls](const ProjectFacts& facts, FixPlan& whole) {
    for (const auto& [symbol, obstacle] : calls) {
      if (!facts.outside_functions.keeps_to_arguments(symbol)) whole.refuse(obstacle);
    }
  });
}

void for_each_kernel(const Program& program, const common::OnLines& fix, FixPlan& plan,
                     llvm::function_ref<void(SolitaryKernel&)> plan_kernel) {
  plan.if_never_found = fix.accesses.empty() ? "the profile has no lines; build with -lineinfo"
                                             : "its kernel is in none of the project's own files";
  plan.changes_launches = true;
  if (!is_profiled_view(program)) return;
  for (const FunctionDecl* function : kernels_making(program, fix)) {
    plan.is_found = true;
    SolitaryKernel kernel(program, *function, fix);
    if (kernel.values.is_exhausted()) return plan.refuse(kernel.place() + " makes too many calls to follow");
    plan_kernel(kernel);
  }
}

void for_each_solitary_kernel(const Program& program, const common::OnLines& fix, FixPlan& plan,
                              llvm::function_ref<void(SolitaryKernel&)> plan_kernel) {
  for_each_kernel(program, fix, plan, [&](SolitaryKernel& kernel) {
    plan.refuse(kernel.why_threads_meet);
    kernel.require_plain_outside_calls(plan);
    if (plan.obstacle.empty()) plan_kernel(kernel);
  });
}

std::optional<std::int64_t> constant_step(const Formula& address, const Atom& index) {
  const std::int64_t step = address.slope(index).value_or(0).constant().value_or(0);
  return step != 0 ? std::optional(std::abs(step)) : std::nullopt;
}

}  // namespace check
