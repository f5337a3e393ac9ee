#include "targets/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "binary/cubin.hpp"
#include "targets/driver_versions.hpp"

namespace coalesce {
namespace {

// nvcc links an empty cubin, with no PTX beside it, into every program.
bool is_empty_cubin(const CodeImage& image) {
  constexpr std::uint64_t largest_empty_cubin = 1U << 16U;
  if (image.kind != CodeKind::machine_code || image.bytes > largest_empty_cubin) return false;
  std::string buffer;
  return std::ranges::none_of(read_elf(contents_of(image, buffer)).sections, [](const ElfSection& section) {
    return section.name.starts_with(code_section_prefix);
  });
}

UnitVerdict judge(std::span<const CodeImage> unit, const Gpu& gpu,
                  const std::map<const CodeImage*, Fate>& invalid) {
  const auto runs = [&](Architecture code) { return machine_code_runs_on(code, gpu.capability); };
  if (const CodeImage* cubin = newest_image(unit, CodeKind::machine_code, runs))
    return {Fate::native, cubin, unit};

  const auto compiles = [&](Architecture code) { return ptx_compiles_for(code, gpu.capability); };
  if (const CodeImage* ptx = newest_image(unit, CodeKind::ptx, compiles)) {
    if (invalid.contains(ptx)) return {invalid.at(ptx), ptx, unit};
    const bool is_too_new =
        gpu.driver_version != 0 && ptx->ptx_version > newest_ptx_of_driver(gpu.driver_version);
    return {is_too_new ? Fate::ptx_too_new : Fate::jit, ptx, unit};
  }
  if (const CodeImage* lto = newest_image(unit, CodeKind::lto_ir, compiles))
    return {Fate::not_linked, lto, unit};
  return {Fate::no_code, &unit.front(), unit};
}

}  // namespace

std::vector<UnitVerdict> judge_units(const std::vector<CodeImage>& images, const Gpu& gpu,
                                     const std::map<const CodeImage*, Fate>& invalid) {
  std::vector<UnitVerdict> linked, relocatable;
  for (const auto unit : units_of(images)) {
    if (std::ranges::all_of(unit, is_empty_cubin)) continue;
    (unit.front().relocatable ? relocatable : linked).push_back(judge(unit, gpu, invalid));
  }
  if (relocatable.empty()) return linked;

  // The device linker's output has no PTX of its own, but the driver can link its inputs again.
  const auto is_linker_output = [](const UnitVerdict& verdict) {
    return std::ranges::count(verdict.unit, CodeKind::ptx, &CodeImage::kind) == 0;
  };
  const bool runs_as_linked = std::ranges::any_of(linked, is_linker_output) &&
                              std::ranges::all_of(linked, [&](const UnitVerdict& verdict) {
                                return !is_linker_output(verdict) || verdict.fate == Fate::native;
                              });
  if (runs_as_linked) return linked;
  std::erase_if(linked, is_linker_output);
  linked.insert(linked.end(), relocatable.begin(), relocatable.end());
  return linked;
}

std::string gencode_flag(unsigned capability) {
  return fmt::format("-gencode arch=compute_{0},code=sm_{0}", capability);
}

std::string cmake_setting(unsigned capability) {
  return fmt::format("CMAKE_CUDA_ARCHITECTURES={}", capability);
}

}  // namespace coalesce
