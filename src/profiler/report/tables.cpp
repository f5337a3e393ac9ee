#include "report/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "report/phrases.hpp"

namespace coalesce {
namespace {

using Row = std::vector<std::string>;
using Value = std::optional<double>;

std::string per_request(const Figure& figure) {
  if (!figure.sectors_per_request) return figure.occurs ? "?" : "-";
  return *figure.sectors_per_request < 10 ? fmt::format("{:.2g}", *figure.sectors_per_request)
                                          : fmt::format("{:.0f}", *figure.sectors_per_request);
}

Value waste_value(const KernelResult& kernel) {
  if (kernel.waste_bytes) return kernel.waste_bytes->least;
  return kernel.waste_share ? Value(kernel.waste_share->least) : std::nullopt;
}

bool has_conflicts(const KernelResult& kernel) { return kernel.shared.over_ideal > 1.05; }
bool uses_local(const KernelResult& kernel) {
  return kernel.local.bytes_per_thread >= 1.0 ||
         std::ranges::count(kernel.findings, "local-memory", &Finding::cause) > 0;
}

template <class Spell>
std::string range_text(const Spread& spread, bool is_unknown, Spell spell) {
  if (spread.ranks == 0) return is_unknown ? "?" : "none";
  const std::string least = spell(spread.least);
  const std::string most = spell(spread.most);
  return least == most ? least : least + ".." + most;
}

template <class Spell>
std::string change(const KernelPair& pair, Spell spell) {
  const std::string before = pair.before != nullptr ? spell(*pair.before) : "new";
  const std::string after = pair.after != nullptr ? spell(*pair.after) : "gone";
  return before == after ? before : before + " -> " + after;
}

Table cut_to(Table table, std::size_t top) {
  table.left_out = table.rows.size() - std::min(table.rows.size(), top);
  table.rows.resize(table.rows.size() - table.left_out);
  return table;
}

}  // namespace

std::vector<KernelColumn> kernel_columns(const RunResult& run) {
  using K = const KernelResult&;
  const auto any = [&](auto holds) { return std::ranges::any_of(run.kernels, holds); };
  const bool timed = any([](K k) { return k.seconds.has_value(); });
  std::vector<KernelColumn> columns;
  const auto add = [&](bool is_shown, const KernelColumn& column) {
    if (is_shown) columns.push_back(column);
  };
  add(any([](K k) { return k.launches > 0; }),
      {"sampled", "The launches that were sampled, and all launches",
       [](K k) { return fmt::format("{}/{}", k.sampled_launches, k.launches); },
       [](K k) { return Value(k.launches); }});
  add(timed, {"time", "The mean time of a launch", [](K k) { return duration_text(k.seconds); },
              [](K k) { return k.seconds; }});
  add(timed, {"share", "Its share of the time of all kernels",
              [](K k) { return k.share_is_bound ? share_below(k.time_share) : share(k.time_share); },
              [](K k) { return k.time_share; }});
  add(true, {"load", "Mean efficiency: the bytes that loads ask for, of the bytes that they move",
             [](K k) { return efficiency_text(k.global[AccessKind::load]); },
             [](K k) { return k.global[AccessKind::load].efficiency; }});
  add(true, {"store", "Mean efficiency: the bytes that stores write, of the bytes that they move",
             [](K k) { return efficiency_text(k.global[AccessKind::store]); },
             [](K k) { return k.global[AccessKind::store].efficiency; }});
  add(any([](K k) { return k.global[AccessKind::atomic].efficiency.has_value(); }),
      {"atomic", "Mean efficiency: the bytes that atomics update, of the bytes that they move",
       [](K k) { return efficiency_text(k.global[AccessKind::atomic]); },
       [](K k) { return k.global[AccessKind::atomic].efficiency; }});
  add(true, {"sectors", "The mean number of 32-byte sectors in a warp's load / in its store",
             [](K k) {
               return per_request(k.global[AccessKind::load]) + "/" +
                      per_request(k.global[AccessKind::store]);
             },
             [](K k) {
               return std::max(k.global[AccessKind::load].sectors_per_request,
                               k.global[AccessKind::store].sectors_per_request);
             }});
  add(any(has_conflicts),
      {"banks", "Shared memory's wavefronts, as a mean multiple of those needed without bank conflicts",
       banks_text, [](K k) { return k.shared.over_ideal; }});
  add(any(uses_local), {"local", "The mean bytes that a thread moves to and from local memory", local_text,
                        [](K k) { return k.local.bytes_per_thread; }});
  add(timed, {"DRAM", "The mean share of DRAM's peak bandwidth that it uses",
              [](K k) {
                const std::string text = share(k.dram_share);
                return k.dram_is_estimate && !text.starts_with('<') ? "~" + text : text;
              },
              [](K k) { return k.dram_share; }});
  add(true, {"waste", "The mean bytes that a launch moves beyond the fewest sectors possible, or their share",
             waste_text, waste_value});
  return columns;
}

std::size_t rows_worth_showing(const RunResult& run, std::size_t most) {
  constexpr std::size_t short_table = 8;
  const auto matter = std::ranges::count_if(run.kernels, [](const KernelResult& kernel) {
    return kernel.engine && kernel.time_share.value_or(1) >= worthwhile_share;
  });
  return std::clamp(static_cast<std::size_t>(matter), short_table, most);
}

Table kernel_table(const RunResult& run, std::size_t top) {
  const std::vector<KernelColumn> columns = kernel_columns(run);
  Table table{{"kernel"}};
  for (const KernelColumn& column : columns) table.headings.emplace_back(column.heading);
  for (const KernelResult& kernel : run.kernels) {
    if (!kernel.engine) continue;
    Row& row = table.rows.emplace_back(Row{kernel.label});
    for (const KernelColumn& column : columns) row.push_back(column.text(kernel));
  }
  return cut_to(std::move(table), top);
}

Table spread_table(const RunResult& run, std::size_t top) {
  const bool timed =
      std::ranges::any_of(run.kernels, [](const KernelResult& k) { return k.seconds.has_value(); });
  Table table{{"kernel", "ranks", "load", "store", "worst"}};
  table.caption = "Spread across ranks";
  if (timed) table.headings.insert(table.headings.end(), {"time", "slowest"});
  for (const KernelResult& kernel : run.kernels) {
    if (!kernel.engine || !kernel.ranks) continue;
    const RankSummary& ranks = *kernel.ranks;
    const auto efficiency = [](const PooledAccess& access) {
      return range_text(access.efficiency, access.unknown_ranks > 0, percent);
    };
    const auto highest = [](const Spread& spread) {
      return spread.least < spread.most ? rank_text(spread.most_rank) : "-";
    };
    Row& row = table.rows.emplace_back(
        Row{kernel.label, fmt::format("{}/{}", ranks.measured_ranks, run.merged_ranks),
            efficiency(ranks.global[AccessKind::load]), efficiency(ranks.global[AccessKind::store]),
            highest(ranks.least_waste_share)});
    if (timed)
      row.insert(row.end(), {range_text(ranks.seconds, true, duration_text), highest(ranks.seconds)});
  }
  return cut_to(std::move(table), top);
}

Table diff_table(const RunDiff& diff, std::size_t top) {
  const bool timed =
      std::ranges::any_of(diff.pairs, [](const KernelPair& pair) { return pair.speed_up.has_value(); });
  const auto has_atomics = [](const KernelResult& k) {
    return k.global[AccessKind::atomic].efficiency.has_value();
  };
  std::vector<AccessKind> kinds{AccessKind::load, AccessKind::store};
  const auto in_either = [&](const auto& holds) {
    return std::ranges::any_of(diff.before->kernels, holds) ||
           std::ranges::any_of(diff.after->kernels, holds);
  };
  const bool shows_banks = in_either(has_conflicts), shows_local = in_either(uses_local);
  if (in_either(has_atomics)) kinds.push_back(AccessKind::atomic);
  Table table{{"kernel"}};
  for (const AccessKind kind : kinds) table.headings.emplace_back(name_of(kind));
  if (shows_banks) table.headings.emplace_back("banks");
  if (shows_local) table.headings.emplace_back("local");
  table.headings.emplace_back(timed ? "time" : "waste");
  if (timed) table.headings.emplace_back("speed-up");
  std::vector<KernelPair> pairs = diff.pairs;
  std::erase_if(pairs, std::mem_fn(&KernelPair::is_left_out));
  if (pairs.size() > top)
    std::ranges::stable_partition(
        pairs, [](const KernelPair& pair) { return pair.efficiency_changed || pair.is_slower; });
  for (const KernelPair& pair : pairs) {
    Row& row = table.rows.emplace_back(Row{(pair.after != nullptr ? pair.after : pair.before)->label});
    for (const AccessKind kind : kinds)
      row.push_back(change(pair, [&](const KernelResult& k) { return efficiency_text(k.global[kind]); }));
    if (shows_banks) row.push_back(change(pair, banks_text));
    if (shows_local) row.push_back(change(pair, local_text));
    row.push_back(change(
        pair, [&](const KernelResult& k) { return timed ? duration_text(k.seconds) : waste_text(k); }));
    if (timed) row.push_back(speed_up_text(pair.speed_up));
  }
  return cut_to(std::move(table), top);
}

}  // namespace coalesce
