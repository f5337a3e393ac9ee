#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "binary/callees.hpp"
#include "collect/addresses/native_meter.hpp"
#include "collect/addresses/register_saves.hpp"
#include "collect/addresses/sanitizer.hpp"
#include "collect/addresses/snapshot.hpp"

namespace coalesce {

// Patches a kernel's module for one launch, and reads the table that the patch filled. Where nobody could
// notice, it then undoes the launch and makes it again natively, for its time and counts.
class AddressSampler final : public Sampler {
 public:
  AddressSampler(Collection& collection, const void* patch_image);

  void subscribed(Sanitizer_SubscriberHandle subscriber) { subscriber_ = subscriber; }
  void module_loaded(CUmodule module, std::string_view image);
  void module_unloading(CUmodule module);

  // From inside the launch, where any call but those that this makes can hang.
  void launch_begins(const Sanitizer_LaunchData& launch);

  const char* why_unsafe(const SampledLaunch& /*sample*/) override { return nullptr; }
  void prepare(const SampledLaunch& sample) override;
  void begin(const SampledLaunch& sample) override;
  CUresult hold(const SampledLaunch& sample) override;
  SampleResult end(const SampledLaunch& sample, Ending ending, CUresult& launch_status) override;
  void context_ending(CUcontext context) override;

 private:
  struct Context {
    CUdeviceptr table = 0;  // followed by the snapshot's kept room
    CUstream stream = nullptr;
    table::Counts* pinned_counts = nullptr;  // to read while a kernel runs
  };

  struct Module {
    std::string image;  // until it is first needed; kept only if it has a line table
    std::string file;
    RegisterSaves saves;
    std::vector<Callee> callees;
  };

  // What a shape's last patched launch says about its next.
  struct Expectation {
    double patched_seconds = 0;
    bool is_worth_counting = false;
    std::optional<double> repeat_seconds;
  };

  SampleResult end_follow_up(const SampledLaunch& sample);
  void patch(const SampledLaunch& sample);
  void give_launches(CUdeviceptr table);
  CUresult watch(const SampledLaunch& sample);
  AccessProfile read_profile(const SampledLaunch& sample, std::uint64_t function_start);
  std::optional<NativeLaunch> repeat(const SampledLaunch& sample, const AccessProfile& profile,
                                     CUresult& launch_status);
  std::vector<Instruction> register_saves_of(const SampledLaunch& sample);
  void add_callees(AccessProfile& profile, const std::string& symbol);
  std::string cubin_file();

  Collection& shared_;
  const void* patch_image_;
  Sanitizer_SubscriberHandle subscriber_ = nullptr;
  NativeMeter meter_;
  std::mutex mutex_;
  std::map<CUcontext, Context> contexts_;
  std::map<CUmodule, Module> modules_;
  std::map<std::uint32_t, Expectation> expectations_;  // by shape

  // Of the sample in progress.
  Context context_;
  CUcontext owner_ = nullptr;
  std::unique_ptr<table::Table> table_;
  std::optional<Snapshot> snapshot_;
  BySpace<bool> observed_{};
  std::vector<Instruction> uncounted_saves_;
  CUmodule patched_ = nullptr;
  double launched_at_ = 0;
  double patched_seconds_ = 0;
  std::atomic<CUdeviceptr> table_for_launch_ = 0;
  std::atomic<SanitizerResult> table_handed_over_ = SANITIZER_SUCCESS;
};

}  // namespace coalesce
