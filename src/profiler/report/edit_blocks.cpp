#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/access/behaviour.hpp"
#include "recording/collections.hpp"
#include "report/document.hpp"
#include "report/phrases.hpp"
#include "report/printable.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

std::vector<std::string> kernels_of(const RunResult& run, const Edit& edit) {
  std::vector<std::string> labels;
  labels.reserve(edit.findings.size());
  for (const FindingIndex& index : edit.findings) labels.push_back(run.kernels[index.kernel].label);
  return labels;
}

// "app.cu:12: under-aligned in advance"
std::string title_of(const RunResult& run, const Edit& edit) {
  const Finding& lead = run[edit.findings.front()];
  // A line of a library, or an instruction, would tell its caller nothing.
  const bool is_call = !lead.advice.places.library.empty();
  const ScriptCall script = lead.call.script.value_or(ScriptCall{});
  const bool has_own_line = !is_call && lead.sites.front().source;
  if (script.site && !has_own_line)
    return fmt::format("{}: {} in {}", location_text(*script.site->source), lead.cause,
                       script.operation.empty() ? some_of(kernels_of(run, edit), 2) : script.operation);
  if (is_call && !script.operation.empty())
    return fmt::format("{} in {}{}", lead.cause, script.operation,
                       script.is_backward ? ", in the backward pass" : "");
  const std::string place = !is_call                  ? site_text(lead.sites.front()) + ": "
                            : lead.call.range.empty() ? ""
                                                      : lead.call.range + ": ";
  return fmt::format("{}{} in {}", place, lead.cause, some_of(kernels_of(run, edit), 2));
}

void add_lines(Block& block, const RunResult& run, const Edit& edit) {
  constexpr std::size_t most_lines = 3;
  const Site& first = run[edit.findings.front()].sites.front();
  const std::size_t each = edit.findings.size() == 1 ? 2 : 1;
  std::vector<std::string> others;
  for (const FindingIndex& index : edit.findings) {
    for (std::size_t i = 0; i < run[index].sites.size(); ++i) {
      const Site& site = run[index].sites[i];
      const std::size_t start = site.text.find_first_not_of(" \t\r");
      const bool is_quotable =
          start != std::string::npos && first.source && site.source->file == first.source->file;
      if (is_quotable && std::ranges::count(block.source, site.source->line, &QuotedLine::number) > 0)
        continue;
      if (is_quotable && i < each && block.source.size() < most_lines) {
        block.source.push_back(
            {site.source->line, shortened(printable_line(site.text.substr(start)), longest_quote)});
      } else if (&site != &first && site.source) {
        add_unique(others, site_text(site));
      }
    }
  }
  if (!others.empty()) block.entries.push_back({"also", some_of(others, 2)});
}

std::string shape_text(const Dim3& size) {
  if (size.z > 1) return fmt::format("{}x{}x{}", size.x, size.y, size.z);
  return size.y > 1 ? fmt::format("{}x{}", size.x, size.y) : std::to_string(size.x);
}

std::string call_text(const Call& call) {
  std::string text = fmt::format("{} blocks of {} threads", call.grid ? shape_text(*call.grid) : "?",
                                 shape_text(call.block));
  if (!call.site) return text;
  return fmt::format("{}, from {}{}", text, call.site->function,
                     call.site->source ? " at " + location_text(*call.site->source) : "");
}

std::string_view trimmed(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

// The script's line stands for the kernel's, which is a library's or unknown.
void add_script_line(Block& block, const RunResult& run, const Edit& edit) {
  const Call& launch = run[edit.findings.front()].call;
  const ScriptCall& script = launch.script.value();
  const std::string_view text = trimmed(script.text);
  if (!text.empty())
    block.source.push_back(
        {script.site->source->line, shortened(printable_line(std::string(text)), longest_quote)});
  std::string caller =
      script.expression == text ? "" : shortened(printable_line(script.expression), longest_quote);
  if (script.through)
    caller += fmt::format("{}{} at {}", caller.empty() ? "" : ", through ", script.through->function,
                          location_text(*script.through->source));
  block.entries.push_back(
      {"call", fmt::format("{}launches {} with {}", caller.empty() ? "" : caller + " ",
                           some_of(kernels_of(run, edit), 2), call_text({launch.grid, launch.block}))});
}

std::string effect_text(const std::string& text, Gain gain, bool is_timed) {
  gain.is_estimate = false;  // the line on the saving says so, once
  return !gain.speed_up && !is_timed
             ? text
             : text + (text.empty() ? "" : "; ") + (gain.verdict == Gain::Verdict::unknown ? "gain " : "") +
                   words(gain);
}

// A line for each kernel that the edit reaches. Kernels that it leaves as they are share the last.
std::string effects_text(const RunResult& run, const Edit& edit) {
  constexpr std::size_t most_lines = 4;
  std::vector<std::string> lines;
  std::vector<std::string> rest;
  const auto add = [&](const KernelResult& kernel, const std::string& effect, bool is_shown) {
    if (!is_shown) return rest.push_back(kernel.label);
    lines.push_back(edit.findings.size() + edit.side_effects.size() == 1 ? effect
                                                                         : kernel.label + ": " + effect);
  };
  for (const FindingIndex& index : edit.findings) {
    const KernelResult& kernel = run.kernels[index.kernel];
    const Advice& advice = run[index].advice;
    add(kernel, effect_text(after_text(advice), advice.gain, kernel.seconds.has_value()),
        lines.size() < most_lines || advice.gain.speed_up.value_or(1) < 1);
  }
  for (const SideEffect& effect : edit.side_effects)
    add(run.kernels[effect.kernel], effect_text(changes_text(effect.changes), effect.gain, false),
        effect.is_notable);
  if (!rest.empty()) lines.push_back("it also reaches " + some_of(rest, 3));
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string saving_text(const RunResult& run, const Edit& edit) {
  const Advice& lead = run[edit.findings.front()].advice;
  const std::string unknown = edit.unknown_share >= worthwhile_share
                                  ? ", and an unknown part of " + share(edit.unknown_share) + " more"
                                  : "";
  const char* basis = lead.gain.is_estimate ? " (estimated without counters)" : "";
  if (std::abs(*edit.time_share) <= 0.005) return "under 1% of the kernel time" + unknown + basis;
  if (*edit.time_share < 0)
    return "nothing: it adds " + share(-*edit.time_share) + " to the kernel time" + basis;
  return fmt::format("{} {} of the kernel time{}{}",
                     behaviour_of(lead.fix).is_best_case || run.shares_are_bounds ? "at most" : "about",
                     share(edit.time_share), unknown, basis);
}

// A sketch never comes without the steps and the conditions.
void add_method(Block& block, const FixWords& fix, bool with_sketch) {
  if (!fix.steps.empty())
    block.entries.push_back({"edit", fmt::to_string(fmt::join(fix.steps, "\n")),
                             with_sketch ? fix.code : std::vector<std::string>()});
  const char* by_fix =
      fix.name.empty() ? "" : "\n`coalesce-report fix` checks this, and can then make the edit";
  if (!fix.needs.empty()) block.entries.push_back({"needs", fix.needs + by_fix});
}

void add_further(Block& block, const Edit& edit, const Advice& further, bool in_full) {
  const FixWords other = words(further);
  std::string text = other.summary;
  if (further.efficiency_after) text += ": " + percent(*further.efficiency_after);
  if (edit.further_share)
    text += fmt::format(", saving {}{}", behaviour_of(further.fix).is_best_case ? "at most " : "",
                        share(std::max(*edit.further_share, 0.0)));
  block.entries.push_back({"or", text});
  if (in_full) add_method(block, other, true);
}

}  // namespace

Block edit_block(const RunResult& run, const Edit& edit, bool in_full) {
  const Finding& lead = run[edit.findings.front()];
  const KernelResult& kernel = run.kernels[edit.findings.front().kernel];
  const Places& places = lead.advice.places;
  const Behaviour fix = behaviour_of(lead.advice.fix);
  Block block{.title = title_of(run, edit)};
  if (kernel.ranks && kernel.ranks->ranks > 1) block.title += ", as on " + kernel.ranks->kept_rank;
  std::vector<Entry>& entries = block.entries;
  if (lead.call.script && (!places.library.empty() || !lead.sites.front().source)) {
    add_script_line(block, run, edit);
  } else if (places.library.empty()) {
    add_lines(block, run, edit);
    if (lead.call.script && lead.call.site) entries.push_back({"call", call_text(lead.call)});
  } else {
    entries.push_back({"call", call_text(lead.call)});
  }
  const bool only_lines_are_modelled = lead.engine == Engine::model && kernel.engine != Engine::model;
  const bool names_subject = lead.element_bytes > 0 || !common::variable_in(lead.advice.fix).empty();
  const std::string arrays = places.arrays.empty() || names_subject ? "" : some_of(places.arrays, 3) + ": ";
  entries.push_back({only_lines_are_modelled ? "model" : "why", arrays + words(lead.seen)});
  if (lead.type && lead.type->definition && (in_full || fix.moves_data || !lead.type->member_path.empty())) {
    const StructInfo& type = *lead.type;
    entries.push_back({"struct", fmt::format("{}{}: {}", location_text(*type.definition),
                                             type.member_path.empty() ? "" : ", at " + type.member_path,
                                             fields_text(type))});
  }
  const FixWords text = words(lead.advice);
  entries.push_back({edit.worth == Edit::Worth::harmful ? "avoid" : "fix", text.summary});
  if (!fix.is_edit) return block;
  entries.push_back({fix.is_best_case ? "best" : "after", effects_text(run, edit)});
  if (edit.time_share) entries.push_back({"saves", saving_text(run, edit)});
  if (!text.price.empty()) entries.push_back({"price", fmt::to_string(fmt::join(text.price, "\n"))});
  add_method(block, text, in_full || &edit == &run.edits.front());
  if (lead.further && (in_full || edit.further_is_better)) add_further(block, edit, *lead.further, in_full);
  return block;
}

std::string harm_text(const RunResult& run, const Edit& edit) {
  const Finding& lead = run[edit.findings.front()];
  const std::string harm =
      edit.time_share ? "add " + share(-*edit.time_share) + " to the kernel time" : "waste more elsewhere";
  return fmt::format("Leave {}: its fix ({}) would {}.", title_of(run, edit),
                     common::kind_of(lead.advice.fix), harm);
}

std::string minor_text(const RunResult& run, std::span<const Edit> edits, bool follows_others) {
  std::size_t own = 0, foreign = 0;
  std::vector<std::string> libraries;
  const Edit* first = nullptr;
  for (const Edit& edit : edits) {
    const Advice& advice = run[edit.findings.front()].advice;
    const bool is_foreign = !behaviour_of(advice.fix).is_edit;
    (is_foreign ? foreign : own) += edit.findings.size();
    if (is_foreign) add_unique(libraries, advice.places.library);
    if (!is_foreign && first == nullptr) first = &edit;
  }
  std::string text = follows_others ? "" : "No edit is worth making. ";
  if (first != nullptr) {
    const Gain& gain = run[first->findings.front()].advice.gain;
    text +=
        fmt::format("{} would gain little{}{}{}. ", counted(own, follows_others ? "more finding" : "finding"),
                    own > 1 ? ", such as " : ": ", title_of(run, *first),
                    gain.why && gain.speed_up ? " (" + words(gain.why) + ")" : "");
  }
  if (foreign > 0)
    text += fmt::format("{} {} the code of {}. ", counted(foreign, "finding"),
                        foreign > 1 ? "lie in" : "lies in", some_of(libraries, 3));
  return text + "--top all shows everything.";
}

}  // namespace coalesce
