#include "os/files.hpp"

#include <gmock/gmock.h>

#include "harness/process.hpp"

namespace pmad {
namespace {

class OverwrittenFile : public testing::Test {
 protected:
  // A second name for the file shows whether it was written in place.
  bool goes_in_place(const std::string& before, const std::string& after) const {
    const fs::path file = folder.path() / "state";
    const fs::path second_name = folder.path() / "second";
    lab::write_text(file, before);
    fs::remove(second_name);
    fs::create_hard_link(file, second_name);
    overwrite_file(file, after);
    EXPECT_EQ(lab::read_text(file), after);
    return lab::read_text(second_name) == after;
  }

  lab::TempDir folder;
};

TEST_F(OverwrittenFile, IsWrittenInPlaceOnlyIfOneStepDoesIt) {
  EXPECT_TRUE(goes_in_place("total 1", "total 2"));
  EXPECT_TRUE(goes_in_place("total 9", std::string(4096, 'x')));
  EXPECT_FALSE(goes_in_place("total 9", std::string(4097, 'x')));
  EXPECT_FALSE(goes_in_place("total 10", "total 0"));
}

TEST_F(OverwrittenFile, IsMadeIfMissingAndFollowsNoLink) {
  overwrite_file(folder.path() / "other", "theirs");
  fs::create_symlink("other", folder.path() / "state");
  overwrite_file(folder.path() / "state", "total 1");
  EXPECT_EQ(lab::read_text(folder.path() / "state"), "total 1");
  EXPECT_EQ(lab::read_text(folder.path() / "other"), "theirs");
}

}  // namespace
}  // namespace pmad
