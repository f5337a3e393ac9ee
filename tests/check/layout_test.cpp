#include "workspace.hpp"

namespace check_test {
namespace {

TEST(CheckLayout, ATemplateIsFoundWithOrWithoutItsNamespaceAndArguments) {
  const Workspace workspace;
  Workspace::write("a.cpp", "namespace n { template <class T> struct Box { T held; }; Box<short> box; }\n");
  for (const char* name : {"Box", "n::Box", "Box<short>", "n::Box<short>"})
    EXPECT_THAT(workspace.check({"--layout", name, "a.cpp"}).out, testing::HasSubstr("size 2, alignment 2"))
        << name;
  EXPECT_EQ(workspace.check({"--layout", "ox", "a.cpp"}).status, 2);
}

}  // namespace
}  // namespace check_test
