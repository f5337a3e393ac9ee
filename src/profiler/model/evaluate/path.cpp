#include "model/evaluate/path.hpp"

#include <algorithm>

namespace coalesce::model {
namespace {

// Forks are kept in the order they were made.
auto find_fork(auto& forks, std::uint64_t id) { return std::ranges::lower_bound(forks, id, {}, &Fork::id); }

const Fork* fork_in(const Path& path, std::uint64_t id) {
  const auto found = find_fork(path.forks, id);
  return found != path.forks.end() && found->id == id ? &*found : nullptr;
}

// Unites the two paths' forks, and returns the doubt of those that tell the paths apart.
Doubt merge_forks(Path& path, const Path& other) {
  Doubt deciding;
  const auto decides = [&](Fork& fork) {
    deciding = deciding | fork.doubt;
    fork.side = Fork::several_sides;
    // Some of the united lanes now come and go without the others.
    if (path.lanes != other.lanes) fork.doubt.per_lane = true;
  };
  for (Fork& fork : path.forks) {
    const Fork* theirs = fork_in(other, fork.id);
    if (theirs != nullptr) fork.doubt.per_lane |= theirs->doubt.per_lane;
    if (theirs == nullptr || theirs->side != fork.side) decides(fork);
  }
  for (const Fork& fork : other.forks) {
    if (fork_in(path, fork.id) == nullptr) decides(*path.forks.insert(find_fork(path.forks, fork.id), fork));
  }
  return deciding;
}

}  // namespace

std::optional<Doubt> Path::doubt() const {
  if (forks.empty()) return std::nullopt;
  Doubt all;
  for (const Fork& fork : forks) {
    // Of the reasons, those that make lanes differ are the ones worth naming.
    if (fork.doubt.per_lane && !all.per_lane) all = {true, {}};
    if (fork.doubt.per_lane == all.per_lane) all.origin |= fork.doubt.origin;
  }
  return all;
}

bool Path::merge(const Path& other, const Origin& extra_origin) {
  const bool was_per_lane = doubt().value_or(Doubt{}).per_lane;
  Doubt deciding = merge_forks(*this, other);
  deciding.origin |= extra_origin;
  bool changed = memory.join(lanes, other.memory, other.lanes, deciding);
  registers.resize(std::max(registers.size(), other.registers.size()));
  for (std::size_t i = 0; i < other.registers.size(); ++i) {
    auto& ours = registers[i];
    const auto& theirs = other.registers[i];
    if (ours == theirs || !theirs) continue;
    if (!ours) {
      ours = theirs;
      changed = true;
    } else if (const Value both = joined(*ours, lanes, *theirs, other.lanes, deciding); both != *ours) {
      ours = share(both);
      changed = true;
    }
  }
  changed |= (other.lanes & ~lanes) != 0 || doubt().value_or(Doubt{}).per_lane != was_per_lane;
  lanes |= other.lanes;
  return changed;
}

void Frontier::add(std::uint32_t block, Path path) {
  if (const auto waiting = waiting_.find(block); waiting != waiting_.end()) {
    waiting->second.merge(path);
  } else {
    waiting_.emplace(block, std::move(path));
  }
}

bool Frontier::has_other_side(const Fork& fork, LaneMask lanes) const {
  return std::ranges::any_of(waiting_, [&](const auto& entry) {
    return (entry.second.lanes & lanes) != 0 && fork_in(entry.second, fork.id) != nullptr;
  });
}

std::pair<std::uint32_t, Path> Frontier::take_earliest() {
  auto earliest = waiting_.extract(waiting_.begin());
  Path& path = earliest.mapped();
  std::erase_if(path.forks, [&](const Fork& fork) { return !has_other_side(fork, path.lanes); });
  return {earliest.key(), std::move(path)};
}

}  // namespace coalesce::model
