// Finds the adapters whose driver probe failed. A diskless host has no history that shows them missing.
#pragma once

#include <map>
#include <span>

#include "history/failed_adapter.hpp"
#include "history/port_label.hpp"
#include "os/files.hpp"

namespace pmad {

class PciFunctions {
 public:
  explicit PciFunctions(fs::path bus = "/sys/bus/pci/devices") : bus_(std::move(bus)) {}

  // `present` are all the RDMA ports that the host has.
  std::vector<FailedAdapter> failed_adapters(std::span<const PortLabel> present, Time now);

 private:
  // What never changes of a physical function that is a network controller.
  struct Function {
    fs::path folder;
    bool is_infiniband = false;
    bool is_nvidia = false;
    std::string model;
  };

  std::optional<Function> describe(const std::string& address) const;
  bool has_failed(const Function& function, const std::string& driver,
                  std::span<const PortLabel> present) const;

  fs::path bus_;
  std::map<std::string, std::optional<Function>> functions_;  // by address
  std::map<std::string, Time> failed_since_;
};

}  // namespace pmad
