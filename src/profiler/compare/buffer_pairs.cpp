#include "compare/buffer_pairs.hpp"

#include <fmt/format.h>

#include <list>
#include <set>

#include "recording/demangle.hpp"

namespace coalesce {
namespace {

// Of a row, if the buffer is pitched.
std::uint64_t used_bytes(const Buffer& buffer) { return buffer.pitch > 0 ? buffer.width : buffer.bytes; }

bool have_as_many(std::uint64_t bytes, std::uint64_t size, std::uint64_t other_bytes,
                  std::uint64_t other_size) {
  return size > 0 && other_size > 0 && bytes * other_size == other_bytes * size;
}

bool could_be_twins(const ProcessMemory& plain, std::uint32_t first, const ProcessMemory& other,
                    std::uint32_t second, const std::vector<LayoutChange>& changes) {
  const std::uint64_t bytes = used_bytes(plain.log.buffers[first]),
                      other_bytes = used_bytes(other.log.buffers[second]);
  if (bytes == other_bytes) return true;
  const auto &regions = *plain.facts_of(first).last_regions,
             &other_regions = *other.facts_of(second).last_regions;
  if (regions.size() == 1 && other_regions.size() == 1)
    return have_as_many(bytes, regions.begin()->second->size, other_bytes,
                        other_regions.begin()->second->size);
  return std::ranges::any_of(changes, [&](const LayoutChange& change) {
    return have_as_many(bytes, change.old_size, other_bytes, change.new_size);
  });
}

// What each kernel is known by in both runs: its whole name, or its function if an edit has changed its
// signature. It is empty for a kernel that the other run lacks.
std::vector<std::string> shared_names(const ProcessMemory& memory, const ProcessMemory& other) {
  std::set<std::string> known;
  for (std::uint32_t i = 0; i < other.log.kernels.size(); ++i)
    known.insert({other.name_of_kernel(i), split_signature(other.name_of_kernel(i)).function});
  std::vector<std::string> names(memory.log.kernels.size());
  for (std::uint32_t i = 0; i < names.size(); ++i) {
    const std::string& name = memory.name_of_kernel(i);
    names[i] = known.contains(name) ? name : split_signature(name).function;
    if (!known.contains(names[i])) names[i].clear();
  }
  return names;
}

// The first use of a buffer by a kernel that both runs have.
struct Role {
  std::string kernel, argument;
};

std::vector<Role> roles_in(const ProcessMemory& memory, const ProcessMemory& other) {
  const std::vector<std::string> names = shared_names(memory, other);
  std::vector<Role> roles(memory.log.buffers.size());
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (const std::string& symbol = memory.log.buffers[i].symbol; !symbol.empty())
      roles[i] = {demangle(symbol), demangle(symbol)};
  }
  for (const BufferUse& use : memory.log.uses) {
    const std::string& name = names[use.kernel];
    if (roles[use.buffer].kernel.empty() && !name.empty())
      roles[use.buffer] = {name, fmt::format("{} {} {}", name, use.parameter, use.offset_in_parameter)};
  }
  return roles;
}

// Each of these keys is empty where it says nothing.
std::string first_contents(const ProcessMemory& memory, std::uint32_t buffer) {
  const std::vector<std::size_t>& sightings = memory.facts_of(buffer).sightings;
  return sightings.empty() ? "" : std::to_string(memory.log.sightings[sightings.front()].digest);
}

auto both(auto first_key, auto second_key) {
  return [=](const ProcessMemory& memory, std::uint32_t buffer) {
    const std::string first = first_key(memory, buffer), second = second_key(memory, buffer);
    return first.empty() || second.empty() ? "" : first + " " + second;
  };
}

std::string last_contents(const ProcessMemory& memory, std::uint32_t buffer) {
  const std::vector<std::size_t>& sightings = memory.facts_of(buffer).sightings;
  return sightings.empty() ? "" : std::to_string(memory.log.sightings[sightings.back()].digest);
}

std::string fate_of(const ProcessMemory& memory, std::uint32_t buffer) {
  const ProcessMemory::BufferFacts& facts = memory.facts_of(buffer);
  return facts.sightings.empty() ? "" : fmt::format("{} {}", facts.was_read_by_host, facts.was_written);
}

std::string anything_seen(const ProcessMemory& memory, std::uint32_t buffer) {
  return memory.facts_of(buffer).sightings.empty() ? "" : std::to_string(memory.log.buffers[buffer].bytes);
}

using Moment = std::tuple<std::uint32_t, Occasion, std::string_view, std::uint64_t>;

Moment moment_of(const std::vector<std::string>& kernels, const Sighting& sighting, std::uint32_t buffer) {
  const bool has_kernel = follows_a_launch(sighting.occasion);
  return {buffer, sighting.occasion, has_kernel ? std::string_view(kernels[sighting.kernel]) : "",
          sighting.launch};
}

bool match_by_name(const std::vector<Elements>& plain, std::vector<Elements>& other) {
  if (plain.size() != other.size()) return false;
  std::vector<Elements> matched = other;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (!plain[i].layout || !other[i].layout) return false;
    matched[i].layout = with_columns_of(*plain[i].layout, *other[i].layout);
    if (!matched[i].layout) return false;
  }
  other = std::move(matched);
  return true;
}

}  // namespace

std::vector<std::optional<std::uint32_t>> pair_buffers(const ProcessMemory& plain, const ProcessMemory& other,
                                                       const std::vector<LayoutChange>& changes,
                                                       const BufferChanges& rearranged) {
  std::vector<std::optional<std::uint32_t>> twins(plain.log.buffers.size());
  std::vector<bool> is_taken(other.log.buffers.size());
  const auto pair_by = [&](auto key_of, bool are_rearranged = false) {
    std::map<std::string, std::list<std::uint32_t>> candidates;
    for (std::uint32_t i = 0; i < is_taken.size(); ++i) {
      if (!is_taken[i]) candidates[key_of(other, i)].push_back(i);
    }
    candidates.erase("");
    for (std::uint32_t i = 0; i < twins.size(); ++i) {
      if (twins[i] || rearranged[i].empty() == are_rearranged) continue;
      std::list<std::uint32_t>& alike = candidates[key_of(plain, i)];
      const auto twin = std::ranges::find_if(alike, [&](std::uint32_t candidate) {
        // Transposed rows may be filled up to whole groups.
        return are_rearranged ? other.log.buffers[candidate].bytes >= plain.log.buffers[i].bytes
                              : could_be_twins(plain, i, other, candidate, changes);
      });
      if (twin == alike.end()) continue;
      is_taken[twins[i].emplace(*twin)] = true;
      alike.erase(twin);
    }
  };
  const std::vector<Role> plain_roles = roles_in(plain, other), other_roles = roles_in(other, plain);
  const auto part_of_role = [&](std::string Role::* part) {
    return [&, part](const ProcessMemory& memory, std::uint32_t buffer) {
      return (&memory == &plain ? plain_roles : other_roles)[buffer].*part;
    };
  };
  const auto argument = part_of_role(&Role::argument), kernel = part_of_role(&Role::kernel);
  // Its contents would pair a rearranged buffer with one that only stages its copies.
  pair_by(argument, true);
  // From the surest sign to the loosest. An edit may move an argument, or pass a copy in its place.
  pair_by(both(argument, first_contents));
  pair_by(both(first_contents, last_contents));
  pair_by(both(kernel, first_contents));
  pair_by(both(fate_of, first_contents));
  pair_by(argument);
  pair_by(last_contents);
  pair_by(fate_of);
  if (twins.size() == is_taken.size()) pair_by(anything_seen);
  return twins;
}

std::vector<std::optional<std::size_t>> pair_sightings(
    const ProcessMemory& plain, const ProcessMemory& other,
    const std::vector<std::optional<std::uint32_t>>& twins) {
  const std::vector<std::string> kernels = shared_names(plain, other),
                                 other_kernels = shared_names(other, plain);
  std::map<Moment, std::array<std::vector<std::size_t>, 2>> by_moment;
  for (std::size_t i = 0; i < plain.log.sightings.size(); ++i) {
    const Sighting& sighting = plain.log.sightings[i];
    if (follows_a_launch(sighting.occasion) && kernels[sighting.kernel].empty()) continue;
    if (const auto twin = twins[sighting.buffer])
      by_moment[moment_of(kernels, sighting, *twin)][0].push_back(i);
  }
  for (std::size_t i = 0; i < other.log.sightings.size(); ++i)
    by_moment[moment_of(other_kernels, other.log.sightings[i], other.log.sightings[i].buffer)][1].push_back(
        i);
  std::vector<std::optional<std::size_t>> pairs(plain.log.sightings.size());
  for (const auto& [moment, sides] : by_moment) {
    const auto& [ours, theirs] = sides;
    if (ours.empty() || theirs.empty()) continue;
    // Where one run looks more often, only the last looks are known to be of the same state.
    for (std::size_t i = 0; ours.size() == theirs.size() && i < ours.size(); ++i) pairs[ours[i]] = theirs[i];
    if (std::get<Occasion>(moment) == Occasion::end) pairs[ours.back()] = theirs.back();
  }
  return pairs;
}

bool match_regions(std::vector<Elements>& plain, std::vector<Elements>& other,
                   const std::vector<LayoutChange>& changes) {
  if (match_by_name(plain, other)) return true;
  const auto size_of = [](const Elements& last) { return last.pitch > 0 ? last.width : last.end; };
  const std::uint64_t bytes = size_of(plain.back()), other_bytes = size_of(other.back());
  const Elements whole = other.front();
  if (bytes == other_bytes) {
    other.assign(plain.size(), whole);
    for (std::size_t i = 0; i < plain.size(); ++i)
      std::tie(other[i].begin, other[i].end, other[i].layout) =
          std::tie(plain[i].begin, plain[i].end, plain[i].layout);
    return true;
  }
  if (plain.front().layout || whole.layout) return false;
  const auto change = std::ranges::find_if(changes, [&](const LayoutChange& each) {
    return have_as_many(bytes, each.old_size, other_bytes, each.new_size);
  });
  if (change == changes.end()) return false;
  std::tie(plain.front().layout, other.front().layout) = layouts_around(*change);
  return true;
}

}  // namespace coalesce
