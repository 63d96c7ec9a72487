// The main thread: signals, reloads, the control socket, metrics, and what systemd is told.
#pragma once

#include "config/config_file.hpp"
#include "supervisor/control_server.hpp"
#include "supervisor/device_watch.hpp"
#include "supervisor/linux_host.hpp"
#include "supervisor/supervisor.hpp"
#include "watch/inquiry_queue.hpp"

namespace pmad {

struct DaemonOptions {
  ConfigSource config;
  std::string state_dir = "/run/pmad";
  std::string memory_dir = "/var/lib/pmad";
  std::string socket{kDefaultSocket};
};

class Daemon {
 public:
  // Readiness and the answer to a reload wait for the ports, but no longer than this.
  static constexpr Duration kSettleLimit = 5s;
  static constexpr Duration kBetweenTriesToListen = 2s;

  // Before any thread starts, so that all inherit the mask.
  static void block_signals();

  // With a `config_error`, `config` is the last good one.
  Daemon(DaemonOptions options, const Config& config, std::string config_error, UmadFdStore& registrations);
  void run() { loop_.run(); }

 private:
  void step();
  void listen();
  void keep_config();
  DaemonReport report() const;
  void once_settled(EventLoop::Callback callback);
  void handle(const Request& request, const ControlServer::Respond& respond);
  void reload(const ControlServer::Respond& respond);
  void write_metrics();
  void feed_watchdog();
  void tend_histories();

  const DaemonOptions options_;
  const Log log_ = daemon_log();
  EventLoop loop_;
  Wakeup wakeup_;
  DeviceWatch device_watch_;  // before the first look at the devices, so no change falls between
  std::optional<ControlServer> control_;
  Recorders recorders_;
  InquiryQueue inquiries_{recorders_};
  RemoteInquiries remote_inquiries_{inquiries_};
  LinuxHost host_;
  Supervisor supervisor_;
  std::vector<EventLoop::Callback> awaiting_ports_;
  Time settle_deadline_ = kNever;
  std::string status_line_;
  std::string metrics_error_;
  std::string config_error_;
  std::string listen_error_;
  Duration watchdog_period_{};
  // Not at once, since the wall clock may not be set yet.
  Time drop_events_at_ = Clock::now() + 10min;
  EventLoop::Source step_timer_;
  EventLoop::Source listen_timer_;
  EventLoop::Source metrics_timer_;
  EventLoop::Source watchdog_timer_;
  EventLoop::Source history_timer_;
  std::vector<EventLoop::Source> subscriptions_;
};

}  // namespace pmad
