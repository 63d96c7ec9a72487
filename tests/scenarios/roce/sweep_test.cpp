// A sweep and a record of RoCE hosts. Each host is a pmad with a name and rails of its own.
#include <list>
#include <set>
#include <sstream>

#include "harness/roce_rail.hpp"
#include "scenarios/health/health_scenario.hpp"

namespace lab {
namespace {

using testing::ContainsRegex;

DaemonOptions host_with(const std::string& name, const std::string& ports, const std::string& excluded) {
  return {.config = fmt::format("exclude = [\"hca*\", \"{}\"]\nmax_age_ms = 0\n", excluded),
          .flags = fmt::format("--port '{}'", ports),
          .wrapper =
              fmt::format(R"(unshare -u sh -c 'echo {} >/proc/sys/kernel/hostname && exec "$@"' -)", name)};
}

// A saved sweep of gpu001 to gpu1000, in which each host answers as one of a real sweep's first two did.
std::string with_a_thousand_hosts(const std::string& saved, const std::set<int>& like_the_second) {
  std::vector<Json> lines;
  std::istringstream text(saved);
  for (std::string line; std::getline(text, line);) lines.push_back(Json::parse(line));
  std::string many = saved.substr(0, saved.find('\n') + 1);
  for (int host = 1; host <= 1000; ++host) {
    const size_t first = like_the_second.contains(host) ? 3 : 1;
    Json node = lines.at(first);
    Json port = lines.at(first + 1);
    node.at("node")["name"] = fmt::format("gpu{:03}", host);
    port.at("port")["self"]["node"] = host - 1;
    many += node.dump() + '\n' + port.dump() + '\n';
  }
  return many + R"({"end":{"lines":2001}})" + '\n';
}

// A port answers 16 questions at a time, so the lab sweeps so many hosts and the rest are their copies.
TEST(RoceSweep, NamesTheTwoOddHostsOfAThousandOnOneScreen) {
  const RoceRail usual(1);
  const RoceRail odd(2);
  must("ip link set eth2 mtu 1500");
  const TempDir files;
  std::string batch;
  std::string names;
  for (int host = 1; host <= 16; ++host) {
    const int rail = host == 2 || host == 13 ? 2 : 1;
    batch += fmt::format("address add 198.18.{0}.{1}/24 dev eth{0}\n", rail, host + 1);
    names += fmt::format("198.18.{}.{} gpu{:03}\n", rail, host + 1, host);
  }
  write_text(files / "batch", batch);
  write_text(files / "hosts", names);
  must("ip -batch {}", files / "batch");
  usual.await_address("198.18.1.17");
  const Daemon most({.config = "exclude = [\"hca*\", \"rxe2\"]\n", .flags = "--port rxe1"});
  const Daemon two({.config = "exclude = [\"hca*\", \"rxe1\"]\n", .flags = "--port rxe2"});
  EXPECT_THAT(run("pmactl sweep -t 8000 --hosts {} --save {}", files / "hosts", files / "saved"),
              says(0, "\\(odd\\) +gpu\\[002,013\\] +- +MTU 1500, 14 others have 9000\n16 of 16 ports read"));

  write_text(files / "many", with_a_thousand_hosts(read_text(files / "saved"), {17, 203}));
  EXPECT_EQ(must("pmactl sweep --check --from {}", files / "many"),
            "            PORT          HOST  CAUSE\n"
            "(odd)       gpu[017,203]  -     MTU 1500, 998 others have 9000\n"
            "1000 of 1000 ports read, 1000 through pmad: no fault\n");
  EXPECT_EQ(
      occurrences(must("pmactl sweep --from {} --html", files / "many"), "MTU 1500, 998 others have 9000"),
      1);
}

TEST(RoceSweep, ARecordSaysWhichHostsOwnLinkSpoiledAJob) {
  std::list<RoceRail> rails;
  for (int number = 1; number <= 4; ++number) rails.emplace_back(number);
  const Daemon first(host_with("gpu1", "rxe[12]", "rxe[34]"));
  const Daemon second(host_with("gpu2", "rxe3", "rxe[124]"));
  Daemon third(host_with("gpu3", "rxe4", "rxe[123]"));
  const TempDir files;
  write_text(files / "hosts", "198.18.1.1\n198.18.3.1\n198.18.4.1\n");
  const std::string record = "--record " + files / "roce.db";
  const auto round = [&] { return run("pmactl sweep --check --hosts {} {}", files / "hosts", record); };
  const auto round_finds = [&](const std::string& pattern) {
    Result last;
    eventually([&] { return testing::Value((last = round()).out, ContainsRegex(pattern)); });
    EXPECT_THAT(last.out, ContainsRegex(pattern)) << last.err;
  };
  const auto explain = [&](const std::string& flags) { return run("pmactl explain {} {}", record, flags); };
  EXPECT_THAT(round(), says(0, "^3 of 3 ports read, 3 through pmad: no fault\n"));
  const std::string began = "--since " + epoch_now();
  round();
  const std::string quiet = began + " --until " + epoch_now();
  round();
  round();

  must("sh -ec 'ip link set eth2 carrier off; ip link set eth2 carrier on'");
  set_on_interface("eth3", "uncorrectable_blocks", 500);
  round_finds("rxe2/1: link went down.*\\+500 uncorrectable|\\+500 uncorrectable.*rxe2/1: link went down");
  set_on_interface("eth3", "uncorrectable_blocks", 700);
  round_finds("\\+700 uncorrectable FEC blocks");

  EXPECT_THAT(explain("-w 'gpu[1-3]' " + quiet),
              says(0, "^no fault on 3 listed ports of the hosts; the RoCE switches were not seen; all of"));
  EXPECT_THAT(explain("-w gpu3 " + began), says(0, "^no fault on 1 listed port"));
  EXPECT_THAT(
      explain("-w gpu1,gpu3 " + began),
      says(4, "198.18.1.1 \\(gpu1\\) +rxe2/1: link went down +a host's own cable\n.*1 fault on 2 listed"));
  EXPECT_THAT(explain("198.18.3.1"), says(4, "\\+700 uncorrectable FEC blocks"));
  EXPECT_THAT(explain("-w gpu2 --html " + began),
              says(4, "700 uncorrectable.*switches were not seen|switches were not seen.*700 uncorrectable"));
  EXPECT_THAT(explain("-w gpu9 " + began), says(3, "not in the record at that time: gpu9"));
  EXPECT_THAT(run("pmactl faults {}", record), says(4, "2 open faults"));
  EXPECT_THAT(run("pmactl faults --drain {}", record),
              says(4, "^drain gpu1 errors at 198.18.1.1\ndrain gpu2 errors at 198.18.3.1\n$"));
  must("pmactl ack gpu2 --until 1d {}", record);
  EXPECT_THAT(run("pmactl faults {}", record), says(4, "1 open fault, 1 known"));

  third.stop(SIGTERM);
  round();
  EXPECT_THAT(explain("-w gpu3 " + began), says(3, "\\(gpu3\\): not read for part of the time"));
  set_on_interface("eth4", "storm_errors", 2);
  third.start();
  round_finds("had a pause storm 2 times");
  EXPECT_THAT(explain("-w gpu3 " + began), says(4, "had a pause storm 2 times"));
}

}  // namespace
}  // namespace lab
