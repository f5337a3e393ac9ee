#pragma once

#include "collect/addresses/sanitizer.hpp"
#include "collect/addresses/scout_plan.hpp"
#include "collect/addresses/writable_memory.hpp"
#include "collect/monitor/monitor_client.hpp"

namespace coalesce {

// Launches an instrumented kernel with some of its blocks, puts back what they wrote, and reads their counts.
class Scout {
 public:
  // `table` is room on the host for a copy of the GPU's.
  Scout(const SampledLaunch& sample, const KernelCode& facts, ScoutCode& code, WritableMemory& writable,
        ScoutRoom& room, table::Table& table, const MonitorClient& monitor);

  std::uint64_t blocks_per_unit() const { return cluster_.volume(); }

  ScoutFindings run(const ScoutPass& pass);

 private:
  void give_orders(const ScoutPass& pass);
  void run_part(const ScoutPass& pass, std::uint64_t part);
  bool has_begun() const;
  bool outlasts_deadline(const ScoutPass& pass) const;
  void copy(std::size_t offset, std::size_t size, bool to_gpu);
  void clear(std::size_t offset, std::size_t size) const;

  const SampledLaunch& sample_;
  const KernelCode& facts_;
  ScoutCode& code_;
  WritableMemory& writable_;
  ScoutRoom& room_;
  table::Table& table_;
  const MonitorClient& monitor_;
  Dim3 cluster_;
  std::vector<CUlaunchAttribute> attributes_;
};

}  // namespace coalesce
