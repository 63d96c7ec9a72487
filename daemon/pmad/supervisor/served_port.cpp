#include "supervisor/served_port.hpp"

#include <algorithm>

namespace pmad {
namespace {

constexpr Duration kFirstBackoff = 250ms;
constexpr Duration kLongestBackoff = 30s;
constexpr Duration kTimeForUdev = 700ms;

}  // namespace

ServedPort::ServedPort(PortInfo info, std::shared_ptr<DeviceCounters> counters, UmadFdStore& agents,
                       const Wakeup& main_thread, Settings settings, bool just_appeared)
    : info_(std::move(info)),
      counters_(std::move(counters)),
      agents_(agents),
      main_thread_(main_thread),
      settings_(std::move(settings)),
      quiet_until_(just_appeared ? Clock::now() + kTimeForUdev : kLongAgo) {}

void ServedPort::configure(const Settings& settings) {
  settings_ = settings;
  if (service_) service_->configure(settings);
}

Time ServedPort::step(Time now) {
  if (stopping_) return kNever;
  if (service_ && service_->worker().finished()) note_failure(now);
  if (!service_ && now >= retry_at_) {
    service_ = std::make_unique<PortService>(info_.id, counters_, tallies_, agents_, main_thread_, settings_);
  }
  if (!service_) return retry_at_;
  if (service_->is_settled()) {
    failure_.clear();
    logged_failure_.clear();
    backoff_ = {};
    quiet_until_ = kNever;
  }
  return kNever;
}

void ServedPort::note_failure(Time now) {
  failure_ = service_->failure();
  service_.reset();
  // A port that worked most likely fails because its device is leaving, which is logged as such.
  if (quiet_until_ == kNever) quiet_until_ = now + kTimeForUdev;
  if (now >= quiet_until_ && std::exchange(logged_failure_, failure_) != failure_) {
    port_log(info_.id)->error("not served: {}", failure_);
  }
  backoff_ = std::clamp(2 * backoff_, kFirstBackoff, kLongestBackoff);
  retry_at_ = now + backoff_;
}

void ServedPort::request_stop() {
  stopping_ = true;
  if (service_) service_->worker().request_stop();
}

PortReport ServedPort::report() const {
  PortReport report{.device = info_.id.device,
                    .port = info_.id.number,
                    .guid = info_.guid,
                    .is_roce = info_.is_roce,
                    .agent = service_ ? service_->report() : AgentReport{},
                    .counters = counters_->sampler(info_.id.number).report(),
                    .sets = tallies_->sets.read(),
                    .qp_recoveries = tallies_->qp_recoveries.read()};
  if (!report.agent.serving && !failure_.empty()) report.agent.obstacle = failure_;
  std::ranges::transform(tallies_->requests, report.requests.begin(), &Tally::read);
  std::ranges::transform(tallies_->drops, report.drops.begin(), &Tally::read);
  for (const uint8_t number : counters_->port_numbers()) {
    if (info_.id.number != 0 || number == 0) continue;
    if (CounterReport external = counters_->sampler(number).report(); external.known.any()) {
      report.external_ports[number] = std::move(external);
    }
  }
  return report;
}

}  // namespace pmad
