// A cable's history by its serial number, through a real record on an injected clock.
#include <gmock/gmock.h>

#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::HasSubstr;
using testing::Not;

class SerialHistory : public testing::Test, public RecordedTree {
 protected:
  SerialHistory() {
    interval = 1h;
    restart_recorder();
  }

  // Both ends of a host's cable get a reading that covers the last hour.
  void plug(const std::string& host, const std::string& serial, double raw_ber = 1e-8,
            double symbol_ber = 0) {
    constexpr double kBits = 7.65e14;
    FabricPort& near = port(host + " mlx5_0");
    for (FabricPort* end :
         {&near, &port(near.peer.value_or(CableEnd{}).node->name, near.peer.value_or(CableEnd{}).port)}) {
      const bool is_near = end == &near;
      const BitCounts bits{.time = 1h,
                           .bits = static_cast<uint64_t>(kBits),
                           .symbol = static_cast<uint64_t>(is_near ? symbol_ber * kBits : 0),
                           .corrected = static_cast<uint64_t>((is_near ? raw_ber : 1e-8) * kBits)};
      end->phy =
          std::make_shared<PhyReading>(PhyReading{.operation = PhyOperation{.is_active = true},
                                                  .cable = CableModule{.is_plugged = true, .serial = serial},
                                                  .counts = PhyCounts{{}, bits},
                                                  .earlier = {PhyCounts{}}});
    }
  }
  std::string story(const std::string& host) const { return text({host}, 1h, now - kMidnight); }
};

TEST_F(SerialHistory, ABadCableIsAFaultUntilItIsReplaced) {
  plug("gpu1", "OLD");
  run_for(5h);
  plug("gpu1", "OLD", 1e-8, 1e-10);
  run_for(3h);
  restart_recorder();
  plug("gpu1", "NEW\x1b");
  run_for(5h);
  const std::string told = story("gpu1");
  EXPECT_THAT(told,
              testing::StartsWith("04:59-07:59  gpu1 mlx5_0 port 1 - leaf1 port 1  symbol BER 1.0e-10"));
  EXPECT_EQ(lab::occurrences(told, R"(cable OLD was replaced by NEW\x1b)"), 1) << told;
  EXPECT_THAT(text({"gpu1"}, 9h, 12h), testing::StartsWith("no fault"));
}

TEST_F(SerialHistory, FollowsABadCableToAnotherPort) {
  plug("gpu1", "BAD");
  plug("gpu3", "GOOD");
  run_for(3h);
  counter("leaf1", 1, kRcvErrors) += 400;
  run_for(3h);
  plug("gpu1", "GOOD");
  plug("gpu3", "BAD");
  run_for(2h);
  EXPECT_THAT(story("gpu3"),
              HasSubstr("cable BAD was moved here from gpu1 mlx5_0 port 1, where it had 1 fault\n"));
  EXPECT_THAT(story("gpu1"), HasSubstr("cable GOOD was moved here from gpu3 mlx5_0 port 1\n"));
}

TEST_F(SerialHistory, ASplitCableOrAReseatedOneIsNoNews) {
  plug("gpu1", "SPLIT");
  run_for(3h);
  plug("gpu2", "SPLIT");
  run_for(1h);
  plug("gpu1", "");
  run_for(3h);
  plug("gpu1", "SPLIT");
  run_for(1h);
  EXPECT_THAT(story("gpu1"), Not(HasSubstr("cable SPLIT")));
}

TEST_F(SerialHistory, TellsARateThatHasRisenForAWeekAndStoresOnlyItsSteps) {
  double rate = 1e-9;
  for (int day = 0; day < 8; ++day, rate *= 2) {
    plug("gpu1", "AGING", rate);
    plug("gpu2", "STEADY", day % 2 == 0 ? 1e-8 : 2e-8);
    run_for(24h);
  }
  EXPECT_THAT(story("gpu1"), HasSubstr("the raw BER of cable AGING has risen from 1.0e-09 to 6.4e-08"));
  EXPECT_THAT(story("gpu2"), Not(HasSubstr("risen")));
  EXPECT_EQ(query("SELECT count(*) FROM modules"), 7);
}

}  // namespace
}  // namespace pmad
