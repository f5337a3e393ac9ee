#include "model/evaluate/tally.hpp"

#include <utility>

#include "model/evaluate/address_map.hpp"

namespace coalesce::model {
namespace {

constexpr std::size_t most_requests = 32;

void add_reason(std::optional<Origin>& reasons, const Origin& origin) {
  if (!reasons) reasons.emplace();
  *reasons |= origin;
}

WarpRequest request_of(LaneMask active, const Lanes& offsets, std::uint64_t start) {
  WarpRequest request{.active = active};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (has_lane(active, lane)) request.addresses[lane] = start + offsets[lane];
  }
  return request;
}

}  // namespace

Tally::Tally(const LinkedKernel& kernel, std::uint32_t occurrences_kept)
    : occurrences_kept_(occurrences_kept) {
  for (std::size_t access = 0; access < kernel.accesses.size(); ++access) {
    first_site_.push_back(sites_.size());
    for (const Piece& piece : kernel.accesses[access].lowering.pieces) sites_.push_back({access, piece});
  }
  first_site_.push_back(sites_.size());
  progress_.resize(sites_.size());
  traffic_.resize(sites_.size());
}

void Tally::start_warp(std::uint64_t warp, bool keeps_requests) {
  warp_ = warp;
  keeps_requests_ = keeps_requests;
}

std::vector<Traffic> Tally::take_traffic() {
  return std::exchange(traffic_, std::vector<Traffic>(sites_.size()));
}

void Tally::record(std::size_t access, const Value& address, LaneMask active,
                   const std::optional<Doubt>& doubt) {
  const bool is_one_lane = std::has_single_bit(active);
  const bool is_known = (address.unknown & active) == 0 && !address.origin.has(Origin::presumed_uniform);
  for (std::size_t index = first_site_[access]; index < first_site_[access + 1]; ++index) {
    Site& site = sites_[index];
    site.was_reached = true;
    if (doubt) add_reason(site.unknown_count, doubt->origin);
    if (!is_known && !is_one_lane) {
      add_reason(site.unknown_address, address.origin);
    } else if (doubt && doubt->per_lane && !is_one_lane) {
      add_reason(site.unknown_lanes, doubt->origin);
    } else if (site.piece.width != 0) {
      record_piece(index, is_known ? address : same_in_all_lanes(address.origin), active);
    }
  }
}

Tally::Shape& Tally::shape_of(std::size_t site, const Value& address, LaneMask active) {
  const std::uint64_t anchor = address.lanes[first_lane(active)];
  Lanes offsets;
  for (unsigned lane = 0; lane < warp_size; ++lane) offsets[lane] = address.lanes[lane] - anchor;
  for (LaneMask idle = ~active; idle != 0; idle &= idle - 1) offsets[first_lane(idle)] = 0;
  auto& shape = progress_[site].shape;
  if (!shape) shape = std::make_unique<Shape>();
  if (shape->active != active || shape->offsets != offsets) *shape = {active, offsets};
  return *shape;
}

Tally::Shape::Cost Tally::cost_at(Shape& shape, std::uint64_t start, unsigned width) {
  auto& cost = shape.costs[start % sector_bytes];
  if (cost.sectors == 0) {
    const auto request =
        request_of(shape.active, shape.offsets, address_map::first_variable + start % sector_bytes);
    const Traffic traffic = traffic_of(request, width);
    cost = {static_cast<std::uint16_t>(traffic.sectors), static_cast<std::uint16_t>(traffic.bytes)};
  }
  return cost;
}

void Tally::record_piece(std::size_t site, const Value& address, LaneMask active) {
  const Piece piece = sites_[site].piece;
  Shape& shape = shape_of(site, address, active);
  std::uint64_t start = address.lanes[first_lane(active)] + piece.offset;

  // The unknown term may be any multiple of the step that leaves the access aligned, as it must be.
  const std::uint64_t step = address.step_bits < 5 ? std::uint64_t{1} << address.step_bits : sector_bytes;
  if (step < piece.width) start -= start % piece.width / step * step;
  const Shape::Cost cost = cost_at(shape, start, piece.width);
  const std::uint64_t aligned_step = std::max<std::uint64_t>(step, piece.width);
  for (std::uint64_t shift = aligned_step; shift < sector_bytes; shift += aligned_step) {
    if (cost_at(shape, start + shift, piece.width) != cost) {
      return add_reason(sites_[site].unknown_address, address.origin);
    }
  }
  traffic_[site] += {1, cost.sectors, cost.bytes, (cost.bytes + sector_bytes - 1) / sector_bytes};
  // An offset from an unknown pointer is shown at an address that no allocation has.
  const bool has_no_pointer = address.has_step() && (address.bases & base::global) == 0;
  keep_request(site, shape, start + (has_no_pointer ? address_map::first_allocation / 2 : 0));
}

// An instruction that the chosen warps never run keeps the requests of the first warp that does.
void Tally::keep_request(std::size_t site, const Shape& shape, std::uint64_t start) {
  Progress& progress = progress_[site];
  auto& requests = sites_[site].requests;
  if (progress.warp != warp_) {
    progress.warp = warp_;
    progress.occurrence = 0;
    progress.keeps_requests = keeps_requests_ || requests.empty();
  }
  if (!progress.keeps_requests || progress.occurrence == occurrences_kept_ ||
      requests.size() == most_requests)
    return;
  WarpRequest& request = requests.emplace_back(request_of(shape.active, shape.offsets, start));
  request.warp = warp_;
  request.occurrence = progress.occurrence++;
}

}  // namespace coalesce::model
