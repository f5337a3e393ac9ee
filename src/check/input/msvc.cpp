#include "check/input/msvc.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <array>

#include "check/core/finding.hpp"
#include "check/core/source_text.hpp"

namespace check {
namespace {

struct Release {
  unsigned year;
  unsigned first_version;
  unsigned last_version;
  std::string_view toolset;
};

constexpr std::array<Release, 9> releases{{{2008, 1500, 1500, "v90"},
                                           {2010, 1600, 1600, "v100"},
                                           {2012, 1700, 1700, "v110"},
                                           {2013, 1800, 1800, "v120"},
                                           {2015, 1900, 1900, "v140"},
                                           {2017, 1910, 1916, "v141"},
                                           {2019, 1920, 1929, "v142"},
                                           {2022, 1930, 1944, "v143"},
                                           {2026, 1950, 1950, "v145"}}};

}  // namespace

std::string Msvc::name() const {
  unsigned year = releases.front().year;
  for (const Release& release : releases) {
    if (version >= release.first_version) year = release.year;
  }
  return "VS" + std::to_string(year) + (x86 ? " x86" : " x64");
}

unsigned Msvc::parameter_limit() const {
  if (is_current()) return 64;
  return x86 ? 4 : 32;
}

std::vector<Msvc> parse_msvc(std::string_view text) {
  const std::string lower = llvm::StringRef(text).trim().lower();
  auto [year, architecture] = llvm::StringRef(lower).split('-');
  year.consume_front("vs");
  for (const Release& release : releases) {
    if (year != std::to_string(release.year)) continue;
    if (architecture.empty()) return {{release.last_version, true}, {release.last_version, false}};
    if (architecture == "x86" || architecture == "x64")
      return {{release.last_version, architecture == "x86"}};
  }
  std::string years;
  for (const Release& release : releases) years += (years.empty() ? "" : ", ") + std::to_string(release.year);
  throw InputError("--msvc: '" + std::string(text) + "' is not YEAR, YEAR-x86 or YEAR-x64; the years are " +
                   years);
}

unsigned parse_msvc_version(std::string_view text) {
  const auto [first, rest] = llvm::StringRef(text).split('.');
  unsigned major = 0;
  unsigned minor = 0;
  if (first.take_front(4).getAsInteger(10, major) || major < 10 ||
      (!rest.empty() && rest.split('.').first.getAsInteger(10, minor))) {
    throw InputError("'" + std::string(text) + "' is not an MSVC version such as 19.44");
  }
  return major >= 1000 ? major : major * 100 + minor;
}

unsigned version_of_toolset(std::string_view toolset) {
  const auto* release = std::ranges::find(releases, toolset, &Release::toolset);
  return release == releases.end() ? 0 : release->last_version;
}

Msvc msvc_at(std::string_view path) {
  std::string text = llvm::StringRef(path).lower();
  std::replace(text.begin(), text.end(), '\\', '/');
  Msvc msvc;
  if (const unsigned toolset = number_matching("/msvc/14\\.?([1-9][0-9])", text)) {
    msvc.version = 1900 + toolset;
  } else if (const unsigned studio = number_matching("visual studio ([0-9]+)\\.0/", text)) {
    msvc.version = studio >= 14 ? 1900 : 600 + 100 * studio;
  }
  msvc.x86 = llvm::Regex("/(x86|amd64_x86|vc/bin)(/cl(\\.exe)?|/)?$").match(text);
  return msvc;
}

}  // namespace check
