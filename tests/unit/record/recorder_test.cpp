// The record as the sweep's memory, and as a file.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "harness/whole_numbers.hpp"
#include "os/files.hpp"
#include "subnet/route_reader.hpp"
#include "unit/fake_fabric.hpp"
#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Record : public testing::Test, public RecordedTree {
 protected:
  Record() { start_recording(); }
};

TEST_F(Record, AClearAndARestartLoseNothingAndCountNothingTwice) {
  counter("leaf1", 3, kRcvErrors) = 5;
  run_for(10min);
  counter("leaf1", 3, kRcvErrors) += 400;
  run_for(1min);
  restart();
  EXPECT_THAT(run_for(1min), ElementsAre("leaf1 port 3: PortRcvErrors +400"));
  restart();
  counter("leaf1", 3, kRcvErrors) = 7;
  counter("leaf1", 3, kXmitData) = 0;
  EXPECT_THAT(run_for(1min), ElementsAre("leaf1 port 3: PortRcvErrors +407"));
  EXPECT_EQ(query("SELECT sum(count) FROM counts"), 407);
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, 12min), HasSubstr("someone cleared counters of leaf1"));

  restart();
  carry_a_terabyte();
  EXPECT_THAT(run_for(50min), testing::SizeIs(1));
  restart();
  EXPECT_THAT(run_for(12min), IsEmpty()) << "the cable has been good for an hour";
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Record, ADeadLinkIsStillDeadAfterARestartUntilItIsForgotten) {
  run_for(2min);
  unplug("leaf1", 1);
  run_at({"leaf1", 4}, {4, Speed::edr});
  run_for(2min);
  restart();
  EXPECT_THAT(run_for(1min), ElementsAre("leaf1 port 1: link is down", lab::has_whole("(4X EDR), was 200")));
  ask_to_forget(file, {ref("leaf1", 1), ref("leaf1", 4)});
  EXPECT_THAT(run_for(1min), ElementsAre(HasSubstr("(4X EDR), like links are")));
  restart();
  EXPECT_THAT(run_for(2min), ElementsAre(HasSubstr("(4X EDR), like links are")));
  EXPECT_EQ(query("SELECT count(*) FROM to_forget"), 0);
  EXPECT_THAT(text({"gpu1"}, 0h, 5min), HasSubstr("link was down")) << "its past stays";
}

TEST_F(Record, AQuietRoundAddsNoRow) {
  const auto rows = [&] {
    int64_t sum = 0;
    for (const char* table :
         {"watched", "nodes", "links", "counts", "congestion", "subnet", "routes", "reroutes", "readings"})
      sum += query(fmt::format("SELECT count(*) FROM {}", table));
    return sum;
  };
  run_for(1min);
  const int64_t before = rows();
  for (int round = 0; round < 5; ++round) {
    counter("leaf1", 3, kXmitData) *= 3;
    counter("leaf1", 3, kXmitWait) += 1000;
    restart();
    run_for(2min);
  }
  EXPECT_EQ(rows(), before);
  route("leaf1", "gpu3 mlx5_0", 4);
  run_for(2min);
  EXPECT_EQ(rows(), before + 2) << "one block, and the reroute";
}

TEST_F(Record, OldCountsMergeButFaultsKeepTheirTimeUntilTheyAreTooOld) {
  interval = 1h;
  time = kMidnight - interval;
  start_recording({.age = 24h * 12});
  for (int hour = 0; hour < 24 * 10; ++hour) {
    counter("leaf1", 3, kSymbolErrors) += 100;
    if (hour == 30) counter("leaf1", 3, kRcvErrors) += 400;
    run_for(1h);
  }
  EXPECT_EQ(query("SELECT count(*) FROM counts"), (24 * 8) + 2 + 1);
  EXPECT_EQ(query("SELECT sum(count) FROM counts"), (239 * 100) + 400);
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, 24h * 9),
              lab::starts_with_whole("03-02 05:00-06:00  leaf1 port 3 - spine1 port 1  PortRcvErrors +400"));
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, 24h * 9), HasSubstr("\n1 fault"));
  EXPECT_THAT(
      text({"gpu1", "gpu3"}, 34h, 36h),
      testing::EndsWith("no fault on the 6 links that these hosts may use; all of the time was recorded\n"));

  run_for(24h * 4);
  EXPECT_THAT(text({"gpu1", "gpu3"}, 29h, 31h), HasSubstr("2.0 h of 2.0 h was not recorded"));
  EXPECT_EQ(query("SELECT count(*) FROM counts WHERE count = 400"), 0);
  counter("leaf1", 3, kRcvErrors) += 400;
  run_for(1h);
  EXPECT_THAT(text({"gpu1", "gpu3"}, 24h * 13, elapsed()), lab::has_whole("routed: 2 of 2"))
      << "tables that still hold stay";
}

TEST_F(Record, StaysWithinItsSize) {
  constexpr uint64_t kSize = 221'000;  // each table takes a page of this, even while it is empty
  start_recording({.bytes = kSize});
  for (int round = 0; round < 300; ++round) {
    for (uint8_t number = 1; number <= 24; ++number) ++counter("leaf1", number, kXmitDiscards);
    run_for(1min);
  }
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("has reached --record-size")));
  EXPECT_LE(query("PRAGMA page_count") * query("PRAGMA page_size"), kSize);
  EXPECT_TRUE(explained({}, elapsed() - 30min, elapsed()).is_complete());
  EXPECT_FALSE(explained({}, 0h, elapsed()).is_complete());
}

TEST_F(Record, WhatCouldNotBeWrittenIsWrittenLater) {
  run_for(10min);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  const rlimit no_room{1, limit.rlim_max};
  setrlimit(RLIMIT_FSIZE, &no_room);
  counter("leaf1", 3, kRcvErrors) += 400;
  const std::vector<std::string> faults = run_for(2min);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::ignore = std::signal(SIGXFSZ, handler);

  EXPECT_THAT(faults, ElementsAre("leaf1 port 3: PortRcvErrors +400"));
  counter("leaf1", 3, kRcvErrors) = 0;
  run_for(1min);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("not recording: "), HasSubstr("recording again")));
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, 12min),
              lab::has_whole("00:09-00:10  leaf1 port 3 - spine1 port 1  PortRcvErrors +400"));
}

TEST_F(Record, ANewFileBeginsWithTheLastHourAndTheDeadLinks) {
  run_for(1min);
  unplug("leaf1", 1);
  run_for(2h);
  counter("leaf2", 1, kRcvErrors) += 400;
  run_for(10min);
  time += 10min;
  run_for(10min);
  fs::remove(file);
  run_for(2min);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("was removed or moved")));
  EXPECT_THAT(text({"gpu3"}, 115min, 125min),
              AllOf(lab::has_whole("PortRcvErrors +400"), HasSubstr("all of the time")));
  EXPECT_FALSE(explained(hosts({"gpu3"}), 70min, 80min).is_complete());
  EXPECT_FALSE(explained(hosts({"gpu3"}), 133min, 135min).is_complete());
  restart();
  carry_a_terabyte();
  EXPECT_THAT(run_for(1h), ElementsAre("leaf1 port 1: link is down"));
}

TEST_F(Record, ABackupThatIsCopiedOverTheFileIsTakenUp) {
  run_for(10min);
  restart();
  fs::copy_file(file, folder / "backup.db");
  counter("leaf1", 3, kRcvErrors) += 400;
  run_for(10min);
  flush_record();
  fs::copy_file(folder / "backup.db", file, fs::copy_options::overwrite_existing);
  fs::last_write_time(file, fs::last_write_time(folder / "backup.db") - 1s);
  run_for(2min);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("was replaced")));
  EXPECT_EQ(query("SELECT sum(count) FROM counts"), 400);
  EXPECT_EQ(query("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}

TEST_F(Record, AFileThatIsNotItsOwnIsRefusedAndLeftAlone) {
  run_for(2min);
  RecordedTree other(0x900);
  const auto complaints_about = [&](const std::string& path) {
    other.file = path;
    other.warnings.clear();
    other.start_recording();
    other.run_for(1min);
    other.counter("leaf1", 3, kRcvErrors) += 400;
    EXPECT_THAT(other.run_for(1min), testing::SizeIs(1)) << "the sweep goes on";
    return other.warnings;
  };
  EXPECT_THAT(complaints_about(file), ElementsAre(HasSubstr("another sweep is recording in")));
  restart();
  EXPECT_THAT(complaints_about(file), ElementsAre(HasSubstr("is the record of another fabric")));
  EXPECT_EQ(query("SELECT count(*) FROM ports"), 206);

  lab::write_text(folder / "notes", std::string(5000, 'x'));
  EXPECT_THAT(complaints_about(folder / "notes"), ElementsAre(HasSubstr("is damaged, or is no record")));
  EXPECT_EQ(lab::read_text(folder / "notes"), std::string(5000, 'x'));
  Database(folder / "other.db", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE).execute("CREATE TABLE t(x)");
  EXPECT_THAT(complaints_about(folder / "other.db"), ElementsAre(HasSubstr("no record of a fabric")));
  Database(file, SQLITE_OPEN_READWRITE).execute("PRAGMA user_version=99");
  EXPECT_THAT(complaints_about(file), ElementsAre(HasSubstr("from a newer pmactl")));
}

TEST_F(Record, AClockThatIsSetBackLosesNoCount) {
  run_for(30min);
  time -= 20min;
  restart();
  counter("leaf1", 3, kRcvErrors) += 400;
  run_for(30min);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("until it has caught up")));
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, 39min), lab::has_whole("PortRcvErrors +400"));
}

TEST_F(Record, TheTimeOfAWrongClockIsUnknown) {
  for (const Millis error : {5min, -5min}) {
    run_for(20min);
    const Millis since = elapsed();
    clock_error = error;
    run_for(30min);
    clock_error = {};
    run_for(30min);
    const auto is_complete = [&](Millis from, Millis to) {
      return explained({}, since + from, since + to).is_complete();
    };
    EXPECT_TRUE(is_complete(-15min, -6min));
    EXPECT_FALSE(is_complete(10min, 12min));
    EXPECT_FALSE(is_complete(29min, 31min));
    EXPECT_TRUE(is_complete(32min, 59min));
    restart();
  }
}

TEST(RouteWatch, ReadsAllAfterAChangeAndElseALittle) {
  // One switch, whose hosts have their LIDs in 64 different blocks.
  TestFabric star;
  star.star(64).node("leaf").route = DirectedRoute{1};
  for (int number = 1; number <= 64; ++number)
    star.port(fmt::format("gpu{} mlx5_0", number)).lid = static_cast<Lid>((number * 64) - 1);
  uint8_t exit = 7;
  FakeFabric fabric([&](Mad mad, const Address&) {
    put(mad, Field{24, 8}, 0x81);
    std::fill_n(&mad[64], 64, exit);
    if (raw(attribute_of(mad)) == raw(SmpAttribute::switch_info)) put(mad, in_data(48, 16), (64 * 64) - 2);
    return std::vector{mad};
  });
  SmpClient smp(fabric, 1s, 0);
  RouteWatch watch;
  const auto smps_of_round = [&] {
    watch.update(smp, star.read({}).ports, 0);
    return std::exchange(fabric.sent, 0);
  };
  EXPECT_EQ(smps_of_round(), 1 + 64);
  EXPECT_EQ(smps_of_round(), 1 + 2);
  exit = 9;
  EXPECT_EQ(smps_of_round(), 1 + 2 + 1 + 64);
  const ForwardingTable& table = watch.routes().tables.at(star.node("leaf").guid);
  EXPECT_EQ(table.port_for(Lid{(64 * 64) - 2}), 9);
  EXPECT_EQ(table.port_for(Lid{(64 * 64) - 1}), kNoRoute) << "it is above LinearFDBTop";
  star.set_link({"leaf", 5}, {PortState::init});
  EXPECT_EQ(smps_of_round(), 1 + 64);
}

}  // namespace
}  // namespace pmad
