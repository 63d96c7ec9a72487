#include "agent/ud_server.hpp"

namespace pmad {
namespace {

constexpr Duration kWaitForSendSlots = 200us;

Path local_path_of(const ibv_wc& completion) {
  return {.lid = Lid{completion.slid}, .sl = completion.sl, .path_bits = completion.dlid_path_bits};
}

}  // namespace

UdServer::UdServer(const VerbsPort& port, PKey partition, uint16_t pkey_index, uint32_t receive_depth,
                   Agent& agent, RouteResolver& resolver)
    : port_(port),
      is_roce_(port.is_roce()),
      partition_(partition),
      agent_(agent),
      resolver_(resolver),
      queue_(port, {.pkey_index = pkey_index}, receive_depth, UdQueue::Start::on_standby) {}

bool UdServer::activate() {
  try {
    if (!queue_.is_active()) queue_.activate();
    obstacle_.clear();
  } catch (const std::runtime_error& error) {
    if (obstacle_.empty()) obstacle_ = error.what();
  }
  return queue_.is_active();
}

[[gnu::hot]] bool UdServer::serve(Time now) {
  const auto batch = queue_.receive();
  if (batch.empty() && waiting_.empty() && !queue_.needs_recovery()) return false;
  if (!queue_.is_active() && !activate_for(batch)) [[unlikely]]
    return !batch.empty();

  agent_.catch_up();
  queue_.reap_sends();
  if (!waiting_.empty()) [[unlikely]]
    retry_waiting(now);
  for (const ibv_wc& completion : batch) {
    if (!answer_at_once(completion, now)) [[unlikely]]
      take(completion, now);
  }
  queue_.flush();
  queue_.repost(batch);
  if (queue_.needs_recovery()) [[unlikely]]
    recover();
  return !batch.empty();
}

bool UdServer::activate_for(std::span<const ibv_wc> batch) {
  const auto requests = std::ranges::count(batch, IBV_WC_SUCCESS, &ibv_wc::status);
  if (requests > 0 && activate()) return true;
  agent_.tallies().count(Drop::overloaded, requests);
  queue_.repost(batch);
  if (queue_.needs_recovery()) recover();
  return false;
}

// Nearly every request in a stream. Its path has a handle, so take() has accepted that source before.
[[gnu::always_inline]] inline bool UdServer::answer_at_once(const ibv_wc& completion, Time now) {
  if (completion.status != IBV_WC_SUCCESS || !UdQueue::holds_whole_mad(completion)) return false;
  const Qpn sender{completion.src_qp};
  if ((completion.wc_flags & IBV_WC_GRH) != 0 || !is_unicast(sender) || !can_send()) return false;
  AddressCache::Entry* route = queue_.addresses().find(local_path_of(completion));
  if (route == nullptr || !route->handle) return false;
  if (!agent_.responder().respond_at_once(queue_.slot_of(completion).mad, now, queue_.next_mad()))
    return false;
  queue_.push(*route, sender);
  agent_.tallies().count(Ingress::ud);
  return true;
}

void UdServer::take(const ibv_wc& completion, Time now) {
  if (completion.status != IBV_WC_SUCCESS) [[unlikely]]
    return;
  if (!UdQueue::holds_whole_mad(completion)) [[unlikely]]
    return agent_.tallies().count(Drop::too_short);

  const UdQueue::ReceiveSlot& slot = queue_.slot_of(completion);
  Address from{.path = local_path_of(completion), .qpn = Qpn{completion.src_qp}};
  if ((completion.wc_flags & IBV_WC_GRH) != 0) {
    // RoCE has no LIDs or SLs, and its providers leave anything in those fields.
    if (is_roce_) from.path = {};
    from.path.has_grh = true;
    from.path.grh = route_from_grh(slot.grh, is_roce_);
  }
  if (!agent_.accept(slot.mad, from, Ingress::ud, is_roce_)) return;

  Progress progress{.arrived = now};
  if (!settle(slot.mad, from, progress, now)) [[unlikely]]
    agent_.let_wait(waiting_, {slot.mad, from, progress});
}

bool UdServer::settle(const Mad& request, const Address& from, Progress& progress, Time now) {
  if (!can_send()) [[unlikely]] {
    progress.retry_at = now + kWaitForSendSlots;
    return false;
  }
  // The route comes first, so that a Set is not carried out when its answer cannot be sent.
  AddressCache::Entry& route = queue_.addresses().find_or_add(from.path);
  if (route.expires < now) [[unlikely]]
    renew(route, now);
  if (!route.handle) [[unlikely]] {
    hold_for_route(route, request, from, progress);
    return true;
  }
  const Next next = agent_.answer(request, from, progress, now, queue_.next_mad());
  if (next == Next::send) queue_.push(route, from.qpn);
  return next != Next::wait;
}

void UdServer::renew(AddressCache::Entry& route, Time now) {
  if (!route.path.has_grh) {
    AddressHandle handle = port_.create_handle(route.path);
    const Time expires = handle ? kNever : now + kGlobalRouteLife;
    queue_.addresses().set_handle(route, std::move(handle), expires);
  } else if (resolver_.request(partition_, route.path)) {
    // The old handle, if there is one, serves until the new one is there.
    route.resolving = true;
    route.expires = kNever;
  }
}

void UdServer::hold_for_route(AddressCache::Entry& route, const Mad& request, const Address& from,
                              const Progress& progress) {
  if (route.resolving && route.held < kHeldPerPath && unrouted_.admit({request, from, progress})) {
    ++route.held;
  } else {
    agent_.tallies().count(Drop::no_route);
  }
}

void UdServer::adopt_route(RouteResolver::Route route, Time now) {
  const bool found = route.handle != nullptr;
  AddressCache& addresses = queue_.addresses();
  addresses.set_handle(addresses.find_or_add(route.path), std::move(route.handle), now + kGlobalRouteLife);
  unrouted_.remove_if([&](const WaitingRequest& request) {
    if (request.from.path != route.path) return false;
    if (found) {
      agent_.let_wait(
          waiting_,
          {request.mad, request.from, {.arrived = now, .ticket = request.progress.ticket, .retry_at = now}});
    } else {
      agent_.tallies().count(Drop::no_route);
    }
    return true;
  });
}

void UdServer::retry_waiting(Time now) {
  waiting_.retry(now, agent_.generation(), [&](WaitingRequest& request) {
    return settle(request.mad, request.from, request.progress, now);
  });
}

void UdServer::recover() {
  const Qpn failed = qpn();
  const bool had_failed = queue_.recover();
  agent_.tallies().count(Drop::send_failed, queue_.take_failed_sends());
  if (!had_failed) return;
  agent_.tallies().qp_recoveries.add(1);
  if (recovery_log_limit_.admit(Clock::now())) {
    agent_.log()->warn(
        "QP {} failed and was {}", failed,
        qpn() == failed ? "restarted under the same number" : fmt::format("replaced by QP {}", qpn()));
  }
}

void UdServer::rebind(uint16_t pkey_index) {
  drop_waiting();
  queue_.rebind({.pkey_index = pkey_index});
}

// The waiting requests may have arrived in another partition, which now has this P_Key index.
void UdServer::drop_waiting() {
  agent_.tallies().count(Drop::partition_changed, waiting_.size() + unrouted_.size());
  waiting_.clear();
  unrouted_.clear();
}

}  // namespace pmad
