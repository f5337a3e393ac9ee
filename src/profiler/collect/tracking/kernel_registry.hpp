#pragma once

#include <cuda.h>

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "binary/wait_loops.hpp"
#include "collect/policy/sampling_policy.hpp"
#include "collect/tracking/kernel_call.hpp"
#include "recording/journal.hpp"
#include "recording/kernel_filter.hpp"

namespace coalesce {

struct CodeTraits {
  WaitScope wait_loop = WaitScope::none;
  bool debug_build = false;
};

struct KernelEntry {
  std::string symbol;
  std::string name;
  std::optional<std::uint32_t> id;  // in the journal; none if -k leaves the kernel out
  bool is_excluded = false;
  SampleHistory history;
  std::set<std::string> reasons_given;
};

// Every kernel that this process has launched, and when each is to be sampled. Safe across threads.
class KernelRegistry {
 public:
  KernelRegistry(const SessionSettings& settings, JournalWriter& journal);

  // Null if the handle is not a kernel's. Entries live as long as the registry.
  KernelEntry* find(CUfunction handle);

  // After an unload, the driver may give the same handle to another kernel.
  void forget_handles();

  void scan_module(std::string_view image);
  CodeTraits traits_of(const KernelEntry& kernel);

  void set_profiling(bool on);

  // Counts a launch. Returns its ordinal if it is due to be sampled.
  std::optional<std::uint64_t> count_launch(KernelEntry& kernel, const KernelCall& call);
  void uncount_launch(KernelEntry& kernel, const KernelCall& call);

  // Asks again, since another thread may have sampled the kernel meanwhile.
  bool is_due(const KernelEntry& kernel, std::uint64_t ordinal, const KernelCall& call);

  void sampled(KernelEntry& kernel, std::uint64_t ordinal, const KernelCall& call, double cost,
               bool wants_follow_up);

  enum class Retry { next_launch, later, never };
  void not_sampled(KernelEntry& kernel, std::uint64_t ordinal, const std::string& reason, Retry retry);

 private:
  void introduce(KernelEntry& kernel);

  JournalWriter& journal_;
  std::optional<KernelFilter> selected_;
  std::optional<KernelFilter> excluded_;
  std::mutex mutex_;
  SamplingPolicy policy_;
  std::unordered_map<std::string, KernelEntry> by_symbol_;
  std::unordered_map<CUfunction, KernelEntry*> by_handle_;
  std::unordered_map<std::string, CodeTraits> unusual_code_;
  bool said_some_are_left_out_ = false;
};

}  // namespace coalesce
