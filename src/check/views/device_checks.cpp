#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "check/rules/layout_mismatch.hpp"
#include "check/views/missing_features.hpp"

namespace check {
namespace {

// A target gets a view of its own only if the code asks which target it is built for.
std::vector<View> device_views(UnitViews& views, Platform platform, bool required) {
  std::vector<View> devices;
  for (const GpuTarget& target : views.targets()) {
    devices.push_back(views.view_of(platform, Pass::device));
    devices.back().target = target;
    const ViewFacts& facts = views.use(devices.back(), required);
    if (!(required ? facts.asked : facts.asked_of_gpu_types).gpu_target) break;
  }
  return devices;
}

bool any_gpu_type(const ViewFacts& device, bool on_windows) {
  return llvm::any_of(device.gpu_types, [&](const auto& type) {
    const auto layout = device.layouts.find(type.first);
    if (layout == device.layouts.end()) return false;
    return on_windows ? layout->second.hazards.depend_on_abi() : layout->second.hazards.long_double;
  });
}

void compare_layouts(UnitViews& views, const View& device, Severity severity) {
  const ViewFacts& facts = views[device];
  if (facts.gpu_types.empty()) return;
  const auto compare = [&](Pass pass, const std::string& cause) {
    const View host = views.view_of(device.platform, pass);
    const Layouts& layouts = views.use(host, device.platform == views.main_view().platform).layouts;
    views.add(find_layout_mismatches({facts.gpu_types, facts.layouts, layouts, device.name(), host.name(),
                                      device.on_windows(), cause, severity}));
  };
  const std::vector<std::string>& flags = views.unit.layout_flags;
  std::string cause = facts.asked_of_gpu_types.device_pass ? "its definition depends on __CUDA_ARCH__" : "";
  if (!flags.empty()) cause = fmt::format("only host code gets {}", fmt::join(flags, " "));
  // A view that was parsed for another reason costs nothing to compare.
  const bool parsed = views.parsed().contains(views.view_of(device.platform, Pass::nvcc_host));
  if (parsed && cause.empty() && !device.on_windows())
    cause = "something that it uses depends on __CUDA_ARCH__";
  if (!cause.empty() || any_gpu_type(facts, device.on_windows())) compare(Pass::nvcc_host, cause);
  if (facts.asked_of_gpu_types.nvcc) {
    compare(Pass::plain_host, "its definition depends on __CUDACC__, which .cpp files lack");
  }
}

}  // namespace

void check_device_code(UnitViews& views) {
  const Platform home = views.main_view().platform;
  const std::vector<View> devices = device_views(views, home, true);
  const ViewFacts& oldest = views[devices.front()];
  if (oldest.asked.device_pass) {
    const ViewFacts& host = views.use(views.view_of(home, Pass::nvcc_host), true);
    if (!views.unit.native_target) views.add(find_empty_kernels(views, devices, host));
  }
  if (views.unit.native_target) {
    views.outcome.skipped.push_back(
        {views.unit.file, "-arch=native names no target, so arch-feature was not applied"});
  }

  const bool x64_named =
      llvm::any_of(views.named_compilers, [](const Msvc& compiler) { return !compiler.x86; });
  const Severity on_windows = x64_named ? Severity::error : Severity::warning;
  for (const View& device : devices)
    compare_layouts(views, device, device.on_windows() ? on_windows : Severity::error);

  const bool only_linux = !views.unit.triple.empty() && views.named_compilers.empty();
  if (home != Platform::gnu_linux || only_linux) return;
  const bool has_own_branch = oldest.asked_of_gpu_types.platform;
  if ((!has_own_branch && !any_gpu_type(oldest, true)) || !views.can_view_windows()) return;
  for (const View& device : device_views(views, Platform::windows_x64, false))
    compare_layouts(views, device, on_windows);
}

}  // namespace check
