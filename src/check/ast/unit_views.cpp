#include "check/ast/unit_views.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace check {
namespace {

Toolchain toolchain_for(const Unit& unit, Toolchain toolchain) {
  const CudaToolkit own = toolchain.cuda_was_named ? CudaToolkit() : toolkit_at(unit.toolkit);
  if (!own.include.empty()) toolchain.cuda = own;
  return toolchain;
}

Unit with_all_targets(Unit unit, const CudaToolkit& toolkit) {
  if (unit.target_range == Unit::Range::named) return unit;
  const CudaToolkit builder{.version = unit.cuda_version != 0 ? unit.cuda_version : toolkit.version};
  for (const unsigned number : builder.all_targets(unit.target_range == Unit::Range::all_major))
    unit.targets.insert({number});
  return unit;
}

}  // namespace

const std::vector<Architecture>& feature_levels() {
  constexpr auto exact = Architecture::Scope::exact;
  static const std::vector<Architecture> levels{{53},        {60},  {61},         {70},  {72},
                                                {75},        {80},  {86},         {89},  {90},
                                                {90, exact}, {100}, {100, exact}, {120}, {120, exact}};
  return levels;
}

UnitViews::UnitViews(const Unit& source, const Settings& options, ViewReader read)
    : toolchain(toolchain_for(source, options.toolchain)),
      unit(with_all_targets(source, toolchain.cuda)),
      settings(options),
      named_compilers(options.compilers),
      read_(std::move(read)) {
  if (unit.msvc) named_compilers.insert(*unit.msvc);
}

std::string UnitViews::why_unreadable() const {
  if (!llvm::sys::fs::exists(unit.file)) return "there is no such file";
  if (is_cuda() && toolchain.cuda.include.empty()) return no_cuda_advice;
  return !named_compilers.empty() && !toolchain.can_view_windows() ? no_mingw_advice : "";
}

std::set<Architecture> UnitViews::targets() const {
  if (!unit.targets.empty()) return unit.targets;
  const CudaToolkit builder{.version = unit.cuda_version != 0 ? unit.cuda_version : toolchain.cuda.version};
  return {Architecture{unit.native_target ? 90 : builder.default_target()}};
}

View UnitViews::view_of(Platform platform, Pass pass) const {
  return {platform,
          pass,
          pass == Pass::device ? *targets().begin() : Architecture(),
          {},
          unit.msvc.value_or(Msvc()).version};
}

View UnitViews::main_view() const {
  Platform platform = unit.msvc || runs_on_windows ? Platform::windows_x64 : Platform::gnu_linux;
  if (!is_cuda() && unit.msvc && unit.msvc->x86) platform = Platform::windows_x86;
  return view_of(platform, is_cuda() ? Pass::device : Pass::plain_host);
}

Severity UnitViews::severity_on_windows() const {
  return llvm::all_of(named_compilers, std::mem_fn(&Msvc::x86)) ? Severity::warning : Severity::error;
}

bool UnitViews::can_view_windows() {
  if (!toolchain.can_view_windows()) outcome.skipped.push_back({unit.file, no_mingw_advice, {}, true});
  return toolchain.can_view_windows();
}

// Function bodies, and the templates that they instantiate, are most of the cost of a parse.
Bodies UnitViews::bodies_for(const View& view) {
  if (settings.plans_edits && view.platform == main_view().platform &&
      (!is_cuda() || view.pass != Pass::plain_host))
    return Bodies::all_but_toolkit;
  if (!is_cuda()) return Bodies::users;
  // Unless the user's own code asks for nvcc, this view can differ only in a library's declarations.
  if (view.pass == Pass::plain_host)
    return (*this)[main_view()].asked.nvcc || !settings.layout_of.empty() ? Bodies::users : Bodies::none;
  // A library holds kernels that run the user's functors, and parameters that a named MSVC may refuse.
  const bool reads_libraries = view.pass == Pass::device ? view.platform == main_view().platform
                                                         : view.on_windows() && !named_compilers.empty();
  return reads_libraries ? Bodies::with_libraries : Bodies::users;
}

const ViewFacts& UnitViews::operator[](const View& view) {
  if (const auto known = parsed_.find(view); known != parsed_.end()) return known->second;
  const bool old_msvc_matters = named_compilers.empty()
                                    ? !needs_current_msvc(unit)
                                    : llvm::any_of(named_compilers, [](const Msvc& compiler) {
                                        return compiler.parameter_limit() < 16;
                                      });
  if (settings.on_parse) settings.on_parse(unit, view);
  const ViewRequest request{unit, toolchain, settings, view, old_msvc_matters, bodies_for(view)};
  const ViewFacts& facts = parsed_[view] = parse_view(request, read_);
  // Even a view that is only consulted may propose an edit to such a file.
  for (const ParseError& error : facts.errors) {
    if (error.needs_code_page && known_errors_.insert(error.remark.where).second)
      outcome.failures.push_back({unit.file, "its code page is not known", {error.remark}});
  }
  return facts;
}

// This costs time only when something is wrong, and the toolkit's headers are the list of intrinsics.
std::vector<ParseError> UnitViews::without_missing_features(const View& device) {
  const std::vector<ParseError>& errors = (*this)[device].errors;
  if (llvm::none_of(errors, [](const ParseError& error) { return error.missing_name; })) return errors;
  std::vector<ParseError> remaining;
  std::set<std::pair<std::string, unsigned>> explained_lines;
  for (const ParseError& error : errors) {
    const Location& where = error.remark.where;
    const auto goes_away_at = [&](Architecture level) {
      View probe = device;
      probe.library_target = level;
      const auto is_there = [&](const ParseError& other) { return other.remark.where == where; };
      return level > device.target && llvm::none_of((*this)[probe].errors, is_there);
    };
    if ((error.harmless && !error.missing_name) || !goes_away_at(feature_levels().back())) {
      remaining.push_back(error);
    } else if (error.missing_name && explained_lines.emplace(where.file, where.line).second) {
      missing_features.push_back(
          {error.remark, device.target, *llvm::find_if(feature_levels(), goes_away_at)});
    }
  }
  return remaining;
}

// An older toolkit of the project's own may lack the function, but the atomics have been there since CUDA 8.
bool UnitViews::is_misplaced_polyfill(const ParseError& error, const View& view) {
  if (!error.redefines_toolkit || !is_cuda()) return false;
  const bool is_atomic = llvm::StringRef(error.remark.message).contains("'atomic");
  if (error.harmless && (!is_atomic || unit.cuda_version < 8000)) return false;
  return is_atomic || (view.pass == Pass::nvcc_host &&
                       llvm::none_of((*this)[main_view()].errors,
                                     [&](const ParseError& other) { return other.remark == error.remark; }));
}

const ViewFacts& UnitViews::use(const View& view, bool required) {
  const ViewFacts& facts = (*this)[view];
  if (!used_.insert(view).second) return facts;
  if (is_cuda() && view.pass == Pass::plain_host) return facts;  // best effort

  if (required) llvm::append_range(outcome.findings, facts.findings);
  const std::vector<ParseError> errors =
      view.pass == Pass::device && required ? without_missing_features(view) : facts.errors;
  Gap gap{unit.file, "its " + view.name() + " view could not be parsed", {}, !required};
  for (const ParseError& error : errors) {
    if (required && is_misplaced_polyfill(error, view)) {
      redefinitions.try_emplace(error.remark, view);
    } else if (error.harmless) {
      if (required) outcome.unparsed.insert(*error.harmless);
    } else if (!known_errors_.contains(error.remark.where)) {
      gap.errors.push_back(error.remark);
    }
  }
  for (const ParseError& error : facts.errors) {
    if (required && !error.harmless) known_errors_.insert(error.remark.where);
  }
  if (!gap.errors.empty()) (required ? outcome.failures : outcome.skipped).push_back(std::move(gap));
  return facts;
}

std::vector<View> UnitViews::use_device_views(Platform platform, bool required,
                                              bool (*asks_target)(const ViewFacts&)) {
  std::vector<View> devices;
  for (const Architecture& target : targets()) {
    devices.push_back(view_of(platform, Pass::device));
    devices.back().target = target;
    if (!asks_target(use(devices.back(), required))) break;
  }
  return devices;
}

std::vector<View> UnitViews::consult_every_view() {
  std::vector<View> views;
  for (const Platform platform : {Platform::gnu_linux, Platform::windows_x64, Platform::windows_x86}) {
    if (platform == Platform::gnu_linux ? runs_on_windows : !toolchain.can_view_windows()) continue;
    for (const Pass pass : {Pass::plain_host, Pass::nvcc_host, Pass::device}) {
      if (pass == Pass::plain_host || (is_cuda() && platform != Platform::windows_x86))
        views.push_back(view_of(platform, pass));
    }
  }
  if (is_cuda() && (*this)[main_view()].asked.nvrtc) views.emplace_back(main_view()).nvrtc = true;
  for (const View& view : views) (*this)[view];
  return views;
}

}  // namespace check
