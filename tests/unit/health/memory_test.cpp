// The daemon's memory on disk, and which history belongs to which port.
#include "harness/process.hpp"
#include "store/history_format.hpp"
#include "sysfs/host_links.hpp"
#include "unit/health/watched_port.hpp"
#include "watch/recorders.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Remembering : public testing::Test {
 protected:
  PresentPort port(const std::string& device, uint64_t guid, const std::string& address) const {
    const std::string function = files / address;
    return {{device, 1, Guid{guid}, function}, 1, true, false, function, "/dev/null"};
  }

  void start(const std::vector<PresentPort>& ports) {
    daemon.reset();
    daemon = std::make_unique<Recorders>(memory_dir, files / "run", wakeup, std::to_string(boot));
    find(ports);
  }

  void reboot(const std::vector<PresentPort>& ports) {
    daemon.reset();
    fs::remove_all(files / "run");
    ++boot;
    start(ports);
  }

  void find(const std::vector<PresentPort>& ports) {
    daemon->take_stock(ports);
    for (const PresentPort& present : ports) sample(present.label.device, kHdrLink);
  }

  void sample(const std::string& device, const Link& link) {
    const auto recorder = daemon->open({device, 1});
    recorder->attach(wakeup);
    recorder->observe(wakeup, {.link = link, .totals = {{"PortRcvErrors", 0}}}, {});
  }

  void flap(const std::string& device) {
    sample(device, kDownLink);
    sample(device, kHdrLink);
  }

  std::string check(const Inquiry& inquiry = {}) {
    daemon->look_at_adapters();
    return verdict_line(give_verdict(inquiry, daemon->evidence({}, inquiry)), utc);
  }

  lab::TempDir files;
  fs::path memory_dir = files / "memory";
  const PresentPort first = port("hca1", 1, "0000:01:00.0");
  const PresentPort second = port("hca2", 2, "0000:01:00.1");
  int boot = 1;
  Wakeup wakeup;
  std::unique_ptr<Recorders> daemon;
};

TEST_F(Remembering, AnAdapterThatIsGoneAfterARebootFailsUntilItIsForgotten) {
  start({first, second});
  reboot({});
  EXPECT_THAT(check(), StartsWith("UNHEALTHY: hca1/1 device is missing"));
  find({first});
  EXPECT_THAT(check(), StartsWith("UNHEALTHY: hca2/1 device is missing"));
  EXPECT_THAT(daemon->forget({}), ElementsAre("hca1/1", "hca2/1"));
  reboot({first});
  EXPECT_THAT(check(), StartsWith("OK: hca1/1"));
  EXPECT_THAT(daemon->memory_problem(), IsEmpty());
}

TEST_F(Remembering, TheMemoryOfAnotherMachineDrainsNothing) {
  start({first, second});
  flap("hca1");
  reboot({});
  find({port("hca1", 7, "0000:01:00.0")});
  EXPECT_THAT(check(), StartsWith("OK: hca1/1"));
  start({port("hca1", 7, "0000:01:00.0")});
  EXPECT_THAT(check(), StartsWith("OK: hca1/1"));
}

TEST_F(Remembering, AnAdapterIsKnownAtAnotherAddressAndANewOneInItsSlot) {
  start({first, second});
  reboot({first, port("hca5", 2, "0000:05:00.0")});
  EXPECT_THAT(check(), StartsWith("OK: 2 ports"));
  flap("hca5");
  const PresentPort new_card = port("hca5", 9, "0000:05:00.0");
  reboot({first, new_card});
  EXPECT_THAT(check(), StartsWith("OK: 2 ports"));
  EXPECT_THAT(check({1h}), StartsWith("UNHEALTHY: hca5/1 link went down"));
}

TEST_F(Remembering, AFunctionThatIsLentIsNoFaultUntilItIsGone) {
  start({first, second});
  fs::create_directories(second.function / "infiniband");
  find({first});
  EXPECT_THAT(check(), StartsWith("OK: hca1/1"));
  find({first, second});
  EXPECT_THAT(check(), StartsWith("OK: 2 ports"));
  find({first});
  fs::remove(second.function / "infiniband");
  EXPECT_THAT(check(), StartsWith("UNHEALTHY: hca2/1 device is missing"));
}

TEST_F(Remembering, TwoDevicesBecomeOneBondAndPartAgain) {
  const PresentPort bond = port("mlx5_bond_0", 1, "0000:01:00.0");
  start({first, second});
  for (int round = 0; round < 2; ++round) {
    find({});
    find({bond});
    EXPECT_THAT(check(), StartsWith("OK: mlx5_bond_0/1"));
    reboot({first, second});
    EXPECT_THAT(check(), StartsWith("OK: 2 ports"));
  }
}

TEST_F(Remembering, AFolderThatFailsCostsOnlyOtherBoots) {
  start({first, second});
  daemon.reset();
  fs::rename(memory_dir, files / "away");
  lab::write_text(memory_dir, "no folder");
  reboot({first});
  EXPECT_THAT(daemon->memory_problem(), HasSubstr("memory.db cannot be read: its folder cannot be opened"));
  EXPECT_THAT(check(), StartsWith("OK"));
  flap("hca1");
  start({first});
  EXPECT_THAT(check(), StartsWith("UNHEALTHY: hca1/1 link went down")) << "this boot outlasts a restart";

  fs::remove(memory_dir);
  fs::rename(files / "away", memory_dir);
  start({first});
  reboot({first});
  EXPECT_THAT(check(), AllOf(HasSubstr("(+1 more)"), StartsWith("UNHEALTHY"))) << "the flap, and hca2";
}

TEST_F(Remembering, ADamagedFileIsSetAsideAndALaterReleasesIsLeftAlone) {
  const std::string file = memory_dir / "memory.db";
  const std::vector<std::function<void()>> damages{
      [&] { lab::write_text(file, std::string(5000, 'x')); }, [&] { fs::resize_file(file, 5000); },
      [&] { Database(file, SQLITE_OPEN_READWRITE).execute("UPDATE ports SET state = '{}'"); },
      [&] { Database(file, SQLITE_OPEN_READWRITE).execute("UPDATE events SET last_ns = 9e18"); }};
  start({first});
  for (size_t index = 0; index < damages.size(); ++index) {
    daemon.reset();
    damages[index]();
    const std::string damaged = lab::read_text(file);
    start({first});
    const std::string aside = file + ".damaged" + (index == 0 ? "" : fmt::format(".{}", index + 1));
    EXPECT_THAT(daemon->memory_problem(), testing::EndsWith("set aside as " + aside));
    EXPECT_EQ(lab::read_text(aside), damaged);
    EXPECT_THAT(check(), StartsWith("OK"));
  }
  daemon.reset();
  Database(file, SQLITE_OPEN_READWRITE).execute("PRAGMA user_version = 3");
  const std::string later = lab::read_text(file);
  start({first});
  EXPECT_THAT(daemon->memory_problem(), HasSubstr("later release"));
  daemon.reset();
  EXPECT_EQ(lab::read_text(file), later);
}

TEST_F(Remembering, AFileThatIsRemovedMovedOrReplacedIsWrittenAnew) {
  const fs::path file = memory_dir / "memory.db";
  const std::vector<std::function<void()>> mishaps{
      [&] { fs::remove_all(memory_dir); }, [&] { fs::rename(file, files / "moved"); },
      [&] { fs::copy_file(files / "backup", file, fs::copy_options::overwrite_existing); }};
  start({first, second});
  daemon.reset();
  fs::copy_file(file, files / "backup");
  for (const auto& mishap : mishaps) {
    fs::copy_file(files / "backup", file, fs::copy_options::overwrite_existing);
    start({first, second});
    flap("hca1");
    // The memory's thread ends a save by emptying the journal.
    ASSERT_TRUE(lab::eventually([&] {
      return lab::occurrences(lab::read_text(file), "link_up") > 0 &&
             fs::is_empty(memory_dir / "memory.db-journal");
    }));
    mishap();
    reboot({first, second});
    EXPECT_THAT(check(), StartsWith("UNHEALTHY: hca1/1 link went down"));
    daemon.reset();
  }
}

TEST(HistoryAge, AClockThatIsAYearAheadAtABootAgesItByAnHour) {
  WatchedPort port;
  port.idle(10min);
  port.reboot(Stop::orderly, 24h * 365);
  const Time began = port.history.began;
  EXPECT_LT(port.history.time_of_age(24h, port.now.time), began);
  EXPECT_GT(port.history.time_of_age(24h, port.now.time + 23h), began);

  port.now = {Time{30s}, port.now.wall + (24h * 365)};
  port.restart_daemon("third");
  EXPECT_LT(port.history.time_of_age(24h, port.now.time), port.history.began) << "before its first sample";
}

TEST_F(Remembering, TheHistoryFilesOfTheLastReleaseAreImportedOnce) {
  fs::create_directory(files / "run");
  fs::copy(PMAD_SOURCE_DIR "/tests/fuzz/seeds/history/version-1", files / "run/a.history");
  lab::write_text(files / "run/b.history", "{");
  const PresentPort same{{"hca1", 1, Guid{5}, "0000:02:00.0"}, 1, true, false, {}, "/dev/null"};
  for (int round = 0; round < 2; ++round) {
    start({same});
    uint64_t errors = 0;
    const Inquiry all{kLongestWindow};
    for (const ListedEvent& event : list_events(all, daemon->evidence({}, all)).events)
      errors += event.counter == "SymbolErrorCounter" ? event.count : 0;
    EXPECT_EQ(errors, 3);
  }
  EXPECT_THAT(list_folder(files / "run"), ElementsAre("b.history.damaged"));
}

TEST_F(Remembering, TheDatabaseOfEveryReleaseOpensWhole) {
  fs::create_directory(memory_dir);
  fs::copy(PMAD_SOURCE_DIR "/tests/unit/health/memory-1.db", memory_dir / "memory.db");
  const auto ports = MemoryDatabase(memory_dir / "memory.db").load();
  ASSERT_EQ(ports.size(), 4);
  const auto flapped = std::ranges::find(ports, "hca1/1", [](auto& stored) { return stored.label.name(); });
  ASSERT_NE(flapped, ports.end());
  const History& history = flapped->history;
  EXPECT_EQ(history.series_of({EventKind::link_down}).size(), 1);
  EXPECT_EQ(history.series_of({EventKind::lost}).size(), 1);
  EXPECT_EQ(history.expected.rate, (LinkRate{4, Speed::qdr}));
  EXPECT_EQ(history.clock.earlier_boots.size(), 1);
  EXPECT_FALSE(history.conditions.empty());
}

TEST_F(Remembering, TheSecondVersionKeepsABondAndItsEvents) {
  fs::create_directory(memory_dir);
  fs::copy(PMAD_SOURCE_DIR "/tests/unit/health/memory-2.db", memory_dir / "memory.db");
  const auto ports = MemoryDatabase(memory_dir / "memory.db").load();
  ASSERT_EQ(ports.size(), 1);
  const History& history = ports.front().history;
  EXPECT_EQ(history.series_of({EventKind::member_down, "eth1b"}).at(0).detail, "no cable");
  EXPECT_EQ(history.series_of({EventKind::congestion, "RcvPauses[3]@eth1a"}).at(0).count, 1200);
  EXPECT_EQ(history.expected.members, 2);
  EXPECT_EQ(history.conditions.back().lost_members, NameSet{"eth1b"});
  EXPECT_EQ(history.setup()[SetupItem::mtu], "9000");
}

TEST(MemoryDatabase, ReadsBackWhatWasSavedPieceByPiece) {
  const lab::TempDir files;
  MemoryDatabase database(files / "memory.db");
  WatchedPort port;
  port.seen.saturated = {"VL15Dropped"};
  port.seen.unreadable = {"local_ack_timeout_err"};
  port.seen.carrier_losses = port.seen.physical_link_downs = 3;
  port.history.observe_adapter(
      {{{{8, 2.5}, PcieLink{16, 32}}, {{16, 16}, std::nullopt, "17:00.0"}}, true, Excuse::none, "28.39.1002"},
      port.now.time);
  port.seen.ethernet = {.counts = {{"RcvPauses[3]@eth0", 7}},
                        .setup = {{"9000"}},
                        .down_reason = "no cable",
                        .members = {{"eth0", {}}, {"eth1", {BondMember::State::down, "overheated"}}},
                        .gid_indexes = {{"v2 192.0.2.1 bond0", 3}}};
  port.sample();
  port.history.forget(port.now.time);
  StoredPort stored =
      StoredPort::make(7, {"hca1", 1, Guid{UINT64_MAX}, "0000:02:00.0", true, true, "x"}, "a", port.now);
  stored.neighbours = {Guid{UINT64_MAX}};
  const std::array<int64_t, 1> kept{7};
  for (int round = 0; round < 3; ++round) {
    for (int sample = 0; sample < 500; ++sample) {
      port.seen.link = sample % 2 == 0 ? kDownLink : kHdrLink;
      port.count("PortRcvErrors", 1);
    }
    for (const char* source : {"one", "two"})
      port.history.record({{EventKind::set}, {port.now.time, port.now.time, UINT64_MAX, false, source}});
    stored.history = port.history;
    database.save(std::array{PortChanges{stored}}, kept);
    EXPECT_TRUE(database.load() == std::vector{stored});
  }
  database.save({}, {});
  EXPECT_THAT(database.load(), IsEmpty());
}

TEST(SavePace, AnIdleHostWritesOnceAMinuteAndAStormEveryFiveSeconds) {
  const auto writes_in_an_hour = [](bool is_wanted) {
    int writes = 0;
    SavePace pace(Time{});
    for (Time now{}; now < Time{1h}; now += 100ms) writes += static_cast<int>(pace.admit(is_wanted, now));
    return writes;
  };
  EXPECT_EQ(writes_in_an_hour(false), 59);
  EXPECT_EQ(writes_in_an_hour(true), 719 + SavePace::kBurst);
}

}  // namespace
}  // namespace pmad
