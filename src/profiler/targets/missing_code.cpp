#include "targets/missing_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "binary/device_code.hpp"
#include "targets/verdict.hpp"

namespace coalesce {
namespace {

// "machine code for sm_80, sm_86", "no PTX"
std::string describe(std::span<const CodeImage> unit, CodeKind kind) {
  std::map<Architecture, std::string> names;
  for (const CodeImage& image : unit) {
    if (image.kind == kind)
      names[image.architecture] = (kind == CodeKind::ptx ? "compute_" : "sm_") + image.architecture.digits();
  }
  const std::string what = kind == CodeKind::ptx ? "PTX" : "machine code";
  return names.empty() ? "no " + what
                       : fmt::format("{} for {}", what, fmt::join(std::views::values(names), ", "));
}

std::string find_cause(const std::filesystem::path& file, const Gpu& gpu) try {
  const DeviceCode code(file);
  const std::string name = file.filename();
  const auto verdicts = judge_units(code.images(), gpu);
  const auto worst = std::ranges::max_element(verdicts, {}, &UnitVerdict::fate);
  if (worst == verdicts.end() || worst->fate <= Fate::jit) {
    return fmt::format(
        "the code comes from a library or a file that {} loads, and has nothing for an sm_{} GPU; "
        "`coalesce-report targets FILE` checks one",
        name, gpu.capability);
  }
  const bool is_part =
      std::ranges::any_of(verdicts, [](const UnitVerdict& verdict) { return verdict.fate <= Fate::jit; });
  return fmt::format("{}{} has {} and {}; an sm_{} GPU can run none of it", is_part ? "a part of " : "", name,
                     describe(worst->unit, CodeKind::machine_code), describe(worst->unit, CodeKind::ptx),
                     gpu.capability);
} catch (const InputError&) {
  return fmt::format("the code that was loaded has nothing for an sm_{} GPU", gpu.capability);
}

}  // namespace

MissingCode explain_missing_code(const std::filesystem::path& file, unsigned capability) {
  return {find_cause(file, {capability}),
          fmt::format("build with {} (in CMake, {})", gencode_flag(capability), cmake_setting(capability))};
}

}  // namespace coalesce
