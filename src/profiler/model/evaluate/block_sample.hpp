#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "recording/launch.hpp"
#include "recording/traffic.hpp"

namespace coalesce::model {

// Stands for the extent of a grid that was not given.
constexpr std::uint32_t assumed_extent = 1024;

struct GridToSample {
  std::optional<Dim3> extents;
  std::array<bool, 3> is_read{};  // blocks cannot differ along an axis whose index the kernel never reads
  bool is_frugal = false;         // one of very many kernels
  std::uint64_t blocks = 0;       // if not 0, what the estimate is to stand for
};

struct BlockResult {
  std::vector<Traffic> traffic;  // per site
  std::uint64_t steps = 0;
  bool is_last = false;  // the evaluation cannot go on
};

struct GridEstimate {
  std::vector<Traffic> traffic;
  std::uint64_t blocks = 0;  // that the traffic stands for
  std::uint64_t evaluated_blocks = 0;
};

// Estimates a grid's traffic from a few of its blocks. The first and last blocks along each axis, where
// kernels handle boundaries, are weighed apart from the interior; more blocks are evaluated where they
// differ.
GridEstimate sample_grid(const GridToSample& grid, const std::function<BlockResult(const Dim3&)>& evaluate);

}  // namespace coalesce::model
