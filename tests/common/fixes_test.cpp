#include "common/fixes.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

namespace common {
namespace {

using nlohmann::json;

TEST(Fixes, KeepTheirMembersThroughJson) {
  const json sent = json::parse(R"({"kind": "align", "type": "Particle", "size": 32, "alignment": 16,
      "moves_whole": true, "definition": {"file": "a.h", "line": 2}, "accesses": [{"file": "a.cu", "line": 9}]})");
  const auto fix = sent.get<MechanicalFix>();
  EXPECT_EQ(std::get<Align>(fix).definition, (SourceLine{"a.h", 2}));
  EXPECT_EQ(json(fix), sent);
  EXPECT_EQ(json(MechanicalFix(PadRows{{{.variable = "tile"}, 4, 1}})).at("count"), 1);
}

TEST(Fixes, OfAnotherKindOrWithAWrongMemberAreRefused) {
  for (const char* text : {R"({"kind": "compact"})", R"({"kind": "align", "size": "big"})", "3"})
    EXPECT_THROW(json::parse(text).get<MechanicalFix>(), std::invalid_argument) << text;
}

TEST(Fixes, AreTheSameEditByTheirDefinitionOrElseByALineInCommon) {
  const SourceLine first{"a.cu", 5}, second{"a.cu", 9}, definition{"a.h", 2};
  const auto of_particle = [&](std::vector<SourceLine> lines) {
    return OnStruct{{{std::move(lines)}, 32}, "Particle", definition, 16};
  };
  EXPECT_TRUE(is_same_edit(Align{{of_particle({first})}}, Align{{of_particle({second})}}));
  EXPECT_FALSE(is_same_edit(Align{{of_particle({first})}}, ReorderFields{{of_particle({first})}}));
  EXPECT_FALSE(is_same_edit(WarpAccess{of_particle({first})}, WarpAccess{of_particle({second})}));
  EXPECT_TRUE(is_same_edit(WarpAccess{of_particle({first, second})}, WarpAccess{of_particle({second})}));
  EXPECT_FALSE(is_same_edit(PadRows{{{{}, "left", first}}}, PadRows{{{{}, "right", first}}}));

  Fix fix = Align{{of_particle({first})}};
  absorb(fix, Align{{of_particle({second}), true}});
  absorb(fix, Align{{of_particle({first})}});
  EXPECT_TRUE(std::get<Align>(fix).moves_whole);
  EXPECT_EQ(accesses_of(fix), std::vector{second});
}

}  // namespace
}  // namespace common
