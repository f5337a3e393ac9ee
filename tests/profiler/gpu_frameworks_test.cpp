#include <fstream>
#include <future>
#include <set>

#include "profiler/profiled_run.hpp"
#include "support/need_gpu.hpp"

// Skips the test where Python lacks the module.
#define NEED_PYTHON_MODULE(name)                                                                        \
  if (test_support::run("python3 -c \"import importlib.util as u; exit(not u.find_spec('" name "'))\"") \
          .status != 0)                                                                                 \
  GTEST_SKIP() << "Python has no " name

namespace profiler_test {
namespace {

using testing::HasSubstr;

class Framework : public testing::Test {
 protected:
  void SetUp() override { ALIGNED_NEED_GPU(); }

  static Profiled run_undisturbed(const std::string& job, const std::string& options = "",
                                  const char* script = TESTS_DIR "/profiler/programs/frameworks.py") {
    const std::string command = "python3 " + test_support::shell_word(script) + " " + job;
    auto alone = std::async(std::launch::async, test_support::run, command);
    Profiled run = profile(options + " " + command);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.out, HasSubstr("checksum"));
    EXPECT_EQ(run.out, alone.get().out);
    EXPECT_THAT(run.report.at("failures"), testing::IsEmpty());
    return run;
  }

  // The comments on the lines of python_lines.py that findings name as their call.
  static std::set<std::string> lines_named_in(const std::string& jobs, const std::string& only_cause = "") {
    const char* script = TESTS_DIR "/profiler/programs/python_lines.py";
    std::vector<std::string> lines(1);
    std::ifstream in(script);
    while (std::getline(in, lines.emplace_back())) {
    }
    std::set<std::string> comments;
    const Profiled run = run_undisturbed(jobs, "", script);
    for (const auto& kernel : run.report.at("kernels")) {
      for (const auto& finding : kernel.at("findings")) {
        if (!only_cause.empty() && finding.at("cause") != only_cause) continue;
        const auto& source = finding.at("call").at("source");
        const std::string& line = lines.at(source.is_null() ? 0 : source.at("line").get<std::size_t>());
        if (line.find("# ") != std::string::npos) comments.insert(line.substr(line.find("# ") + 2));
      }
    }
    return comments;
  }

  static int kernels_with(const Profiled& run, const std::string& cause) {
    int count = 0;
    for (const auto& kernel : run.report.at("kernels")) {
      count += std::ranges::any_of(kernel.at("findings"),
                                   [&](const auto& finding) { return finding.at("cause") == cause; });
    }
    return count;
  }
};

TEST_F(Framework, PyTorchsTransposesAreFoundAfterOtherShapes) {
  NEED_PYTHON_MODULE("torch");
  EXPECT_GE(kernels_with(run_undisturbed("layouts"), "strided"), 2);
}

TEST_F(Framework, LinesThatShareAKernelAreToldApart) {
  NEED_PYTHON_MODULE("torch");
  EXPECT_THAT(lines_named_in("tensors"), testing::IsSupersetOf({"transposed", "sliced", "copied", "picked"}));
}

TEST_F(Framework, ThreadsWithAndWithoutTheGilGetTheirLines) {
  EXPECT_THAT(lines_named_in("threads", "strided"), testing::ElementsAre("far"));
}

TEST_F(Framework, TrainingKeepsItsPinnedBatchesAndEveryKernelIsMeasured) {
  NEED_PYTHON_MODULE("torch");
  const Profiled run = run_undisturbed("train");
  for (const auto& kernel : run.report.at("kernels")) EXPECT_EQ(kernel.at("engine"), "addresses") << kernel;
}

TEST_F(Framework, TheCountersKeepPinnedBatchesToo) {
  NEED_PYTHON_MODULE("torch");
  const Profiled run = run_undisturbed("train", "--engine counters");
  for (const auto& kernel : run.report.at("kernels")) {
    const auto& efficiency = kernel.at("load").at("efficiency");
    EXPECT_TRUE(efficiency.is_null() || efficiency <= 100) << kernel;
  }
}

TEST_F(Framework, TheCountersGiveACompiledModelTheAddressesEfficiencyOrNone) {
  NEED_PYTHON_MODULE("torch");
  const Profiled exact = run_undisturbed("compiled");
  const Profiled counted = run_undisturbed("compiled", "--engine counters");
  int compared = 0;
  for (const auto& kernel : counted.report.at("kernels")) {
    const auto& efficiency = kernel.at("load").at("efficiency");
    for (const auto& twin : exact.report.at("kernels")) {
      // A kernel with warpgroups is not sampled at its first launch.
      if (twin.at("engine").is_null()) continue;
      if (efficiency.is_null() || twin.at("symbol") != kernel.at("symbol") || twin.at("launches") != 1)
        continue;
      EXPECT_NEAR(efficiency.get<double>(), twin.at("load").at("efficiency").get<double>(), 1)
          << kernel.at("label");
      ++compared;
    }
  }
  EXPECT_GT(compared, 0);
}

TEST_F(Framework, NcclsLookUpsAreNoFailures) {
  NEED_PYTHON_MODULE("torch");
  EXPECT_THAT(run_undisturbed("nccl").said(), testing::Not(HasSubstr("FAILED")));
}

TEST_F(Framework, TheProgramsOwnProfilerIsSaidToBeBlind) {
  NEED_PYTHON_MODULE("torch");
  EXPECT_THAT(run_undisturbed("profiler").said(), HasSubstr("sees no kernels"));
}

TEST_F(Framework, ATritonKernelGetsItsLineAndCauseAndEachSpecialisationARow) {
  NEED_PYTHON_MODULE("triton");
  const Profiled run = run_undisturbed("triton_stride");
  std::vector<std::pair<int, double>> specialisations;
  for (const auto& kernel : run.report.at("kernels")) {
    if (kernel.at("symbol") == "specialised")
      specialisations.emplace_back(kernel.at("launches").get<int>(),
                                   kernel.at("load").at("efficiency").get<double>());
  }
  EXPECT_THAT(specialisations, testing::UnorderedElementsAre(std::pair(2, 100.0), std::pair(1, 12.5)));
  const auto finding = run.kernel("every_eighth").at("findings").at(0);
  EXPECT_EQ(finding.at("cause"), "strided");
  EXPECT_THAT(finding.at("file").get<std::string>(), HasSubstr("frameworks.py"));
}

TEST_F(Framework, ANumbaKernelGetsItsNameAndAFixInWords) {
  NEED_PYTHON_MODULE("numba");
  // Each release of Numba refuses a NumPy that is newer than itself.
  if (const auto loaded = test_support::run("python3 -c 'import numba.cuda'"); loaded.status != 0)
    GTEST_SKIP() << "Numba cannot be loaded: "
                 << loaded.err.substr(loaded.err.rfind('\n', loaded.err.size() - 2) + 1);
  const Profiled run = run_undisturbed("numba_rows");
  const auto& kernel = run.report.at("kernels").at(0);
  EXPECT_THAT(kernel.at("name").get<std::string>(), testing::EndsWith("halve(Array<float, 2, C>)"));
  const auto& finding = kernel.at("findings").at(0);
  EXPECT_THAT(finding.at("file").get<std::string>(), HasSubstr("frameworks.py"));
  EXPECT_THAT(finding.at("fix").at("summary").get<std::string>(), HasSubstr("cuda.grid"));
  EXPECT_THAT(finding.at("fix").at("code"), testing::IsEmpty());
}

TEST_F(Framework, XlasDelayKernelHasNoShare) {
  NEED_PYTHON_MODULE("jax");
  const Profiled run = run_undisturbed("jax_steps");
  double shares = 0;
  for (const auto& kernel : run.report.at("kernels")) {
    if (kernel.at("name").get<std::string>().find("Delay") != std::string::npos) {
      EXPECT_TRUE(kernel.at("time_share").is_null());
    } else if (kernel.at("time_share").is_number()) {
      shares += kernel.at("time_share").get<double>();
    }
  }
  EXPECT_NEAR(shares, 1, 0.01);
}

TEST_F(Framework, CuPysColumnsAreStrided) {
  NEED_PYTHON_MODULE("cupy");
  EXPECT_GE(kernels_with(run_undisturbed("cupy_columns"), "strided"), 1);
}

}  // namespace
}  // namespace profiler_test
