// The drop-ins of examples/, with the daemon at its usual socket.
#include "scenarios/health/health_scenario.hpp"

namespace lab {
namespace {

const std::string kExamples = PMAD_SOURCE_DIR "/examples/";

// A cluster of one node, on the guest's loopback.
class Slurm {
 public:
  Slurm() : controller_(configured("slurmctld -D -c")), node_("slurmd -D -N node1") {
    if (!eventually([] { return run("sinfo -h -o %T").out == "idle\n"; }, 20s)) {
      throw std::runtime_error("Slurm did not start:\n" + controller_.err() + node_.err());
    }
  }

  // Waits until the epilog of the last job has ended.
  static std::string node_state() {
    std::string state;
    eventually([&] { return run("squeue -h").out.empty() && !(state = must("sinfo -h -o '%T %E'")).empty(); },
               60s);
    return state;
  }

 private:
  std::string configured(const std::string& command) const {
    // With no address but 127.0.0.1, getaddrinfo() takes the host to have no IPv4.
    must("ip address replace 127.0.0.2/8 dev lo");
    // This one asks nothing of the host while no limits are enforced.
    write_text("/etc/slurm/cgroup.conf", "CgroupPlugin=cgroup/v1\n");
    write_text(
        "/etc/slurm/slurm.conf",
        fmt::format(
            "ClusterName=lab\nSlurmctldHost=localhost\nAuthType=auth/none\nCredType=cred/none\n"
            "ProctrackType=proctrack/pgid\nMailProg=/bin/true\nStateSaveLocation={0}\nSlurmdSpoolDir={0}\n"
            "MessageTimeout=60\n{1}"
            "NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1\nPartitionName=all Nodes=node1 "
            "Default=YES\n",
            files_.path().string(),
            must("sed 's|/etc/slurm/pmad|{0}slurm|; "
                 "s|^SchedulerParameters=|&batch_sched_delay=0,sched_interval=1,|' {0}slurm/slurm.conf",
                 kExamples)));
    return command;
  }

  TempDir files_;
  Process controller_;
  Process node_;
};

class Job : public Scenario {
 protected:
  void SetUp() override {
    Scenario::SetUp();
    wire("hca1/1", "symbol_error", 5000);
    wire("hca1/1", "link_downed", 12);
    daemon = std::make_unique<Daemon>();
    must(
        "sh -c 'mkdir -p /run/pmad && ln -s {} /run/pmad/control && ln -s \"$(command -v pmactl)\" "
        "/usr/bin/'",
        daemon->socket());
  }

  void TearDown() override { must("rm -rf /run/pmad /usr/bin/pmactl /var/lib/pmad-jobs"); }

  std::unique_ptr<Daemon> daemon;
};

TEST_F(Job, AFlapDrainsTheNodeUnderSlurmAndTheNextJobPasses) {
  const Slurm slurm;
  const TempDir files;
  const auto submit = [&](const std::string& script) {
    must("sbatch -o /dev/null -D {} --wrap '{}'", files.path().string(), script);
  };
  submit("touch running; until [ -e done ]; do sleep 0.2; done");
  ASSERT_TRUE(eventually([&] { return fs::exists(files / "running"); }, 60s)) << "old errors are no fault";
  const std::string began = epoch_now();
  const std::string before = must("date +%T");
  flap("hca1/1");
  const std::string after = must("date +%T");
  daemon->restart(SIGKILL);
  write_text(files / "done", "");

  const std::string state = Slurm::node_state();
  ASSERT_THAT(state, testing::MatchesRegex("drained job 1: UNHEALTHY: hca1/1 link went down at [-0-9: ]+\n"));
  const std::string time = state.substr(state.size() - before.size());
  EXPECT_TRUE(after < before || (before <= time && time <= after)) << time;  // unless midnight came between
  EXPECT_THAT(check(*daemon, "-C hca2 -C hca1/2 --since " + began), says(0, "^OK: 2 ports"));

  must("scontrol update NodeName=node1 State=RESUME");
  submit("touch next");
  EXPECT_EQ(Slurm::node_state(), "idle none\n");
  EXPECT_TRUE(fs::exists(files / "next"));

  ASSERT_EQ(daemon->reload("expect_rate = 100").status, 0);
  submit("touch refused");
  std::string job;
  EXPECT_TRUE(eventually(
      [&] { return (job = must("scontrol -o show job 3")).find("Restarts=1") != std::string::npos; }, 60s));
  EXPECT_THAT(job, testing::AllOf(Not(HasSubstr("Priority=0 ")), Not(HasSubstr("held"))))
      << "requeued, and not held";
  EXPECT_THAT(must("sinfo -h -o '%T %E'"),
              testing::ContainsRegex("^drain[a-z]* UNHEALTHY: hca0/1 runs at 40 Gb/s"));
  EXPECT_FALSE(fs::exists(files / "refused"));
}

// Debian packages neither, so each is called as its manual says.
TEST_F(Job, NhcAndNodeProblemDetectorSeeAFlap) {
  const Json plugin = Json::parse(read_text(kExamples + "node-problem-detector/pmad-link-monitor.json"));
  const Json& rule = plugin["rules"][0];
  EXPECT_EQ(rule["condition"], plugin["conditions"][0]["type"]);
  const std::string detector = fmt::format("{} {}", rule["path"].get<std::string>(),
                                           fmt::join(rule["args"].get<std::vector<std::string>>(), " "));
  const std::string config = read_text(kExamples + "nhc/nhc.conf");
  const TempDir files;
  write_text(files / "nhc",
             fmt::format("die() {{ echo \"$2\"; }}; log() {{ :; }}; syslog() {{ :; }}\n. {}nhc/pmad.nhc\n{}",
                         kExamples, config.substr(config.find("||") + 2)));

  EXPECT_EQ(run_command(detector).status, 0);
  EXPECT_EQ(run("bash {}", files / "nhc").status, 0);
  flap("hca2/1");
  EXPECT_THAT(run_command(detector), says(1, "^UNHEALTHY: hca2/1 link went down"));
  EXPECT_THAT(run("bash {}", files / "nhc"), says(1, "^check_pmad: UNHEALTHY: hca2/1 link went down"));
  ASSERT_EQ(daemon->reload("exclude = [\"*\"]").status, 0);
  EXPECT_THAT(run_command(detector), says(2, "^UNKNOWN"));
  EXPECT_EQ(run("bash {}", files / "nhc").status, 0);
}

}  // namespace
}  // namespace lab
