// Who answers PerfMgt, as `pmactl doctor` and the daemon find it.
#include "harness/test_agent.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Doctor = Scenario;

std::string answered_by(std::string_view device) {
  return Json::parse(run("pmactl doctor --json -C {}", device).out)["ports"][0]["answered_by"];
}

TEST_F(Doctor, FindsEachKindOfAnswererWithoutADaemon) {
  EXPECT_EQ(answered_by("hca2"), "driver");
  EXPECT_EQ(run("pmactl doctor -C hca2").status, 0);
  EXPECT_EQ(answered_by("hca1"), "nobody");
  EXPECT_EQ(run("pmactl doctor -C hca1").status, 1);
  const Qp1Agent other("hca1", 1, ordinary_pma(0));
  EXPECT_EQ(answered_by("hca1"), "another agent");
}

TEST_F(Doctor, TriesRatherThanGoingByTheName) {
  wire("hca1", "driver_pma", 1);
  wire("hca2", "driver_pma", 0);
  const Daemon daemon({.flags = "--port hca1/1 --port hca2"});
  EXPECT_EQ(answered_by("hca1"), "driver");
  EXPECT_EQ(answered_by("hca2"), "pmad");
  EXPECT_EQ(daemon.probed("hca1/1")["redirects"], false);
  EXPECT_EQ(daemon.probed("hca2/1")["redirects"], true);
  EXPECT_EQ(daemon.times_logged("hca1/1: the driver answers PerfMgt"), 1);
}

TEST_F(Doctor, ALimitedMemberIsUnknownUntilARequestComes) {
  wire("hca1/1", "pkey0", 0x7fff);
  for (const char* entry : {"pkey1", "pkey2"}) wire("hca1/1", entry, 0);
  const Daemon daemon({.flags = "--port hca1/1"});
  EXPECT_EQ(daemon.probed("hca1/1")["answered_by"], "unknown");
  const Result doctor = daemon.pmactl("doctor -C hca1 -P 1");
  EXPECT_EQ(doctor.status, 0);
  EXPECT_THAT(doctor.out, HasSubstr("unknown"));

  perfquery("", "hca1/1");
  EXPECT_EQ(daemon.status()["answered_by"], "pmad");
  EXPECT_THAT(daemon.pmactl("doctor -C hca1 -P 1").out, HasSubstr("pmad answers PerfMgt"));
  stop_subnet();  // the next one puts the P_Keys back
}

}  // namespace
}  // namespace lab
