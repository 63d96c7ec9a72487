// Random events at the supervisor. Whatever their order, its rules hold, and it ends up serving what is
// wanted.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "unit/supervisor/supervised_host.hpp"

namespace pmad {
namespace {

int pick(int choices) { return *rc::gen::resize(100, rc::gen::inRange(0, choices)); }

class RandomHost : public SupervisedHost {
 public:
  void disturb() {
    const std::string device(1, static_cast<char>('a' + pick(3)));
    const auto thread = host.thread_of(fmt::format("{}/{}", device, 1 + pick(2)));
    switch (pick(12)) {
      case 0: host.plug(device, 2); break;
      case 1: host.present.erase(device); break;
      case 2: supervisor.note_device_event(); break;
      case 3: host.in_udev.erase(device) == 0 ? void(host.in_udev.insert(device)) : void(); break;
      case 4: host.scans_fail = pick(4) == 0; break;
      case 5: host.starts_fail = pick(4) == 0; break;
      case 6:
        try_reload(fmt::format("exclude = ['{}/{}']\nbusy_poll_us = {}", device, pick(2) == 0 ? "*" : "2",
                               pick(100)));
        break;
      case 7:
        if (thread) end_thread(thread->name, "broken");
        break;
      case 8: pass(pick(2) == 0 ? pick(1000) * 1ms : pick(100) * 1s); break;
      case 9: host.let_threads_run(); break;
      default: step();
    }
  }

  void check_rules() const {
    std::set<std::string> running;
    for (const auto& thread : host.packet_threads) {
      if (!thread->has_ended) RC_ASSERT(running.insert(thread->name).second);
    }
    // Destroying a thread that runs would make the main thread wait.
    for (const auto* threads : {&host.packet_threads, &host.counter_threads}) {
      for (const auto& thread : *threads) RC_ASSERT(thread->has_ended || !thread->is_destroyed);
    }
  }

  void check_recovery() {
    host.scans_fail = host.starts_fail = false;
    host.in_udev.clear();
    supervisor.note_device_event();
    settle();
    pass(kLongestBackoff);
    settle();
    RC_ASSERT(supervisor.is_settled());

    size_t wanted = 0;
    for (const auto& [name, device] : host.present) {
      for (const PortInfo& port : device.ports) {
        const auto thread = host.thread_of(port.id.name());
        const bool is_wanted = supervisor.config().serves(device, port);
        RC_ASSERT(is_wanted == host.registered.contains(port.id.name()));
        RC_ASSERT(is_wanted == (thread != nullptr));
        if (!thread) continue;
        RC_ASSERT(thread->instance == device.instance && thread->settings == supervisor.config().top);
        RC_ASSERT(report(thread->name).phase == "serving");
        ++wanted;
      }
    }
    RC_ASSERT(
        std::cmp_equal(std::ranges::count(host.packet_threads, false, &ThreadState::is_destroyed), wanted));
    for (const auto& thread : host.counter_threads) RC_ASSERT(thread->is_destroyed == thread->asked_to_stop);
    pass(kStableAfter);
    RC_ASSERT(due == kNever);
  }

 private:
  void try_reload(const std::string& text) {
    if (host.scans_fail) {
      RC_ASSERT_THROWS(reload(text));
    } else {
      reload(text);
    }
  }
};

RC_GTEST_PROP(SupervisorProperty, HoldsItsRulesAndRecovers, ()) {
  RandomHost world;
  for (int events = *rc::gen::inRange(0, 200); events > 0; --events) {
    world.disturb();
    world.check_rules();
  }
  world.check_recovery();
  world.check_rules();
}

}  // namespace
}  // namespace pmad
