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
  std::optional<Msvc> msvc;  // the host compiler, where the command names MSVC
  std::string triple;        // any other host that it names
  std::string toolkit;       // where the command says CUDA is

  auto operator<=>(const Unit&) const = default;
};

}  // namespace check
