#include <gmock/gmock.h>

#include "model/support.hpp"

namespace coalesce::testing {
namespace {

using ::testing::HasSubstr;

AccessProfile one_warp(const std::string& body, const std::string& declarations = {}) {
  return profile_of(kernel_around(body, declarations), {.grids = {"1"}});
}

constexpr Traffic coalesced{1, 4, 128, 4};

TEST(Divergence, EachSideHasItsLanesAndTheWarpRejoins) {
  // The second side lies after the join, as nvcc often puts it.
  const auto profile = one_warp(R"(
    setp.lt.u32 %p1, %t, 8; @%p1 bra LOW;
    LOAD(%t) mov.u32 %r1, %t;
  JOIN: STORE(%r1) ret;
  LOW: LOAD(%t) sub.s32 %r1, 7, %t; bra JOIN;)");
  ASSERT_EQ(profile.global().size(), 3U);
  EXPECT_EQ(profile.global()[0].requests.at(0).active, 0xFFFFFF00);
  EXPECT_EQ(profile.global()[1].traffic, coalesced);
  EXPECT_EQ(profile.global()[2].requests.at(0).active, 0xFFU);
}

TEST(Divergence, LanesLeaveALoopOneByOneAndWaitForTheRest) {
  const auto profile = one_warp(R"(
    mov.u32 %r1, 0;
  LOOP: LOAD(%t) add.s32 %r1, %r1, 1; setp.le.u32 %p1, %r1, %t; @%p1 bra LOOP;
    STORE(%t))");
  EXPECT_EQ(profile.global().at(0).traffic, (Traffic{32, 80, 2112, 80}));
  EXPECT_EQ(profile.global().at(0).requests.size(), 4U);
  EXPECT_EQ(profile.global().at(0).requests.back().occurrence, 3U);
  EXPECT_EQ(profile.global().at(1).traffic, coalesced);
}

TEST(Divergence, ABranchTableSendsEachLaneToItsCase) {
  const auto profile = one_warp(R"(
    shr.u32 %r1, %t, 4;
  CASES: .branchtargets A, B;
    brx.idx %r1, CASES;
  A: LOAD(%t) ret;
  B: STORE(%t))");
  EXPECT_EQ(profile.global().at(0).requests.at(0).active, 0xFFFFU);
  EXPECT_EQ(profile.global().at(1).requests.at(0).active, 0xFFFF0000);
}

TEST(BranchOnData, HidesOnlyWhatItControls) {
  const auto profile = one_warp(R"(
    LOAD(%t) mov.u32 %r1, %t; setp.eq.u32 %p1, %loaded, 0; @%p1 bra SKIP;
    STORE(%t) add.s32 %r1, %t, 32;
  SKIP: STORE(%t) STORE(%r1))");
  EXPECT_EQ(profile.global().at(1).why_unknown, "which lanes take part depends on loaded data");
  EXPECT_EQ(profile.global().at(2).traffic, coalesced);
  EXPECT_EQ(profile.global().at(3).why_unknown, "the address depends on loaded data");
}

TEST(BranchOnData, ThatReturnsHidesAllThatFollows) {
  const auto profile = one_warp("LOAD(%t) setp.eq.u32 %p1, %loaded, 0; @%p1 ret; STORE(%t)");
  EXPECT_FALSE(profile.global().at(1).traffic);
}

TEST(BranchOnData, ThatTrapsIsTakenNotToHappen) {
  const auto profile = one_warp("LOAD(%t) setp.eq.u32 %p1, %loaded, 0; @%p1 trap; STORE(%t)");
  EXPECT_EQ(profile.global().at(1).traffic, coalesced);
}

TEST(BranchOnData, ThatReportsAndThenTrapsIsTakenNotToHappen) {
  const auto profile = profile_of(kernel_around(R"(
    LOAD(%t) setp.ne.u32 %p1, %loaded, 0; @%p1 bra fine;
    call.uni report, (); setp.eq.u32 %p2, %n, 0; @%p2 bra stop; STORE(%loaded)
    stop: trap;
    fine: STORE(%t))",
                                                ".extern .func report();"));
  EXPECT_EQ(profile.why_incomplete, "");
  EXPECT_EQ(total_of(profile, AccessKind::store), coalesced);
}

TEST(BoundsGuard, IsTakenAsPassedHoweverItIsWritten) {
  for (const char* guard :
       {"setp.ge.s32 %p1, %i, %n; @%p1 ret;", "setp.gt.s32 %p1, %n, %i; @!%p1 ret;",
        R"(add.s32 %r1, %n, -1; setp.lt.s32 %p1, %i, %r1; setp.ge.s32 %p2, %i, 0;
           and.pred %p1, %p1, %p2; @!%p1 ret;)",
        "add.s32 %r1, %n, -1; min.s32 %i, %i, %r1;", "setp.lt.s32 %p1, %i, %n; selp.b32 %i, %i, 0, %p1;"}) {
    EXPECT_EQ(one_warp(std::string(guard) + "LOAD(%i)").global().at(0).traffic, coalesced) << guard;
  }
}

TEST(BoundsGuard, IsNotConfusedWithALowerBoundOrOneChosenThread) {
  for (const char* guard : {"setp.lt.s32 %p1, %i, %n; @%p1 ret;", "setp.ne.s32 %p1, %i, %n; @%p1 ret;"}) {
    EXPECT_THAT(one_warp(std::string(guard) + "LOAD(%i)").global().at(0).why_unknown,
                HasSubstr("which lanes take part depends on argument 1"))
        << guard;
  }
}

TEST(BoundsGuard, IsNotConfusedWithALowerBoundThatNeedsNoBranch) {
  for (const std::string choice : {"max.s32 %i, %i, %n;", "setp.lt.s32 %p1, %i, %n; selp.b32 %i, 0, %i, %p1;",
                                   "setp.ge.s32 %p1, %i, %n; selp.b32 %i, %i, %n, %p1;"}) {
    EXPECT_THAT(one_warp(choice + "LOAD(%i)").global().at(0).why_unknown,
                HasSubstr("the address depends on argument 1"))
        << choice;
    EXPECT_EQ(profile_of(kernel_around(choice + "LOAD(%i)"), {.grids = {"1"}, .arguments = {"1=0"}})
                  .global()
                  .at(0)
                  .traffic,
              coalesced)
        << choice;
  }
}

TEST(BoundsGuard, IsNotConfusedWithATestOnTheWorkThatRemains) {
  for (const char* test :
       {"setp.ne.s32 %p1, %r1, 1;", "shr.u32 %r1, %r1, 1; and.b32 %r1, %r1, 1; setp.eq.s32 %p1, %r1, 0;",
        "div.u32 %r1, %r1, 3; and.b32 %r1, %r1, 1; setp.eq.s32 %p1, %r1, 0;"}) {
    EXPECT_FALSE(
        one_warp("sub.s32 %r1, %n, %i;" + std::string(test) + "@%p1 ret; LOAD(%i)").global().at(0).traffic)
        << test;
  }
}

TEST(BoundsGuard, CutsOffTheRaggedEdgeOnceTheBoundIsKnown) {
  const auto profile = profile_of(kernel_around("setp.ge.s32 %p1, %i, %n; @%p1 ret; LOAD(%i)"),
                                  {.blocks = {"256"}, .grids = {"3907"}, .arguments = {"1=1000003"}});
  EXPECT_EQ(profile.counted_warps, 3907U * 8);
  EXPECT_EQ(profile.global().at(0).traffic, (Traffic{31251, 125001, 4000012, 125001}));
}

std::string loop_stepping(const std::string& step) {
  return "mul.lo.s32 %r1, %nctaid.x, %ntid.x; LOOP: LOAD(%i) add.s32 %i, %i, " + step +
         "; setp.lt.s32 %p1, %i, %n; @%p1 bra LOOP;";
}

TEST(UnknownTripCount, LeavesTheEfficiencyIfEveryTripHasTheSame) {
  const auto profile = one_warp(loop_stepping("%r1"));
  EXPECT_EQ(efficiency_of(profile.global().at(0).traffic), 100);
  EXPECT_EQ(profile.why_incomplete, "");
  EXPECT_FALSE(profile.launch.grid) << "so that no sector count is given";
  EXPECT_EQ(efficiency_of(profile_of(kernel_around(loop_stepping("%r1"))).global().at(0).traffic), 100);
}

TEST(UnknownTripCount, OfALoopThatPollsLeavesTheSectorsUnknown) {
  const auto profile = one_warp("LOOP: LOAD(0) setp.eq.u32 %p1, %loaded, 0; @%p1 bra LOOP; STORE(%t)");
  EXPECT_FALSE(profile.launch.grid);
  EXPECT_EQ(profile.global().at(1).traffic, coalesced);
}

TEST(UnknownTripCount, GivesNoFigureIfLaterTripsMayDiffer) {
  EXPECT_FALSE(one_warp(loop_stepping("33")).global().at(0).traffic);
  // The offset moves only on every 64th trip.
  EXPECT_FALSE(one_warp(R"(
    mov.u32 %r1, 0;
  LOOP: shr.u32 %r2, %r1, 6; add.s32 %r2, %r2, %t; LOAD(%r2)
    add.s32 %r1, %r1, 1; setp.lt.s32 %p1, %r1, %n; @%p1 bra LOOP;)")
                   .global()
                   .at(0)
                   .traffic);
}

TEST(UnknownTripCount, MakesAMixtureIncomplete) {
  const auto profile = one_warp("LOAD(0)" + loop_stepping("32"));
  EXPECT_THAT(profile.why_incomplete, HasSubstr("how often some accesses run depends on argument 1"));
  EXPECT_EQ(efficiency_of(profile.global().at(1).traffic), 100);
}

TEST(StepLimit, CutsOffAKernelThatNeverEnds) {
  for (const char* body : {"LOOP: STORE(%t) bra LOOP;", "LOOP: bra LOOP;"}) {
    EXPECT_THAT(profile_of(kernel_around(body), {.step_limit = 5000}).why_incomplete,
                HasSubstr("step limit of 5000"));
  }
}

TEST(StepLimit, IsNotSpentOnALongLoopWithoutAccesses) {
  const auto profile = one_warp(R"(
    mov.u32 %r1, %t;
  LOOP: add.s32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 2000000000; @%p1 bra LOOP;
    STORE(%t))");
  EXPECT_EQ(profile.why_incomplete, "");
  EXPECT_EQ(profile.global().at(0).traffic, coalesced);
}

constexpr const char* call_with_t = R"(
  { .param .b32 argument; .param .b32 result;
    st.param.b32 [argument], %t; call (result), f, (argument); ld.param.b32 %r1, [result]; }
  LOAD(%r1))";

TEST(Call, FollowsRecursionThatEnds) {
  // f(x) = x == 0 ? 0 : f(x - 1) + 2
  const auto profile = one_warp(call_with_t, R"(
    .func (.param .b32 y) f(.param .b32 x) {
      .reg .b32 %r; .reg .pred %p;
      ld.param.b32 %r, [x]; setp.eq.u32 %p, %r, 0; @%p bra DONE;
      sub.s32 %r, %r, 1;
      { .param .b32 a; .param .b32 b; st.param.b32 [a], %r; call (b), f, (a); ld.param.b32 %r, [b]; }
      add.s32 %r, %r, 2;
    DONE: st.param.b32 [y], %r; ret;
    })");
  EXPECT_EQ(profile.global().at(0).traffic, (Traffic{1, 8, 128, 4}));
}

TEST(Call, ThatCannotBeFollowedIsReported) {
  const auto external = one_warp(call_with_t, ".extern .func (.param .b32 y) f(.param .b32 x);");
  EXPECT_EQ(external.why_incomplete, "the kernel calls f, which has no PTX here");
  EXPECT_FALSE(external.global().at(0).traffic);
  EXPECT_THAT(one_warp("call f;", ".func f() { call f; ret; }").why_incomplete,
              HasSubstr("more than 64 deep"));
  EXPECT_THAT(one_warp("P: .callprototype _ (); call %base, (), P;").why_incomplete,
              HasSubstr("through a pointer"));
}

TEST(GenericPointer, CountsOnlyWhereItLeadsToGlobalMemory) {
  const auto profile = one_warp(R"(
    .shared .b32 tile[32]; .local .b32 slot[2];
    mov.u64 %rd1, tile; cvta.shared.u64 %rd1, %rd1; st.u32 [%rd1], %t;
    mov.u64 %rd2, slot; cvta.local.u64 %rd2, %rd2; st.u32 [%rd2+4], %t; ld.local.u32 %r1, [slot+4];
    ld.param.u64 %rd3, [data]; mad.wide.u32 %rd3, %r1, 4, %rd3; st.u32 [%rd3], 0;)");
  ASSERT_EQ(profile.global().size(), 1U);
  EXPECT_EQ(profile.global()[0].traffic, coalesced);
}

TEST(LocalMemory, IsForgottenAfterAStoreToAnUnknownPlace) {
  const auto profile = one_warp(R"(
    .local .b32 slots[8];
    st.local.u32 [slots], %t; mov.u64 %rd1, slots; mad.wide.u32 %rd1, %n, 4, %rd1; st.local.u32 [%rd1], 0;
    ld.local.u32 %r1, [slots]; LOAD(%r1))");
  EXPECT_FALSE(profile.global().at(0).traffic);
}

TEST(AsyncCopy, LeavesOutLanesThatReadNothing) {
  const auto profile = one_warp(R"(
    setp.lt.u32 %p1, %t, 4; selp.u32 %r1, 16, 0, %p1; mad.wide.u32 %address, %t, 16, %base;
    cp.async.cg.shared.global [%r2], [%address], 16, %r1;
    cp.async.ca.shared.global [%r2], [%address+8], 8, %p1;
    cp.async.bulk.global.shared::cta.bulk_group [%address], [%r2], 256;)");
  EXPECT_EQ(profile.global().at(0).path, AccessPath::async_copy);
  EXPECT_EQ(profile.global().at(0).traffic, (Traffic{1, 2, 64, 2}));
  EXPECT_EQ(profile.global().at(1).traffic, (Traffic{1, 14, 224, 7}));
  EXPECT_EQ(profile.global().at(2).path, AccessPath::bulk_copy);
  EXPECT_EQ(profile.global().at(2).kind, AccessKind::store);
  EXPECT_FALSE(profile.global().at(2).traffic);
}

TEST(BlockSample, WeighsBlocksThatDiffer) {
  // One block in eight starts on a sector boundary.
  const std::string body = "add.s32 %i, %i, %ctaid.x; LOAD(%i)";
  for (const auto& grids : {std::vector<std::string>{"4000"}, std::vector<std::string>{}}) {
    const auto profile = profile_of(kernel_around(body), {.grids = grids});
    EXPECT_NEAR(efficiency_of(profile.global().at(0).traffic).value(), 100 * 32 / 39.0, 0.05);
  }
  const auto half_idle = profile_of(kernel_around("setp.ge.s32 %p1, %i, %n; @%p1 ret; LOAD(%i)"),
                                    {.grids = {"100000"}, .arguments = {"1=1600000"}});
  EXPECT_NEAR(static_cast<double>(half_idle.global().at(0).traffic.value().requests), 50000, 500);
}

}  // namespace
}  // namespace coalesce::testing
