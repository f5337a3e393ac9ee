#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "recording/access_kinds.hpp"

namespace coalesce {

// One quantity over the ranks that know it. Ranks go by "rank 3", or by their file's name.
struct Spread {
  std::uint64_t ranks = 0;
  double least = 0;
  double most = 0;
  std::string least_rank;
  std::string most_rank;
  double mean = 0;
  double weight = 0;  // behind the mean, so that merged files can be merged again
};

// One kind of access over the ranks that measured the kernel.
struct PooledAccess {
  std::uint64_t unknown_ranks = 0;
  std::optional<std::uint64_t> sectors = 0;
  std::optional<std::uint64_t> requests = 0;
  Spread efficiency;
  Spread sectors_per_request;
};

// What a merge keeps of all the ranks of a kernel. Its size does not depend on their number.
struct RankSummary {
  std::uint64_t ranks = 0;  // that had the kernel
  std::uint64_t measured_ranks = 0;
  std::uint64_t launches = 0;
  std::uint64_t sampled_launches = 0;
  std::string kept_rank;  // the most wasteful, whose samples the kernel holds
  ByKind<PooledAccess> global{};
  // Unknown if any measured rank does not know them.
  std::optional<std::uint64_t> wavefronts, ideal_wavefronts, local_sectors;
  Spread over_ideal, local_bytes_per_thread;
  Spread seconds, dram_share;
  Spread least_waste_share, most_waste_share;
  Spread least_waste_bytes, most_waste_bytes;
};

}  // namespace coalesce
