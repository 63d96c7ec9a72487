// Reads a RoCE port's network interface, which counts errors that the RDMA device's counters may miss.
#pragma once

#include "history/history.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

// The folders of sysfs that are read. `counters` has the port's hw_counters/.
struct InterfaceFolders {
  fs::path counters = kSysfsDevices;
  fs::path devices = kSysfsDevices;
  fs::path interfaces = "/sys/class/net";
};

class RoceInterface {
 public:
  static constexpr size_t kFiles = 3;

  explicit RoceInterface(const PortId& port, InterfaceFolders folders = {});

  // Empty if the port has none. For a bond it is the bond's.
  std::string name() const;
  // The interfaces that have the port's cables: the members of its bond, or else its own.
  std::vector<std::string> cabled_interfaces() const;

  // Adds the link-downs. On mlx4 and mlx5, frames with a bad checksum become PortRcvErrors. It adds a whole
  // reading if one is wanted, if a link has changed or the last one failed, and after kEthernetPeriod.
  void add_to(Observation& seen, Time now, bool wants_reading, bool keep_files_open = false);

 private:
  void follow(const std::string& interface);
  std::vector<std::string> members_of(const std::string& interface) const;
  std::string link_changes(const Observation& seen) const;
  EthernetReading read();
  void add_interface(const std::string& interface, bool is_member, EthernetReading& reading);
  void add_ecn_counts(EthernetReading& reading) const;
  void add_bad_frames(Observation& seen, bool keep_files_open);

  const PortId port_;
  const InterfaceFolders folders_;
  bool counts_bad_frames_ = false;
  AttributeFile name_file_;
  std::string interface_;  // these two files are its
  AttributeFile carrier_losses_{{}};
  AttributeFile bad_frames_{{}};

  // As of the last reading.
  std::vector<std::string> members_;
  std::string link_changes_;
  std::optional<uint64_t> physical_link_downs_;
  Time read_again_at_ = kLongAgo;
};

}  // namespace pmad
