// The cable of one of this host's RoCE ports, as ethtool shows it. Nothing is sent on the network.
#include <memory>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "fabric/sources.hpp"
#include "mad/module_memory.hpp"
#include "netdev/ethtool.hpp"
#include "sysfs/host_links.hpp"
#include "sysfs/roce_interface.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

class RoceCable : public Source {
 public:
  RoceCable(PortId port, std::string interface)
      : port_(std::move(port)), interface_(std::move(interface)), ethtool_(interface_) {}

  Instant now() override { return read_clocks(); }

  FabricSnapshot read(const Ports& /*known*/) override {
    FabricSnapshot round{.ports = {Port{.self = listed_port(interface_, {})}}, .began = now().time};
    is_up_ = read_attribute(fs::path("/sys/class/net") / interface_ / "carrier") == "1";
    down_reason_ = ethtool_.down_reason();
    if (!is_up_) {
      round.verdicts[round.ports.front().self] = {{.kind = "not_active"_kind,
                                                   .severity = Severity::fault,
                                                   .state = LinkState::down,
                                                   .detail = down_reason_}};
    }
    return round;
  }

  void read_phy(const std::vector<Port*>& ports, PhyDepth /*depth*/) override {
    PhyReading reading;
    PhyOperation& link = reading.operation.emplace(PhyOperation{is_up_, is_up_ ? "active" : "down"});
    if (is_up_) {
      const FecFacts fec = ethtool_.fec();
      link.rate = read_link(port_).rate;
      if (!fec.mode.empty()) link.fec = FecMode{fec.mode};
      if (fec.corrected_bits && link.rate)
        reading.counts = counts_since_first(*fec.corrected_bits, *link.rate);
    }
    add_module(reading);
    reading.drop_dark_lanes();
    ports.front()->phy = std::make_shared<PhyReading>(std::move(reading));
  }

 private:
  // Nothing says since when the driver has counted, so only the time between two readings gives a rate.
  PhyCounts counts_since_first(uint64_t corrected, LinkRate rate) {
    const Time now = Clock::now();
    if (!first_) first_ = {now, corrected};
    const auto time = std::chrono::floor<Millis>(now - first_->first);
    return {now,
            {.time = time,
             .bits = static_cast<uint64_t>(to_seconds(time) * rate.gbps() * 1e9),
             .corrected = corrected - std::min(corrected, first_->second)}};
  }

  void add_module(PhyReading& reading) {
    if (down_reason_ == kNoCable) {
      reading.cable = CableModule{.type = "unplugged"};
      return;
    }
    bool is_offered = true;
    try {
      reading.cable = read_cable_module([&](ModuleBytes bytes) {
        auto memory = ethtool_.module_memory(bytes);
        is_offered = memory.has_value();
        if (!memory) fail("the driver does not read the module's memory");
        return std::move(*memory);
      });
    } catch (const std::runtime_error& error) {
      const auto* of_system = dynamic_cast<const std::system_error*>(&error);
      if (of_system != nullptr && of_system->code() == std::errc::operation_not_permitted)
        fail("reading the module in {} needs CAP_NET_ADMIN; run this as root", printable(interface_));
      reading.unavailable = error.what();
      reading.has_failed = is_offered;
    }
  }

  const PortId port_;
  const std::string interface_;
  Ethtool ethtool_;
  bool is_up_ = false;
  std::string down_reason_;
  std::optional<std::pair<Time, uint64_t>> first_;
};

}  // namespace

LocalCable open_roce_cable(const SendOptions& options, const std::string& target) {
  std::optional<PortId> chosen;
  if (target.empty()) chosen = choose_port(options.device, options.device_port);
  // Most targets are nodes and not network interfaces, so this check usually saves the search below.
  if (!chosen && !is_there(fs::path("/sys/class/net") / target)) return {};
  for (const DeviceInfo& device : describe_devices()) {
    for (const PortInfo& port : device.ports) {
      if (!port.is_roce || port.id != chosen.value_or(port.id)) continue;
      const RoceInterface interface(port.id);
      const std::vector<std::string> cabled = interface.cabled_interfaces();
      const bool is_whole_port = chosen || target == interface.name();
      if (is_whole_port && cabled.empty()) fail("{} has no network interface", port.id.name());
      if (is_whole_port && cabled.size() > 1) {
        fail("{} is a bond; name one of its members: {}", port.id.name(),
             printable(fmt::to_string(fmt::join(cabled, ", "))));
      }
      const std::string name = is_whole_port ? cabled.front() : target;
      if (std::ranges::count(cabled, name) > 0) return {std::make_unique<RoceCable>(port.id, name), name};
    }
  }
  return {};
}

}  // namespace pmad
