#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "collect/addresses/native_meter.hpp"
#include "collect/addresses/scout.hpp"
#include "collect/tracking/engines.hpp"

namespace coalesce {

// Sends scouts ahead of a launch for its addresses, and then takes the time and the counts of the launch
// itself.
class AddressSampler final : public Sampler {
 public:
  AddressSampler(Collection& collection, const ScoutImages& images);

  void module_loaded(CUmodule module, std::string_view image);
  void module_unloading(CUmodule module);

  const char* why_unsafe(const SampledLaunch& sample) override;
  void prepare(const SampledLaunch& sample) override;
  Outlook begin(const SampledLaunch& sample) override;
  CUresult hold(const SampledLaunch& sample, const CountedLaunch& launch, CUresult launch_status) override;
  SampleResult end(const SampledLaunch& sample, bool has_run) override;
  double seconds_of_set_up() const override { return meter_.seconds_waited(); }
  bool is_in_the_way(CUcontext context, std::uint64_t bytes) override;
  bool has_yet_to_settle(CUcontext context) override;
  void settle(CUcontext context) override;
  void give_way(CUcontext context) override;
  void context_ending(CUcontext context) override;

 private:
  // What a shape's last scout says about its launches.
  struct Expectation {
    double patience_seconds = 0;  // for which the program's thread may be held
    double most_written_bytes = 0;
    std::uint64_t footprint_bytes = 0;
    bool is_worth_counting = false;
    bool is_counted_later = false;        // and not worth a wait for the counters to start
    std::vector<std::uint64_t> finished;  // as in ScoutFindings
    std::optional<double> first_seconds;
  };

  ScoutBrief brief_for(const SampledLaunch& sample, std::uint64_t blocks_per_unit) const;
  Outlook scout(const SampledLaunch& sample);
  std::string cubin_file();

  Collection& shared_;
  ScoutImages images_;
  NativeMeter meter_;
  std::mutex mutex_;
  std::map<CUcontext, ScoutRoom> rooms_;
  std::map<CUmodule, std::shared_ptr<ProgramModule>> modules_;
  std::map<std::uint32_t, Expectation> expectations_;  // by shape

  // Of the sample in progress.
  ScoutRoom* room_ = nullptr;
  CUmodule handle_ = nullptr;
  std::shared_ptr<ProgramModule> module_;
  KernelCode code_;
  std::unique_ptr<table::Table> table_;
  bool is_still_running_ = false;
};

}  // namespace coalesce
