#pragma once

#include <sanitizer.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "collect/addresses/access_table.hpp"
#include "collect/tracking/sampler.hpp"
#include "recording/journal.hpp"
#include "recording/session.hpp"

namespace coalesce {

// Patches a kernel's module for one launch, and reads the table that the patch filled.
class AddressSampler final : public Sampler {
 public:
  AddressSampler(const SessionSettings& settings, JournalWriter& journal, StreamActivity& activity);

  void module_loaded(CUmodule module, std::string_view image);
  void module_unloading(CUmodule module);

  // From inside the launch, where any call but the one that this makes can hang.
  void launch_begins(const Sanitizer_LaunchData& launch);

  void prepare(const SampledLaunch& sample) override;
  void begin(const SampledLaunch& sample) override;
  bool end(const SampledLaunch& sample, bool completed) override;
  void context_ending(CUcontext context) override;

 private:
  struct Context {
    CUdeviceptr table = 0;
    CUstream stream = nullptr;
  };

  struct Module {
    std::string image;  // until it is first needed; kept only if it has a line table
    std::string file;
  };

  Context context_of(const SampledLaunch& sample);
  void copy_back(const Context& context);
  void save(const SampledLaunch& sample, std::uint64_t function_start);

  const SessionSettings& settings_;
  JournalWriter& journal_;
  std::mutex mutex_;
  std::map<CUcontext, Context> contexts_;
  std::map<CUmodule, Module> modules_;
  std::unique_ptr<table::Table> table_;
  CUmodule patched_ = nullptr;
  std::atomic<CUdeviceptr> table_for_launch_ = 0;
  std::atomic<SanitizerResult> table_handed_over_ = SANITIZER_SUCCESS;
};

}  // namespace coalesce
