// Keeps the daemon's threads in step with the host and the configuration. It turns what it sees into events
// for each port's state machine, and carries out the actions. Only the destructor waits for a thread.
#pragma once

#include "log/log.hpp"
#include "supervisor/descriptor_budget.hpp"
#include "supervisor/host.hpp"
#include "supervisor/port_fsm.hpp"
#include "supervisor/shortfall_warnings.hpp"

namespace pmad {

class Supervisor {
 public:
  static constexpr Duration kBetweenFailedScans = 1s;

  Supervisor(Config config, Host& host) : config_(std::move(config)), host_(host) {}
  ~Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  // All of it or, if it throws, none. step() must follow either of these.
  void reconfigure(Config config);
  void note_device_event();
  // To be called when a thread signals, and at the time that it returns.
  Time step();

  const Config& config() const { return config_; }
  // Why the host's devices cannot be read, so that the ports are those of an earlier scan.
  const std::string& scan_error() const { return scan_error_; }
  // Every port is serving under the latest settings, or is known to have failed.
  bool is_settled() const;
  // Pings every packet thread. Returns those that did not answer the previous ping.
  std::vector<PortId> stuck_ports();
  std::vector<PortReport> reports() const;

 private:
  struct Device {
    DevicePlan plan;
    std::unique_ptr<CounterThreads> counters;  // null until a port has started
  };

  struct Port {
    PortInfo info;
    std::shared_ptr<Device> device;
    bool is_served = false;  // otherwise it is only watched
    PortLife life;
    Time timer = kNever;
    std::unique_ptr<PacketThread> thread;
    std::shared_ptr<Tallies> tallies = std::make_shared<Tallies>();
    std::string failure;  // the last one, until the port is served again
    std::string logged_failure;
    uint64_t thread_failures = 0;
  };

  void scan();
  void adopt(HostPlan plan);
  void configure_samplers(const Device& device) const;
  bool is_wanted(const Port& port) const;
  bool add_new_ports();
  std::optional<PortEvent> observe(const Port& port) const;
  void dispatch(Port& port, PortEvent event);
  void start_thread(Port& port);
  void check_descriptors(const Port& for_port) const;
  static void report_failure(Port& port);
  static PortReport report_of(const Port& port);

  Config config_;
  Host& host_;
  const Log log_ = daemon_log();
  HostPlan plan_;
  ShortfallWarnings shortfall_warnings_;
  uint64_t reloads_ = 0;
  Time scan_at_ = kLongAgo;
  bool host_changed_ = false;
  bool plan_is_new_ = false;
  std::string scan_error_;
  std::vector<std::shared_ptr<Device>> retiring_;
  std::map<std::string, std::shared_ptr<Device>> devices_;
  std::map<PortId, Port> ports_;
};

}  // namespace pmad
