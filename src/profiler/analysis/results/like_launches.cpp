#include "analysis/results/like_launches.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/results/figures.hpp"
#include "recording/shape_tally.hpp"

namespace coalesce {
namespace {

constexpr std::size_t ample_samples = 3;

// What a sample found, as far as it tells launches apart.
struct Look {
  const Launch* launch = nullptr;
  double efficiency = 100;
  double shared_over_ideal = 1;

  std::uint32_t group() const { return launch->group.value(); }
  bool agrees_with(const Look& other) const {
    constexpr double points = 3, conflict_ratio = 1.1;
    const auto [fewer, more] = std::minmax(shared_over_ideal, other.shared_over_ideal);
    return std::abs(efficiency - other.efficiency) <= points && more <= conflict_ratio * fewer;
  }
};

Look look_of(const AccessProfile& profile) {
  double bytes = 0, sectors = 0, wavefronts = 1, ideal_wavefronts = 1;
  for (const Instruction& instruction : profile.global()) {
    bytes += static_cast<double>(instruction.traffic.value_or(Traffic{}).bytes);
    sectors += static_cast<double>(instruction.traffic.value_or(Traffic{}).sectors);
  }
  for (const Instruction& instruction : profile.instructions[MemorySpace::shared]) {
    wavefronts += static_cast<double>(instruction.traffic.value_or(Traffic{}).wavefronts);
    ideal_wavefronts += static_cast<double>(instruction.traffic.value_or(Traffic{}).ideal_wavefronts);
  }
  return {&profile.launch, sectors > 0 ? efficiency_of(bytes, sectors) : 100, wavefronts / ideal_wavefronts};
}

Look look_of(const CounterSample& sample) {
  auto bytes = static_cast<double>(sample.async_load.bytes);
  auto sectors = static_cast<double>(sample.async_load.sectors);
  for (const Counted& counted : sample.global) {
    bytes += static_cast<double>(counted.bytes);
    sectors += static_cast<double>(counted.sectors);
  }
  return {&sample.launch, sectors > 0 ? efficiency_of(bytes, sectors) : 100};
}

// Of the samples whose group is wanted.
template <class IsWanted>
std::vector<Look> looks_at(const Kernel& kernel, IsWanted is_wanted) {
  std::vector<Look> looks;
  const auto add = [&](const auto& samples) {
    for (const auto& sample : samples) {
      if (sample.launch.group && is_wanted(kernel.groups.at(*sample.launch.group)))
        looks.push_back(look_of(sample));
    }
  };
  add(kernel.counters);
  if (kernel.counters.empty()) add(kernel.profiles);
  return looks;
}

bool all_agree(const std::vector<Look>& looks) {
  return std::ranges::all_of(looks, [&](const Look& look) { return look.agrees_with(looks.front()); });
}

bool are_as_long(const LaunchGroup& first, const LaunchGroup& second) {
  return first.timed == 0 || second.timed == 0 || take_about_as_long(first.seconds, second.seconds);
}

// The sampled group that an unsampled one belongs with, if `fewest_samples` of its kin agree. Its duration
// may differ from theirs if most of the kin take as long as it does. The samples were then taken among such
// launches, and differ only in having had the GPU to themselves.
template <class IsKin>
std::optional<std::uint32_t> vouched_for_by(const Kernel& kernel, const LaunchGroup& group, IsKin is_kin,
                                            std::size_t fewest_samples) {
  const std::vector<Look> looks = looks_at(kernel, is_kin);
  if (looks.size() < fewest_samples || !all_agree(looks)) return std::nullopt;
  const std::uint32_t nearest = std::ranges::min(looks, {}, [&](const Look& look) {
                                  return std::abs(kernel.groups[look.group()].seconds - group.seconds);
                                }).group();
  std::uint64_t kin = 0, as_long = 0;
  for (const LaunchGroup& other : kernel.groups) {
    if (!is_kin(other)) continue;
    kin += other.launches;
    if (are_as_long(other, group)) as_long += other.launches;
  }
  return are_as_long(kernel.groups[nearest], group) || (looks.size() >= ample_samples && 2 * as_long >= kin)
             ? std::optional(nearest)
             : std::nullopt;
}

// The first group whose samples this one's repeat, which may be itself.
std::uint32_t first_like(const Kernel& kernel, std::uint32_t index, const std::vector<Look>& looks) {
  for (const Look& candidate : looks) {
    if (candidate.group() == index) break;
    if (are_as_long(kernel.groups[candidate.group()], kernel.groups[index]) &&
        std::ranges::all_of(looks, [&](const Look& look) {
          return (look.group() != index && look.group() != candidate.group()) ||
                 (look.agrees_with(candidate) && look.launch->range == candidate.launch->range);
        }))
      return candidate.group();
  }
  return index;
}

std::uint32_t home_of(const Kernel& kernel, std::uint32_t index) {
  const LaunchGroup& group = kernel.groups[index];
  if (!group.family) return index;
  const auto has_its_shape = [&](const LaunchGroup& other) { return other.family == group.family; };
  const auto has_its_scalars = [&](const LaunchGroup& other) {
    return has_its_shape(other) && other.scalars == group.scalars;
  };
  const std::vector<Look> looks = looks_at(kernel, has_its_shape);
  if (std::ranges::count(looks, index, &Look::group) > 0) return first_like(kernel, index, looks);
  if (const auto home = vouched_for_by(kernel, group, has_its_scalars, 1)) return *home;
  return vouched_for_by(kernel, group, has_its_shape, ample_samples).value_or(index);
}

// Whether what one sample found comes back after another found something else.
bool alternates(const std::vector<Look>& looks) {
  for (auto look = looks.begin(); look != looks.end(); ++look) {
    const auto agrees = [&](const Look& other) { return other.agrees_with(*look); };
    if (std::any_of(std::find_if_not(look, looks.end(), agrees), looks.end(), agrees)) return true;
  }
  return false;
}

void absorb(LaunchGroup& into, const LaunchGroup& part) {
  const auto weight_of = [](const LaunchGroup& group) {
    return group.timed > 0 ? static_cast<double>(group.launches) : 0;
  };
  if (weight_of(part) > 0)
    into.seconds =
        std::lerp(into.seconds, part.seconds, weight_of(part) / (weight_of(into) + weight_of(part)));
  into.launches += part.launches;
  into.timed += part.timed;
  into.first_ordinal = std::min(into.first_ordinal, part.first_ordinal);
  into.last_ordinal = std::max(into.last_ordinal, part.last_ordinal);
  into.has_mixed_arguments = into.has_mixed_arguments || part.has_mixed_arguments;
}

}  // namespace

void pool_like_launches(Kernel& kernel) {
  std::vector<std::uint32_t> homes;
  homes.reserve(kernel.groups.size());
  for (std::uint32_t i = 0; i < kernel.groups.size(); ++i) homes.push_back(home_of(kernel, i));
  std::vector<LaunchGroup> pooled;
  std::map<std::uint32_t, std::uint32_t> new_indices;  // by home
  for (std::uint32_t i = 0; i < homes.size(); ++i) {
    while (homes[i] != homes[homes[i]]) homes[i] = homes[homes[i]];
    const auto [entry, is_new] = new_indices.try_emplace(homes[i], pooled.size());
    if (is_new) pooled.push_back(kernel.groups[homes[i]]);
    if (homes[i] != i) absorb(pooled[entry->second], kernel.groups[i]);
  }
  const auto move = [&](Launch& launch) {
    if (launch.group) launch.group = new_indices.at(homes.at(*launch.group));
  };
  for (AccessProfile& profile : kernel.profiles) move(profile.launch);
  for (CounterSample& sample : kernel.counters) move(sample.launch);
  kernel.groups = std::move(pooled);
  for (LaunchGroup& group : kernel.groups)
    group.alternates =
        alternates(looks_at(kernel, [&](const LaunchGroup& other) { return &other == &group; }));
}

// Where arguments are mixed, the share of samples that no other resembles estimates the share of launches
// that no sample resembles. That is Good and Turing's estimate.
double share_like_a_sample(const Kernel& kernel, std::uint32_t index) {
  const LaunchGroup& group = kernel.groups.at(index);
  const std::vector<Look> looks =
      looks_at(kernel, [&](const LaunchGroup& other) { return other.family == group.family; });
  const auto own = static_cast<double>(std::ranges::count(looks, index, &Look::group));
  if (own == 0 || !group.has_mixed_arguments) return std::min(own, 1.0);
  const auto repeated = std::ranges::count_if(looks, [&](const Look& look) {
    return std::ranges::count_if(looks, [&](const Look& other) { return other.agrees_with(look); }) > 1;
  });
  return std::max(static_cast<double>(repeated) / static_cast<double>(looks.size()),
                  own / std::max(own, static_cast<double>(group.launches)));
}

}  // namespace coalesce
