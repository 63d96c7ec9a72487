// The recorder, explain and route on ibsim, with OpenSM's routes.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <regex>

#include "harness/whole_numbers.hpp"
#include "host/running_recorder.hpp"

namespace lab {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

nlohmann::json first_path(const SimulatedFabric& fabric, std::string_view arguments) {
  return nlohmann::json::parse(fabric.run(fmt::format("pmactl route --json {}", arguments)).out)
      .at("paths")
      .at(0);
}

TEST(Recorded, ExplainNamesTheUplinkAfterAClearAndAKill) {
  const SimulatedFabric fabric(fat_tree(4));
  const int uplink = first_path(fabric, "host1 host20").at("hops").at(1).at("from").at("port");
  const int leaf_lid = nlohmann::json::parse(fabric.must("pmactl query --json leaf0 1")).at("lid");

  auto recorder = std::make_unique<RunningRecorder>(fabric);
  const double first_job = recorder->settle();
  const double second_job = recorder->settle();
  fabric.set_counter("leaf0", static_cast<size_t>(uplink), "PortRcvErrors", 400);
  recorder->settle();
  fabric.must(fmt::format("/usr/sbin/perfquery -R {} {}", leaf_lid, uplink));
  recorder->process.stop(SIGKILL);
  recorder = std::make_unique<RunningRecorder>(fabric);
  const double end = recorder->settle();

  // These run beside the recorder, and without the fabric.
  const std::string record = fabric.file("fabric.db");
  const auto explain = [&](std::string_view hosts, double since, double until) {
    return run("pmactl explain --record {} -w '{}' --since @{:.3f} --until @{:.3f}", record, hosts, since,
               until);
  };
  const Result struck = explain("host[1-2,20]", second_job, end);
  EXPECT_EQ(struck.status, 4) << struck.err;
  EXPECT_THAT(
      struck.out,
      ContainsRegex(fmt::format(
          "leaf0 port {} - spine. port [0-9]+ +PortRcvErrors \\+400 +routed: 3 of 3 hosts\n", uplink)));
  EXPECT_THAT(struck.out,
              has_whole("1 fault on the 39 links that these hosts may use; all of the time was recorded\n"));
  EXPECT_EQ(explain("host[1-2,20]", first_job, second_job).status, 0);
  EXPECT_EQ(explain("host[0-17]", second_job, end).out,
            "no fault on the 18 links that these hosts may use; all of the time was recorded\n");
  EXPECT_EQ(explain("host[40-41],hots42", second_job, end).status, 3);
  EXPECT_EQ(explain("host[40-41]", first_job - 600, end).status, 3);
  EXPECT_THAT(run("pmactl explain --record {}", record).out, ContainsRegex("^1 fault +leaf0 port"));
  EXPECT_EQ(run("pmactl explain --record {} leaf0 {}", record, uplink).status, 4);
  EXPECT_THAT(run("pmactl route --record {} host1 host20", record).out,
              has_whole("fault: PortRcvErrors +400"));

  // The stand-in prints a line in the form that the unit tests have from a real sacct.
  write_text(fabric.file("bin/sacct"),
             fmt::format("#!/bin/sh\necho '7|{:.0f}|Unknown|host[1-2,20]'\n", second_job - 1));
  must("chmod +x {}", fabric.file("bin/sacct"));
  const Result job = run("env PATH={}:$PATH pmactl explain --record {} --job 7", fabric.file("bin"), record);
  EXPECT_EQ(job.status, 4) << job.err;
  EXPECT_THAT(job.out, ContainsRegex("^job 7 on host\\[1-2,20\\], .*PortRcvErrors \\+400\\b"));

  const Result second = fabric.run("pmactl sweep --record fabric.db");
  EXPECT_EQ(second.status, 3);
  EXPECT_THAT(second.err, HasSubstr("not recording: another sweep is recording in fabric.db"));
  EXPECT_THAT(second.out, HasSubstr(" ports"));
}

TEST(Recorded, SingleRoundsRememberADeadLinkUntilItIsForgottenAndAnyoneMayRead) {
  const SimulatedFabric fabric(fat_tree(2));
  const auto sweep = [&] { return fabric.run("pmactl sweep --check --record fabric.db"); };
  EXPECT_EQ(sweep().status, 0);
  fabric.console(R"(Unlink "host5")");
  EXPECT_EQ(sweep().status, 4);
  EXPECT_THAT(sweep().out, ContainsRegex("down .*host5"));

  const std::string record = fabric.file("fabric.db");
  must("cp $(command -v pmactl) {}", fabric.file("reader"));
  must("chmod 555 {}", fabric.file(""));
  must("chmod 444 {}*", record);
  const Result read = run("{} {} explain --record {}",
                          geteuid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups" : "",
                          fabric.file("reader"), record);
  must("chmod -R u+w {}", fabric.file(""));
  EXPECT_EQ(read.status, 4) << read.err;
  EXPECT_THAT(read.out, HasSubstr("host5 went"));

  EXPECT_EQ(must("pmactl forget-cable --record {} host5", record),
            "the next round forgets host5 port 1 - leaf0 port 6\n");
  EXPECT_EQ(sweep().status, 0);
  EXPECT_EQ(sweep().status, 0);
}

TEST(Recorded, RouteAgreesWithIbtracertLiveAndFromTheRecord) {
  const SimulatedFabric fabric(fat_tree(4));
  fabric.must("pmactl sweep --record fabric.db");
  const std::regex hop(R"re(\[(\d+)\] -> \w+ port \{\w+\}\[(\d+)\] lid \S+ "(\w+)")re");
  for (const char* ends : {"host1 host2", "host3 host70", "host19 host55", "leaf1 host60", "host9 spine1"}) {
    const auto paths =
        nlohmann::json::parse(fabric.must(fmt::format("pmactl route --json {}", ends))).at("paths");
    ASSERT_EQ(paths.size(), 2);
    for (size_t way = 0; way < 2; ++way) {
      std::string ours;
      for (const auto& step : paths[way].at("hops"))
        ours += fmt::format("{}>{}[{}] ", step["from"]["port"].get<int>(),
                            step["to"]["node"].get<std::string>(), step["to"]["port"].get<int>());
      const std::string traced = fabric.must(fmt::format(
          "/usr/sbin/ibtracert {} {}", paths[1 - way]["lid"].get<int>(), paths[way]["lid"].get<int>()));
      std::string stock;
      for (std::sregex_iterator match(traced.begin(), traced.end(), hop); match != std::sregex_iterator();
           ++match)
        stock += fmt::format("{}>{}[{}] ", match->str(1), match->str(3), match->str(2));
      EXPECT_NE(ours, "");
      EXPECT_EQ(ours, stock) << traced;
    }
    EXPECT_EQ(first_path(fabric, fmt::format("--record fabric.db {}", ends)), paths[0]);
  }

  // The tables lead to a dead link until OpenSM has routed again.
  const auto exit = first_path(fabric, "host19 host55").at("hops").at(1).at("from");
  fabric.console(fmt::format("Unlink \"leaf1\"[{}]", exit.at("port").get<int>()));
  EXPECT_EQ(first_path(fabric, "host19 host55").at("end"), "dead_link");
  fabric.route();
  fabric.run("pmactl sweep --record fabric.db");
  EXPECT_EQ(first_path(fabric, "--record fabric.db host19 host55").at("end"), "arrives");
  EXPECT_THAT(fabric.run("pmactl explain --record fabric.db -w host19,host55").out,
              ContainsRegex("link is down +routed.*routes changed to"));
}

}  // namespace
}  // namespace lab
