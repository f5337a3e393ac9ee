#pragma once

#include "collect/cupti/metric_config.hpp"
#include "collect/monitor/pm_samples.hpp"

namespace coalesce {

// CUPTI's PM sampling on one GPU. It needs no context, and holds the GPU's counters while it exists.
class PmSampler {
 public:
  explicit PmSampler(CUdevice device);

  bool counts_dram() { return has_dram_metric(metrics_.names()); }

  // Returns once a quiet sample has been taken.
  void start();

  // The buffer holds only a fraction of a second, so this must be called often during a long launch.
  void drain();

  // None if the buffer overflowed all the same.
  std::optional<PmSeries> stop();

 private:
  struct Disable {
    void operator()(CUpti_PmSampling_Object* sampler) const;
  };

  MetricConfig metrics_;
  std::unique_ptr<CUpti_PmSampling_Object, Disable> sampler_;
  std::vector<std::uint8_t> counter_data_;
  std::optional<PmSeries> series_;
};

}  // namespace coalesce
