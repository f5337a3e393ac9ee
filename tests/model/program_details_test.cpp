#include "session/program_details.hpp"

#include <gmock/gmock.h>

#include "model/support.hpp"

namespace coalesce::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(ParameterTypes, AreReadFromObjectsAndArchives) {
  for (const char* input : {"pairs.o", "pairs_compressed.o", "pairs.a"}) {
    SCOPED_TRACE(input);
    Recording recording;
    ProgramDetails details(recording);
    Kernel pairs{.symbol = "_Z9set_pairsP4Pair"}, bytes{.symbol = "_Z9set_bytesPci"};
    details.add_parameter_types(pairs, built_input(input));
    details.add_parameter_types(bytes, built_input(input));
    EXPECT_EQ(bytes.parameters.size(), 2U);
    ASSERT_EQ(pairs.parameters.size(), 1U);
    const Type& pair = recording.types.at(recording.types.at(pairs.parameters[0]).element.value());
    EXPECT_EQ(std::tuple(pair.name, pair.size, pair.alignment, pair.fields.at(1).name),
              std::tuple("Pair", 16, 8, "second"));
    EXPECT_THAT(pair.definition.value().file, EndsWith("pairs.cu"));
    EXPECT_EQ(pair.definition.value().line, 1U);
  }
}

// After a launch from `file` on an sm_80 GPU.
std::string notes_on(const std::filesystem::path& file) {
  Recording recording{.devices = {{.architecture = 80}}};
  Kernel kernel{.symbol = "fill", .counters = {{}}};
  ProgramDetails(recording).add_model_profiles(kernel, {{file, 0}});
  std::string notes;
  for (const Note& note : recording.notes) notes += note.text;
  return notes;
}

TEST(DefaultRun, SaysThatThereIsNoPtxOnlyWhenThatIsSo) {
  EXPECT_THAT(notes_on(built_input("sm_80_only.o")), HasSubstr("sm_80_only.o has no PTX"));
  for (const auto& file : {built_input("sm_80.o"), built_input("family.fatbin"), built_input("absent"),
                           source_input("tiny.cu"), std::filesystem::path("/proc/self/exe")}) {
    EXPECT_THAT(notes_on(file), IsEmpty()) << file;
  }
}

}  // namespace
}  // namespace coalesce::testing
