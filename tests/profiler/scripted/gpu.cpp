#include "profiler/scripted/gpu.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace scripted {
namespace {

using coalesce::driver;
using coalesce::sanitizer;

constexpr std::uint64_t function_start = 0x1000;

// The collector's own, which runs beside a kernel that waits.
CUstream side_stream() { return reinterpret_cast<CUstream>(0x51de); }

Kernel& kernel_of(CUfunction handle) { return *reinterpret_cast<Kernel*>(handle); }
Node& node_of(CUgraphNode handle) { return *reinterpret_cast<Node*>(handle); }
Graph& graph_of(void* handle) { return *static_cast<Graph*>(handle); }
CUgraphNode handle_of(Node& node) { return reinterpret_cast<CUgraphNode>(&node); }

CUresult add_digest(void** arguments) {
  const char* start = *static_cast<const char**>(arguments[0]);
  const std::uint64_t bytes = *static_cast<std::uint64_t*>(arguments[1]);
  **static_cast<std::uint64_t**>(arguments[2]) += std::hash<std::string_view>()({start, bytes});
  return CUDA_SUCCESS;
}

}  // namespace

Gpu::Gpu() {
  calls.reset();
#define SUCCEEDS(name) SCRIPT(driver, name, [](auto...) {});
  COALESCE_DRIVER_CALLS(SUCCEEDS)
#undef SUCCEEDS
  script_devices();
  script_memory();
  script_launches();
  script_graphs();
  script_sanitizer();
}

void Gpu::script_devices() {
  SCRIPT(driver, cuGetErrorName, [](CUresult status, const char** text) {
    *text = status == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "SCRIPTED_ERROR";
  });
  SCRIPT(driver, cuDriverGetVersion, [this](int* version) { *version = driver_version; });
  SCRIPT(driver, cuDeviceGetCount, [this](int* count) { *count = devices; });
  SCRIPT(driver, cuDeviceGetName, [this](char* text, int size, CUdevice) { name.copy(text, size - 1); });
  SCRIPT(driver, cuDeviceGetAttribute, [](int* value, CUdevice_attribute which, CUdevice) {
    *value = which == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS ? 0
             : which == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE        ? 50 << 20
                                                                 : 1'000'000;
  });
  // Tests that run side by side must not queue for one GPU's counters.
  SCRIPT(driver, cuDeviceGetUuid, [](CUuuid* uuid, CUdevice device) {
    const std::array<int, 2> identity{getpid(), device};
    std::memcpy(uuid->bytes, identity.data(), sizeof identity);
  });
  SCRIPT(driver, cuCtxGetCurrent, [this](CUcontext* current) { *current = context(); });
  SCRIPT(driver, cuStreamGetCtx, [this](CUstream, CUcontext* owner) { *owner = context(); });
}

std::uint64_t Gpu::reserve(std::size_t bytes, CUmemorytype type) {
  constexpr std::uint64_t alignment = 256;
  Memory memory{std::vector<std::uint8_t>(bytes + alignment), type};
  const auto base = (reinterpret_cast<std::uint64_t>(memory.bytes.data()) / alignment + 1) * alignment;
  memory_[base] = std::move(memory);
  return base;
}

void Gpu::script_memory() {
  SCRIPT(driver, cuMemAlloc, [this](CUdeviceptr* address, std::size_t bytes) {
    *address = reserve(bytes, CU_MEMORYTYPE_DEVICE);
    ++collector_allocations;
  });
  SCRIPT(driver, cuMemFree, [this](CUdeviceptr address) { collector_allocations -= memory_.erase(address); });
  SCRIPT(driver, cuMemHostAlloc, [this](void** address, std::size_t bytes, unsigned) {
    *address = reinterpret_cast<void*>(reserve(bytes, CU_MEMORYTYPE_HOST));
  });
  SCRIPT(driver, cuMemGetInfo, [this](std::size_t* available, std::size_t* total) {
    *available = free_bytes;
    *total = 1ULL << 36U;
  });
  SCRIPT(driver, cuMemsetD8Async, [](CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream) {
    std::memset(reinterpret_cast<void*>(to), value, bytes);
  });
  SCRIPT(driver, cuMemcpyAsync, [](CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream) {
    std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), bytes);
  });
  SCRIPT(driver, cuPointerGetAttributes,
         [this](unsigned, CUpointer_attribute*, void** values, CUdeviceptr address) {
           if (!memory_.contains(address)) return;
           *static_cast<unsigned*>(values[0]) = memory_[address].type;
           *static_cast<std::uint64_t*>(values[2]) = address;
         });
}

void Gpu::note_write(const unsigned* address) {
  unsigned where = coalesce::table::wrote_elsewhere;
  for (unsigned i = 0; i < table_->plan.saved_count; ++i) {
    if (reinterpret_cast<std::uint64_t>(address) - table_->plan.saved[i].base < table_->plan.saved[i].bytes)
      where = 1U << i;
  }
  table_->counts.status.written |= where;
}

CUresult Gpu::run(Kernel& kernel, unsigned* data) {
  if (fault_ != CUDA_SUCCESS) return fault_;
  if (kernel.refusal != CUDA_SUCCESS || &kernel == &delay_ || is_capturing) return kernel.refusal;
  table_ = nullptr;
  const Sanitizer_LaunchData launch{};
  if (to_sanitizer_) to_sanitizer_(SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN, &launch);
  if (on_kernel) on_kernel(kernel);
  ++(is_patched ? kernel.patched_runs : kernel.native_runs);
  clock_ += kernel.seconds * (is_patched ? 100 : 1);
  is_waiting_ = is_waiting_ || kernel.waits_for_host;
  fault_ = kernel.fault;
  *data = *data * 3 + kernel.tag;
  if (kernel.also_increments != nullptr) ++*kernel.also_increments;
  if (is_patched && table_ == nullptr) fault_ = CUDA_ERROR_MISALIGNED_ADDRESS;
  if (!is_patched || reinterpret_cast<std::uint64_t>(table_) <= coalesce::table::no_table)
    return CUDA_SUCCESS;
  note_write(data);
  if (kernel.also_increments != nullptr) note_write(kernel.also_increments);
  constexpr unsigned sketch_bytes = 2 * coalesce::table::sketch_registers * 32;
  std::ranges::fill(table_->counts.sketches[coalesce::table::read_sectors],
                    std::bit_width(kernel.read_bytes / sketch_bytes));
  table_->counts.status.slots_used = 1;
  table_->counts.slots[0] = {.totals = {{1, 8, 4, 128}}, .key = function_start + 0x40, .kind = 1, .width = 4};
  return CUDA_SUCCESS;
}

void Gpu::script_launches() {
  const auto event_of = [](CUevent handle) { return reinterpret_cast<Event*>(handle); };
  const auto progress = [this](bool is_behind_a_wait) {
    return is_behind_a_wait && is_waiting_ ? CUDA_ERROR_NOT_READY : fault_;
  };
  SCRIPT(driver, cuEventCreate,
         [this](CUevent* event, unsigned) { *event = reinterpret_cast<CUevent>(&events_.emplace_back()); });
  SCRIPT(driver, cuEventRecord,
         [=, this](CUevent event, CUstream) { *event_of(event) = {clock_, is_waiting_}; });
  SCRIPT(driver, cuCtxRecordEvent,
         [=, this](CUcontext, CUevent event) { *event_of(event) = {clock_, is_waiting_}; });
  SCRIPT(driver, cuEventQuery, [=](CUevent event) { return progress(event_of(event)->is_behind_a_wait); });
  SCRIPT(driver, event_milliseconds, [=](float* milliseconds, CUevent start, CUevent stop) {
    *milliseconds = static_cast<float>(1e3 * (event_of(stop)->time - event_of(start)->time) + 3e-3);
  });
  SCRIPT(driver, cuStreamCreate, [](CUstream* stream, unsigned) { *stream = side_stream(); });
  SCRIPT(driver, cuStreamQuery, [=](CUstream stream) { return progress(stream != side_stream()); });
  SCRIPT(driver, cuStreamIsCapturing, [this](CUstream, CUstreamCaptureStatus* status) {
    *status = is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  });
  SCRIPT(driver, cuModuleGetFunction, [this](CUfunction* function, CUmodule, const char* wanted) {
    *function = (wanted == digest_.name ? digest_ : delay_).handle();
  });
  SCRIPT(driver, cuKernelGetFunction,
         [](CUfunction* function, CUkernel kernel) { *function = reinterpret_cast<CUfunction>(kernel); });
  SCRIPT(driver, cuFuncGetName,
         [](const char** text, CUfunction handle) { *text = kernel_of(handle).name.c_str(); });
  SCRIPT(driver, cuFuncGetAttribute, [](int* value, CUfunction_attribute which, CUfunction handle) {
    *value = which == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES ? kernel_of(handle).local_bytes : 0;
  });
  SCRIPT(driver, cuFuncGetParamInfo, [](CUfunction, std::size_t index, std::size_t*, std::size_t* size) {
    *size = sizeof(void*);
    return index == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  });
  SCRIPT(
      driver, cuLaunchKernelEx,
      [this](const CUlaunchConfig* config, CUfunction handle, void** arguments, void**) {
        return call(COALESCE_CALL(cuLaunchKernelEx), cuLaunchKernelEx_params{config, handle, arguments}, [&] {
          return handle == digest_.handle() ? add_digest(arguments)
                                            : run(kernel_of(handle), *static_cast<unsigned**>(arguments[0]));
        });
      });
}

Graph& Gpu::copy_of(const Graph& graph) {
  Graph& copy = graphs_.emplace_back();
  for (const Node& node : graph) copy.push_back({node.kernel, node.data, &node});
  return copy;
}

void Gpu::script_graphs() {
  SCRIPT(driver, cuGraphCreate,
         [this](CUgraph* graph, unsigned) { *graph = reinterpret_cast<CUgraph>(&copy_of({})); });
  SCRIPT(driver, cuGraphClone, [this](CUgraph* copy, CUgraph graph) {
    *copy = reinterpret_cast<CUgraph>(&copy_of(graph_of(graph)));
  });
  SCRIPT(driver, cuGraphInstantiateWithFlags, [this](CUgraphExec* executable, CUgraph graph, auto) {
    *executable = reinterpret_cast<CUgraphExec>(&copy_of(graph_of(graph)));
  });
  SCRIPT(driver, cuGraphGetNodes, [](CUgraph graph, CUgraphNode* nodes, std::size_t* count) {
    *count = graph_of(graph).size();
    // In reverse, since only the edges say what comes first.
    if (nodes != nullptr) std::transform(graph_of(graph).rbegin(), graph_of(graph).rend(), nodes, handle_of);
  });
  SCRIPT(driver, cuGraphGetEdges_v2,
         [](CUgraph handle, CUgraphNode* from, CUgraphNode* to, auto, std::size_t* count) {
           Graph& graph = graph_of(handle);
           *count = graph.size() - 1;
           if (from == nullptr) return;
           std::transform(graph.begin(), std::prev(graph.end()), from, handle_of);
           std::transform(std::next(graph.begin()), graph.end(), to, handle_of);
         });
  SCRIPT(driver, cuGraphNodeGetType, [](CUgraphNode node, CUgraphNodeType* type) {
    *type = node_of(node).kernel != nullptr ? CU_GRAPH_NODE_TYPE_KERNEL : CU_GRAPH_NODE_TYPE_MEMCPY;
  });
  SCRIPT(driver, cuGraphNodeFindInClone, [](CUgraphNode* twin, CUgraphNode node, CUgraph copy) {
    *twin = handle_of(*std::ranges::find(graph_of(copy), &node_of(node), &Node::original));
  });
  SCRIPT(driver, cuGraphDestroyNode, [this](CUgraphNode handle) {
    for (Graph& graph : graphs_) graph.remove_if([&](Node& node) { return handle_of(node) == handle; });
  });
  SCRIPT(driver, cuGraphKernelNodeGetParams, [](CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS* parameters) {
    Node& node = node_of(handle);
    node.argument = static_cast<void*>(&node.data);
    *parameters = {node.kernel->handle(), 64, 1, 1, 256, 1, 1, 0, &node.argument};
  });
  SCRIPT(driver, cuGraphLaunch, [this](CUgraphExec graph, CUstream) { return launch(graph); });
}

void Gpu::script_sanitizer() {
#define SUCCEEDS(name) SCRIPT(sanitizer, name, [](auto...) {});
  COALESCE_SANITIZER_CALLS(SUCCEEDS)
#undef SUCCEEDS
  SCRIPT(sanitizer, sanitizerSubscribe, [this](auto, Sanitizer_CallbackFunc callback, void* engine) {
    // An engine is never destroyed, and this keeps it from counting as a leak.
    static auto* const engines = new std::vector<void*>;
    engines->push_back(engine);
    to_sanitizer_ = [=](auto... event) { callback(engine, event...); };
    on_call = [this](const coalesce::DriverCall& made) {
      Sanitizer_CallbackData data{};
      data.callbackSite = made.result != nullptr ? SANITIZER_API_EXIT : SANITIZER_API_ENTER;
      data.functionName = made.name;
      data.functionParams = made.parameters;
      data.functionReturnValue = made.result;
      data.context = made.context;
      to_sanitizer_(SANITIZER_CB_DOMAIN_DRIVER_API, made.id, &data);
    };
    on_context_ending = [this] {
      const Sanitizer_ResourceContextData data{context()};
      to_sanitizer_(SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &data);
    };
  });
  SCRIPT(sanitizer, sanitizerPatchInstructions,
         [this](auto, CUmodule, const char* callback) { patch_callbacks.emplace_back(callback); });
  SCRIPT(sanitizer, sanitizerPatchModule, [this](CUmodule) { is_patched = true; });
  SCRIPT(sanitizer, sanitizerUnpatchModule, [this](CUmodule) { is_patched = false; });
  const auto hand_over = [this](const void* table) {
    table_ = static_cast<coalesce::table::Table*>(const_cast<void*>(table));
  };
  SCRIPT(sanitizer, sanitizerSetCallbackData, [=](auto, const void* table) { hand_over(table); });
  SCRIPT(sanitizer, sanitizerSetLaunchCallbackData,
         [=](auto, auto, auto, const void* table) { hand_over(table); });
  SCRIPT(sanitizer, sanitizerGetFunctionPcAndSize,
         [](CUmodule, const char*, std::uint64_t* start, std::uint64_t*) { *start = function_start; });
}

CUresult Gpu::raise(std::uint32_t id, const void* parameters, const std::function<CUresult()>& work) {
  on_call({id, "cuScripted", parameters, nullptr, context()});
  CUresult status = work ? work() : CUDA_SUCCESS;
  on_call({id, "cuScripted", parameters, &status, context()});
  return status;
}

unsigned* Gpu::allocate(std::size_t bytes) {
  CUdeviceptr address = reserve(bytes, CU_MEMORYTYPE_DEVICE);
  call(COALESCE_CALL(cuMemAlloc_v2), cuMemAlloc_v2_params{&address, bytes});
  return reinterpret_cast<unsigned*>(address);
}

unsigned* Gpu::allocate_pinned() {
  call(COALESCE_CALL(cuMemHostAlloc), cuMemHostAlloc_params{});
  return reinterpret_cast<unsigned*>(reserve(sizeof(unsigned), CU_MEMORYTYPE_HOST));
}

CUresult Gpu::launch(Kernel& kernel, unsigned* data, unsigned blocks) {
  void* argument = static_cast<void*>(&data);
  return call(COALESCE_CALL(cuLaunchKernel),
              cuLaunchKernel_params{kernel.handle(), blocks, 1, 1, 256, 1, 1, 0, nullptr, &argument},
              [&] { return run(kernel, data); });
}

CUresult Gpu::synchronize() {
  return call(COALESCE_CALL(cuCtxSynchronize), 0, [this] { return fault_; });
}

CUgraphExec Gpu::instantiate(const Graph& graph) {
  auto* executable = reinterpret_cast<CUgraphExec>(&copy_of(graph));
  call(
      COALESCE_CALL(cuGraphInstantiateWithFlags),
      cuGraphInstantiateWithFlags_params{&executable, reinterpret_cast<CUgraph>(const_cast<Graph*>(&graph))});
  return executable;
}

CUresult Gpu::launch(CUgraphExec graph) {
  cuGraphLaunch_params parameters{graph};
  return call(COALESCE_CALL(cuGraphLaunch), parameters, [&] {
    CUgraphExec chosen = honours_changed_arguments ? parameters.hGraph : graph;
    if (chosen == nullptr) return CUDA_ERROR_INVALID_VALUE;
    for (const Node& node : graph_of(chosen)) {
      if (node.kernel == nullptr) {
        *node.data += 100;
      } else if (const CUresult status = run(*node.kernel, node.data); status != CUDA_SUCCESS) {
        return status;
      }
    }
    return CUDA_SUCCESS;
  });
}

void Gpu::load_module(std::string_view cubin) {
  Sanitizer_ResourceModuleData data{};
  data.pCubin = cubin.data();
  data.cubinSize = cubin.size();
  to_sanitizer_(SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_MODULE_LOADED, &data);
}

void Gpu::answer() { is_waiting_ = false; }

void Gpu::end_context() {
  call(COALESCE_CALL(cuCtxDestroy_v2), 0, [this] {
    on_context_ending();
    return CUDA_SUCCESS;
  });
}

}  // namespace scripted
