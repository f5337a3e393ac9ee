#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "model/evaluate/own_memory.hpp"

namespace coalesce::model {

// A branch that the model could not decide, so that the same lanes went more than one way.
struct Fork {
  static constexpr std::uint32_t several_sides = UINT32_MAX;

  std::uint64_t id = 0;
  std::uint32_t side = 0;
  std::uint32_t block = 0;
  Doubt doubt;
};

// Some lanes of a warp at one place in a function. Its registers mean nothing in the other lanes.
struct Path {
  LaneMask lanes = 0;
  std::vector<std::shared_ptr<Value>> registers;  // shared between paths until written; null if never written
  OwnMemory memory;
  std::vector<Fork> forks;  // those whose other sides have not rejoined it

  // Set if the lanes may not be here at all.
  std::optional<Doubt> doubt() const;

  // Takes in a path that reached the same place. Returns whether anything became less certain.
  bool merge(const Path& other, const Origin& extra_origin = {});
};

// The paths that wait to run, by block.
class Frontier {
 public:
  bool empty() const { return waiting_.empty(); }
  bool comes_before_all(std::uint32_t block) const { return empty() || block < waiting_.begin()->first; }
  std::size_t size() const { return waiting_.size(); }

  void add(std::uint32_t block, Path path);
  std::pair<std::uint32_t, Path> take_earliest();

 private:
  bool has_other_side(const Fork& fork, LaneMask lanes) const;

  std::map<std::uint32_t, Path> waiting_;
};

}  // namespace coalesce::model
