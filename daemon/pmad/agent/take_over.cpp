#include "agent/take_over.hpp"

#include "base/fail.hpp"

namespace pmad {
namespace {

constexpr Duration kLookEvery = 10ms;
// This is long enough to confirm that a counter which went down was reset.
constexpr Duration kSamplePatience = kFallMustLast + 1s;

Capabilities capabilities_of_driver(const Claim& claim) {
  const auto reply = claim.ask_driver(make_request(Method::get, Attribute::class_port_info));
  return reply && status_of(*reply) == Status::ok ? decode_class_port_info(*reply).capabilities
                                                  : Capabilities{};
}

}  // namespace

TakeOver::TakeOver(PortInfo port, uint32_t device_index, ClaimStore& claims, Sampler& sampler,
                   const Worker& worker)
    : port_(std::move(port)),
      device_index_(device_index),
      claims_(claims),
      sampler_(sampler),
      worker_(worker),
      log_(port_log(port_.id)),
      is_held_(claims.find(port_) != nullptr),
      is_due_(is_held_) {}

void TakeOver::want(bool wanted) {
  wanted_ = wanted;
  is_due_ = is_due_ || wanted != is_held_ || !problem_.empty() || change_ != Change::none;
}

void TakeOver::begin_change(std::optional<Answerer> answerer) {
  if (!is_due_ || change_ != Change::none) return;
  // A claim that was kept through a restart needs no probe to be used again.
  if (!answerer && !(wanted_ && is_held_)) return;
  is_due_ = false;
  const bool pmad_answers = answerer == Answerer::pmad;
  if (!is_held_ && (!wanted_ || pmad_answers)) return problem_.clear();

  change_ = wanted_ ? Change::claiming : Change::handing_back;
  const bool has_begun = pool_.submit({}, [this, claims = wanted_, pmad_answers] {
    try {
      result_.store(claims ? claim_port() : hand_back(pmad_answers));
    } catch (const std::exception& error) {
      result_.store(Holder{.problem = error.what()});
    }
    worker_.wakeup().signal();
  });
  if (!has_begun) fail("cannot start a thread for take_over");
}

std::optional<TakeOver::Holder> TakeOver::end_change() {
  std::optional<Holder> holder = change_ != Change::none ? result_.exchange({}) : std::nullopt;
  if (!holder) return holder;
  holder->was_handed_back = std::exchange(change_, Change::none) == Change::handing_back;
  is_held_ = holder->driver_offers.has_value();
  if (std::exchange(problem_, holder->problem) != holder->problem && !problem_.empty())
    log_->warn("not taken over from the driver: {}", problem_);
  return holder;
}

TakeOverReport TakeOver::report() const {
  using enum TakeOverReport::State;
  if (!is_at_rest()) return {changing};
  if (is_held_) return {held};
  if (!wanted_) return {off};
  return {problem_.empty() ? not_needed : failed, problem_};
}

TakeOver::Holder TakeOver::claim_port() {
  std::shared_ptr<const Claim> claim = claims_.find(port_);
  const bool is_new = !claim;
  if (is_new) {
    claim = std::make_shared<Claim>(device_index_, port_.id.number);
    if (!with_fresh_ledger([](Ledger& ledger) { ledger.rebase_to_source(); }))
      fail("the port's totals are not available");
    // The claim is stored only now, because a process that inherits it trusts the stored baselines.
    claims_.keep(port_, claim);
    log_->info("taken over from the driver; the counters carry on from the hardware's values");
  }
  const Capabilities driver_offers = capabilities_of_driver(*claim);
  sampler_.set_claim(claim, can_reset_source() ? std::optional(driver_offers) : std::nullopt);
  return {.claim = claim, .driver_offers = driver_offers, .was_claimed_anew = is_new};
}

// Where firmware has been answering all along, managers know the hardware's values already.
TakeOver::Holder TakeOver::hand_back(bool pmad_answered) {
  const std::shared_ptr<const Claim> claim = claims_.find(port_);
  if (claim && pmad_answered && can_reset_source()) pass_resets_on(*claim);
  claims_.release({&port_, 1});
  log_->info("handed back to the driver");
  return {};
}

// The module also resets counters when a claim ends, but only for a PerfMgr, and without a last sample.
void TakeOver::pass_resets_on(const Claim& claim) {
  CounterSet counters;
  if (!with_fresh_ledger([&](const Ledger& ledger) { counters = to_reset_at_hand_back(ledger); })) return;
  bool was_reset = false;
  for (const Mad& set : reset_requests(counters, port_.id.number, capabilities_of_driver(claim)))
    was_reset = claim.ask_driver(set).has_value() || was_reset;
  if (was_reset) log_->info("reset the hardware's counters, so that no manager counts them again");
}

// Runs `action` once there is a new sample with no unconfirmed drop of a counter, or after kSamplePatience.
// Returns false if the state file cannot be read, or the port is no longer served.
bool TakeOver::with_fresh_ledger(const std::function<void(Ledger&)>& action) {
  const Time since = Clock::now();
  for (; !worker_.stopping(); std::this_thread::sleep_for(kLookEvery)) {
    const bool is_last_try = Clock::now() > since + kSamplePatience;
    if (sampler_.with_settled_ledger(is_last_try ? std::nullopt : std::optional(since), action)) return true;
    if (is_last_try) break;
  }
  return false;
}

}  // namespace pmad
