#include "check/rules/layout_mismatch.hpp"

namespace check {
namespace {

// Mismatches with the plain host compiler, which are faults only if a C++ file uses the type.
struct PlainHostFindings {
  Findings findings;
};

bool any_gpu_type(const ViewFacts& device, bool on_windows) {
  return llvm::any_of(device.rules.of<GpuFacts>().types, [&](const auto& type) {
    const auto layout = device.layouts.find(type.first);
    if (layout == device.layouts.end() || (on_windows && layout->second.from_library)) return false;
    return on_windows ? layout->second.hazards.depend_on_abi() : layout->second.hazards.long_double;
  });
}

void compare_layouts(UnitViews& views, const View& device, Severity severity, Findings& findings) {
  const ViewFacts& facts = views[device];
  const auto& gpu = facts.rules.of<GpuFacts>();
  if (gpu.types.empty()) return;
  const auto compare = [&](Pass pass, const std::string& cause) {
    const View host = views.view_of(device.platform, pass);
    const Layouts& layouts = views.use(host, device.platform == views.main_view().platform).layouts;
    const bool waits = pass == Pass::plain_host && views.unit.in_whole_build;
    llvm::append_range(waits ? views.for_other_files.of<PlainHostFindings>().findings : findings,
                       find_layout_mismatches({gpu.types, facts.layouts, layouts, device.name(), host.name(),
                                               device.on_windows(), cause, severity}));
  };
  const std::vector<std::string>& flags = views.unit.layout_flags;
  std::string cause = gpu.asked.device_pass ? "its definition depends on __CUDA_ARCH__" : "";
  if (!flags.empty()) cause = fmt::format("only host code gets {}", fmt::join(flags, " "));
  // A view that was parsed for another reason costs nothing to compare.
  const bool parsed = views.parsed().contains(views.view_of(device.platform, Pass::nvcc_host));
  if (parsed && cause.empty() && !device.on_windows())
    cause = "something that it uses depends on __CUDA_ARCH__";
  if (!cause.empty() || any_gpu_type(facts, device.on_windows()) ||
      (device.on_windows() && gpu.asked.overlap))
    compare(Pass::nvcc_host, cause);
  // A build that has nvcc compile its .cpp files, as Kokkos' does, shows its libraries to no plain compiler.
  const bool wrapped = llvm::StringRef(views.unit.file).ends_with(".cpp");
  if (gpu.asked.nvcc && (facts.asked.nvcc || !wrapped)) {
    compare(Pass::plain_host, "its definition depends on __CUDACC__, which .cpp files lack");
  }
}

// A kernel that NVRTC compiles gets its arguments from code that never sees __CUDACC_RTC__.
void compare_with_nvrtc(UnitViews& views, Findings& findings) {
  const ViewFacts& main = views[views.main_view()];
  if (!main.rules.of<GpuFacts>().asked.nvrtc) return;
  View device = views.main_view();
  device.nvrtc = true;
  const ViewFacts& facts = views[device];
  llvm::append_range(findings,
                     find_layout_mismatches({facts.rules.of<GpuFacts>().types, facts.layouts, main.layouts,
                                             device.name(), "nvcc", device.on_windows(),
                                             "its definition depends on __CUDACC_RTC__", Severity::warning}));
}

void copy_with_members(const std::string& key, const Layouts& from, Layouts& to) {
  const auto layout = from.find(key);
  if (layout == from.end() || !to.insert(*layout).second) return;
  for (const Member& member : layout->second.members) copy_with_members(member.record, from, to);
}

void keep_for_other_files(UnitViews& views) {
  const ViewFacts& main = views[views.main_view()];
  View host = views.view_of(views.main_view().platform, Pass::nvcc_host);
  if (!views.parsed().contains(host)) host = views.main_view();
  auto& kept = views.for_other_files.of<FileLayouts>() = views[host].rules.of<FileLayouts>();
  kept.host_view = host;
  for (const auto& [signature, keys] :
       llvm::concat<decltype(kept.called)::value_type>(kept.defined, kept.called)) {
    for (const std::string& key : keys) copy_with_members(key, views[host].layouts, kept.host_layouts);
  }
  kept.unit = views.unit;
  kept.view = views.main_view();
  kept.gpu_types = main.rules.of<GpuFacts>().types;
  if (!views.is_cuda()) kept.layouts = main.layouts;
  for (const auto& [key, type] : kept.gpu_types) copy_with_members(key, main.layouts, kept.layouts);
}

Findings compare_layouts_of_own_views(UnitViews& views) {
  Findings findings;
  const Severity on_windows = views.severity_on_windows();
  for (const View& device : views.built_devices)
    compare_layouts(views, device, device.on_windows() ? on_windows : Severity::error, findings);

  compare_with_nvrtc(views, findings);

  if (views.main_view().on_windows() || views.is_only_for_linux()) return findings;
  const ViewFacts& oldest = views[views.main_view()];
  const bool has_own_branch =
      oldest.rules.of<GpuFacts>().asked.platform || oldest.rules.of<GpuFacts>().asked.overlap;
  if ((!has_own_branch && !any_gpu_type(oldest, true)) || !views.can_view_windows()) return findings;
  const auto asks_target = [](const ViewFacts& facts) { return facts.rules.of<GpuFacts>().asked.gpu_target; };
  for (const View& device : views.use_device_views(Platform::windows_x64, false, asks_target))
    compare_layouts(views, device, on_windows, findings);
  return findings;
}

Findings compare_layouts_of_views(UnitViews& views) {
  Findings findings = compare_layouts_of_own_views(views);
  llvm::append_range(findings, compare_declared_types(views));
  keep_for_other_files(views);
  return findings;
}

Findings compare_layouts_across_build(const std::vector<RuleData>& files) {
  std::set<std::string> seen_by_plain_host;  // the files that define records
  for (const RuleData& data : files) {
    const auto& file = data.of<FileLayouts>();
    if (file.unit.language == Language::cuda) continue;
    for (const auto& [key, layout] : file.layouts) seen_by_plain_host.insert(layout.where.file);
  }
  Findings findings;
  for (const RuleData& data : files) {
    for (const Finding& waiting : data.of<PlainHostFindings>().findings) {
      Finding& finding = findings.emplace_back(waiting);
      // A library's type is defined where the note points.
      if (seen_by_plain_host.contains(finding.where.file) ||
          seen_by_plain_host.contains(finding.notes.front().where.file))
        continue;
      finding.severity = std::min(finding.severity, Severity::warning);
      finding.message += "; no C++ file of this build includes it yet";
    }
  }
  llvm::append_range(findings, compare_layouts_of_files(files));
  return findings;
}

}  // namespace

const Rule layout_mismatch_rule{
    {"layout-mismatch", "A type that host and device lay out differently",
     "A type has different sizes or offsets in host and device code, or in two files that share it, or it "
     "carries a host address to the GPU. The program builds, and reads the wrong bytes.",
     "Give every compiler the same definition and flags, and pass plain data to kernels by value."},
    Code::all,
    find_gpu_types,
    compare_layouts_of_views,
    compare_layouts_across_build};

}  // namespace check
