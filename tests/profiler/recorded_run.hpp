#pragma once

#include "analysis/analyse.hpp"
#include "profiler/pattern_table.hpp"
#include "recording/recording_file.hpp"
#include "report/formats.hpp"
#include "report/wording.hpp"

namespace profiler_test {

// A run on a real GPU, made by tests/profiler/record.
inline coalesce::Recording recorded(const std::string& name) {
  return coalesce::load_recording(TESTS_DIR "/recordings/" + name + ".json");
}

inline nlohmann::json report_of(const coalesce::Recording& recording) {
  return nlohmann::json::parse(coalesce::to_json({coalesce::analyse(recording), recording}));
}

// Throws unless the kernel has exactly one.
inline coalesce::Finding finding_in(const coalesce::RunResult& run, const std::string& label) {
  for (const coalesce::KernelResult& kernel : run.kernels) {
    if (kernel.label.starts_with(label) && kernel.findings.size() == 1) return kernel.findings[0];
  }
  throw std::runtime_error("no kernel " + label + " with one finding");
}

}  // namespace profiler_test
