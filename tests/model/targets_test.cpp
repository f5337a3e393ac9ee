#include <gmock/gmock.h>

#include <sstream>

#include "binary/device_code.hpp"
#include "model/support.hpp"
#include "recording/input_error.hpp"
#include "support/run_program.hpp"
#include "targets/driver_versions.hpp"
#include "targets/missing_code.hpp"
#include "targets/targets_report.hpp"

namespace coalesce::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TargetsReport report_on(const std::string& input, const std::vector<Gpu>& gpus) {
  TargetsReport report = report_targets(input, DeviceCode(built_input(input)).images(), gpus, PTXAS);
  std::istringstream lines(report.text);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80U) << line;
  return report;
}

TEST(Compatibility, FollowsTheRulesForMinorVersionsAndSuffixes) {
  struct Rule {
    const char* code;
    unsigned gpu;
    bool machine_code_runs, ptx_compiles;
  };
  for (const Rule& rule : std::vector<Rule>{{"sm_80", 86, true, true},
                                            {"sm_86", 80, false, false},
                                            {"sm_89", 90, false, true},
                                            {"sm_80", 87, false, true},
                                            {"sm_90a", 90, true, true},
                                            {"sm_90a", 100, false, false},
                                            {"sm_100a", 103, false, false},
                                            {"sm_100f", 103, true, true},
                                            {"sm_103f", 100, false, false},
                                            {"sm_100f", 120, false, false},
                                            {"sm_100", 120, false, true},
                                            {"sm_101", 110, true, true}}) {
    const Architecture code = common::parse_architecture(rule.code).value();
    EXPECT_EQ(machine_code_runs_on(code, rule.gpu), rule.machine_code_runs)
        << rule.code << " on " << rule.gpu;
    EXPECT_EQ(ptx_compiles_for(code, rule.gpu), rule.ptx_compiles) << rule.code << " on " << rule.gpu;
  }
}

TEST(Compatibility, KnowsEachDriversPtx) {
  EXPECT_EQ(newest_ptx_of_driver(11080), (PtxVersion{7, 8}));
  EXPECT_EQ(newest_ptx_of_driver(12060), (PtxVersion{8, 5}));
  EXPECT_EQ(newest_ptx_of_driver(12080), (PtxVersion{8, 7}));
  EXPECT_EQ(newest_ptx_of_driver(13000), (PtxVersion{9, 0}));
}

TEST(Compatibility, NamesTheOldestDriverThatReadsPtx) {
  EXPECT_EQ(oldest_driver_for({8, 2}), "R535 (CUDA 12.2)");
  EXPECT_EQ(oldest_driver_for({8, 5}), "R555 (CUDA 12.5)");
  EXPECT_EQ(oldest_driver_for({9, 0}), "R580 (CUDA 13.0)");
  EXPECT_EQ(oldest_driver_for({10, 1}), "that of CUDA 14.1");
  EXPECT_THAT(report_on("sm_80.o", {{90}}).text,
              ::testing::ContainsRegex("driver PTX [0-9.]+ needs .*CUDA 1"));
}

TEST(GpuOption, TakesTheUsualSpellings) {
  for (const char* text : {"sm_90", "sm90", "90", "9.0", "compute_90", "sm_90a"})
    EXPECT_EQ(parse_gpu(text), 90U);
  for (const char* text : {"sm_", "H100", "9", "sm_90x", "-90"})
    EXPECT_THROW(parse_gpu(text), InputError) << text;
  EXPECT_EQ(parse_gpu(""), std::nullopt);  // the option was not given
}

TEST(Targets, ListsTheCodeAndGivesEachVerdict) {
  const TargetsReport native = report_on("sm_80.o", {{86}});
  EXPECT_THAT(native.text,
              ::testing::ContainsRegex("machine code +sm_80 +1 module\n  PTX [0-9.]+ +compute_80"));
  EXPECT_THAT(native.text, HasSubstr("ptxas accepts the PTX of 1 module.\n\nsm_86: runs natively\n"));
  EXPECT_TRUE(native.can_run);

  const TargetsReport jit = report_on("sm_80.o", {{90}});
  EXPECT_THAT(jit.text, HasSubstr("sm_90: needs JIT"));
  EXPECT_TRUE(jit.can_run);

  const TargetsReport older = report_on("sm_80.o", {{90}, {75}});
  EXPECT_THAT(older.text, HasSubstr("sm_75: cannot run\n"));
  EXPECT_THAT(older.text,
              HasSubstr("-gencode arch=compute_75,code=sm_75\n  CMake  CMAKE_CUDA_ARCHITECTURES=75"));
  EXPECT_FALSE(older.can_run);
}

TEST(Targets, IgnoresTheEmptyCubinThatNvccLinksIn) {
  EXPECT_THAT(report_on("patterns", {{120}}).text, HasSubstr("sm_120: needs JIT"));
}

TEST(Targets, KnowsThatTheDriverRelinksRelocatableCode) {
  EXPECT_THAT(report_on("rdc.so", {{80}}).text, HasSubstr("runs natively"));
  EXPECT_THAT(report_on("rdc.so", {{90}}).text, HasSubstr("needs JIT"));
  EXPECT_FALSE(report_on("rdc.so", {{75}}).can_run);
}

TEST(Targets, NamesThePartThatCannotRun) {
  const TargetsReport report = report_on("tiny.a", {{80}, {90}});
  EXPECT_THAT(report.text, HasSubstr("sm_90: cannot run all of it\n  where  1 of 2 modules"));
  EXPECT_FALSE(report.can_run);
}

TEST(Targets, NamesTheKernelsThatCannotRun) {
  EXPECT_THAT(report_on("pairs.o", {{75}}).text, HasSubstr("cannot run\n  lacks  set_bytes, set_pairs\n"));
  EXPECT_THAT(report_on("compute_80.fatbin", {{75}}).text, HasSubstr("  lacks  fill\n"));
}

TEST(Targets, FailsALibraryForManyGpusWhenOneFileLostItsPtx) {
  const TargetsReport report = report_on("lost_ptx.a", {{100}});
  EXPECT_THAT(report.text, HasSubstr("sm_100: cannot run all of it\n  where  1 of 2 modules"));
  EXPECT_FALSE(report.can_run);
}

TEST(Targets, PassesALibraryWithVersionsForEachGpuButSaysWhatItLacks) {
  const TargetsReport report = report_on("versions.a", {{100}});
  EXPECT_THAT(report.text, HasSubstr("sm_100: runs natively, if it chooses its kernels by GPU\n"));
  EXPECT_THAT(report.text, HasSubstr("  lacks  fill\n"));
  EXPECT_TRUE(report.can_run);
}

TEST(Targets, GivesNoVerdictOnCodeWithoutFunctions) {
  EXPECT_THROW(report_on("no_kernels.cubin", {{50}}), InputError);
}

TEST(Targets, ChecksExactTargetsWithAPtxasThatKnowsOnlyTheirRealNames) {
  // This is how ptxas 12.6 and 12.8 answer.
  const test_support::Scratch scratch;
  test_support::write_file(scratch / "ptxas",
                           "case $2 in -arch=compute_90a)\n"
                           "  echo \"ptxas fatal   : Unsupported gpu architecture 'compute_90a'\"; exit 255\n"
                           "esac\nexec " +
                               test_support::shell_word(PTXAS) + " \"$@\"\n");
  std::filesystem::permissions(scratch / "ptxas", std::filesystem::perms::owner_all);
  const DeviceCode code(built_input("compute_90a.fatbin"));
  EXPECT_THAT(report_targets("", code.images(), {{90}}, scratch / "ptxas").text,
              HasSubstr("ptxas accepts the PTX of 1 module.\n\nsm_90: needs JIT"));
}

TEST(Targets, RefusesPtxNewerThanTheDriver) {
  const TargetsReport report = report_on("sm_80.o", {{90, 12000, "NVIDIA H100"}});
  EXPECT_THAT(report.text, HasSubstr("sm_90 (NVIDIA H100, driver for CUDA 12.0): cannot run"));
  EXPECT_THAT(report.text, HasSubstr("PTX 8.0;"));
  EXPECT_TRUE(report_on("sm_80.o", {{80, 12000}}).can_run);
}

TEST(Targets, HasPtxasCheckThePtxAgainstItsOwnTarget) {
  for (const auto& gpus : {std::vector<Gpu>{{90}}, std::vector<Gpu>{}}) {
    const TargetsReport report = report_on("invalid.fatbin", gpus);
    EXPECT_THAT(report.text, HasSubstr("'redux' requires .target sm_80"));
    EXPECT_FALSE(report.can_run);
  }
  EXPECT_THAT(report_targets("", DeviceCode(built_input("invalid.fatbin")).images(), {}, std::nullopt).text,
              HasSubstr("The PTX was not checked"));
}

TEST(Targets, AsksForANewerVersionWhereThatIsWhatPtxasRefuses) {
  const std::string ptx = ".version 7.0\n.target sm_86\n.address_size 64\n.visible .entry k() { ret; }\n";
  const TargetsReport report = report_targets("", find_device_code(ptx), {{86}}, PTXAS);
  EXPECT_FALSE(report.can_run);
  EXPECT_THAT(report.text,
              AllOf(HasSubstr(".version at the"), Not(HasSubstr("its target,")), Not(HasSubstr("-gencode"))));
}

TEST(Targets, ExplainsLtoAndAsksForAGpu) {
  EXPECT_THAT(report_on("lto.o", {{80}}).text, HasSubstr("LTO IR, which becomes machine code"));
  EXPECT_THAT(report_on("lto.o", {}).text, HasSubstr("--gpu sm_90"));
}

TEST(MissingCode, SaysWhatTheFileHasAndWhatTheGpuNeeds) {
  const MissingCode words = explain_missing_code(built_input("sm_90a.fatbin"), 100);
  EXPECT_EQ(words.cause,
            "sm_90a.fatbin has machine code for sm_90a and no PTX; an sm_100 GPU can run none of it");
  EXPECT_EQ(words.fix,
            "build with -gencode arch=compute_100,code=sm_100 (in CMake, CMAKE_CUDA_ARCHITECTURES=100)");
  EXPECT_THAT(explain_missing_code(built_input("sm_80.o"), 80).cause, HasSubstr("comes from a library"));
  EXPECT_EQ(explain_missing_code(built_input("absent"), 100).fix, words.fix);
}

}  // namespace
}  // namespace coalesce::testing
