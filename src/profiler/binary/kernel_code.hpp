#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/cubin_links.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// What a scout must know of a kernel's machine code, and of all that it can call.
struct KernelCode {
  std::string obstacle;  // why no scout of it is safe; empty if one is

  // It prints, uses the heap or writes unseen, so the scout runs a copy that does not.
  bool needs_copy = false;
  bool has_unseen_writes = false;
  bool allocates = false;
  bool launches_children = false;

  bool calls_other_sections = false;  // functions that were compiled separately
  bool has_teamwork = false;    // its warps wait at barriers in memory, or for other blocks of a cluster
  bool has_warpgroups = false;  // and so the GPU faults if one of their warps leaves early
  bool has_counted_barriers = false;  // which wait on for warps that have left
  bool has_memory_barriers = false;
  bool has_cluster_barriers = false;
  bool loops_over_shared =
      false;  // some loop might read shared memory for ever, and do nothing else that is seen
  bool has_unseen_loops = false;  // an iteration of some loop may make no global access
  bool signals = false;           // it has a fence, or a write that is meant for the host to see at once

  bool has_fast_math = false;

  bool can_be_stopped() const { return !has_warpgroups && !has_counted_barriers; }

  std::vector<std::string> functions;  // the kernel, and those in other sections that it can call

  // Of the kernel's own section.
  std::vector<UnreachedAccess> accesses;
  std::vector<std::uint64_t> polls;  // the loads and atomics that would see another block's write
  std::vector<std::uint64_t> bulk_writes;
  std::optional<std::uint64_t> final_write;  // after which a warp makes no other access
};

// `links` are the cubin's.
KernelCode read_kernel_code(const Cubin& cubin, const std::vector<FunctionLink>& links,
                            std::string_view symbol);

}  // namespace coalesce
