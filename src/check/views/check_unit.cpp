#include "check/views/check_unit.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include "check/core/source_text.hpp"
#include "check/rules/c2719.hpp"
#include "check/rules/layout_mismatch.hpp"
#include "check/views/missing_features.hpp"

namespace check {
namespace {

Toolchain toolchain_for(const Unit& unit, Toolchain toolchain) {
  const CudaToolkit own = toolchain.cuda_was_named ? CudaToolkit() : toolkit_at(unit.toolkit);
  if (!own.include.empty()) toolchain.cuda = own;
  return toolchain;
}

class UnitChecker {
 public:
  UnitChecker(const Unit& unit, const Settings& settings, const std::string& layout_of = "")
      : unit_(unit),
        toolchain_(toolchain_for(unit, settings.toolchain)),
        named_(named_compilers(unit, settings)),
        views_({unit, toolchain_, {}, settings.plan_repairs, cares_for_old_msvc(), layout_of}) {}

  UnitResult check() {
    if (const std::string reason = why_unreadable(); !reason.empty()) {
      result_.outcome.failures.push_back({unit_.file, reason});
      return std::move(result_);
    }
    result_.main_view = main_view();
    if (unit_.language == Language::cuda) {
      check_device_code();
    } else {
      use(main_view(), true);
    }
    check_parameters();
    result_.layouts = views_[main_view()].layouts;
    result_.gpu_types = views_[main_view()].gpu_types;
    for (const auto& [view, facts] : views_.parsed()) result_.views.push_back(view.name());
    return std::move(result_);
  }

  std::vector<ViewedLayout> lay_out(const std::string& type) {
    if (const std::string reason = why_unreadable(); !reason.empty()) {
      throw InputError("'" + display_path(unit_.file) + "' could not be analysed: " + reason);
    }
    std::vector<ViewedLayout> found;
    for (const Platform platform : {Platform::gnu_linux, Platform::windows_x64, Platform::windows_x86}) {
      for (const Pass pass : {Pass::plain_host, Pass::nvcc_host, Pass::device}) {
        if (platform == Platform::gnu_linux ? runs_on_windows : !toolchain_.can_view_windows()) continue;
        if (pass != Pass::plain_host &&
            (unit_.language != Language::cuda || platform == Platform::windows_x86))
          continue;
        const View view = view_of(platform, pass);
        for (const auto& [key, layout] : views_[view].layouts) {
          if (layout.name == type || layout.name.ends_with("::" + type) ||
              layout.name.starts_with(type + "<")) {
            found.push_back({view.name(), layout});
          }
        }
      }
    }
    const std::vector<ParseError> errors = explain_errors(views_, main_view()).remaining;
    if (errors.empty()) return found;
    const Remark& first = errors.front().remark;
    throw InputError(fmt::format("'{}' could not be parsed: {}:{}: {}", display_path(unit_.file),
                                 display_path(first.where.file), first.where.line, first.message));
  }

 private:
  static std::set<Msvc> named_compilers(const Unit& unit, const Settings& settings) {
    std::set<Msvc> compilers = settings.compilers;
    if (unit.msvc) compilers.insert(*unit.msvc);
    return compilers;
  }

  bool cares_for_old_msvc() const {
    return named_.empty() ||
           llvm::any_of(named_, [](const Msvc& compiler) { return compiler.parameter_limit() < 16; });
  }

  std::string why_unreadable() const {
    if (!llvm::sys::fs::exists(unit_.file)) return "there is no such file";
    if (unit_.language == Language::cuda && toolchain_.cuda.include.empty()) return no_cuda_advice;
    return !named_.empty() && !toolchain_.can_view_windows() ? no_mingw_advice : "";
  }

  std::set<GpuTarget> targets() const {
    if (!unit_.targets.empty()) return unit_.targets;
    return {{unit_.native_target ? 90 : toolchain_.cuda.default_target()}};
  }

  View view_of(Platform platform, Pass pass) const {
    return {platform,
            pass,
            pass == Pass::device ? *targets().begin() : GpuTarget(),
            {},
            unit_.msvc.value_or(Msvc()).version};
  }

  // The view of the build that the command describes.
  View main_view() const {
    const bool cuda = unit_.language == Language::cuda;
    Platform platform = unit_.msvc || runs_on_windows ? Platform::windows_x64 : Platform::gnu_linux;
    if (!cuda && unit_.msvc && unit_.msvc->x86) platform = Platform::windows_x86;
    return view_of(platform, cuda ? Pass::device : Pass::plain_host);
  }

  void add(const std::vector<Finding>& findings) { llvm::append_range(result_.outcome.findings, findings); }

  // Takes a view's findings and errors into the result.
  const ViewFacts& use(const View& view, bool required) {
    const ViewFacts& facts = views_[view];
    if (!used_.insert(view).second) return facts;
    for (const auto& [key, repair] : facts.repairs) result_.repairs[key].merge(repair);
    if (unit_.language == Language::cuda && view.pass == Pass::plain_host) return facts;  // best effort

    std::vector<ParseError> errors = facts.errors;
    if (view.pass == Pass::device && required) {
      add(facts.findings);
      ExplainedErrors explained = explain_errors(views_, view);
      if (!unit_.native_target) add(explained.findings);
      errors = std::move(explained.remaining);
    }
    Gap gap{unit_.file, "its " + view.name() + " view could not be parsed"};
    for (const ParseError& error : errors) {
      if (!seen_errors_.contains(error.remark.where)) gap.errors.push_back(error.remark);
    }
    for (const ParseError& error : facts.errors) {
      if (required) seen_errors_.insert(error.remark.where);
    }
    if (!gap.errors.empty())
      (required ? result_.outcome.failures : result_.outcome.skipped).push_back(std::move(gap));
    return facts;
  }

  Questions asked(bool outside_functions) const {
    Questions all;
    for (const auto& [view, facts] : views_.parsed())
      all.add(outside_functions ? facts.asked_outside_functions : facts.asked);
    return all;
  }

  // A target gets a view of its own only if the code asks which target it is built for.
  std::vector<View> device_views(Platform platform, bool required) {
    std::vector<View> views{view_of(platform, Pass::device)};
    const ViewFacts& oldest = use(views.front(), required);
    if (!(required ? oldest.asked : oldest.asked_outside_functions).gpu_target) return views;
    for (const GpuTarget& target : llvm::drop_begin(built_)) {
      views.push_back(views.front());
      views.back().target = target;
      use(views.back(), required);
    }
    return views;
  }

  void check_device_code() {
    built_ = targets();
    const Platform home = main_view().platform;
    const std::vector<View> devices = device_views(home, true);
    if (asked(false).device_pass) {
      const ViewFacts& host = use(view_of(home, Pass::nvcc_host), true);
      if (!unit_.native_target) add(find_empty_kernels(views_, devices, host));
    }
    if (unit_.native_target) {
      result_.outcome.skipped.push_back(
          {unit_.file, "-arch=native names no target, so arch-feature was not applied"});
    }
    const bool x64_named = llvm::any_of(named_, [](const Msvc& compiler) { return !compiler.x86; });
    const Severity on_windows = x64_named ? Severity::error : Severity::warning;
    compare_layouts(devices, home == Platform::gnu_linux ? Severity::error : on_windows);

    if (home != Platform::gnu_linux || (!unit_.triple.empty() && named_.empty())) return;
    const Questions questions = asked(true);
    const bool may_differ = questions.platform && (questions.device_pass || questions.nvcc);
    const auto hazard = [&](const LayoutHazards& hazards) { return may_differ || hazards.depend_on_abi(); };
    if (any_gpu_type(devices.front(), hazard) && can_view_windows()) {
      compare_layouts(device_views(Platform::windows_x64, false), on_windows);
    }
  }

  bool any_gpu_type(const View& device, llvm::function_ref<bool(const LayoutHazards&)> test) {
    const ViewFacts& facts = views_[device];
    return llvm::any_of(facts.gpu_types, [&](const auto& type) {
      const auto layout = facts.layouts.find(type.first);
      return layout != facts.layouts.end() && test(layout->second.hazards);
    });
  }

  bool can_view_windows() {
    if (toolchain_.can_view_windows()) return true;
    result_.outcome.skipped.push_back({unit_.file, no_mingw_advice});
    return false;
  }

  void compare_layouts(const std::vector<View>& devices, Severity severity) {
    for (const View& device : devices) {
      const ViewFacts& facts = views_[device];
      if (facts.gpu_types.empty()) continue;
      const auto compare = [&](Pass pass, const std::string& cause) {
        const View host = view_of(device.platform, pass);
        add(find_layout_mismatches({facts.gpu_types, facts.layouts,
                                    use(host, device.platform == main_view().platform).layouts, device.name(),
                                    host.name(), device.on_windows(), cause, severity}));
      };
      std::string cause = asked(true).device_pass ? "its definition depends on __CUDA_ARCH__" : "";
      if (!unit_.layout_flags.empty())
        cause = fmt::format("only host code gets {}", fmt::join(unit_.layout_flags, " "));
      const auto hazard = [&](const LayoutHazards& hazards) {
        return device.on_windows() ? hazards.depend_on_abi() : hazards.long_double;
      };
      if (!cause.empty() || any_gpu_type(device, hazard)) compare(Pass::nvcc_host, cause);
      if (asked(true).nvcc)
        compare(Pass::plain_host, "its definition depends on __CUDACC__, which .cpp files lack");
    }
  }

  const ViewFacts& msvc_view(const Msvc& compiler) {
    const bool required = !named_.empty();
    View view = view_of(compiler.x86 ? Platform::windows_x86 : Platform::windows_x64,
                        unit_.language == Language::cuda ? Pass::nvcc_host : Pass::plain_host);
    // The x86 view answers for x64 too, unless it shows a reason to look.
    if (!required && !compiler.x86 && !asked(false).word_size && !views_.parsed().contains(view)) {
      const ViewFacts& x86 = msvc_view({compiler.version, true});
      if (llvm::none_of(x86.parameters, [&](const auto& parameter) { return refuses(compiler, parameter); }))
        return x86;
    }
    if (!views_[view].asked.msvc_version) return use(view, required);
    view.msvc_version = compiler.version;
    return use(view, required);
  }

  void check_parameters() {
    const View host = view_of(main_view().platform, Pass::nvcc_host);
    const ViewFacts& main = views_[used_.contains(host) ? host : main_view()];
    const bool portable = !asked(false).platform;
    Refusals refusals(!named_.empty());
    const std::vector<Msvc> named(named_.begin(), named_.end());
    for (const Msvc& compiler : named.empty() ? representative_compilers() : named) {
      // A note on float4 is not worth a parse where nvcc aligns it on every platform.
      const bool suspect = llvm::any_of(main.parameters, [&](const AlignedParameter& parameter) {
        return refuses(compiler, parameter) &&
               (unit_.language != Language::cuda || refusals.severity(compiler, parameter) != Severity::note);
      });
      const ViewFacts& facts = (suspect || !portable) && can_view_windows() ? msvc_view(compiler) : main;
      refusals.add(compiler, facts.parameters);
      // Code that Windows cannot build yet still has its signatures.
      if (portable && !facts.errors.empty()) refusals.add(compiler, main.parameters);
    }
    add(refusals.findings());
  }

  const Unit& unit_;
  Toolchain toolchain_;
  std::set<Msvc> named_;
  ViewCache views_;
  std::set<GpuTarget> built_;
  std::set<View> used_;
  std::set<Location> seen_errors_;
  UnitResult result_;
};

}  // namespace

UnitResult check_unit(const Unit& unit, const Settings& settings) {
  return UnitChecker(unit, settings).check();
}

std::vector<ViewedLayout> view_layouts(const Unit& unit, const Settings& settings, const std::string& type) {
  return UnitChecker(unit, settings, type).lay_out(type);
}

}  // namespace check
