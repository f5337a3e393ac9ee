#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "model/evaluate/value.hpp"

namespace coalesce::model {

// What a warp's threads keep in local memory and pass to the functions they call. Copies share their cells
// until one is written.
class OwnMemory {
 public:
  void store(const Value& address, unsigned bytes, const Value& value, LaneMask active);
  Value load(const Value& address, ptx::Type type, LaneMask active) const;
  void forget(std::uint64_t from, std::uint64_t to);

  // As joined() does for a register. Returns whether anything became less certain.
  bool join(LaneMask lanes, const OwnMemory& other, LaneMask other_lanes, const Doubt& doubt);
  std::size_t size() const { return cells_ ? cells_->size() : 0; }

 private:
  struct Cell {
    unsigned bytes = 0;
    std::shared_ptr<const Value> value;
  };
  using Cells = std::map<std::uint64_t, Cell>;

  Cells& writable();
  const Cells::value_type* cell_holding(std::uint64_t address) const;

  std::shared_ptr<Cells> cells_;
};

}  // namespace coalesce::model
