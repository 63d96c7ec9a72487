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

  for (const char* command :
       {"query 1", "query --agent standard 1", "reset 1", "watch -i 0.01 -c 2 1", "bench -c 50 1"}) {
    const Result result = run_command(fabric.attach(fmt::format("pmactl {}", command)));
    EXPECT_EQ(result.status, 0) << command << result.err;
  }
}

}  // namespace
}  // namespace lab
