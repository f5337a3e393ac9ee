#include "check/views/check_unit.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "check/core/source_text.hpp"

namespace check {
namespace {

UnitResult check_as_built(const Unit& unit, const Settings& settings) {
  UnitViews views(unit, settings);
  if (const std::string reason = views.why_unreadable(); !reason.empty()) {
    return {.outcome = {.failures = {{unit.file, reason}}}};
  }
  const ViewFacts& main = views.use(views.main_view(), true);
  if (views.is_cuda()) check_device_code(views);
  check_parameters(views);

  UnitResult result{std::move(views.outcome), std::move(views.repairs), {}, views.main_view()};
  for (const auto& [view, facts] : views.parsed()) result.views.push_back(view.name());
  result.gpu_types = main.gpu_types;
  for (const auto& [key, layout] : main.layouts) {
    if (!unit.layout_flags.empty() || main.gpu_types.contains(key)) result.layouts.emplace(key, layout);
  }
  return result;
}

bool is_named(const RecordLayout& layout, const std::string& type) {
  const auto matches = [&](const std::string& name) { return name == type || name.ends_with("::" + type); };
  return matches(layout.name) ||
         (layout.name.ends_with('>') && matches(layout.name.substr(0, layout.name.find('<'))));
}

}  // namespace

UnitResult check_unit(const Unit& unit, const Settings& settings) {
  UnitResult result = check_as_built(unit, settings);
  if (result.outcome.failures.empty() || unit.msvc || settings.compilers.empty()) return result;
  // With --msvc, the file may be one that only Windows builds.
  Unit for_windows = unit;
  for_windows.msvc = *settings.compilers.begin();
  UnitResult retry = check_as_built(for_windows, settings);
  return std::move(retry.outcome.failures.empty() ? retry : result);
}

std::vector<ViewedLayout> view_layouts(const Unit& unit, const Settings& settings, const std::string& type) {
  UnitViews views(unit, settings, type);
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
  for (const Platform platform : {Platform::gnu_linux, Platform::windows_x64, Platform::windows_x86}) {
    if (platform == Platform::gnu_linux ? runs_on_windows : !views.toolchain.can_view_windows()) continue;
    for (const Pass pass : {Pass::plain_host, Pass::nvcc_host, Pass::device}) {
      if (pass != Pass::plain_host && (!views.is_cuda() || platform == Platform::windows_x86)) continue;
      const View view = views.view_of(platform, pass);
      for (const auto& [key, layout] : views[view].layouts) {
        if (is_named(layout, type)) found.push_back({view.name(), layout});
      }
    }
  }
  return found;
}

}  // namespace check
