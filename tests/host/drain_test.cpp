// examples/slurm/drain, on a real slurmctld.
#include <gmock/gmock.h>

#include <memory>

#include "host/running_recorder.hpp"

namespace lab {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

// A controller with no slurmd. It trusts everyone, so it gets a network of its own with only a loopback.
class SlurmController {
 public:
  // The nodes of `spare` are in no partition.
  explicit SlurmController(const std::string& nodes, const std::string& spare = "")
      : process_(configured(nodes, spare)) {
    const auto is_up = [&] { return occurrences(process_.err(), "Running as primary controller") > 0; };
    if (!eventually([&] { return is_up() || !process_.running(); }, 60s) || !is_up())
      throw std::runtime_error("slurmctld did not start:\n" + process_.err());
  }

  // The command, made to reach this controller as its administrator.
  std::string attach(std::string_view command) const {
    return fmt::format("nsenter -t {} -U -n --preserve-credentials env SLURM_CONF={} {}", process_.pid(),
                       files_ / "slurm.conf", command);
  }

 private:
  std::string configured(const std::string& nodes, const std::string& spare) const {
    const std::string file = files_ / "slurm.conf";
    const std::string settings = fmt::format(
        "ClusterName=lab\nSlurmctldHost=localhost\nSlurmUser=nobody\nAuthType=auth/none\nCredType=cred/none\n"
        "MailProg=/bin/true\nRebootProgram=/bin/true\nSlurmdTimeout=0\n"
        "StateSaveLocation={0}\nSlurmctldPidFile={0}/pid\n",
        files_.path().string());
    write_text(file, settings);
    const std::string all = spare.empty() ? nodes : nodes + "," + spare;
    const size_t count = occurrences(must("env SLURM_CONF={} scontrol show hostnames '{}'", file, all), "\n");
    write_text(
        file,
        fmt::format("{}NodeName={} NodeAddr={} Port=[10001-{}] State=IDLE\nPartitionName=batch Nodes={}\n",
                    settings, all, fmt::join(std::vector<std::string>(count, "127.0.0.1"), ","),
                    10000 + count, nodes));
    // As root it would set its groups, which a user namespace forbids. With no address but 127.0.0.1,
    // getaddrinfo() takes the host to have no IPv4.
    return fmt::format(
        "unshare --net --map-user=nobody --map-group=nogroup --keep-caps sh -ec 'PATH=$PATH:/usr/sbin; "
        "ip link set lo up; ip address add 127.0.0.2/8 dev lo; exec slurmctld -D -c -f {}'",
        file);
  }

  TempDir files_;
  Process process_;
};

class Drain : public testing::Test {
 protected:
  Drain() {
    tool("logger", R"(printf '%s\n' "$*" >>log)");
    tool("scontrol",
         R"(printf '%s\n' "$*" >>calls; [ "$2" != "NodeName=$REFUSED" ] && exec /usr/bin/scontrol "$@")");
    must("install '{}/examples/slurm/drain' {}", PMAD_SOURCE_DIR, files / "drain");
    must("sed -i 's|/etc/default/pmad-drain|./settings|g' {}", files / "drain");
  }

  // By default the limit is then 4.
  void start(const std::string& nodes = "gpu[01-80]", const std::string& spare = "") {
    slurm = std::make_unique<SlurmController>(nodes, spare);
  }

  void tool(const std::string& name, const std::string& script) const {
    write_text(files / ("bin/" + name), "#!/bin/sh\n" + script + "\n");
    fs::permissions(files / ("bin/" + name), fs::perms::owner_all);
  }

  // Puts a stand-in in the place of pmactl.
  void say(const std::string& lines, int status = 4) const {
    write_text(files / "lines", lines);
    tool("pmactl", fmt::format(R"(printf '%s\n' "$@" >arguments; cat lines; exit {})", status));
  }

  Result drain(const std::string& arguments = "", const std::string& variables = "") const {
    for (const char* file : {"calls", "log"}) fs::remove(files / file);
    return run_command(slurm->attach(fmt::format("env -C {0} PATH={0}/bin:\"$PATH\" {1} ./drain {2}",
                                                 files.path().string(), variables, arguments)));
  }

  void scontrol(const std::string& arguments) const { output_of(slurm->attach("scontrol " + arguments)); }

  // Each node that is out of service, as "gpu01 idle+drain REASON". Without a slurmd, any may not respond.
  std::string out_of_service() const {
    return output_of(slurm->attach(
        R"(sh -c 'sinfo -h -N -O "NodeList:0 ,StateComplete:0 ,Reason:0" | sed "s/+not_responding//; / idle none$/d"')"));
  }

  size_t updates() const { return occurrences(read_text(files / "calls"), "update NodeName="); }

  TempDir files;
  std::unique_ptr<SlurmController> slurm;
};

TEST_F(Drain, DrainsFollowsTheReasonAndResumes) {
  start();
  say("drain gpu[09-10],gpu42 leaf3 is down\n");
  Result result = drain("--record 'my fabric.db'");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(read_text(files / "arguments"), "faults\n--drain\n--record\nmy fabric.db\n");
  EXPECT_EQ(out_of_service(),
            "gpu09 idle+drain pmad: leaf3 is down\ngpu10 idle+drain pmad: leaf3 is down\n"
            "gpu42 idle+drain pmad: leaf3 is down\n");
  EXPECT_THAT(result.out, HasSubstr("pmad-drain: drained gpu10: leaf3 is down\n"));
  EXPECT_THAT(read_text(files / "log"),
              HasSubstr("-t pmad-drain -p daemon.notice -- drained gpu10: leaf3 is down\n"));

  result = drain();
  EXPECT_EQ(result.out + result.err, "");
  EXPECT_EQ(updates(), 0);

  say("drain gpu09 errors on leaf3 port 9\nresume gpu[10-12] leaf3 is back\n");
  EXPECT_EQ(drain().out,
            "pmad-drain: changed the reason of gpu09: errors on leaf3 port 9\n"
            "pmad-drain: resumed gpu10: leaf3 is back\n");
  EXPECT_EQ(out_of_service(),
            "gpu09 idle+drain pmad: errors on leaf3 port 9\ngpu42 idle+drain pmad: leaf3 is down\n")
      << "a node that no line names stays as it is";
}

TEST_F(Drain, LeavesAloneWhatOthersTookOutOfService) {
  start();
  say("drain gpu01 link is down\n");
  ASSERT_EQ(drain().status, 0);
  scontrol("update NodeName=gpu01 State=DRAIN Reason='bad DIMM, and see pmad: link is down'");
  scontrol("update NodeName=gpu02 State=DRAIN Reason='job 7: UNHEALTHY: mlx5_0/1 link went down'");
  scontrol("update NodeName=gpu03 State=DOWN Reason='Not responding'");
  scontrol("update NodeName=gpu04 State=FAIL Reason='fan 2'");
  const std::string before = out_of_service();
  ASSERT_EQ(occurrences(before, "\n"), 4);
  for (const char* line : {"drain gpu[01-04] link is down\n", "resume gpu[01-04] link is up\n"}) {
    say(line);
    EXPECT_EQ(drain().status, 0);
    EXPECT_EQ(out_of_service(), before) << line;
  }
}

TEST_F(Drain, ClearsNeitherADownStateNorADrainForAReboot) {
  start();
  say("drain gpu[01-02] link is down\n");
  ASSERT_EQ(drain().status, 0);
  // A drained node that stops responding keeps its reason in this way.
  scontrol("update NodeName=gpu01 State=DOWN Reason='pmad: link is down'");
  scontrol("reboot ASAP gpu02");
  say("resume gpu[01-02] link is up\n", 0);
  EXPECT_EQ(drain().out, "pmad-drain: resumed gpu01, which stays down: link is up\n");
  EXPECT_THAT(out_of_service(),
              testing::ContainsRegex("^gpu01 down pmad: .*\ngpu02 [a-z]+\\+drain\\+reboot"));
  EXPECT_EQ(drain().out, "");
}

TEST_F(Drain, AReasonArrivesAsItIs) {
  start();
  const std::string reason = R"x(it's $(touch stray); `touch stray` * \n %s  State=DOWN Zoë [a@b] "MT2231")x";
  say("drain gpu01 " + reason + "\n");
  EXPECT_EQ(drain().out, "pmad-drain: drained gpu01: " + reason + "\n");
  EXPECT_EQ(out_of_service(), "gpu01 idle+drain pmad: " + reason + "\n");
  EXPECT_FALSE(fs::exists(files / "stray"));
  EXPECT_EQ(drain().out, "") << "it is also read back so";
}

TEST_F(Drain, ReadsEveryFormOfHostListAndIgnoresWhatSlurmLacks) {
  start("gpu[01-80],n[8-11],r[1-2]-n.[1-2],db_1", "login1");
  say("drain oss[01-40],n[9-10],ALL,gpu[1,08],db_1,login1 link is down\ndrain r[1-2]-n.[2] leaf3 is "
      "down\n");
  const Result result = drain("", "PMAD_DRAIN_PERCENT=10");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(updates(), 7);
  for (const char* node : {"n9", "n10", "gpu08", "db_1", "login1", "r1-n.2", "r2-n.2"}) {
    EXPECT_THAT(output_of(slurm->attach(fmt::format("scontrol show node {}", node))),
                HasSubstr("State=IDLE+DRAIN"));
  }
}

// slurm.conf refuses that name alone, but not in a list.
TEST_F(Drain, ANodeNamedAllDoesNotStandForTheCluster) {
  start("gpu[01-80],ALL,all");
  say("drain ALL,all,gpu07 link is down\n");
  const Result result = drain();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("ALL is left as it is"));
  EXPECT_EQ(out_of_service(), "gpu07 idle+drain pmad: link is down\n");

  scontrol("update NodeName=ALL State=DRAIN Reason='pmad: link is down'");
  say("resume ALL,all link is up\n", 0);
  EXPECT_EQ(drain().status, 1);
  EXPECT_EQ(occurrences(out_of_service(), "+drain"), 82);
}

TEST_F(Drain, RefusesMoreThanItsShareButStillResumes) {
  start();
  scontrol("update NodeName=gpu[70-80] State=DRAIN Reason='new BIOS'");
  const auto ours = [&] { return occurrences(out_of_service(), "pmad: "); };
  say("drain gpu[01-04] leaf1 is down\n");
  EXPECT_EQ(drain().status, 0) << "what others drained does not count";
  EXPECT_EQ(ours(), 4);

  say("resume gpu01 link is up\ndrain gpu[05-06] leaf2 is down\n");
  const Result result = drain();
  EXPECT_EQ(result.status, 1);
  const auto refusal = HasSubstr("refusing to drain 2 more with 3 drained: the limit is 4 of 80 nodes");
  EXPECT_THAT(result.err, refusal);
  EXPECT_THAT(read_text(files / "log"), refusal);
  EXPECT_THAT(out_of_service(), testing::StartsWith("gpu02 "));
  EXPECT_EQ(ours(), 3);

  write_text(files / "settings", "PMAD_DRAIN_PERCENT=7\n");
  EXPECT_EQ(drain("", "PMAD_DRAIN_PERCENT=6").status, 1) << "the environment comes first";
  EXPECT_EQ(drain().status, 0);
  EXPECT_EQ(ours(), 5);
  EXPECT_EQ(drain("", "PMAD_DRAIN_PERCENT=1").status, 0) << "with nothing to add, nothing is refused";
}

TEST_F(Drain, ASmallClusterMayLoseOneNode) {
  start("gpu[01-04]");
  say("drain gpu01 link is down\n");
  EXPECT_EQ(drain().status, 0);
  say("drain gpu[01-02] link is down\n");
  EXPECT_EQ(drain().status, 1);
  say("drain gpu02 link is down\nresume gpu01 link is up\n");
  EXPECT_EQ(drain().status, 0);
  EXPECT_EQ(out_of_service(), "gpu02 idle+drain pmad: link is down\n");
}

TEST_F(Drain, AnErrorChangesNothingButAStaleRecordIsNoError) {
  start();
  const auto expect_failure = [&](const std::string& message, const std::string& variables = "") {
    const Result result = drain("", variables);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_EQ(updates(), 0) << message;
  };
  const std::string good = "drain gpu01 link is down\n";
  for (const int status : {1, 2, 127}) {
    say(good, status);
    expect_failure(fmt::format("pmactl faults failed with status {}", status));
  }
  for (const char* bad :
       {"no open fault", "drain gpu02", "drain gpu[02 link is down", "drain gpu* link is down"}) {
    say(good + bad + "\n");
    expect_failure("cannot read pmactl's line");
  }
  say(good, 3);
  expect_failure("not a whole number", "PMAD_DRAIN_PERCENT=5%");
  write_text(files / "empty.conf", "");
  expect_failure("scontrol cannot show the nodes", "SLURM_CONF=empty.conf");

  EXPECT_EQ(drain().status, 0);
  EXPECT_EQ(out_of_service(), "gpu01 idle+drain pmad: link is down\n");
  say("", 0);
  EXPECT_EQ(drain().status, 0);
  EXPECT_EQ(updates(), 0);
}

TEST_F(Drain, AnUpdateThatFailsDoesNotStopTheOthers) {
  start();
  say("drain gpu[01-02] link is down\n");
  const Result result = drain("", "REFUSED=gpu01");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.err, "pmad-drain: scontrol could not update gpu01\n");
  EXPECT_EQ(result.out, "pmad-drain: drained gpu02: link is down\n");
}

TEST_F(Drain, ADryRunOnlyTells) {
  start();
  say("drain gpu01 link is down\n");
  ASSERT_EQ(drain().status, 0);
  say("drain gpu02 link is down\nresume gpu01 link is up\n");
  EXPECT_EQ(
      drain("--dry-run").out,
      "pmad-drain: dry run: resumed gpu01: link is up\npmad-drain: dry run: drained gpu02: link is down\n");
  EXPECT_EQ(read_text(files / "arguments"), "faults\n--drain\n");
  EXPECT_THAT(read_text(files / "log"), IsEmpty());
  EXPECT_EQ(out_of_service(), "gpu01 idle+drain pmad: link is down\n");
}

TEST_F(Drain, HealthyNodesCostNoCalls) {
  start("gpu[0001-1000]");
  std::string lines = "drain gpu1000 link is down\n";
  for (int node = 1; node < 1000; ++node)
    lines += fmt::format("resume gpu{0:04} cable MT2231FT{0:05} was mended\n", node);
  say(lines);
  const auto time = time_of([&] { EXPECT_EQ(drain().status, 0); });
  fmt::print("1,000 nodes: {} ms\n", time / 1ms);
  EXPECT_EQ(occurrences(read_text(files / "calls"), "\n"), 2);
  EXPECT_EQ(out_of_service(), "gpu1000 idle+drain pmad: link is down\n");
}

TEST_F(Drain, ErrorsOnAHostsCableDrainItUntilTheFaultIsResolved) {
  start("host[0-35]");
  const SimulatedFabric fabric(fat_tree(2));
  const RunningRecorder recorder(fabric);
  const std::string record = "--record " + fabric.file("fabric.db");
  const auto after_a_round = [&] {
    recorder.settle();
    const Result result = drain(record);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  };
  EXPECT_EQ(after_a_round(), "");

  fabric.set_counter("leaf1", 3, "PortRcvErrors", 400);
  EXPECT_THAT(after_a_round(), HasSubstr("drained host20"));
  EXPECT_EQ(out_of_service(), "host20 idle+drain pmad: errors at leaf1 port 3 - host20 port 1\n");

  must("pmactl resolve host20 1 {}", record);
  EXPECT_EQ(after_a_round(), "pmad-drain: resumed host20: its cable was mended\n");
  EXPECT_EQ(out_of_service(), "");
}

}  // namespace
}  // namespace lab
