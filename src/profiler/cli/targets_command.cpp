#include "cli/targets_command.hpp"

#include <fmt/format.h>

#include "binary/device_code.hpp"
#include "cli/exit_status.hpp"
#include "common/toolkit.hpp"
#include "recording/input_error.hpp"
#include "targets/present_gpus.hpp"
#include "targets/targets_report.hpp"

namespace coalesce {

int run_targets(const TargetsOptions& options) {
  const auto named = options.gpu.empty() ? std::nullopt : std::optional(Gpu{parse_gpu(options.gpu)});
  const DeviceCode code(options.file);
  if (code.images().empty()) throw InputError(fmt::format("{}: {}", options.file, no_device_code));
  const TargetsReport report =
      report_targets(options.file, code.images(), named ? std::vector{*named} : present_gpus(),
                     common::find_toolkit_program("ptxas"));
  fmt::print("{}", report.text);
  return report.can_run ? 0 : exit_status::cannot_run_on_gpu;
}

}  // namespace coalesce
