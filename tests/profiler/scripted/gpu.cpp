#include "profiler/scripted/gpu.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace scripted {
namespace {

using coalesce::driver;
using coalesce::sanitizer;

// The collector's own.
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
  SCRIPT(driver, cuDeviceGetAttribute, [this](int* value, CUdevice_attribute which, CUdevice) {
    if (which == CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) return void(*value = has_watchdog ? 1 : 0);
    if (which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) return void(*value = 132);
    if (which == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) return void(*value = 2048);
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
  SCRIPT(driver, cuCtxGetFlags, [this](unsigned* flags) { *flags = context_flags; });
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

CUresult Gpu::run(Kernel& kernel, unsigned* data, unsigned blocks) {
  if (fault_ != CUDA_SUCCESS) return fault_;
  if (kernel.refusal != CUDA_SUCCESS || &kernel == &delay_ || is_capturing) return kernel.refusal;
  if (on_kernel) on_kernel(kernel);
  ++(is_patched ? kernel.patched_runs : kernel.native_runs);
  clock += kernel.seconds * (is_patched ? 100 : 1);
  fault_ = is_patched && table_ == nullptr ? CUDA_ERROR_MISALIGNED_ADDRESS : kernel.fault;
  if (is_patched) {
    if (table_ != nullptr) run_scout(kernel, data, blocks);
    table_ = nullptr;
    return CUDA_SUCCESS;
  }
  is_waiting_ = is_waiting_ || kernel.waits_for_host;
  *data = *data * 3 + kernel.tag;
  if (kernel.also_increments != nullptr) ++*kernel.also_increments;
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
         [=, this](CUevent event, CUstream) { *event_of(event) = {clock, is_waiting_}; });
  SCRIPT(driver, cuCtxRecordEvent,
         [=, this](CUcontext, CUevent event) { *event_of(event) = {clock, is_waiting_}; });
  SCRIPT(driver, cuEventQuery, [=](CUevent event) { return progress(event_of(event)->is_behind_a_wait); });
  SCRIPT(driver, event_milliseconds, [=](float* milliseconds, CUevent start, CUevent stop) {
    *milliseconds = static_cast<float>(1e3 * (event_of(stop)->time - event_of(start)->time) + 3e-3);
  });
  SCRIPT(driver, cuStreamCreate, [](CUstream* stream, unsigned) { *stream = side_stream(); });
  SCRIPT(driver, cuStreamQuery, [=, this](CUstream stream) {
    return is_scout_running_ ? CUDA_ERROR_NOT_READY : progress(stream != side_stream());
  });
  SCRIPT(driver, cuStreamIsCapturing, [this](CUstream, CUstreamCaptureStatus* status) {
    *status = is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  });
  SCRIPT(driver, cuModuleGetFunction, [this](CUfunction* function, CUmodule, const char* wanted) {
    *function = (wanted == digest_.name ? digest_ : wanted == undo_.name ? undo_ : delay_).handle();
  });
  SCRIPT(driver, cuFuncGetModule,
         [](CUmodule* module, CUfunction handle) { *module = kernel_of(handle).module(); });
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
          if (handle == undo_.handle()) return undo(arguments);
          return handle == digest_.handle()
                     ? add_digest(arguments)
                     : run(kernel_of(handle), *static_cast<unsigned**>(arguments[0]), config->gridDimX);
        });
      });
}

Graph& Gpu::copy_of(const Graph& graph) {
  Graph& copy = graphs_.emplace_back();
  for (const Node& node : graph)
    copy.push_back({node.kernel, node.data, &node, nullptr, node.is_host_function});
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
    *type = node_of(node).kernel != nullptr  ? CU_GRAPH_NODE_TYPE_KERNEL
            : node_of(node).is_host_function ? CU_GRAPH_NODE_TYPE_HOST
                                             : CU_GRAPH_NODE_TYPE_MEMCPY;
  });
  SCRIPT(driver, cuGraphNodeFindInClone, [](CUgraphNode* twin, CUgraphNode node, CUgraph copy) {
    *twin = handle_of(*std::ranges::find(graph_of(copy), &node_of(node), &Node::original));
  });
  SCRIPT(driver, cuGraphMemcpyNodeGetParams,
         [](CUgraphNode node, CUDA_MEMCPY3D* copy) { copy->dstHost = node_of(node).data; });
  SCRIPT(driver, cuGraphHostNodeGetParams,
         [](CUgraphNode node, CUDA_HOST_NODE_PARAMS* host) { host->userData = node_of(node).data; });
  SCRIPT(driver, cuGraphAddNode_v2,
         [](CUgraphNode* made, CUgraph graph, auto, auto, auto, CUgraphNodeParams* given) {
           Node& node = graph_of(graph).emplace_back();
           *made = handle_of(node);
           node.is_host_function = given->type == CU_GRAPH_NODE_TYPE_HOST;
           if (given->type == CU_GRAPH_NODE_TYPE_KERNEL) {
             node = {&kernel_of(given->kernel.func), *static_cast<unsigned**>(given->kernel.kernelParams[0])};
           } else {
             node.data = static_cast<unsigned*>(node.is_host_function ? given->host.userData
                                                                      : given->memcpy.copyParams.dstHost);
           }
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
  SCRIPT(sanitizer, sanitizerPatchModule, [this](CUmodule) { is_patched = true; });
  SCRIPT(sanitizer, sanitizerUnpatchModule, [this](CUmodule) { is_patched = false; });
  SCRIPT(sanitizer, sanitizerSetCallbackData, [this](auto, const void* table) {
    table_ = static_cast<coalesce::table::Table*>(const_cast<void*>(table));
  });
  SCRIPT(sanitizer, sanitizerGetFunctionPcAndSize,
         [this](CUmodule, const char*, std::uint64_t* start, std::uint64_t* bytes) {
           *start = function_start;
           *bytes = std::span(code).size_bytes();
         });
  SCRIPT(sanitizer, sanitizerMemcpyDeviceToHost,
         [this](void* to, void*, std::size_t bytes, auto) { std::memcpy(to, code.data(), bytes); });
  SCRIPT(sanitizer, sanitizerMemcpyHostToDeviceAsync,
         [this](void*, void* from, std::size_t bytes, auto) { std::memcpy(code.data(), from, bytes); });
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
  auto* address = reinterpret_cast<void*>(reserve(sizeof(unsigned), CU_MEMORYTYPE_HOST));
  call(COALESCE_CALL(cuMemHostAlloc), cuMemHostAlloc_params{&address, sizeof(unsigned)});
  return static_cast<unsigned*>(address);
}

CUresult Gpu::launch(Kernel& kernel, unsigned* data, unsigned blocks) {
  void* argument = static_cast<void*>(&data);
  return call(COALESCE_CALL(cuLaunchKernel),
              cuLaunchKernel_params{kernel.handle(), blocks, 1, 1, 256, 1, 1, 0, nullptr, &argument},
              [&] { return run(kernel, data, blocks); });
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
        is_waiting_ = is_waiting_ || node.is_host_function;
      } else if (const CUresult status = run(*node.kernel, node.data); status != CUDA_SUCCESS) {
        return status;
      }
    }
    return CUDA_SUCCESS;
  });
}

void Gpu::load_module(std::string_view cubin, CUmodule module) {
  if (!to_sanitizer_) return;
  Sanitizer_ResourceModuleData data{};
  data.module = module;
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
