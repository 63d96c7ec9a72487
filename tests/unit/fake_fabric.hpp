// A client's transport with a scripted fabric behind it. Time passes only while the client waits.
#pragma once

#include <algorithm>
#include <functional>

#include "client/routing.hpp"

namespace pmad {

class FakeFabric : public Transport {
 public:
  using Script = std::function<std::vector<Mad>(const Mad& request, const Address& to)>;

  explicit FakeFabric(Script script) : script_(std::move(script)) {}

  void send(const Mad& request, const Address& to, Duration /*timeout*/) override {
    ++sent;
    most_at_once = std::max(most_at_once, ++sent_since_receive_);
    std::ranges::copy(script_(request, to), std::back_inserter(arrived_));
  }

  void receive(Time deadline, std::vector<Mad>& replies) override {
    sent_since_receive_ = 0;
    replies = std::exchange(arrived_, {});
    if (replies.empty()) elapsed = std::max(elapsed, deadline - Time{});
  }

  Time now() override { return Time{} + elapsed; }
  std::string_view name() const override { return "fake"; }

  Duration elapsed{};
  size_t sent = 0;
  size_t most_at_once = 0;
  LocalPort local{.name = "fake0/1",
                  .is_active = true,
                  .lid = Lid{1},
                  .sm_lid = Lid{1},
                  .pkeys = {PKey{0xffff}},
                  .gids = {{}}};
  Requester requester{*this, 1s};
  Router router{requester, local};

 private:
  Script script_;
  std::vector<Mad> arrived_;
  size_t sent_since_receive_ = 0;
};

}  // namespace pmad
