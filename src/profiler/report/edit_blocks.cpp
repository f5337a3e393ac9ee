#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/access/behaviour.hpp"

#include "fixes/parts/guesses.hpp"
#include "report/document.hpp"
#include "report/phrases.hpp"
#include "report/printable.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

std::vector<std::string> kernels_of(const RunResult& run, const Edit& edit) {
  std::vector<std::string> labels;
  for (const FindingIndex& index : edit.findings) {
    const std::string& label = run.kernels[index.kernel].label;
    // Only the lines of a script can name a kernel twice.
    if (!run[index].call.script || std::ranges::count(labels, label) == 0) labels.push_back(label);
  }
  return labels;
}

void add_lines(Block& block, const RunResult& run, const Edit& edit) {
  constexpr std::size_t most_lines = 3;
  const Site& first = run[edit.findings.front()].sites.front();
  const std::size_t each = edit.findings.size() == 1 ? 2 : 1;
  std::vector<SourceLocation> others;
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
        others.push_back(*site.source);
      }
    }
  }
  if (!others.empty()) block.entries.push_back({"also", locations_text(others, 4)});
}

std::string shape_text(const Dim3& size) {
  if (size.z > 1) return fmt::format("{}x{}x{}", size.x, size.y, size.z);
  return size.y > 1 ? fmt::format("{}x{}", size.x, size.y) : std::to_string(size.x);
}

std::string call_text(const Call& call) {
  std::string text = fmt::format("{} of {} threads",
                                 !call.grid                 ? "blocks"
                                 : call.grid->volume() == 1 ? "1 block"
                                                            : shape_text(*call.grid) + " blocks",
                                 shape_text(call.block));
  if (!call.site) return text;
  return fmt::format("{}, from {}{}", text, call.site->function,
                     call.site->source ? " at " + location_text(*call.site->source) : "");
}

std::string quoted(const std::string& line) {
  return shortened(printable_line(line.substr(std::min(line.find_first_not_of(" \t"), line.size()))),
                   longest_quote);
}

// The script's line stands for the kernel's where that is a library's, or unknown.
const ScriptCall* script_of(const Finding& finding) {
  const bool has_own_line = finding.advice.places.library.empty() && finding.sites.front().source;
  return finding.call.script && !has_own_line ? &*finding.call.script : nullptr;
}

// "`norm(y)` at net.py:11"
std::string caller_text(const ScriptCall& script, bool needs_place) {
  if (!script.site) return script.operation.empty() ? "Python" : script.operation;
  const std::string code = as_code(quoted(script.expression));
  if (!needs_place) return code.empty() ? "this line" : code;
  return (code.empty() ? "" : code + " at ") + location_text(*script.site->source);
}

void add_script_lines(Block& block, const RunResult& run, const Edit& edit) {
  constexpr std::size_t most_lines = 3;
  const auto& first = run[edit.findings.front()].call.site;
  std::vector<std::string> calls;
  for (const FindingIndex& index :
       std::span(edit.findings).first(std::min(edit.findings.size(), most_lines))) {
    const Call& call = run[index].call;
    const ScriptCall script = call.script.value_or(ScriptCall{});
    if (!script.text.empty() && first && first->source->file == script.site->source->file &&
        std::ranges::count(block.source, script.site->source->line, &QuotedLine::number) == 0)
      block.source.push_back({script.site->source->line, quoted(script.text)});
    const std::string through = script.through ? fmt::format(", through {} at {},", script.through->function,
                                                             location_text(*script.through->source))
                                               : "";
    calls.push_back(fmt::format("{}{} launches {}",
                                caller_text(script, edit.findings.size() > 1 || script.text.empty()), through,
                                run.kernels[index.kernel].label));
  }
  if (edit.findings.size() > most_lines)
    calls.push_back("and " + counted(edit.findings.size() - most_lines, "more call"));
  std::ranges::sort(block.source, {}, &QuotedLine::number);
  block.entries.push_back({"call", fmt::to_string(fmt::join(calls, "\n"))});
}

// A kernel that is compiled while the program runs has no file: its line cannot be quoted, and a script's has
// none.
bool has_source_file(const Finding& finding) {
  const Site& site = finding.sites.front();
  return site.source ? !site.text.empty() : !finding.call.script;
}

// Its name is what `coalesce-report fix` would try.
FixWords words_in_reach(const Finding& finding, const Advice& advice) {
  FixWords text = words(advice);
  if (!has_source_file(finding)) text.name.clear();
  return text;
}

// The reason for an unknown speed-up is given once: `given` holds those so far.
std::string effect_text(const std::string& text, Gain gain, bool is_timed, std::vector<Remark>& given) {
  if (is_timed && !gain.speed_up && !gain.range) {
    if (std::ranges::count(given, gain.why) > 0) return text + "; likewise unknown";
    given.push_back(gain.why);
  }
  if (std::isinf(gain.speed_up.value_or(1))) return words(gain);
  gain.is_estimate = false;  // the line on the saving says so, once
  return !gain.speed_up && !is_timed ? text : text + (text.empty() ? "" : "; ") + words(gain);
}

// A line for each kernel that the edit reaches. Kernels that it leaves as they are share the last.
std::string effects_text(const RunResult& run, const Edit& edit) {
  constexpr std::size_t most_lines = 4;
  std::vector<std::string> lines;
  std::vector<std::string> rest;
  std::vector<Remark> reasons;
  const auto add = [&](const std::string& name, const std::string& effect, bool is_shown) {
    if (!is_shown) return rest.push_back(name);
    lines.push_back(edit.findings.size() + edit.side_effects.size() == 1 ? effect : name + ": " + effect);
  };
  for (const FindingIndex& index : edit.findings) {
    const KernelResult& kernel = run.kernels[index.kernel];
    const Advice& advice = run[index].advice;
    const ScriptCall* script = script_of(run[index]);
    add(script != nullptr && script->site ? location_text(*script->site->source) : kernel.label,
        effect_text(after_text(advice), advice.gain, kernel.seconds.has_value(), reasons),
        lines.size() < most_lines || advice.gain.speed_up.value_or(1) < 1);
  }
  for (const SideEffect& effect : edit.side_effects)
    add(run.kernels[effect.kernel].label,
        effect_text(changes_text(effect.changes), effect.gain, false, reasons), effect.is_notable);
  if (!rest.empty()) lines.push_back("the edit also affects " + some_of(rest, 3));
  const Advice& lead = run[edit.findings.front()].advice;
  if (!lead.gain.speed_up && run.kernels[edit.findings.front().kernel].engine != Engine::model &&
      lead.places.language == Language::cuda)
    lines.emplace_back(words_in_reach(run[edit.findings.front()], lead).name.empty()
                           ? "`coalesce-report compare` can measure the gain of an edit by hand"
                           : "`coalesce-report fix` can measure the gain");
  return fmt::to_string(fmt::join(lines, "\n"));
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

// What `coalesce-report fix` would do here, unless the conditions have said so.
void add_offer(Block& block, const Finding& finding, const FixWords& fix) {
  if (!fix.name.empty() && !finding.sites.front().source) {
    block.entries.push_back(
        {"try",
         "`coalesce-report fix` needs the kernel in a file that your build compiles, and not one for NVRTC"});
    return;
  }
  if (!fix.name.empty()) {
    if (fix.needs.empty())
      block.entries.push_back(
          {"try", "`coalesce-report fix` can make this edit, where it can show that it is safe"});
    return;
  }
  if (!has_source_file(finding)) return;
  std::vector<std::string> names;
  for (const Advice& guess : guesses_for({&finding, 1})) names.push_back(words(guess).name);
  if (!names.empty())
    block.entries.push_back(
        {"try", "`coalesce-report fix` cannot make this edit. It will look for others that pay: " +
                    some_of(names, 2)});
}

void add_further(Block& block, const Edit& edit, const Finding& finding, bool in_full) {
  const Advice& further = finding.further.value();
  const FixWords other = words_in_reach(finding, further);
  std::string text = other.summary;
  if (further.efficiency_after) text += ", for an efficiency of " + percent(*further.efficiency_after);
  if (edit.further_share)
    text += fmt::format(
        "; that saves {} of the kernel time",
        share_in_words(*edit.further_share, behaviour_of(further.fix).is_best_case ? "at most" : "about"));
  block.entries.push_back({"or", text});
  if (in_full) add_method(block, other, true);
}

}  // namespace

std::string title_of(const RunResult& run, const Edit& edit) {
  const Finding& lead = run[edit.findings.front()];
  const std::string kernels = some_of(kernels_of(run, edit), 2);
  if (const ScriptCall* script = script_of(lead)) {
    return fmt::format("{}{} in {}{}", script->site ? location_text(*script->site->source) + ": " : "",
                       lead.cause, script->operation.empty() ? kernels : script->operation,
                       script->is_backward ? ", in the backward pass" : "");
  }
  // A line of a library, or an instruction, would tell its caller nothing.
  const bool is_call = !lead.advice.places.library.empty();
  const std::string place = is_call ? lead.call.range : site_text(lead.sites.front());
  return fmt::format("{}{}{} in {}", place, place.empty() ? "" : ": ", lead.cause, kernels);
}

std::string saving_text(const RunResult& run, const Edit& edit) {
  const Advice& lead = run[edit.findings.front()].advice;
  const std::string unknown = edit.unknown_share >= worthwhile_share
                                  ? "; its effect on another " + share(edit.unknown_share) + " is unknown"
                                  : "";
  const char* basis = lead.gain.is_estimate ? " (estimated without counters)" : "";
  if (*edit.time_share < -0.005)
    return "nothing: it adds " + share_in_words(-*edit.time_share) + " to the kernel time" + basis;
  const bool is_bound = behaviour_of(lead.fix).is_best_case || run.shares_are_bounds;
  return share_in_words(*edit.time_share, is_bound ? "at most" : "about") + " of the kernel time" + basis +
         unknown;
}

Block edit_block(const RunResult& run, const Edit& edit, bool in_full) {
  const Finding& lead = run[edit.findings.front()];
  const KernelResult& kernel = run.kernels[edit.findings.front().kernel];
  const Places& places = lead.advice.places;
  const Behaviour fix = behaviour_of(lead.advice.fix);
  Block block{.title = title_of(run, edit)};
  if (kernel.ranks && kernel.ranks->ranks > 1) block.title += ", as on " + kernel.ranks->kept_rank;
  std::vector<Entry>& entries = block.entries;
  if (script_of(lead) != nullptr) {
    add_script_lines(block, run, edit);
  } else if (places.library.empty()) {
    add_lines(block, run, edit);
    if (lead.call.script && lead.call.site) entries.push_back({"call", call_text(lead.call)});
  } else {
    entries.push_back({"call", call_text(lead.call)});
  }
  const bool only_lines_are_modelled = lead.engine == Engine::model && kernel.engine != Engine::model;
  const bool names_subject = lead.element_bytes > 0 || !common::variable_in(lead.advice.fix).empty();
  const std::string arrays =
      places.arrays.empty() || names_subject ? "" : some_of(as_code(places.arrays), 3) + ": ";
  entries.push_back(
      {"why", arrays + words(lead.seen) + (only_lines_are_modelled ? " (predicted from the PTX)" : "")});
  if (lead.type && lead.type->definition && (in_full || fix.moves_data || !lead.type->member_path.empty())) {
    const StructInfo& type = *lead.type;
    entries.push_back({"struct", fmt::format("{}{}: {}", location_text(*type.definition),
                                             type.member_path.empty() ? "" : ", at " + type.member_path,
                                             fields_text(type))});
  }
  const FixWords text = words_in_reach(lead, lead.advice);
  entries.push_back({edit.worth == Edit::Worth::harmful ? "avoid" : "fix", text.summary});
  if (!fix.is_edit) return block;
  entries.push_back({"after", (fix.is_best_case ? "at best, " : "") + effects_text(run, edit)});
  if (edit.time_share) entries.push_back({"saves", saving_text(run, edit)});
  if (!text.price.empty()) entries.push_back({"cost", fmt::to_string(fmt::join(text.price, "\n"))});
  add_method(block, text, in_full || &edit == &run.edits.front());
  add_offer(block, lead, text);
  if (lead.further && (in_full || edit.further_is_better)) add_further(block, edit, lead, in_full);
  return block;
}

}  // namespace coalesce
