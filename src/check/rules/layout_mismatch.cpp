#include "check/rules/layout_mismatch.hpp"

#include "check/core/source_text.hpp"

namespace check {
namespace {

bool any_gpu_type(const ViewFacts& device, bool on_windows) {
  return llvm::any_of(device.rules.of<GpuFacts>().types, [&](const auto& type) {
    const auto layout = device.layouts.find(type.first);
    if (layout == device.layouts.end()) return false;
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
  if (!cause.empty() || any_gpu_type(facts, device.on_windows())) compare(Pass::nvcc_host, cause);
  if (gpu.asked.nvcc) {
    compare(Pass::plain_host, "its definition depends on __CUDACC__, which .cpp files lack");
  }
}

// What is kept of a file's first view, for comparing files that are compiled with different packing.
struct FileLayouts {
  Unit unit;
  View view;
  Layouts layouts;
  GpuTypes gpu_types;
};

void keep_for_other_files(UnitViews& views) {
  const ViewFacts& main = views[views.main_view()];
  auto& kept = views.for_other_files.of<FileLayouts>();
  kept = {views.unit, views.main_view(), {}, main.rules.of<GpuFacts>().types};
  for (const auto& [key, layout] : main.layouts) {
    if (!views.unit.layout_flags.empty() || kept.gpu_types.contains(key)) kept.layouts.emplace(key, layout);
  }
}

Findings compare_views(UnitViews& views) {
  keep_for_other_files(views);
  Findings findings;
  const bool x64_named =
      llvm::any_of(views.named_compilers, [](const Msvc& compiler) { return !compiler.x86; });
  const Severity on_windows = x64_named ? Severity::error : Severity::warning;
  for (const View& device : views.built_devices)
    compare_layouts(views, device, device.on_windows() ? on_windows : Severity::error, findings);

  const bool only_linux = !views.unit.triple.empty() && views.named_compilers.empty();
  if (views.main_view().on_windows() || only_linux) return findings;
  const ViewFacts& oldest = views[views.main_view()];
  const bool has_own_branch = oldest.rules.of<GpuFacts>().asked.platform;
  if ((!has_own_branch && !any_gpu_type(oldest, true)) || !views.can_view_windows()) return findings;
  const auto asks_target = [](const ViewFacts& facts) { return facts.rules.of<GpuFacts>().asked.gpu_target; };
  for (const View& device : views.use_device_views(Platform::windows_x64, false, asks_target))
    compare_layouts(views, device, on_windows, findings);
  return findings;
}

// A build may give packing flags to its C++ files and not to its CUDA files.
Findings compare_files(const std::vector<RuleData>& files) {
  Findings findings;
  for (const RuleData& host_file : files) {
    const auto& host = host_file.of<FileLayouts>();
    if (host.unit.language == Language::cuda || host.unit.layout_flags.empty()) continue;
    const std::string cause = fmt::format("'{}' is compiled with {}", display_path(host.unit.file),
                                          fmt::join(host.unit.layout_flags, " "));
    for (const RuleData& device_file : files) {
      const auto& device = device_file.of<FileLayouts>();
      if (device.view.platform != host.view.platform) continue;
      llvm::append_range(findings, find_layout_mismatches({device.gpu_types, device.layouts, host.layouts,
                                                           device.view.name(), host.view.name(),
                                                           host.view.on_windows(), cause}));
    }
  }
  return findings;
}

}  // namespace

const Rule layout_mismatch_rule{{"layout-mismatch", "A type that host and device lay out differently"},
                                Code::device,
                                find_gpu_types,
                                compare_views,
                                compare_files};

}  // namespace check
