#include "check/flow/device_calls.hpp"

namespace check {

using namespace clang;

Functions functions_run_by(const Program& program, const FunctionDecl& kernel) {
  Functions found;
  found.insert(&kernel);
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const Program::Use& use : program.uses) {
      if (use.caller != found[i] || is_kernel(*use.callee) || !program.sources.is_users(*use.callee))
        continue;
      if (const FunctionDecl* callee = use.callee->getDefinition()) found.insert(callee);
    }
  }
  return found;
}

Functions kernels_running(const Program& program, const FunctionDecl& function) {
  Functions callers;
  callers.insert(&function);
  for (std::size_t i = 0; i < callers.size(); ++i) {
    for (const Program::Use& use : program.uses) {
      if (use.caller != nullptr && use.callee->getDefinition() == callers[i] && !is_kernel(*use.callee))
        callers.insert(use.caller);
    }
  }
  callers.remove_if([](const FunctionDecl* each) { return !is_kernel(*each); });
  return callers;
}

}  // namespace check
