#include "supervisor/supervisor.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace pmad {

Supervisor::Supervisor(Config config, const fs::path& state_dir, const Wakeup& main_thread)
    : config_(std::move(config)), main_thread_(main_thread), stores_(state_dir) {
  update_devices();
}

Supervisor::~Supervisor() {
  agents_.close_all();
  for (auto& [id, port] : ports_) port.request_stop();
  for (auto& [name, device] : devices_) retire(device);
}

void Supervisor::reconfigure(Config config) {
  const auto needs_restart = [](std::string_view key) {
    fail("changing {} needs a restart (`systemctl restart pmad`)", key);
  };
  if (config.top.counters_dir != config_.top.counters_dir) needs_restart("counters_dir");
  for (const auto& [id, port] : ports_) {
    if (config.for_port(port.info()).receive_depth != port.settings().receive_depth)
      needs_restart("receive_depth");
  }
  config_ = std::move(config);
  for (auto& [id, port] : ports_) port.configure(config_.for_port(port.info()));
  just_appeared_ = false;
  update_devices();
}

void Supervisor::rescan() {
  just_appeared_ = true;
  update_devices();
}

void Supervisor::update_devices() {
  const auto plans = plan_devices(config_);
  for (auto next = devices_.begin(); next != devices_.end();) {
    auto& [name, device] = *next;
    const auto plan = plans.find(name);
    const bool present = plan != plans.end();
    // Drivers such as rxe send no event, and their removal waits until we close the device.
    const bool leaving = present && plan->second.instance == device.plan.instance && device.plan.has_verbs &&
                         !plan->second.has_verbs;
    const bool same = present && device.counters && plan->second.is_same_device(device.plan);
    if (!same && device.counters) log_->info("{} is no longer served: it was removed or left out", name);
    if (!same) retire(device);
    next = same || leaving ? std::next(next) : devices_.erase(next);
  }
  for (const auto& [name, plan] : plans) {
    const auto [entry, added] = devices_.try_emplace(name);
    Device& device = entry->second;
    if (added) {
      device.counters =
          std::make_shared<DeviceCounters>(plan.counted, config_.top.counters_dir, stores_, main_thread_);
    }
    if (!device.counters) continue;
    device.plan = plan;
    configure_samplers(device);
  }

  const auto messages = shortfalls(config_, plans);
  for (const std::string& message : messages) {
    if (!logged_shortfalls_.contains(message)) log_->warn("{}", message);
  }
  logged_shortfalls_ = {messages.begin(), messages.end()};
  for (auto& [id, port] : ports_) port.retry_now();
  main_thread_.signal();
}

void Supervisor::retire(Device& device) {
  if (!device.counters) return;
  device.counters->request_stop();
  retiring_.push_back(std::move(device.counters));
}

void Supervisor::configure_samplers(const Device& device) const {
  const auto& served = device.plan.served;
  for (const PortInfo& port : device.plan.counted) {
    // A switch's external ports go with its one agent.
    const PortInfo& agent = served.front().id.number == 0 ? served.front() : port;
    const Settings settings = config_.for_port(agent);
    const bool is_served = std::ranges::find(served, agent) != served.end();
    device.counters->sampler(port.id.number)
        .configure({.max_age = settings.max_age_ms * 1ms,
                    .idle_period = settings.sample_period_ms * 1ms,
                    .served = is_served,
                    .clear_saturated = is_served && settings.clear_saturated,
                    .read_driver_counters = is_served && port.is_roce && !settings.metrics_file.empty()});
  }
}

void Supervisor::update_ports() {
  for (auto& [id, port] : ports_) {
    const auto device = devices_.find(id.device);
    const bool wanted = device != devices_.end() && device->second.counters.get() == port.counters() &&
                        std::ranges::count(device->second.plan.served, port.info()) != 0;
    if (!wanted && !port.is_stopping()) port.request_stop();
  }
  std::erase_if(ports_, [](auto& entry) { return entry.second.has_stopped(); });

  // A port whose old thread is still stopping gets its new one in a later round.
  for (const auto& [name, device] : devices_) {
    if (!device.counters) continue;
    for (const PortInfo& port : device.plan.served) {
      ports_.try_emplace(port.id, port, device.counters, agents_, main_thread_, config_.for_port(port),
                         just_appeared_);
    }
  }
}

Time Supervisor::step() {
  update_ports();
  agents_.release_unless([&](const std::string& name) {
    return std::ranges::any_of(ports_, [&](const auto& entry) { return entry.first.name() == name; });
  });
  std::erase_if(retiring_, [](const auto& counters) { return counters->finished(); });
  stores_.prune();

  Time next = kNever;
  for (auto& [id, port] : ports_) next = std::min(next, port.step(Clock::now()));
  return next;
}

bool Supervisor::is_settled() const {
  return std::ranges::all_of(ports_, [](const auto& entry) { return entry.second.is_settled(); });
}

std::vector<PortId> Supervisor::stuck_ports() {
  std::vector<PortId> stuck;
  for (auto& [id, port] : ports_) {
    if (!port.answered_last_ping()) stuck.push_back(id);
  }
  return stuck;
}

std::vector<PortReport> Supervisor::reports() const {
  std::vector<PortReport> reports;
  for (const auto& [id, port] : ports_) {
    if (!port.is_stopping()) reports.push_back(port.report());
  }
  return reports;
}

}  // namespace pmad
