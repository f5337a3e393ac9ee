#include "scenario_support.cuh"

namespace {

template <class Work>
cudaGraph_t capture(cudaStream_t stream, Work work) {
  cudaGraph_t graph = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  must(cudaStreamEndCapture(stream, &graph));
  return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  must(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

void launch(cudaGraphExec_t executable, cudaStream_t stream, int times) {
  for (int i = 0; i < times; ++i) must(cudaGraphLaunch(executable, stream));
}

cudaGraphNode_t add_kernel(cudaGraph_t graph, cudaGraphNode_t after, void (*kernel)(unsigned*),
                           unsigned* data) {
  void* arguments[] = {static_cast<void*>(&data)};
  const cudaKernelNodeParams parameters{
      reinterpret_cast<void*>(kernel), blocks, threads, 0, arguments, nullptr};
  cudaGraphNode_t node = nullptr;
  must(cudaGraphAddKernelNode(&node, graph, &after, after == nullptr ? 0 : 1, &parameters));
  return node;
}

// Two branches, a copy, a memset, a host function and a child graph; the graph is gone before it first runs.
void graph_with_every_node() {
  const Buffer left;
  const Buffer right;
  const Stream stream;
  const Stream side;
  cudaEvent_t event = nullptr;
  must(cudaEventCreate(&event));
  int host_calls = 0;
  cudaGraph_t child = capture(stream, [&] {
    bump<11><<<blocks, threads, 0, stream>>>(left.data);
    must(cudaEventRecord(event, stream));
    must(cudaStreamWaitEvent(side, event));
    bump<12><<<blocks, threads, 0, side>>>(right.data);
    must(cudaMemsetAsync(left.data, 5, 64, stream));
    must(cudaEventRecord(event, side));
    must(cudaStreamWaitEvent(stream, event));
    must(cudaMemcpyAsync(left.data + 64, right.data, 256, cudaMemcpyDeviceToDevice, stream));
    must(cudaLaunchHostFunc(stream, [](void* calls) { ++*static_cast<int*>(calls); }, &host_calls));
    bump<11><<<blocks, threads, 0, stream>>>(left.data);
  });
  cudaGraph_t graph = nullptr;
  must(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t node = nullptr;
  must(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, child));
  add_kernel(graph, node, bump<13>, left.data);
  cudaGraphExec_t executable = instantiate(graph);
  must(cudaGraphDestroy(graph));
  must(cudaGraphDestroy(child));
  launch(executable, stream, 5);
  left.print();
  right.print();
  std::printf("host calls %d\n", host_calls);
}

void graph_updated() {
  const Buffer first;
  Buffer second;
  const Stream stream;
  cudaGraph_t graph = nullptr;
  must(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t moved = add_kernel(graph, nullptr, bump<11>, first.data);
  cudaGraphNode_t disabled = add_kernel(graph, moved, bump<12>, first.data);
  add_kernel(graph, disabled, bump<13>, second.data);
  cudaGraphExec_t executable = instantiate(graph);
  void* arguments[] = {static_cast<void*>(&second.data)};
  const cudaKernelNodeParams parameters{
      reinterpret_cast<void*>(bump<11>), blocks, threads, 0, arguments, nullptr};
  must(cudaGraphExecKernelNodeSetParams(executable, moved, &parameters));
  must(cudaGraphNodeSetEnabled(executable, disabled, 0));
  launch(executable, stream, 3);

  executable = instantiate(capture(stream, [&] { bump<14><<<blocks, threads, 0, stream>>>(second.data); }));
  cudaGraphExecUpdateResultInfo result{};
  must(cudaGraphExecUpdate(
      executable, capture(stream, [&] { bump<15><<<blocks, threads, 0, stream>>>(first.data); }), &result));
  launch(executable, stream, 3);
  first.print();
  second.print();
}

void graph_that_allocates() {
  const Buffer buffer;
  const Stream stream;
  cudaGraph_t graph = capture(stream, [&] {
    void* scratch = nullptr;
    must(cudaMallocAsync(&scratch, 1024, stream));
    bump<11><<<blocks, threads, 0, stream>>>(buffer.data);
    must(cudaFreeAsync(scratch, stream));
  });
  launch(instantiate(graph), stream, 3);
  bump<12><<<blocks, threads, 0, stream>>>(buffer.data);
  buffer.print();
}

// One branch waits for the other, in a program that creates no stream.
void graph_with_waiting_branch() {
  Buffer buffer;
  Buffer flag;
  cudaGraph_t graph = nullptr;
  must(cudaGraphCreate(&graph, 0));
  void* arguments[] = {static_cast<void*>(&flag.data), static_cast<void*>(&buffer.data)};
  for (void* kernel : {reinterpret_cast<void*>(wait_for_kernel<>), reinterpret_cast<void*>(raise_flag<>)}) {
    const cudaKernelNodeParams parameters{kernel, 1, threads, 0, arguments, nullptr};
    cudaGraphNode_t node = nullptr;
    must(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  }
  launch(instantiate(graph), nullptr, 1);
  bump<12><<<blocks, threads>>>(buffer.data);
  buffer.print();
}

// Sampling the stream's kernel must not spoil the graph that was built from the same module.
void graph_and_stream_share_a_module() {
  const Buffer buffer;
  const Stream stream;
  bump<11><<<blocks, threads, 0, stream>>>(buffer.data);
  cudaGraphExec_t executable =
      instantiate(capture(stream, [&] { bump<11><<<blocks, threads, 0, stream>>>(buffer.data); }));
  launch(executable, stream, 2);
  bump<12><<<blocks, threads, 0, stream>>>(buffer.data);
  launch(executable, stream, 2);
  buffer.print();
}

void graph_with_a_condition() {
  const Buffer buffer;
  cudaGraph_t graph = nullptr;
  must(cudaGraphCreate(&graph, 0));
  cudaGraphNodeParams condition{};
  condition.type = cudaGraphNodeTypeConditional;
  condition.conditional.type = cudaGraphCondTypeIf;
  condition.conditional.size = 1;
  must(cudaGraphConditionalHandleCreate(&condition.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  must(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &condition));
#else
  must(cudaGraphAddNode(&node, graph, nullptr, 0, &condition));
#endif
  add_kernel(condition.conditional.phGraph_out[0], nullptr, bump<11>, buffer.data);
  bump<12><<<blocks, threads>>>(buffer.data);
  launch(instantiate(graph), nullptr, 3);
  buffer.print();
}

const Scenario scenarios[] = {
    {"graph-conditional", graph_with_a_condition},
    {"graph-mixed", graph_with_every_node},
    {"graph-updated", graph_updated},
    {"graph-waiting", graph_with_waiting_branch},
    {"graph-allocating", graph_that_allocates},
    {"graph-and-stream", graph_and_stream_share_a_module},
};

}  // namespace
