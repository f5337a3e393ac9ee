#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recording/access_profile.hpp"
#include "recording/code_block.hpp"
#include "recording/counter_sample.hpp"
#include "recording/rank_summary.hpp"
#include "recording/types.hpp"

namespace coalesce {

struct Device {
  std::string name;
  std::uint32_t architecture = 0;  // 90 for sm_90
  std::uint32_t multiprocessors = 0;
  std::uint64_t l2_bytes = 0;
  double clock_hz = 0;
  double peak_dram_bytes_per_second = 0;

  bool operator==(const Device&) const = default;
};

// The user's function that launched a kernel, perhaps through a library such as Thrust.
struct CallSite {
  std::string function;
  std::optional<SourceLocation> source;
};

struct Kernel {
  std::string symbol;      // mangled
  std::uint32_t code = 0;  // a digest of its machine code, since kernels can share a symbol; 0 if unknown
  std::uint64_t launches = 0;
  std::uint64_t threads = 0;  // over all launches
  std::vector<CounterSample> counters;
  std::vector<AccessProfile> profiles;
  std::vector<std::string> unmeasured;  // why launches that were due were not sampled
  std::vector<TypeId> parameters;       // empty without -g
  std::optional<CallSite> call_site;
  bool debug_build = false;          // compiled with -G
  std::optional<RankSummary> ranks;  // in a merged recording, where the rest is of one rank
  std::vector<LaunchGroup> groups;   // all of its launches; empty if the engine timed none by events
  bool waits = false;             // for the host or other ranks, so its time is not work and it is left alone
  std::string launched_by;        // the library whose file made the launch call, such as "cuBLAS"
  bool has_debug_info = false;    // it was built with -g, even if its parameters' types were not found
  std::vector<CodeBlock> blocks;  // of a sampled kernel of the user's, built with -lineinfo

  bool has_samples() const { return !counters.empty() || !profiles.empty(); }
  // A kernel that was only captured into a graph, or ran outside the window, is not.
  bool is_worth_listing() const { return launches > 0 || has_samples() || !unmeasured.empty(); }
};

// A launch, module load or kernel that failed, whether or not the program noticed.
struct Failure {
  std::string call;    // the driver's entry point
  std::string error;   // CUDA_ERROR_...
  std::string kernel;  // mangled; empty if unknown
  std::string detail;  // the launch's shape and limits, or the driver's or the JIT's log
  std::string advice;  // what the program's own binary suggests

  bool operator==(const Failure&) const = default;
};

enum class NoteKind {
  no_driver,
  no_gpu,
  collector_not_loaded,
  no_kernel_launched,
  none_selected,
  counters_denied,
  counters_busy,
  counters_unsupported,
  collector_error,
  stuck_sample,
  fell_back,  // to another engine than the default
  detail_missing,
  counters_polluted,   // by another process, so they were dropped
  own_profiler_blind,  // the program started CUPTI for itself
  second_run_failed,
  no_sanitizer,  // so the counters stood in
};

// Something about the run as a whole that limits what it shows.
struct Note {
  NoteKind kind = NoteKind::detail_missing;
  std::string text;

  bool operator==(const Note&) const = default;
};

// Everything that was observed of a program. Results are derived from it, never stored in it.
struct Recording {
  std::vector<std::string> command;
  std::optional<int> exit_status;  // none if the program was not run, or was still running
  bool partial = false;            // the program was killed, so later kernels are missing
  std::vector<Device> devices;
  std::vector<Kernel> kernels;
  std::vector<Failure> failures;
  std::vector<Note> notes;
  std::vector<Type> types;
  SourceLines source_lines;
  std::optional<std::uint64_t> rank;  // under mpirun, srun or torchrun
  std::uint64_t merged_ranks = 0;     // 0 unless it was merged
  double unselected_seconds = 0;      // taken by the kernels that the user's filter left out
};

}  // namespace coalesce
