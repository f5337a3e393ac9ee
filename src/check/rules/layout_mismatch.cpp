#include "check/rules/layout_mismatch.hpp"

namespace check {
namespace {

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
    llvm::append_range(findings, find_layout_mismatches({gpu.types, facts.layouts, layouts, device.name(),
                                                         host.name(), device.on_windows(), cause, severity}));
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
  auto& kept = views.for_other_files.of<FileLayouts>() = main.rules.of<FileLayouts>();
  kept.unit = views.unit;
  kept.view = views.main_view();
  kept.gpu_types = main.rules.of<GpuFacts>().types;
  if (!views.is_cuda()) kept.layouts = main.layouts;
  for (const auto& [key, type] : kept.gpu_types) copy_with_members(key, main.layouts, kept.layouts);
}

Findings compare_layouts_of_views(UnitViews& views) {
  keep_for_other_files(views);
  Findings findings;
  const bool x64_named =
      llvm::any_of(views.named_compilers, [](const Msvc& compiler) { return !compiler.x86; });
  const Severity on_windows = x64_named ? Severity::error : Severity::warning;
  for (const View& device : views.built_devices)
    compare_layouts(views, device, device.on_windows() ? on_windows : Severity::error, findings);

  compare_with_nvrtc(views, findings);

  const bool only_linux = !views.unit.triple.empty() && views.named_compilers.empty();
  if (views.main_view().on_windows() || only_linux) return findings;
  const ViewFacts& oldest = views[views.main_view()];
  const bool has_own_branch =
      oldest.rules.of<GpuFacts>().asked.platform || oldest.rules.of<GpuFacts>().asked.overlap;
  if ((!has_own_branch && !any_gpu_type(oldest, true)) || !views.can_view_windows()) return findings;
  const auto asks_target = [](const ViewFacts& facts) { return facts.rules.of<GpuFacts>().asked.gpu_target; };
  for (const View& device : views.use_device_views(Platform::windows_x64, false, asks_target))
    compare_layouts(views, device, on_windows, findings);
  return findings;
}

}  // namespace

const Rule layout_mismatch_rule{{"layout-mismatch", "A type that host and device lay out differently"},
                                Code::all,
                                find_gpu_types,
                                compare_layouts_of_views,
                                compare_layouts_of_files};

}  // namespace check
