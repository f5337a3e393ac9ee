#pragma once

#include <cupti.h>

#include <functional>
#include <list>
#include <map>

#include "collect/addresses/access_table.hpp"
#include "collect/addresses/sanitizer.hpp"
#include "collect/driver/driver.hpp"
#include "collect/driver/driver_calls.hpp"
#include "profiler/scripted/machine_code.hpp"
#include "profiler/scripted/script.hpp"

// A GPU that lives in host memory, behind the collectors' tables of the driver and the Sanitizer API.
namespace scripted {

// It takes one pointer, and sets what that points to to three times itself plus `tag`.
struct Kernel {
  std::string name;
  unsigned tag = 1;
  double seconds = 1e-4;
  unsigned* also_increments = nullptr;
  bool waits_for_host = false;  // until Gpu::answer
  CUresult refusal = CUDA_SUCCESS;
  CUresult fault = CUDA_SUCCESS;
  int local_bytes = 0;
  unsigned read_bytes = 0;  // roughly
  unsigned stores_per_warp = 1;
  unsigned log_sectors = 0;   // that a scout needs
  double scout_seconds = 0;   // for a warp to finish
  bool loops_unseen = false;  // a scout of it runs until its code is changed
  coalesce::MachineWord extra_instruction = nothing;
  coalesce::MachineWord load = polling_load;
  int native_runs = 0;
  int patched_runs = 0;

  CUmodule module() { return reinterpret_cast<CUmodule>(this); }
  CUfunction handle() { return reinterpret_cast<CUfunction>(this); }
};

// A node without a kernel stands for a copy or a host function, and adds 100.
struct Node {
  Kernel* kernel = nullptr;
  unsigned* data = nullptr;
  const Node* original = nullptr;
  void* argument = nullptr;
  bool is_host_function = false;  // which waits until Gpu::answer
};

// A chain of nodes, which serves as an executable graph too.
using Graph = std::list<Node>;

class Gpu {
 public:
  // Fills the tables, for as long as it lives.
  Gpu();

  // The program's side. Each raises the callbacks that the real call would.
  unsigned* allocate(std::size_t bytes = 256);
  unsigned* allocate_pinned();
  CUresult launch(Kernel& kernel, unsigned* data, unsigned blocks = 64);
  CUresult synchronize();
  CUgraphExec instantiate(const Graph& graph);
  CUresult launch(CUgraphExec graph);
  void load_module(std::string_view cubin, CUmodule module = nullptr);
  void answer();
  void end_context();

  template <class Parameters>
  CUresult call(std::uint32_t id, Parameters&& parameters, const std::function<CUresult()>& work = {}) {
    return raise(id, &parameters, work);
  }

  CUcontext context() { return reinterpret_cast<CUcontext>(this); }

  std::function<void(const coalesce::DriverCall&)> on_call;
  std::function<void()> on_context_ending;
  std::function<void(Kernel&)> on_kernel;
  std::string name = "Scripted GPU";
  int devices = 1;
  int driver_version = 13000;
  std::size_t free_bytes = 1ULL << 36U;
  bool is_patched = false;
  bool is_capturing = false;
  bool honours_changed_arguments = true;
  std::size_t collector_allocations = 0;
  unsigned context_flags = 0;
  bool has_watchdog = false;
  double longest_scout_seconds = 0;
  int halts = 0;
  double clock = 0;
  std::vector<coalesce::MachineWord> code{plain_load, plain_store};  // as it lies on the GPU

 private:
  static constexpr std::uint64_t function_start = 0x1000;

  struct Event {
    double time = 0;
    bool is_behind_a_wait = false;
  };

  struct Memory {
    std::vector<std::uint8_t> bytes;
    CUmemorytype type;
  };

  void script_devices();
  void script_memory();
  void script_launches();
  void script_graphs();
  void script_sanitizer();
  CUresult raise(std::uint32_t id, const void* parameters, const std::function<CUresult()>& work);
  CUresult run(Kernel& kernel, unsigned* data, unsigned blocks = 64);
  void run_scout(Kernel& kernel, unsigned* data, unsigned blocks);
  bool save(unsigned* address);
  CUresult undo(void** arguments);
  std::uint64_t reserve(std::size_t bytes, CUmemorytype type);
  Graph& copy_of(const Graph& graph);

  std::map<std::uint64_t, Memory> memory_;
  std::list<Event> events_;
  std::list<Graph> graphs_;
  Kernel delay_{"coalesce_delay", 0, 0};
  Kernel undo_{"coalesce_undo", 0, 0};
  Kernel digest_{"coalesce_digest", 0, 0};
  bool is_scout_running_ = false;
  bool is_waiting_ = false;
  CUresult fault_ = CUDA_SUCCESS;
  coalesce::table::Table* table_ = nullptr;
  std::function<void(Sanitizer_CallbackDomain, Sanitizer_CallbackId, const void*)> to_sanitizer_;
};

}  // namespace scripted
