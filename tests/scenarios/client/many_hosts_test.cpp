// pmactl sweep through pmad: on a subnet of 35 adapters, and on RoCE.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using ManyHosts = Scenario;
using testing::ContainsRegex;

TEST_F(ManyHosts, OneSweepNamesTheHostThatFlappedAndTheOneThatRetransmits) {
  wire("hca20/1", "symbol_error", 500);
  const Daemon daemon({.flags = "--port hca1 --port 'hca2?'"});
  const std::string sweep = "pmactl sweep -C hca0 --agent pmad --check";
  EXPECT_THAT(
      output_of(sweep),
      ContainsRegex("73 of 73 ports read, 12 through pmad: no fault;\\s24 host ports read without pmad"))
      << "the errors are older than the window";

  wire("hca23/1", "flap", 200);
  wire("hca27/1", "local_ack_timeout_err", 400);
  wire("hca9/1", "port_rcv_errors", 30);
  ASSERT_TRUE(eventually([] { return hardware("hca23/1", "link_downed") > 0 && is_active("hca23/1"); }));
  const Result result = run_command(sweep + " --window 1h");
  EXPECT_EQ(result.status, 4);
  // The lab's nodes are all "localhost", so adapters have their GUIDs too, and the switch has only that.
  const std::string cable = " 0x[0-9a-f]+ port 1\\s+0x[0-9a-f]+ port [0-9]+\\s+";
  EXPECT_THAT(result.out, ContainsRegex("unhealthy +localhost hca23" + cable + "link went down"));
  EXPECT_THAT(result.out, ContainsRegex("hca27" + cable + "local_ack_timeout_err \\+400\n"));
  EXPECT_THAT(result.out, ContainsRegex("errors +localhost hca9" + cable + "PortRcvErrors 30\\b"));
  EXPECT_EQ(occurrences(result.out, "localhost hca"), 3) << result.out;

  const Json json = pmactl_json("sweep", "--agent pmad");
  for (const Json& port : json["ports"]) {
    // Under systemd, rdma-ndd puts the host's name first.
    const std::string description = port["node"];
    const std::string node = description.substr(description.rfind(' ') + 1);
    EXPECT_EQ(port["agent"],
              node == "hca1" || (node.starts_with("hca2") && node.size() == 5) ? "pmad" : "other")
        << node;
  }
}

TEST_F(ManyHosts, EightSilentRoceAddressesCostOneTimeoutTogether) {
  const Roce roce;
  const TempDir folder;
  std::string batch;
  for (int host = 2; host <= 56; ++host) batch += fmt::format("address add 192.0.2.{}/24 dev roce0\n", host);
  // Four of the silent ones have a MAC, and for four the kernel looks in vain.
  for (int host = 57; host <= 60; ++host)
    batch += fmt::format("neighbour add 192.0.2.{0} lladdr 02:00:00:00:00:{0} dev roce0\n", host);
  write_text(folder / "batch", batch);
  must("ip -batch {}", folder / "batch");
  const CounterTree tree;
  tree.fill("rxe0/1", 0);
  const Daemon daemon({.config = tree.config(), .flags = "--port rxe0"});
  write_text(folder / "hosts", "# rack 4\r\n192.0.2.0/26\r\n192.0.2.63\r\n192.0.2.64 # spare\r\n");
  const std::string sweep = fmt::format("pmactl sweep -t 8000 --hosts {}", folder / "hosts");

  EXPECT_THAT(run("{} --json --output {}", sweep, folder / "first"), FailsWith(3, "missing: 192.0.2.64: "));
  const Json first = Json::parse(read_text(folder / "first"));
  EXPECT_EQ(first["ports"].size(), 56);
  for (const Json& port : first["ports"]) EXPECT_EQ(port["agent"], "pmad") << port["address"];
  EXPECT_EQ(first["missing"].size(), 8);
  EXPECT_LT(first["seconds"], 16) << "less than two timeouts";

  tree.set("rxe0/1", "port_rcv_errors", 30);
  await_new_sample("rxe0/1");
  write_text("/etc/hosts", "192.0.2.5 gpu5\n");
  write_text(folder / "hosts", "192.0.2.7\ngpu5\n");
  const std::string table = must("{} --since {}", sweep, folder / "first");
  EXPECT_THAT(table, ContainsRegex("errors +192.0.2.7 +[^ ]+ rxe0/1\\s+PortRcvErrors \\+30\\s"));
  EXPECT_THAT(table, ContainsRegex("errors +gpu5 +[^ ]+ rxe0/1\\s+PortRcvErrors 30\n"));
  must("{} --prometheus --clear-errors --output {}", sweep, folder / "metrics");
  EXPECT_THAT(read_text(folder / "metrics"),
              HasSubstr(R"(errors_received_total{target="gpu5",port="0",subnet="hosts"} 30)"));
  must("promtool check metrics <{}", folder / "metrics");
  EXPECT_THAT(run("{} --qp {}", sweep, daemon.qp("rxe0/1")).out, HasSubstr("2 through pmad"));
  EXPECT_EQ(output_of(sweep), "2 of 2 ports read, 2 through pmad: no fault\n");

  write_text("/etc/hosts", "192.0.2.11 gpu011\n192.0.2.12 gpu012\n192.0.2.13 gpu013\n");
  for (const char* hosts :
       {"gpu[011-013]\n", "gpu011,gpu012\ngpu013\n", "gpu011 slots=8\ngpu012:8\n192.0.2.13 slots=8\n",
        "127.0.0.1 localhost\nff02::1 ip6-allnodes\n192.0.2.21 io1.example io1\n192.0.2.22 io2\n192.0.2.23 "
        "io3\n"}) {
    write_text(folder / "hosts", hosts);
    EXPECT_EQ(output_of(sweep), "3 of 3 ports read, 3 through pmad: no fault\n") << hosts;
  }
  EXPECT_THAT(must("{} --all", sweep), HasSubstr("io1.example"));
}

}  // namespace
}  // namespace lab
