#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "analysis/results/figures.hpp"
#include "report/formats.hpp"
#include "report/phrases.hpp"
#include "report/printable.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

using Cells = std::vector<std::pair<std::string, std::string>>;  // heading and cell

std::string text_cell(const std::string& raw) {
  const std::string text = printable_line(raw);
  if (text.empty()) return "";
  std::string cell = "\"";
  // A spreadsheet would run it as a formula, quoted or not.
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@") == first) cell += '\'';
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

template <class Number>
std::string number_cell(const std::optional<Number>& value) {
  return value ? fmt::format("{}", *value) : "";
}

void add_range(Cells& cells, const std::string& name, const std::optional<Bounds>& range) {
  cells.emplace_back(name + "_least", range ? fmt::format("{}", range->least) : "");
  cells.emplace_back(name + "_most", range ? fmt::format("{}", range->most) : "");
}

Cells cells_of(const KernelResult& kernel) {
  const char* basis = !kernel.engine ? "" : kernel.engine == Engine::model ? "predicted" : "measured";
  Cells cells{{"kernel", text_cell(kernel.name)},
              {"label", text_cell(kernel.label)},
              {"engine", kernel.engine ? name_of(*kernel.engine) : ""},
              {"basis", basis},
              {"launches", kernel.launches > 0 ? std::to_string(kernel.launches) : ""},
              {"sampled_launches", kernel.symbol.empty() ? "" : std::to_string(kernel.sampled_launches)},
              {"seconds", number_cell(kernel.seconds)},
              {"time_share", number_cell(kernel.time_share)},
              {"dram_share", number_cell(kernel.dram_share)}};
  for (const AccessKind kind : all_kinds) {
    const std::string name = name_of(kind);
    cells.emplace_back(name + "_efficiency", number_cell(kernel.global[kind].efficiency));
    cells.emplace_back(name + "_sectors", number_cell(kernel.global[kind].sectors));
    cells.emplace_back(name + "_requests", number_cell(kernel.global[kind].requests));
  }
  add_range(cells, "waste_share", kernel.waste_share);
  add_range(cells, "waste_bytes", kernel.waste_bytes);
  std::vector<std::string> findings;
  findings.reserve(kernel.findings.size());
  for (const Finding& finding : kernel.findings)
    findings.push_back(fmt::format("{} at {}", finding.cause, site_text(finding.sites.front())));
  cells.emplace_back("findings", text_cell(fmt::format("{}", fmt::join(findings, "; "))));
  cells.emplace_back("unmeasured", text_cell(fmt::format("{}", fmt::join(words(kernel.unmeasured), "; "))));
  return cells;
}

// These come last, so that the columns of earlier versions keep their places.
void add_spaces(Cells& cells, const KernelResult& kernel, const std::string& prefix = "") {
  cells.emplace_back(prefix + "shared_wavefronts", number_cell(kernel.shared.wavefronts));
  cells.emplace_back(prefix + "shared_ideal_wavefronts", number_cell(kernel.shared.ideal_wavefronts));
  cells.emplace_back(prefix + "local_sectors", number_cell(kernel.local.sectors));
}

Cells cells_with_spread(const KernelResult& kernel) {
  Cells cells = cells_of(kernel);
  const RankSummary ranks = kernel.ranks.value_or(RankSummary{});
  const auto add_spread = [&](const char* name, const Spread& spread) {
    add_range(cells, name,
              spread.ranks > 0 ? std::optional(Bounds{spread.least, spread.most}) : std::nullopt);
  };
  cells.emplace_back("measured_ranks", std::to_string(ranks.measured_ranks));
  add_spread("load_efficiency", ranks.global[AccessKind::load].efficiency);
  add_spread("store_efficiency", ranks.global[AccessKind::store].efficiency);
  add_spread("seconds", ranks.seconds);
  cells.emplace_back("findings_from", text_cell(ranks.kept_rank));
  return cells;
}

Cells cells_of(const KernelPair& pair) {
  Cells cells;
  for (const auto& [side, kernel] : {std::pair("before_", pair.before), std::pair("after_", pair.after)}) {
    for (auto& [heading, cell] : kernel != nullptr ? cells_of(*kernel) : cells_of(KernelResult{}))
      cells.emplace_back(side + heading, std::move(cell));
  }
  cells.emplace_back("speed_up", number_cell(pair.speed_up));
  add_spaces(cells, pair.before != nullptr ? *pair.before : KernelResult{}, "before_");
  add_spaces(cells, pair.after != nullptr ? *pair.after : KernelResult{}, "after_");
  return cells;
}

template <class Item, class CellsOf>
std::string csv_of(const std::vector<Item>& items, CellsOf cells_of_item) {
  std::string out;
  const auto add_row = [&](const Cells& cells, std::string Cells::value_type::* part) {
    for (const auto& cell : cells) out.append(cell.*part).append(&cell == &cells.back() ? "\r\n" : ",");
  };
  add_row(cells_of_item(Item{}), &Cells::value_type::first);
  for (const Item& item : items) add_row(cells_of_item(item), &Cells::value_type::second);
  return out;
}

}  // namespace

// RFC 4180, with a row for each kernel. What is unknown or does not occur is an empty cell.
std::string to_csv(const Report& report) {
  if (report.diff != nullptr)
    return csv_of(report.diff->pairs, [](const KernelPair& pair) { return cells_of(pair); });
  return csv_of(report.run.kernels, [&](const KernelResult& kernel) {
    Cells cells = report.run.merged_ranks > 0 ? cells_with_spread(kernel) : cells_of(kernel);
    add_spaces(cells, kernel);
    cells.emplace_back("counted_share",
                       kernel.engine ? number_cell(std::optional(kernel.counted_share)) : "");
    return cells;
  });
}

}  // namespace coalesce
