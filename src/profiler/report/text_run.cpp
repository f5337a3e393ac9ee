#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>

#include "report/phrases.hpp"
#include "report/text.hpp"
#include "report/text_layout.hpp"

namespace coalesce {
namespace {

std::string entry(const char* label, const std::string& text) {
  return wrapped(fmt::format("  {:<7}", label), text);
}

std::string failure_block(const FailureResult& result) {
  const Failure& failure = result.failure;
  std::string out = wrapped("FAILED   ", (result.kernel.empty() ? "" : result.kernel + ": ") + result.cause);
  out += entry("error", failure.error + " from " + failure.call);
  if (!failure.detail.empty()) out += entry("detail", failure.detail);
  return out + entry("fix", result.fix) + '\n';
}

std::string per_request(const Figure& figure) {
  if (!figure.sectors_per_request) return figure.occurs ? "?" : "-";
  return fmt::format("{:.{}g}", *figure.sectors_per_request, 2);
}

std::string kernel_table(const RunResult& run) {
  struct Column {
    const char* heading;
    bool is_shown;
    std::function<std::string(const KernelResult&)> cell;
  };
  const auto any = [&](auto holds) { return std::ranges::any_of(run.kernels, holds); };
  const bool was_run = any([](const KernelResult& k) { return k.launches > 0; });
  const bool timed = any([](const KernelResult& k) { return k.seconds.has_value(); });
  const std::vector<Column> columns{
      {"kernel", true, [](const KernelResult& k) { return k.label; }},
      {"sampled", was_run,
       [](const KernelResult& k) { return fmt::format("{}/{}", k.sampled_launches, k.launches); }},
      {"time", timed, [](const KernelResult& k) { return duration_text(k.seconds); }},
      {"share", timed, [](const KernelResult& k) { return share(k.time_share); }},
      {"load", true, [](const KernelResult& k) { return efficiency_text(k.load); }},
      {"store", true, [](const KernelResult& k) { return efficiency_text(k.store); }},
      {"atomic", any([](const KernelResult& k) { return k.atomic.efficiency.has_value(); }),
       [](const KernelResult& k) { return efficiency_text(k.atomic); }},
      {"sec/req", true,
       [](const KernelResult& k) { return per_request(k.load) + "/" + per_request(k.store); }},
      {"DRAM", timed, [](const KernelResult& k) { return share(k.dram_share); }},
      {"waste", true, waste_text},
  };
  std::vector<std::vector<std::string>> rows(1);
  for (const Column& column : columns) {
    if (column.is_shown) rows.back().emplace_back(column.heading);
  }
  for (const KernelResult& kernel : run.kernels) {
    if (!kernel.engine) continue;
    rows.emplace_back();
    for (const Column& column : columns) {
      if (column.is_shown) rows.back().push_back(column.cell(kernel));
    }
  }
  return table(rows) + '\n';
}

std::string fix_entries(const char* label, const Fix& fix) {
  std::string out = entry(label, fix.summary);
  for (const std::string& line : fix.code) out += wrapped("           ", line);
  return out;
}

std::string finding_block(const KernelResult& kernel, const Finding& finding) {
  constexpr std::size_t most_lines = 4;
  std::string out = wrapped("", fmt::format("{}: {} in {}", site_text(finding.sites.front()),
                                            name_of(finding.cause), kernel.label));
  for (std::size_t i = 0; i < std::min(finding.sites.size(), most_lines); ++i) {
    const Site& site = finding.sites[i];
    const std::string text = site.text.substr(std::min(site.text.size(), site.text.find_first_not_of(" \t")));
    if (!text.empty()) {
      out += wrapped(fmt::format("{:>6} | ", site.source->line), text);
    } else if (i > 0) {
      out += entry("also", site_text(site));
    }
  }
  if (finding.sites.size() > most_lines)
    out += entry("also", fmt::format("{} more places", finding.sites.size() - most_lines));
  const bool only_lines_are_modelled = finding.engine == Engine::model && kernel.engine != Engine::model;
  out += entry(only_lines_are_modelled ? "model" : "why", finding.seen);
  if (finding.type && finding.type->definition) {
    const StructInfo& type = *finding.type;
    out += entry("struct",
                 fmt::format("{}{}: {}", location_text(*type.definition),
                             type.member_path.empty() ? "" : ", at " + type.member_path, fields_text(type)));
  }
  out += fix_entries("fix", finding.fix);
  out += entry("after", changes_text(finding) + " (predicted)");
  if (finding.gain.speed_up || kernel.seconds) out += entry("gain", finding.gain.words);
  if (!finding.fix.price.empty())
    out += entry("price", fmt::format("{}", fmt::join(finding.fix.price, "\n")));
  if (finding.further_fix) {
    Fix further = *finding.further_fix;
    further.summary += ": 100%" + (finding.further_gain.speed_up ? ", " + finding.further_gain.words : "");
    out += fix_entries("or", further);
  }
  return out + '\n';
}

// Each distinct remark once, after the kernels that it is about.
std::string remarks(const RunResult& run, const char* heading,
                    const std::function<std::vector<std::string>(const KernelResult&)>& of_kernel) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> order;
  std::map<std::string, std::vector<std::string>> labels;
  for (const KernelResult& kernel : run.kernels) {
    for (const std::string& remark : of_kernel(kernel)) {
      if (!labels.contains(remark)) order.push_back(remark);
      labels[remark].push_back(kernel.label);
    }
  }
  std::string out;
  for (const std::string& remark : order) {
    std::vector<std::string>& names = labels[remark];
    const std::size_t count = names.size();
    names.resize(std::min(count, most_named));
    const std::string more = count > most_named ? fmt::format(" and {} more", count - most_named) : "";
    out += wrapped("  - ", fmt::format("{}{}: {}", fmt::join(names, ", "), more, remark));
  }
  return out.empty() ? out : fmt::format("{}\n{}\n", heading, out);
}

}  // namespace

std::string to_text(const RunResult& run) {
  std::string out =
      wrapped("", fmt::format("coalesce-report: {}: {}", run.command, provenance_text(run))) + '\n';
  for (const FailureResult& failure : run.failures) out += failure_block(failure);
  if (run.partial)
    out +=
        wrapped("PARTIAL  ",
                fmt::format("The program was interrupted (status {}). This is what was measured until then.",
                            run.exit_status.value_or(0))) +
        '\n';
  for (const std::string& warning : run.warnings) out += wrapped("", warning) + '\n';
  if (run.has_figures()) out += kernel_table(run);
  for (const FindingIndex& index : run.ranking)
    out += finding_block(run.kernels[index.kernel], run.kernels[index.kernel].findings[index.finding]);

  using Remarks = std::vector<std::string>;
  out += remarks(run, "Wasteful, cause not known:", [](const KernelResult& k) {
    return k.verdict.empty() ? Remarks() : Remarks{k.verdict};
  });
  out += remarks(run,
                 "Not measured:", [](const KernelResult& k) { return k.engine ? Remarks() : k.unmeasured; });
  out += remarks(run, "Some launches not measured:", [](const KernelResult& k) {
    return k.engine ? k.unmeasured : Remarks();
  });
  out += remarks(run, "Notes:", &KernelResult::notes);
  out += remarks(run, "Assumed:", &KernelResult::assumptions);
  for (const std::string& note : run.notes) out += wrapped("", note);
  while (out.ends_with("\n\n")) out.pop_back();
  return out;
}

}  // namespace coalesce
