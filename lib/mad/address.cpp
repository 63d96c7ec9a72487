#include "mad/address.hpp"

#include "mad/field.hpp"

namespace pmad {
namespace {

constexpr Field kIpVersion{0, 4};
constexpr Field kTrafficClass{4, 8};
constexpr Field kFlowLabel{12, 20};
constexpr Field kNextHeader{48, 8};
constexpr size_t kSourceGidAt = 8;
constexpr size_t kDestinationGidAt = 24;
constexpr uint8_t kUdp = 17;

// An IPv4 header fills the second half of the slot, and leaves the first undefined.
constexpr Field kIpv4VersionAndLength{160, 8};
constexpr Field kIpv4TypeOfService{168, 8};
constexpr Field kIpv4Source{256, 32};
constexpr Field kIpv4Destination{288, 32};

bool has_ipv4_checksum(const GrhSlot& slot) {
  uint64_t sum = 0;
  for (size_t word = 0; word < 10; ++word) sum += get(slot, Field{160, 16}.nth(word));
  return sum % 0xffff == 0;
}

bool holds_ipv4(const GrhSlot& slot) {
  return get(slot, kIpv4VersionAndLength) == 0x45 && (get(slot, kIpVersion) != 6 || has_ipv4_checksum(slot));
}

Gid mapped_ipv4(uint64_t address) { return Gid::from_halves(0, Guid{(uint64_t{0xffff} << 32) | address}); }

}  // namespace

std::string port_name(const Path& path) {
  return is_unicast(path.lid) || !path.has_grh ? fmt::format("LID {}", path.lid) : to_string(path.grh.peer);
}

std::string to_string(const Address& address) {
  return fmt::format("{} QP {}", port_name(address.path), address.qpn);
}

GlobalRoute route_from_grh(const GrhSlot& slot, bool is_roce) {
  if (is_roce && holds_ipv4(slot)) {
    return {.peer = mapped_ipv4(get(slot, kIpv4Source)),
            .local = mapped_ipv4(get(slot, kIpv4Destination)),
            .traffic_class = get<uint8_t>(slot, kIpv4TypeOfService),
            .over_udp = true};
  }
  return {.peer = Gid::from_bytes(std::span(slot).subspan(kSourceGidAt)),
          .local = Gid::from_bytes(std::span(slot).subspan(kDestinationGidAt)),
          .flow_label = get<uint32_t>(slot, kFlowLabel),
          .traffic_class = get<uint8_t>(slot, kTrafficClass),
          .over_udp = is_roce && get(slot, kNextHeader) == kUdp};
}

}  // namespace pmad
