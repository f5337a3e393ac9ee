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

}  // namespace
}  // namespace common
