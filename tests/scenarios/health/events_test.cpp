#include <sstream>

#include "scenarios/health/health_scenario.hpp"

namespace lab {
namespace {

using testing::ElementsAre;

class Events : public Scenario {};

std::vector<Json> json_lines(const std::string& text) {
  std::vector<Json> objects;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) objects.push_back(Json::parse(line));
  return objects;
}

std::vector<std::string> story_of(const Daemon& daemon, const std::string& flags) {
  std::vector<std::string> texts;
  for (const Json& event : json_lines(daemon.pmactl("events --json " + flags).out))
    texts.push_back(event["text"]);
  return texts;
}

TEST_F(Events, TellALinksStoryThroughAKill) {
  stop_subnet();  // OpenSM would put the LID back
  Daemon daemon;
  const Process follower(fmt::format("pmactl --socket {} events --follow -C hca1/1", daemon.socket()));
  const auto wait_for = [&](const std::string& text) {
    EXPECT_TRUE(eventually([&] { return occurrences(follower.out(), text) > 0; })) << text;
  };
  wait_for("first seen");
  const uint16_t lid = lid_of("hca1/1");
  flap("hca1/1");
  wire("hca1/1", "width", 1);
  wait_for("rate changed");
  wire("hca1/1", "port_rcv_errors", 7);
  wait_for("PortRcvErrors");
  wire("hca1/1", "port_rcv_errors", 0);
  wait_for("someone else");
  perfquery("-R", "hca1/1");
  wait_for("Set(");
  wire("hca1/1", "lid", 64);
  wait_for("LID changed");
  daemon.stop(SIGKILL);
  wire("hca1/1", "VL15_dropped", 70'000);
  daemon.start();
  wait_for("saturated");

  const auto story = story_of(daemon, "-C hca1/1");
  EXPECT_THAT(story,
              ElementsAre(fmt::format("first seen: 40 Gb/s (4X QDR), LID {}", lid), "link went down",
                          HasSubstr("link came up"), "rate changed: 40 Gb/s (4X QDR) to 10 Gb/s (1X QDR)",
                          "PortRcvErrors +7", "someone else reset the hardware's counters: PortRcvErrors",
                          HasSubstr(fmt::format("Set(PortCounters) from LID {} QP 1", lid_of("hca0/1"))),
                          fmt::format("LID changed: {} to 64", lid), HasSubstr("not watched for"),
                          "VL15Dropped +65535 while not watched", HasSubstr("VL15Dropped is saturated")));
  EXPECT_EQ(occurrences(follower.out(), "\n"), story.size()) << follower.out();
  for (const std::string& text : story) EXPECT_EQ(daemon.times_logged("hca1/1: " + text), 1) << text;
  EXPECT_THAT(story_of(daemon, "-C hca1/1 --since " + epoch_now()), testing::IsEmpty());
  EXPECT_THAT(daemon.pmactl("events -C hca7"), FailsWith(1, "hca7: device or port is missing"));
  wire("hca1/1", "lid", lid);
}

TEST_F(Events, AStormIsOneEventAndAFewLinesOfLog) {
  const Daemon daemon({.config = "[port.hca2]\nsample_period_ms = 10\nmax_age_ms = 0\n"});
  flap("hca2/1");
  const auto took = time_of([] {
    for (uint64_t errors = 1; errors <= 200; ++errors, std::this_thread::sleep_for(10ms))
      wire("hca2/1", "port_rcv_errors", errors);
  });
  ASSERT_TRUE(eventually([&] { return occurrences(check(daemon, "-v").out, "PortRcvErrors +200 ") == 1; }));
  EXPECT_THAT(story_of(daemon, "-C hca2"),
              ElementsAre(HasSubstr("first seen"), "link went down", HasSubstr("link came up"),
                          HasSubstr("PortRcvErrors +200 in ")));
  EXPECT_LE(daemon.times_logged("PortRcvErrors"), 6 + (took / 30s));
}

TEST_F(Events, GoToTheJournalWithAnIdAndFields) {
  write_text("/etc/machine-id", "0123456789abcdef0123456789abcdef\n");
  const Process journald(
      "unshare -m sh -c 'mount -t cgroup2 none /sys/fs/cgroup && exec /lib/systemd/systemd-journald'");
  ASSERT_TRUE(eventually([] { return !run("journalctl -q").out.empty(); }));
  const Daemon daemon({.wrapper = R"(sh -c 'JOURNAL_STREAM=$(stat -Lc %d:%i /dev/stderr) exec "$@"' -)"});
  flap("hca1/1");
  std::vector<Json> entries;
  ASSERT_TRUE(eventually([&] {
    entries = json_lines(run("journalctl -q -o json PMAD_EVENT=link_down RDMA_DEVICE=hca1 RDMA_PORT=1").out);
    return !entries.empty();
  }));
  EXPECT_EQ(entries[0]["MESSAGE"], "hca1/1: link went down");
  EXPECT_EQ(entries[0]["PMAD_COUNT"], "1");
  EXPECT_EQ(entries[0]["PRIORITY"], "4");
  EXPECT_THAT(read_text(PMAD_SOURCE_DIR "/docs/man/pmad-json.5.scd"),
              testing::ContainsRegex(R"(\*link._down\*[^*]*)" + entries[0]["MESSAGE_ID"].get<std::string>()));
}

// The subnet manager is stopped, since its sweeps raise port events.
TEST_F(Events, CostAnIdleDaemonNoWakeUps) {
  stop_subnet();
  Daemon daemon({.config = "exclude = [\"hca0\", \"hca2\"]\n"});
  daemon.probed("hca1/1");
  daemon.probed("hca1/2");
  std::this_thread::sleep_for(1s);
  const uint64_t before = usage_of(daemon.process().pid()).wakeups;
  const auto idled = time_of([] { std::this_thread::sleep_for(6s); });
  EXPECT_LE(usage_of(daemon.process().pid()).wakeups - before, idled / 1s);
}

TEST_F(Events, CostAnIdleDaemonNoSearchForFilesAndNoWriteToItsDisk) {
  stop_subnet();
  Daemon daemon({.config = "exclude = [\"hca0\", \"hca2\"]\nsample_period_ms = 200\n"});
  daemon.probed("hca1/1");
  daemon.probed("hca1/2");
  std::this_thread::sleep_for(1s);
  Process tracer(
      fmt::format("strace -f -y -s 16 -e trace=%file,pread64,pwrite64 -p {}", daemon.process().pid()));
  ASSERT_TRUE(eventually([&] { return occurrences(tracer.err(), "/packet_seq_err>") >= 10; }));
  tracer.stop(SIGINT);
  const std::string calls = tracer.err();
  EXPECT_THAT(calls, HasSubstr("/rate>"));
  EXPECT_THAT(calls, Not(HasSubstr("memory.db")));
  // sysfs lacks this counter. It is looked for ever more rarely.
  EXPECT_EQ(occurrences(calls, "\"/sys/"), occurrences(calls, "/QP1_dropped\"")) << calls;
}

TEST_F(Events, AFlapIsSeenThoughItsCounterIsStuck) {
  wire("hca1/1", "link_downed", 255);
  const Daemon daemon;
  flap("hca1/1");
  EXPECT_THAT(check(daemon), says(1, "^UNHEALTHY: hca1/1 link went down at"));
}

}  // namespace
}  // namespace lab
