// What a wrong clock, a stop, a removed file and a full disk do to the shipped recorder.
#include <gmock/gmock.h>

#include "harness/wrong_clock.hpp"
#include "host/running_recorder.hpp"

namespace lab {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class RecordMishaps : public testing::Test {
 protected:
  struct Job {
    double start = 0;
    double end = 0;
  };

  void start() { recorder = std::make_unique<RunningRecorder>(fabric, clock.wrapper()); }

  // In it, the cable of that host counts 400 errors.
  Job spoil_job(size_t host) const {
    const double start = recorder->settle();
    fabric.set_counter("leaf0", host + 1, "PortRcvErrors", 400);
    return {start, recorder->settle()};
  }

  void set_clock(std::chrono::seconds error) const {
    clock.set_ahead_by(error);
    recorder->settle();
  }

  int status_of(Job job, size_t host, std::string_view file = "fabric.db") const {
    return run("pmactl explain --record {} -w host{} --since @{:.3f} --until @{:.3f}", fabric.file(file),
               host, job.start, job.end)
        .status;
  }

  // The job was recorded at its true time, with the fault of that host and of no other.
  void expect_known(Job job, size_t host, std::string_view file = "fabric.db") const {
    EXPECT_EQ(status_of(job, host, file), 4) << "host" << host << " in " << file;
    EXPECT_EQ(status_of(job, 17, file), 0) << "host" << host << " in " << file;
  }

  const SimulatedFabric fabric{fat_tree(2)};
  WrongClock clock;
  std::unique_ptr<RunningRecorder> recorder;
};

TEST_F(RecordMishaps, AClockThatIsWrongByAYearAndThenRightCostsOnlyThatTime) {
  start();
  const Job before = spoil_job(1);
  size_t host = 2;
  for (const auto error : {kYear, -kYear}) {
    set_clock(error);
    const Job during = spoil_job(host);
    set_clock(0s);
    expect_known(before, 1);
    EXPECT_EQ(status_of(during, host++), 4);
    EXPECT_EQ(status_of(during, 17), 3);
    expect_known(spoil_job(host), host);
    ++host;
  }
  EXPECT_EQ(occurrences(recorder->process.err(), "pmactl: the clock has gone from "), 4);
}

TEST_F(RecordMishaps, TheNextRecorderCorrectsWhatWasDatedAYearAhead) {
  start();
  const Job before = spoil_job(1);
  set_clock(kYear);
  recorder->process.stop(SIGKILL);
  clock.set_ahead_by(0s);
  start();
  EXPECT_THAT(recorder->process.err(), HasSubstr("dated anew"));
  expect_known(before, 1);
  expect_known(spoil_job(2), 2);
}

TEST_F(RecordMishaps, ANewRecordFollowsAClockThatWasFiveMinutesFast) {
  clock.set_ahead_by(5min);
  start();
  const Job before = spoil_job(1);
  set_clock(0s);
  expect_known(before, 1);
  expect_known(spoil_job(2), 2);
}

TEST_F(RecordMishaps, NoJobPassesInTheFiveMinutesThatTheClockRepeats) {
  for (const auto minutes : {-65min, -55min, -45min, -35min, -25min, -15min, -5min, 5min}) {
    clock.set_ahead_by(minutes);
    fabric.must(clock.wrapper() + " pmactl sweep --record fabric.db");
  }
  start();
  ASSERT_EQ(status_of({epoch_seconds(), epoch_seconds() + 60}, 1), 0)
      << "by the fast clock, that time is past";
  set_clock(0s);
  const Job job = spoil_job(1);
  EXPECT_EQ(status_of(job, 1), 3);
  EXPECT_EQ(status_of({job.start - 1800, job.end - 1200}, 1), 0);
  EXPECT_THAT(recorder->process.err(), HasSubstr("no time counts as recorded until it has caught up"));
}

TEST_F(RecordMishaps, AStopLeavesOneWholeFileThatCanBePutBack) {
  start();
  const Job first = spoil_job(1);
  EXPECT_EQ(recorder->process.stop(SIGTERM), 128 + SIGTERM);
  EXPECT_EQ(fs::file_size(fabric.file("fabric.db-wal")), 0);
  fs::copy_file(fabric.file("fabric.db"), fabric.file("backup.db"));
  expect_known(first, 1, "backup.db");

  start();
  const Job second = spoil_job(2);
  EXPECT_EQ(recorder->process.stop(SIGINT), 128 + SIGINT);
  fs::copy_file(fabric.file("backup.db"), fabric.file("fabric.db"), fs::copy_options::overwrite_existing);
  EXPECT_EQ(status_of(second, 2), 3) << "nothing of the later log was applied";
  start();
  expect_known(first, 1);
  expect_known(spoil_job(3), 3);
}

TEST_F(RecordMishaps, AFileThatIsMovedOrRemovedIsBegunAnewAndOneThatIsPutBackGoesOn) {
  start();
  const Job first = spoil_job(1);
  fs::rename(fabric.file("fabric.db"), fabric.file("old.db"));
  const Job second = spoil_job(2);
  expect_known(first, 1, "old.db");
  expect_known(second, 2);

  fs::remove(fabric.file("fabric.db"));
  const Job third = spoil_job(3);
  expect_known(second, 2);
  expect_known(third, 3);
  EXPECT_EQ(occurrences(recorder->process.err(), "fabric.db was removed or moved, so a new record begins"),
            2);

  fs::rename(fabric.file("old.db"), fabric.file("fabric.db"));
  expect_known(spoil_job(4), 4);
  expect_known(first, 1);
  EXPECT_THAT(recorder->process.err(), HasSubstr("fabric.db was replaced"));
}

TEST_F(RecordMishaps, TheUnitsSweepOutlastsAFullDiskAndWritesWhatWaited) {
  Process sweep(fabric.attach("pmactl sweep -i 0.05 --prometheus --output fabric.prom --record fabric.db"));
  const auto comes_to_say = [&](std::string_view text) {
    return eventually([&] { return occurrences(sweep.err(), text) > 0; });
  };
  const auto limit_files = [&](std::string_view bytes) {
    must("prlimit --pid {} --fsize={}:", sweep.pid(), bytes);
  };
  const std::string metrics = fabric.file("fabric.prom");
  ASSERT_TRUE(eventually([&] { return fs::exists(metrics); }));
  const double start = epoch_seconds();

  limit_files("2000");
  ASSERT_TRUE(comes_to_say("not recording: "));
  ASSERT_TRUE(comes_to_say("cannot write fabric.prom: File too large; the sweep goes on"));
  fabric.set_counter("leaf0", 2, "PortRcvErrors", 400);
  EXPECT_EQ(status_of({start, epoch_seconds()}, 1), 3);
  EXPECT_THAT(read_text(metrics), ContainsRegex("\npmad_fabric_sweep_timestamp_seconds\\{.*\n$"))
      << "the last whole one";

  limit_files("unlimited");
  ASSERT_TRUE(comes_to_say("recording again"));
  ASSERT_TRUE(comes_to_say("the output is written again"));
  ASSERT_TRUE(eventually([&] { return occurrences(read_text(metrics), "\npmad_fabric_cable_fault{") > 0; }));
  const Job job{start, epoch_seconds()};
  EXPECT_EQ(status_of(job, 1), 4);
  EXPECT_TRUE(eventually([&] { return status_of(job, 17) == 0; })) << "once a round has covered its end";
  EXPECT_EQ(occurrences(sweep.err(), "cannot write fabric.prom"), 1);
}

}  // namespace
}  // namespace lab
