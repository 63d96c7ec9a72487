// The counters of one device: a sampler for each port, and a thread that carries out Sets.
#pragma once

#include <map>

#include "sampling/sampler.hpp"

namespace pmad {

class DeviceCounters : public CounterFeed {
 public:
  // `stores` has every port that has counters, which on a switch are more than have an agent.
  DeviceCounters(const std::map<PortId, std::shared_ptr<LedgerStore>>& stores, const fs::path& counters_dir,
                 const Wakeup& when_finished, std::map<PortId, std::shared_ptr<Recorder>> recorders = {});

  void want_sample(uint8_t port, uint64_t sample_number) override;
  ClearTicket clear(uint8_t port, CounterAttribute attribute, CounterSet counters) override;
  ClearTicket note_manager(uint8_t port) override;
  // See Sampler::begin_serving(). The agent on port 0 of a switch serves all its ports.
  void begin_serving(uint8_t agent_port, bool after_gap);

  SnapshotExchange& exchange() { return exchange_; }
  Sampler& sampler(uint8_t port) { return ports_.at(port).sampler; }
  std::vector<uint8_t> port_numbers() const;

  void request_stop();
  bool finished();

 private:
  struct Port {
    Sampler sampler;
    // Sets that arrive together merge here, by CounterAttribute, so a flood of them needs no queue.
    std::array<std::atomic<uint64_t>, 2> to_clear{};
    std::atomic<bool> has_new_manager = false;

    template <typename... Args>
    explicit Port(Args&&... args) : sampler(std::forward<Args>(args)...) {}
  };

  ClearTicket next_ticket();
  void carry_out_clears();

  SnapshotExchange exchange_;
  std::map<uint8_t, Port> ports_;
  std::atomic<ClearTicket> last_ticket_ = 0;
  Worker setter_;
};

}  // namespace pmad
