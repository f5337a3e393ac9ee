#include "check/views/unit_views.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include "check/frontend/parse.hpp"
#include "check/views/missing_features.hpp"

namespace check {
namespace {

Toolchain toolchain_for(const Unit& unit, Toolchain toolchain) {
  const CudaToolkit own = toolchain.cuda_was_named ? CudaToolkit() : toolkit_at(unit.toolkit);
  if (!own.include.empty()) toolchain.cuda = own;
  return toolchain;
}

}  // namespace

UnitViews::UnitViews(const Unit& source, const Settings& settings, std::string layout_of)
    : unit(source),
      toolchain(toolchain_for(source, settings.toolchain)),
      named_compilers(settings.compilers),
      plan_repairs_(settings.plan_repairs),
      layout_of_(std::move(layout_of)) {
  if (unit.msvc) named_compilers.insert(*unit.msvc);
}

std::string UnitViews::why_unreadable() const {
  if (!llvm::sys::fs::exists(unit.file)) return "there is no such file";
  if (is_cuda() && toolchain.cuda.include.empty()) return no_cuda_advice;
  return !named_compilers.empty() && !toolchain.can_view_windows() ? no_mingw_advice : "";
}

std::set<GpuTarget> UnitViews::targets() const {
  if (!unit.targets.empty()) return unit.targets;
  return {GpuTarget{unit.native_target ? 90 : toolchain.cuda.default_target()}};
}

View UnitViews::view_of(Platform platform, Pass pass) const {
  return {platform,
          pass,
          pass == Pass::device ? *targets().begin() : GpuTarget(),
          {},
          unit.msvc.value_or(Msvc()).version};
}

View UnitViews::main_view() const {
  Platform platform = unit.msvc || runs_on_windows ? Platform::windows_x64 : Platform::gnu_linux;
  if (!is_cuda() && unit.msvc && unit.msvc->x86) platform = Platform::windows_x86;
  return view_of(platform, is_cuda() ? Pass::device : Pass::plain_host);
}

bool UnitViews::can_view_windows() {
  if (!toolchain.can_view_windows()) outcome.skipped.push_back({unit.file, no_mingw_advice});
  return toolchain.can_view_windows();
}

void UnitViews::add(const std::vector<Finding>& findings) { llvm::append_range(outcome.findings, findings); }

const ViewFacts& UnitViews::operator[](const View& view) {
  if (const auto known = parsed_.find(view); known != parsed_.end()) return known->second;
  const bool old_msvc_matters =
      named_compilers.empty() ||
      llvm::any_of(named_compilers, [](const Msvc& compiler) { return compiler.parameter_limit() < 16; });
  return parsed_[view] = parse_view({unit, toolchain, view, plan_repairs_, old_msvc_matters, layout_of_});
}

const ViewFacts& UnitViews::use(const View& view, bool required) {
  const ViewFacts& facts = (*this)[view];
  if (!used_.insert(view).second) return facts;
  for (const auto& [key, repair] : facts.repairs) repairs[key].merge(repair);
  if (is_cuda() && view.pass == Pass::plain_host) return facts;  // best effort

  std::vector<ParseError> errors = facts.errors;
  if (view.pass == Pass::device && required) {
    add(facts.findings);
    ExplainedErrors explained = explain_errors(*this, view);
    if (!unit.native_target) add(explained.findings);
    errors = std::move(explained.remaining);
  }
  Gap gap{unit.file, "its " + view.name() + " view could not be parsed"};
  for (const ParseError& error : errors) {
    if (!known_errors_.contains(error.remark.where)) gap.errors.push_back(error.remark);
  }
  for (const ParseError& error : facts.errors) {
    if (required) known_errors_.insert(error.remark.where);
  }
  if (!gap.errors.empty()) (required ? outcome.failures : outcome.skipped).push_back(std::move(gap));
  return facts;
}

}  // namespace check
