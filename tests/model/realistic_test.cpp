// The model against an address-engine recording of inputs/realistic.cu; see inputs/README.md.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/support.hpp"
#include "recording/demangle.hpp"
#include "recording/json_fields.hpp"

namespace coalesce::testing {
namespace {

constexpr double tolerance_in_points = 0.5, tolerance_in_sectors = 0.02;

std::map<std::string, AccessProfile> recorded_kernels() {
  std::map<std::string, AccessProfile> kernels;
  const auto recording = nlohmann::json::parse(read_file(source_input("realistic.json")));
  for (const auto& kernel : recording.at("kernels"))
    kernels[kernel.at("symbol")] = kernel.at("profiles").at(0);
  return kernels;
}

// CUB's scan polls the results of other blocks.
bool depends_on_data(const std::string& name) {
  return name.starts_with("data_") || name == "DeviceScanKernel";
}

// thrust::reverse passes a pointer to the array's end, a triangle's share of full warps depends on the grid,
// and two small CUB launches are mostly ragged edge.
const char* assumption_broken_by(const std::string& symbol) {
  const auto is = [&](const char* part) { return symbol.find(part) != std::string::npos; };
  if (is("swap_ranges")) return "aligned to 256 bytes";
  if (is("lower_triangle")) return "give --grid";
  return is("DeviceScanInitKernel") || is("DeviceReduceSingleTileKernel") ? "bounds checks" : nullptr;
}

struct Score {
  std::size_t kernels = 0, accesses = 0, answered = 0, totals = 0;
  double worst_points = 0, worst_sectors = 0;
};

double sectors_in_launch(const AccessProfile& profile, const Traffic& traffic) {
  const std::uint64_t warps = profile.launch.grid.value().volume() * profile.launch.warps_per_block();
  return static_cast<double>(traffic.sectors) * static_cast<double>(warps) /
         static_cast<double>(profile.counted_warps);
}

// Where a kind of access has no total, each figure that is given must still be one that was measured.
void compare_instructions(const AccessProfile& predicted, const AccessProfile& measured, AccessKind kind) {
  for (const Instruction& ours : predicted.global()) {
    if (ours.kind != kind || !ours.traffic) continue;
    const double efficiency = efficiency_of(ours.traffic).value();
    EXPECT_TRUE(std::ranges::any_of(measured.global(),
                                    [&](const Instruction& theirs) {
                                      return theirs.kind == kind && theirs.width == ours.width &&
                                             std::abs(efficiency_of(theirs.traffic).value_or(-1) -
                                                      efficiency) <= tolerance_in_points;
                                    }))
        << "access " << ours.offset << " of " << ours.width << " bytes, predicted at " << efficiency;
  }
}

void compare(const std::string& symbol, const AccessProfile& predicted, const AccessProfile& measured,
             Score& score) {
  const std::string name = split_signature(demangle(symbol)).function;
  SCOPED_TRACE(name);
  ++score.kernels;
  if (!depends_on_data(name)) {
    score.accesses += predicted.global().size();
    for (const Instruction& instruction : predicted.global()) score.answered += instruction.traffic ? 1 : 0;
  }
  for (const auto kind : {AccessKind::load, AccessKind::store, AccessKind::atomic}) {
    const auto ours = total_of(predicted, kind), theirs = total_of(measured, kind);
    if (!ours || !predicted.why_incomplete.empty()) {
      compare_instructions(predicted, measured, kind);
      continue;
    }
    const double points = std::abs(efficiency_of(ours).value_or(-1) - efficiency_of(theirs).value_or(-1));
    EXPECT_LE(points, tolerance_in_points)
        << "kind " << static_cast<int>(kind) << ", predicted at " << efficiency_of(ours).value_or(-1);
    score.worst_points = std::max(score.worst_points, points);
    score.totals += ours->sectors > 0 ? 1 : 0;
    if (!predicted.launch.grid || ours->sectors == 0) continue;
    const double error =
        std::abs(sectors_in_launch(predicted, *ours) / sectors_in_launch(measured, theirs.value()) - 1);
    EXPECT_LE(error, tolerance_in_sectors) << "kind " << static_cast<int>(kind);
    score.worst_sectors = std::max(score.worst_sectors, error);
  }
}

void print(const Score& score) {
  fmt::print(
      "{} kernels; {} of {} data-independent accesses answered; {} totals, off by at most {:.2f} points and "
      "{:.2f}% of the sectors\n",
      score.kernels, score.answered, score.accesses, score.totals, score.worst_points,
      100 * score.worst_sectors);
}

TEST(RealisticKernels, GivenTheirLaunchesMatchTheGpu) {
  ProgramModel model(source_input("realistic.fatbin"), 90);
  Score score;
  for (const auto& [symbol, measured] : recorded_kernels()) {
    compare(symbol, model.predict(symbol, measured.launch).profile.value(), measured, score);
  }
  print(score);
  EXPECT_GE(score.kernels, 50U);
  EXPECT_GE(score.answered, score.accesses * 9 / 10);
}

TEST(RealisticKernels, GivenOnlyTheirBlocksMatchItWhereTheAssumptionsHold) {
  ProgramModel model(source_input("realistic.fatbin"), 90);
  Score score;
  std::size_t exceptions = 0;
  for (const auto& [symbol, measured] : recorded_kernels()) {
    const AccessProfile predicted = model.predict(symbol, {.block = measured.launch.block}).profile.value();
    if (const char* assumption = assumption_broken_by(symbol)) {
      EXPECT_THAT(predicted.assumptions, ::testing::Contains(::testing::HasSubstr(assumption)));
      ++exceptions;
    } else {
      compare(symbol, predicted, measured, score);
    }
  }
  EXPECT_EQ(exceptions, 4U);
  print(score);
  EXPECT_GE(score.totals, 50U);
}

}  // namespace
}  // namespace coalesce::testing
