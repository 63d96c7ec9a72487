#include "agent/qp1_server.hpp"

namespace pmad {
namespace {

// A client sends discovery right after ClassPortInfo, or once that has timed out.
constexpr Duration kJustNow = 1s;

}  // namespace

Qp1Server::Qp1Server(const PortId& port, const VerbsPort& verbs, Agent& agent)
    : port_(port), verbs_(verbs), agent_(agent), umad_(port) {}

void Qp1Server::take_requests(UmadFdStore& store) {
  if (Fd registered = store.find(port_)) {
    umad_.resume(std::move(registered));
  } else {
    umad_.register_as_pma();
    store.keep(port_, umad_.fd());
  }
}

void Qp1Server::redirect_to(PortAddressing addressing, std::span<const PartitionQp> qps) {
  const auto drop_if_moved = [&](const WaitingRequest& request) {
    const size_t index = request.from.pkey_index;
    const bool moved = index >= std::min(addressing.pkeys.size(), addressing_.pkeys.size()) ||
                       partition_of(addressing.pkeys[index]) != partition_of(addressing_.pkeys[index]);
    if (moved) agent_.tallies().count(Drop::partition_changed);
    return moved;
  };
  waiting_.retry(drop_if_moved);
  std::erase_if(backlog_, drop_if_moved);
  addressing_ = std::move(addressing);
  qps_.assign(qps.begin(), qps.end());
}

void Qp1Server::serve(Time now) {
  read_ahead(now);
  agent_.catch_up();
  for (size_t taken = 0; taken < kBatch && !backlog_.empty(); ++taken) {
    WaitingRequest& request = backlog_.front();
    if (!settle(request, now) && !waiting_.admit(request)) agent_.tallies().count(Drop::overloaded);
    backlog_.pop_front();
  }
}

void Qp1Server::read_ahead(Time now) {
  for (size_t taken = 0; taken < kMaxBacklog; ++taken) {
    const auto message = umad_.receive();
    if (!message) return;
    const Ingress ingress = class_of(message->mad) == MadClass::discovery ? Ingress::discovery : Ingress::qp1;
    if (!agent_.accept(message->mad, message->peer, ingress, verbs_.is_roce())) continue;
    if (ingress == Ingress::qp1) last_heard_ = now;

    // The oldest goes: its sender is the likeliest to have given up.
    if (backlog_.size() == kMaxBacklog) {
      backlog_.pop_front();
      agent_.tallies().count(Drop::overloaded);
    }
    backlog_.push_back({message->mad, message->peer, {.arrived = now}});
  }
}

void Qp1Server::retry_waiting(Time now) {
  agent_.catch_up();
  if (retried_at_generation_ == agent_.snapshots().generation() && now < waiting_.next_deadline()) return;
  retried_at_generation_ = agent_.snapshots().generation();
  waiting_.retry([&](WaitingRequest& request) { return settle(request, now); });
}

bool Qp1Server::settle(WaitingRequest& request, Time now) {
  const std::optional<Redirect> redirect = redirect_for(request);
  Mad reply{};
  const Next next =
      agent_.answer(request.mad, request.from, request.progress, now, reply, redirect ? &*redirect : nullptr);
  if (next == Next::send) {
    const bool found_by_discovery = class_of(reply) == MadClass::discovery && discovery::is_from_pmad(reply);
    if (found_by_discovery) put(reply, discovery::kHearsPerfMgt, last_heard_ > now - kJustNow);
    send(reply, request.from);
  }
  return next != Next::wait;
}

// Only ClassPortInfo is redirected: OpenSM sends its clears to QP1 regardless, and can stall for good on a
// redirect of anything else.
std::optional<Redirect> Qp1Server::redirect_for(const WaitingRequest& request) const {
  if (attribute_of(request.mad) != Attribute::class_port_info || qps_.empty()) return std::nullopt;
  const Address& from = request.from;
  return build_redirect(from, verbs_.gid_at(from.path.has_grh ? from.gid_index : 0), addressing_, qps_);
}

void Qp1Server::send(const Mad& reply, const Address& to) {
  if (!verbs_.is_roce()) {
    if (umad_.send(reply, to) != 0) agent_.tallies().count(Drop::send_failed);
    return;
  }
  agent_.tallies().count(Drop::send_failed, failed_roce_sends_.exchange(0));
  if (!roce_sends_.submit(to.path.grh.peer.bytes, [this, reply, to] { send_blocking(reply, to); })) {
    agent_.tallies().count(Drop::overloaded);
  }
}

// A RoCE write can block while it holds its descriptor's lock, so each thread opens its own.
void Qp1Server::send_blocking(const Mad& reply, const Address& to) try {
  thread_local UmadPort sender(port_);
  if (sender.send(reply, to) != 0) ++failed_roce_sends_;
} catch (const std::runtime_error&) {
  ++failed_roce_sends_;
}

}  // namespace pmad
