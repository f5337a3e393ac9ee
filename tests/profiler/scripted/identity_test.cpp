// Which launches count as one kernel's, and as like each other.

#include "binary/callees.hpp"
#include "collect/policy/loaded_code.hpp"
#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

coalesce::Cubin cubin_with(std::vector<coalesce::ElfSection> sections) {
  static const std::string header = std::string("\177ELF\2") + std::string(59, '\0');
  coalesce::Cubin cubin(header);
  cubin.sections = std::move(sections);
  return cubin;
}

TEST(ScriptedIdentity, NamesakesAreApartAndAReloadedKernelIsItself) {
  AddressProgram program;
  unsigned* data = program.gpu.allocate();
  for (const coalesce::MachineWord code : {nothing, volatile_store, nothing})
    program.gpu.launch(program.kernel({.name = "step", .extra_instruction = code}), data);
  ASSERT_EQ(program.recording().kernels.size(), 2);
  EXPECT_EQ(program.recorded(0).launches, 2);
  EXPECT_EQ(program.recorded(1).profiles.size(), 1);
  EXPECT_NE(program.recorded(0).code, program.recorded(1).code);
}

TEST(ScriptedIdentity, AModuleFindsItsOwnCodeAlsoWhenItsHandleIsUsedAgain) {
  coalesce::LoadedCode loaded;
  const int first = 0, second = 0;
  loaded.add(&first, cubin_with({{".text.step", "one"}}));
  loaded.add(&second, cubin_with({{".text.step", "another"}}));
  EXPECT_NE(loaded.digest_of("step", &first), loaded.digest_of("step", &second));
  loaded.add(&first, cubin_with({{".text.step", "another"}}));
  EXPECT_EQ(loaded.digest_of("step", &first), loaded.digest_of("step", &second));
  EXPECT_EQ(loaded.digest_of("absent", &first), 0);
}

TEST(ScriptedIdentity, LaunchesWithOtherArgumentsGetAGroupAndASampleOfTheirOwn) {
  AddressProgram program;
  Kernel& kernel = program.kernel({"k"});
  const std::array buffers{program.gpu.allocate(), program.gpu.allocate()};
  for (int i = 0; i < 5; ++i) program.gpu.launch(kernel, buffers.at(i % 2));
  const coalesce::Kernel& recorded = program.recorded();
  ASSERT_EQ(recorded.groups.size(), 2);
  for (const std::uint32_t i : {0, 1}) {
    const coalesce::LaunchGroup& group = recorded.groups[i];
    EXPECT_EQ(std::tuple(group.launches, group.family, group.first_ordinal, group.last_ordinal),
              std::tuple(3 - i, 0, i, 4 - i));
    EXPECT_EQ(recorded.profiles.at(i).launch.group, i);
  }
}

TEST(Callees, TheirInstructionsAreFoundWhereverTheyWereLoaded) {
  const std::string code(0x100, ' ');
  const auto callees = coalesce::callees_in(cubin_with(
      {{".text.unused", code}, {".text.k", code}, {".nv.constant0.k", ""}, {".text.helper", code}}));
  ASSERT_EQ(callees.size(), 2);
  const std::map<std::string, coalesce::LoadedFunction> loaded{{"k", {0x9000, 0x100}},
                                                               {"helper", {0x2000, 0x100}}};
  coalesce::AccessProfile profile;
  profile.global() = {{.offset = std::uint64_t{0x2030} - 0x9000}, {.offset = 0x40}};
  coalesce::place_callees(profile, "k", callees, [&](const std::string& symbol) {
    return loaded.contains(symbol) ? std::optional(loaded.at(symbol)) : std::nullopt;
  });
  EXPECT_EQ(profile.global()[0].offset, 0x40);
  EXPECT_EQ(profile.global()[1].offset, callees[1].offset + 0x30);
}

}  // namespace
}  // namespace scripted
