#include "common/toolkit.hpp"

#include <cstdlib>
#include <sstream>

#ifndef _WIN32
#include "common/process.hpp"
#endif

namespace common {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::optional<fs::path> first_below(const fs::path& root, const std::vector<fs::path>& choices) {
  std::error_code unreadable;
  for (const fs::path& choice : choices) {
    if (!root.empty() && fs::exists(root / choice, unreadable)) return root / choice;
  }
  return std::nullopt;
}

#ifdef _WIN32
constexpr char path_separator = ';';
constexpr const char* program_suffix = ".exe";

fs::path root_reported_by(const fs::path&) { return {}; }
#else
constexpr char path_separator = ':';
constexpr const char* program_suffix = "";

// The nvcc on the PATH may be a wrapper script or ccache, and then only running it tells where it leads.
fs::path root_reported_by(const fs::path& nvcc) {
  std::istringstream steps(
      run_process({nvcc, "--dryrun", "-E", "absent.cu"}, {}, std::chrono::seconds(10)).output);
  constexpr std::string_view setting = "#$ TOP=";
  for (std::string step; std::getline(steps, step);) {
    if (step.starts_with(setting)) return step.substr(setting.size());
  }
  return {};
}
#endif

// pip puts each of NVIDIA's packages in a folder of its own: lib/python3.N/site-packages/nvidia/PACKAGE.
std::optional<fs::path> find_in_python_environment(const fs::path& prefix, const std::string& library) {
  if (prefix.empty()) return std::nullopt;
  std::error_code absent;
  for (const fs::path& python : fs::directory_iterator(prefix / "lib", absent)) {
    for (const fs::path& package : fs::directory_iterator(python / "site-packages/nvidia", absent)) {
      if (auto found = first_below(package, {"lib/" + library, "compute-sanitizer/" + library})) return found;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> find_on_path(const std::string& program) {
  std::istringstream folders(variable("PATH"));
  std::error_code absent;
  for (std::string folder; std::getline(folders, folder, path_separator);) {
    fs::path candidate = fs::path(folder) / (program + program_suffix);
    const fs::file_status status = fs::status(candidate, absent);
    const bool can_run = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    if (!folder.empty() && fs::is_regular_file(status) && can_run) return candidate;
  }
  return std::nullopt;
}

std::optional<fs::path> find_in_toolkit(const std::vector<fs::path>& choices) {
  for (const char* name : {"CUDA_PATH", "CUDA_HOME"}) {
    if (auto found = first_below(variable(name), choices)) return found;
  }
  if (const auto nvcc = find_on_path("nvcc")) {
    std::error_code unreadable;
    const fs::path beside = fs::canonical(*nvcc, unreadable).parent_path().parent_path();
    if (auto found = first_below(beside, choices)) return found;
    if (auto found = first_below(root_reported_by(*nvcc), choices)) return found;
  }
  for (const std::string& root :
       std::vector<std::string>{variable("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda"}) {
    if (auto found = first_below(root, choices)) return found;
  }
  return std::nullopt;
}

std::optional<fs::path> find_toolkit_program(const std::string& name) {
  if (auto found = find_on_path(name)) return found;
  return find_in_toolkit({"bin/" + name + program_suffix});
}

std::optional<fs::path> find_toolkit_library(const std::string& name) {
  std::vector<fs::path> choices;
  for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64", "compute-sanitizer"}) {
    choices.push_back(fs::path(folder) / name);
  }
  if (auto found = find_in_toolkit(choices)) return found;
  if (auto found = find_in_python_environment(variable("VIRTUAL_ENV"), name)) return found;
  return find_in_python_environment(variable("CONDA_PREFIX"), name);
}

std::vector<fs::path> runtime_header_paths() {
  return {"include/cuda_runtime.h", "targets/x86_64-linux/include/cuda_runtime.h",
          "targets/sbsa-linux/include/cuda_runtime.h"};
}

}  // namespace common
