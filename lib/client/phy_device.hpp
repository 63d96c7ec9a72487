// Reads the physical layer from one device's firmware, one request at a time.
#pragma once

#include <map>

#include "client/requester.hpp"
#include "counters/phy_reading.hpp"

namespace pmad {

struct PhyTarget {
  Address address;
  uint64_t vs_key = 0;
  uint32_t vendor_id = 0;
  uint16_t device_id = 0;
  bool is_switch = false;
};

enum class PhyDepth : uint8_t {
  ticket,  // which cable it is, and why the link went down
  all,
};

// A caller awaits each task before it starts the next. Once the device has been silent, it is asked no more.
class PhyDevice {
 public:
  PhyDevice(Requester& requester, const PhyTarget& target) : requester_(requester), target_(target) {}

  // Empty if the device announces that it serves its registers, and else the cause.
  Task<std::string> probe();
  // `port` is the InfiniBand number.
  Task<PhyReading> read(uint8_t port, PhyDepth depth);
  // Each port of an adapter has an address and a key of its own.
  void move_to(const PhyTarget& port) { target_ = port; }

 private:
  Task<std::optional<Mad>> ask(PhyQuestion question, uint8_t local_port);
  Task<std::optional<RegisterData>> read_register(PhyQuestion question, uint8_t local_port);
  Task<std::optional<uint8_t>> find_local_port(uint8_t port);
  Task<std::optional<CableModule>> read_module(uint8_t local_port, PhyDepth depth);
  Task<std::optional<PhyCounts>> read_counts(uint8_t local_port, FecMode fec);

  Requester& requester_;
  PhyTarget target_;
  bool was_probed_ = false;
  std::string given_up_;  // why it is asked no more
  std::string refusal_;   // the first one since the reading of this port began
  unsigned busy_requests_ = 0;
  std::optional<PhyFeatures> features_;
  std::optional<PowerUnit> power_unit_;
  std::map<uint16_t, uint8_t> local_ports_;  // by InfiniBand number
  uint8_t last_mapped_ = 0;
};

}  // namespace pmad
