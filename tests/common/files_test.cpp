#include "common/files.hpp"

#include <gtest/gtest.h>

#include "common/ownership.hpp"
#include "common/text_edits.hpp"

namespace common {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
 protected:
  Files() {
    std::string name = fs::temp_directory_path() / "aligned-files-XXXXXX";
    folder = fs::canonical(mkdtemp(name.data()));
  }
  ~Files() override { fs::remove_all(folder); }

  fs::path make(const std::string& name) const {
    fs::create_directories((folder / name).parent_path());
    write_bytes(folder / name, "old");
    return folder / name;
  }

  fs::path folder;
};

TEST_F(Files, NoneIsReplacedUnlessAllCanBe) {
  const fs::path first = make("a.cu");
  EXPECT_THROW(write_bytes({{first, "new"}, {folder / "missing/b.cu", "new"}}), std::system_error);
  EXPECT_EQ(read_bytes(first), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(Files, ALinkIsWrittenThroughAndPermissionsStay) {
  const fs::path file = make("a.cu");
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink("a.cu", folder / "link.cu");
  write_bytes(folder / "link.cu", "new");
  EXPECT_EQ(read_bytes(file), "new");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);
}

TEST_F(Files, OnlyTheUsersOwnAreEditable) {
  EXPECT_EQ(why_not_editable(make("src/a.cu"), folder), "");
  EXPECT_EQ(why_not_editable(make("ThirdParty/a.h"), folder), "ThirdParty/a.h belongs to another project");
  make("module/.git");
  EXPECT_EQ(why_not_editable(make("module/a.h"), folder), "module/a.h belongs to another project");
  make("out/CMakeCache.txt");
  EXPECT_EQ(why_not_editable(make("out/a.h"), folder), "out/a.h is made by the build");
  fs::create_hard_link(make("b.cu"), folder / "c.cu");
  EXPECT_EQ(why_not_editable(folder / "b.cu", folder), "b.cu is a hard link, which an edit would break");
}

TEST(Ownership, AProjectMayLieInAFolderOfALibrarysName) {
  EXPECT_FALSE(is_others_file("/vendor/app/include/a.h", "/vendor/app/src/a.cu"));
  EXPECT_TRUE(is_others_file("/vendor/app/vendor/a.h", "/vendor/app/src/a.cu"));
  EXPECT_TRUE(is_others_file("/app/glm/vec3.hpp", "/app/glm_test.cu"));
}

TEST(TextEdits, ThatInsertAtOnePlaceClashUnlessTheyAreWholeLines) {
  EXPECT_TRUE(clash({{"a.cu", 6, 0, " alignas(8)"}}, {{"a.cu", 6, 0, " alignas(16)"}}));
  EXPECT_FALSE(clash({{"a.cu", 0, 0, "#include <a>\n"}}, {{"a.cu", 0, 0, "#include <b>\n"}}));
}

}  // namespace
}  // namespace common
