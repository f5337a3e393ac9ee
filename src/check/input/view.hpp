#pragma once

#include <compare>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/input/toolchain.hpp"
#include "check/input/unit.hpp"

namespace check {

enum class Platform { gnu_linux, windows_x64, windows_x86 };
enum class Pass { plain_host, nvcc_host, device };

// A source file as one compiler sees it.
struct View {
  Platform platform = Platform::gnu_linux;
  Pass pass = Pass::plain_host;
  Architecture target;                         // for the device pass
  std::optional<Architecture> library_target;  // a newer one that only library headers are told of
  unsigned msvc_version = Msvc::current_version;
  bool nvrtc = false;  // a device pass in which the user's files see __CUDACC_RTC__
  auto operator<=>(const View&) const = default;

  bool on_windows() const { return platform != Platform::gnu_linux; }
  std::string name() const;
};

// Whose functions are parsed. An edit needs the standard library's too, as they instantiate the user's
// templates.
enum class Bodies { none, users, with_libraries, all_but_toolkit };

struct Settings {
  Toolchain toolchain;
  std::set<Msvc> compilers;  // named by --msvc
  unsigned jobs = 1;
  std::string layout_of;  // a type to lay out even if it belongs to a library
  bool plans_edits = false;
  std::map<std::string, std::string> edited_texts;         // are read in place of the files
  std::function<void(const Unit&, const View&)> on_parse;  // called from any thread
};

// Everything that a parse depends on.
struct ViewRequest {
  const Unit& unit;
  const Toolchain& toolchain;  // with the unit's own toolkit
  const Settings& settings;
  View view;
  bool blame_by_value_for_alignas = true;  // whether a compiler of interest refuses 8- and 16-byte alignment
  Bodies bodies = Bodies::with_libraries;
};

// The Clang command line that gives this view.
std::vector<std::string> clang_arguments(const ViewRequest& request);

// In the user's files a macro takes the value of its namesake with this prefix, if there is one.
inline constexpr const char* user_macro_prefix = "__aligned_user";

}  // namespace check
