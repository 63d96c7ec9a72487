// Each check of `pmactl audit` on the shipped program, and what a sweep and a record say of the same faults.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <optional>
#include <regex>
#include <string>
#include <string_view>

#include "harness/browser.hpp"
#include "harness/page_and_text.hpp"
#include "harness/prometheus.hpp"
#include "harness/simulated_cables.hpp"
#include "harness/whole_numbers.hpp"
#include "host/managed_tree.hpp"

namespace lab {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// With a row's lines joined, and "leaf1" for a managed switch.
std::string rows_of(const Result& result) {
  return std::regex_replace(std::regex_replace(result.out, std::regex("\n? +"), " "),
                            std::regex("MF0;([^:]*):MQM8700/U1"), "$1");
}

class Audit : public testing::Test {
 protected:
  std::string audit(int status) const {
    const Result result = cables.run("pmactl audit -t 200");
    EXPECT_EQ(result.status, status) << result.out << result.err;
    return rows_of(result);
  }

  Result round() const { return cables.run("pmactl sweep -t 200 --record fabric.db --check"); }
  Result job(std::string_view hosts) const {
    return fabric.run(fmt::format("pmactl explain --record fabric.db -w '{}'", hosts));
  }

  // What promtool objects to, unless this alert alone fires for the next round, and only after five minutes.
  std::string objections_to_alert(const std::string& alert) const {
    const std::string metrics = std::regex_replace(
        cables.run("pmactl sweep --record fabric.db --prometheus").out, std::regex(".*_total\\{.*\n"), "");
    return objections_to({}, {"fabric_alerts.yml"}, {{metrics, 4}}) +
           objections_to({{alert + " critical", 1}}, {"fabric_alerts.yml"}, {{metrics, 7}});
  }

  // OpenSM loads the tables as they are, but for one entry. Without a port, it is left out.
  void misroute(std::string_view at, int host, std::optional<int> port) const {
    std::string tables = fabric.must("/usr/sbin/dump_fts");
    const std::string entry = fmt::format("\n{:#06x} ", cables.lid_of(gpu(host)));
    const size_t line = tables.find(entry, tables.find(fmt::format("({}):", managed(at))));
    port ? tables.replace(line + entry.size(), 3, fmt::format("{:03}", *port))
         : tables.erase(line, tables.find('\n', line + 1) - line);
    write_text(fabric.file("tables"), tables);
    fabric.start_manager("-R file -U tables");
  }

  // All hosts but this one are full members of the jobs' partition.
  void leave_out_of_partition(int left_out, std::string_view of_default) const {
    std::string text = fmt::format("Default=0x7fff: ALL={}, SELF=full;\njobs=0x10: ", of_default);
    for (int host = 1; host <= 32; ++host) {
      if (host != left_out)
        text += fmt::format("{:#x}=full{}", 0xb859'9f03'00a1'b201 + (uint64_t{0x10} * host),
                            host < 32 ? ", " : ";\n");
    }
    write_text(fabric.file("partitions"), text);
    fabric.start_manager("-P partitions");
  }

  SimulatedCables cables{managed_tree(), gpu(16)};
  const SimulatedFabric& fabric = cables.fabric;
};

TEST_F(Audit, OfASoundFabricNamesItsManagersAndItsLimitsAndChangesNothing) {
  const std::string before = fabric.must("/usr/sbin/dump_fts");
  EXPECT_THAT(audit(0),
              AllOf(HasSubstr("(manager) subnet manager - there is no standby"),
                    HasSubstr("subnet manager: gpu001 mlx5_0 port 1 (master with priority 0)"),
                    HasSubstr("adaptive routing may be on, and only the static tables were checked"),
                    ContainsRegex("6 switches, 32 host ports, 40 links: no fault\n$")));
  EXPECT_EQ(cables.harmful_requests(), 0);
  EXPECT_EQ(fabric.must("/usr/sbin/dump_fts"), before);

  fabric.start_manager("-p 15");
  const Process standby(fabric.manager_on(gpu(25), "-p 3"));
  ASSERT_TRUE(eventually([&] { return occurrences(standby.out(), "STANDBY") > 0; }, 60s));
  EXPECT_THAT(audit(0), AllOf(HasSubstr("gpu025 mlx5_0 port 1 (standby with priority 3)"),
                              Not(HasSubstr("no standby"))));
}

TEST_F(Audit, FindsNoMasterAndTwo) {
  {
    const Process other(fabric.manager_on(gpu(25), "-p 3 --smkey 2"));
    ASSERT_TRUE(
        eventually([&] { return occurrences(read_text(fabric.file("other.log")), "SUBNET UP") > 0; }, 60s));
    const std::string both =
        "2 masters answer: gpu001 mlx5_0 port 1 (master with priority 0), gpu025 mlx5_0 port 1 (master with "
        "priority 3)";
    EXPECT_THAT(audit(4), HasSubstr(both));
    EXPECT_THAT(rows_of(cables.run("pmactl sweep")), HasSubstr(both));
    kill(other.pid(), SIGTERM);
    ASSERT_TRUE(eventually([&] { return occurrences(other.out(), "Exiting SM") > 0; }, 60s));
  }
  fabric.start_manager();
  kill(fabric.manager_pid(), SIGSTOP);
  EXPECT_THAT(audit(4), HasSubstr("no master answers: gpu001 mlx5_0 port 1 (silent)"));
  kill(fabric.manager_pid(), SIGCONT);
  fabric.stop_manager();
  EXPECT_THAT(audit(4), HasSubstr("manager subnet manager - no master answers\n"));
  EXPECT_EQ(cables.run("pmactl sweep --check").status, 4);

  // The table of cables still reads as a plan.
  write_text(fabric.file("plan.csv"), cables.run("pmactl sweep --csv --all").out);
  EXPECT_THAT(read_text(fabric.file("plan.csv")),
              HasSubstr("manager,fault,subnet manager: no master answers"));
  EXPECT_THAT(cables.run("pmactl sweep --plan plan.csv").out, HasSubstr("40 cables planned, 40 checked"));
}

TEST_F(Audit, NamesTheEntryThatCutsHostsOffOnce) {
  const std::string lid = std::to_string(cables.lid_of(gpu(20)));
  misroute("leaf3", 20, 30);
  EXPECT_THAT(audit(4), AllOf(HasSubstr("routes leaf3 - sends LID " + lid +
                                        " to port 30, which has no link, "
                                        "so gpu[001-019,021-032] cannot reach gpu020 mlx5_0\n"),
                              HasSubstr(": 1 fault")));
  misroute("leaf3", 20, 21);
  EXPECT_THAT(audit(4), AllOf(HasSubstr("routes leaf3 - sends LID " + lid + " to port 21 and round a loop"),
                              HasSubstr(": 1 fault")));
  misroute("leaf3", 20, 4);
  misroute("leaf1", 20, std::nullopt);
  EXPECT_THAT(audit(4), HasSubstr("routes leaf1 - sends LID " + lid +
                                  " nowhere, so gpu[001-008] cannot reach gpu020 mlx5_0\n"));
}

TEST_F(Audit, ReadsAFabricThatIsBeingReroutedAgain) {
  fabric.console(fmt::format("Unlink \"{}\"[21]", managed("leaf3")));
  Process running(fabric.attach("strace -f -o trace -e trace=clock_nanosleep pmactl audit"));
  ASSERT_TRUE(eventually([&] {
    return fs::exists(fabric.file("trace")) && occurrences(read_text(fabric.file("trace")), "tv_sec=1,") > 0;
  }));
  kill(running.pid(), SIGSTOP);
  fabric.route();
  kill(running.pid(), SIGCONT);
  EXPECT_EQ(running.wait(), 0) << running.out();
}

TEST_F(Audit, FindsARailThatIsLeftOutOfThePartition) {
  leave_out_of_partition(6, "limited");
  EXPECT_THAT(audit(4), AllOf(HasSubstr("partition gpu006 mlx5_0 port 1 leaf1 port 6 can talk to no other "
                                        "host: it is only a limited member, with P_Key 0x7fff\n"),
                              HasSubstr(": 1 fault")));
  leave_out_of_partition(6, "full");
  EXPECT_THAT(audit(0), HasSubstr("(partition) gpu006 mlx5_0 port 1 leaf1 port 6 has P_Key 0xffff, and most "
                                  "like hosts have 0x8010 0xffff"));
}

TEST_F(Audit, FindsEndsThatDisagreeAndAnSlThatIsDropped) {
  fabric.must(fmt::format("/usr/sbin/ibportstate {} 21 vls 1", cables.lid_of(managed("leaf2"))));
  EXPECT_THAT(audit(4), HasSubstr("settings spine1 port 2 leaf2 port 21 has 8 VLs, and the other end 1\n"));

  const std::string conf = read_text(fabric.file("opensm.conf"));
  write_text(fabric.file("opensm.conf"), conf + "qos TRUE\nqos_sl2vl 0,1,2,3,4,5,15,7,0,1,2,3,4,5,6,7\n");
  fabric.start_manager();
  EXPECT_THAT(audit(0), ContainsRegex("\\(settings\\) SL 6 -\\s+each of 80 ports at .* maps SL 6 to VL15"));
  write_text(fabric.file("opensm.conf"), conf + "qos TRUE\nqos_swe_sl2vl 15,1,2,3,4,5,6,7,0,1,2,3,4,5,6,7\n");
  fabric.start_manager();
  EXPECT_THAT(audit(4),
              HasSubstr("settings SL 0 - each of 48 ports at leaf[1-4],spine[1-2] maps SL 0 to VL15"));
}

TEST_F(Audit, NamesBothOwnersOfAnAddress) {
  fabric.console(fmt::format("Baselid \"{}\"[1] {}", gpu(30), cables.lid_of(gpu(12))));
  EXPECT_THAT(audit(4),
              AllOf(HasSubstr(fmt::format(
                        "address LID {} - 2 nodes have it: gpu012 mlx5_0 port 1, gpu030 mlx5_0 port 1\n",
                        cables.lid_of(gpu(12)))),
                    HasSubstr(": 1 fault")));
  fabric.console(fmt::format("Baselid \"{}\"[1] {}", gpu(30), cables.lid_of(gpu(30))));
  fabric.console(fmt::format("Guid \"{}\" 0xb8599f0300a1b2c0", gpu(30)));
  EXPECT_THAT(audit(4), HasSubstr("address GUID 0xb8599f0300a1b2c0 - 2 nodes have it: gpu012 mlx5_0 at leaf2 "
                                  "port 4, the node at leaf4 port 6\n"));
}

TEST_F(Audit, NotesMixedFirmwareAndAnIdleUplink) {
  for (const int host : {9, 10, 11, 30}) cables.set_device(gpu(host), {{"firmware", {20, 31, 1014}}});
  cables.set_device(gpu(5), {{"firmware", {20, 28, 4000}}, {"psid", "LNV0000000016"}});
  fabric.console(fmt::format("Unlink \"{}\"[21]", managed("leaf3")));
  fabric.route();
  write_text(fabric.file("tables"), fabric.must("/usr/sbin/dump_fts"));
  fabric.console(fmt::format("ReLink \"{}\"[21]", managed("leaf3")));
  fabric.start_manager("-R file -U tables");
  EXPECT_THAT(audit(0),
              AllOf(HasSubstr("(versions) model 0x101b MT_0000000223 - firmware 20.31.1014 in place of "
                              "20.39.1002 at gpu[009-011,030]\n"),
                    Not(HasSubstr("20.28")),
                    HasSubstr("(balance) leaf3 - no route leaves by uplink 21, and 24 by uplink 22\n")));
}

TEST_F(Audit, IsUnknownWhereSomethingCouldNotBeRead) {
  const auto with_silence = [&](const std::string& node, int attribute) {
    fabric.console(fmt::format("Error \"{}\" 100 {}", node, attribute));
    const std::string rows = audit(3);
    fabric.console(fmt::format("Error \"{}\" 0", node));
    return rows;
  };
  EXPECT_THAT(with_silence(managed("spine2"), 0x19),
              HasSubstr("(unknown) forwarding tables - not read at spine2\n"));
  EXPECT_THAT(with_silence(gpu(7), 0x16), HasSubstr("(unknown) P_Keys - not read at gpu007\n"));
  EXPECT_THAT(with_silence(managed("leaf2"), 0x17),
              HasSubstr("(unknown) MTUs and VLs - not read at leaf2\n"));
  EXPECT_THAT(with_silence(gpu(7), 0x11),
              AllOf(HasSubstr("(silent) leaf1 port 7"), HasSubstr("not everything could be checked")));

  const Result old = run("pmactl audit --from {}/tests/unit/fabric/version_1.sweep", PMAD_SOURCE_DIR);
  EXPECT_THAT(rows_of(old), AllOf(HasSubstr("(unknown) subnet manager - not read"),
                                  HasSubstr("(unknown) P_Keys - not read")));
}

TEST_F(Audit, SaysTheSameInEachOutputAndFromASavedSweep) {
  leave_out_of_partition(6, "limited");
  fabric.console(fmt::format("Unlink \"{}\"[21]", managed("leaf3")));
  fabric.set_counter(gpu(3), 1, "PortRcvErrors", 9000);
  cables.run("pmactl sweep -t 200 --save now.sweep");
  cables.run("pmactl sweep --from now.sweep --save hidden.sweep --anonymize");
  const auto saved = [&](std::string_view flags) {
    return run("env -C {} pmactl audit {}", fabric.file(""), flags);
  };
  const Result text = saved("--from now.sweep --all");
  EXPECT_EQ(text.status, 4);
  EXPECT_THAT(rows_of(text), AllOf(HasSubstr(": 3 faults"), Not(HasSubstr("PortRcvErrors"))));
  const auto faults_in = [](const std::string& rows) { return rows.substr(0, rows.find("advice")); };
  EXPECT_EQ(faults_in(rows_of(text)), faults_in(audit(4)));
  EXPECT_THAT(saved("--from hidden.sweep").out, AllOf(HasSubstr(": 3 faults"), Not(HasSubstr("gpu"))));

  const auto json = nlohmann::json::parse(saved("--from now.sweep --json").out);
  EXPECT_EQ(json.at("faults"), 3);
  EXPECT_EQ(json.at("managers").at(0).at("state"), "master");
  EXPECT_EQ(json.at("findings").at(0).at("findings").at(0).at("kind"), "unreachable");
  const std::string metrics = saved("--from now.sweep --prometheus --subnet compute").out;
  EXPECT_THAT(
      metrics,
      HasSubstr(
          R"(pmad_audit_finding{subject="gpu006 mlx5_0 port 1",kind="isolated",severity="fault",subnet="compute"} 1)"));
  write_text(fabric.file("audit.prom"), metrics);
  must("sh -c 'promtool check metrics <{}'", fabric.file("audit.prom"));

  saved("--from now.sweep --html --output audit.html");
  EXPECT_THAT(disagreements(read_text(fabric.file("audit.html")), text.out), testing::IsEmpty());
  const Browser browser;
  browser.open(fabric.file("audit.html"));
  EXPECT_EQ(browser.text("h1"), "3 faults");
  EXPECT_EQ(browser.count("#map .box.fault"), 3) << "both ends of the dead link, and the host's leaf";
  EXPECT_THAT(browser.take_complaints(), testing::IsEmpty());
}

TEST_F(Audit, ARecordSaysWhichJobsCouldNotReachTheirHosts) {
  EXPECT_EQ(round().status, 0);
  misroute("leaf1", 20, 30);
  EXPECT_EQ(round().status, 4);
  const std::string words = "to port 30, which has no link, so gpu[001-008] cannot reach gpu020 mlx5_0";
  EXPECT_THAT(rows_of(fabric.run("pmactl faults --record fabric.db")), HasSubstr(words));
  const Result drained = fabric.run("pmactl faults --record fabric.db --drain");
  EXPECT_EQ(drained.status, 4) << drained.err;
  EXPECT_THAT(drained.out, Not(HasSubstr("drain")));
  EXPECT_THAT(rows_of(job("gpu[002,020]")), HasSubstr(words));
  EXPECT_EQ(objections_to_alert("InfinibandFabricHostsUnreachable"), "");
  for (const char* others : {"gpu[009,020]", "gpu[002,021]"})
    EXPECT_THAT(job(others).out, HasSubstr("no fault")) << others;

  leave_out_of_partition(6, "limited");
  round();
  EXPECT_THAT(rows_of(job("gpu[002,020]")), HasSubstr("could not reach gpu020 mlx5_0"));
  EXPECT_THAT(rows_of(job("gpu[006,009]")), HasSubstr("can talk to no other host"));
  EXPECT_THAT(rows_of(fabric.run("pmactl faults --record fabric.db")),
              AllOf(HasSubstr("partition gpu006"), has_whole("1 open fault;")));
}

TEST_F(Audit, ARecordSaysThatNoMasterRan) {
  round();
  fabric.stop_manager();
  EXPECT_THAT(cables.run("pmactl sweep --record fabric.db --prometheus").out,
              ContainsRegex(R"(cable_fault\{[^}]*node="subnet manager",kind="manager",scope="subnet")"));
  EXPECT_THAT(rows_of(job("gpu[002,020]")), ContainsRegex("^since [0-9:]+ subnet manager no master answers"));
  EXPECT_EQ(objections_to_alert("InfinibandFabricNoSingleMaster"), "");
  fabric.must("pmactl ack --record fabric.db 'subnet manager' --until 1h");
  EXPECT_EQ(fabric.run("pmactl faults --record fabric.db").status, 0);
  fabric.start_manager();
  round();
  const Result told = job("gpu[002,020]");
  EXPECT_EQ(told.status, 4);
  EXPECT_THAT(told.out, HasSubstr("no master answered"));
  EXPECT_THAT(fabric.must("pmactl faults --record fabric.db"), testing::StartsWith("no open fault; "));
}

}  // namespace
}  // namespace lab
