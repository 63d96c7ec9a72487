// A fabric on ibsim whose devices are all NVIDIA's, and serve their physical layer through phy_device.
#pragma once

#include <list>
#include <map>
#include <nlohmann/json.hpp>

#include "harness/ibsim.hpp"

namespace lab {

class SimulatedCables {
 public:
  // Every cable is healthy, and has a serial number of its own.
  explicit SimulatedCables(size_t leaf_count) : SimulatedCables(fat_tree(leaf_count), "host17") {}
  // One host, which is not the first, answers for all devices.
  SimulatedCables(const std::string& topology, std::string firmware_host);

  // These change the keys that are given, which harness/phy_firmware.cpp lists.
  void set_device(const std::string& node, const nlohmann::json& keys);
  void set_port(const std::string& node, int port, const nlohmann::json& keys);

  // The node also answers SMPs for its registers by directed route. Not the first host, to which ibsim sends
  // its traps.
  void serve_smps_at(const std::string& node);

  int lid_of(const std::string& node) const { return lids_.at(node); }
  std::string serial_at(const std::string& node, int port) const;
  // How many requests so far could have changed a device.
  size_t harmful_requests() const;

  // Runs a program on the first host.
  Result run(std::string_view command) const;
  std::string must(std::string_view command) const { return output_of(attach(command)); }

  const SimulatedFabric fabric;

 private:
  std::string attach(std::string_view command) const;

  const std::string firmware_host_;
  std::map<std::string, int> lids_;
  nlohmann::json devices_;
  std::list<Process> firmware_;
};

// The command for Debian 13's mstlink, which is fetched if it is not in the cache.
std::string mstlink_command();

}  // namespace lab
