#include "recording/json_fields.hpp"
#include "recording/recording_file.hpp"
#include "report/formats.hpp"
#include "report/wording.hpp"

namespace coalesce {

using nlohmann::json;

namespace {

json or_null(const std::string& text) { return text.empty() ? json() : json(text); }

json json_of(const std::optional<Bounds>& bounds) {
  return bounds ? json{{"least", bounds->least}, {"most", bounds->most}} : json();
}

json json_of(const Figure& figure) {
  return {{"efficiency", figure.efficiency},
          {"sectors", figure.sectors},
          {"requests", figure.requests},
          {"sectors_per_request", figure.sectors_per_request}};
}

json json_of(const Advice& advice) {
  const FixWords fix = words(advice);
  const Gain& gain = advice.gain;
  return {{"kind", common::kind_of(advice.fix)},
          {"library", or_null(advice.places.library)},
          {"summary", fix.summary},
          {"steps", fix.steps},
          {"code", fix.code},
          {"needs", or_null(fix.needs)},
          {"mechanical", !fix.name.empty()},
          {"price", fix.price},
          {"gain",
           {{"speed_up", gain.speed_up},
            {"range", gain.range ? json{gain.range->least, gain.range->most} : json()},
            {"seconds_saved", gain.seconds_saved},
            {"words", words(gain)}}}};
}

json json_of(const StructInfo& type) {
  json fields = json::array();
  for (const FieldUse& field : type.fields) {
    fields.push_back({{"name", or_null(field.name)},
                      {"offset", field.offset},
                      {"size", field.size},
                      {"used", field.used}});
  }
  return {{"size", type.size},
          {"alignment", type.alignment},
          {"definition", type.definition},
          {"member_path", or_null(type.member_path)},
          {"fields", fields}};
}

json json_of(const ScriptCall& call) {
  return {{"function", call.site ? json(call.site->function) : json()},
          {"source", call.site ? json(call.site->source) : json()},
          {"through", call.through ? json(call.through->source) : json()},
          {"expression", or_null(call.expression)},
          {"operation", or_null(call.operation)}};
}

json json_of(const std::vector<Caller>& callers) {
  json entries = json::array();
  for (const Caller& caller : callers)
    entries.emplace_back(json_of(caller.call))["share"] = caller.part_of_kernel;
  return entries;
}

json json_of(const Call& call) {
  json entry = json_of(call.script.value_or(ScriptCall{}));
  entry.update({{"grid", call.grid},
                {"block", call.block},
                {"range", or_null(call.range)},
                {"function", call.site ? json(call.site->function) : json()},
                {"source", call.site ? json(call.site->source) : json()}});
  return entry;
}

json json_of(const RunResult& run, const Edit& edit) {
  constexpr std::array worths{"minor", "harmful", "advised"};
  static_assert(has_row_for_each(worths, Edit::Worth::advised));
  json entry{{"worth", worths.at(static_cast<std::size_t>(edit.worth))},
             {"time_share", edit.time_share},
             {"unknown_share", edit.unknown_share},
             {"side_effects", json::array()}};
  for (const FindingIndex& index : edit.findings)
    entry["findings"].push_back({{"kernel", run.kernels[index.kernel].label}, {"fix_id", index.finding}});
  for (const SideEffect& effect : edit.side_effects) {
    json& other = entry["side_effects"].emplace_back(
        json{{"kernel", run.kernels[effect.kernel].label}, {"speed_up", effect.gain.speed_up}});
    for (const EfficiencyChange& change : effect.changes)
      other["kernel_after"][name_of(change.kind)] = change.after;
  }
  return entry;
}

// One entry for each line; lines that one fix serves share a fix_id.
json json_of(const std::vector<Finding>& findings) {
  json entries = json::array();
  for (std::size_t id = 0; id < findings.size(); ++id) {
    const Finding& finding = findings[id];
    json entry{{"fix_id", id},
               {"cause", finding.cause},
               {"engine", finding.engine},
               {"message", words(finding.seen)},
               {"type", finding.type ? json(finding.type->name) : json()},
               {"struct", finding.type && finding.type->size ? json_of(*finding.type) : json()},
               {"parameter", finding.parameter},
               {"allocation", finding.allocation ? json{{"base", finding.allocation->base},
                                                        {"bytes", finding.allocation->bytes}}
                                                 : json()},
               {"arrays", finding.advice.places.arrays},
               {"call", json_of(finding.call)},
               {"step_bytes", finding.step_bytes},
               {"waste_bytes", finding.waste_bytes},
               {"fix", json_of(finding.advice)},
               {"further_fix", finding.further ? json_of(*finding.further) : json()}};
    entry["variable"] = or_null(common::variable_in(finding.advice.fix));
    entry["kernel_after"] = json::object();
    if (const auto& count = finding.advice.count)
      entry["count"] = {{"of", count->name}, {"before", count->before}, {"after", count->after}};
    for (const EfficiencyChange& change : finding.advice.changes)
      entry["kernel_after"][name_of(change.kind)] = change.after;
    for (const Site& site : finding.sites) {
      entry["file"] = site.source ? json(site.source->file) : json();
      entry["line"] = site.source ? json(site.source->line) : json();
      entry["offset"] = site.offset;
      entry["accesses"] = site.kinds;
      entry["efficiency"] = site.efficiency;
      entry["efficiency_after"] = site.efficiency_after;
      entries.push_back(entry);
    }
  }
  return entries;
}

json json_of(const Spread& spread) {
  if (spread.ranks == 0) return {};
  return {{"least", spread.least},
          {"least_rank", spread.least_rank},
          {"mean", spread.mean},
          {"most", spread.most},
          {"most_rank", spread.most_rank}};
}

json json_of(const RankSummary& summary) {
  return {{"ranks", summary.ranks},
          {"measured_ranks", summary.measured_ranks},
          {"findings_from", summary.kept_rank},
          {"load_efficiency", json_of(summary.global[AccessKind::load].efficiency)},
          {"store_efficiency", json_of(summary.global[AccessKind::store].efficiency)},
          {"atomic_efficiency", json_of(summary.global[AccessKind::atomic].efficiency)},
          {"waste_share", json_of(summary.least_waste_share)},
          {"seconds", json_of(summary.seconds)}};
}

json json_of(const Gates& gates) {
  json entries = json::array();
  for (const Gate& gate : gates) {
    json exceptions = json::array();
    for (const Judgement& judgement : gate.judgements) {
      if (judgement.ruling == Ruling::passed) continue;
      exceptions.push_back({{"kernel", judgement.kernel->name},
                            {"ruling", name_of(judgement.ruling)},
                            {"why", words(judgement.why)},
                            {"reason", or_null(judgement.reason)}});
    }
    entries.push_back({{"rule", words(gate.rule)},
                       {"passed", gate.passed()},
                       {"predicted", gate.is_predicted},
                       {"kernels", gate.judgements.size()},
                       {"judged_kernels", gate.judged()},
                       {"judged_launch_share", gate.judged_launches},
                       {"judged_time_share", gate.judged_time},
                       {"faults", words(gate.faults)},
                       {"exceptions", std::move(exceptions)},
                       {"unused_suppressions", gate.unused_suppressions}});
  }
  return entries;
}

json json_of(const KernelResult& kernel) {
  return {{"name", kernel.name},
          {"label", kernel.label},
          {"symbol", kernel.symbol},
          {"engine", kernel.engine},
          {"launches", kernel.launches > 0 ? json(kernel.launches) : json()},
          {"sampled_launches", kernel.sampled_launches},
          {"counted_share", kernel.counted_share},
          {"unreached_instructions", kernel.unreached_instructions},
          {"load", json_of(kernel.global[AccessKind::load])},
          {"store", json_of(kernel.global[AccessKind::store])},
          {"atomic", json_of(kernel.global[AccessKind::atomic])},
          {"shared",
           {{"wavefronts", kernel.shared.wavefronts}, {"ideal_wavefronts", kernel.shared.ideal_wavefronts}}},
          {"local", {{"sectors", kernel.local.sectors}}},
          {"waste_share", json_of(kernel.waste_share)},
          {"waste_bytes", json_of(kernel.waste_bytes)},
          {"seconds", kernel.seconds},
          {"time_share", kernel.time_share},
          {"dram_share", kernel.dram_share},
          {"dram_is_estimate", kernel.dram_is_estimate},
          {"time_share_is_bound", kernel.share_is_bound},
          {"sampled_time_share", kernel.sampled_time_share},
          {"spread", kernel.ranks ? json_of(*kernel.ranks) : json()},
          {"debug_build", kernel.debug_build},
          {"verdict", or_null(words(kernel.verdict))},
          {"limit", or_null(words(kernel.limit))},
          {"findings", json_of(kernel.findings)},
          {"callers", json_of(kernel.callers)},
          {"unmeasured", words(kernel.unmeasured)},
          {"notes", words(kernel.notes)},
          {"assumptions", kernel.assumptions}};
}

// The results, followed by the recording that they came from.
std::string json_text(const RunResult& run, const Recording& recording, const Gates& gates) {
  json results{{"command", run.command},
               {"devices", run.devices},
               {"exit_status", run.exit_status},
               {"partial", run.partial},
               {"warnings", warnings_of(run)},
               {"notes", notes_of(run)},
               {"edits", json::array()},
               {"kernels", json::array()},
               {"failures", json::array()},
               {"gates", json_of(gates)},
               {"rank", run.rank},
               {"merged_ranks", run.merged_ranks > 0 ? json(run.merged_ranks) : json()}};
  for (const KernelResult& kernel : run.kernels) results["kernels"].push_back(json_of(kernel));
  for (const Edit& edit : run.edits) results["edits"].push_back(json_of(run, edit));
  for (const Failure& failure : run.failures) {
    const FailureWords result = words(failure);
    results["failures"].push_back({{"kernel", or_null(result.kernel)},
                                   {"call", failure.call},
                                   {"error", failure.error},
                                   {"detail", or_null(failure.detail)},
                                   {"cause", result.cause},
                                   {"fix", result.fix}});
  }
  // People read the results, so they are indented; the recording's addresses would run to millions of lines.
  std::string text = "{\"schema\": " + std::to_string(schema_version);
  for (const auto& member : results.items())
    text += ",\n" + dump(member.key()) + ": " + dump(member.value(), 1);
  return text + ",\n\"recording\": " + dump(recording) + "\n}\n";
}

std::string json_text(const RunDiff& diff, const Gates& gates) {
  json pairs = json::array();
  for (const KernelPair& pair : diff.pairs) {
    pairs.push_back({{"before", pair.before != nullptr ? json_of(*pair.before) : json()},
                     {"after", pair.after != nullptr ? json_of(*pair.after) : json()},
                     {"speed_up", pair.speed_up},
                     {"left_out", pair.is_left_out},
                     {"slower", pair.is_slower},
                     {"wastes_more", pair.wastes_more}});
  }
  return dump({{"schema", schema_version},
               {"warnings", warnings_of(diff)},
               {"gates", json_of(gates)},
               {"seconds", diff.seconds_before > 0
                               ? json{{"before", diff.seconds_before}, {"after", diff.seconds_after}}
                               : json()},
               {"pairs", std::move(pairs)}},
              1) +
         '\n';
}

}  // namespace

std::string to_json(const Report& report) {
  return report.diff != nullptr ? json_text(*report.diff, report.gates)
                                : json_text(report.run, report.recording, report.gates);
}

}  // namespace coalesce
