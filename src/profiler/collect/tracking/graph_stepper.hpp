#pragma once

#include <map>
#include <optional>

#include "collect/tracking/graph_registry.hpp"
#include "collect/tracking/sample_runner.hpp"

namespace coalesce {

// Neither engine can sample inside a graph launch, and trying loses work or kills the program. So the stepper
// does that launch's work itself, from its copy of the graph: due kernels singly, the stretches between them
// as smaller graphs. The program's own call is then pointed at an empty graph.
class GraphStepper {
 public:
  using DueNodes = std::map<const GraphPlan::Node*, std::uint64_t>;  // to their ordinals

  GraphStepper(KernelRegistry& kernels, SampleRunner& runner) : kernels_(kernels), runner_(runner) {}

  // The caller has closed the gate. `executable` is the pending call's own argument.
  void sample(const TrackedGraph& graph, const DueNodes& due, CUgraphExec& executable, CUstream stream);

  // After the program's call has returned.
  void launch_returned();

  // Whether the driver honours a changed argument is undocumented, so a harmless launch tries it first.
  // On that launch's thread, which works behind the closed gate, this is what to change the argument to.
  static std::optional<CUgraphExec> trial_replacement();

 private:
  // A stretch, or else one due kernel of `plan`.
  struct Step {
    Executable stretch;
    const GraphPlan* plan = nullptr;
    const GraphPlan::Node* kernel = nullptr;
  };

  const char* why_whole(const TrackedGraph& graph, CUcontext context);
  static void add_steps(const GraphPlan& plan, const DueNodes& due, std::vector<Step>& steps);
  void run(const Step& step, const DueNodes& due, CUstream stream);

  KernelRegistry& kernels_;
  SampleRunner& runner_;
  std::optional<bool> can_redirect_;
  CUgraphExec stand_in_ = nullptr;
};

}  // namespace coalesce
