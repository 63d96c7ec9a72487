// pmad-dkms, built by DKMS in the guest, with the main package under real systemd.
#include "harness/package.hpp"
#include "scenarios/takeover/module.hpp"

namespace lab {
namespace {

using ExtendedTakeOverPackage = Scenario;

void expect_silent_restarts(const Way& qp1) {
  Endpoint client;
  std::jthread asking([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(50ms))
      client.send(request(kGet, kPortCounters), qp1);
  });
  must("systemctl restart pmad");
  const std::string pid = unit_property("MainPID");
  kill(std::stoi(pid), SIGKILL);
  EXPECT_TRUE(eventually(
      [&] { return unit_property("MainPID") != pid && unit_property("SubState") == "running"; }, 60s));
  asking = {};

  size_t replies = 0;
  for (; const auto arrival = client.receive(1s); ++replies) {
    ASSERT_EQ(status_of(arrival->packet), 0) << "the kernel answered";
    ASSERT_EQ(symbol_errors(arrival->packet), 0) << "the driver answered";
  }
  EXPECT_GT(replies, 0);
}

// One scenario, because the build takes most of the boot, and a lockdown cannot be lifted.
TEST_F(ExtendedTakeOverPackage, BuildsAndGivesTheUnitItsDevice) {
  EXPECT_THAT(must("dpkg-deb -f '{}'/pmad_{}_*.deb", PMAD_BUILD_DIR, PMAD_VERSION), Not(HasSubstr("dkms")));
  run_dpkg("--install");
  write_text(kUnitConfig, "ports = [\"hca2\"]\ntake_over = true\n");
  fs::create_directories("/var/lib/dkms");
  must("dpkg --force-depends --install '{}'/pmad-dkms_{}_all.deb", PMAD_BUILD_DIR, PMAD_VERSION);
  EXPECT_THAT(must("dkms status"), HasSubstr("installed"));
  ASSERT_EQ(port_status(kUnitSocket, "hca2/1")["take_over"], "held") << run("journalctl -n 60 -u pmad").out;
  EXPECT_EQ(must("stat -c '%G %a' {}", kTakeOverDevice), "pmad 660\n");

  wire("hca2/1", "symbol_error", 50);
  await_new_sample("hca2/1");
  EXPECT_EQ(perfquery("-r", "hca2/1")["SymbolErrorCounter"], 50);
  expect_silent_restarts({.lid = lid_of("hca2/1")});
  must("systemctl stop pmad");
  EXPECT_EQ(perfquery("", "hca2/1")["SymbolErrorCounter"], 50);

  // Secure Boot locks the kernel down in this way.
  ASSERT_EQ(unload_module(), 0);
  must("sh -c 'echo integrity >/sys/kernel/security/lockdown'");
  must("systemctl start pmad");
  EXPECT_FALSE(fs::exists(kTakeOverDevice));
  EXPECT_THAT(run("pmactl doctor -C hca2").out, HasSubstr("Secure Boot"));

  must("dpkg --force-depends --purge pmad-dkms");
  EXPECT_EQ(must("dkms status"), "");
}

}  // namespace
}  // namespace lab
