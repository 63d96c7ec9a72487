// Asks subnet management agents, over a transport that reaches QP0.
#pragma once

#include "client/m_keys.hpp"
#include "client/requester.hpp"
#include "mad/smp.hpp"

namespace pmad {

class SmpClient {
 public:
  // As many in flight as OpenSM allows itself: SMPs have no flow control, and a switch counts those it drops.
  static constexpr size_t kWindow = 4;
  // More tasks than that, so that those which wait for a silent node leave the window full.
  static constexpr size_t kLanes = 64;

  SmpClient(Transport& transport, Duration timeout, uint64_t m_key, uint32_t first_id = 1)
      : requester_(transport, timeout, first_id, kWindow), keys_(m_key) {}

  // Empty after silence or a refusal. The route is read before the first wait.
  Task<std::optional<SmpData>> get(const SmpRoute& route, SmpAttribute attribute, uint32_t modifier = 0) {
    Exchange exchange(requester_, smp_request(route, attribute, modifier, keys_.key_for(route)),
                      smp_address(route));
    const std::optional<Mad> reply = co_await exchange;
    co_return reply ? data_of_smp(*reply) : std::nullopt;
  }

  // Later SMPs that take this route, or its last cable the other way, carry the key of the port that they
  // reach.
  Task<std::optional<NodeInfo>> node_info(SmpRoute route) {
    const auto data = co_await get(route, SmpAttribute::node_info);
    if (!data) co_return std::nullopt;
    const NodeInfo node = decode_node_info(*data);
    keys_.learn(route, node);
    co_return node;
  }

  template <typename T>
  T run(Task<T> task) {
    return requester_.run(std::move(task));
  }

  // For SMPs that another module builds.
  Requester& requester() { return requester_; }
  MKeys& keys() { return keys_; }

  bool may_ask_for_fdr10 = true;  // by the vendor's attribute

 private:
  Requester requester_;
  MKeys keys_;
};

}  // namespace pmad
