#include "cli/compare_command.hpp"

#include <unistd.h>

#include "cli/exit_status.hpp"
#include "cli/output_file.hpp"
#include "cli/terminal.hpp"
#include "fix/steps.hpp"
#include "report/comparison_report.hpp"

namespace coalesce {

int run_compare(const Options& options) try {
  constexpr std::size_t most_kernels = 12;  // unless --top says otherwise
  constexpr std::array only_json{Format{".json", to_json}};
  std::vector<OutputFile> outputs;
  outputs.reserve(options.outputs.size());
  for (const std::string& pattern : options.outputs) outputs.emplace_back(pattern, only_json);
  const CompareOutcome outcome =
      compare_programs(options.run, options.compare, options.fix.runs, options.fix.is_exact, complain);
  bool all_written = print_report(STDOUT_FILENO, compare_text(outcome, options.top.value_or(most_kernels)));
  for (const OutputFile& output : outputs) all_written &= output.write(compare_json(outcome));
  if (!outcome.comparison.difference.empty()) return exit_status::results_differ;
  return all_written ? 0 : exit_status::own_failure;
} catch (const FixStopped& stopped) {
  complain(stopped.what());
  return stopped.status.value_or(exit_status::own_failure);
}

}  // namespace coalesce
