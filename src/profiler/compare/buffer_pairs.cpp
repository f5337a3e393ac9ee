#include "compare/buffer_pairs.hpp"

#include <fmt/format.h>

#include <list>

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

// Each of these keys is empty where it says nothing.
std::string role_of_buffer(const ProcessMemory& memory, std::uint32_t buffer) {
  const auto& use = memory.facts_of(buffer).first_use;
  const std::string& symbol = memory.log.buffers[buffer].symbol;
  if (!symbol.empty()) return demangle(symbol);
  return use ? fmt::format("{} {} {}", memory.name_of_kernel(use->kernel), use->parameter,
                           use->offset_in_parameter)
             : "";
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

Moment moment_of(const ProcessMemory& memory, const Sighting& sighting, std::uint32_t buffer) {
  const bool has_kernel = follows_a_launch(sighting.occasion);
  return {buffer, sighting.occasion,
          has_kernel ? std::string_view(memory.name_of_kernel(sighting.kernel)) : "", sighting.launch};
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
                                                       const std::vector<LayoutChange>& changes) {
  std::vector<std::optional<std::uint32_t>> twins(plain.log.buffers.size());
  std::vector<bool> is_taken(other.log.buffers.size());
  const auto pair_by = [&](auto key_of) {
    std::map<std::string, std::list<std::uint32_t>> candidates;
    for (std::uint32_t i = 0; i < is_taken.size(); ++i) {
      if (!is_taken[i]) candidates[key_of(other, i)].push_back(i);
    }
    candidates.erase("");
    for (std::uint32_t i = 0; i < twins.size(); ++i) {
      if (twins[i]) continue;
      std::list<std::uint32_t>& alike = candidates[key_of(plain, i)];
      const auto twin = std::ranges::find_if(alike, [&](std::uint32_t candidate) {
        return could_be_twins(plain, i, other, candidate, changes);
      });
      if (twin == alike.end()) continue;
      is_taken[twins[i].emplace(*twin)] = true;
      alike.erase(twin);
    }
  };
  // From the surest sign to the loosest.
  pair_by(role_of_buffer);
  pair_by(last_contents);
  pair_by(fate_of);
  if (twins.size() == is_taken.size()) pair_by(anything_seen);
  return twins;
}

std::vector<std::optional<std::size_t>> pair_sightings(
    const ProcessMemory& plain, const ProcessMemory& other,
    const std::vector<std::optional<std::uint32_t>>& twins) {
  std::map<Moment, std::array<std::vector<std::size_t>, 2>> by_moment;
  for (std::size_t i = 0; i < plain.log.sightings.size(); ++i) {
    const Sighting& sighting = plain.log.sightings[i];
    if (const auto twin = twins[sighting.buffer])
      by_moment[moment_of(plain, sighting, *twin)][0].push_back(i);
  }
  for (std::size_t i = 0; i < other.log.sightings.size(); ++i)
    by_moment[moment_of(other, other.log.sightings[i], other.log.sightings[i].buffer)][1].push_back(i);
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
