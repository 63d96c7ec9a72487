#include "sampling/device_counters.hpp"

namespace pmad {

DeviceCounters::DeviceCounters(const std::map<PortId, std::shared_ptr<LedgerStore>>& stores,
                               const fs::path& counters_dir, const Wakeup& when_finished,
                               std::map<PortId, std::shared_ptr<Recorder>> recorders) {
  for (const auto& [port, store] : stores)
    ports_.try_emplace(port.number, port, counters_dir, store, exchange_, when_finished, recorders[port]);
  setter_.start("set " + stores.begin()->first.device, [this] { carry_out_clears(); }, when_finished);
}

void DeviceCounters::want_sample(uint8_t port, uint64_t sample_number) {
  sampler(port).want_sample(sample_number);
}

ClearTicket DeviceCounters::clear(uint8_t port, CounterAttribute attribute, CounterSet counters) {
  ports_.at(port).to_clear[attribute] |= counters.to_ullong();
  return next_ticket();
}

ClearTicket DeviceCounters::note_manager(uint8_t port) {
  ports_.at(port).has_new_manager = true;
  return next_ticket();
}

void DeviceCounters::begin_serving(uint8_t agent_port, bool after_gap) {
  for (auto& [number, port] : ports_) {
    if (agent_port == 0 || number == agent_port) port.sampler.begin_serving(after_gap);
  }
}

// The work is noted before this is called, so a thread that sees the ticket sees the work too.
ClearTicket DeviceCounters::next_ticket() {
  const ClearTicket ticket = ++last_ticket_;
  setter_.wakeup().signal();
  return ticket;
}

void DeviceCounters::carry_out_clears() {
  while (!setter_.stopping()) {
    setter_.wakeup().wait_until(kNever);
    const ClearTicket ticket = last_ticket_;
    for (auto& [number, port] : ports_) {
      const std::array<CounterSet, 2> by_attribute{port.to_clear[kBasic].exchange(0),
                                                   port.to_clear[kExtended].exchange(0)};
      const bool has_new_manager = port.has_new_manager.exchange(false);
      if (by_attribute[kBasic].none() && by_attribute[kExtended].none() && !has_new_manager) continue;
      port.sampler.change_ledger([&](Ledger& ledger) {
        if (has_new_manager) ledger.note_manager();
        for (const CounterAttribute attribute : kCounterAttributes)
          ledger.clear(attribute, by_attribute[attribute]);
      });
    }
    exchange_.post_cleared(ticket);
  }
}

std::vector<uint8_t> DeviceCounters::port_numbers() const {
  std::vector<uint8_t> numbers;
  numbers.reserve(ports_.size());
  for (const auto& [number, port] : ports_) numbers.push_back(number);
  return numbers;
}

void DeviceCounters::request_stop() {
  setter_.request_stop();
  for (auto& [number, port] : ports_) port.sampler.worker().request_stop();
}

bool DeviceCounters::finished() {
  return setter_.finished() &&
         std::ranges::all_of(ports_, [](auto& entry) { return entry.second.sampler.worker().finished(); });
}

}  // namespace pmad
