// One PMA on the fabric: finds where it really answers, then reads and resets its counters.
#pragma once

#include <stdexcept>

#include "client/routing.hpp"
#include "counters/attributes.hpp"

namespace pmad {

class NoAnswer : public std::runtime_error {
  using runtime_error::runtime_error;
};

class NoSuchPort : public std::runtime_error {
  using runtime_error::runtime_error;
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
};

class RemoteAgent {
 public:
  static constexpr int kMaxHops = 2;
  // Firmware may stay silent on a vendor class that it does not know.
  static constexpr Duration kDiscoveryGrace = 50ms;

  RemoteAgent(Router& router, const Address& qp1, AgentOptions options)
      : router_(router), qp1_(qp1), options_(options), place_{qp1} {}

  // Starts over from QP1. It comes before the calls below.
  Task<> locate();
  // Each counter from the widest field that the agent announces. Without a port, the one that is asked.
  Task<Readings> read(std::optional<uint8_t> port);
  // Clears both attributes, and returns the values after that.
  Task<Readings> reset(std::optional<uint8_t> port);

  // If a switch's sum shows the `wanted` error counters at zero, later reads take them as that and spare
  // PortCounters, which halves the requests. For one pass over its ports only.
  Task<> rule_out_errors(CounterSet wanted);

  bool is_pmad() const { return is_pmad_; }
  const Address& qp1() const { return qp1_; }
  const Address& address() const { return place_.address; }
  Capabilities capabilities() const { return place_.capabilities; }
  bool is_on_another_port() const { return !router_.is_same_port(qp1_.path, place_.address.path); }
  // The PortSelect that the last read or reset used.
  uint8_t port_select() const { return port_select_; }

 private:
  struct Place {
    Address address;
    Capabilities capabilities;
    int hops = 0;
  };

  Task<std::optional<Mad>> first_contact();
  Task<Place> settle(Place place, std::optional<Mad> reply);
  Task<Mad> ask(Mad request);
  Task<Readings> access(Method method, std::optional<uint8_t> port);
  Task<Readings> access_once(Method method, uint8_t port);
  [[noreturn]] void fail_for_silence(const Place& place) const;

  Router& router_;
  Address qp1_;
  AgentOptions options_;
  Place place_;
  bool is_pmad_ = false;
  uint8_t port_select_ = 0;
  CounterSet zero_on_all_ports_;
};

}  // namespace pmad
