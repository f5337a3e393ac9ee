#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "model/arithmetic_cases.hpp"
#include "model/support.hpp"

namespace coalesce::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

std::optional<double> load_efficiency(const std::string& body, const ModelSettings& settings = {}) {
  return efficiency_of(total_of(profile_of(kernel_around(body), settings), AccessKind::load));
}

std::string why_unknown(const std::string& body) {
  return profile_of(kernel_around(body)).global().back().why_unknown;
}

TEST(Arithmetic, EachInstructionGivesItsResult) {
  for (const ArithmeticCase& arithmetic : arithmetic_cases()) {
    LaneInputs inputs;
    inputs.fill(arithmetic.inputs);
    EXPECT_EQ(modelled_results(arithmetic, inputs)[0], arithmetic.result) << arithmetic.code;
  }
}

TEST(UnknownArgument, GivesAFigureThatHoldsForAnyValue) {
  EXPECT_EQ(load_efficiency("mad.lo.s32 %r1, %n, 8, %t; LOAD(%r1)"), 100);
  EXPECT_EQ(load_efficiency("LOAD(%n)"), 12.5);
  EXPECT_EQ(load_efficiency("mad.lo.s32 %r1, %t, 8, %n; LOAD(%r1)"), 12.5);
  EXPECT_EQ(load_efficiency("and.b32 %r1, %n, -32; or.b32 %r1, %r1, %t; LOAD(%r1)"), 100);
}

TEST(UnknownArgument, IsNamedWhereTheFigureDependsOnIt) {
  const std::string words = "the address depends on argument 1 (give --arg 1=VALUE)";
  EXPECT_EQ(why_unknown("add.s32 %r1, %n, %t; LOAD(%r1)"), words);
  EXPECT_EQ(why_unknown("mad.lo.s32 %r1, %n, 4, %t; LOAD(%r1)"), words);
  EXPECT_EQ(why_unknown("mul.lo.s32 %r1, %n, %t; LOAD(%r1)"), words);
  EXPECT_EQ(why_unknown("sub.s32 %r1, %n, %t; shr.s32 %r1, %r1, 5; LOAD(%r1)"), words);
  EXPECT_EQ(load_efficiency("add.s32 %r1, %n, %t; LOAD(%r1)", {.arguments = {"1=3"}}), 80);
}

TEST(UnknownValue, FromMemoryOrAnUnknownInstructionIsReportedAsThat) {
  EXPECT_EQ(why_unknown("LOAD(%t) LOAD(%loaded)"), "the address depends on loaded data");
  EXPECT_THAT(why_unknown("future.op.u32 %r1, %t; LOAD(%r1)"), HasSubstr("does not compute"));
  EXPECT_THAT(why_unknown("add.sat.s32 %r1, %t, 1; LOAD(%r1)"), HasSubstr("does not compute"));
  EXPECT_THAT(why_unknown("prmt.b32.f4e %r1, %t, 0, 0; LOAD(%r1)"), HasSubstr("does not compute"));
  EXPECT_EQ(load_efficiency("future.op.u32 %r1, %t; LOAD(%t)"), 100);
}

std::string random_index(std::mt19937& random) {
  const std::vector<std::string> operations{"add.s32", "sub.s32", "mul.lo.s32", "and.b32",
                                            "or.b32",  "xor.b32", "shl.b32",    "shr.s32",
                                            "shr.u32", "div.s32", "rem.u32"};
  const std::vector<std::string> constants{"1", "2", "3", "4", "5", "8", "24", "31", "32", "-8", "-32"};
  std::vector<std::string> values{"%t", "%n", "%r1"};
  const auto pick = [&](const std::vector<std::string>& from) { return from[random() % from.size()]; };
  std::string code = "shl.b32 %r1, %n, 3;\n";
  for (int i = 2; i < 6; ++i) {
    const std::string operation = pick(operations);
    const std::string second = operation.starts_with("sh") ? std::to_string(random() % 5)
                               : random() % 2 == 0         ? pick(constants)
                                                           : pick(values);
    code += fmt::format("{} %r{}, {}, {};\n", operation, i, i == 2 ? pick(values) : values.back(), second);
    values.push_back(fmt::format("%r{}", i));
  }
  return code + (random() % 2 == 0 ? "add.s32 %r5, %r5, %t; LOAD(%r5)" : "LOAD(%r5)");
}

TEST(UnknownArgument, NeverGivesAFigureThatSomeValueContradicts) {
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed): the same kernels on every run
  int answered = 0;
  for (int kernel = 0; kernel < 1500; ++kernel) {
    const std::string body = random_index(random);
    const auto for_any_value = load_efficiency(body, {.grids = {"1"}});
    if (!for_any_value) continue;
    ++answered;
    for (const int n : {40, 41, 42, 44, 47, 61, 64, 1000}) {
      ASSERT_EQ(load_efficiency(body, {.grids = {"1"}, .arguments = {fmt::format("1={}", n)}}), for_any_value)
          << body << "\nwith n = " << n;
    }
  }
  EXPECT_GT(answered, 500);
}

TEST(Assumptions, AreAllStated) {
  const auto profile =
      profile_of(kernel_around("setp.ge.s32 %p1, %i, %n; @%p1 ret; LOAD(%i)"), {.blocks = {"64"}});
  EXPECT_THAT(profile.assumptions, Contains("blocks of 64 threads (--block)"));
  for (const char* words : {"give --grid", "aligned to 256 bytes", "bounds checks", "no machine code"}) {
    EXPECT_THAT(profile.assumptions, Contains(HasSubstr(words)));
  }
}

}  // namespace
}  // namespace coalesce::testing
