// A client's transport with a scripted fabric behind it. Time passes only while the client waits.
#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "client/routing.hpp"

namespace pmad {

class FakeFabric : public Transport {
 public:
  using Script = std::function<std::vector<Mad>(const Mad& request, const Address& to)>;

  explicit FakeFabric(Script script) : script_(std::move(script)) {}

  void send(const Mad& request, const Address& to, Duration /*timeout*/) override {
    ++sent;
    most_at_once = std::max(most_at_once, ++sent_since_receive_);
    const Duration due = elapsed + delay(request, to);
    for (const Mad& reply : script_(request, to)) on_the_way_.emplace(due, reply);
  }

  void receive(Time deadline, std::vector<Mad>& replies) override {
    sent_since_receive_ = 0;
    const Duration until = deadline - Time{};
    elapsed = std::max(elapsed, on_the_way_.empty() ? until : std::min(until, on_the_way_.begin()->first));
    replies.clear();
    while (!on_the_way_.empty() && on_the_way_.begin()->first <= elapsed)
      replies.push_back(on_the_way_.extract(on_the_way_.begin()).mapped());
  }

  Time now() override { return Time{} + elapsed; }
  std::string_view name() const override { return "fake"; }

  // How long the replies to a request take.
  std::function<Duration(const Mad& request, const Address& to)> delay = [](const Mad&, const Address&) {
    return Duration{};
  };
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
  std::multimap<Duration, Mad> on_the_way_;
  size_t sent_since_receive_ = 0;
};

}  // namespace pmad
