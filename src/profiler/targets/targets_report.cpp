#include "targets/targets_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "binary/device_code.hpp"
#include "recording/demangle.hpp"
#include "recording/input_error.hpp"
#include "report/phrases.hpp"
#include "report/text_layout.hpp"
#include "targets/driver_versions.hpp"
#include "targets/ptxas_check.hpp"

namespace coalesce {
namespace {

// Keeps the check of a large library to a few seconds.
constexpr std::uint64_t most_checked_bytes = 16U << 20U, most_checked_modules = 256;
constexpr std::size_t most_listed = 5;

std::string modules(std::size_t count) { return counted(count, "module"); }

// A labelled paragraph, with its later lines indented under the first.
std::string entry(std::string_view label, const std::string& text) {
  return wrapped(label.empty() ? "" : fmt::format("  {:7}", label), text);
}

std::string name_of(const CodeImage& image) {
  if (image.source.empty()) return fmt::format("module {}", image.unit + 1);
  std::string name = std::filesystem::path(image.source.substr(0, image.source.find('\0'))).filename();
  std::erase_if(name, [](unsigned char c) { return c < ' '; });
  return name.substr(0, name.find_last_not_of(' ') + 1);
}

std::string inventory(const std::vector<CodeImage>& images) {
  std::map<std::tuple<CodeKind, Architecture, PtxVersion>, std::size_t> counts;
  for (const CodeImage& image : images) ++counts[{image.kind, image.architecture, image.ptx_version}];
  std::string text;
  for (const auto& [key, count] : counts) {
    const auto& [kind, architecture, version] = key;
    const std::string what = kind == CodeKind::machine_code ? "machine code"
                             : kind == CodeKind::lto_ir
                                 ? "LTO IR"
                                 : fmt::format("PTX {}.{}", version.major, version.minor);
    const char* const prefix = kind == CodeKind::machine_code ? "sm_"
                               : kind == CodeKind::ptx        ? "compute_"
                                                              : "lto_";
    text += fmt::format("  {:14}{:15}{}\n", what, prefix + architecture.digits(), modules(count));
  }
  return text;
}

struct Checks {
  std::map<const CodeImage*, Fate> invalid;
  std::string text;
};

// The PTX that a GPU here would compile goes first, in case there is too much to check.
std::vector<const CodeImage*> ptx_by_need(const std::vector<CodeImage>& images,
                                          const std::vector<Gpu>& gpus) {
  std::set<const CodeImage*> needed;
  for (const Gpu& gpu : gpus) {
    for (const UnitVerdict& verdict : judge_units(images, gpu)) needed.insert(verdict.image);
  }
  std::vector<const CodeImage*> ptx;
  for (const CodeImage& image : images) {
    if (image.kind == CodeKind::ptx) ptx.push_back(&image);
  }
  std::ranges::sort(ptx, {},
                    [&](const CodeImage* image) { return std::pair(!needed.contains(image), image); });
  return ptx;
}

Checks check_all(const std::vector<const CodeImage*>& ptx,
                 const std::optional<std::filesystem::path>& ptxas) {
  if (ptx.empty()) return {};
  if (!ptxas) return {.text = "\nThe PTX was not checked: ptxas is not on the PATH or under CUDA_HOME.\n"};
  Checks checks{.text = "\n"};
  std::map<std::string, std::size_t> unchecked;
  std::uint64_t bytes = 0, started = 0, accepted = 0;
  for (const CodeImage* image : ptx) {
    if (bytes > most_checked_bytes || ++started > most_checked_modules) {
      ++unchecked["there is too much of it"];
      continue;
    }
    bytes += image->bytes;
    const PtxCheck check = check_ptx(*ptxas, *image);
    if (check.result == PtxCheck::Result::accepted) ++accepted;
    if (check.result == PtxCheck::Result::not_checked) ++unchecked[check.message];
    if (check.result != PtxCheck::Result::refused) continue;
    const bool needs_version = check.message.find(".version") != std::string::npos ||
                               check.message.find("PTX ISA") != std::string::npos;
    checks.invalid[image] = needs_version ? Fate::ptx_version_too_low : Fate::ptx_invalid;
    if (checks.invalid.size() > most_listed) continue;
    checks.text +=
        entry("", fmt::format("The PTX of {} is not valid for its own target, compute_{}:", name_of(*image),
                              image->architecture.digits()));
    checks.text += entry("ptxas", check.message);
  }
  if (checks.invalid.size() > most_listed)
    checks.text += fmt::format("ptxas refuses {} in all.\n", modules(checks.invalid.size()));
  if (accepted > 0) checks.text += fmt::format("ptxas accepts the PTX of {}.\n", modules(accepted));
  for (const auto& [why, count] : unchecked) {
    checks.text += entry("", fmt::format("The PTX of {} was not checked: {}.", modules(count), why));
  }
  return checks;
}

std::string cause_of(const UnitVerdict& verdict, const Gpu& gpu) {
  const CodeImage& image = *verdict.image;
  const std::string ptx = fmt::format("PTX {}.{} for compute_{}", image.ptx_version.major,
                                      image.ptx_version.minor, image.architecture.digits());
  const PtxVersion newest = newest_ptx_of_driver(gpu.driver_version);
  switch (verdict.fate) {
    case Fate::jit:
      return fmt::format(
          "no machine code suits this GPU, so the driver compiles the {} when it is first loaded", ptx);
    case Fate::ptx_too_new:
      return fmt::format(
          "no machine code suits this GPU, and the {} is newer than the driver, which compiles up to "
          "PTX {}.{}; update the driver, or add machine code",
          ptx, newest.major, newest.minor);
    case Fate::ptx_version_too_low:
      return fmt::format(
          "no machine code suits this GPU, and the driver will refuse the {}; raise the .version at the top "
          "of the PTX, in whatever writes it",
          ptx);
    case Fate::ptx_invalid:
      return fmt::format(
          "no machine code suits this GPU, and the driver will refuse the {}; raise its target, or "
          "guard the newer instruction with __CUDA_ARCH__",
          ptx);
    case Fate::not_linked:
      return "the code is LTO IR, which becomes machine code only when it is linked with -dlto";
    default:
      return "machine code runs only on its own major version, from its own minor version up, and PTX only "
             "on its own target or a newer one; an `a` target runs on that one GPU, and an `f` target "
             "within its family";
  }
}

std::string listed(std::vector<std::string> names) {
  const bool has_more = names.size() > most_listed;
  if (has_more) names.resize(most_listed);
  return fmt::format("{}{}", fmt::join(names, ", "), has_more ? " and others" : "");
}

std::string module_names(const std::vector<UnitVerdict>& verdicts) {
  std::vector<std::string> names(verdicts.size());
  std::ranges::transform(verdicts, names.begin(),
                         [](const UnitVerdict& each) { return name_of(*each.image); });
  return listed(names);
}

// Decompresses only as many modules as it takes to fill the list.
std::string kernels_entry(const std::vector<UnitVerdict>& verdicts) {
  std::set<std::string> names;
  for (const UnitVerdict& verdict : verdicts) {
    if (names.size() > most_listed) break;
    for (const std::string& symbol : kernel_symbols(verdict.unit)) {
      const Signature signature = split_signature(demangle(symbol));
      names.insert(signature.scope + signature.function +
                   (signature.template_arguments.empty() ? "" : "<...>"));
    }
  }
  return names.empty() ? "" : entry("lacks", listed({names.begin(), names.end()}));
}

std::string driver_entry(const std::vector<UnitVerdict>& verdicts) {
  PtxVersion newest;
  for (const UnitVerdict& verdict : verdicts) {
    if (verdict.fate == Fate::jit || verdict.fate == Fate::ptx_too_new)
      newest = std::max(newest, verdict.image->ptx_version);
  }
  if (newest == PtxVersion{}) return "";
  return entry("driver", fmt::format("PTX {}.{} needs {} or newer", newest.major, newest.minor,
                                     oldest_driver_for(newest)));
}

std::string explanation(const std::vector<UnitVerdict>& verdicts, const UnitVerdict& worst, const Gpu& gpu) {
  std::vector<UnitVerdict> affected = verdicts;
  std::erase_if(affected, [&](const UnitVerdict& verdict) {
    return worst.fate == Fate::jit ? verdict.fate == Fate::native : verdict.fate <= Fate::jit;
  });
  std::string text;
  if (affected.size() < verdicts.size()) {
    text += entry("where", fmt::format("{} of {} with functions: {}", affected.size(),
                                       modules(verdicts.size()), module_names(affected)));
  }
  if (worst.fate > Fate::jit) text += kernels_entry(affected);
  text += entry("why", cause_of(worst, gpu)) + driver_entry(verdicts);
  if (worst.fate == Fate::ptx_version_too_low) return text;  // nvcc did not write such PTX
  text += entry("nvcc", gencode_flag(gpu.capability)) + entry("CMake", cmake_setting(gpu.capability));
  if (gpu.capability < 75) text += entry("note", "CUDA 13 cannot build for this GPU; use an older toolkit");
  return text;
}

std::string heading_of(const Gpu& gpu) {
  if (gpu.name.empty()) return fmt::format("sm_{}", gpu.capability);
  return fmt::format("sm_{} ({}, driver for CUDA {}.{})", gpu.capability, gpu.name, gpu.driver_version / 1000,
                     gpu.driver_version % 1000 / 10);
}

void add_verdict(const std::vector<UnitVerdict>& verdicts, const std::vector<UnitVerdict>& for_other_gpus,
                 const Gpu& gpu, TargetsReport& report) {
  const auto [best, worst] = std::ranges::minmax(verdicts, {}, &UnitVerdict::fate);
  const bool runs = worst.fate <= Fate::jit;
  report.can_run = report.can_run && runs;
  const char* const words = worst.fate == Fate::native ? "runs natively"
                            : runs                     ? "needs JIT"
                            : best.fate <= Fate::jit   ? "cannot run all of it"
                                                       : "cannot run";
  const char* const proviso = runs && !for_other_gpus.empty() ? ", if it chooses its kernels by GPU" : "";
  report.text += '\n' + entry("", fmt::format("{}: {}{}", heading_of(gpu), words, proviso));
  if (worst.fate != Fate::native) report.text += explanation(verdicts, worst, gpu);
  if (for_other_gpus.empty()) return;
  report.text += entry(
      "note",
      fmt::format(
          "this leaves out {} with code for other GPUs only, which the library seems built to choose among",
          modules(for_other_gpus.size())));
  report.text += kernels_entry(for_other_gpus);
}

}  // namespace

TargetsReport report_targets(const std::string& name, const std::vector<CodeImage>& images,
                             const std::vector<Gpu>& gpus,
                             const std::optional<std::filesystem::path>& ptxas) {
  const Checks checks = check_all(ptx_by_need(images, gpus), ptxas);
  TargetsReport report{name + '\n' + inventory(images) + checks.text};
  for (const Gpu& gpu : gpus) {
    auto verdicts = judge_units(images, gpu, checks.invalid);
    if (verdicts.empty()) {
      throw InputError(
          name +
          ": its device code holds no function, so there is no telling which GPUs it runs on; its kernels "
          "may be in a shared library, or, like cuFFT's, in a form that only it can read");
    }
    const auto for_other_gpus =
        is_library(name) ? take_modules_for_other_gpus(verdicts, gpu.capability) : std::vector<UnitVerdict>{};
    add_verdict(verdicts, for_other_gpus, gpu, report);
  }
  if (!gpus.empty()) return report;

  report.can_run = std::ranges::none_of(units_of(images), [&](std::span<const CodeImage> unit) {
    return std::ranges::all_of(unit, [&](const CodeImage& image) { return checks.invalid.contains(&image); });
  });
  report.text += report.can_run
                     ? "\nNo GPU was found here. For a verdict, name one: --gpu sm_90\n"
                     : "\nIt cannot run on any GPU: there is no other code for the driver to load.\n";
  return report;
}

}  // namespace coalesce
