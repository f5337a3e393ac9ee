#include <fmt/format.h>
#include <gmock/gmock.h>

#include "model/support.hpp"
#include "recording/input_error.hpp"

namespace coalesce::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// ns::copy<float>(Span), where Span is {int stride; float* data;}, and plane(float*).
const std::string two_kernels = std::string(ptx_preamble) + R"(
.entry _ZN2ns4copyIfEEv4Span(.param .align 8 .b8 span[16]) .maxntid 128, 1, 1 {
  .reg .b32 %r; .reg .b64 %rd;
  ld.param.u32 %r, [span]; ld.param.u64 %rd, [span+8]; cvta.to.global.u64 %rd, %rd;
  mul.lo.s32 %r, %r, %tid.x; mad.wide.s32 %rd, %r, 4, %rd; st.global.u32 [%rd], 0; ret;
}
.entry _Z5planePf(.param .u64 out) {
  .reg .b32 %r; .reg .b64 %rd;
  ld.param.u64 %rd, [out]; mad.lo.s32 %r, %ctaid.y, %ntid.y, %tid.y; mad.lo.s32 %r, %r, 1024, %tid.x;
  mad.wide.s32 %rd, %r, 4, %rd; st.global.u32 [%rd], 0; ret;
})";

std::vector<ModelledKernel> predict(const ModelSettings& settings) {
  return ProgramModel::of_bytes(two_kernels).predict_all(settings);
}

std::optional<double> stores_of(const ModelledKernel& kernel) {
  return efficiency_of(total_of(kernel.profile.value(), AccessKind::store));
}

TEST(Block, IsNeededByAKernelThatReadsThreadIdxY) {
  for (const auto& blocks : {std::vector<std::string>{}, std::vector<std::string>{"256"}}) {
    EXPECT_EQ(predict({.blocks = blocks})[1].why_not,
              "it reads threadIdx.y, so it needs the block's shape: give --block plane:X,Y");
  }
  EXPECT_EQ(stores_of(predict({.blocks = {"256,1"}})[1]), 100);
  EXPECT_EQ(stores_of(predict({.blocks = {"plane:4x8", "32,8"}})[1]), 50);
}

TEST(Block, IsNeededEvenIfOnlySharedAddressesReadThreadIdxY) {
  const std::string ptx = kernel_around("mad.lo.s32 %r1, %tid.y, 64, tile; st.shared.u32 [%r1], 0; STORE(%i)",
                                        ".shared .align 4 .b8 tile[1024];");
  EXPECT_THAT(ProgramModel::of_bytes(ptx).predict_all({})[0].why_not, HasSubstr("it reads threadIdx.y"));
}

TEST(Block, StaysWithinTheLaunchBounds) {
  EXPECT_EQ(predict({})[0].profile.value().launch.block, Dim3{128});
  EXPECT_EQ(predict({.blocks = {"256"}})[0].profile.value().launch.block, Dim3{128});
  EXPECT_EQ(predict({.blocks = {"64"}})[0].profile.value().launch.block, Dim3{64});
}

TEST(Argument, ReachesAKernelByAnyOfItsNames) {
  for (const std::string name :
       {"copy", "ns::copy", "copy<float>", "ns::copy<float>", "_ZN2ns4copyIfEEv4Span"}) {
    EXPECT_EQ(stores_of(predict({.arguments = {name + ":0=2", "0=1"}})[0]), 50) << name;
  }
}

TEST(Argument, ForEveryKernelLeavesPointersAlone) {
  const auto kernels = predict({.blocks = {"32,1"}, .arguments = {"0=4", "0+8=4"}});
  EXPECT_EQ(stores_of(kernels[0]), 25);
  EXPECT_EQ(stores_of(kernels[1]), 100);
  EXPECT_EQ(stores_of(predict({.blocks = {"32,1"}, .arguments = {"plane:0=0x1004"}})[1]), 80);
}

TEST(Argument, ForEveryKernelIsNotSkippedInSilence) {
  EXPECT_THAT(profile_of(kernel_around("STORE(%i)"), {.arguments = {"1=1.5"}}).assumptions,
              ::testing::Contains(HasSubstr("--arg 1=1.5 is for other kernels")));
}

TEST(Argument, IsNamedBesideAValueThatIsNotComputed) {
  const AccessProfile profile =
      profile_of(kernel_around("mul.lo.s32 %r1, %n, %nsmid; mul.lo.s32 %r1, %r1, %t; STORE(%r1)"), {});
  EXPECT_EQ(profile.global().at(0).why_unknown,
            "the address depends on argument 1 (give --arg 1=VALUE) and on a value that the model does not "
            "compute");
}

// Of out[threadIdx.x * %r], where `body` computes %r from the parameter x.
std::optional<double> stores_with(const char* parameter, const char* body,
                                  const std::vector<std::string>& arguments) {
  const std::string ptx = ptx_preamble + fmt::format(R"(.entry k(.param .u64 out, .param {}) {{
    .reg .b32 %r; .reg .b64 %rd; {}
    ld.param.u64 %rd, [out]; mul.lo.s32 %r, %r, %tid.x; mad.wide.s32 %rd, %r, 4, %rd; st.global.u32 [%rd], 0; }})",
                                                     parameter, body);
  return efficiency_of(total_of(profile_of(ptx, {.arguments = arguments}), AccessKind::store));
}

TEST(Argument, JoinsTheFieldsThatOneLoadFetches) {
  // As nvcc reads a short2 for sm_100.
  const char* const high_half = "ld.param.u32 %r, [x]; shr.s32 %r, %r, 16;";
  EXPECT_EQ(stores_with(".align 4 .b8 x[8]", high_half, {"1=-1", "1+2=2", "1+4=7"}), 50);
  EXPECT_EQ(stores_with(".align 4 .b8 x[8]", high_half, {"1+2=2"}), std::nullopt);
  EXPECT_EQ(stores_with(".align 4 .b8 x[8]", "ld.param.u32 %r, [x]; cvt.s32.s16 %r, %r;", {"1=4", "1+2=2"}),
            25);
}

TEST(Argument, ThatIsAFloatStaysOneWhenLoadedAsBits) {
  for (const char* argument : {"1=2", "1=2.5"})
    EXPECT_EQ(stores_with(".f32 x", "ld.param.b32 %r, [x]; cvt.rzi.s32.f32 %r, %r;", {argument}), 50)
        << argument;
}

TEST(Pointers, AreFoundInsideStructs) {
  const AccessProfile profile = predict({.arguments = {"copy:0=1"}})[0].profile.value();
  ASSERT_EQ(profile.launch.pointers.size(), 1U);
  const PointerArgument& pointer = profile.launch.pointers[0];
  EXPECT_EQ(pointer.parameter, 0U);
  EXPECT_EQ(pointer.offset, 8U);
  EXPECT_EQ(pointer.address % 256, 0U);
  EXPECT_EQ(profile.global().at(0).requests.at(0).addresses[1], pointer.address + 4);
}

TEST(Settings, ThatAreWrongAreRefusedWithTheCause) {
  const std::vector<std::pair<ModelSettings, const char*>> cases{
      {{.blocks = {"0"}}, "--block 0: expected"},
      {{.blocks = {"8,8,8,8"}}, "expected [KERNEL:]X[,Y[,Z]]"},
      {{.blocks = {"64,32"}}, "at most 1024 threads"},
      {{.blocks = {"cpoy:32"}}, "no kernel is named cpoy"},
      {{.grids = {"1,70000"}}, "65535"},
      {{.arguments = {"n=4"}}, "count them from 0"},
      {{.arguments = {"0=four"}}, "not a number"},
      {{.arguments = {"copy:1=4"}}, "copy has no argument 1"},
      {{.arguments = {"copy:0+16=4"}}, "copy has no argument 0+16"}};
  for (const auto& refusal : cases) {
    EXPECT_THAT([&] { predict(refusal.first); }, ThrowsMessage<InputError>(HasSubstr(refusal.second)));
  }
}

TEST(Settings, FilterKernelsBySymbol) {
  const auto kernels =
      predict({.is_wanted = [](const std::string& symbol) { return symbol == "_Z5planePf"; }});
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_EQ(kernels[0].symbol, "_Z5planePf");
}

TEST(LargeProgram, GivesEveryKernelItsOwnFigureInOrder) {
  std::string ptx = ptx_preamble;
  for (int stride = 1; stride <= 8; ++stride) {
    ptx += fmt::format(R"(.entry k{0}(.param .u64 p) {{ .reg .b64 %rd; /* {1} */
      ld.param.u64 %rd, [p]; mad.wide.u32 %rd, %tid.x, {2}, %rd; st.global.u32 [%rd], 0; }})",
                       stride, std::string(1U << 20U, ' '), 4 * stride);
  }
  const auto kernels = ProgramModel::of_bytes(ptx).predict_all({});
  ASSERT_EQ(kernels.size(), 8U);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    EXPECT_EQ(total_of(kernels[i].profile.value(), AccessKind::store).value().sectors, 32 * (i + 1));
  }
}

TEST(ObservedLaunch, SuppliesTheShapeAndTheRealPointer) {
  auto model = ProgramModel::of_bytes(two_kernels);
  const Launch launch{.grid = Dim3{3, 5}, .block = {32, 2}, .arguments = {{4, 0, 0, 0, 0, 0x7F, 0, 0}}};
  const AccessProfile profile = model.predict("_Z5planePf", launch).profile.value();
  EXPECT_EQ(profile.counted_warps, 30U);
  EXPECT_EQ(total_of(profile, AccessKind::store), (Traffic{30, 150, 3840, 120}));
  EXPECT_THAT(model.predict("elsewhere", launch).why_not, HasSubstr("not in the program's file"));
  EXPECT_THAT(model.predict("_Z5planePf", {.arguments = {{}, {}}}).why_not, HasSubstr("do not match"));
}

TEST(PtxText, GivesTheInlineChainAndUnescapedNames) {
  const auto profile = profile_of(kernel_around(R"(
    .loc 1 30 5
    .loc 2 8 3, function_name $L__name, inlined_at 1 30 5
    .loc 2 4 1, function_name $L__name+5, inlined_at 2 8 3
    LOAD(%t))") + R"(.file 1 "my dir/caf\303\251.cu" .file 2 "a{.h", 1700000000, 120)");
  EXPECT_EQ(profile.global().at(0).source,
            (std::vector<SourceLocation>{{"a{.h", 4}, {"a{.h", 8}, {"my dir/café.cu", 30}}));
}

TEST(PtxText, MayHaveCommentsAByteOrderMarkAndWindowsLineEnds) {
  const std::string text = "\xEF\xBB\xBF// {\r\n" + kernel_around("/* } */ LOAD(%t) // }\r\n");
  EXPECT_EQ(efficiency_of(profile_of(text).global().at(0).traffic), 100);
}

TEST(PtxText, KeepsTheNamesOfNestedBracesApart) {
  const auto profile = profile_of(kernel_around(R"(
    { .reg .b32 %t; mov.u32 %t, 0; bra L; L: } { bra L; STORE(%t) L: } LOAD(%t))"));
  ASSERT_EQ(profile.global().size(), 1U);
  EXPECT_EQ(efficiency_of(profile.global()[0].traffic), 100);
}

TEST(PtxText, ThatIsTruncatedIsRefusedWithTheLine) {
  const std::string text = two_kernels.substr(0, two_kernels.size() - 20);
  EXPECT_THAT([&] { profile_of(text); },
              ThrowsMessage<InputError>(HasSubstr("PTX line 10, at '{': truncated")));
}

TEST(PtxText, ThatIsMalformedCostsOnlyItsKernel) {
  for (const char* body : {"add.s32 %r1, %t;", "bra NOWHERE;", "ld.global %r1, [%base];", "@7 ret;"}) {
    const std::string text = kernel_around(body) + ".entry good() { ret; }";
    const auto kernels = ProgramModel::of_bytes(text).predict_all({});
    EXPECT_THAT(kernels.at(0).why_not, HasSubstr("PTX line")) << body;
    EXPECT_TRUE(kernels.at(1).profile);
  }
}

}  // namespace
}  // namespace coalesce::testing
