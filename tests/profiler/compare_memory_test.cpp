// Comparing what two builds leave in memory, on made-up logs.

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "compare/expected_memory.hpp"
#include "support/run_program.hpp"

namespace coalesce {
namespace {

using testing::HasSubstr;

constexpr std::uint8_t fresh = 0x0b;
constexpr std::uint64_t first_base = 0x7f0000000000;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::vector<float> ramp(float scale = 1) {
  std::vector<float> values(1000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = scale * (1 + static_cast<float>(i) / 1000);
  return values;
}

std::vector<float> rounded(std::vector<float> values, std::size_t step = 3) {
  for (std::size_t i = 0; i < values.size(); i += step) values[i] = std::nextafter(values[i], INFINITY);
  return values;
}

// A buffer that one kernel is given, and that is then left at exit.
struct MadeUpBuffer {
  std::string contents;
  std::string kernel = "_Z5scalePf";
  bool is_written = true;
  std::string at_start;      // empty: as it ends
  std::string after_launch;  // likewise
};

RunMemory made_up_run(const std::vector<MadeUpBuffer>& buffers, std::uint64_t room = 1U << 20U,
                      std::uint64_t base = first_base) {
  const test_support::Scratch folder;
  MemoryLogWriter log(folder.path());
  for (std::uint32_t i = 0; i < buffers.size(); ++i) {
    const MadeUpBuffer& buffer = buffers[i];
    log.add(Buffer{.base = base + (i << 20U), .bytes = buffer.contents.size()});
    log.add(LaunchedKernel{buffer.kernel});
    log.add(BufferUse{.buffer = i, .kernel = i});
    for (const Occasion occasion : {Occasion::start, Occasion::launch, Occasion::end}) {
      const bool is_start = occasion == Occasion::start;
      const std::string& earlier = is_start ? buffer.at_start : buffer.after_launch;
      const std::string& contents = occasion == Occasion::end || earlier.empty() ? buffer.contents : earlier;
      std::string image;
      MemoryImage::for_each_part(
          contents.size(), MemoryImage::bytes_to_keep(contents.size(), room),
          [&](std::uint64_t offset, std::uint64_t size) { image += contents.substr(offset, size); });
      log.add(Sighting{.buffer = i,
                       .occasion = occasion,
                       .kernel = i,
                       .was_written = buffer.is_written && !is_start,
                       .bytes = contents.size(),
                       .digest = std::hash<std::string>()(contents),
                       .kept_at = log.add_image(image),
                       .kept_bytes = image.size()});
    }
  }
  return read_run_memory(folder.path());
}

// The last run is of the edited build.
Comparison compare_runs(std::vector<RunMemory> runs, const KnownEdit& edit = {}) {
  ExpectedMemory expected(std::move(runs.front()), fresh);
  for (std::size_t i = 1; i + 1 < runs.size(); ++i) expected.learn(runs[i]);
  Comparison comparison;
  expected.compare(runs.back(), edit, comparison);
  return comparison;
}

Comparison compare_buffers(const std::vector<std::vector<MadeUpBuffer>>& runs, const KnownEdit& edit = {}) {
  std::vector<RunMemory> memories(runs.size());
  std::ranges::transform(runs, memories.begin(), [](const auto& buffers) { return made_up_run(buffers); });
  return compare_runs(std::move(memories), edit);
}

template <class T>
Comparison compare_values(const std::vector<std::vector<T>>& runs, const std::string& kernel = "_Z5scalePf") {
  std::vector<std::vector<MadeUpBuffer>> buffers(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) buffers[i] = {{bytes_of(runs[i]), kernel}};
  return compare_buffers(buffers);
}

TEST(CompareMemory, OnlyWhatAKernelChangedVerifiesIt) {
  const std::vector<MadeUpBuffer> run{{bytes_of(ramp())}, {bytes_of(ramp(2)), "_Z4idlePf", false}};
  const Comparison same = compare_buffers({run, run, run});
  EXPECT_EQ(same.difference + same.rounding, "");
  EXPECT_EQ(same.memory.count, 1);
  EXPECT_EQ(same.memory.bound, 0);
  EXPECT_EQ(same.evidence_for({"scale(float*)"}), VerifiedBy::memory);
  EXPECT_EQ(same.evidence_for({"scale(float*)", "idle(float*)"}), VerifiedBy::none);
}

TEST(CompareMemory, ABufferThatChangesInOnlyOneRunIsComparedAgain) {
  const MadeUpBuffer steady{bytes_of(ramp())},
      spoilt_late{.contents = bytes_of(ramp(2)), .after_launch = bytes_of(rounded(ramp()))};
  EXPECT_THAT(compare_buffers({{steady}, {spoilt_late}}).difference, HasSubstr("left at exit"));
  EXPECT_THAT(compare_buffers({{spoilt_late}, {steady}}).difference, HasSubstr("left at exit"));
}

TEST(CompareMemory, TheBoundIsScaledToTheData) {
  for (const float scale : {1e-20F, 1.0F, 1e20F}) {
    const Comparison close = compare_values<float>({ramp(scale), rounded(ramp(scale))});
    EXPECT_EQ(close.difference, "");
    EXPECT_THAT(close.rounding, HasSubstr("in argument 1 of scale, after launch 1 of scale, ["));
    EXPECT_EQ(close.memory.bound, 1e-4);
    EXPECT_NE(compare_values<float>({ramp(scale), ramp(0)}).difference, "");
    EXPECT_NE(compare_values<float>({ramp(scale), ramp(1.001F * scale)}).difference, "");
  }
}

TEST(CompareMemory, NeitherAHugeValueNorRoundingHidesASpoiltOne) {
  std::vector<float> plain = ramp();
  plain[0] = 3e38F;
  plain[10] = plain[20] = 1e-9F;
  for (const auto& [index, value] : {std::pair{500U, 1.6F}, {500U, NAN}, {10U, 0.0F}}) {
    std::vector<float> spoilt = rounded(plain);
    spoilt[index] = spoilt[index + 10] = value;
    EXPECT_NE(compare_values<float>({plain, spoilt}).difference, "") << value;
  }
}

TEST(CompareMemory, AMissingWriteShowsAndUnwrittenMemoryDoesNot) {
  std::vector<float> written = ramp(), unwritten = written;
  written[7] = 0;
  std::memset(&unwritten[7], fresh, sizeof(float));
  EXPECT_THAT(compare_values<float>({written, unwritten}).difference,
              HasSubstr("[7] is never written, in place of 0"));
  EXPECT_EQ(compare_values<float>({unwritten, written}).difference, "");
}

TEST(CompareMemory, AllowsTheSpreadOfPlainRuns) {
  const Comparison near = compare_values<float>({ramp(), ramp(1.001F), ramp(0.997F)});
  EXPECT_EQ(near.difference + near.rounding, "");
  EXPECT_NEAR(near.memory.bound, 0.006, 0.001);
  EXPECT_NE(compare_values<float>({ramp(), ramp(1.001F), ramp(0.9F)}).difference, "");
}

TEST(CompareMemory, WhatDoesNotRepeatIsNeitherADifferenceNorEvidence) {
  const Comparison random = compare_values<float>({ramp(), ramp(5), ramp(-3)});
  EXPECT_EQ(random.difference, "");
  EXPECT_EQ(random.memory.unrepeatable, 1);
  EXPECT_THAT(random.verified_kernels, testing::IsEmpty());
}

TEST(CompareMemory, AQueueMayChangeItsOrderOnlyIfPlainRunsDo) {
  const std::string kernel = "_Z6appendPi";
  EXPECT_EQ(compare_values<int>({{1, 2, 3}, {3, 1, 2}, {2, 1, 3}}, kernel).difference, "");
  EXPECT_NE(compare_values<int>({{1, 2, 3}, {3, 1, 2}, {2, 2, 2}}, kernel).difference, "");
  EXPECT_NE(compare_values<int>({{1, 2, 3}, {1, 2, 3}, {2, 1, 3}}, kernel).difference, "");
}

TEST(CompareMemory, GuessesFloatsOnlyWhereTheDataLooksLikeThem) {
  const std::string kernel = "_Z3anyPv";
  EXPECT_EQ(compare_values<float>({ramp(), rounded(ramp())}, kernel).difference, "");
  std::vector<float> spoilt = ramp();
  spoilt[0] = 1.001F;
  EXPECT_NE(compare_values<float>({ramp(), spoilt}, kernel).difference, "");
  EXPECT_EQ(compare_values<double>({{0.1, 0.3}, {0.1, 0.1 + 0.2}}, kernel).difference, "");
  EXPECT_NE(compare_values<int>({{1'000'000, 5}, {1'000'001, 5}}, kernel).difference, "");
}

TEST(CompareMemory, LeavesOutAddressesInUntypedMemory) {
  const auto compare_with = [](std::uint64_t base, std::uint64_t number) {
    std::vector<RunMemory> runs;
    runs.push_back(made_up_run({{bytes_of<std::uint64_t>({first_base + 8, 5}), "_Z3anyPv"}}));
    runs.push_back(made_up_run({{bytes_of<std::uint64_t>({base + 8, number}), "_Z3anyPv"}}, 64, base));
    return compare_runs(std::move(runs)).difference;
  };
  EXPECT_EQ(compare_with(0x7e1234500000, 5), "");
  EXPECT_NE(compare_with(0x7e1234500000, 6), "");
}

TEST(CompareMemory, OneValueBetweenTheWindowsIsStillNoticed) {
  const auto compare_with = [](std::size_t spoilt_index) {
    std::vector<float> spoilt = ramp();
    spoilt[spoilt_index] = 9;
    std::vector<RunMemory> runs;
    for (const auto& values : {ramp(), spoilt}) runs.push_back(made_up_run({{bytes_of(values)}}, 256));
    return compare_runs(std::move(runs)).difference;
  };
  EXPECT_THAT(compare_with(40), HasSubstr("some of the bytes differ"));
  EXPECT_THAT(compare_with(999), HasSubstr("[999] is 9 in place of 1.999"));
}

TEST(CompareMemory, FindsABufferThatAnEditHasMoved) {
  const MadeUpBuffer result{bytes_of(ramp())}, scratch{bytes_of(ramp(7)), "_Z9transposePf"};
  const Comparison moved = compare_buffers({{result}, {scratch, result}});
  EXPECT_EQ(moved.difference, "");
  EXPECT_EQ(moved.memory.count, 1);
  EXPECT_EQ(compare_buffers({{result}, {{bytes_of<float>({1, 2})}}}).memory.unmatched, 1);
}

TEST(CompareMemory, ReadsUntypedMemoryThroughTheEditsLayoutChange) {
  const KnownEdit edit{{{.old_size = 6, .new_size = 4, .fields = {{0, 2, 1}, {2, 0, 2}, {4, 3, 1}}}}};
  const auto compare_with = [&](const char* contents, const char* start = "00000000") {
    return compare_buffers(
        {{{"a-bbc-d-eef-", "_Z3anyPv", true, "0-000-0-000-"}}, {{contents, "_Z3anyPv", true, start}}}, edit);
  };
  EXPECT_EQ(compare_with("bbaceedf").difference, "");
  EXPECT_EQ(compare_with("bbaceedf").memory.count, 1);
  EXPECT_THAT(compare_with("bbaceefd").difference, HasSubstr("[1] at byte 0 is"));
  // The last field is as the host left it, but only in the new build.
  EXPECT_NE(compare_with("bbaXeedY", "000X000Y").difference, "");
}

// `columns` neighbouring values become `columns` arrays.
std::vector<float> transposed(const std::vector<float>& values, std::size_t columns) {
  std::vector<float> moved(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    moved[i % columns * (values.size() / columns) + i / columns] = values[i];
  return moved;
}

TEST(CompareMemory, ReadsABufferThroughTheWayThatAnEditStoresIt) {
  using common::BufferChange;
  std::vector<float> plain(1000);
  for (std::size_t i = 0; i < plain.size(); ++i) plain[i] = static_cast<float>(i * 7919 % 1009);
  const BufferChange rows{BufferChange::Kind::transposed, {{"scale", 0}}, "", 4},
      fields{BufferChange::Kind::split, {{"scale", 0}}, "", 20, {{0, 4}, {4, 4}, {8, 4}, {12, 4}, {16, 4}}};
  for (const BufferChange& change : {rows, fields}) {
    const auto compare_with = [&](const std::vector<float>& values, const KnownEdit& edit) {
      // The edit gives the kernel another signature, and stages a copy in a buffer that looks like the old
      // one.
      return compare_buffers(
          {{{bytes_of(plain)}}, {{bytes_of(plain), "_Z7convertPf"}, {bytes_of(values), "_Z5scalePfi"}}},
          edit);
    };
    const KnownEdit edit{.buffer_changes = {change}};
    std::vector<float> moved = transposed(plain, 5);
    const Comparison same = compare_with(moved, edit);
    EXPECT_EQ(same.difference + same.rounding, "");
    EXPECT_EQ(same.evidence_for({"scale(float*)"}), VerifiedBy::memory);
    moved[201] = -1;
    EXPECT_THAT(compare_with(moved, edit).difference, HasSubstr("[6] is -1 in place of 91"));
    const Comparison unknown = compare_with(ramp(), edit);
    EXPECT_EQ(unknown.memory.unmatched, 1);
    EXPECT_THAT(unknown.verified_kernels, testing::IsEmpty());
  }
  EXPECT_NE(compare_values<float>({plain, transposed(plain, 5)}).difference, "");
}

TEST(CompareMemory, ACopyThatTakesAnArgumentsPlaceIsNotItsTwin) {
  const MadeUpBuffer table{bytes_of(ramp()), "_Z5scorePf", false},
      copy{bytes_of(transposed(ramp(), 5)), "_Z5scorePf", true, bytes_of(ramp(0))};
  EXPECT_EQ(compare_buffers({{table}, {copy, {table.contents, "_Z4flipPf", false}}}).difference, "");
}

TEST(CompareMemory, RoundingIsMeantOnlyFromTheKernelOnThatReordersArithmetic) {
  const MadeUpBuffer first{bytes_of(ramp())}, second{bytes_of(ramp(2)), "_Z3sumPf"};
  const KnownEdit edit{.reorders_arithmetic = true, .reordering_kernels = {"sum"}};
  const Comparison meant =
      compare_buffers({{first, second}, {first, {bytes_of(rounded(ramp(2))), second.kernel}}}, edit);
  EXPECT_EQ(meant.difference + meant.rounding, "");
  EXPECT_TRUE(meant.is_reordered);
  EXPECT_NE(compare_buffers({{first, second}, {{bytes_of(rounded(ramp()))}, second}}, edit).rounding, "");
}

TEST(CompareMemory, AFieldThatOnlyTheHostWroteIsNoResult) {
  const KnownEdit edit{{{.old_size = 3, .new_size = 2, .fields = {{0, 0, 1}, {2, 1, 1}}}}};
  const auto compare_with = [&](const char* contents) {
    return compare_buffers({{{"a-Gb-H", "_Z3anyPv", true, "0-G0-H"}}, {{contents, "_Z3anyPv", true, "0X0Y"}}},
                           edit);
  };
  EXPECT_EQ(compare_with("aXbY").difference, "");
  EXPECT_EQ(compare_with("aXbY").verified_kernels.size(), 1);
  EXPECT_NE(compare_with("aXcY").difference, "");
  EXPECT_NE(compare_with("aXbZ").difference, "");
}

TEST(CompareMemory, TheUnusedEndOfAnArrayIsNoResult) {
  const auto run = [](std::vector<float> results, float garbage, float garbage_after) {
    std::vector<float> input = ramp();
    input.resize(2000, garbage);
    results.resize(2000, garbage_after);
    return std::vector<MadeUpBuffer>{{.contents = bytes_of(results), .at_start = bytes_of(input)}};
  };
  const auto first = run(ramp(2), 7, 7), second = run(ramp(2), 8, 8);
  const Comparison same = compare_buffers({first, second, run(ramp(2), 9, 9)});
  EXPECT_EQ(same.difference, "");
  EXPECT_EQ(same.evidence_for({"scale(float*)"}), VerifiedBy::memory);
  EXPECT_NE(compare_buffers({first, second, run(ramp(), 9, 9)}).difference, "") << "a missing write";
  EXPECT_NE(compare_buffers({first, second, run(ramp(2), 9, 18)}).difference, "") << "a write past the end";
}

TEST(CompareMemory, StartsEachPitchedRowAnew) {
  const ElementLayout padded{"S", 3, {{".x", ValueKind::unsigned_integer, 0, 2}}};
  const auto example = [&](std::string_view edited) {
    return deviations_between({{"aa-bb-..cc-dd-..", 16}, 0, 0, 16, padded, 8, 6},
                              {{edited, 16}, 0, 0, 16, padded, 8, 6}, fresh)
        .at(0)
        .example;
  };
  EXPECT_EQ(example("aa+bb+++cc+dd+++"), "");
  EXPECT_THAT(example("aa-bb-..cc-dx-.."), HasSubstr("[3].x is"));
}

TEST(CompareMemory, MatchesFieldsByNameWithoutPaddingOrPointers) {
  const std::vector<Type> types{
      {TypeKind::scalar, "char", 1},
      {TypeKind::scalar, "short int", 2},
      {TypeKind::pointer, "", 8},
      {TypeKind::array, "short int[]", 4, 2, 1},
      {TypeKind::structure, "S", 24, 8, {}, {{"flag", 0, 0}, {"next", 8, 2}, {"pair", 16, 3}}},
      {TypeKind::structure, "S", 16, 8, {}, {{"next", 0, 2}, {"pair", 8, 3}, {"flag", 12, 0}}}};
  const ElementLayout before = layout_of(types, 4).value();
  const auto examples = [&](std::string_view edited) {
    const std::string_view plain = "F-------11111111aabb----";
    std::string found;
    for (const Deviation& deviation : deviations_between(
             {{plain, 24}, 0, 0, 24, before},
             {{edited, 16}, 0, 0, 16, with_columns_of(before, layout_of(types, 5).value())}, fresh))
      found += deviation.example;
    return found;
  };
  EXPECT_EQ(examples("22222222aabbF+++"), "");
  EXPECT_THAT(examples("22222222aabcF+++"), HasSubstr("[0].pair[1] is"));
}

}  // namespace
}  // namespace coalesce
