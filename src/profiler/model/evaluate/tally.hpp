#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/evaluate/linked_kernel.hpp"
#include "model/evaluate/value.hpp"
#include "recording/traffic.hpp"

namespace coalesce::model {

// What the evaluated warps did at one piece of an access.
struct Site {
  std::size_t access = 0;
  Piece piece;
  AccessForm form;
  bool was_reached = false;
  bool surely_runs = false;
  bool runs_in_whole_warps = false;  // if at all
  std::optional<Origin> unknown_address;
  std::optional<Origin> unknown_lanes;
  std::optional<Origin> unknown_count;  // each request's cost is known, but not how many there are
  std::vector<WarpRequest> requests;
};

// Turns the addresses of warps into traffic.
class Tally {
 public:
  Tally(const LinkedKernel& kernel, std::uint32_t occurrences_kept);

  void start_warp(std::uint64_t warp, bool keeps_requests);
  void record(std::size_t access, const Value& address, LaneMask active, const std::optional<Doubt>& doubt);

  void record_possible(std::size_t access, const Origin& address);  // it may lie in another space

  // Per site, since the last call.
  std::vector<Traffic> take_traffic();
  std::vector<Site>& sites() { return sites_; }

 private:
  // Loops repeat one shape of request at moving addresses, so its cost is kept by position in the sector.
  struct Shape {
    LaneMask active = 0;
    Lanes offsets{};
    std::array<std::optional<Traffic>, sector_bytes> costs;
  };

  struct Progress {
    std::uint64_t warp = UINT64_MAX;
    std::uint32_t occurrence = 0;
    bool keeps_requests = false;
    bool has_kept_conflict = false;
    std::unique_ptr<Shape> shape;
  };

  void record_piece(std::size_t site, const Value& address, LaneMask active);
  Shape& shape_of(std::size_t site, const Value& address, LaneMask active);
  static const Traffic& cost_at(Shape& shape, std::uint64_t start, const AccessForm& form);
  void keep_request(std::size_t site, const Shape& shape, std::uint64_t start, bool has_conflict = false);

  std::vector<Site> sites_;
  std::vector<Progress> progress_;
  std::vector<Traffic> traffic_;
  std::vector<std::size_t> first_site_;
  std::uint32_t occurrences_kept_;
  std::uint64_t warp_ = 0;
  bool keeps_requests_ = false;
};

}  // namespace coalesce::model
