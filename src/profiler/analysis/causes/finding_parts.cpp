#include "analysis/causes/finding_parts.hpp"

#include <algorithm>
#include <map>

#include "analysis/results/figures.hpp"
#include "analysis/results/user_line.hpp"
#include "analysis/source/words.hpp"
#include "recording/collections.hpp"

namespace coalesce {

Finding finding_at(const Evidence& evidence, const std::vector<Part>& parts, Remark seen, Fix fix) {
  struct Line {
    Site site;
    Part sum;
  };
  std::vector<Line> lines;
  std::map<std::pair<std::optional<SourceLocation>, std::uint64_t>, std::size_t> places;
  for (const Part& part : parts) {
    const Instruction& instruction = *part.instruction;
    const auto source = user_line(instruction.source);
    const auto [place, is_new] = places.try_emplace({source, source ? 0 : instruction.offset}, lines.size());
    if (is_new) lines.push_back({{.source = source, .offset = instruction.offset}});
    Line& line = lines[place->second];
    add_unique(line.site.kinds, instruction.kind);
    line.sum = {nullptr, line.sum.cost + part.cost, line.sum.cost_after + part.cost_after,
                line.sum.ideal + part.ideal};
    (instruction.kind == AccessKind::load ? fix.loads : fix.stores) = true;
  }
  std::ranges::stable_sort(lines, std::greater(),
                           [](const Line& line) { return line.sum.cost - line.sum.cost_after; });

  Finding finding{.engine = evidence.profile.engine, .seen = std::move(seen)};
  for (auto& [site, sum] : lines) {
    if (sum.cost > 0 && sum.ideal > 0) site.efficiency = 100 * sum.ideal / sum.cost;
    if (sum.cost_after > 0 && sum.ideal > 0)
      site.efficiency_after = std::min(100.0, 100 * sum.ideal / sum.cost_after);
    if (site.source) {
      fix.accesses.push_back({site.source->file, site.source->line});
      if (const auto text = evidence.recording.source_lines.find(*site.source);
          text != evidence.recording.source_lines.end())
        site.text = text->second;
    }
    finding.sites.push_back(std::move(site));
  }
  for (const AccessGroup& group : evidence.groups) {
    if (std::ranges::count(parts, group.instructions.front(), &Part::instruction) > 0)
      add_spelling(fix, group.kind, spelling_of(evidence, group));
  }
  fix.statement = text_of(words_in(finding.sites.front().text));
  const auto& source = evidence.recording.source_lines;
  if (const auto line = source.find({fix.definition.file, fix.definition.line}); line != source.end())
    fix.declaration = line->second;
  finding.advice.fix = std::move(fix);
  return finding;
}

ReplayedLaunch unchanged_launch(const Evidence& evidence, const Fix& fix) {
  return {evidence.recording, evidence.kernel, evidence.profile, fix, replay_groups(evidence.groups)};
}

std::optional<CountChange> count_change(const Evidence& evidence, std::string_view name, double before,
                                        double after) {
  const auto scale = scale_to_launch(evidence.profile);
  return scale ? std::optional(CountChange{name, *scale * before, *scale * after}) : std::nullopt;
}

Fix fix_of(FixKind kind, const std::optional<Declaration>& declaration) {
  if (!declaration) return {.kind = kind};
  return {.kind = kind,
          .type = declaration->element_type,
          .definition = {declaration->source.file, declaration->source.line},
          .variable = declaration->name,
          .extents = declaration->extents};
}

}  // namespace coalesce
