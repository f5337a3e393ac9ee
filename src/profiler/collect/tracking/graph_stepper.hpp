#pragma once

#include <optional>
#include <vector>

#include "collect/tracking/graph_registry.hpp"
#include "collect/tracking/sample_runner.hpp"

namespace coalesce {

// Nothing can be timed or sampled inside a graph launch, and trying loses work or kills the program. So the
// stepper does that launch's work itself, from its copy of the graph: kernels singly, the stretches between
// them as smaller graphs. The program's own call is then pointed at an empty graph.
class GraphStepper {
 public:
  using Launches = std::vector<std::optional<CountedLaunch>>;  // in the order of TrackedGraph::kernels

  GraphStepper(Collection& collection, SampleRunner& runner) : shared_(collection), runner_(runner) {}

  // The caller has closed the gate. `executable` is the pending call's own argument.
  void step_through(TrackedGraph& graph, Launches& launches, CUgraphExec& executable, CUstream stream);

  // Launches of one graph never overlap, even on different streams, so each must wait for steps that are
  // left.
  static void follow_last_steps(TrackedGraph& graph, CUstream stream);

  // After the program's call has returned.
  void launch_returned();

  // Whether the driver honours a changed argument is undocumented, so a harmless launch tries it first.
  // On that launch's thread, which works behind the closed gate, this is what to change the argument to.
  static std::optional<CUgraphExec> trial_replacement();

 private:
  // A stretch, or else one kernel.
  struct Step {
    Executable stretch;
    bool calls_host = false;
    const GraphPlan::Node* kernel = nullptr;
  };

  const char* why_whole(const TrackedGraph& graph, CUcontext context);
  static void add_steps(const GraphPlan& plan, CUcontext context, std::vector<Step>& steps);
  void run_stretch(const Executable& stretch, CUstream stream);

  // False if the driver refuses the launch.
  bool run_kernel(const GraphPlan::Node& node, std::optional<CountedLaunch>& counted,
                  std::uint64_t stands_for, CUcontext context, CUstream stream);

  Collection& shared_;
  SampleRunner& runner_;
  std::optional<bool> can_redirect_;
  CUgraphExec stand_in_ = nullptr;
};

}  // namespace coalesce
