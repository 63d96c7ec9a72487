#include "agent/port_service.hpp"

#include "agent/packet_loop.hpp"

namespace pmad {

PortService::PortService(const PortId& port, std::shared_ptr<DeviceCounters> counters,
                         std::shared_ptr<Tallies> tallies, UmadFdStore& agents, const Wakeup& main_thread,
                         const Settings& settings)
    : link_{port, std::move(counters), std::move(tallies), agents, main_thread} {
  configure(settings);
  const auto serve = [this] {
    try {
      PacketLoop(link_, worker_).run();
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
    link_.report.store({});
  };
  worker_.start("serve " + port.name(), serve, main_thread);
}

void PortService::configure(const Settings& settings) {
  link_.settings.store(settings);
  ++link_.settings_sent;
  worker_.wakeup().signal();
}

bool PortService::answered_last_ping() {
  const bool answered = !link_.pinged.exchange(true);
  worker_.wakeup().signal();
  return answered || worker_.finished();
}

}  // namespace pmad
