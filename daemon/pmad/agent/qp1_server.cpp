#include "agent/qp1_server.hpp"

namespace pmad {
namespace {

// A client sends discovery right after ClassPortInfo, or once that has timed out.
constexpr Duration kJustNow = 1s;

}  // namespace

Qp1Server::Qp1Server(PortId port, UmadPort registered, const VerbsPort& verbs, Agent& agent,
                     Partitions& partitions)
    : port_(std::move(port)),
      verbs_(verbs),
      agent_(agent),
      partitions_(partitions),
      umad_(std::move(registered)) {}

void Qp1Server::set_addressing(PortAddressing addressing) {
  // A request names its partition by an index, and it is not known under which table it came in.
  const auto drop_if_moved = [&](const WaitingRequest& request) {
    const PKey before = addressing_.pkey_at(request.from.pkey_index);
    const bool moved =
        is_valid(before) && partition_of(addressing.pkey_at(request.from.pkey_index)) != partition_of(before);
    if (moved) agent_.tallies().count(Drop::partition_changed);
    return moved;
  };
  waiting_.remove_if(drop_if_moved);
  std::erase_if(backlog_, drop_if_moved);
  addressing_ = std::move(addressing);
  knows_addressing_ = true;
  waiting_.make_due();
}

void Qp1Server::serve(Time now) {
  read_ahead(now);
  agent_.catch_up();
  for (size_t taken = 0; taken < kBatch && !backlog_.empty(); ++taken) {
    WaitingRequest& request = backlog_.front();
    if (!settle(request, now)) agent_.let_wait(waiting_, request);
    backlog_.pop_front();
  }
}

void Qp1Server::read_ahead(Time now) {
  for (size_t taken = 0; taken < kMaxBacklog; ++taken) {
    auto message = umad_.receive();
    if (!message) return;
    if (verbs_.is_roce()) message->peer.path.sl = 0;  // RoCE has none, and drivers put other things there
    const Ingress ingress = class_of(message->mad) == MadClass::discovery ? Ingress::discovery : Ingress::qp1;
    if (!agent_.accept(message->mad, message->peer, ingress, verbs_.is_roce())) continue;
    if (ingress == Ingress::qp1) last_heard_ = now;
    if (manager_timeout_.drops(message->mad)) continue;

    // The oldest goes: its sender is the likeliest to have given up.
    if (backlog_.size() == kMaxBacklog) {
      backlog_.pop_front();
      agent_.tallies().count(Drop::overloaded);
    }
    backlog_.push_back({message->mad, message->peer, {.arrived = now}});
  }
}

void Qp1Server::retry_waiting(Time now) {
  waiting_.retry(now, agent_.generation(), [&](WaitingRequest& request) { return settle(request, now); });
}

// Only ClassPortInfo is redirected: OpenSM sends its clears to QP1 regardless, and can stall for good on a
// redirect of anything else.
bool Qp1Server::settle(WaitingRequest& request, Time now) {
  const bool wants_redirect = attribute_of(request.mad) == Attribute::class_port_info;
  if (wants_redirect && !knows_addressing_) {
    request.progress.retry_at = kNever;
    return false;
  }
  const std::optional<Redirect> redirect = wants_redirect ? redirect_for(request.from) : std::nullopt;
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

std::optional<Redirect> Qp1Server::redirect_for(const Address& from) {
  const auto qpn = partitions_.offer_qp(addressing_.pkey_at(from.pkey_index));
  return qpn ? build_redirect(from, addressing_, *qpn) : std::nullopt;
}

void Qp1Server::send(const Mad& reply, const Address& to) {
  const bool needs_gid_table = to.path.has_grh && status_of(reply) == Status::redirect;
  if (!verbs_.is_roce() && !needs_gid_table) {
    if (umad_.send(reply, to) != 0) agent_.tallies().count(Drop::send_failed);
    return;
  }
  agent_.tallies().count(Drop::send_failed, failed_blocking_sends_.exchange(0));
  if (!blocking_sends_.submit(to.path.grh.peer.bytes, [this, reply, to] { send_blocking(reply, to); })) {
    agent_.tallies().count(Drop::overloaded);
  }
}

void Qp1Server::send_blocking(Mad reply, const Address& to) try {
  if (status_of(reply) == Status::redirect) name_asked_gid(verbs_.gid_at(to.gid_index), reply);
  // A RoCE write can block while it holds its descriptor's lock, so there each thread opens its own.
  thread_local std::optional<UmadPort> own;
  if (verbs_.is_roce() && !own) own.emplace(port_);
  if ((own ? *own : umad_).send(reply, to) != 0) ++failed_blocking_sends_;
} catch (const std::runtime_error&) {
  ++failed_blocking_sends_;
}

}  // namespace pmad
