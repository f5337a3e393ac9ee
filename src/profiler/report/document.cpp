#include "report/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>

#include "report/phrases.hpp"
#include "report/printable.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

// Generated code can have a line of any length, and a command any number of arguments.
constexpr std::size_t longest_quote = 280;

void add_sites(Block& block, const std::vector<Site>& sites) {
  constexpr std::size_t most_lines = 4;
  for (std::size_t i = 0; i < std::min(sites.size(), most_lines); ++i) {
    const Site& site = sites[i];
    const std::size_t start = site.text.find_first_not_of(" \t\r");
    if (start != std::string::npos) {
      block.source.push_back(
          {site.source->line, shortened(printable_line(site.text.substr(start)), longest_quote)});
    } else if (i > 0) {
      block.entries.push_back({"also", site_text(site)});
    }
  }
  if (sites.size() > most_lines)
    block.entries.push_back({"also", fmt::format("{} more places", sites.size() - most_lines)});
}

std::string coverage_text(const Gate& gate) {
  std::string text = fmt::format("{} of {} kernels", gate.judged(), gate.judgements.size());
  if (gate.judged_launches) text += fmt::format(", {} of launches", percent(100 * *gate.judged_launches));
  if (gate.judged_time) text += fmt::format(", {} of the time", percent(100 * *gate.judged_time));
  return text;
}

// Each distinct remark once, after the kernels that it is about.
template <class RemarksOf>
Remarks gather(const RunResult& run, std::size_t top, const char* heading, RemarksOf remarks_of) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> order;
  std::map<std::string, std::vector<std::string>> labels;
  for (const KernelResult& kernel : run.kernels) {
    for (const std::string& remark : remarks_of(kernel)) {
      if (!labels.contains(remark)) order.push_back(remark);
      labels[remark].push_back(kernel.label);
    }
  }
  Remarks remarks{heading};
  for (std::size_t i = 0; i < std::min(order.size(), top); ++i) {
    std::vector<std::string>& names = labels[order[i]];
    const std::size_t count = names.size();
    names.resize(std::min(count, most_named));
    const std::string more = count > most_named ? fmt::format(" and {} more", count - most_named) : "";
    remarks.items.push_back(fmt::format("{}{}: {}", fmt::join(names, ", "), more, order[i]));
  }
  if (order.size() > top) remarks.items.push_back(left_out_text(order.size() - top, "remark"));
  return remarks;
}

}  // namespace

std::string headline(const RunResult& run) {
  const std::string ranks = run.merged_ranks > 0 ? " (" + counted(run.merged_ranks, "rank") + ")"
                            : run.rank           ? fmt::format(" (rank {})", *run.rank)
                                                 : "";
  return fmt::format("{}{}: {}", shortened(printable_line(run.command), longest_quote), ranks,
                     provenance_text(run));
}

std::vector<Block> alarm_blocks(const RunResult& run) {
  std::vector<Block> blocks;
  for (const Failure& failure : run.failures) {
    const FailureWords result = words(failure);
    Block& block = blocks.emplace_back(
        Block{"FAILED", (result.kernel.empty() ? "" : result.kernel + ": ") + result.cause});
    block.entries.push_back({"error", failure.error + " from " + failure.call});
    if (!failure.detail.empty()) block.entries.push_back({"detail", failure.detail});
    block.entries.push_back({"fix", result.fix});
  }
  if (run.partial) {
    const std::string status = run.exit_status ? fmt::format(" (status {})", *run.exit_status) : "";
    blocks.push_back(
        {"PARTIAL", "The program was interrupted" + status + ". This is what was measured until then."});
  }
  return blocks;
}

Block finding_block(const KernelResult& kernel, const Finding& finding) {
  Block block{.title =
                  fmt::format("{}: {} in {}", site_text(finding.sites.front()), finding.cause, kernel.label)};
  if (kernel.ranks && kernel.ranks->ranks > 1) block.title += ", as on " + kernel.ranks->kept_rank;
  add_sites(block, finding.sites);
  std::vector<Entry>& entries = block.entries;
  const bool only_lines_are_modelled = finding.engine == Engine::model && kernel.engine != Engine::model;
  entries.push_back({only_lines_are_modelled ? "model" : "why", words(finding.seen)});
  if (finding.type && finding.type->definition) {
    const StructInfo& type = *finding.type;
    entries.push_back({"struct", fmt::format("{}{}: {}", location_text(*type.definition),
                                             type.member_path.empty() ? "" : ", at " + type.member_path,
                                             fields_text(type))});
  }
  const FixWords fix = words(finding.advice);
  entries.push_back({"fix", fix.summary, fix.code});
  entries.push_back({"after", changes_text(finding.advice) + " (predicted)"});
  if (finding.advice.gain.speed_up || kernel.seconds) entries.push_back({"gain", words(finding.advice.gain)});
  if (!fix.price.empty()) entries.push_back({"price", fmt::to_string(fmt::join(fix.price, "\n"))});
  if (const auto& further = finding.further) {
    const FixWords other = words(*further);
    const std::string gain = further->gain.speed_up ? ", " + words(further->gain) : "";
    entries.push_back({"or", other.summary + ": " + percent(further->efficiency_after) + gain, other.code});
  }
  return block;
}

Block gate_block(const Gate& gate, std::size_t top) {
  Block block{gate.passed() ? "PASSED" : "FAILED",
              "gate " + words(gate.rule) + (gate.is_predicted ? ", on predicted figures" : "")};
  block.entries.push_back({"covered", coverage_text(gate)});
  for (const std::string& fault : words(gate.faults)) block.entries.push_back({"failed", fault});
  for (const Ruling ruling : {Ruling::failed, Ruling::suppressed, Ruling::undecided, Ruling::not_judged}) {
    std::size_t count = 0;
    for (const Judgement& judgement : gate.judgements) {
      if (judgement.ruling != ruling || ++count > top) continue;
      const std::string reason = judgement.reason.empty() ? "" : " (" + judgement.reason + ")";
      block.entries.push_back(
          {name_of(ruling), fmt::format("{}: {}{}", judgement.kernel->label, words(judgement.why), reason)});
    }
    if (count > top) block.entries.push_back({name_of(ruling), left_out_text(count - top, "kernel")});
  }
  for (const std::string& pattern : gate.unused_suppressions)
    block.entries.push_back({"unused", "the suppression '" + pattern + "' matches no kernel that fails"});
  return block;
}

std::vector<Remarks> kernel_remarks(const RunResult& run, std::size_t top) {
  using K = const KernelResult&;
  using Texts = std::vector<std::string>;
  std::vector<Remarks> all{
      gather(run, top, "Wasteful, cause not known",
             [](K k) { return k.verdict ? Texts{words(k.verdict)} : Texts(); }),
      gather(run, top, "Not measured", [](K k) { return k.engine ? Texts() : words(k.unmeasured); }),
      gather(run, top, "Some launches not measured",
             [](K k) { return k.engine ? words(k.unmeasured) : Texts(); }),
      gather(run, top, "Notes", [](K k) { return words(k.notes); }),
      gather(run, top, "Assumed", [](K k) { return k.assumptions; })};
  std::erase_if(all, [](const Remarks& remarks) { return remarks.items.empty(); });
  return all;
}

std::vector<Section> document(const Report& report) {
  const RunResult& run = report.run;
  const std::size_t top = report.style.top;
  std::vector<Section> sections;
  const auto add = [&](const auto& all) { sections.insert(sections.end(), all.begin(), all.end()); };
  if (report.diff != nullptr) {
    sections.emplace_back(Title{{headline(*report.diff->before), headline(run)}});
    for (const std::string& warning : warnings_of(*report.diff)) sections.emplace_back(Paragraph{warning});
    sections.emplace_back(diff_table(*report.diff, top));
  } else {
    sections.emplace_back(Title{{headline(run)}});
    add(alarm_blocks(run));
    for (const std::string& warning : warnings_of(run)) sections.emplace_back(Paragraph{warning});
    add(std::array{kernel_table(run, top), spread_table(run, top)});
    for (const FindingIndex& index : std::span(run.ranking).first(std::min(run.ranking.size(), top)))
      sections.emplace_back(
          finding_block(run.kernels[index.kernel], run.kernels[index.kernel].findings[index.finding]));
    if (run.ranking.size() > top)
      sections.emplace_back(Paragraph{left_out_text(run.ranking.size() - top, "finding")});
    add(kernel_remarks(run, top));
    sections.emplace_back(notes_of(run));
  }
  for (const Gate& gate : report.gates) sections.emplace_back(gate_block(gate, top));
  return sections;
}

std::string left_out_text(std::size_t count, const char* what) {
  return fmt::format("and {}; --top all shows everything", counted(count, std::string("more ") + what));
}

}  // namespace coalesce
