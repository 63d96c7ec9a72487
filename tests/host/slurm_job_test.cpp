// explain --job, on a real Slurm. A stand-in for sacct gives the jobs that would take too long to run.
#include <gmock/gmock.h>

#include <cmath>

#include "host/running_recorder.hpp"

namespace lab {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class SlurmJob : public testing::Test {
 protected:
  SlurmJob() {
    fabric.must("pmactl sweep --record fabric.db");
    write_text(fabric.file("bin/sacct"), fmt::format("#!/bin/sh\ncat {}\n", fabric.file("lines")));
    fs::permissions(fabric.file("bin/sacct"), fs::perms::owner_all);
  }

  Result explain(const std::string& lines) const {
    write_text(fabric.file("lines"), lines);
    return run("env PATH={}:$PATH timeout 10 pmactl explain --record {} --job 7", fabric.file("bin"),
               fabric.file("fabric.db"));
  }

  const SimulatedFabric fabric{fat_tree(2)};
};

TEST_F(SlurmJob, AHugeArrayIsRefusedQuickly) {
  std::string lines;
  for (int task = 0; task < 300'000; ++task)
    lines += fmt::format("7_{}|{}|{}|host[0-35]|1767000000\n", task, 1767000000 + task, 1767000060 + task);
  const Result result = explain(lines);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("job 7 has 300000 runs; ask for one task, such as 7_0"));
}

TEST_F(SlurmJob, EachRunIsAnsweredButNoOlderJobWithTheSameId) {
  const Result result = explain(
      "7|1735000010|1735000900|host30|1735000000\n"
      "7|1767000010|1767000900|host1|1767000000\n"
      "7|1767090000|1767090900|host2|1767000903\n");
  EXPECT_THAT(result.out, testing::ContainsRegex("^job 7 on host1, .*\njob 7 on host2, ")) << result.err;
  EXPECT_EQ(occurrences(result.out, "job 7 on"), 2);
}

// The daemons of slurm_cluster.sh. They end with the first process of their PID namespace.
class SlurmCluster {
 public:
  SlurmCluster()
      : process_(fmt::format("env -C {} unshare --net --pid --kill-child --mount-proc --map-user=nobody "
                             "--map-group=nogroup --keep-caps '{}/tests/host/slurm_cluster.sh'",
                             files_.path().string(), PMAD_SOURCE_DIR)) {
    const auto is_up = [&] { return occurrences(process_.err(), "slurmd started on") == 2; };
    if (!eventually([&] { return is_up() || !process_.running(); }, 120s) || !is_up())
      throw std::runtime_error("Slurm did not start:\n" + process_.err());
    await("sinfo -h -o '%T %D'", "idle 2\n");
  }

  Result run(std::string_view command) const { return run_command(attach(command)); }
  std::string must(std::string_view command) const { return output_of(attach(command)); }

  // Waits until sacct lists these runs of job 1, each as "ID|STATE|HOSTS".
  void await_runs(const std::string& runs) const {
    await("sh -c 'sacct -j 1 -XDPn -o JobID,State,NodeList | LC_ALL=C sort'", runs);
  }

 private:
  std::string attach(std::string_view command) const {
    return fmt::format("nsenter -t {} -U -n --preserve-credentials env -C {} SLURM_CONF={} {}",
                       process_.pid(), files_.path().string(), files_ / "slurm.conf", command);
  }

  void await(std::string_view command, const std::string& expected) const {
    std::string printed;
    if (!eventually([&] { return (printed = run(command).out) == expected; }, 60s))
      throw std::runtime_error(fmt::format("`{}` still prints:\n{}{}", command, printed, process_.err()));
  }

  TempDir files_;
  Process process_;
};

class RealSlurmJob : public testing::Test {
 protected:
  // The job runs until the file "done" exists.
  void submit(const std::string& flags) const {
    // Slurm rounds a start down to the second, and all of that second must be in the record.
    await_next_second();
    slurm.must("sbatch -o /dev/null " + flags + " --wrap 'until [ -e done ]; do sleep 0.1; done'");
  }

  void await_next_second() const {
    const double next = std::floor(epoch_seconds()) + 1;
    while (recorder.settle() < next) {
    }
  }

  void damage_cable_of_host20() const {
    recorder.settle();
    fabric.set_counter("leaf1", 3, "PortRcvErrors", 400);
    recorder.settle();
  }

  Result explain(const std::string& job_and_flags) const {
    return slurm.run(
        fmt::format("pmactl explain --record {} --wait --job {}", fabric.file("fabric.db"), job_and_flags));
  }

  // The text about each run, from its heading on.
  static std::vector<std::string> answers_in(const Result& result) {
    std::vector<std::string> answers;
    for (size_t start = 0; start < result.out.size();) {
      const size_t end = std::min(result.out.find("\njob ", start), result.out.size()) + 1;
      answers.push_back(result.out.substr(start, end - start));
      start = end;
    }
    return answers;
  }

  static auto is_clean(const std::string& heading) {
    return AllOf(StartsWith(heading), HasSubstr("\nno fault on "), HasSubstr("all of the time was recorded"),
                 Not(HasSubstr("PortRcvErrors")));
  }

  static auto has_the_errors(const std::string& heading) {
    return AllOf(StartsWith(heading), testing::ContainsRegex("PortRcvErrors \\+400\\s"),
                 HasSubstr("\n1 fault on "));
  }

  const SimulatedFabric fabric{fat_tree(2)};
  const RunningRecorder recorder{fabric};
  const SlurmCluster slurm;
};

TEST_F(RealSlurmJob, EachTaskOfAnArrayIsAnsweredForItsOwnHostAndTime) {
  submit("--array=0-2");
  slurm.await_runs("1_0|RUNNING|host1\n1_1|RUNNING|host20\n1_2|PENDING|None assigned\n");
  damage_cable_of_host20();
  const auto first = is_clean("job 1_0 on host1, ");
  const auto second = has_the_errors("job 1_1 on host20, ");
  Result result = explain("1");
  EXPECT_EQ(result.status, 4) << result.err;
  EXPECT_THAT(answers_in(result), ElementsAre(first, second));
  EXPECT_EQ(occurrences(result.out, " to now\n"), 2);
  result = explain("1_2");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("job 1_2 has not run"));

  await_next_second();
  slurm.must("scontrol update JobId=1_2 ExcNodeList=host1");
  slurm.must("touch done");
  slurm.await_runs("1_0|COMPLETED|host1\n1_1|COMPLETED|host20\n1_2|COMPLETED|host20\n");
  result = explain("1");
  EXPECT_EQ(result.status, 4) << "the worst task decides, though it is not the last";
  EXPECT_THAT(answers_in(result), ElementsAre(first, second, is_clean("job 1_2 on host20, ")));
  EXPECT_THAT(result.out, Not(HasSubstr(" to now\n")));
  EXPECT_THAT(explain("1 --html").err, HasSubstr("has 3 runs, and --html is one page"));

  result = explain("1_0");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(answers_in(result), ElementsAre(first));
  // A task also has an ID of its own, which it sees as SLURM_JOB_ID.
  for (const std::string& id : {std::string("1_1"), slurm.must("sacct -j 1_1 -XPn -o JobIDRaw")}) {
    result = explain(id);
    EXPECT_EQ(result.status, 4) << id << result.err;
    EXPECT_THAT(answers_in(result), ElementsAre(second)) << id;
  }
}

TEST_F(RealSlurmJob, EachRunOfARequeuedJobIsAnsweredForItsOwnTime) {
  submit("-w host20");
  slurm.await_runs("1|RUNNING|host20\n");
  damage_cable_of_host20();
  slurm.must("scontrol requeuehold 1");
  slurm.await_runs("1|REQUEUED|host20\n");
  const auto first = AllOf(has_the_errors("job 1 on host20, "), Not(HasSubstr(" to now\n")));
  EXPECT_THAT(answers_in(explain("1")), ElementsAre(first)) << "the next run has not begun";

  // These errors come while the job waits in the queue, and so belong to neither run.
  await_next_second();
  fabric.set_counter("leaf1", 3, "PortRcvErrors", 700);
  recorder.settle();
  await_next_second();
  slurm.must("scontrol update JobId=1 StartTime=now");
  slurm.must("scontrol release 1");
  slurm.await_runs("1|REQUEUED|host20\n1|RUNNING|host20\n");
  const Result result = explain("1");
  EXPECT_EQ(result.status, 4) << "the worst run decides, though it is not the last";
  EXPECT_THAT(answers_in(result),
              ElementsAre(first, AllOf(is_clean("job 1 on host20, "), HasSubstr(" to now\n"))));
}

}  // namespace
}  // namespace lab
