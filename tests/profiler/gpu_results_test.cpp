// `fix` and `compare` on real results. The programs are built here, so a machine without a GPU never builds
// them.

#include <gmock/gmock.h>

#include "profiler/tutorial.hpp"
#include "support/need_gpu.hpp"

namespace profiler_test {
namespace {

using test_support::shell_word;
using testing::HasSubstr;

class GpuResults : public testing::Test {
 protected:
  static std::string nvcc() { return shell_word(NVCC) + " -O2 -std=c++17 -arch=native -lineinfo -g"; }

  static std::string source_of(const std::string& name) {
    return test_support::read_file(TESTS_DIR "/profiler/programs/" + name);
  }

  test_support::Outcome run_here(const std::string& command) const {
    return test_support::run("cd " + shell_word(folder.path()) + " && " + command);
  }

  Profiled report_of(const std::string& command, const std::string& operands) const {
    Profiled run{run_here(coalesce_report() + " " + command + " -o report.json " + operands)};
    run.report = nlohmann::json::parse(test_support::read_file(folder / "report.json"), nullptr, false);
    return run;
  }

  // Once app.cu holds an alignment, it is built with that SPOIL. Its rivals then do not build, because on a
  // shared GPU one of them may win by chance, and the alignment is never compared.
  Profiled fix(const std::string& source, const std::string& arguments,
               const std::string& spoil = "nothing") const {
    test_support::write_file(folder / "app.cu", source);
    test_support::write_file(folder / "build", "spoil=nothing\ngrep -q alignas app.cu && spoil=" + spoil +
                                                   "\nset -x\n" + nvcc() + " -DSPOIL=$spoil app.cu -o app\n");
    test_support::write_file(folder / "unedited", source);
    const std::string guard =
        spoil == "nothing" ? "" : "{ grep -q alignas app.cu || cmp -s app.cu unedited; } && ";
    return report_of("fix --build '" + guard + "sh build 2>&1 | sed \"s/^+ //\"'", "./app " + arguments);
  }

  void build_both(const std::string& plain, const std::string& edited) const {
    test_support::write_file(folder / "old.cu", plain);
    test_support::write_file(folder / "new.cu", edited);
    const auto built = run_here(nvcc() + " old.cu -o old && " + nvcc() + " -DEDITED new.cu -o new");
    ASSERT_EQ(built.status, 0) << built.err;
  }

  // Many tests use these two, and Thrust makes them slow to build. The first test to come builds them for
  // all.
  void fetch_ordinary_programs() const {
    const std::string source = shell_word(TESTS_DIR "/profiler/programs/ordinary_results.cu");
    const std::string build = nvcc() + " " + source;
    const std::string script = "test -e ordinary-new && ! test " + source + " -nt ordinary-new || { " +
                               build + " -o ordinary-old & " + build +
                               " -DEDITED -o ordinary-next && wait $! && touch -r " + source +
                               " ordinary-next && mv ordinary-next ordinary-new; }";
    const auto built =
        run_here("(cd " + shell_word(PROGRAMS_DIR) + " && flock ordinary.lock sh -c " + shell_word(script) +
                 ") && cp " + program("ordinary-old") + " old && cp " + program("ordinary-new") + " new");
    ASSERT_EQ(built.status, 0) << built.err;
  }

  test_support::Scratch folder;
};

struct SpoiltCase {
  const char *use, *spoil, *reason;
};

class GpuSpoiltResults : public GpuResults, public testing::WithParamInterface<SpoiltCase> {};

TEST_P(GpuSpoiltResults, AreCaught) {
  ALIGNED_NEED_GPU();
  test_support::write_file(folder / "result.txt", "an earlier result");
  const Profiled fixed = fix(source_of("spoilt_results.cu"), GetParam().use, GetParam().spoil);
  ASSERT_EQ(fixed.status, 0) << fixed.err;
  const auto& edit = fixed.report.at("fix").at("edits").at(0);
  EXPECT_EQ(edit.at("verdict"), "results-differ") << fixed.out;
  EXPECT_THAT(edit.at("reason").get<std::string>(), HasSubstr(GetParam().reason));
  EXPECT_EQ(test_support::read_file(folder / "result.txt"), "an earlier result");
}

INSTANTIATE_TEST_SUITE_P(, GpuSpoiltResults,
                         testing::Values(SpoiltCase{"printed", "one_value", "argument 2 of scale"},
                                         SpoiltCase{"file", "one_value", "argument 2 of scale"},
                                         SpoiltCase{"copied", "one_value", "argument 2 of scale"},
                                         SpoiltCase{"left", "one_value", "argument 2 of scale"},
                                         SpoiltCase{"left", "a_tenth", "never written"},
                                         SpoiltCase{"stale", "a_tenth", "never written"},
                                         SpoiltCase{"left", "small_values", ".a is 0 in place of"},
                                         SpoiltCase{"left", "last_bit", ".a is"}),
                         [](const auto& each) {
                           return std::string(each.param.use) + "_" + each.param.spoil;
                         });

TEST_F(GpuResults, TheTutorialsEditIsKeptAndVerifiedByMemory) {
  ALIGNED_NEED_GPU();
  const Profiled fixed = fix(tutorial_program(), "");
  ASSERT_EQ(fixed.status, 0) << fixed.err;
  const auto& outcome = fixed.report.at("fix");
  EXPECT_EQ(outcome.at("edits").at(0).at("subject"), "Particle");
  EXPECT_EQ(outcome.at("edits").at(0).at("verdict"), "kept") << fixed.out;
  EXPECT_EQ(outcome.at("verified_by"), "memory");
  EXPECT_EQ(outcome.at("compared").at("memory").at("bound"), 0);
}

TEST_F(GpuResults, AnEditAfterWhichOtherProductsAreFusedIsKeptAndSaysSo) {
  ALIGNED_NEED_GPU();
  const Profiled fixed = fix(source_of("spoilt_results.cu"), "file", "unfused");
  ASSERT_EQ(fixed.status, 0) << fixed.err;
  EXPECT_EQ(fixed.report.at("fix").at("edits").at(0).at("verdict"), "kept") << fixed.out;
  EXPECT_THAT(test_support::unwrapped(fixed.out), HasSubstr("The arithmetic is rounded differently"));
}

TEST_F(GpuResults, CompareConfirmsTheTutorialsEditMadeByHand) {
  ALIGNED_NEED_GPU();
  std::string edited = tutorial_program();
  build_both(tutorial_program(), edited.insert(edited.find("Particle"), "alignas(16) "));
  const Profiled compared = report_of("compare", "./old -- ./new");
  ASSERT_EQ(compared.status, 0) << compared.out << compared.err;
  EXPECT_EQ(compared.report.at("verified_by"), "memory");
  EXPECT_EQ(kernel_in(compared.report, "advance").at("verdict"), "faster");
}

class GpuOrdinaryResults : public GpuResults, public testing::WithParamInterface<const char*> {};

TEST_P(GpuOrdinaryResults, AreTheSameUnlessOneValueIsWrong) {
  ALIGNED_NEED_GPU();
  fetch_ordinary_programs();
  const std::string programs = std::string("./old ") + GetParam() + " -- ./new " + GetParam();
  const Profiled right = report_of("compare --runs 3", programs);
  ASSERT_EQ(right.status, 0) << right.out << right.err;
  EXPECT_EQ(right.report.at("verified_by"), "memory") << right.out;
  const Profiled wrong = report_of("compare --runs 3", programs + " wrong");
  EXPECT_EQ(wrong.status, 3) << wrong.out << wrong.err;
  EXPECT_THAT(wrong.out, HasSubstr("The results differ: in "));
}

INSTANTIATE_TEST_SUITE_P(, GpuOrdinaryResults,
                         testing::Values("padding", "field_order", "unset_field", "copies", "managed",
                                         "pinned", "registered", "variable", "managed_variable", "pointers",
                                         "pointer_in_memory", "atomics", "queue", "stream_ordered", "pitched",
                                         "reset", "graph", "thrust", "never_cleared", "timings"),
                         [](const auto& each) { return each.param; });

TEST_F(GpuResults, AProgramThatDoesNotRepeatIsNeitherRejectedNorConfirmed) {
  ALIGNED_NEED_GPU();
  fetch_ordinary_programs();
  const Profiled compared = report_of("compare", "./old seeded_by_clock -- ./new seeded_by_clock");
  ASSERT_EQ(compared.status, 0) << compared.out << compared.err;
  EXPECT_EQ(compared.report.at("verified_by"), "exit-status");
  EXPECT_EQ(compared.report.at("compared").at("memory").at("unrepeatable"), 1);
}

}  // namespace
}  // namespace profiler_test
