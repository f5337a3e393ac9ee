#pragma once

#include <map>
#include <string>
#include <vector>

#include "binary/code_image.hpp"

namespace coalesce {

struct Gpu {
  unsigned capability = 0;
  unsigned driver_version = 0;  // 0 if unknown
  std::string name;
};

// Ordered from best to worst.
enum class Fate { native, jit, ptx_too_new, ptx_version_too_low, ptx_invalid, not_linked, no_code };

struct UnitVerdict {
  Fate fate = Fate::no_code;
  const CodeImage* image = nullptr;  // the one that the driver would choose, or else the unit's first
  std::span<const CodeImage> unit;
};

// What the driver would do with each unit that holds functions. `invalid` is the PTX that ptxas refused.
std::vector<UnitVerdict> judge_units(const std::vector<CodeImage>& images, const Gpu& gpu,
                                     const std::map<const CodeImage*, Fate>& invalid = {});

// Libraries such as cuBLAS have modules that they launch on some GPUs only. No file says which, so this is a
// guess from the shape of the build: it moves the verdicts of such modules out of `verdicts`.
std::vector<UnitVerdict> take_modules_for_other_gpus(std::vector<UnitVerdict>& verdicts, unsigned capability);

std::string gencode_flag(unsigned capability);
std::string cmake_setting(unsigned capability);

}  // namespace coalesce
