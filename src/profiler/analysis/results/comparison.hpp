#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace coalesce {

// What shows that two builds compute the same, from the weakest to the strongest.
enum class VerifiedBy { none, exit_status, output, files, memory, check };

// What was compared of one kind of data, and how closely it agrees.
struct ComparedData {
  std::size_t count = 0;         // of buffers or files
  std::uint64_t bytes = 0;       // over all the times that they were compared
  std::size_t unrepeatable = 0;  // left out in whole or in part, because plain runs differ too much
  std::size_t unmatched = 0;     // left out, because the other build has nothing like them
  bool is_sampled = false;       // large data that was not identical was compared in windows
  // Both are shares of a value's magnitude plus the median one. They are 0 if every bit agrees.
  double largest_deviation = 0;
  double bound = 0;
};

// The results of one build against those of another.
struct Comparison {
  // `kernels` are demangled names.
  VerifiedBy evidence_for(const std::set<std::string>& kernels) const {
    bool has_all = !kernels.empty();
    for (const std::string& kernel : kernels) has_all = has_all && verified_kernels.contains(kernel);
    return has_all && evidence < VerifiedBy::memory ? VerifiedBy::memory : evidence;
  }

  std::string difference;     // the first that was found; empty if the results are the same
  std::string rounding;       // the first that only different rounding explains
  bool is_reordered = false;  // values are rounded differently, after an edit that reorders arithmetic
  VerifiedBy evidence = VerifiedBy::none;  // for a kernel that is not among the verified ones
  std::set<std::string> verified_kernels;  // all that one of their launches changed was compared
  ComparedData memory, files;
  std::size_t sightings = 0;     // of buffers
  std::size_t lines = 0;         // of output
  bool misses_a_result = false;  // the host reads a buffer that could not be compared
  bool is_thinned = false;       // later copies, waits and frees went unseen, but not the end
  std::string why_no_memory;     // empty if it was watched to the end
};

}  // namespace coalesce
