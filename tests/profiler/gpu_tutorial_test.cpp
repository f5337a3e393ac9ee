#include "profiler/tutorial.hpp"
#include "support/need_gpu.hpp"

namespace profiler_test {
namespace {

TEST(GpuTutorial, ADiffConfirmsTheSuggestedFixes) {
  ALIGNED_NEED_GPU();
  const auto advance = follow_tutorial("").at(0);
  EXPECT_EQ(advance.at("after").at("engine"), "addresses");
  EXPECT_EQ(advance.at("after").at("load").at("efficiency"), 50.0);
}

}  // namespace
}  // namespace profiler_test
