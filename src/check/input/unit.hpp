#pragma once

#include <compare>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "check/input/msvc.hpp"
#include "common/architecture.hpp"

namespace check {

using common::Architecture;

enum class Language { c, cxx, cuda };

// One source file, and what matters of the command that compiles it.
struct Unit {
  std::string file;
  Language language = Language::cxx;
  std::string standard;                   // "c++17"; empty for the default
  std::vector<std::string> flags;         // for every view, in Clang's spelling, with absolute paths
  std::vector<std::string> cpu_flags;     // -mavx2 and the like
  std::vector<std::string> layout_flags;  // -fpack-struct and the like, which only host code sees
  std::set<Architecture> targets;         // empty for the toolkit's default
  bool native_target = false;             // -arch=native: only the machine that builds knows it
  enum class Range { named, all, all_major } target_range = Range::named;  // only the toolkit knows those
  bool debug_device = false;                                               // -G
  bool relocatable = false;  // other files may call its device functions
  bool built_by_clang = false;
  std::optional<Msvc> msvc;   // the host compiler, where the command names MSVC
  std::string triple;         // any other host that it names
  std::string toolkit;        // where the command says CUDA is
  bool run_by_nvcc = false;   // the command names nvcc, so its toolkit is the one that builds the file
  unsigned cuda_version = 0;  // of the project's own toolkit, as CUDA_VERSION; 0 unless the project names one
  bool in_whole_build = false;      // every file of its build is being checked
  bool texture_references = false;  // which CUDA 12 removed
  std::string code_page;            // such as CP932; empty if nothing names one

  auto operator<=>(const Unit&) const = default;
};

// VS2015 and older have no C++17.
inline bool needs_current_msvc(const Unit& unit) {
  const std::size_t pluses = unit.standard.find("++");
  if (pluses == std::string::npos) return false;
  const std::string year = unit.standard.substr(pluses + 2);
  return year == "17" || year == "1z" || year.starts_with('2');
}

}  // namespace check
