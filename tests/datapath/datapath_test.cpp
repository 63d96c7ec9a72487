// What the lab cannot show, because its wire completes each send at once.
#include <gtest/gtest.h>

#include "datapath/rig.hpp"

namespace pmad {
namespace {

class DataPath : public testing::Test {
 protected:
  // The TID says who asked.
  void ask_from(size_t first_lid, size_t count) {
    for (size_t lid = first_lid; lid < first_lid + count; ++lid) {
      Mad request = counters_request(Method::get, kExtended, 0);
      put(request, header::kTid, lid);
      ASSERT_TRUE(Rig::nic().deliver(request, static_cast<uint16_t>(lid)));
      if (lid % 32 == 0) rig.serve();
    }
    rig.serve();
  }

  static size_t transmit() {
    size_t count = 0;
    Rig::nic().transmit([&](const Mad& reply, uint16_t lid) {
      count += static_cast<size_t>(get(reply, header::kTid) == lid);
    });
    return count;
  }

  Rig rig;
};

TEST_F(DataPath, ABatchIsOneDoorbellAndNoAllocation) {
  const uint64_t at_start = allocations();
  for (int round = 0; round < 20; ++round) {
    ask_from(1, 32);
    transmit();
  }
  const uint64_t when_warm = allocations();
  ASSERT_GT(when_warm, at_start) << "allocations are not being counted";
  for (int round = 0; round < 1000; ++round) {
    ask_from(1, 32);
    ASSERT_EQ(transmit(), 32);
  }
  EXPECT_EQ(allocations(), when_warm);
  EXPECT_EQ(Rig::nic().doorbells(), 1020);
}

TEST_F(DataPath, AStalledSendQueueKeepsItsBuffersAndDropsTheExcess) {
  ask_from(1, 2000);
  size_t answered = 0;
  for (int round = 0; round < 20; ++round) {
    answered += transmit();
    std::this_thread::sleep_for(1ms);
    rig.serve();
  }
  EXPECT_EQ(answered, UdQueue::kSendDepth + WaitingRoom::kCapacity);
  EXPECT_EQ(rig.drops(Drop::overloaded), 2000 - answered);
}

TEST_F(DataPath, AnEvictedHandleLivesUntilItsSendCompletes) {
  for (size_t lid = 1; lid <= AddressCache::kCapacity; lid += 128) {
    ask_from(lid, 128);
    transmit();
  }
  for (size_t round = 0; round < 100; ++round) {
    // The oldest entries are used once more, and pushed out while their sends are still queued.
    ask_from(1 + (round * 64), 64);
    ask_from(1 + AddressCache::kCapacity + (round * 64), 64);
    ASSERT_EQ(transmit(), 128);
    ASSERT_LE(Rig::nic().handles(), AddressCache::kCapacity + UdQueue::kSendDepth);
  }
}

TEST_F(DataPath, WaitingRequestsAreDroppedWhenTheirPartitionMoves) {
  rig.post_sample(kLongAgo);
  ask_from(1, 5);
  rig.set_table({PKey{0}, PKey{0xffff}});
  rig.post_sample(kNever);
  ask_from(6, 1);
  EXPECT_EQ(transmit(), 1);
  EXPECT_EQ(rig.drops(Drop::partition_changed), 5);
}

}  // namespace
}  // namespace pmad
