// Which port and transport pmactl sends from, and ports that require a GRH.
#include "harness/adapter.hpp"
#include "harness/test_agent.hpp"
#include "harness/whole_numbers.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Sending = Scenario;

uint64_t symbol_errors_by(const std::string& arguments) {
  return pmactl_json("query", arguments)["counters"]["SymbolErrorCounter"];
}

TEST_F(Sending, FromAPortThatRequiresAGrh) {
  const Adapter function("hca2", {"grh_required 1"});
  wire("hca1/1", "symbol_error", 11);
  const Daemon daemon;
  for (const char* transport : {"ud", "umad"}) {
    const std::string from = fmt::format("-C hca2 --transport {} ", transport);
    EXPECT_EQ(symbol_errors_by(from + std::to_string(lid_of("hca1/1"))), 11);
    EXPECT_EQ(symbol_errors_by(from + "-G 0x0200000000010201"), 11);
  }
  EXPECT_THAT(run("pmactl doctor -C hca2").out, HasSubstr("the driver answers PerfMgt"));
}

TEST_F(Sending, ToAPortThatRequiresAGrh) {
  const Adapter function("hca2", {"grh_required 1"});
  wire("hca2/1", "symbol_error", 21);
  EXPECT_EQ(symbol_errors_by(fmt::format("-t 600 {}", lid_of("hca2/1"))), 21);
  const Daemon daemon({.flags = "--port hca1 --port hca2"});
  const Json by_guid = pmactl_json("query", "-G 0x0200000000010301");
  EXPECT_EQ(by_guid["agent"], "pmad");
  EXPECT_EQ(by_guid["gid"], "fe80::200:0:1:301");
  EXPECT_THAT(must("pmactl sweep -C hca0"), has_whole("SymbolErrorCounter 21"));
}

TEST_F(Sending, NeverByDefaultFromAPortWithoutQp1) {
  stop_subnet();
  const Adapter smi("hca0", {"smi_only 1"});
  const Adapter uplink("hca1", {"/1 representor 1"});
  EXPECT_EQ(Json::parse(must("pmactl query --json -t 200"))["target"], "hca1/2");
}

TEST_F(Sending, ThroughUmadWhenTheUdQpHearsNothing) {
  const Qp1Agent agent("hca1", 1, ordinary_pma(47), true);
  const Json result = pmactl_json("query", fmt::format("-t 400 {}", lid_of("hca1/1")));
  EXPECT_EQ(result["transport"], "umad");
  EXPECT_EQ(result["counters"]["SymbolErrorCounter"], 47);
  EXPECT_THAT(run("pmactl query -C hca0 -t 100 --transport ud {}", lid_of("hca1/1")),
              FailsWith(1, "no answer"));
}

TEST_F(Sending, FromThePortThatIbdiagConfNames) {
  const std::string file = "/etc/infiniband-diags/ibdiag.conf";
  const std::string stock = read_text(file);
  write_text(file, "CA=hca1\nPort=2\n");
  const Result local = run("pmactl query --json --agent standard");
  const Result from_sysfs = run("pmactl watch --json -i 0.01 -c 1");
  const uint64_t before = seen("hca1/2", "ud_rx");
  const Result remote = run("pmactl query {}", lid_of("hca2/1"));
  const uint64_t after = seen("hca1/2", "ud_rx");
  write_text(file, stock);
  EXPECT_THAT(local, FailsWith(1, fmt::format("LID {} ", lid_of("hca1/2")))) << "no agent runs there";
  EXPECT_THAT(from_sysfs.out, HasSubstr("\"hca1/2\""));
  EXPECT_EQ(remote.status, 0);
  EXPECT_GT(after, before);
}

TEST_F(Sending, ByTheRocePortThatTheRoutePicks) {
  const Roce first;
  const std::shared_ptr<void> remove_second(
      nullptr, [](void*) { run("sh -c 'rdma link delete rxe1; ip link delete far0'"); });
  must(R"(sh -ec 'ip link add far0 type veth peer name far1
                  ip link set far1 up
                  ip link set far0 up
                  ip address add 198.51.100.1/24 dev far0
                  rdma link add rxe1 type rxe netdev far0')");
  ASSERT_TRUE(eventually([] { return is_active("rxe1/1"); }));
  const CounterTree tree;
  tree.fill("rxe1/1", 8);
  const Daemon daemon({.config = tree.config(), .flags = "--port rxe1"});
  EXPECT_EQ(Json::parse(must("pmactl query --json 198.51.100.1"))["counters"]["SymbolErrorCounter"], 8);
}

}  // namespace
}  // namespace lab
