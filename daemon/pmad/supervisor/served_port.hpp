// Keeps one port served: starts its packet thread, and after a failure says why and tries again.
#pragma once

#include "agent/port_service.hpp"

namespace pmad {

class ServedPort {
 public:
  // A port that has just appeared may fail at first, until udev has caught up; that is not logged.
  ServedPort(PortInfo info, std::shared_ptr<DeviceCounters> counters, UmadFdStore& agents,
             const Wakeup& main_thread, Settings settings, bool just_appeared);

  void configure(const Settings& settings);
  // Restarts the thread if it has ended. Returns when to call again.
  Time step(Time now);
  void retry_now() { retry_at_ = kLongAgo; }

  void request_stop();
  bool has_stopped() const { return stopping_ && (!service_ || service_->worker().finished()); }
  bool is_stopping() const { return stopping_; }
  // Serving under the latest settings, or known to have failed.
  bool is_settled() const { return !stopping_ && (service_ ? service_->is_settled() : !failure_.empty()); }
  bool answered_last_ping() { return !service_ || service_->answered_last_ping(); }

  const PortInfo& info() const { return info_; }
  const Settings& settings() const { return settings_; }
  const DeviceCounters* counters() const { return counters_.get(); }
  PortReport report() const;

 private:
  void note_failure(Time now);

  const PortInfo info_;
  const std::shared_ptr<DeviceCounters> counters_;
  const std::shared_ptr<Tallies> tallies_ = std::make_shared<Tallies>();
  UmadFdStore& agents_;
  const Wakeup& main_thread_;
  Settings settings_;
  bool stopping_ = false;
  Time quiet_until_;
  std::string failure_;
  std::string logged_failure_;
  Time retry_at_ = kLongAgo;
  Duration backoff_{};
  std::unique_ptr<PortService> service_;
};

}  // namespace pmad
