#pragma once

#include "analysis/gain/measurement.hpp"
#include "analysis/gain/waits.hpp"

namespace coalesce {

// What a whole launch asks of the GPU.
struct Workload {
  double blocks = 0;
  double block_threads = 0;
  double resident_blocks = 0;  // that fit on a multiprocessor
  double imbalance = 1;        // the longest block's work over the mean's

  Cost loads;
  Cost writes;  // stores and atomics
  Cost atomics;
  OtherDemand other;
  Waits waits;
  double fetched_share = 1;  // of the loads' distinct sectors: those that L1 has to fetch
  // Of the other sectors that loads ask for: those that L1 should hold, but has dropped and fetches again.
  double refetched_share = 0;
  double write_packets = 0;  // that get past L1
  double dram_bytes = 0;
  double scattered_share = 0;  // of the accesses' DRAM bytes: those in bursts that follow no regular step
  double dram_wait_share = 0;  // of the waits beyond L1
  double instructions = 0;     // of warps
  double special_instructions = 0;
  double closing_seconds = 0;  // that each warp spends on a reduction or a barrier which the fix adds

  double block_warps() const;
  double first_fetches() const { return fetched_share * loads.distinct_sectors; }
  double refetches() const { return refetched_share * (loads.sectors - first_fetches()); }
  double warps() const { return blocks * block_warps(); }
  double requests() const { return loads.requests + writes.requests; }
};

// What a fix is given, to change the workload by its own code. Its accesses and its grid are counted already.
struct WorkloadChange {
  const common::GpuTraits& gpu;
  const Workload& now;
  Workload& fixed;
  double changed_bytes = 0;  // that the accesses which it changes move
  // The same into and out of shared memory. Every warp takes them out, but only one of those alike puts them
  // in.
  double staged_bytes = 0;
};

// Changes that several kinds of fix share.
void go_through_shared_memory(const WorkloadChange& change);
void scale_with_warps(const WorkloadChange& change);

// `busy_seconds` bound what has to be estimated for want of counters.
Workload workload_now(const ReplayedLaunch& launch, const Measurement& measured, double busy_seconds);

Workload workload_when_fixed(const ReplayedLaunch& launch, const Measurement& measured, const Workload& now);

}  // namespace coalesce
