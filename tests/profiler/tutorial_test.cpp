#include "profiler/tutorial.hpp"

namespace profiler_test {
namespace {

TEST(Tutorial, ItsFixesCompileAndDoWhatWasPromised) {
  EXPECT_EQ(follow_tutorial("--engine model --block 256").at(0).at("after").at("load").at("efficiency"),
            50.0);
}

}  // namespace
}  // namespace profiler_test
