// The hardware's counters of a port that was taken over. No manager's reset reaches them, so pmad resets them
// where that is needed.
#pragma once

#include <memory>

#include "counters/attributes.hpp"
#include "counters/ledger.hpp"
#include "log/log.hpp"
#include "os/guarded.hpp"
#include "rdma/claim.hpp"

namespace pmad {

// The groups of counters for which the driver would show other values than pmad does. OpenSM takes any fall
// for a reset of the whole group, so these must all be zero when the driver answers again.
CounterSet to_reset_at_hand_back(const Ledger& ledger);
// The Sets that make a driver with these capabilities reset them: two at most.
std::vector<Mad> reset_requests(CounterSet counters, uint8_t port, Capabilities driver_offers);

class ClaimedHardware {
 public:
  // 32 bits of data last 2.8 s on mthca's fastest link. This period adds less than half of that.
  static constexpr Duration kNarrowTrafficPeriod = 1s;

  ClaimedHardware(uint8_t port, Log log) : port_(port), log_(std::move(log)) {}

  // `driver_offers` is empty if the driver's counters cannot be reset, or are not the ones that pmad reads.
  void set_claim(std::weak_ptr<const Claim> claim, std::optional<Capabilities> driver_offers) {
    held_.store({std::move(claim), driver_offers});
  }
  std::shared_ptr<const Claim> claim() const { return held_.load().claim.lock(); }

  // Tells the module what to reset when the claim ends, however it ends. Call it before the ledger is shown.
  void prepare_hand_back(const Ledger& ledger);

  bool has_narrow_traffic() const;
  // Resets 32-bit traffic counters if the sample, just read, has one that is half full. True if it did.
  bool reset_traffic_if_filling(const Sample& sample) const;

 private:
  struct Held {
    std::weak_ptr<const Claim> claim;
    std::optional<Capabilities> driver_offers;
    std::optional<CounterSet> prepared;
  };

  const uint8_t port_;
  const Log log_;
  Guarded<Held> held_;
};

}  // namespace pmad
