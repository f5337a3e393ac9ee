#pragma once

#include "profiler/pattern_table.hpp"
#include "support/run_program.hpp"

namespace profiler_test {

struct Profiled : test_support::Outcome {
  nlohmann::json report;

  nlohmann::json kernel(const std::string& label) const { return kernel_in(report, label); }
  std::string said() const { return test_support::unwrapped(err); }
};

inline std::string program(const std::string& name) {
  return test_support::shell_word(PROGRAMS_DIR "/" + name);
}

// COALESCE_REPORT_UNDER_TEST names an installed copy to test instead.
inline std::string coalesce_report() {
  const char* chosen = std::getenv("COALESCE_REPORT_UNDER_TEST");
  return test_support::shell_word(chosen != nullptr ? chosen : COALESCE_REPORT);
}

// Runs coalesce-report with `arguments`, after `before` in the same shell command.
inline Profiled profile(const std::string& arguments, const std::string& before = "") {
  const test_support::Scratch scratch;
  Profiled run{test_support::run(before + " timeout -k 5 60 " + coalesce_report() + " -o " +
                                 test_support::shell_word(scratch / "run.json") + " " + arguments)};
  run.report = nlohmann::json::parse(test_support::read_file(scratch / "run.json"), nullptr, false);
  return run;
}

}  // namespace profiler_test
