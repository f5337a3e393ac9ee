#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace check {

struct Msvc {
  static constexpr unsigned vs2010 = 1600;
  static constexpr unsigned vs2012 = 1700;
  static constexpr unsigned vs2015 = 1900;
  static constexpr unsigned current_version = 1944;

  unsigned version = current_version;  // as _MSC_VER
  bool x86 = false;
  auto operator<=>(const Msvc&) const = default;

  std::string name() const;  // "VS2015 x86"
  bool is_current() const { return version >= 1910; }
  // The largest requested alignment that a by-value parameter may have.
  unsigned parameter_limit() const;
};

// Reads "2015-x86"; a year alone means both architectures. Throws InputError.
std::vector<Msvc> parse_msvc(std::string_view text);

// Reads "19.44", "19.44.35207" or "1944". Throws InputError.
unsigned parse_msvc_version(std::string_view text);

// The newest version of a toolset such as "v143"; 0 if it is unknown.
unsigned version_of_toolset(std::string_view toolset);

// What the path of a cl.exe tells. With no hint: current, x64.
Msvc msvc_at(std::string_view path);

}  // namespace check
