#include "watch/history_file.hpp"

#include "harness/process.hpp"
#include "unit/health/watched_port.hpp"

namespace pmad {
namespace {

class SavedHistory : public testing::Test {
 protected:
  SavedHistory() {
    file.load(daemon_log());
    save();
  }

  // The file must then read as a whole new one would. A second name shows whether it was written in place.
  bool goes_in_place() {
    const fs::path second_name = folder.path() / "second";
    fs::remove(second_name);
    fs::create_hard_link(path, second_name);
    save();
    EXPECT_EQ(lab::read_text(path), format_history("boot", {{}, port.history}));
    return fs::equivalent(path, second_name);
  }

  void save() {
    file.stage({{}, port.history});
    file.save();
  }

  lab::TempDir folder;
  const fs::path path = folder.path() / "port.history";
  HistoryFile file{path, "boot"};
  WatchedPort port;
};

TEST_F(SavedHistory, SaysUntilWhenThePortWasWatchedWithoutBeingReplaced) {
  port.sample();
  EXPECT_TRUE(goes_in_place());
  const auto found = parse_history("boot", lab::read_text(path)).value_or(LabelledHistory{});
  EXPECT_EQ(found.history.observed_at, port.now.time);
  EXPECT_EQ(found.history.next_due, port.now.time + 5s);
}

TEST_F(SavedHistory, IsReplacedForWhateverElseIsNew) {
  port.count("PortRcvErrors", 1);
  EXPECT_FALSE(goes_in_place());
  port.seen.carrier_losses = 0;  // which is no event
  port.sample();
  EXPECT_FALSE(goes_in_place());
  port.sample();
  EXPECT_TRUE(goes_in_place());
}

TEST_F(SavedHistory, IsReplacedWhenItsTimesNeedMoreRoom) {
  port.now.wall += 1h;
  port.sample();
  EXPECT_FALSE(goes_in_place());

  // Nanoseconds gain a digit at 10,000 s.
  port.idle(6385s);
  EXPECT_TRUE(goes_in_place());
  port.idle(10s);
  EXPECT_FALSE(goes_in_place());
}

TEST_F(SavedHistory, IsWrittenWholeAfterItWasCutOrRemoved) {
  fs::resize_file(path, 200);
  EXPECT_FALSE(goes_in_place());
  fs::remove(path);
  save();
  EXPECT_EQ(lab::read_text(path), format_history("boot", {{}, port.history}));
}

TEST_F(SavedHistory, KeepsAnEventWhoseWriteHasFailed) {
  const fs::path draft = path.string() + ".new";
  fs::create_directory(draft);
  port.count("PortRcvErrors", 1);
  save();
  fs::remove(draft);
  port.sample();
  EXPECT_FALSE(goes_in_place());
}

}  // namespace
}  // namespace pmad
