#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

// Two kernels with a copy between them. One launch turns x into 9x + 305.
struct ChainOfThree {
  explicit ChainOfThree(Program& program)
      : first(program.kernel({"first", 1, 1e-4})),
        last(program.kernel({"last", 2, 3e-4})),
        data(program.gpu.allocate()),
        graph{{&first, data}, {nullptr, data}, {&last, data}},
        executable(program.gpu.instantiate(graph)) {}

  Kernel& first;
  Kernel& last;
  unsigned* data;
  Graph graph;
  CUgraphExec executable;
};

TEST(ScriptedGraph, IsTakenApartInOrderAndRunsOnce) {
  AddressProgram program;
  const ChainOfThree chain(program);
  unsigned expected = 0;
  for (int i = 0; i < 100; ++i) {
    ASSERT_EQ(program.gpu.launch(chain.executable), CUDA_SUCCESS);
    ASSERT_EQ(*chain.data, expected = 9 * expected + 305);
  }
  // Checks come only when the graph is taken apart to be timed: at its 8th and 64th launch.
  EXPECT_THAT(chain.last.patched_runs, testing::AllOf(testing::Ge(1), testing::Le(3)));
  EXPECT_EQ(program.recorded(1).launches, 100);
  EXPECT_NEAR(program.recorded(1).groups.at(0).seconds, 3e-4, 1e-6);
}

TEST(ScriptedGraph, ADisabledNodeStaysOut) {
  AddressProgram program;
  ChainOfThree chain(program);
  auto* middle = reinterpret_cast<CUgraphNode>(&*std::next(chain.graph.begin()));
  program.gpu.call(COALESCE_CALL(cuGraphNodeSetEnabled),
                   cuGraphNodeSetEnabled_params{chain.executable, middle, 0});
  program.gpu.launch(chain.executable);
  EXPECT_EQ(*chain.data, 5);
}

void expect_run_whole(Program& program, const ChainOfThree& chain, const std::string& reason) {
  EXPECT_EQ(program.gpu.launch(chain.executable), CUDA_SUCCESS);
  EXPECT_EQ(*chain.data, 305);
  EXPECT_EQ(chain.first.patched_runs, 0);
  EXPECT_EQ(program.recorded().launches, 1);
  EXPECT_THAT(program.recorded().unmeasured, testing::Contains(testing::HasSubstr(reason)));
}

TEST(ScriptedGraph, RunsWholeOnRequest) {
  AddressProgram program({.samples_graphs = false});
  expect_run_whole(program, ChainOfThree(program), "left alone");
}

TEST(ScriptedGraph, RunsWholeIfTheDriverIgnoresAChangedArgument) {
  AddressProgram program;
  program.gpu.honours_changed_arguments = false;
  expect_run_whole(program, ChainOfThree(program), "does not let a graph launch be taken apart");
}

TEST(ScriptedGraph, RunsWholeAfterAChangeThatCannotBeFollowed) {
  AddressProgram program;
  ChainOfThree chain(program);
  program.gpu.call(
      COALESCE_CALL(cuGraphExecEventRecordNodeSetEvent),
      cuGraphNodeSetEnabled_params{chain.executable, reinterpret_cast<CUgraphNode>(&chain.graph.front())});
  expect_run_whole(program, chain, "cannot follow");
}

TEST(ScriptedGraph, IsNotHeldBehindAHostFunctionThatWaitsForTheProgram) {
  AddressProgram program;
  unsigned* data = program.gpu.allocate();
  const Graph graph{{&program.kernel({"first"}), data},
                    {.data = data, .is_host_function = true},
                    {&program.kernel({"last"}), data}};
  program.gpu.launch(program.gpu.instantiate(graph));
  EXPECT_EQ(program.collection->kernels.patience_with(program.gpu.context()), 0);
  program.gpu.answer();
  EXPECT_EQ(*data, 304);
  EXPECT_EQ(program.recorded(0).profiles.size(), 1);
  EXPECT_GT(program.recorded(1).groups.at(0).seconds, 0);
}

TEST(ScriptedGraph, TakingItApartIsLinearInItsSize) {
  const auto calls_for = [](int steps) {
    AddressProgram program;
    Kernel& kernel = program.kernel({"k"});
    unsigned* data = program.gpu.allocate();
    Graph graph;
    for (int i = 0; i < steps; ++i) graph.insert(graph.end(), {{nullptr, data}, {&kernel, data}});
    CUgraphExec executable = program.gpu.instantiate(graph);
    calls.reset();
    program.gpu.launch(executable);
    EXPECT_EQ(kernel.native_runs, steps);
    EXPECT_EQ(std::ranges::count(calls.made, "cuGraphClone"), 0);
    return calls.made.size();
  };
  EXPECT_LT(calls_for(400), 11 * calls_for(40));
}

TEST(ScriptedGraph, NoFailedCallLeavesItHalfRun) {
  fail_each_call([&](AddressProgram& program) {
    const ChainOfThree chain(program);
    EXPECT_EQ(program.gpu.launch(chain.executable), CUDA_SUCCESS);
    EXPECT_EQ(*chain.data, 305);
  });
}

}  // namespace
}  // namespace scripted
