#include "model/evaluate/own_memory.hpp"

#include "model/evaluate/address_map.hpp"

namespace coalesce::model {

OwnMemory::Cells& OwnMemory::writable() {
  if (cells_.use_count() != 1) cells_ = cells_ ? std::make_shared<Cells>(*cells_) : std::make_shared<Cells>();
  return *cells_;
}

const OwnMemory::Cells::value_type* OwnMemory::cell_holding(std::uint64_t address) const {
  if (!cells_) return nullptr;
  const auto after = cells_->upper_bound(address);
  if (after == cells_->begin()) return nullptr;
  const auto& cell = *std::prev(after);
  return address - cell.first < cell.second.bytes ? &cell : nullptr;
}

void OwnMemory::forget(std::uint64_t from, std::uint64_t to) {
  if (size() == 0 || from >= to) return;
  if (const auto* straddling = cell_holding(from)) from = straddling->first;
  if (cells_->lower_bound(from) == cells_->lower_bound(to)) return;
  Cells& cells = writable();
  cells.erase(cells.lower_bound(from), cells.lower_bound(to));
}

void OwnMemory::store(const Value& address, unsigned bytes, const Value& value, LaneMask active) {
  if (!address.is_exact(active) || !address.is_uniform(active)) {
    return forget(address_map::local_window, address_map::call_window);
  }
  const std::uint64_t start = address.lanes[first_lane(active)];
  forget(start, start + bytes);
  if (bytes <= sizeof(std::uint64_t)) writable()[start] = {bytes, share(value)};
}

Value OwnMemory::load(const Value& address, ptx::Type type, LaneMask active) const {
  const unsigned bytes = type.bits / 8U;
  Value result{.origin = address.origin};
  if (!address.is_exact(active)) return wholly_unknown(address.origin);
  if (bytes > sizeof(std::uint64_t)) return wholly_unknown({Origin::unevaluated});
  if (address.is_uniform(active)) {
    const std::uint64_t start = address.lanes[first_lane(active)];
    const auto* cell = cell_holding(start);
    if (cell == nullptr) return wholly_unknown({Origin::unevaluated});
    if (cell->first == start && cell->second.bytes >= bytes)
      return widened(*cell->second.value, type, active);
  }
  // A table indexed by lane, or a struct that was copied in pieces of another size.
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    for (unsigned byte = 0; byte < bytes && has_lane(active & ~result.unknown, lane); ++byte) {
      const std::uint64_t at = address.lanes[lane] + byte;
      const auto* cell = cell_holding(at);
      result.origin |= cell != nullptr ? cell->second.value->origin : Origin{Origin::unevaluated};
      if (cell == nullptr || !cell->second.value->is_exact(1U << lane)) {
        result.unknown |= 1U << lane;
      } else {
        result.lanes[lane] |= (cell->second.value->lanes[lane] >> 8 * (at - cell->first) & 0xFFU) << 8 * byte;
      }
    }
  }
  return widened(result, type, active);
}

bool OwnMemory::join(LaneMask lanes, const OwnMemory& other, LaneMask other_lanes, const Doubt& doubt) {
  if (cells_ == other.cells_ || size() == 0) return false;
  bool changed = false;
  Cells& cells = writable();
  for (auto cell = cells.begin(); cell != cells.end();) {
    const auto* theirs = other.cell_holding(cell->first);
    if (theirs == nullptr || theirs->first != cell->first || theirs->second.bytes != cell->second.bytes) {
      cell = cells.erase(cell);
      changed = true;
      continue;
    }
    if (auto& ours = cell->second.value; ours != theirs->second.value) {
      const Value both = joined(*ours, lanes, *theirs->second.value, other_lanes, doubt);
      changed |= both != *ours;
      ours = share(both);
    }
    ++cell;
  }
  return changed;
}

}  // namespace coalesce::model
