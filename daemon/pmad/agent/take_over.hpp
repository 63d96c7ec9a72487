// `take_over`: moves a port's PerfMgt from the driver to pmad and back, off the packet thread, in such a way
// that a manager which keeps reading the port counts nothing twice.
#pragma once

#include "agent/claim_store.hpp"
#include "log/log.hpp"
#include "os/blocking_pool.hpp"
#include "sampling/sampler.hpp"

namespace pmad {

class TakeOver {
 public:
  // Who has the port after a change.
  struct Holder {
    std::weak_ptr<const Claim> claim;           // empty: the driver
    std::optional<Capabilities> driver_offers;  // set with a claim
    std::string problem;
    bool was_claimed_anew = false;
    bool was_handed_back = false;
  };

  // Signals `worker` when a change has ended.
  TakeOver(PortInfo port, uint32_t device_index, ClaimStore& claims, Sampler& sampler, const Worker& worker);

  // Each call gives a claim that has failed another try.
  void want(bool wanted);
  // Begins the change that is due, if any. `answerer` is empty while the port is being probed.
  void begin_change(std::optional<Answerer> answerer);
  // Once for each change that has ended.
  std::optional<Holder> end_change();

  // During a take-over pmad's counters do not yet match the driver's, so requests on QP1 must wait.
  bool holds_up_qp1() const { return change_ == Change::claiming; }
  bool is_at_rest() const { return !is_due_ && change_ == Change::none; }
  TakeOverReport report() const;

 private:
  enum class Change : uint8_t { none, claiming, handing_back };

  Holder claim_port();
  Holder hand_back(bool pmad_answered);
  bool can_reset_source() const { return !port_.is_roce && sampler_.reads_hardware(); }
  void pass_resets_on(const Claim& claim);
  bool with_fresh_ledger(const std::function<void(Ledger&)>& action);

  const PortInfo port_;
  const uint32_t device_index_;
  ClaimStore& claims_;
  Sampler& sampler_;
  const Worker& worker_;
  const Log log_;

  bool wanted_ = false;
  bool is_held_;
  bool is_due_;
  Change change_ = Change::none;
  std::string problem_;
  Guarded<std::optional<Holder>> result_;
  BlockingPool pool_{{}};
};

}  // namespace pmad
