#include "harness/ibsim.hpp"

#include <gmock/gmock.h>

#include "harness/fabric_counters.hpp"

namespace lab {
namespace {

TEST(Ibsim, SweepAgreesWithIbqueryerrorsOnAFatTree) {
  const SimulatedFatTree fabric;
  const auto stock = [&] {
    return parse_ibqueryerrors(output_of(fabric.attach("/usr/sbin/ibqueryerrors --counters --skip-sl")));
  };
  const FabricCounters before = stock();
  const FabricCounters discovered = parse_sweep(output_of(fabric.attach("timeout 60 pmactl sweep --json")));
  const FabricCounters cached =
      parse_sweep(output_of(fabric.attach("timeout 60 pmactl sweep --json --load-cache " + fabric.cache())));
  const FabricCounters after = stock();
  EXPECT_EQ(discovered.size(), 7200);
  EXPECT_THAT(disagreements(before, discovered, after), testing::IsEmpty());
  EXPECT_THAT(disagreements(before, cached, after), testing::IsEmpty());
}

}  // namespace
}  // namespace lab
