#include "check/fixes/thread_guard.hpp"

#include "check/fixes/statement_text.hpp"

namespace check {

using namespace clang;

std::size_t axis_after_swap(std::size_t axis, std::size_t swapped) {
  return axis == 0 ? swapped : axis == swapped ? 0 : axis;
}

std::string position_text(std::size_t axis, std::size_t swapped) {
  return fmt::format("blockIdx.{0} * blockDim.{1} + threadIdx.{1}", axis_names[axis],
                     axis_names[axis_after_swap(axis, swapped)]);
}

ThreadGuard::ThreadGuard(const SolitaryKernel& kernel) {
  const Program& program = kernel.values.program;
  const auto* body = dyn_cast<CompoundStmt>(kernel.function().getBody());
  // A kernel that numbers its threads in 64 bits may have more of them than the parameter can hold.
  const auto is_wide = [&](const ExpressionIn& position) {
    return program.context.getTypeSize(position.expression->getType()) >
           program.context.getTypeSize(program.context.IntTy);
  };
  if (body == nullptr || body->body_empty() || !is_written_out(body->getSourceRange()) ||
      llvm::any_of(kernel.coordinates.axes[0].positions, is_wide))
    return;
  parameter_ends_ = ends_of_parameters(program, kernel.function());
  std::set<std::string> taken;
  for (const auto& [name, axis] : llvm::zip(names_, axis_names))
    name = unused_name(program, kernel.function(), fmt::format("threads_{}", axis), taken);
  at_start_ =
      inserting(program, end_of(program, body->getLBracLoc()),
                break_before(program, program.manager.getExpansionLoc(body->body_front()->getBeginLoc())));
}

bool ThreadGuard::can_serve(const std::vector<LaunchSite>& sites) const {
  return parameter_ends_ && llvm::all_of(sites, [](const LaunchSite& site) { return site.list_ends; });
}

void ThreadGuard::add_to(common::TextEdits& edits, const std::vector<std::size_t>& axes, std::size_t swapped,
                         const std::vector<LaunchSite>& sites) const {
  if (axes.empty()) return;
  std::string parameters;
  common::TextEdit tests = at_start_;
  tests.text.clear();
  for (const std::size_t axis : axes) {
    parameters += ", unsigned " + names_.at(axis);
    tests.text +=
        fmt::format("{}if ({} >= {}) return;", at_start_.text, position_text(axis, swapped), names_.at(axis));
  }
  edits.insert(tests);
  std::set<Region> ends = parameter_ends_.value();
  for (const LaunchSite& site : sites) {
    const std::set<Region>& seen = site.list_ends.value().of_parameters;
    ends.insert(seen.begin(), seen.end());
  }
  for (const Region& end : ends) edits.insert({end.file, end.begin, 0, parameters});
}

}  // namespace check
