#include "agent/packet_loop.hpp"

namespace pmad {
namespace {

std::string name_of(ibv_port_state state) {
  switch (state) {
    case IBV_PORT_INIT: return "init";
    case IBV_PORT_ARMED: return "armed";
    case IBV_PORT_ACTIVE:
    case IBV_PORT_ACTIVE_DEFER: return "active";
    default: return "down";
  }
}

}  // namespace

PacketLoop::PacketLoop(PortLink& link, const Worker& worker)
    : link_(link),
      worker_(worker),
      log_(port_log(link.port)),
      verbs_(link.port),
      agent_({link.port.number, link.counters->port_numbers()}, *link.counters, link.counters->exchange(),
             worker.wakeup(), *link.tallies, log_),
      partitions_(verbs_, agent_, worker.wakeup()),
      self_check_(link.port, worker.wakeup()),
      qp1_(link.port, verbs_, agent_) {
  sched_getaffinity(0, sizeof(inherited_cpus_), &inherited_cpus_);
}

void PacketLoop::run() {
  take_settings();
  Time spin_until = kLongAgo;
  Time look_around_at = kLongAgo;
  while (!worker_.stopping()) {
    const Time now = Clock::now();
    const bool busy = partitions_.serve(now);
    if (busy) spin_until = now + settings_.busy_poll_us * 1us;
    const Time deadline = serve_waiting(now);

    if (busy || now < spin_until || qp1_.has_backlog()) {
      if (now < look_around_at && !qp1_.has_backlog()) continue;
      attend_descriptors(kLongAgo);
      look_around_at = now + kLookAroundEvery;
    } else if (partitions_.arm()) {
      // Once more round the loop: a request that came before the arming will wake nobody.
    } else {
      sleep(deadline);
      look_around_at = Clock::now() + kLookAroundEvery;
    }
  }
}

// What waits for a snapshot rather than a packet, apart from the UD QPs. Returns when to come back.
Time PacketLoop::serve_waiting(Time now) {
  if (!report_.serving) [[unlikely]]
    register_once_sampled();
  if (qp1_.has_waiting()) [[unlikely]]
    qp1_.retry_waiting(now);
  if (!agent_.responder().is_sampling()) return kNever;
  agent_.catch_up();
  const Time due = agent_.responder().advance_sampling(now);
  return due > now ? due : kNever;
}

void PacketLoop::sleep(Time deadline) {
  const uint64_t generation = agent_.snapshots().generation();
  const bool needs_update =
      !report_.serving || qp1_.has_waiting() || partitions_.has_waiting() || agent_.responder().is_sampling();
  agent_.snapshots().set_waiting(needs_update);
  // Checked after set_waiting(), so news either shows here or wakes us. News that was adopted in this
  // round counts too: it may not have reached every waiting request yet.
  const bool has_update = needs_update && (agent_.snapshots().has_update() ||
                                           std::exchange(slept_at_generation_, generation) != generation);
  attend_descriptors(has_update ? kLongAgo
                                : std::min({deadline, qp1_.next_deadline(), partitions_.next_deadline()}));
  agent_.snapshots().set_waiting(false);
}

void PacketLoop::attend_descriptors(Time deadline) {
  std::array<pollfd, 4> descriptors{{{worker_.wakeup().fd(), POLLIN, 0},
                                     {verbs_.event_fd(), POLLIN, 0},
                                     {verbs_.completion_fd(), POLLIN, 0},
                                     {qp1_.fd(), POLLIN, 0}}};
  poll_until(descriptors, deadline);
  const auto& [orders, events, completions, requests] = descriptors;
  if (((events.revents | completions.revents | requests.revents) & (POLLERR | POLLHUP)) != 0)
    throw DeviceLost();

  // Orders and events go first, so that a request is answered under what came before it.
  if (orders.revents != 0) take_settings();
  if (events.revents != 0) handle_events();
  if (completions.revents != 0) UdQueue::disarm_fired(verbs_);
  if (requests.revents != 0 || qp1_.has_backlog()) qp1_.serve(Clock::now());
  if (self_check_.update(qp1_.last_heard())) publish();
}

void PacketLoop::take_settings() {
  worker_.wakeup().consume();
  link_.pinged = false;
  if (verbs_.is_roce()) partitions_.adopt_resolved_routes(Clock::now());

  const uint64_t sent = link_.settings_sent;
  if (sent == link_.settings_applied) return;
  const Settings old = std::exchange(settings_, link_.settings.load());
  agent_.responder().set_resp_time_value(static_cast<uint8_t>(settings_.resp_time_value));
  if (settings_.cpu_affinity != old.cpu_affinity) set_affinity();
  read_tables(true);
  link_.settings_applied = sent;
  link_.main_thread.signal();
}

void PacketLoop::set_affinity() {
  cpu_set_t cpus = settings_.cpu_affinity.empty() ? inherited_cpus_ : cpu_set_t{};
  for (const uint32_t cpu : settings_.cpu_affinity) CPU_SET(cpu, &cpus);
  if (sched_setaffinity(0, sizeof(cpus), &cpus) != 0) {
    log_->warn("cpu_affinity is not applied: none of the CPUs {} is available",
               fmt::join(settings_.cpu_affinity, ", "));
  }
}

void PacketLoop::handle_events() {
  const PortEvents events = verbs_.take_events();
  if (events.device_lost) throw DeviceLost();
  if (events.qp_failed) partitions_.recover_failed();
  if (events.tables_changed) {
    partitions_.forget_routes();
    read_tables(false);
  }
}

void PacketLoop::read_tables(bool probe_again) {
  const ibv_port_attr port = verbs_.attributes();
  PortAddressing addressing{verbs_.is_roce(), Lid{port.lid}, port.lmc, verbs_.pkeys()};
  partitions_.reconcile(addressing.pkeys, settings_);
  qp1_.redirect_to(std::move(addressing), settings_.redirect ? partitions_.qps() : std::span<PartitionQp>());
  agent_.responder().set_lane_gbaud(lane_gbaud(port.active_speed));

  report_.state = name_of(port.state);
  report_.lid = Lid{port.lid};
  report_.lmc = port.lmc;
  report_.gid = verbs_.gid_at(0);
  if (report_.serving) self_check_.port_changed(report_.state == "active", probe_again);
  publish();
}

// ClassPortInfo must announce what the source has, and OpenSM never asks twice.
void PacketLoop::register_once_sampled() {
  agent_.catch_up();
  if (!agent_.responder().knows_capabilities()) return;
  qp1_.take_requests(link_.agents);
  report_.serving = true;
  std::string qps;
  for (const auto& [pkey, qpn] : partitions_.qps()) qps += fmt::format(", QP {} for P_Key {}", qpn, pkey);
  log_->info("registered on QP1{}", qps);
  self_check_.port_changed(report_.state == "active", true);
  publish();
}

void PacketLoop::publish() {
  report_.partitions.assign(partitions_.qps().begin(), partitions_.qps().end());
  report_.obstacle = partitions_.obstacle();
  report_.finding = self_check_.finding();
  report_.finding.pmad_redirects = settings_.redirect && !report_.partitions.empty();
  link_.report.store(report_);
  link_.main_thread.signal();

  const std::string finding = explain(report_.finding, verbs_.is_roce());
  if (report_.serving && !self_check_.is_probing() && std::exchange(logged_finding_, finding) != finding) {
    log_->info("{}", finding);
  }
}

}  // namespace pmad
