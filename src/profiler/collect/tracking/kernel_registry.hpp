#pragma once

#include <cuda.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "binary/code_traits.hpp"
#include "collect/driver/kernel_call.hpp"
#include "collect/policy/argument_kinds.hpp"
#include "collect/policy/loaded_code.hpp"
#include "collect/policy/queued_work.hpp"
#include "collect/policy/sampling_policy.hpp"
#include "recording/journal.hpp"
#include "recording/kernel_filter.hpp"

namespace coalesce {

// A kernel's launches with one grid and block, by their arguments.
struct ShapeFamily {
  FamilyHistory history;
  ArgumentKinds arguments;
  std::unordered_map<std::uint32_t, ScalarsHistory> scalars;
  std::unordered_map<std::uint64_t, ShapeHistory> shapes;
  std::optional<std::uint32_t> first_shape;
};

// One piece of machine code, under however many handles.
struct KernelEntry {
  std::string symbol;
  std::uint32_t digest = 0;
  std::vector<ParameterPlace> parameters;
  std::uint32_t id = 0;      // in the journal
  bool is_excluded = false;  // by either of the user's filters
  bool is_from_library = false;
  bool is_from_cub = false;

  // The registry's lock guards the rest.
  const std::optional<CodeTraits>* code = nullptr;  // none until its module has been seen
  bool waits = false;
  KernelHistory history;
  std::unordered_map<std::uint64_t, ShapeFamily> families;
  std::set<std::string> reasons_given;
};

// The memory of a kernel's module that no call of the host allocates.
struct ModuleMemory {
  std::vector<std::string> variables;
  bool has_heap = false;
};

// A launch that has been counted, and what was then thought best for it.
struct CountedLaunch {
  KernelEntry* kernel = nullptr;
  ShapeHistory* shape = nullptr;
  std::uint64_t ordinal = 0;
  std::uint64_t ordinal_in_shape = 0;
  Plan plan = Plan::leave;
  bool is_check = false;  // the planned sample is of a launch that is probably like an earlier one
};

// Every kernel that this process has launched, and when each is to be timed or sampled. Safe across threads.
class KernelRegistry {
 public:
  KernelRegistry(const SessionSettings& settings, JournalWriter& journal);

  // Null if the handle is not a kernel's. Entries live as long as the registry. The first time, this loads
  // the kernel's code, which `known` never does.
  KernelEntry* find(CUfunction handle);
  KernelEntry* known(CUfunction handle);

  // After an unload, the driver may give the same handle to another kernel.
  void forget_handles();

  void add_image(CUmodule module, const Cubin& cubin);
  void add_code(const ModuleTraits& module);
  CodeTraits code_of(const KernelEntry& kernel);
  ModuleMemory memory_of(const KernelEntry& kernel);

  void set_profiling(bool on);

  // None outside the window.
  std::optional<CountedLaunch> count_launch(KernelEntry& kernel, const KernelCall& call);
  void uncount_launch(const CountedLaunch& launch, const KernelCall& call);

  // Asks again, since another launch may have been sampled meanwhile.
  Plan plan_for(CountedLaunch& launch);

  std::uint64_t timing_begins(const CountedLaunch& launch);
  void timed(const CountedLaunch& launch, double seconds, std::uint64_t stands_for);
  // This files the result's time too.
  void sampled(const CountedLaunch& launch, const SampleResult& result, double cost);

  double longest_seconds_like(const CountedLaunch& launch);

  enum class Retry { next_launch, once_timed, later, never };
  void not_sampled(const CountedLaunch& launch, const std::string& reason, Retry retry);

  // From now on it is neither timed nor sampled.
  void found_waiting(KernelEntry& kernel, const std::string& reason);
  bool is_waiting(const KernelEntry& kernel);

  // How long a thread may be held for what a context has queued.
  double patience_with(CUcontext context);
  void queued(CUcontext context, Waiting waiting);
  void queued(CUcontext context, const KernelEntry& kernel, const KernelCall& call);
  void became_idle(CUcontext context);

 private:
  void introduce(KernelEntry& kernel);
  ShapeHistory& shape_of(KernelEntry& kernel, const KernelCall& call);
  void give_reason(KernelEntry& kernel, const std::string& reason);

  JournalWriter& journal_;
  std::optional<KernelFilter> selected_;
  std::optional<KernelFilter> excluded_;
  std::recursive_mutex mutex_;
  SamplingPolicy policy_;
  LoadedCode loaded_;
  std::map<std::pair<std::uint32_t, std::string>, KernelEntry> by_code_;
  std::vector<std::uint32_t> argument_words_;  // of the launch that is being counted
  std::unordered_map<CUfunction, KernelEntry*> by_handle_;
  std::unordered_map<std::string, std::optional<CodeTraits>> code_;
  std::unordered_map<std::string, std::shared_ptr<const ModuleMemory>>
      module_memory_;  // by a kernel's symbol
  std::unordered_map<CUcontext, QueuedWork> queued_;
  bool samples_waiting_kernels_;
  std::string selected_pattern_;
  bool said_some_are_left_out_ = false;
};

}  // namespace coalesce
