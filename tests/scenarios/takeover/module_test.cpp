// The kernel module by itself.
#include "scenarios/takeover/module.hpp"

#include <poll.h>

#include <future>

#include "harness/adapter.hpp"
#include "harness/test_agent.hpp"

namespace lab {
namespace {

class TakeOverModule : public WithModule {
 protected:
  uint64_t symbol_errors_at(std::string_view port) {
    return symbol_errors(client_.ask(request(kGet, kPortCounters), qp1_of(port)));
  }

  static bool has_hung_up(const Claim& claim) {
    pollfd state{.fd = claim.fd()};
    return poll(&state, 1, 0) == 1 && (state.revents & POLLHUP) != 0;
  }

  Endpoint client_;
};

TEST_F(TakeOverModule, TheAgentAnswersUntilTheLastDescriptorCloses) {
  wire("hca2/1", "symbol_error", 5);
  const Qp1Agent agent("hca2", 1, ordinary_pma(900));
  EXPECT_EQ(symbol_errors_at("hca2/1"), 5) << "loading changes nothing";
  int copy = -1;
  {
    const Claim claim("hca2/1");
    EXPECT_EQ(symbol_errors_at("hca2/1"), 900);
    EXPECT_EQ(unload_module(), EWOULDBLOCK);
    copy = dup(claim.fd());
  }
  EXPECT_EQ(symbol_errors_at("hca2/1"), 900);
  close(copy);
  EXPECT_EQ(symbol_errors_at("hca2/1"), 5);
}

TEST_F(TakeOverModule, AllElseStillGoesToTheDriver) {
  wire("hca1", "driver_pma", 1);
  wire("hca1/1", "symbol_error", 5);
  wire("hca1/2", "symbol_error", 6);
  const Claim claim("hca1/1");
  EXPECT_FALSE(client_.try_ask(request(kGet, kPortCounters), qp1_of("hca1/1"), 300ms))
      << "with no agent there is silence, and not the kernel's zeros";
  EXPECT_EQ(hardware("hca1/1", "symbol_error"), 5);
  EXPECT_EQ(symbol_errors_at("hca1/2"), 6);
  EXPECT_EQ(symbol_errors_at("hca2/1"), 0);
  EXPECT_THAT(must("smpquery -C hca0 nodedesc {}", lid_of("hca1/1")), HasSubstr("hca1"));
}

TEST_F(TakeOverModule, TheRelayTakesPerfMgtForAClaimedPortAndNothingElse) {
  wire("hca2/1", "symbol_error", 5);
  const Claim claim;
  Packet mad = request(kGet, kPortCounters);
  EXPECT_EQ(claim.relay(mad), ENODEV);
  ASSERT_EQ(claim.claim("hca2/1"), 0);
  ASSERT_EQ(claim.relay(mad), 0);
  EXPECT_EQ(symbol_errors(mad), 5);

  const uint64_t calls = seen("hca2/1", "pma_calls");
  // Base version, class (both of subnet management, and a vendor's), class version and method.
  for (const auto& [at, value] : {std::pair<size_t, uint8_t>{0, 0x80},
                                  {1, 0x01},
                                  {1, 0x81},
                                  {1, 0x0a},
                                  {2, 2},
                                  {3, 0x05},
                                  {3, kGetResp}}) {
    mad = request(kGet, kPortCounters);
    mad[at] = value;
    EXPECT_EQ(claim.relay(mad), EINVAL) << "byte " << at;
  }
  EXPECT_EQ(seen("hca2/1", "pma_calls"), calls);

  mad = clear_request(kPortCounters, 0x0001, 0);
  EXPECT_EQ(claim.relay(mad), 0);
  EXPECT_EQ(hardware("hca2/1", "symbol_error"), 0);
  wire("hca2", "optional_attributes", 2);
  mad = request(kGet, 0x15);
  EXPECT_EQ(claim.relay(mad), ENOMSG);
  wire("hca2", "optional_attributes", 0);
}

TEST_F(TakeOverModule, TheLastSetsThatItWasGivenReachTheDriverWhenTheClaimEnds) {
  for (const bool is_replugged : {false, true}) {
    wire("hca2/1", "symbol_error", 5);
    wire("hca2/1", "link_error_recovery", 6);
    {
      const Claim claim("hca2/1");
      EXPECT_EQ(claim.send_at_release(clear_request(kPortCounters, 2, 0, 1)), 0);
      EXPECT_EQ(claim.send_at_release(clear_request(kPortCounters, 1, 0, 1)), 0);
      EXPECT_EQ(claim.send_at_release(request(kGet, kPortCounters)), EINVAL);
      EXPECT_EQ(hardware("hca2/1", "symbol_error"), 5);
      if (is_replugged) {
        for (const int present : {0, 1}) wire("hca2", "present", present);
      }
    }
    EXPECT_EQ(hardware("hca2/1", "symbol_error"), 0);
    EXPECT_EQ(hardware("hca2/1", "link_error_recovery"), 6);
  }
}

TEST_F(TakeOverModule, RefusesWhatCannotBeClaimed) {
  const Adapter omni_path("hca2", {"omni_path 1"});
  const Adapter uplink("hca1", {"/2 representor 1"});
  const Claim claim;
  EXPECT_EQ(claim.claim("hca2/1"), EOPNOTSUPP);
  EXPECT_EQ(claim.claim("hca1/2"), EOPNOTSUPP);
  EXPECT_EQ(claim.claim("hca1/0"), EINVAL);
  EXPECT_EQ(claim.claim("hca1/3"), EINVAL);
  EXPECT_EQ(claim.claim(1'000'000, 1), ENODEV);
  ASSERT_EQ(claim.claim("hca1/1"), 0);
  EXPECT_EQ(claim.claim("hca1/1"), 0);
  EXPECT_EQ(claim.claim("sw0/0"), EINVAL);
  EXPECT_EQ(Claim().claim("hca1/1"), EBUSY);
  EXPECT_THAT(run("{} cat {}", kAsNobody, kTakeOverDevice), FailsWith(1, "Permission denied"));
}

TEST_F(TakeOverModule, ADriverWithNoPmaIsLeftAsItIs) {
  const Roce roce;
  const Claim claim("rxe0/1");
  Packet mad = request(kGet, kPortCounters);
  EXPECT_EQ(claim.relay(mad), ENOMSG);
}

TEST_F(TakeOverModule, RemovalWaitsForTheRelayAndEndsTheClaim) {
  const Claim claim("hca2/1");
  wire("hca2", "pma_delay_us", 20'000);
  auto relaying = std::async(std::launch::async, [&] {
    for (Packet mad;;) {
      if (const int error = claim.relay(mad = request(kGet, kPortCounters))) return error;
    }
  });
  const uint64_t calls = seen("hca2/1", "pma_calls");
  EXPECT_TRUE(eventually([&] { return seen("hca2/1", "pma_calls") > calls; }));
  EXPECT_FALSE(has_hung_up(claim));
  wire("hca2", "present", 0);
  EXPECT_EQ(relaying.get(), ENODEV);
  EXPECT_TRUE(has_hung_up(claim));

  wire("hca2", "present", 1);
  wire("hca2/1", "symbol_error", 5);
  EXPECT_EQ(symbol_errors_at("hca2/1"), 5);
  EXPECT_EQ(claim.claim("hca2/1"), ENODEV);
  EXPECT_EQ(Claim().claim("hca2/1"), 0);
}

TEST_F(TakeOverModule, UnloadingWaitsForACallThatSleepsInTheDriver) {
  wire("hca1", "driver_pma", 1);
  wire("hca1/2", "symbol_error", 6);
  wire("hca1", "pma_delay_us", 1'500'000);
  {
    const Claim claim("hca1/1");
    client_.send(request(kGet, kPortCounters), qp1_of("hca1/2"));
    std::this_thread::sleep_for(200ms);
  }
  EXPECT_EQ(unload_module(), 0);
  const Arrival reply = client_.receive(10s).value_or(Arrival{Packet(256)});
  load_module();
  EXPECT_EQ(symbol_errors(reply.packet), 6);
}

}  // namespace
}  // namespace lab
