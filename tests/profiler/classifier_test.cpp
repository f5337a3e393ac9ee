// Properties of the classifier on made-up addresses, against a count of every byte.

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <functional>
#include <random>
#include <set>

#include "analysis/analyse.hpp"

namespace coalesce {
namespace {

constexpr std::uint64_t array_start = 1ULL << 40U;
constexpr std::uint64_t warps = 6;

// Where a thread accesses, in bytes from the array's start; none if it is idle.
using Layout = std::function<std::optional<std::uint64_t>(std::uint64_t thread)>;

void holds(const std::function<void()>& property) {
  setenv("RC_PARAMS", "seed=2719 max_success=200", 0);
  EXPECT_TRUE(rc::check(property));
}

std::uint64_t between(std::uint64_t least, std::uint64_t most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

unsigned any_width(unsigned widest = 16) {
  return 1U << between(0, static_cast<std::uint64_t>(std::countr_zero(widest)));
}

Traffic count_every_byte(const WarpRequest& request, unsigned width) {
  std::set<std::uint64_t> bytes;
  std::set<std::uint64_t> sectors;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    for (unsigned byte = 0; request.is_active(lane) && byte < width; ++byte) {
      bytes.insert(request.addresses[lane] + byte);
      sectors.insert((request.addresses[lane] + byte) / 32);
    }
  }
  return {bytes.empty() ? 0U : 1U, sectors.size(), bytes.size(), (bytes.size() + 31) / 32};
}

Instruction load_of(const Layout& layout, unsigned width, std::uint64_t offset = 0) {
  Instruction instruction{.offset = offset, .width = width, .traffic = Traffic{}};
  for (std::uint64_t warp = 0; warp < warps; ++warp) {
    WarpRequest request{.warp = warp};
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto place = layout(warp * warp_size + lane);
      if (!place) continue;
      request.active |= 1U << lane;
      request.addresses[lane] = array_start + *place + offset;
    }
    if (request.active == 0) continue;
    *instruction.traffic += count_every_byte(request, width);
    instruction.requests.push_back(request);
  }
  return instruction;
}

KernelResult result_with(const std::vector<Instruction>& loads, const std::string& symbol) {
  const Launch launch{
      .grid = Dim3{warps}, .block = {warp_size}, .pointers = {{0, 0, array_start, array_start, 1ULL << 36U}}};
  const Kernel kernel{
      .symbol = symbol, .launches = 1, .profiles = {{Engine::addresses, launch, warps, {{loads}}}}};
  return analyse({.kernels = {kernel}}).kernels.at(0);
}

// Of k(float*), or of k(Item*).
KernelResult result_of(const std::vector<Instruction>& loads, bool of_structs = false) {
  return result_with(loads, of_structs ? "_Z1kP4Item" : "_Z1kPf");
}

std::string cause_of(const KernelResult& result) {
  RC_ASSERT(result.findings.size() <= 1U);
  return result.findings.empty() ? "none" : std::string(result.findings[0].cause);
}

std::string cause_of(const Layout& layout, unsigned width) {
  return cause_of(result_of({load_of(layout, width)}));
}

// Each thread loads the first `fields` fields of its struct.
std::vector<Instruction> field_loads(std::uint64_t size, unsigned width, std::uint64_t fields) {
  std::vector<Instruction> loads;
  loads.reserve(fields);
  for (std::uint64_t i = 0; i < fields; ++i)
    loads.push_back(load_of([&](std::uint64_t t) { return t * size; }, width, i * width));
  return loads;
}

TEST(Classifier, TrafficEqualsACountOfEveryByte) {
  holds([] {
    const auto width = static_cast<unsigned>(between(1, 150));
    const std::uint64_t spread = between(1, 5000);
    WarpRequest request{.active = static_cast<std::uint32_t>(between(0, 0xffffffff))};
    for (std::uint64_t& address : request.addresses) address = array_start + between(0, spread);
    RC_ASSERT(traffic_of(request, width) == count_every_byte(request, width));
  });
}

TEST(Classifier, AnyOrderOfADenseWarpIsNoFinding) {
  holds([] {
    const unsigned width = any_width();
    const std::uint64_t flip = between(0, 31);
    const std::uint64_t sharing = 1ULL << between(0, 5);
    RC_ASSERT(cause_of([&](std::uint64_t t) { return (t ^ flip) / sharing * width; }, width) == "none");
  });
}

TEST(Classifier, ARaggedEdgeIsNoFinding) {
  holds([] {
    const unsigned width = any_width();
    const std::uint64_t count = between(1, warps * warp_size);
    RC_ASSERT(cause_of([&](std::uint64_t t) { return t < count ? std::optional(t * width) : std::nullopt; },
                       width) == "none");
  });
}

TEST(Classifier, AShiftOffTheSectorIsAMisalignedBase) {
  holds([] {
    const unsigned width = any_width();
    const std::uint64_t shift = between(1, 200) * width;
    RC_ASSERT(cause_of([&](std::uint64_t t) { return t * width + shift; }, width) ==
              (shift % 32 == 0 ? "none" : "misaligned-base"));
  });
}

TEST(Classifier, AStepOverScalarsIsStridedAndNamed) {
  holds([] {
    const unsigned width = any_width();
    const std::uint64_t step = between(2, 3000) * width;
    const KernelResult result = result_of({load_of([&](std::uint64_t t) { return t * step; }, width)});
    RC_ASSERT(cause_of(result) == "strided");
    RC_ASSERT(result.findings[0].step_bytes == std::optional(static_cast<std::int64_t>(step)));
  });
}

TEST(Classifier, NarrowRowsOfATwoDimensionalBlockAreRegular) {
  holds([] {
    const std::uint64_t columns = 1ULL << between(0, 2);
    const std::uint64_t pitch = between(2, 500) * 32;
    RC_ASSERT(cause_of([&](std::uint64_t t) { return t / columns * pitch + t % columns * 4; }, 4) ==
              "strided");
  });
}

TEST(Classifier, SkippedLanesAreIdleLanes) {
  holds([] {
    const std::uint64_t every = between(2, 6);
    const unsigned width = 4U << between(0, 2);
    RC_ASSERT(
        cause_of([&](std::uint64_t t) { return t % every == 0 ? std::optional(t * width) : std::nullopt; },
                 width) == "idle-lanes");
  });
}

TEST(Classifier, RandomIndicesAreScattered) {
  holds([] {
    std::mt19937_64 random(between(0, 1U << 30U));
    RC_ASSERT(cause_of([&](std::uint64_t) { return random() % 1'000'000 * 4; }, 4) == "scattered");
  });
}

TEST(Classifier, RowsOfDifferentLengthsGetAWarpEachIfTheLongestWouldOccupyOne) {
  const auto fix_for_rows_of = [](std::uint64_t longest) {
    const auto length_of = [&](std::uint64_t row) { return row % 11 == 0 ? longest : 2 + row * row % 5; };
    Instruction loop{.width = 4, .traffic = Traffic{}};
    for (std::uint32_t round = 0; round < longest; ++round) {
      const Layout rows = [&](std::uint64_t thread) {
        std::uint64_t start = 0;
        for (std::uint64_t row = 0; row < thread; ++row) start += length_of(row);
        return round < length_of(thread) ? std::optional(4 * (start + round)) : std::nullopt;
      };
      Instruction once = load_of(rows, 4);
      *loop.traffic += *once.traffic;
      for (WarpRequest& request : once.requests) {
        request.occurrence = round;
        if (round < 2) loop.requests.push_back(request);
      }
    }
    std::ranges::stable_sort(loop.requests, {}, &WarpRequest::warp);
    return common::kind_of(result_of({loop}).findings.at(0).advice.fix);
  };
  EXPECT_EQ(fix_for_rows_of(40), "warp-per-row");
  EXPECT_EQ(fix_for_rows_of(8), "pad-and-transpose");
}

TEST(Classifier, AlignmentIsPromisedWhatTheRealignedLoadsGive) {
  holds([] {
    const unsigned width = any_width(8);
    const std::uint64_t fields = between(2, 18);
    const std::uint64_t size = fields * width;
    const auto widest = static_cast<unsigned>(std::min<std::uint64_t>(16, 1ULL << std::countr_zero(size)));
    const KernelResult result = result_of(field_loads(size, width, fields), true);
    RC_ASSERT(cause_of(result) == (widest > width ? "under-aligned" : "odd-size"));
    const double expected =
        widest > width
            ? *result_of(field_loads(size, widest, size / widest), true).global[AccessKind::load].efficiency
            : 100;
    RC_ASSERT(std::abs(result.findings[0].advice.changes.at(0).after - expected) < 0.01);
  });
}

TEST(Classifier, AVectorTypesSizeNeedsNoDebugInformation) {
  const std::vector every_second{load_of([](std::uint64_t t) { return 32 * t; }, 16)};
  EXPECT_EQ(result_with(every_second, "_Z1kP6float4").findings.at(0).cause, "strided");
  EXPECT_EQ(result_with(every_second, "_Z1kP7double4").findings.at(0).cause, "partial-struct");
}

TEST(Classifier, OnlyThePointersTypeTellsAPartialStructFromAStride) {
  holds([] {
    const std::uint64_t fields = between(2, 20);
    const auto loads = field_loads(4 * fields, 4, between(1, fields - 1));
    RC_ASSERT(cause_of(result_of(loads, true)) == "partial-struct");
    RC_ASSERT(cause_of(result_of(loads, false)) == "strided");
  });
}

}  // namespace
}  // namespace coalesce
