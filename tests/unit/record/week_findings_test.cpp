// Cases in the life of a fault that the simulated weeks came upon.
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "unit/record/followed_tree.hpp"

namespace pmad {
namespace {

class WeekFindings : public testing::Test, public FollowedTree {
 protected:
  WeekFindings() {
    cable(store, store_port);
    run_for(15min);
  }

  const End store{"store1 mlx5_0", 1};  // its host has no other
  const End store_port{"leaf1", 9};
  const End rail{"gpu1 mlx5_1", 1};
  const End rail_port{"leaf1", 2};
};

TEST_F(WeekFindings, AHostWithOneCableThatWasOffForLongLeavesNoFault) {
  count(store, kRcvData, 1'000'000);
  run_for(1min);
  unplug(store.first);
  count(store_port, kLinkDowns, 1);
  count(store_port, kRcvErrors, 200);
  run_for(30min);
  cable(store, store_port);
  port(store.first).counters.values = {};
  run_for(2min);
  EXPECT_THAT(fault_rows(), testing::IsEmpty());
}

}  // namespace
}  // namespace pmad
