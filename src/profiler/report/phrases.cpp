#include "report/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "report/printable.hpp"
#include "report/wording.hpp"

namespace coalesce {

std::string percent(double value) {
  const double tenths = std::round(value * 10);
  // 100% must mean that nothing is lost.
  if (tenths == 1000 && value < 99.995) return "99.9%";
  if (tenths == 0 && value > 0) return "<0.1%";
  return fmt::format("{:.{}f}%", tenths / 10, std::fmod(tenths, 10) == 0 ? 0 : 1);
}

std::string share(const std::optional<double>& value) {
  if (value && *value > 0 && *value <= 0.005) return "<1%";
  return value ? fmt::format("{:.0f}%", 100 * *value) : "?";
}

std::string share_in_words(double value, const char* qualifier) {
  return value <= 0.005 ? "under 1%" : qualifier + (" " + share(value));
}

std::string share_below(const std::optional<double>& value) {
  const std::string text = share(value);
  return !value || text.starts_with('<') ? text : "<" + text;
}

std::string factor_text(double value) {
  return fmt::format("{:.{}f}x", value, value >= 2.95 ? 0 : value >= 1.005 && value < 1.095 ? 2 : 1);
}

std::string number_text(double value) {
  if (std::abs(value) >= 99.5) return fmt::format("{:.0f}", value);
  return std::abs(value) >= 0.01 || value == 0 ? fmt::format("{:.{}g}", value, std::abs(value) < 1 ? 2 : 3)
                                               : "under 0.01";
}

std::string efficiency_text(const Figure& figure) {
  if (!figure.occurs) return "none";
  return figure.efficiency ? percent(*figure.efficiency) : "?";
}

namespace {

// Three digits, in the largest unit that leaves at least 1.
std::string scaled(double value, const std::vector<const char*>& units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return fmt::format("{:.{}f} {}", value, value < 9.95 && unit > 0 ? 1 : 0, units[unit]);
}

std::string bytes_text(double bytes) { return scaled(bytes, {"B", "kB", "MB", "GB", "TB"}); }

}  // namespace

std::string duration_text(const std::optional<double>& seconds) {
  return seconds ? scaled(*seconds * 1e9, {"ns", "us", "ms", "s"}) : "?";
}

std::string waste_text(const KernelResult& kernel) {
  if (!kernel.waste_share) return "?";
  const Bounds part = *kernel.waste_share;
  if (part.most <= negligible_waste) return "none";
  const bool is_certain = part.least > negligible_waste;
  const char* sign = part.least == part.most ? "" : is_certain ? ">" : "<";
  if (!kernel.waste_bytes) return sign + share(is_certain ? part.least : part.most);
  if (kernel.engine != Engine::model && kernel.counted_share < 1) sign = "~";
  return sign + bytes_text(is_certain ? kernel.waste_bytes->least : kernel.waste_bytes->most);
}

std::string banks_text(const KernelResult& kernel) {
  const auto& ratio = kernel.shared.over_ideal;
  return !ratio ? "?" : *ratio == 0 ? "none" : fmt::format("{:.1f}x", *ratio);
}

std::string local_text(const KernelResult& kernel) {
  const auto& bytes = kernel.local.bytes_per_thread;
  return !bytes ? "?" : *bytes == 0 ? "none" : *bytes < 1 ? "<1 B" : bytes_text(*bytes);
}

std::string speed_up_text(const std::optional<double>& speed_up) {
  return speed_up ? fmt::format("{:.2f}x", *speed_up) : "?";
}

std::string rank_text(const std::string& rank) {
  constexpr std::size_t widest = 10;
  std::string name = printable_line(rank);
  if (name.ends_with(".json")) name.resize(name.rfind('.'));
  // The names of a job's files differ at their ends.
  const std::size_t width = display_width(name);
  return width <= widest ? name : ".." + name.substr(bytes_within(name, width - widest + 2));
}

std::string site_text(const Site& site) {
  return site.source ? location_text(*site.source) : fmt::format("instruction {:#x}", site.offset);
}

std::string after_text(const Advice& advice) {
  return advice.after ? words(advice.after) : changes_text(advice.changes);
}

std::string changes_text(const std::vector<EfficiencyChange>& changes) {
  std::vector<std::string> parts;
  parts.reserve(changes.size());
  const auto shows = [](const EfficiencyChange& change) {
    return percent(change.before) != percent(change.after);
  };
  for (const EfficiencyChange& change : changes) {
    if (!shows(change) && std::ranges::any_of(changes, shows)) continue;
    const std::string subject = std::string(name_of(change.kind)) + (parts.empty() ? " efficiency" : "");
    parts.push_back(shows(change)
                        ? fmt::format("{} {} -> {}", subject, percent(change.before), percent(change.after))
                        : fmt::format("{} stays at {}", subject, percent(change.before)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string fields_text(const StructInfo& type) {
  constexpr std::size_t most_named = 8;
  std::array<std::vector<std::string>, 2> names;  // unused, used
  std::uint64_t padding = 0;
  for (const FieldUse& field : type.fields) {
    auto& list = names[field.used ? 1 : 0];
    if (field.name.empty()) {
      padding += field.size;
    } else if (list.size() <= most_named) {
      list.push_back(list.size() < most_named ? field.name : "...");
    }
  }
  std::string text = fmt::format("the kernel uses {}", fmt::join(names[1], ", "));
  if (!names[0].empty()) text += fmt::format(", but not {}", fmt::join(names[0], ", "));
  if (padding > 0) text += fmt::format("; {} bytes of padding", padding);
  return text;
}

std::string provenance_text(const RunResult& run) {
  std::set<Engine> engines;
  for (const KernelResult& kernel : run.kernels) {
    if (kernel.engine) engines.insert(*kernel.engine);
  }
  if (engines.empty()) return "nothing was measured";
  if (engines.contains(Engine::model)) return "predicted from its PTX, not measured";
  const bool both = engines.contains(Engine::both) || engines.size() > 1 ||
                    (engines.contains(Engine::addresses) &&
                     std::ranges::any_of(run.kernels, [](const KernelResult& kernel) {
                       return kernel.dram_share && !kernel.dram_is_estimate;
                     }));
  return fmt::format("measured by {} on {}", both ? "counters and addresses" : name_of(*engines.begin()),
                     fmt::join(run.devices, ", "));
}

}  // namespace coalesce
