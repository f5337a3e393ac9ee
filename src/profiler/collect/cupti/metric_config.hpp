#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "collect/cupti/cupti.hpp"

namespace coalesce {

// Metrics of one kind of chip, scheduled into passes. Building it needs no GPU.
class MetricConfig {
 public:
  // Each group is scheduled after the one before. Metrics that the chip lacks are left out.
  MetricConfig(const std::string& chip, CUpti_ProfilerType type,
               const std::vector<std::vector<const char*>>& groups);

  // With as many of `metrics`, from the front, as fit in one pass. A second pass would be a replay.
  static MetricConfig in_one_pass(const std::string& chip, CUpti_ProfilerType type,
                                  std::vector<const char*> metrics);

  std::size_t passes() const { return passes_; }
  const std::vector<std::uint8_t>& image() const { return image_; }
  std::vector<const char*>& names() { return names_; }  // CUPTI asks for a mutable array

  // Of one range or sample. What CUPTI gives as NaN is left out.
  std::map<std::string_view, double> evaluate(const std::vector<std::uint8_t>& counter_data,
                                              std::size_t index);

 private:
  struct Deinitialize {
    void operator()(CUpti_Profiler_Host_Object* host) const;
  };

  std::unique_ptr<CUpti_Profiler_Host_Object, Deinitialize> host_;
  std::vector<const char*> names_;
  std::vector<std::uint8_t> image_;
  std::size_t passes_ = 0;
};

}  // namespace coalesce
