#include <gmock/gmock.h>

#include <set>

#include "analysis/access/type_layout.hpp"
#include "analysis/analyse.hpp"
#include "analysis/results/diff.hpp"
#include "analysis/results/labels.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/demangle.hpp"
#include "recording/input_error.hpp"
#include "recording/kernel_filter.hpp"

namespace coalesce {
namespace {

// What is not mangled passes for a name as it is.
Recording recording_of(const std::vector<std::string>& names) {
  Recording recording;
  for (const std::string& name : names) recording.kernels.push_back({.symbol = name, .launches = 1});
  return recording;
}

std::vector<std::string> labels_of(const std::vector<std::string>& names) {
  std::vector<std::string> labels;
  for (const KernelNames& each : name_kernels(recording_of(names).kernels)) labels.push_back(each.label);
  return labels;
}

TEST(Names, ASignatureIsSplitOutsideItsBrackets) {
  const Signature parts =
      split_signature("void (anonymous namespace)::a::k<P<1, 2>, f()::{lambda(int)#1}>(P<1, 2> const*, int)");
  EXPECT_EQ(parts.scope, "(anonymous namespace)::a::");
  EXPECT_EQ(parts.function, "k");
  EXPECT_THAT(parts.parameters, testing::ElementsAre("P<1, 2> const*", "int"));
}

TEST(Names, DemanglingLeavesCNamesAndSurvivesWhatItCannotRead) {
  EXPECT_EQ(demangle("f"), "f");
  EXPECT_EQ(demangle("_Z1kPf"), "k(float*)");
  EXPECT_EQ(split_signature(demangle("_ZN2ns9set_fieldIf!!!")).function, "set_field");
  EXPECT_EQ(demangle("_Z99short"), "_Z99short");
}

TEST(Names, LabelsAreShortAndStillDiffer) {
  EXPECT_THAT(labels_of({"a::copy(float*)", "void scale<float>(float*)", "void scale<int>(int*)",
                         "add(Loose*)", "add(Tight*)"}),
              testing::ElementsAre("copy", "scale<float>", "scale<int>", "add(..Loose..)", "add(..Tight..)"));
  const std::string padding(300, 'x');
  const auto labels = labels_of({"void k<" + padding + ", Add>()", "void k<" + padding + ", Multiply>()",
                                 padding + "1" + padding, padding + "2" + padding});
  EXPECT_EQ(labels[1], "k<..Multiply..>");
  EXPECT_EQ(std::set(labels.begin(), labels.end()).size(), 4);
  EXPECT_THAT(labels, testing::Each(testing::SizeIs(testing::Le(longest_label))));
}

TEST(Names, ALibrarysKernelGoesByTheUsersLambda) {
  EXPECT_THAT(
      labels_of({"void cub::V_SM_900::static_kernel<long, relax(Cell*, int)::{lambda(int)#2}>(long)"}),
      testing::ElementsAre("lambda in relax #2"));
}

TEST(Names, AFilterSeesTheSignatureAndTheBareName) {
  EXPECT_TRUE(KernelFilter("^k$").matches("_Z1kP4Item"));
  EXPECT_TRUE(KernelFilter("regex:Item|Other").matches("_Z1kP4Item"));
  EXPECT_FALSE(KernelFilter("^Item").matches("_Z1kP4Item"));
  EXPECT_THROW(KernelFilter("("), InputError);
}

TEST(Diff, PairsKernelsWhoseTypesWereRenamed) {
  const RunResult before =
      analyse(recording_of({"conj(compx*)", "void k<A>(A*)", "void k<int>(int*)", "old()"}));
  const RunResult after = analyse(
      recording_of({"void k<int>(int*)", "fresh()", "void k<B>(B*)", "conj(aligned::complex<double>*)"}));
  std::vector<std::string> pairs;
  for (const KernelPair& pair : compare(before, after).pairs) {
    pairs.push_back((pair.before != nullptr ? pair.before->label : "") + "|" +
                    (pair.after != nullptr ? pair.after->label : ""));
  }
  EXPECT_THAT(pairs, testing::ElementsAre("conj|conj", "k<A>|k<B>", "k<int>|k<int>", "old|", "|fresh"));
}

TEST(UserLine, IsTheDeepestInTheUsersOwnFile) {
  const SourceLocation toolkit{"/usr/local/cuda/targets/x86_64-linux/include/sm_32_intrinsics.hpp", 134};
  const SourceLocation thrust{"/opt/cuda/include/cccl/thrust/for_each.h", 9};
  EXPECT_EQ(user_line({toolkit, {"vec.h", 3}, {"app.cu", 20}, {"app.cu", 41}, thrust}),
            (SourceLocation{"app.cu", 20}));
  EXPECT_EQ(user_line({toolkit, thrust}), thrust);
  EXPECT_EQ(user_line({}), std::nullopt);
}

TEST(Realignment, MovesAndGrowsWhatHoldsTheStruct) {
  const Types types{
      {TypeKind::scalar, "double", 8, 8},
      {TypeKind::structure, "Pair", 16, 8, {}, {{"a", 0, 0}, {"b", 8, 0}}},
      {TypeKind::structure, "Holder", 32, 8, {}, {{"first", 0, 0}, {"pair", 8, 1}, {"last", 24, 0}}},
      {TypeKind::array, "Holder[]", 96, 8, 2}};
  const Realignment layout(types, 1, 16);
  EXPECT_EQ(layout.size_of(1), 16);
  EXPECT_EQ(layout.size_of(2), 48);
  EXPECT_EQ(layout.offset_in(2, 16), 24);
  EXPECT_EQ(layout.offset_in(3, 32 + 24), 48 + 32);
}

}  // namespace
}  // namespace coalesce
