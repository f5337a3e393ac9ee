#pragma once

#include <atomic>
#include <string_view>

#include "collect/tracking/driver_calls.hpp"
#include "collect/tracking/graph_stepper.hpp"

namespace coalesce {

// Watches the program's driver calls on behalf of an engine. No exception leaves it.
class Tracker {
 public:
  Tracker(const SessionSettings& settings, JournalWriter& journal, StreamActivity& activity,
          Sampler& sampler);

  void on_call(const DriverCall& call) noexcept;
  void on_module_loaded(std::string_view image) noexcept;
  void on_context_ending(CUcontext context) noexcept;

  // Runs `work`, and turns what it throws into a note.
  template <class Work>
  void guarded(Work&& work) noexcept {
    try {
      work();
    } catch (const std::exception& error) {
      note_error(error.what());
    }
  }

 private:
  void entering(const DriverCall& call);
  void leaving(const DriverCall& call);
  void launching(const KernelCall& call);
  void launching_graph(const GraphLaunch& launch);
  void launch_failed(const DriverCall& call);
  void observe_success(const DriverCall& call);
  void observe_failure(const DriverCall& call);
  bool close_gate(KernelEntry& kernel, std::uint64_t ordinal);
  bool is_capturing(CUstream stream) const;
  void note_error(const char* what) noexcept;

  const SessionSettings& settings_;
  JournalWriter& journal_;

  Sampler& sampler_;
  StreamActivity& activity_;
  KernelRegistry kernels_;
  FailureWatch failures_;
  SampleRunner runner_;
  GraphRegistry graphs_;
  GraphStepper stepper_;
  std::atomic<int> errors_noted_ = 0;
};

}  // namespace coalesce
