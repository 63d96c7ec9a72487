// A recorder whose wall clock is wrong.
#include <gmock/gmock.h>

#include "model/watched_time.hpp"
#include "os/files.hpp"
#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Millis kYear = 24h * 365;

class WrongClock : public testing::Test, public RecordedTree {
 protected:
  WrongClock() {
    start_recording();
    run_for(2h);
  }

  // Ten minutes in which gpu3's cable counts errors. Returns their start.
  Millis spoil_job() {
    const Millis start = elapsed();
    run_for(5min);
    counter("leaf2", 1, kRcvErrors) += 400;
    run_for(5min);
    return start;
  }

  Severity status_of(Millis start, const std::string& host) const {
    return explained(hosts({host}), start, start + 10min).status();
  }
  void expect_known(Millis start) const {
    EXPECT_EQ(status_of(start, "gpu3"), Severity::fault);
    EXPECT_LT(status_of(start, "gpu1"), Severity::unknown);
  }
};

// Every row, apart from the time that was watched.
std::string rows_of(const RecordedTree& tree) {
  const Database database = open_record_to_read(tree.file);
  std::string text;
  auto table = database.prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'watched'");
  while (table.next()) {
    const int64_t columns =
        database.integer_of(fmt::format("SELECT count(*) FROM pragma_table_info('{}')", table.text(0)));
    for (auto row = database.prepare("SELECT * FROM " + table.text(0)); row.next(); text += '\n') {
      text += table.text(0);
      for (int column = 0; column < columns; ++column) text += '|' + row.text(column);
    }
  }
  return text;
}

TEST(ClockSetRight, LeavesTheRowsThatARightClockWouldHave) {
  const auto rows_after = [](Millis error) {
    RecordedTree tree;
    tree.start_recording();
    tree.run_for(30min);
    tree.clock_error = error;
    tree.run_for(1min);
    tree.unplug("leaf1", 1);
    tree.route("leaf1", "gpu3 mlx5_0", 4);
    tree.counter("leaf1", 2, kXmitData) = 0;
    ask_to_forget(tree.file, {tree.ref("leaf1", 4)});
    for (int round = 0; round < 12; ++round) {
      tree.counter("leaf1", 3, kRcvErrors) += 400;
      tree.run_for(1min);
    }
    tree.clock_error = {};
    tree.counter("leaf1", 3, kRcvErrors) += 7;
    tree.run_for(3min);
    return rows_of(tree);
  };
  const std::string right = rows_after({});
  ASSERT_THAT(right, AllOf(HasSubstr("\ncounts|"), HasSubstr("\nrestarts|"), HasSubstr("\nreroutes|")));
  for (const Millis error : {kYear, Millis(8h), Millis(5min)})
    EXPECT_EQ(rows_after(error), right) << error.count();
}

TEST_F(WrongClock, ASweepThatHasRunForAWhileFollowsALeapOnlyOnceItLasts) {
  spoil_job();
  clock_error = kYear;
  EXPECT_THAT(run_for(1min), ElementsAre("leaf2 port 1: PortRcvErrors +400")) << "its alert stays";
  const Millis during = spoil_job();
  clock_error = {};
  run_for(1min);
  expect_known(during);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("the rounds follow it only if it stays so for an hour")));

  clock_error = 8h;
  const Millis early = spoil_job();
  EXPECT_EQ(status_of(early + 8h, "gpu3"), Severity::unknown);
  run_for(52min);
  EXPECT_EQ(status_of(early + 8h, "gpu3"), Severity::fault);
  EXPECT_EQ(status_of(early + 1min, "gpu1"), Severity::unknown) << "no round had that time";
  expect_known(spoil_job() + 8h);
}

TEST_F(WrongClock, AYearAheadLosesNothingAndItsAlertEnds) {
  for (const bool is_restarted : {false, true}) {
    restart();
    const Millis before = spoil_job();
    clock_error = kYear;
    const Millis during = spoil_job();
    if (is_restarted) restart();
    clock_error = {};
    run_for(2min);
    const Millis after = spoil_job();
    expect_known(before);
    EXPECT_EQ(status_of(during, "gpu3"), Severity::fault);
    EXPECT_EQ(status_of(during, "gpu1"), Severity::unknown);
    expect_known(after);
    carry_a_terabyte();
    EXPECT_THAT(run_for(is_restarted ? 3h : 70min), IsEmpty()) << "a fault that comes back takes longer";
  }
  EXPECT_EQ(query("SELECT sum(count) FROM counts"), 6 * 400);
  EXPECT_EQ(
      warnings.at(1),
      "the clock has gone from 2027-03-01T02:20:00+00:00 to 2026-03-01T02:20:00+00:00; the rounds that had "
      "the other time are dated anew");
}

TEST_F(WrongClock, ErrorsOfAStopThatBeganWithAWrongClockSpanTheStop) {
  restart();
  clock_error = 8h;
  run_for(3min);
  restart();
  const Millis stop = elapsed();
  counter("leaf2", 1, kRcvErrors) += 400;
  time += 90min;
  clock_error = {};
  run_for(1min);
  EXPECT_EQ(status_of(stop + 10min, "gpu3"), Severity::fault);
}

TEST_F(WrongClock, ALeapThatLastsForDaysIsCorrectedToo) {
  interval = 1h;
  restart();
  run_for(2h);
  clock_error = 8h;
  run_for(24h * 3);
  clock_error = {};
  run_for(2h);
  EXPECT_LT(status_of(elapsed() - 30min, "gpu1"), Severity::unknown);
}

TEST_F(WrongClock, ABootInThePastLeavesTheHistoryAlone) {
  const Millis before = spoil_job();
  restart();
  time += 20min;
  clock_error = 1h - time.time_since_epoch();
  const Millis during = spoil_job();
  expect_known(before);
  EXPECT_THAT(warnings,
              ElementsAre(AllOf(HasSubstr("to 1970-01-01"), HasSubstr("away to begin a new record"))));
  carry_a_terabyte();
  EXPECT_THAT(run_for(3h), IsEmpty()) << "its hour passes";
  clock_error = {};
  run_for(1min);
  expect_known(before);
  EXPECT_GE(status_of(during, "gpu3"), Severity::unknown);
  expect_known(spoil_job());
}

TEST_F(WrongClock, NoJobPassesInTimeThatTheClockRepeats) {
  for (const Millis step : {Millis(5min), Millis(90min)}) {
    run_for(1h);
    clock_error -= step;
    for (const Millis end = elapsed() + (2 * step); elapsed() < end;) {
      const Millis start = spoil_job() + clock_error;
      EXPECT_GE(status_of(start, "gpu3"), Severity::unknown);
    }
    run_for(2min);
    expect_known(spoil_job() + clock_error);
  }
}

TEST_F(WrongClock, ARecordThatIsMovedAwayLetsTheRoundsFollowTheClock) {
  clock_error = -kYear;
  run_for(2min);
  fs::remove(file);
  run_for(2min);
  expect_known(spoil_job() - kYear);
}

TEST_F(WrongClock, HistoryAgesByTheTimeThatWasWatched) {
  const Millis before = spoil_job();
  interval = 10min;
  start_recording({.age = 24h});
  clock_error = kYear;
  run_for(12h);
  EXPECT_EQ(status_of(before, "gpu3"), Severity::fault);
  run_for(14h);
  EXPECT_EQ(query("SELECT count(*) FROM counts"), 0);
}

TEST(WatchedTime, RoundsThatFollowNoOtherAgeToo) {
  constexpr WallTime kMidnight = TestFabric::kMidnight;
  std::vector<Period> hourly;
  for (WallTime time = kMidnight; time <= kMidnight + 48h; time += 1h) hourly.push_back({time, time});
  EXPECT_EQ(age_of(hourly), 48h);
  EXPECT_EQ(time_of_age(hourly, 30h), kMidnight + 18h);
}

TEST(ClockOfASweep, WithoutARecordEverythingFollowsIt) {
  TestFabric fabric;
  fabric.tree();
  fabric.run_for(2h);
  for (const Millis step : {-kYear, kYear, kYear, -kYear}) {
    fabric.clock_error += step;
    fabric.run_for(61min);
    fabric.counter("leaf1", 3, kRcvErrors) += 400;
    EXPECT_THAT(fabric.run_for(1min), ElementsAre("leaf1 port 3: PortRcvErrors +400"));
    const Report report = fabric.round();
    EXPECT_EQ(report.window.until, fabric.now().wall);
    EXPECT_THAT(fabric.run_for(62min), IsEmpty());
  }
}

}  // namespace
}  // namespace pmad
