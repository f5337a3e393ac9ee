// Comparing what two builds print and write, and how long they take.

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>
#include <random>

#include "compare/expected_files.hpp"
#include "compare/noise.hpp"
#include "fix/program_runs.hpp"
#include "support/run_program.hpp"

namespace coalesce {
namespace {

using testing::HasSubstr;

ExpectedText text_of_runs(const std::vector<std::string>& runs) {
  ExpectedText expected(runs.front());
  for (std::size_t i = 1; i < runs.size(); ++i) expected.learn(runs[i]);
  return expected;
}

std::string difference(const ExpectedText& expected, const std::string& text, const Slack& slack = {}) {
  return expected.difference_from(text, slack, "prints");
}

TEST(ExpectedText, HoldsSteadyNumbersToTheLastDigit) {
  const ExpectedText expected =
      text_of_runs({"sum 1.5e3   of 18446744073709551615\n", "sum 1.5e3 of 18446744073709551615\n"});
  EXPECT_EQ(difference(expected, "sum  1.5e3 of 18446744073709551615\n"), "");
  EXPECT_THAT(difference(expected, "sum -1.5e3 of 18446744073709551615\n"),
              HasSubstr("prints 'sum -1.5e3 of"));
  EXPECT_NE(difference(expected, "sum 1.5e3 of 18446744073709551614\n"), "");
}

TEST(ExpectedText, ANumberThatVariesMustStayNear) {
  const ExpectedText expected =
      text_of_runs({"sum 1000.02 error 2e-7\n", "sum 1000.01 error 4e-7\n", "sum 1000.04 error 3e-7\n"});
  EXPECT_TRUE(expected.varies());
  EXPECT_EQ(difference(expected, "sum 999.95 error 9e-7\n"), "");
  EXPECT_NE(difference(expected, "sum 900.02 error 3e-7\n"), "");
  EXPECT_NE(difference(expected, "sum 1000.02 error 0.5\n"), "");
}

TEST(ExpectedText, LeavesOutTimingsAddressesAndTheClock) {
  ExpectedText expected =
      text_of_runs({"0.02 (s), 900 GB/s\nTime: 5.01\nbest 3\n11:07:01 at 0x7f1000000000 in 400\n",
                    "0.02 (s), 900 GB/s\nTime: 5.02\nbest 3\n11:07:02 at 0x7f1000000000 in 404\n"});
  expected.learn_timings("0.02 (s), 900 GB/s\nTime: 5.02\nbest 40\n11:07:03 at 0x7f1000000000 in 409\n");
  EXPECT_EQ(expected.compared_lines(), 0);
  EXPECT_FALSE(expected.varies());
  EXPECT_EQ(
      difference(expected, "10 (ms), 1.8 TB/s\nTime: 0.3\nbest 1\n12:00:00 at 0x55ff00000000 in 9000\n"), "");
}

TEST(ExpectedText, KnowsATablesTimingsByTheirHeading) {
  const auto table = [](const std::string& heading, const std::string& row,
                        const std::string& later = "1.01") {
    return heading + "\n---\n" + row + "\ntotals 4\n1 " + later + " 2\n";
  };
  for (const char* heading :
       {"Step | Run time | Error", "step,fps,error", "Step   Elapsed (ms)   Mean error"}) {
    const ExpectedText expected =
        text_of_runs({table(heading, "0 | 7.5 | 0.501"), table(heading, "0 | 7.6 | 0.502", "1.02")});
    EXPECT_EQ(difference(expected, table(heading, "0 | 85.3 | 0.501")), "") << heading;
    EXPECT_NE(difference(expected, table(heading, "0 | 7.5 | 0.9")), "") << heading;
    EXPECT_NE(difference(expected, table(heading, "0 | 7.5 | 0.501", "9.01")), "") << heading;
  }
}

TEST(ExpectedText, NoticesLinesThatComeOrGo) {
  const ExpectedText expected = text_of_runs({"PASS\nstep 1\n", "PASS\nstep 1\n"});
  EXPECT_EQ(difference(expected, "FAIL\nstep 1\n"), "no longer prints 'PASS'");
  EXPECT_EQ(difference(expected, "PASS\nstep nan\n"), "no longer prints 'step 1'");
  EXPECT_EQ(difference(expected, "PASS\nstep 1\nmismatch\n"), "also prints 'mismatch'");
}

TEST(ExpectedText, LinesThatVaryExcuseNoOthers) {
  const ExpectedText named = text_of_runs({"job abc\nPASS\n", "job xyz\nPASS\n"});
  EXPECT_EQ(difference(named, "job pqr\nPASS\n"), "");
  EXPECT_NE(difference(named, "job pqr\nPASS\nmismatch\n"), "");
  const ExpectedText retrying = text_of_runs({"retry\nPASS\n", "PASS\n", "retry\nretry\nPASS\n"});
  EXPECT_EQ(difference(retrying, "retry\nretry\nretry\nPASS\n"), "");
  EXPECT_EQ(difference(retrying, "PASS\nmismatch\n"), "also prints 'mismatch'");
}

TEST(ExpectedText, FractionsMayRoundOnlyWhereMemoryDid) {
  const ExpectedText expected = text_of_runs({"sum 1234.567 error 1.2e-7 count 100000\n"});
  const Slack rounded{.share = 1e-4, .floor = 1e-6};
  EXPECT_NE(difference(expected, "sum 1234.568 error 1.2e-7 count 100000\n"), "");
  EXPECT_EQ(difference(expected, "sum 1234.568 error 2.4e-7 count 100000\n", rounded), "");
  EXPECT_NE(difference(expected, "sum 1234.568 error 1.2e-7 count 100001\n", rounded), "");
  EXPECT_NE(difference(expected, "sum 1235.568 error 1.2e-7 count 100000\n", rounded), "");
}

TEST(ExpectedText, ABannerIsNoResult) {
  EXPECT_FALSE(
      text_of_runs({"mover 1.0\nrecords: 2097152, dt = 0.010000\ntook 1.23456 ms\n"}).has_computed_numbers());
  EXPECT_TRUE(text_of_runs({"sum 1048.123\n"}).has_computed_numbers());
}

WrittenFile file_of(const std::string& name, const std::string& bytes) {
  return {std::filesystem::current_path() / name, bytes.size(), std::hash<std::string>()(bytes), bytes};
}

std::string difference(const ExpectedFiles& expected, const std::vector<WrittenFile>& run,
                       const Slack& slack = {}) {
  ComparedData compared;
  return expected.compare(run, slack, compared);
}

TEST(ExpectedFiles, NoticesFilesThatChangeComeOrGo) {
  ExpectedFiles expected({file_of("names.txt", "ann\nbob\n"), file_of("log-1", "took 5 ms\n")});
  expected.learn({file_of("names.txt", "ann\nbob\n"), file_of("log-2", "took 6 ms\n")});
  const WrittenFile log = file_of("log-3", "took 1 ms\n");
  EXPECT_EQ(difference(expected, {file_of("names.txt", "ann\nbob\n"), log}), "");
  EXPECT_EQ(difference(expected, {file_of("names.txt", "bob\nann\n"), log}),
            "names.txt holds its lines in another order");
  EXPECT_EQ(difference(expected, {file_of("names.txt", "ann\nbob\n")}), "it no longer writes log-1");
  EXPECT_EQ(difference(expected, {file_of("names.txt", "ann\nbob\n"), log, file_of("errors", "1")}),
            "it also writes errors");
  EXPECT_FALSE(expected.hold_results());
}

TEST(ExpectedFiles, BinaryValuesMayRoundOnlyWhereMemoryDid) {
  const auto with_value = [](float value) {
    const std::array values{1.5F, 2.5F, value, 4.5F};
    return std::vector{file_of(
        "out.bin", "P7\n" + std::string(reinterpret_cast<const char*>(values.data()), sizeof values))};
  };
  const ExpectedFiles expected(with_value(3));
  EXPECT_TRUE(expected.hold_results());
  EXPECT_THAT(difference(expected, with_value(3.000001F)),
              HasSubstr("in out.bin, [2] is 3.000001 in place of 3"));
  EXPECT_EQ(difference(expected, with_value(3.000001F), {.share = 1e-4}), "");
  EXPECT_NE(difference(expected, with_value(3.1F), {.share = 1e-4}), "");
}

TEST(ExpectedFiles, LeavesOutThePaddingOfStructsThatKernelsWrite) {
  using namespace std::string_literals;
  ExpectedFiles expected({file_of("raw", "\0ab--cd--"s)});
  EXPECT_NE(difference(expected, {file_of("raw", "\0ab++cd++"s)}), "");
  expected.learn_layouts({{"Padded", 4, {{".value", ValueKind::signed_integer, 0, 2}}}});
  EXPECT_EQ(difference(expected, {file_of("raw", "\0ab++cd++"s)}), "");
  EXPECT_NE(difference(expected, {file_of("raw", "\0ab++ce++"s)}), "");
}

TEST(FileJournal, ListsWhatARunWritesAndPutsItAllBack) {
  const test_support::Scratch folder;
  for (const char* name : {"replaced", "appended", "removed", "moved", "edited", "opened", "target"})
    test_support::write_file(folder / name, name);
  std::filesystem::create_symlink("target", folder / "link");
  std::filesystem::permissions(folder / "removed", std::filesystem::perms::owner_all);
  const auto state = [&] {
    return test_support::run("cd " + test_support::shell_word(folder.path()) + "; ls -l --full-time; cat *")
        .out;
  };
  const std::string before = state();

  FileJournal journal;
  const std::string script = "cd " + test_support::shell_word(folder.path()) +
                             "; echo 1 > replaced; echo 2 >> appended; rm removed; mv moved 'new name'; sed "
                             "-i s/e/E/ edited; : 1<> opened;"
                             "echo 3 | tee link > /dev/null; echo 4 > scratch; rm scratch; : > empty";
  ASSERT_EQ(run_step(through_shell(script), journal.environment()).status, 0);
  std::vector<std::string> written;
  for (const WrittenFile& file : journal.written())
    written.push_back(file.path.filename().string() + ":" + file.kept);
  EXPECT_THAT(written, testing::ElementsAre("replaced:1\n", "appended:appended2\n", "new name:moved",
                                            "edited:Edited", "target:3\n", "empty:"));
  test_support::write_file(folder / "the users notes", "");
  journal.undo();
  EXPECT_TRUE(std::filesystem::remove(folder / "the users notes"));
  EXPECT_EQ(state(), before);
}

TEST(FileJournal, PutsFilesBackAndEndsTheRunIfItsOwnProcessIsKilled) {
  const test_support::Scratch folder;
  test_support::write_file(folder / "input", "kept");
  auto [from_all, to_us] = common::make_pipe();
  const pid_t owner = fork();
  if (owner == 0) {
    // Every process that it starts inherits this, so the pipe ends when the last of them does.
    std::ignore = dup(to_us.get());
    const FileJournal journal;
    run_step(through_shell("cd " + test_support::shell_word(folder.path()) +
                           "; echo lost > input; : > new; kill -KILL $PPID; sleep 60; : > late"),
             journal.environment());
    _exit(0);
  }
  to_us = {};
  char unused = 0;
  EXPECT_EQ(read(from_all.get(), &unused, 1), 0);
  int status = 0;
  waitpid(owner, &status, 0);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_EQ(test_support::run("cd " + test_support::shell_word(folder.path()) + "; ls; cat input").out,
            "input\nkept");
}

TEST(FileJournal, SaysSoIfAFileThatItCouldNotSaveIsChanged) {
  const test_support::Scratch folder;
  const auto run_without_room = [&](const std::string& redirection) {
    test_support::write_file(folder / "large", std::string(10'000, 'x'));
    std::filesystem::last_write_time(folder / "large",
                                     std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
    FileJournal journal;
    run_step(through_shell("trap '' XFSZ; ulimit -f 2; : " + redirection +
                           test_support::shell_word(folder / "large")),
             journal.environment());
    journal.undo();
  };
  EXPECT_NO_THROW(run_without_room("1<>"));
  EXPECT_THAT([&] { run_without_room(">"); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("large holds what the last run wrote")));
}

TEST(Noise, SettlesAtOnceIfTheRunsAgreeAndLaterIfNot) {
  const auto runs_needed = [](double spread) {
    std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
    std::vector<double> times;
    while (times.size() < 3 || !has_noise_settled(times, 0.01))
      times.push_back(1 + spread * (static_cast<double>(generator() % 2001) / 1000 - 1));
    return times.size();
  };
  EXPECT_EQ(runs_needed(0.001), 3);
  EXPECT_THAT(runs_needed(0.02), testing::AllOf(testing::Gt(3), testing::Lt(30)));
  EXPECT_THAT(runs_needed(0.5), testing::AllOf(testing::Ge(10), testing::Lt(30)));
}

TEST(Noise, OneDisturbedRunDoesNotWidenIt) {
  EXPECT_NEAR(uncertainty_of({0.99, 1, 1.01}), 4.30 * 0.01 / std::sqrt(3), 1e-3);
  EXPECT_LT(uncertainty_of({1, 1.001, 3, 0.999, 1.002, 1}), 0.01);
}

class CompareCommand : public testing::Test {
 protected:
  test_support::Outcome compare(const std::string& arguments) const {
    return test_support::run("cd " + test_support::shell_word(folder.path()) + " && " +
                             test_support::shell_word(COALESCE_REPORT) + " compare " + arguments);
  }

  void write_script(const std::string& name, const std::string& text) const {
    test_support::write_file(folder / name, "#!/bin/sh\necho $0 starts\n" + text);
    std::filesystem::permissions(folder / name, std::filesystem::perms::owner_all);
  }

  test_support::Scratch folder;
};

TEST_F(CompareCommand, ConfirmsTheSameFileUnderAnotherName) {
  for (const char* name : {"old", "new"}) write_script(name, "seq 100 > $2");
  const auto compared = compare("-o out.json -- ./old -o a.txt -- ./new -o b.txt");
  EXPECT_EQ(compared.status, 0) << compared.out << compared.err;
  const auto report = nlohmann::json::parse(test_support::read_file(folder / "out.json"));
  EXPECT_EQ(report.at("same"), true);
  EXPECT_EQ(report.at("verified_by"), "files");
  EXPECT_FALSE(std::filesystem::exists(folder / "b.txt"));
}

TEST_F(CompareCommand, ExitsWith3IfTheResultsDiffer) {
  write_script("old", "echo 1 > result");
  write_script("new", "echo 2 > result");
  test_support::write_file(folder / "result", "earlier");
  const auto compared = compare("./old -- ./new");
  EXPECT_EQ(compared.status, 3);
  EXPECT_THAT(compared.out, HasSubstr("The results differ: result holds '2' in place of '1'"));
  EXPECT_EQ(test_support::read_file(folder / "result"), "earlier");
}

TEST_F(CompareCommand, DoesNotTakeASeedFromTheClockForADifference) {
  write_script("app", "echo drew $(date +%s | cksum)");
  const auto compared = compare("--runs 2 ./app -- ./app");
  EXPECT_EQ(compared.status, 0) << compared.out;
  EXPECT_THAT(compared.out, HasSubstr("too little could be compared"));
}

TEST_F(CompareCommand, ComparesTheMemoryOfAProgramThatNeedsNewMemoryToBeZero) {
  write_script("app", "echo $1 > value; FAKE_MEMORY=value exec '" PROGRAMS_DIR
                      "/fake_collector' sh -c 'exit $FAKE_NEW_BYTE'");
  const auto compared = compare("--runs 2 ./app 1.5 -- ./app 2.5");
  EXPECT_EQ(compared.status, 3) << compared.err;
  EXPECT_THAT(test_support::unwrapped(compared.out), HasSubstr("left at exit, [0] is 2.5 in place of 1.5"));
}

TEST_F(CompareCommand, SaysIfOnlyMemoryDiffers) {
  write_script("app", "seq 100 > result; FAKE_MEMORY=$1 exec '" PROGRAMS_DIR "/fake_collector' true");
  test_support::write_file(folder / "a", "1.5");
  test_support::write_file(folder / "b", "2.5");
  const auto compared = compare("--runs 2 ./app a -- ./app b");
  EXPECT_EQ(compared.status, 3) << compared.err;
  EXPECT_THAT(test_support::unwrapped(compared.out), HasSubstr("differ in device memory alone"));
}

TEST_F(CompareCommand, SaysWhatIsWrongWithItsArguments) {
  for (const char* wrong :
       {"true", "true --", "-- -- true", "--apply true -- true", "-o x.html true -- true"})
    EXPECT_EQ(compare(wrong).status, 2) << wrong;
  EXPECT_EQ(compare("true -- ./absent").status, 127);
  const auto failed = compare("sh -c 'echo lost; exit 9' -- true");
  EXPECT_EQ(failed.status, 9);
  EXPECT_THAT(failed.err, HasSubstr("the old program failed (status 9):\nlost"));
}

}  // namespace
}  // namespace coalesce
