// What the QPs of one port share: the responder, the snapshots that feed it, the tallies and the log.
#pragma once

#include "agent/relay.hpp"
#include "log/log.hpp"
#include "pma/waiting_room.hpp"
#include "sampling/snapshot_exchange.hpp"
#include "watch/port_watch.hpp"

namespace pmad {

enum class Next : uint8_t { send, wait, forget };

class Agent {
 public:
  Agent(const AgentLayout& layout, CounterFeed& feed, SnapshotExchange& exchange, const Wakeup& wakeup,
        Tallies& tallies, Log log, PortWatch* watch = nullptr)
      : responder_(layout, feed),
        snapshots_(exchange, wakeup),
        tallies_(tallies),
        log_(std::move(log)),
        watch_(watch) {}

  // Adopts new snapshots, if there are any.
  void catch_up() {
    if (snapshots_.has_update()) [[unlikely]]
      snapshots_.read_into(responder_);
  }

  // Counts the datagram, as a request or as a drop.
  bool accept(const Mad& mad, const Address& from, Ingress ingress, bool is_roce) {
    if (const auto reason = screen(mad, ingress)) [[unlikely]]
      return refuse(*reason);
    const bool source_is_unicast = is_unicast(from.qpn) && (is_unicast(from.path.lid) || is_roce) &&
                                   (!from.path.has_grh || from.path.grh.peer.is_unicast());
    if (!source_is_unicast) [[unlikely]]
      return refuse(Drop::bad_source);
    tallies_.count(ingress);
    return true;
  }

  Next answer(const Mad& request, const Address& from, Progress& progress, Time now, Mad& reply,
              const Redirect* redirect = nullptr) {
    const Outcome outcome = responder_.respond(request, progress, now, reply, redirect);
    if (outcome == Outcome::replied) return Next::send;
    return outcome == Outcome::for_driver ? ask_driver(request, from, progress, now, reply)
                                          : after_rare(outcome, request, from);
  }

  // With no offer, what pmad does not serve is refused.
  void relay_to(std::weak_ptr<const Claim> claim, std::optional<Capabilities> driver_offers) {
    relay_.set_claim(std::move(claim));
    responder_.set_driver(driver_offers);
  }

  void let_wait(WaitingRoom& room, const WaitingRequest& request) {
    if (!room.admit(request)) tallies_.count(Drop::overloaded);
  }

  Responder& responder() { return responder_; }
  uint64_t generation() const { return snapshots_.generation(); }
  SnapshotExchange::Reader& snapshots() { return snapshots_; }
  Tallies& tallies() { return tallies_; }
  const Log& log() const { return log_; }
  PortWatch* watch() const { return watch_; }

 private:
  bool refuse(Drop reason) {
    tallies_.count(reason);
    return false;
  }
  Next ask_driver(const Mad& request, const Address& from, Progress& progress, Time now, Mad& reply);
  Next after_rare(Outcome outcome, const Mad& request, const Address& from);

  Responder responder_;
  SnapshotExchange::Reader snapshots_;
  Tallies& tallies_;
  Log log_;
  PortWatch* watch_;
  Relay relay_;
};

}  // namespace pmad
