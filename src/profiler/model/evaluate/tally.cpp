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
  return {.active = active, .addresses = for_lanes([&](unsigned lane) {
                              return has_lane(active, lane) ? start + offsets[lane] : 0;
                            })};
}

AccessForm form_of(const ptx::Instruction& instruction, MemorySpace space, const Piece& piece) {
  using ptx::Opcode;
  const Opcode opcode = instruction.opcode;
  const bool writes = opcode == Opcode::store || instruction.has(ptx::flag::writes) ||
                      (instruction.is_copy() && space == MemorySpace::shared);
  return {space,
          opcode == Opcode::atomic ? AccessKind::atomic
          : writes                 ? AccessKind::store
                                   : AccessKind::load,
          opcode == Opcode::async_copy      ? AccessPath::async_copy
          : opcode == Opcode::bulk_copy     ? AccessPath::bulk_copy
          : opcode == Opcode::matrix_access ? AccessPath::matrix
                                            : AccessPath::plain,
          piece.width};
}

// Moving a request by this much does not change its cost.
unsigned period_of(MemorySpace space) {
  return space == MemorySpace::global ? sector_bytes : common::bank_bytes;
}

}  // namespace

Tally::Tally(const LinkedKernel& kernel, std::uint32_t occurrences_kept)
    : occurrences_kept_(occurrences_kept) {
  for (std::size_t access = 0; access < kernel.accesses.size(); ++access) {
    first_site_.push_back(sites_.size());
    const LinkedAccess& linked = kernel.accesses[access];
    for (const Piece& piece : linked.lowering.pieces)
      sites_.push_back({access, piece, form_of(*linked.instruction, kernel.space(), piece)});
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
    site.surely_runs |= !doubt;
    site.runs_in_whole_warps |= !doubt || !doubt->per_lane;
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

void Tally::record_possible(std::size_t access, const Origin& address) {
  for (std::size_t index = first_site_[access]; index < first_site_[access + 1]; ++index) {
    sites_[index].was_reached = true;
    add_reason(sites_[index].unknown_address, address);
  }
}

Tally::Shape& Tally::shape_of(std::size_t site, const Value& address, LaneMask active) {
  const std::uint64_t anchor = address.lanes[first_lane(active)];
  Lanes offsets = for_lanes([&](unsigned lane) { return address.lanes[lane] - anchor; });
  for (LaneMask idle = ~active; idle != 0; idle &= idle - 1) offsets[first_lane(idle)] = 0;
  auto& shape = progress_[site].shape;
  if (!shape) shape = std::make_unique<Shape>();
  if (shape->active != active || shape->offsets != offsets) *shape = {active, offsets};
  return *shape;
}

const Traffic& Tally::cost_at(Shape& shape, std::uint64_t start, const AccessForm& form) {
  const std::uint64_t position = start % period_of(form.space);
  auto& cost = shape.costs[position];
  if (!cost)
    cost = traffic_of(request_of(shape.active, shape.offsets, address_map::first_variable + position), form);
  return *cost;
}

void Tally::record_piece(std::size_t site, const Value& address, LaneMask active) {
  const AccessForm& form = sites_[site].form;
  Shape& shape = shape_of(site, address, active);
  std::uint64_t start = address.lanes[first_lane(active)] + sites_[site].piece.offset;

  // The unknown term may be any multiple of the step that leaves the access aligned, as it must be.
  const std::uint64_t step = address.step_bits < 5 ? std::uint64_t{1} << address.step_bits : sector_bytes;
  if (step < form.width) start -= start % form.width / step * step;
  const Traffic& cost = cost_at(shape, start, form);
  const std::uint64_t aligned_step = std::max<std::uint64_t>(step, form.width);
  for (std::uint64_t shift = aligned_step; shift < period_of(form.space); shift += aligned_step) {
    if (cost_at(shape, start + shift, form) != cost)
      return add_reason(sites_[site].unknown_address, address.origin);
  }
  traffic_[site] += cost;
  if (form.space != MemorySpace::global)
    return keep_request(site, shape, static_cast<std::uint32_t>(start),
                        cost.wavefronts > cost.ideal_wavefronts);
  // An offset from an unknown pointer is shown at an address that no allocation has.
  const bool has_no_pointer = address.has_step() && (address.bases & base::global) == 0;
  keep_request(site, shape, start + (has_no_pointer ? address_map::first_allocation / 2 : 0));
}

// An instruction that the chosen warps never run keeps the requests of the first warp that does. Its
// first bank conflict is kept however late it comes, or no fix could be found for it.
void Tally::keep_request(std::size_t site, const Shape& shape, std::uint64_t start, bool has_conflict) {
  Progress& progress = progress_[site];
  auto& requests = sites_[site].requests;
  if (progress.warp != warp_) {
    progress.warp = warp_;
    progress.occurrence = 0;
    progress.keeps_requests = keeps_requests_ || requests.empty();
  }
  const bool is_first_conflict = has_conflict && !std::exchange(progress.has_kept_conflict, true);
  const bool has_room =
      progress.keeps_requests && progress.occurrence < occurrences_kept_ && requests.size() < most_requests;
  if (!has_room && !is_first_conflict) return;
  WarpRequest& request = requests.emplace_back(request_of(shape.active, shape.offsets, start));
  request.warp = warp_;
  request.occurrence = progress.occurrence++;
}

}  // namespace coalesce::model
