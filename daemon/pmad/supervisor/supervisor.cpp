#include "supervisor/supervisor.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "supervisor/no_agent.hpp"

namespace pmad {
namespace {

DescriptorBudget budget_for(const HostPlan& plan) {
  DescriptorBudget budget;
  for (const auto& [name, device] : plan.devices) {
    budget.samplers += device.counted.size();
    budget.packet_threads += device.served.size();
  }
  return budget;
}

bool is_among(const std::vector<PortInfo>& ports, const PortInfo& port) {
  return std::ranges::count(ports, port) != 0;
}

}  // namespace

// All are told first, so that they stop side by side.
Supervisor::~Supervisor() {
  for (auto& [id, port] : ports_) {
    if (port.thread) port.thread->request_stop();
  }
  for (const auto& [name, device] : devices_) {
    if (device->counters) device->counters->request_stop();
  }
}

void Supervisor::reconfigure(Config config) {
  const auto needs_restart = [](std::string_view key) {
    fail("changing {} needs a restart (`systemctl restart pmad`)", key);
  };
  if (config.top.counters_dir != config_.top.counters_dir) needs_restart("counters_dir");
  for (const auto& [id, port] : ports_) {
    if (port.is_served &&
        config.for_port(port.info).receive_depth != config_.for_port(port.info).receive_depth)
      needs_restart("receive_depth");
  }
  HostPlan plan = plan_devices(config, host_.devices());

  config_ = std::move(config);
  ++reloads_;
  host_changed_ = true;
  adopt(std::move(plan));
  for (auto& [id, port] : ports_) {
    if (port.thread) port.thread->configure(config_.for_port(port.info));
  }
}

void Supervisor::note_device_event() {
  scan_at_ = kLongAgo;
  host_changed_ = true;
}

Time Supervisor::step() {
  // What a thread or udev has done is noted before the scan, so that the scan shows its cause and its
  // effects: a thread may have ended because its device is leaving, and udev may have marked a port.
  std::map<PortId, PortEvent> observed;
  for (const auto& [id, port] : ports_) {
    if (const auto event = observe(port)) observed[id] = *event;
  }
  const auto calls_for_scan = [](const auto& entry) { return entry.second != PortEvent::thread_ready; };
  if (host_.now() >= scan_at_ || std::ranges::any_of(observed, calls_for_scan)) scan();

  for (auto& [id, port] : ports_) {
    if (!is_wanted(port)) dispatch(port, PortEvent::unwanted);
    if (host_changed_) dispatch(port, PortEvent::host_changed);
    if (observed.contains(id)) dispatch(port, observed[id]);
    if (host_.now() >= port.timer) dispatch(port, PortEvent::timer_expired);
  }
  host_changed_ = false;

  const size_t gone =
      std::erase_if(ports_, [](const auto& entry) { return entry.second.life.phase == PortPhase::absent; }) +
      std::erase_if(retiring_, [](const auto& device) { return device->counters->has_ended(); });
  if (std::exchange(plan_is_new_, false) || gone > 0) host_.release(plan_.left_out);

  Time next = add_new_ports() ? kLongAgo : scan_at_;
  for (const auto& [id, port] : ports_) {
    next = std::min(next, port.thread && port.thread->has_ended() ? kLongAgo : port.timer);
  }
  return next;
}

std::optional<PortEvent> Supervisor::observe(const Port& port) const {
  const PortPhase phase = port.life.phase;
  if (phase == PortPhase::waiting_for_udev && host_.udev_has_finished(port.info))
    return PortEvent::udev_finished;
  if (port.thread && port.thread->has_ended()) return PortEvent::thread_ended;
  if (phase == PortPhase::starting && port.thread->is_ready()) return PortEvent::thread_ready;
  return std::nullopt;
}

void Supervisor::scan() {
  try {
    adopt(plan_devices(config_, host_.devices()));
  } catch (const std::runtime_error& error) {
    if (std::exchange(scan_error_, error.what()).empty())
      log_->error("cannot look for devices, so the ports stay as they are for now: {}", scan_error_);
    scan_at_ = host_.now() + kBetweenFailedScans;
  }
}

void Supervisor::adopt(HostPlan plan) {
  for (const std::string& warning : shortfall_warnings_.take_new(plan, host_.now()))
    log_->warn("{}", warning);
  plan_ = std::move(plan);
  scan_error_.clear();
  scan_at_ = shortfall_warnings_.recheck_at();
  plan_is_new_ = true;

  std::erase_if(devices_, [&](const auto& entry) {
    const auto& [name, device] = entry;
    const auto planned = plan_.devices.find(name);
    if (planned != plan_.devices.end() && planned->second.is_same_device(device->plan)) return false;
    if (device->counters) {
      log_->info("{} is no longer {}: it was removed, renamed or left out", name,
                 device->plan.served.empty() ? "watched" : "served");
      device->counters->request_stop();
      retiring_.push_back(device);
    }
    return true;
  });
  for (const auto& [name, planned] : plan_.devices) {
    Device& device = *devices_.try_emplace(name, std::make_shared<Device>()).first->second;
    device.plan = planned;
    if (device.counters) configure_samplers(device);
  }
  host_.take_stock(plan_.present);
}

void Supervisor::configure_samplers(const Device& device) const {
  const bool has_descriptors = host_.descriptor_limit() >= budget_for(plan_).comfortable();
  for (const uint8_t number : device.counters->port_numbers()) {
    // A switch's external ports go with its one agent, on port 0.
    const auto listed =
        std::ranges::find(device.plan.counted, number, [](const PortInfo& port) { return port.id.number; });
    const PortInfo& port = listed != device.plan.counted.end() ? *listed : device.plan.counted.front();
    const Settings settings = config_.for_port(port);
    const bool is_served = is_among(device.plan.served, port);
    device.counters->configure(number, {.max_age = settings.max_age_ms * 1ms,
                                        .idle_period = settings.sample_period_ms * 1ms,
                                        .watched = is_among(device.plan.watched, port),
                                        .clear_saturated = is_served && settings.clear_saturated,
                                        .exports_driver_counters = !settings.metrics_file.empty(),
                                        .keep_files_open = has_descriptors,
                                        .reloads = reloads_});
  }
}

bool Supervisor::is_wanted(const Port& port) const {
  const auto device = devices_.find(port.info.id.device);
  return device != devices_.end() && device->second == port.device &&
         is_among(port.device->plan.watched, port.info) &&
         is_among(port.device->plan.served, port.info) == port.is_served;
}

// A port whose old thread is still leaving is added in a later step.
bool Supervisor::add_new_ports() {
  const size_t before = ports_.size();
  for (const auto& [name, device] : devices_) {
    for (const PortInfo& info : device->plan.watched) {
      if (ports_.contains(info.id)) continue;
      dispatch(ports_[info.id] = {info, device, is_among(device->plan.served, info)}, PortEvent::wanted);
    }
  }
  return ports_.size() != before;
}

void Supervisor::dispatch(Port& port, PortEvent event) {
  const auto step = transition(port.life, event);
  if (!step) return;
  port.life = step->next;
  port.timer = step->timer ? host_.now() + *step->timer : kNever;
  if (port.life.phase == PortPhase::serving) port.failure = port.logged_failure = "";

  switch (step->action) {
    case PortAction::none: break;
    case PortAction::start_thread: start_thread(port); break;
    case PortAction::stop_thread: port.thread->request_stop(); break;
    case PortAction::report_failure: report_failure(port); break;
  }
}

void Supervisor::start_thread(Port& port) {
  Device& device = *port.device;
  try {
    check_descriptors(port);
    if (!device.counters) {
      device.counters = host_.start_counters(device.plan, config_.top.counters_dir);
      configure_samplers(device);
    }
    port.thread = port.is_served ? device.counters->start_packet_thread(
                                       port.info, config_.for_port(port.info), port.tallies)
                                 : std::make_unique<NoAgent>(*device.counters, port.info.id.number);
  } catch (const std::runtime_error& error) {
    port.failure = error.what();
    dispatch(port, PortEvent::thread_ended);
  }
}

void Supervisor::check_descriptors(const Port& for_port) const {
  DescriptorBudget budget{.packet_threads = 1};
  for (const auto& [name, device] : devices_) {
    if (device->counters || device == for_port.device) budget.samplers += device->plan.counted.size();
  }
  for (const auto& [id, port] : ports_)
    budget.packet_threads += static_cast<size_t>(port.is_served && port.thread);
  // A port that is only watched must leave enough descriptors for all ports that are still to be served.
  if (!for_port.is_served) budget = budget_for(plan_);
  if (budget.needed() <= host_.descriptor_limit()) return;
  fail(
      "the limit of {0} open files has no room for it: raise it with `ulimit -n {1}`, or LimitNOFILE={1} in "
      "the unit",
      host_.descriptor_limit(), budget_for(plan_).comfortable());
}

void Supervisor::report_failure(Port& port) {
  if (port.thread) {
    port.failure = std::exchange(port.thread, nullptr)->failure();
    ++port.thread_failures;
  }
  if (std::exchange(port.logged_failure, port.failure) != port.failure)
    port_log(port.info.id)->error("not {}: {}", port.is_served ? "served" : "watched", port.failure);
}

bool Supervisor::is_settled() const {
  return scan_at_ != kLongAgo && std::ranges::all_of(ports_, [](const auto& entry) {
           const Port& port = entry.second;
           return port.life.phase == PortPhase::backing_off ||
                  (port.life.phase == PortPhase::serving && port.thread->is_ready());
         });
}

std::vector<PortId> Supervisor::stuck_ports() {
  std::vector<PortId> stuck;
  for (auto& [id, port] : ports_) {
    if (port.thread && !port.thread->answered_last_ping()) stuck.push_back(id);
  }
  return stuck;
}

std::vector<PortReport> Supervisor::reports() const {
  std::vector<PortReport> reports;
  for (const auto& [id, port] : ports_) {
    if (port.is_served && port.life.phase != PortPhase::leaving) reports.push_back(report_of(port));
  }
  return reports;
}

PortReport Supervisor::report_of(const Port& port) {
  PortReport report{.device = port.info.id.device,
                    .port = port.info.id.number,
                    .guid = port.info.guid,
                    .is_roce = port.info.is_roce,
                    .phase = to_string(port.life.phase),
                    .agent = port.thread ? port.thread->report() : AgentReport{},
                    .sets = port.tallies->sets.read(),
                    .qp_recoveries = port.tallies->qp_recoveries.read(),
                    .thread_failures = port.thread_failures};
  if (!report.agent.serving) report.agent.obstacle = port.failure;
  std::ranges::transform(port.tallies->requests, report.requests.begin(), &Tally::read);
  std::ranges::transform(port.tallies->drops, report.drops.begin(), &Tally::read);
  if (!port.device->counters) return report;

  CounterThreads& counters = *port.device->counters;
  report.counters = counters.report(report.port);
  for (const uint8_t number : counters.port_numbers()) {
    if (report.port != 0 || number == 0) continue;
    if (CounterReport external = counters.report(number); external.known.any())
      report.external_ports[number] = std::move(external);
  }
  return report;
}

}  // namespace pmad
