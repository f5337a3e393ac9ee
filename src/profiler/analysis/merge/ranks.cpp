#include "analysis/merge/ranks.hpp"

#include <algorithm>

#include "analysis/results/figures.hpp"
#include "analysis/results/space_figures.hpp"
#include "analysis/results/times.hpp"

namespace coalesce {
namespace {

Spread of_one_rank(const std::optional<double>& value, double weight, const std::string& rank) {
  return value ? Spread{1, *value, *value, rank, rank, *value, weight} : Spread{};
}

// A model that knows no grid knows no counts; each rank then weighs as one request.
double sector_weight(const Figure& figure) {
  return figure.sectors ? static_cast<double>(*figure.sectors) : figure.sectors_per_request.value_or(0);
}

PooledAccess of_one_rank(const Figure& figure, const std::string& rank) {
  return {figure.occurs && !figure.efficiency ? 1U : 0U, figure.sectors, figure.requests,
          of_one_rank(figure.efficiency, sector_weight(figure), rank),
          of_one_rank(figure.sectors_per_request, static_cast<double>(figure.requests.value_or(1)), rank)};
}

void pool(Spread& into, const Spread& other) {
  if (other.ranks == 0) return;
  if (into.ranks == 0 || other.least < into.least) {
    into.least = other.least;
    into.least_rank = other.least_rank;
  }
  if (into.ranks == 0 || other.most > into.most) {
    into.most = other.most;
    into.most_rank = other.most_rank;
  }
  into.ranks += other.ranks;
  into.weight += other.weight;
  if (into.weight > 0) into.mean += (other.mean - into.mean) * (other.weight / into.weight);
}

using Count = std::optional<std::uint64_t>;

Count sum(const Count& a, const Count& b) { return a && b ? Count(*a + *b) : std::nullopt; }

void pool(PooledAccess& into, const PooledAccess& other) {
  into.unknown_ranks += other.unknown_ranks;
  into.sectors = sum(into.sectors, other.sectors);
  into.requests = sum(into.requests, other.requests);
  pool(into.efficiency, other.efficiency);
  pool(into.sectors_per_request, other.sectors_per_request);
}

std::optional<double> mean_of(const Spread& spread) {
  return spread.ranks > 0 ? std::optional(spread.mean) : std::nullopt;
}

Figure pooled_figure(const PooledAccess& access) {
  if (access.unknown_ranks > 0) return {};
  return {access.efficiency.ranks > 0, mean_of(access.efficiency), access.sectors, access.requests,
          mean_of(access.sectors_per_request)};
}

}  // namespace

RankSummary summarise(const Recording& recording, const Kernel& kernel, const std::string& rank) {
  KernelResult own;
  add_figures(kernel, own);
  add_time(recording, kernel, own);
  RankSummary summary{.ranks = 1, .launches = kernel.launches, .kept_rank = rank};
  if (!own.engine) return summary;
  summary.measured_ranks = 1;
  add_space_figures(kernel, own);
  summary.wavefronts = own.shared.wavefronts;
  summary.ideal_wavefronts = own.shared.ideal_wavefronts;
  summary.local_sectors = own.local.sectors;
  summary.over_ideal =
      of_one_rank(own.shared.over_ideal, static_cast<double>(own.shared.ideal_wavefronts.value_or(1)), rank);
  summary.local_bytes_per_thread = of_one_rank(own.local.bytes_per_thread, 1, rank);
  summary.sampled_launches = own.sampled_launches;
  double sectors = 0;
  for (const AccessKind kind : all_kinds) {
    summary.global[kind] = of_one_rank(own.global[kind], rank);
    sectors += sector_weight(own.global[kind]);
  }
  const auto launches = static_cast<double>(std::max<std::uint64_t>(kernel.launches, 1));
  summary.seconds = of_one_rank(own.seconds, launches, rank);
  summary.dram_share = of_one_rank(own.dram_share, launches * own.seconds.value_or(0), rank);
  if (own.waste_share) {
    summary.least_waste_share = of_one_rank(own.waste_share->least, sectors, rank);
    summary.most_waste_share = of_one_rank(own.waste_share->most, sectors, rank);
  }
  if (own.waste_bytes) {
    summary.least_waste_bytes = of_one_rank(own.waste_bytes->least, launches, rank);
    summary.most_waste_bytes = of_one_rank(own.waste_bytes->most, launches, rank);
  }
  return summary;
}

void pool(RankSummary& into, const RankSummary& other) {
  for (const auto count :
       {&RankSummary::wavefronts, &RankSummary::ideal_wavefronts, &RankSummary::local_sectors}) {
    if (other.measured_ranks > 0)
      into.*count = into.measured_ranks > 0 ? sum(into.*count, other.*count) : other.*count;
  }
  into.ranks += other.ranks;
  into.measured_ranks += other.measured_ranks;
  into.launches += other.launches;
  into.sampled_launches += other.sampled_launches;
  for (const AccessKind kind : all_kinds) pool(into.global[kind], other.global[kind]);
  for (const auto spread :
       {&RankSummary::over_ideal, &RankSummary::local_bytes_per_thread, &RankSummary::seconds,
        &RankSummary::dram_share, &RankSummary::least_waste_share, &RankSummary::most_waste_share,
        &RankSummary::least_waste_bytes, &RankSummary::most_waste_bytes}) {
    pool(into.*spread, other.*spread);
  }
}

void add_rank_figures(const RankSummary& summary, KernelResult& result) {
  result.ranks = summary;
  result.launches = summary.launches;
  if (summary.measured_ranks == 0) return;
  const auto known_to_all = [&](const Spread& least, const Spread& most) {
    return least.ranks == summary.measured_ranks ? std::optional(Bounds{least.mean, most.mean})
                                                 : std::nullopt;
  };
  result.sampled_launches = summary.sampled_launches;
  for (const AccessKind kind : all_kinds) result.global[kind] = pooled_figure(summary.global[kind]);
  result.waste_share = known_to_all(summary.least_waste_share, summary.most_waste_share);
  result.waste_bytes = known_to_all(summary.least_waste_bytes, summary.most_waste_bytes);
  const auto mean_of_all = [&](const Spread& spread) {
    return spread.ranks == summary.measured_ranks ? mean_of(spread) : std::nullopt;
  };
  result.shared = {summary.wavefronts, summary.ideal_wavefronts, mean_of_all(summary.over_ideal)};
  result.local = {summary.local_sectors, mean_of_all(summary.local_bytes_per_thread)};
  result.seconds = mean_of(summary.seconds);
  result.dram_share = mean_of(summary.dram_share);
  // Earlier recordings have times only from the counters.
  if (result.seconds && result.engine == Engine::addresses && !result.sampled_time_share)
    result.engine = Engine::both;
}

}  // namespace coalesce
