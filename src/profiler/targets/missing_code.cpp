#include "targets/missing_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "binary/device_code.hpp"
#include "recording/input_error.hpp"
#include "targets/verdict.hpp"

namespace coalesce {
namespace {

std::string find_cause(const std::filesystem::path& file, const Gpu& gpu) {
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
  return fmt::format("{}{} has {}; an sm_{} GPU can run none of it", is_part ? "a part of " : "", name,
                     describe_contents(worst->unit), gpu.capability);
}

}  // namespace

MissingCode explain_missing_code(const std::filesystem::path& file, unsigned capability) {
  MissingCode words{.fix = fmt::format("build with {} (in CMake, {})", gencode_flag(capability),
                                       cmake_setting(capability))};
  try {
    words.cause = find_cause(file, {capability});
  } catch (const InputError&) {
    words.cause = fmt::format("the code that was loaded has nothing for an sm_{} GPU", capability);
  }
  return words;
}

}  // namespace coalesce
