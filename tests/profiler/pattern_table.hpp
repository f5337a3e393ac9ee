#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace profiler_test {

// The kernel of a report's JSON with this label. Throws if there is none.
inline nlohmann::json kernel_in(const nlohmann::json& report, const std::string& label) {
  for (const auto& kernel : report.at("kernels")) {
    if (kernel.at("label") == label) return kernel;
  }
  throw std::runtime_error("the report has no kernel " + label);
}

// The number of the first line of a file that holds `text`.
inline int line_with(const std::string& file, const std::string& text) {
  std::ifstream in(file);
  int number = 1;
  for (std::string line; std::getline(in, line); ++number) {
    if (line.find(text) != std::string::npos) return number;
  }
  throw std::runtime_error(file + " has no line with " + text);
}

// A row of patterns.tsv: Nsight Compute's figures, and a model-labelled cause.
struct Pattern {
  std::string kernel, load_efficiency, store_efficiency;
  long load_sectors = 0, store_sectors = 0;
  std::string causes;
};

inline std::vector<Pattern> pattern_table() {
  std::ifstream in(TESTS_DIR "/inputs/patterns.tsv");
  std::string heading;
  std::getline(in, heading);
  std::vector<Pattern> rows;
  for (Pattern row; in >> row.kernel >> row.load_efficiency >> row.store_efficiency >> row.load_sectors >>
                    row.store_sectors >> row.causes;) {
    rows.push_back(row);
  }
  EXPECT_EQ(rows.size(), 16);
  return rows;
}

inline void expect_figure(const nlohmann::json& figure, const std::string& efficiency, long sectors) {
  EXPECT_EQ(figure.at("sectors"), sectors);
  if (efficiency == "-") {
    EXPECT_TRUE(figure.at("efficiency").is_null());
  } else {
    EXPECT_NEAR(figure.at("efficiency").get<double>(), std::stod(efficiency), 0.5);
  }
}

inline void expect_pattern_figures(const nlohmann::json& report) {
  for (const Pattern& row : pattern_table()) {
    SCOPED_TRACE(row.kernel);
    const auto kernel = kernel_in(report, row.kernel);
    expect_figure(kernel.at("load"), row.load_efficiency, row.load_sectors);
    expect_figure(kernel.at("store"), row.store_efficiency, row.store_sectors);
  }
}

// The model, unlike the address engine, cannot explain an index that is loaded from memory.
inline void expect_pattern_causes(const nlohmann::json& report, bool with_loaded_indices) {
  for (const Pattern& row : pattern_table()) {
    SCOPED_TRACE(row.kernel);
    const auto findings = kernel_in(report, row.kernel).at("findings");
    const bool is_explained =
        row.causes != "-" && (with_loaded_indices || !row.causes.starts_with("scattered"));
    ASSERT_EQ(findings.size(), is_explained ? 1 : 0);
    if (!is_explained) continue;
    EXPECT_THAT(row.causes, testing::HasSubstr(findings[0].at("cause")));
    EXPECT_EQ(findings[0].at("line"), line_with(TESTS_DIR "/inputs/patterns.cu", "void " + row.kernel + "("));
    EXPECT_THAT(findings[0].at("file").get<std::string>(), testing::EndsWith("/patterns.cu"));
  }
  for (const auto& [kernel, type] :
       {std::pair{"conj_loose", "Loose"}, {"copy_vec3", "Vec3"}, {"one_field", "Body"}}) {
    EXPECT_EQ(kernel_in(report, kernel).at("findings").at(0).at("type"), type);
  }
}

}  // namespace profiler_test
