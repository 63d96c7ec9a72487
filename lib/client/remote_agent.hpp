// One PMA on the fabric: finds where it really answers, then reads and resets its counters.
#pragma once

#include <stdexcept>

#include "client/routing.hpp"
#include "counters/port_reading.hpp"
#include "counters/port_status.hpp"

namespace pmad {

class NoAnswer : public std::runtime_error {
  using runtime_error::runtime_error;
};

class Refused : public std::runtime_error {
  using runtime_error::runtime_error;
};

class NoSuchPort : public Refused {
  using Refused::Refused;
};

enum class AgentChoice : uint8_t {
  prefer_pmad,
  pmad,
  standard,  // discovery only tells who that is
  as_stock,  // no discovery at all, and no second try
};

struct AgentOptions {
  AgentChoice choice = AgentChoice::prefer_pmad;
  bool may_leave_port = true;  // follow a redirect to another port
  std::optional<Qpn> qp;       // go straight there, for an adapter that drops discovery
  // A slow pmad looks like firmware that drops discovery. So with prefer_pmad the client waits the whole
  // timeout for it. Set this to false only if either agent's counters will do.
  bool waits_for_pmad = true;
};

class RemoteAgent {
 public:
  static constexpr int kMaxHops = 2;
  // How long discovery may lag behind ClassPortInfo, where pmad is not waited for.
  static constexpr Duration kDiscoveryGrace = 50ms;

  RemoteAgent(Router& router, const Address& qp1, AgentOptions options)
      : router_(router), qp1_(qp1), options_(options), place_{qp1} {}

  // Starts over from QP1. It comes before the calls below.
  Task<> locate();
  // Each counter from the widest field that the agent announces. Without a port, the one that is asked.
  // Counters that are not `wanted` may be absent.
  Task<PortReading> read(std::optional<uint8_t> port, CounterSet wanted = kAllCounters);
  // Clears the counters in both attributes, and returns the values after that. With prefer_pmad, it throws
  // rather than clear another agent's counters where there is, or may be, a pmad.
  Task<PortReading> reset(std::optional<uint8_t> port, CounterSet counters = kAllCounters);

  // If a switch's sum shows the `wanted` error counters at zero, later reads take them as that, which
  // spares a request for each port. For one pass over its ports only.
  Task<> rule_out_errors(CounterSet wanted);

  // Whether it answers ClassPortInfo where it was found.
  Task<bool> still_answers();

  // Any other attribute. Throws unless the reply has status 0.
  Task<Mad> ask(Mad request);

  bool is_pmad() const { return is_pmad_; }
  // A port without pmad refuses discovery. Silence is that of a pmad that hangs, a switch, or some firmware.
  bool met_silence() const { return met_silence_; }
  // For a caller that has had pmad's answer on this port.
  void expect_pmad() { has_met_pmad_ = true; }
  const Address& qp1() const { return qp1_; }
  const Address& address() const { return place_.address; }
  Capabilities capabilities() const { return place_.capabilities; }
  bool is_on_another_port() const { return !router_.is_same_port(qp1_.path, place_.address.path); }
  Requester& requester() const { return router_.requester(); }
  // What pmad said with the last read or reset. Empty for other agents, and without extra_attributes.
  const std::optional<PortStatus>& status() const { return status_; }
  // The PortSelect that the last read or reset used.
  uint8_t port_select() const { return port_select_; }

 private:
  struct Place {
    Address address;
    Capabilities capabilities;
    int hops = 0;
  };

  Duration time_for_pmad(Duration in_a_hurry) const;
  Task<> locate_at(Qpn qpn);
  Task<std::optional<Mad>> first_contact();
  bool take_discovery(const std::optional<Mad>& reply);
  Task<Place> settle(Place place, std::optional<Mad> reply);

  Task<PortReading> access(Method method, std::optional<uint8_t> port, CounterSet counters);
  Task<PortReading> access_with_status(Method method, uint8_t port, CounterSet counters);
  Task<PortReading> access_counters(Method method, uint8_t port, CounterSet counters);
  Task<> read_status(uint8_t port);
  Task<uint8_t> find_only_port();
  void check_reset_is_meant() const;
  [[noreturn]] void fail_for_silence(const Place& place) const;

  Router& router_;
  Address qp1_;
  AgentOptions options_;
  Place place_;
  bool is_pmad_ = false;
  bool has_met_pmad_ = false;
  bool met_silence_ = false;
  uint8_t port_select_ = 0;
  std::optional<PortStatus> status_;
  CounterSet zero_on_all_ports_;
};

}  // namespace pmad
