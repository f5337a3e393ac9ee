#pragma once

#include <cstring>

#include "profiler/profiled_run.hpp"

namespace profiler_test {

inline std::string tutorial_program() {
  const std::string page = test_support::read_file(TESTS_DIR "/../docs/tutorial.md");
  const std::string fence = "```cuda\n";
  const std::size_t start = page.find(fence) + fence.size();
  return page.substr(start, page.find("```", start) - start);
}

// Takes the program in docs/tutorial.md through the fixes that its report suggests. Returns the diff's pairs.
inline nlohmann::json follow_tutorial(const std::string& options) {
  using test_support::shell_word;
  const test_support::Scratch folder;
  std::string source = tutorial_program();

  const std::string there = "cd " + shell_word(folder.path()) + " && ";
  const auto build_and_profile = [&](const std::string& saved) {
    test_support::write_file(folder / "app.cu", source);
    const auto built = test_support::run(there + shell_word(NVCC) + " -O2 -lineinfo -g app.cu -o app");
    if (built.status != 0) throw std::runtime_error("the tutorial's program was not built: " + built.err);
    return profile(options + " -o " + saved + " ./app", there);
  };
  const Profiled before = build_and_profile("before.json");
  for (const auto& kernel : before.report.at("kernels")) {
    const auto& finding = kernel.at("findings").at(0);
    const std::string type = finding.at("type"), step = finding.at("fix").at("steps").at(0);
    const std::size_t specifier = step.find("alignas(");
    source.insert(source.find("struct " + type) + std::strlen("struct "),
                  step.substr(specifier, step.find(',') - specifier) + ' ');
  }
  build_and_profile("after.json");
  const auto diff = test_support::run(there + coalesce_report() +
                                      " diff before.json after.json --fail-on-regression -o diff.json");
  EXPECT_EQ(diff.status, 0) << diff.out << diff.err;

  auto pairs = nlohmann::json::parse(test_support::read_file(folder / "diff.json")).at("pairs");
  EXPECT_EQ(pairs.size(), 2);
  for (const auto& pair : pairs) {
    const auto promised = pair.at("before").at("findings").at(0).at("kernel_after");
    EXPECT_EQ(pair.at("after").at("load").at("efficiency"), promised.at("load"));
    EXPECT_EQ(pair.at("after").at("store").at("efficiency"), promised.at("store"));
  }
  return pairs;
}

}  // namespace profiler_test
