#include "check/driver/check_unit.hpp"

#include "check/ast/program.hpp"
#include "check/core/source_text.hpp"

namespace check {
namespace {

void read_view(const Rules& rules, const Program& program, ViewFacts& facts) {
  const bool device_code = program.request.view.pass == Pass::device;
  const bool host_code = !device_code || !facts.asked.device_pass;
  Findings findings;
  for (const Rule* rule : rules) {
    if ((rule->reads == Code::device && !device_code) || (rule->reads == Code::host && !host_code)) continue;
    rule->read_view(program, facts);
    add_findings(findings, *rule, std::exchange(facts.findings, {}));
  }
  facts.findings = std::move(findings);
}

UnitResult check_as_built(const Unit& unit, const Settings& settings, const Rules& rules) {
  UnitViews views(unit, settings, std::bind_front(read_view, rules));
  if (const std::string reason = views.why_unreadable(); !reason.empty())
    return {.outcome = {.failures = {{unit.file, reason}}}};
  const Platform home = views.main_view().platform;
  const ViewFacts& main = views.use(views.main_view(), true);
  if (views.is_cuda()) {
    views.built_devices =
        views.use_device_views(home, true, [](const ViewFacts& facts) { return facts.asked.gpu_target; });
    // Otherwise each rule asks for the host pass where it could matter.
    const bool reads_host = settings.plans_edits ||
                            llvm::any_of(rules, [](const Rule* rule) { return rule->reads == Code::host; });
    if (main.asked.device_pass && reads_host) views.use(views.view_of(home, Pass::nvcc_host), true);
  }
  for (const Rule* rule : rules) {
    if (rule->compare_views != nullptr)
      add_findings(views.outcome.findings, *rule, rule->compare_views(views));
  }
  UnitResult result{std::move(views.outcome), {}, std::move(views.for_other_files)};
  for (const auto& [view, facts] : views.parsed()) result.views.push_back(view.name());
  return result;
}

std::pair<std::size_t, std::size_t> damage(const Outcome& outcome) {
  std::size_t errors = 0;
  for (const Gap& failure : outcome.failures) errors += 1 + failure.errors.size();
  return {errors, outcome.unparsed.size()};
}

bool misses_texture_references(const Outcome& outcome) {
  const auto names_one = [](const Remark& error) {
    return error.message == "no template named 'texture'" || error.message == "no template named 'surface'";
  };
  return llvm::any_of(outcome.unparsed, [&](const UnparsedCode& code) { return names_one(code.error); }) ||
         llvm::any_of(outcome.failures, [&](const Gap& gap) { return llvm::any_of(gap.errors, names_one); });
}

bool is_named(const RecordLayout& layout, const std::string& type) {
  const auto matches = [&](const std::string& name) { return name == type || name.ends_with("::" + type); };
  return matches(layout.name) ||
         (layout.name.ends_with('>') && matches(layout.name.substr(0, layout.name.find('<'))));
}

}  // namespace

void add_findings(Findings& all, const Rule& rule, const Findings& found) {
  for (const Finding& finding : found) all.emplace_back(finding).rule = rule.info.name;
}

UnitResult check_unit(const Unit& unit, const Settings& settings, const Rules& rules) {
  Unit read_as = unit;
  UnitResult result = check_as_built(read_as, settings, rules);
  const auto try_reading = [&](const Unit& other) {
    UnitResult retry = check_as_built(other, settings, rules);
    if (damage(retry.outcome) >= damage(result.outcome)) return;
    result = std::move(retry);
    read_as = other;
  };
  if (unit.cuda_version == 0 && misses_texture_references(result.outcome)) {
    Unit for_old_toolkit = read_as;
    for_old_toolkit.texture_references = true;
    try_reading(for_old_toolkit);
  }
  // With --msvc, the file may be one that only Windows builds.
  if (damage(result.outcome) != damage({}) && !unit.msvc && !settings.compilers.empty()) {
    Unit for_windows = read_as;
    for_windows.msvc = *settings.compilers.begin();
    try_reading(for_windows);
  }
  return result;
}

std::vector<ViewedLayout> view_layouts(const Unit& unit, const Settings& settings) {
  const std::string& type = settings.layout_of;
  UnitViews views(unit, settings, [](const Program&, ViewFacts&) {});
  const std::string failure = "'" + display_path(unit.file) + "' could not be analysed: ";
  if (const std::string reason = views.why_unreadable(); !reason.empty()) throw InputError(failure + reason);
  const Layouts& known = views.use(views.main_view(), true).layouts;
  if (!views.outcome.failures.empty()) {
    const Remark& first = views.outcome.failures.front().errors.front();
    throw InputError(
        fmt::format("{}{}:{}: {}", failure, display_path(first.where.file), first.where.line, first.message));
  }

  std::vector<ViewedLayout> found;
  if (llvm::none_of(known, [&](const auto& entry) { return is_named(entry.second, type); })) return found;
  for (const View& view : views.consult_every_view()) {
    for (const auto& [key, layout] : views[view].layouts) {
      if (is_named(layout, type)) found.push_back({view.name(), layout});
    }
  }
  return found;
}

}  // namespace check
