// The drop-ins of examples/, with stand-ins for the programs that they call.
#include <gmock/gmock.h>

#include "harness/process.hpp"

namespace lab {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Gate : public testing::Test {
 protected:
  Gate() {
    // It finds a flap at the Unix time in `flap`, unless `verdict` holds another line.
    tool("pmactl", R"sh(since=${3#@}
      if [ -e verdict ]; then cat verdict; exit "$(cat status)"; fi
      [ -e flap ] && [ "$since" != 0s ] &&
        [ "$(printf '%s\n' "$since" "$(cat flap)" | sort -n | head -n 1)" = "$since" ] || exit 0
      echo "UNHEALTHY: flap"; exit 1)sh");
    tool("sinfo", "cat state");
    tool("scontrol", R"(echo "$*" >>drains; echo drained >state)");
    tool("logger", R"(echo "$*" >>log)");
    write_text(files / "state", "mixed\n");
    must("cp -r '{}/examples/slurm' {}", PMAD_SOURCE_DIR, files.path().string());
    must("sed -i 's|/var/lib/pmad-jobs|notes|; s|/etc/default/pmad-gate|./settings|g; /^PATH=/d' {}",
         files / "slurm/common");
  }

  void tool(const std::string& name, const std::string& script) const {
    write_text(files / ("bin/" + name), "#!/bin/sh\n" + script + "\n");
    fs::permissions(files / ("bin/" + name), fs::perms::owner_all);
  }

  Result in_folder(const std::string& command) const {
    return run("env -i -C {0} PATH={0}/bin:/usr/bin {1}", files.path().string(), command);
  }
  int hook(const std::string& name, int job, const std::string& variables = "") const {
    return in_folder(fmt::format("SLURM_JOB_ID={} SLURMD_NODENAME=n1 {} slurm/{}", job, variables, name))
        .status;
  }
  void flap() const { write_text(files / "flap", must("date +%s.%N")); }
  void say(const std::string& verdict, int status) const {
    write_text(files / "verdict", verdict);
    write_text(files / "status", std::to_string(status));
  }
  void resume() const { write_text(files / "state", "mixed\n"); }
  std::string take(const std::string& name) const {
    std::string text = fs::exists(files / name) ? read_text(files / name) : "";
    fs::remove(files / name);
    return text;
  }

  TempDir files;
};

TEST_F(Gate, OneFlapDrainsASharedNodeOnce) {
  for (const int job : {1, 2, 3, 4}) ASSERT_EQ(hook("prolog", job), 0);
  flap();
  hook("epilog", 1);
  EXPECT_EQ(take("drains"), "update NodeName=n1 State=DRAIN Reason=job 1: UNHEALTHY: flap\n");
  resume();
  EXPECT_EQ(hook("epilog", 2), 0);
  flap();  // the repair
  EXPECT_EQ(hook("prolog", 5), 0);
  EXPECT_EQ(hook("epilog", 3), 0);
  EXPECT_THAT(take("drains"), IsEmpty());
  flap();
  hook("epilog", 4);
  EXPECT_THAT(take("drains"), HasSubstr("job 4"));
}

TEST_F(Gate, AnAdministratorsReasonStays) {
  ASSERT_EQ(hook("prolog", 1), 0);
  write_text(files / "state", "draining\n");
  say("UNHEALTHY: down", 1);
  EXPECT_EQ(hook("epilog", 1), 0) << "Slurm would set a reason of its own";
  EXPECT_EQ(hook("prolog", 2), 1);
  EXPECT_THAT(take("drains"), IsEmpty());
  EXPECT_THAT(take("log"), HasSubstr("job 1: UNHEALTHY: down"));
}

TEST_F(Gate, TheStartComesFromSlurmOrIsUnknown) {
  flap();
  EXPECT_EQ(hook("epilog", 1), 0);
  EXPECT_THAT(take("log"), HasSubstr("job 1: UNKNOWN: the job's start is not known"));
  EXPECT_THAT(take("drains"), IsEmpty());
  hook("epilog", 2, "SLURM_JOB_START_TIME=1700000000");
  EXPECT_THAT(take("drains"), HasSubstr("job 2: UNHEALTHY: flap"));
}

TEST_F(Gate, UnknownIsLoggedAndOneSettingMakesItDrain) {
  say("UNKNOWN: no daemon", 2);
  EXPECT_EQ(hook("prolog", 1), 0);
  EXPECT_EQ(hook("epilog", 1), 0);
  EXPECT_EQ(occurrences(take("log"), "job 1: UNKNOWN: no daemon"), 2);
  say("", 127);
  EXPECT_EQ(hook("prolog", 2), 0);
  EXPECT_THAT(take("log"), HasSubstr("pmactl did not run"));
  EXPECT_THAT(take("drains"), IsEmpty());
  write_text(files / "settings", "unknown=drain\n");
  EXPECT_EQ(hook("prolog", 3), 1);
  EXPECT_THAT(take("drains"), HasSubstr("Reason=UNKNOWN: pmactl did not run"));
}

// Debian does not package NHC. Like it, this resumes the node if no check has called die.
TEST_F(Gate, UnderNhcUnknownLeavesTheNodeAsItIsAndAMissingProgramFails) {
  const std::string config = read_text(PMAD_SOURCE_DIR "/examples/nhc/nhc.conf");
  const auto nhc = [&](const std::string& check) {
    write_text(files / "nhc",
               R"(die() { echo "drain $2"; exit "$1"; }; log() { :; }; syslog() { echo "log $*"; }
      ONLINE_NODE="echo resume"; . ")" PMAD_SOURCE_DIR "/examples/nhc/pmad.nhc\"\n" +
                   check + "\n$ONLINE_NODE\n");
    return in_folder("bash nhc").out;
  };
  const std::string check = config.substr(config.find("||") + 2);
  EXPECT_EQ(nhc(check), "resume\n");
  say("UNHEALTHY: down", 1);
  EXPECT_EQ(nhc(check), "drain check_pmad: UNHEALTHY: down\n");
  say("UNKNOWN: no daemon", 2);
  EXPECT_EQ(nhc(check), "log check_pmad: UNKNOWN: no daemon\n");
  EXPECT_EQ(nhc("check_pmad unknown=drain"), "drain check_pmad: UNKNOWN: no daemon\n");
  tool("pmactl", "exec no-such-program");
  EXPECT_EQ(nhc(check), "drain check_pmad: pmactl did not run (status 127)\n");
}

}  // namespace
}  // namespace lab
