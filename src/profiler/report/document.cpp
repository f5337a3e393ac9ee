#include "report/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>

#include "report/phrases.hpp"
#include "report/printable.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

// So that a report fits on a screen, unless --top asks for more.
constexpr std::size_t usual_edits = 3;
constexpr std::size_t usual_list = 30;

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
    remarks.items.push_back(some_of(labels[order[i]], most_named) + ": " + order[i]);
  }
  if (order.size() > top) remarks.items.push_back(left_out_text(order.size() - top, "remark"));
  return remarks;
}

// A program with many kernels would otherwise have this note for each, with another number.
void add_partly_sampled(const RunResult& run, std::size_t top, Remarks& notes) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> kernels;
  for (const KernelResult& kernel : run.kernels) {
    if (std::ranges::count(kernel.notes, RemarkKind::partly_sampled, &Remark::kind) > 0)
      kernels.push_back(fmt::format("{} ({})", kernel.label, share(kernel.sampled_time_share)));
  }
  if (kernels.empty()) return;
  notes.items.push_back(fmt::format(
      "the samples stand for only part of the time of {}; -s and -c choose which launches are sampled",
      some_of(kernels, top == SIZE_MAX ? top : most_named)));
}

void add_edits(const RunResult& run, const TextStyle& style, std::vector<Section>& sections) {
  const bool shows_all = style.top == SIZE_MAX;
  const std::span edits(run.edits);
  const auto advised =
      static_cast<std::size_t>(std::ranges::count(edits, Edit::Worth::advised, &Edit::worth));
  const std::size_t shown = shows_all ? edits.size() : std::min(advised, style.top.value_or(usual_edits));
  for (std::size_t i = 0; i < shown; ++i) {
    Block block = edit_block(run, edits[i], shows_all);
    block.title = fmt::format("{}. {}", i + 1, block.title);
    sections.emplace_back(std::move(block));
  }
  if (shows_all) return;
  Paragraph rest;
  if (advised > shown) rest.push_back(left_out_text(advised - shown, "edit"));
  std::ranges::move(unadvised_texts(run, style.top.value_or(usual_edits)), std::back_inserter(rest));
  if (advised < edits.size() && !rest.empty()) rest.back() += " --top all shows everything.";
  sections.emplace_back(std::move(rest));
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
  Remarks notes = gather(run, top, "Notes", [](K k) {
    std::vector<Remark> own = k.notes;
    std::erase_if(own, [](const Remark& note) { return note.kind == RemarkKind::partly_sampled; });
    return words(own);
  });
  add_partly_sampled(run, top, notes);
  std::vector<Remarks> all{
      gather(run, top, "Kernels that waste sectors, for no known cause",
             [](K k) { return k.verdict ? Texts{words(k.verdict)} : Texts(); }),
      gather(run, top, "Kernels that take much time, and get no advice",
             [](K k) { return k.limit ? Texts{words(k.limit)} : Texts(); }),
      gather(run, top, "Not measured", [](K k) { return k.engine ? Texts() : words(k.unmeasured); }),
      gather(run, top, "Some launches not measured",
             [](K k) { return k.engine ? words(k.unmeasured) : Texts(); }),
      notes,
      gather(run, top, "The model assumed", [](K k) { return k.assumptions; })};
  std::erase_if(all, [](const Remarks& remarks) { return remarks.items.empty(); });
  return all;
}

std::vector<Section> document(const Report& report) {
  const RunResult& run = report.run;
  const std::size_t top = report.style.top.value_or(usual_list);
  std::vector<Section> sections;
  const auto add = [&](const auto& all) { sections.insert(sections.end(), all.begin(), all.end()); };
  if (report.diff != nullptr) {
    sections.emplace_back(Title{{headline(*report.diff->before), headline(run)}});
    for (const std::string& warning : warnings_of(*report.diff)) sections.emplace_back(Paragraph{warning});
    sections.emplace_back(diff_table(*report.diff, top));
    sections.emplace_back(summary_of(*report.diff));
  } else {
    sections.emplace_back(Title{{headline(run)}});
    add(alarm_blocks(run));
    for (const std::string& warning : warnings_of(run)) sections.emplace_back(Paragraph{warning});
    add_edits(run, report.style, sections);
    add(std::array{kernel_table(run, report.style.top ? top : rows_worth_showing(run, top)),
                   spread_table(run, top)});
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
