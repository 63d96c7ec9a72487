#include "agent/packet_loop.hpp"

namespace pmad {

PacketLoop::PacketLoop(PortShared& shared, UmadPort registered, ClaimStore& claims, const Worker& worker)
    : shared_(shared),
      worker_(worker),
      log_(port_log(shared.port.id)),
      verbs_(shared.port.id),
      agent_({shared.port.id.number, shared.counters->port_numbers()}, *shared.counters,
             shared.counters->exchange(), worker.wakeup(), *shared.tallies, log_,
             shared.counters->sampler(shared.port.id.number).watch()),
      partitions_(verbs_, agent_, worker.wakeup()),
      table_reader_(shared.port.id, verbs_, worker.wakeup()),
      self_check_(shared.port.id, worker.wakeup()),
      qp1_(shared.port.id, std::move(registered), verbs_, agent_, partitions_),
      take_over_(shared.port, ibv_get_device_index(verbs_.context()->device), claims,
                 shared.counters->sampler(shared.port.id.number), worker) {
  sched_getaffinity(0, sizeof(inherited_cpus_), &inherited_cpus_);
  if (shared.is_registered_anew) qp1_.time_out_manager();
}

void PacketLoop::run() {
  table_reader_.start();
  Time poll_descriptors_at = kLongAgo;
  while (!worker_.stopping()) {
    const Time now = Clock::now();
    const bool polls = busy_poll_.goes_on(partitions_.serve(now), now);
    const Time deadline = serve_waiting(now);

    if (polls || qp1_.has_backlog()) {
      if (now < poll_descriptors_at && !qp1_.has_backlog()) continue;
      poll_descriptors(kLongAgo);
      poll_descriptors_at = now + kPollDescriptorsEvery;
    } else if (partitions_.arm()) {
      // Once more round the loop: a request that came before the arming will wake nobody.
      partitions_.serve_standby(now);
    } else {
      sleep(deadline);
      poll_descriptors_at = Clock::now() + kPollDescriptorsEvery;
    }
  }
}

// Does the work that was waiting for a snapshot, except on the UD QPs. Returns when to call it again.
Time PacketLoop::serve_waiting(Time now) {
  if (!awaits_snapshot()) [[likely]]
    return kNever;
  agent_.catch_up();
  // ClassPortInfo must announce what the source has, and OpenSM never asks twice.
  if (!report_.serving && tables_ && agent_.responder().knows_capabilities()) begin_serving();
  qp1_.retry_waiting(now);
  const Time due = agent_.responder().advance_sampling(now);
  return due > now ? due : kNever;
}

bool PacketLoop::awaits_snapshot() {
  return !report_.serving || qp1_.has_waiting() || agent_.responder().is_sampling();
}

void PacketLoop::sleep(Time deadline) {
  const bool needs_update = awaits_snapshot() || partitions_.has_waiting();
  agent_.snapshots().set_waiting(needs_update);
  // Checked after set_waiting(), so an update either shows here or wakes us.
  const bool has_update = needs_update && agent_.snapshots().has_update();
  poll_descriptors(has_update ? kLongAgo
                              : std::min({deadline, qp1_.next_deadline(), partitions_.next_deadline()}));
  agent_.snapshots().set_waiting(false);
}

void PacketLoop::poll_descriptors(Time deadline) {
  if (!partitions_.has_exactly(report_.partitions) || partitions_.obstacle() != report_.obstacle) publish();
  // Until the port is served, requests to QP1 wait in the kernel.
  const bool serves_qp1 = report_.serving && !take_over_.holds_up_qp1();
  std::array<pollfd, 4> descriptors{{{worker_.wakeup().fd(), POLLIN, 0},
                                     {verbs_.event_fd(), POLLIN, 0},
                                     {verbs_.completion_fd(), POLLIN, 0},
                                     {serves_qp1 ? qp1_.fd() : -1, POLLIN, 0}}};
  poll_until(descriptors, deadline);
  const auto& [wakeup, events, completions, requests] = descriptors;
  if (((events.revents | completions.revents | requests.revents) & (POLLERR | POLLHUP)) != 0)
    throw DeviceLost();

  // Events and settings go first, so that a request is answered under what came before it.
  if (events.revents != 0) handle_events();
  if (wakeup.revents != 0) take_from_other_threads();
  if (completions.revents != 0) UdQueue::disarm_fired(verbs_);
  partitions_.serve_standby(Clock::now());
  if (requests.revents != 0 || qp1_.has_backlog()) qp1_.serve(Clock::now());
  if (self_check_.update(qp1_.last_heard())) publish();
  if (tables_ && !take_over_.is_at_rest()) follow_take_over();
}

void PacketLoop::take_from_other_threads() {
  worker_.wakeup().consume();
  shared_.pinged = false;
  partitions_.adopt_resolved_routes(Clock::now());

  std::optional<PortTables> tables = table_reader_.take();
  if (tables) tables_ = tables;
  if (!tables_) return;
  const auto& pkeys = tables_->addressing.pkeys;
  const uint64_t sent = shared_.settings_sent;
  const bool has_new_settings = sent != shared_.settings_applied;
  if (!tables && !has_new_settings) return;

  if (has_new_settings) apply_settings();
  partitions_.reconcile(pkeys, settings_);
  if (tables) apply_tables(*tables);
  if (report_.serving) self_check_.port_changed(report_.state == "active", has_new_settings);
  publish();
  shared_.settings_applied = sent;
  shared_.main_thread.signal();
}

void PacketLoop::handle_events() {
  const PortEvents events = verbs_.take_events();
  if (events.device_lost) throw DeviceLost();
  if (events.qp_failed) partitions_.recover_failed();
  if (events.tables_changed) {
    if (PortWatch* watch = agent_.watch()) watch->note_link_event(events.port_errors);
    partitions_.forget_routes();
    qp1_.suspend_redirects();
    table_reader_.start();
  }
}

void PacketLoop::apply_tables(const PortTables& tables) {
  const auto& [addressing, link] = tables;
  qp1_.set_addressing(addressing);
  agent_.responder().set_lane_gbaud(info_of(link.rate.value_or(LinkRate{}).speed).lane_gbaud);
  report_.state = link.state;
  report_.lid = addressing.base_lid;
  report_.lmc = addressing.lmc;
  report_.gid = addressing.first_gid;
}

void PacketLoop::apply_settings() {
  const Settings old = std::exchange(settings_, shared_.settings.load());
  agent_.responder().set_resp_time_value(static_cast<uint8_t>(settings_.resp_time_value));
  agent_.responder().set_inquiry_slots(settings_.extra_attributes ? shared_.inquiries.get() : nullptr);
  if (settings_.cpu_affinity != old.cpu_affinity) set_affinity();
  busy_poll_.set_limit(settings_.busy_poll_us * 1us);
  take_over_.want(settings_.take_over);
}

void PacketLoop::follow_take_over() {
  if (const auto holder = take_over_.end_change()) {
    agent_.relay_to(holder->claim, holder->driver_offers);
    if (holder->was_claimed_anew) qp1_.time_out_manager();
    if (holder->was_handed_back && tables_) {
      // OpenSM would go on reading the QP that it knows, while its resets went to the hardware.
      partitions_.reconcile({}, settings_);
      partitions_.reconcile(tables_->addressing.pkeys, settings_);
      qp1_.forget_last_heard();
    }
    if (report_.serving) self_check_.start_afresh();
  }
  const bool has_finding = report_.serving && !self_check_.is_probing();
  take_over_.begin_change(has_finding ? std::optional(self_check_.finding().answerer) : std::nullopt);
  if (take_over_.report() != report_.take_over) publish();
}

void PacketLoop::set_affinity() {
  cpu_set_t cpus = settings_.cpu_affinity.empty() ? inherited_cpus_ : cpu_set_t{};
  for (const uint32_t cpu : settings_.cpu_affinity) CPU_SET(cpu, &cpus);
  if (sched_setaffinity(0, sizeof(cpus), &cpus) != 0) {
    log_->warn("cpu_affinity is not applied: none of the CPUs {} is available",
               fmt::join(settings_.cpu_affinity, ", "));
  }
}

void PacketLoop::begin_serving() {
  report_.serving = true;
  std::string qps;
  for (const auto& [pkey, qpn] : partitions_.qps()) qps += fmt::format(", QP {} for P_Key {}", qpn, pkey);
  log_->info("registered on QP1{}", qps);
  self_check_.port_changed(report_.state == "active", true);
  publish();
  worker_.wakeup().signal();  // a port that cannot be probed can be taken over at once
}

void PacketLoop::publish() {
  report_.partitions = partitions_.qps();
  const bool had_obstacle = !std::exchange(report_.obstacle, partitions_.obstacle()).empty();
  if (!had_obstacle && !report_.obstacle.empty()) {
    log_->warn("serving {}on QP1 without redirect: {}", report_.partitions.empty() ? "" : "some partitions ",
               report_.obstacle);
  }
  report_.finding = self_check_.finding();
  report_.finding.pmad_redirects = settings_.redirect && !report_.partitions.empty();
  report_.take_over = take_over_.report();
  shared_.report.store(report_);
  shared_.main_thread.signal();

  const std::string finding = explain(report_.finding, verbs_.is_roce());
  const bool is_final = report_.serving && !self_check_.is_probing() && take_over_.is_at_rest();
  if (is_final && std::exchange(logged_finding_, finding) != finding) {
    log_->info("{}", finding);
  }
}

}  // namespace pmad
