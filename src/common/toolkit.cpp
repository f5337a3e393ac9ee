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

std::optional<fs::path> first_below(const fs::path& root, const std::vector<fs::path>& choices,
                                    const Suits& suits) {
  std::error_code unreadable;
  for (const fs::path& choice : choices) {
    fs::path file = root / choice;
    if (!root.empty() && fs::exists(file, unreadable) && (!suits || suits(file))) return file;
  }
  return std::nullopt;
}

#ifdef _WIN32
constexpr char path_separator = ';';
constexpr const char* program_suffix = ".exe";

fs::path root_reported_by(const fs::path&) { return {}; }
std::vector<fs::path> pythons_package_folders() { return {}; }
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

// Only Python knows of the user's own packages, and of those that a virtual environment inherits.
std::vector<fs::path> pythons_package_folders() {
  std::istringstream lines(
      run_process({"python3", "-c", "import sys; print(*sys.path, sep='\\n')"}, {}, std::chrono::seconds(10))
          .output);
  std::vector<fs::path> folders;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('/')) folders.emplace_back(line);
  }
  return folders;
}
#endif

// pip puts NVIDIA's packages in nvidia/PACKAGE, and those of CUDA 13 all in nvidia/cu13.
std::optional<fs::path> first_in_nvidias_packages(const fs::path& packages,
                                                  const std::vector<fs::path>& choices, const Suits& suits) {
  std::error_code absent;
  for (const fs::path& package : fs::directory_iterator(packages / "nvidia", absent)) {
    if (auto found = first_below(package, choices, suits)) return found;
  }
  return std::nullopt;
}

std::optional<fs::path> first_beside_our_wheel(const std::vector<fs::path>& choices, const Suits& suits) {
  const auto packages = packages_holding_our_wheel();
  return packages ? first_in_nvidias_packages(*packages, choices, suits) : std::nullopt;
}

std::optional<fs::path> first_in_pythons_packages(const std::vector<fs::path>& choices, const Suits& suits) {
  std::error_code absent;
  for (const std::string& prefix : {variable("VIRTUAL_ENV"), variable("CONDA_PREFIX")}) {
    if (prefix.empty()) continue;
    for (const fs::path& python : fs::directory_iterator(fs::path(prefix) / "lib", absent)) {
      if (auto found = first_in_nvidias_packages(python / "site-packages", choices, suits)) return found;
    }
  }
  for (const fs::path& packages : pythons_package_folders()) {
    if (auto found = first_in_nvidias_packages(packages, choices, suits)) return found;
  }
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> packages_holding_our_wheel() {
  std::error_code unknown;
  const fs::path package = fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path();
  return package.filename() == "aligned_cuda" ? std::optional(package.parent_path()) : std::nullopt;
}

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

std::optional<fs::path> find_in_toolkit(const std::vector<fs::path>& choices, const Suits& suits) {
  for (const char* name : {"CUDA_PATH", "CUDA_HOME"}) {
    if (auto found = first_below(variable(name), choices, suits)) return found;
  }
  if (const auto nvcc = find_on_path("nvcc")) {
    std::error_code unreadable;
    const fs::path beside = fs::canonical(*nvcc, unreadable).parent_path().parent_path();
    if (auto found = first_below(beside, choices, suits)) return found;
    if (auto found = first_below(root_reported_by(*nvcc), choices, suits)) return found;
  }
  for (const std::string& root :
       std::vector<std::string>{variable("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda"}) {
    if (auto found = first_below(root, choices, suits)) return found;
  }
  return std::nullopt;
}

std::optional<fs::path> find_in_pip_packages(const std::vector<fs::path>& choices, const Suits& suits) {
  if (auto found = first_beside_our_wheel(choices, suits)) return found;
  return first_in_pythons_packages(choices, suits);
}

std::optional<fs::path> find_toolkit_program(const std::string& name) {
  if (auto found = find_on_path(name)) return found;
  return find_in_toolkit({"bin/" + name + program_suffix});
}

std::optional<fs::path> find_toolkit_library(const std::string& name, const Suits& suits) {
  std::vector<fs::path> choices;
  for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64", "compute-sanitizer"}) {
    choices.push_back(fs::path(folder) / name);
  }
  if (auto found = first_beside_our_wheel(choices, suits)) return found;
  if (auto found = find_in_toolkit(choices, suits)) return found;
  return first_in_pythons_packages(choices, suits);
}

std::vector<fs::path> runtime_header_paths() {
  return {"include/cuda_runtime.h", "targets/x86_64-linux/include/cuda_runtime.h",
          "targets/sbsa-linux/include/cuda_runtime.h"};
}

}  // namespace common
