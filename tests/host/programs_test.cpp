// What the two programs and their installation do where there is no RDMA device.
#include <gmock/gmock.h>

#include <csignal>

#include "harness/daemon.hpp"

namespace lab {
namespace {

using testing::HasSubstr;

TEST(Programs, CheckConfigPrintsTheEffectiveSettingsOrTheMistake) {
  const TempDir folder;
  write_text(folder / "good", "max_age_ms = 7\nlog_level = 'debug'\n");
  const std::string settings =
      must("pmad --check-config --config {} --log-level error --port a/1 --port b", folder / "good");
  for (const char* line : {"max_age_ms = 7\n", "log_level = \"error\"\n", "ports = [\"a/1\", \"b\"]\n"})
    EXPECT_THAT(settings, HasSubstr(line));

  write_text(folder / "huge", std::string(65537, '\n'));
  write_text(folder / "bad", "\nmax_age = 7\n");
  for (const auto& [file, reason] :
       {std::pair("huge", "limit 65536"), {"bad", "bad:2: unknown key max_age"}, {"none", "No such file"}}) {
    const Result result = run("pmad --check-config --config {}", folder / file);
    EXPECT_EQ(result.status, 78);
    EXPECT_THAT(result.err, HasSubstr(reason));
  }
}

TEST(Programs, WrongUsageIsNamed) {
  EXPECT_EQ(must("pmad --version"), "pmad " PMAD_VERSION "\n");
  for (const char* command : {"pmad --port", "pmad --port a/b/c", "pmad --log-level loud", "pmactl",
                              "pmactl reset", "pmactl query ''", "pmactl query --agent both 1",
                              "pmactl sweep -s Symbol", "pmactl -C a/1 query -P 2", "pmactl -C a/b query",
                              "pmactl query 1 --sl 16", "pmactl sweep --json --prometheus"}) {
    const Result result = run_command(command);
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_NE(result.err, "") << command;
  }
  EXPECT_THAT(run("pmactl query rack4").err, HasSubstr("\"rack4\" is not a LID"));
  EXPECT_THAT(run("pmactl status --socket /nonexistent").err, HasSubstr("is pmad running?"));
}

TEST(Programs, EachHelpEndsWithExamples) {
  for (const char* command : {"", "status", "reload", "doctor", "check", "events", "forget", "query", "reset",
                              "watch", "sweep", "bench"}) {
    EXPECT_THAT(must("pmactl {} --help", command),
                testing::ContainsRegex("Examples:(\n  pmactl [^\n]*)+\n*$"));
  }
}

TEST(Programs, TheDaemonWaitsForAMissingDevice) {
  Daemon daemon({.flags = "--port nosuch0"});
  EXPECT_EQ(daemon.times_logged("nosuch0: no "), 1);
  EXPECT_THAT(daemon.pmactl("status").out, HasSubstr("waiting for a port"));
  EXPECT_EQ(daemon.stop(SIGTERM), 0);
}

TEST(Programs, AHostWithNoAdapterIsUnhealthyWhileTheDaemonRuns) {
  if (fs::exists("/sys/class/infiniband") && !fs::is_empty("/sys/class/infiniband"))
    GTEST_SKIP() << "this host has one";
  Daemon daemon({.flags = ""});
  const Result verdict = daemon.pmactl("check");
  EXPECT_EQ(verdict.status, 1);
  EXPECT_EQ(verdict.out, "UNHEALTHY: the host has no RDMA device\n");
  daemon.stop(SIGTERM);
  EXPECT_EQ(daemon.pmactl("check").status, 2);
  EXPECT_EQ(daemon.pmactl("check --unknown-fails").status, 1);
  EXPECT_EQ(daemon.pmactl("check --unknown-fails --nagios").status, 2);
}

TEST(Programs, InstallationIsCompleteAndKeepsTheConfiguration) {
  const TempDir root;
  const auto install = [&] {
    must("env DESTDIR={} cmake --install '{}' --prefix /usr", root.path().string(), PMAD_BUILD_DIR);
  };
  install();
  for (const char* file :
       {"sbin/pmad", "bin/pmactl", "lib/systemd/system/pmad.service", "lib/systemd/system/pmad-sweep.service",
        "lib/systemd/system/pmad-sweep@.service", "share/doc/pmad/examples/slurm/drain",
        "lib/sysusers.d/pmad.conf", "lib/udev/rules.d/70-pmad.rules", "share/man/man8/pmad.8.gz",
        "share/man/man8/pmactl.8.gz", "share/man/man5/pmad.toml.5.gz"}) {
    EXPECT_TRUE(fs::exists(root.path() / "usr" / file)) << file;
  }
  EXPECT_THAT(read_text(root / "etc/pmad/pmad.toml"), HasSubstr("redirect = true"));
  write_text(root / "etc/pmad/pmad.toml", "redirect = false\n");
  install();
  EXPECT_EQ(read_text(root / "etc/pmad/pmad.toml"), "redirect = false\n");

  const auto complete = [&](std::string_view before, std::string_view word) {
    return must(R"(bash -c '. {0}; COMP_WORDS=(pmactl {1} {2}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1));
                            _pmad pmactl {2} ${{COMP_WORDS[-2]}}; echo "${{COMPREPLY[@]}}"')",
                root / "usr/share/bash-completion/completions/pmactl", before, word);
  };
  EXPECT_EQ(complete("", "re"), "reload reset resolve\n");
  EXPECT_EQ(complete("sweep", "--lo"), "--load-cache\n");
  EXPECT_EQ(complete("query --agent", "s"), "standard\n");
  EXPECT_EQ(complete("-t 5 reset --agent", "b"), "both\n");
  EXPECT_EQ(complete("reset 4", "a"), "all\n");
  EXPECT_EQ(complete("sweep --check", "--th"), "--threshold-file\n");
  EXPECT_EQ(complete("sweep -s", "VL15Dropped,Sy"), "VL15Dropped,SymbolErrorCounter\n");
}

}  // namespace
}  // namespace lab
