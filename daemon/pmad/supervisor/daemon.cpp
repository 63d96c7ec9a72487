#include "supervisor/daemon.hpp"

#include <systemd/sd-daemon.h>

#include <csignal>
#include <sstream>

#include "report/daemon_metrics.hpp"

namespace pmad {
namespace {

std::string state_of(const AgentReport& agent) {
  if (!agent.serving) return "not served";
  return agent.state == "active" ? fmt::format("answered by {}", to_string(agent.finding.answerer))
                                 : agent.state;
}

std::string status_line(std::span<const PortReport> ports) {
  if (ports.empty()) return "Waiting for a port to serve";
  std::vector<std::string> parts;
  for (const PortReport& port : ports) {
    parts.push_back(fmt::format("{}/{} {}", port.device, port.port, state_of(port.agent)));
  }
  return fmt::format("Serving {} of {} ports: {}",
                     std::ranges::count_if(ports, [](const PortReport& port) { return port.agent.serving; }),
                     ports.size(), fmt::join(parts, ", "));
}

}  // namespace

void Daemon::block_signals() {
  sigset_t signals{};
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGPIPE}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

Daemon::Daemon(DaemonOptions options, const Config& config)
    : options_(std::move(options)),
      device_watch_(loop_, [this] { supervisor_.rescan(); }),
      supervisor_(config, options_.state_dir, wakeup_),
      step_timer_(loop_.timer(10ms, [this] { step(); })),
      // Timers that are this loose fire together, which saves wake-ups.
      metrics_timer_(loop_.timer(250ms, [this] { write_metrics(); })),
      watchdog_timer_(loop_.timer(250ms, [this] { feed_watchdog(); })) {
  try {
    control_.emplace(loop_, options_.socket,
                     [this](Command command, const auto& respond) { handle(command, respond); });
  } catch (const std::system_error& error) {
    log_->error("pmactl cannot reach this daemon: {}; choose another path with --socket", error.what());
  }
  subscriptions_.push_back(loop_.on_readable(wakeup_.fd(), [this] { step(); }));
  subscriptions_.push_back(loop_.on_signal(SIGHUP, [this] { reload([](const std::string&) {}); }));
  for (const int signal : {SIGTERM, SIGINT}) {
    subscriptions_.push_back(loop_.on_signal(signal, [this] {
      sd_notify(0, "STOPPING=1");
      loop_.exit();
    }));
  }
  if (uint64_t limit_us = 0; sd_watchdog_enabled(0, &limit_us) > 0) {
    watchdog_period_ = std::chrono::microseconds(limit_us / 3);
    feed_watchdog();
  }
  once_settled([this] {
    write_metrics();
    sd_notify(0, "READY=1");
  });
}

void Daemon::step() {
  wakeup_.consume();
  const Time next = supervisor_.step();
  if (const std::string line = status_line(supervisor_.reports());
      std::exchange(status_line_, line) != line) {
    sd_notifyf(0, "STATUS=%s", line.c_str());
  }
  if (supervisor_.is_settled() || Clock::now() >= settle_deadline_) {
    settle_deadline_ = kNever;
    for (const auto& callback : std::exchange(awaiting_ports_, {})) callback();
  }
  step_timer_.fire_at(std::min(next, settle_deadline_));
}

void Daemon::once_settled(EventLoop::Callback callback) {
  awaiting_ports_.push_back(std::move(callback));
  settle_deadline_ = std::min(settle_deadline_, Clock::now() + kSettleLimit);
  wakeup_.signal();
}

void Daemon::handle(Command command, const ControlServer::Respond& respond) {
  switch (command) {
    case Command::status: {
      const auto reports = supervisor_.reports();
      return respond(encode_status(reports, metrics_error_, Clock::now()));
    }
    case Command::reload: return reload(respond);
  }
}

void Daemon::reload(const ControlServer::Respond& respond) {
  try {
    supervisor_.reconfigure(options_.config.load());
  } catch (const std::runtime_error& error) {
    std::istringstream reasons(error.what());
    for (std::string reason; std::getline(reasons, reason);) log_->error("not reloaded: {}", reason);
    return respond(encode_error(fmt::format("not reloaded, and nothing has changed: {}", error.what())));
  }
  set_log_level(supervisor_.config().top.log_level);
  once_settled([this, respond] {
    write_metrics();
    log_->info("configuration reloaded");
    respond(encode_success());
  });
}

void Daemon::write_metrics() {
  const Settings& settings = supervisor_.config().top;
  const std::string earlier_error = std::exchange(metrics_error_, {});
  if (settings.metrics_file.empty()) return;
  try {
    const auto reports = supervisor_.reports();
    replace_file(settings.metrics_file, daemon_metrics(reports, Clock::now()));
  } catch (const std::system_error& error) {
    metrics_error_ = error.what();
    if (metrics_error_ != earlier_error) log_->error("metrics_file: {}", metrics_error_);
  }
  metrics_timer_.fire_at(Clock::now() + settings.sample_period_ms * 1ms);
}

// Samplers are not watched: a slow source is no reason to restart.
void Daemon::feed_watchdog() {
  const std::vector<PortId> stuck = supervisor_.stuck_ports();
  for (const PortId& port : stuck) port_log(port)->critical("the packet thread is stuck");
  if (stuck.empty()) sd_notify(0, "WATCHDOG=1");
  watchdog_timer_.fire_at(Clock::now() + watchdog_period_);
}

}  // namespace pmad
