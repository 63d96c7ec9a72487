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
    settings.phy = PhyReach::slowly;
    start_recording();
  }

  // Both ends of a host's cable get this serial number, and the host's end these error rates.
  void plug(int host, const std::string& serial, double raw_ber = 1e-8, double symbol_ber = 0) {
    const End near{fmt::format("gpu{} mlx5_0", host), 1};
    for (const End& end : {near, End{fmt::format("leaf{}", (host + 1) / 2), 2 - (host % 2)}}) {
      modules.try_emplace(end, PhyReading{.operation = PhyOperation{.is_active = true},
                                          .counts = PhyCounts{{}, {.symbol = 0}}});
      modules[end].cable = CableModule{.is_plugged = true, .serial = serial};
      rates_[end] = end == near ? std::pair(raw_ber, symbol_ber) : std::pair(1e-8, 0.0);
    }
  }

  // The firmware counts at those rates from round to round.
  std::vector<std::string> count_for(Millis span) {
    std::vector<std::string> faults;
    for (const WallTime until = time + span; time < until; faults = run_for(interval)) {
      const double bits = 2.125e11 * to_seconds(interval);
      for (auto& [end, module] : modules) {
        PhyCounts counts = module.counts.value_or(PhyCounts{});
        counts.bits.time += interval;
        counts.bits.bits += static_cast<uint64_t>(bits);
        counts.bits.corrected += static_cast<uint64_t>(rates_[end].first * bits);
        counts.bits.symbol =
            counts.bits.symbol.value_or(0) + static_cast<uint64_t>(rates_[end].second * bits);
        module.counts = counts;
      }
    }
    return faults;
  }

  std::string story(const std::string& host) const { return text({host}, 1h, elapsed()); }

 private:
  std::map<End, std::pair<double, double>> rates_;
};

TEST_F(SerialHistory, ABadCableIsAFaultUntilItIsReplaced) {
  plug(1, "OLD");
  count_for(5h);
  plug(1, "OLD", 1e-8, 1e-10);
  count_for(3h);
  restart();
  plug(1, "NEW\x1b");
  count_for(5h);
  const std::string told = story("gpu1");
  EXPECT_THAT(told,
              testing::StartsWith("04:59-07:59  gpu1 mlx5_0 port 1 - leaf1 port 1  symbol BER 1.0e-10"));
  EXPECT_EQ(lab::occurrences(told, R"(cable OLD was replaced by NEW\x1b)"), 1) << told;
  EXPECT_THAT(text({"gpu1"}, 9h, 12h), testing::StartsWith("no fault"));
}

TEST_F(SerialHistory, OldBitErrorsAreInNoWindow) {
  plug(1, "OLD", 1e-8, 1e-10);
  EXPECT_THAT(count_for(1h), testing::ElementsAre(
                                 "gpu1 mlx5_0 port 1: symbol BER 1.0e-10 in the last 60 min (limit 1e-13)"));
  plug(1, "OLD");
  for (int hour = 0; hour < 3; ++hour) {
    restart();
    EXPECT_THAT(count_for(1h), testing::IsEmpty()) << "a restart goes on from the counts in the record";
  }
  EXPECT_THAT(text({"gpu1"}, -2min, elapsed()), Not(HasSubstr("BER")));
}

TEST_F(SerialHistory, ABurstOfBitErrorsIsDatedBetweenTwoReadings) {
  interval = 10min;
  settings.phy = PhyReach::all;
  plug(1, "OLD");
  count_for(2h);
  plug(1, "OLD", 1e-8, 1e-10);
  count_for(10min);
  plug(1, "OLD");
  count_for(2h);
  EXPECT_THAT(text({"gpu1"}, 1h, 4h),
              testing::StartsWith("01:59-02:09  gpu1 mlx5_0 port 1 - leaf1 port 1  symbol BER"));
  EXPECT_THAT(text({"gpu1"}, 2h + 9min, 3h), testing::StartsWith("no fault"))
      << "though the rate of the last hour was still high";
}

TEST_F(SerialHistory, ATimeThatWasNotReadIsUnknownAndEndsNoAlarm) {
  interval = 1min;
  settings.phy = PhyReach::all;
  PhyReading& module = modules[{"leaf1", 1}];
  const PhyReading busy{.unavailable = "the device is busy", .has_failed = true};
  module = busy;
  run_for(30min);
  EXPECT_EQ(query("SELECT count(*) FROM modules"), 1);
  module = {.cable = CableModule{.is_plugged = true, .celsius = Monitor{50, Monitor::Alarms{0, 75}}}};
  run_for(30min);
  EXPECT_THAT(text({"gpu1"}, 10min, 20min), HasSubstr("1 link cannot be judged in full"));
  EXPECT_THAT(text({"gpu1"}, 40min, 50min), Not(HasSubstr("judged")));

  module = {.cable = CableModule{.is_plugged = true, .celsius = Monitor{80, Monitor::Alarms{0, 75}}}};
  run_for(10min);
  module = busy;
  run_for(30min);
  EXPECT_THAT(text({"gpu1"}, 80min, 90min), HasSubstr("module at 80 C (alarm at 75)"));
}

TEST_F(SerialHistory, FollowsABadCableToAnotherPort) {
  plug(1, "BAD");
  plug(3, "GOOD");
  count_for(3h);
  counter("leaf1", 1, kRcvErrors) += 400;
  count_for(3h);
  plug(1, "GOOD");
  plug(3, "BAD");
  count_for(2h);
  EXPECT_THAT(story("gpu3"),
              HasSubstr("cable BAD was moved here from gpu1 mlx5_0 port 1, where it had 1 fault\n"));
  EXPECT_THAT(story("gpu1"), HasSubstr("cable GOOD was moved here from gpu3 mlx5_0 port 1\n"));
}

TEST_F(SerialHistory, ASplitCableOrAReseatedOneIsNoNews) {
  plug(1, "SPLIT");
  count_for(3h);
  plug(2, "SPLIT");
  count_for(1h);
  plug(1, "");
  count_for(3h);
  plug(1, "SPLIT");
  count_for(1h);
  EXPECT_THAT(story("gpu1"), Not(HasSubstr("cable SPLIT")));
}

TEST_F(SerialHistory, TellsARateThatHasRisenForAWeekAndStoresOnlyItsSteps) {
  double rate = 1e-9;
  for (int day = 0; day < 8; ++day, rate *= 2) {
    plug(1, "AGING", rate);
    plug(2, "STEADY", day % 2 == 0 ? 1e-8 : 2e-8);
    count_for(24h);
  }
  EXPECT_THAT(story("gpu1"), HasSubstr("the raw BER of cable AGING has risen from 1.0e-09 to 6.4e-08"));
  EXPECT_THAT(story("gpu2"), Not(HasSubstr("risen")));
  EXPECT_EQ(query("SELECT count(*) FROM modules"), 7);
}

}  // namespace
}  // namespace pmad
