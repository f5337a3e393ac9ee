#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "targets/verdict.hpp"

namespace coalesce {

struct TargetsReport {
  std::string text;  // within 80 columns
  bool can_run = true;
};

// Lists the images, has ptxas (if there is one) check the PTX, and gives a verdict for each GPU.
// Throws InputError if they are damaged, or hold no function to judge.
TargetsReport report_targets(const std::string& name, const std::vector<CodeImage>& images,
                             const std::vector<Gpu>& gpus, const std::optional<std::filesystem::path>& ptxas);

}  // namespace coalesce
