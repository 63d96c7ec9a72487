// The recorder's reading of the physical layer, on ibsim.
#include <gmock/gmock.h>

#include "harness/simulated_cables.hpp"

namespace lab {
namespace {

TEST(RecordedCable, ExplainTellsItsFaultAndItsReplacement) {
  SimulatedCables cables(2);
  cables.set_port("leaf0", 2, {{"serial", "OLD"}, {"symbol_ber", 1e-10}});
  cables.must("pmactl sweep --phy --record fabric.db");
  cables.set_port("leaf0", 2, {{"serial", "NEW"}, {"symbol_ber", 0}});
  cables.must("pmactl sweep --phy --record fabric.db");
  const Result result = cables.run("pmactl explain --record fabric.db leaf0 2");
  EXPECT_EQ(result.status, 4) << result.err;
  EXPECT_THAT(result.out, testing::AllOf(testing::HasSubstr("symbol BER 1.0e-10"),
                                         testing::HasSubstr("leaf0 port 2: cable OLD was replaced by NEW")));
}

TEST(RecordedCable, ARecorderReadsAFewNodesInEachRound) {
  const SimulatedCables cables(2);
  cables.must("pmactl sweep -i 0.01 -c 3 --record fabric.db --prometheus --output fabric.prom");
  EXPECT_EQ(occurrences(read_text(cables.fabric.file("fabric.prom")), "\npmad_fabric_module_info{"), 3);
  EXPECT_EQ(cables.harmful_requests(), 0);
}

}  // namespace
}  // namespace lab
