#pragma once

#include <atomic>
#include <string_view>

#include "collect/driver/driver_calls.hpp"
#include "collect/tracking/graph_stepper.hpp"

namespace coalesce {

// Watches the program's driver calls on behalf of an engine. No exception leaves it.
class Tracker {
 public:
  Tracker(Collection& collection, Sampler& sampler);

  void on_call(const DriverCall& call) noexcept;
  static void on_runtime_look_up(bool is_entering) noexcept;
  void on_module_loaded(std::string_view image, CUmodule handle = nullptr) noexcept;
  void on_context_ending(CUcontext context) noexcept;
  void on_process_ending() noexcept;

 private:
  void entering(const DriverCall& call);
  void leaving(const DriverCall& call);
  void watch_results(const DriverCall& call);
  void launching(const KernelCall& call, CUcontext context);
  void launching_graph(const GraphLaunch& launch, CUcontext context);
  void launch_returned(const DriverCall& call);
  void launch_failed(const DriverCall& call);
  void observe_success(const DriverCall& call);
  void observe_failure(const DriverCall& call);
  void observe_memory(const DriverCall& call);
  void make_room(CUcontext context, std::optional<std::uint64_t> bytes);
  bool close_gate();
  void pass_gate();
  void leave_gate();
  bool is_capturing(CUstream stream) const;

  Collection& shared_;
  Sampler& sampler_;
  SampleRunner runner_;
  GraphRegistry graphs_;
  GraphStepper stepper_;
  std::once_flag watches_exit_;
  std::atomic<bool> said_memory_ran_out_ = false;
  std::atomic<bool> said_call_is_unknown_ = false;
  std::atomic<bool> said_profiler_is_blind_ = false;
};

}  // namespace coalesce
