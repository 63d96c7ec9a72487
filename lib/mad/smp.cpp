#include "mad/smp.hpp"

#include <algorithm>
#include <bit>

namespace pmad {
namespace {

constexpr Field kHopCount{56, 8};
constexpr Field kStatusWithoutDirection{33, 15};
constexpr Field kMKey{24 * 8, 64};
constexpr Field kDirectedLids{32 * 8, 32};
constexpr size_t kSmpDataAt = 64;
constexpr size_t kFirstHopAt = 129;
constexpr Lid kPermissiveLid{0xffff};

namespace node_info {
constexpr Field kType{16, 8};
constexpr Field kPortCount{24, 8};
constexpr Field kNodeGuid{96, 64};
constexpr Field kPortGuid{160, 64};
constexpr Field kPartitionCap{224, 16};
constexpr Field kDeviceId{240, 16};
constexpr Field kLocalPort{288, 8};
constexpr Field kVendorId{296, 24};
constexpr uint8_t kSwitch = 2;
}  // namespace node_info

constexpr Field kEnhancedPort0{132, 1};
constexpr Field kIsFecModeSupported{31, 1};
constexpr Field kFecModeActive{32, 16};
constexpr Field kFdr10Enabled{95, 1};
constexpr Field kFdr10Active{127, 1};

namespace port_info {
constexpr Field kLid{128, 16};
constexpr Field kCapabilityMask{160, 32};
constexpr Field kCapabilityMask2{480, 16};
constexpr Field kState{260, 4};
constexpr Field kWidthEnabled{232, 8};
constexpr Field kWidthSupported{240, 8};
constexpr Field kWidthActive{248, 8};

// The bits of each field stand for consecutive speeds.
struct SpeedFields {
  Field supported, enabled, active;
  Speed slowest{};
  uint8_t known_bits = 0;
};
constexpr SpeedFields kBase{{256, 4}, {284, 4}, {280, 4}, Speed::sdr, 0x7};
constexpr SpeedFields kExt{{500, 4}, {507, 5}, {496, 4}, Speed::fdr, 0xf};
constexpr SpeedFields kExt2{{451, 2}, {453, 3}, {449, 2}, Speed::xdr, 0x1};
constexpr uint8_t kExtDisabled = 30;
}  // namespace port_info

// The bits of a width are not in the order of width.
uint16_t lanes_in(uint64_t widths) {
  constexpr std::array kLanes{1, 4, 8, 12, 2};
  uint64_t lanes = 0;
  for (size_t bit = 0; bit < kLanes.size(); ++bit) lanes |= ((widths >> bit) & 1U) << kLanes[bit];
  return static_cast<uint16_t>(lanes);
}

std::optional<LinkRate> best_rate(uint16_t lanes, uint16_t speeds) {
  if (lanes == 0 || speeds == 0) return std::nullopt;
  return LinkRate{static_cast<uint8_t>(std::bit_width(lanes) - 1),
                  static_cast<Speed>(std::bit_width(speeds) - 1)};
}

}  // namespace

Mad smp_request(const SmpRoute& route, SmpAttribute attribute, uint32_t modifier, uint64_t m_key) {
  const auto* hops = std::get_if<DirectedRoute>(&route);
  Mad mad = make_request(Method::get, Attribute{raw(attribute)}, hops ? kDirectedSmp : kLidRoutedSmp);
  put(mad, header::kModifier, modifier);
  put(mad, kMKey, m_key);
  if (hops) {
    put(mad, kHopCount, hops->size());
    put(mad, kDirectedLids, UINT32_MAX);  // both permissive
    std::copy_n(hops->begin(), std::min(hops->size(), kMaxDirectedHops), &mad[kFirstHopAt]);
  }
  return mad;
}

Address smp_address(const SmpRoute& route) {
  const auto* lid = std::get_if<Lid>(&route);
  return {.path = {.lid = lid ? *lid : kPermissiveLid}, .qpn = Qpn{0}};
}

std::optional<SmpData> data_of_smp(const Mad& reply) {
  if (get(reply, kStatusWithoutDirection) != 0) return std::nullopt;
  SmpData data{};
  std::copy_n(&reply[kSmpDataAt], data.size(), data.begin());
  return data;
}

NodeInfo decode_node_info(std::span<const uint8_t> data) {
  return {.is_switch = get(data, node_info::kType) == node_info::kSwitch,
          .port_count = get<uint8_t>(data, node_info::kPortCount),
          .arrival_port = get<uint8_t>(data, node_info::kLocalPort),
          .device_id = get<uint16_t>(data, node_info::kDeviceId),
          .vendor_id = get<uint32_t>(data, node_info::kVendorId),
          .node_guid = get<Guid>(data, node_info::kNodeGuid),
          .port_guid = get<Guid>(data, node_info::kPortGuid),
          .pkey_slots = get<uint16_t>(data, node_info::kPartitionCap)};
}

std::string decode_node_description(std::span<const uint8_t> data) {
  return {data.begin(), std::ranges::find(data, 0)};
}

bool has_enhanced_port0(const SmpData& switch_info) { return get<bool>(switch_info, kEnhancedPort0); }

std::string_view to_string(PortState state) {
  constexpr std::array<std::string_view, 4> kNames{"down", "init", "armed", "active"};
  return kNames[raw(state) - 1];
}

Lid decode_base_lid(std::span<const uint8_t> port_info) { return get<Lid>(port_info, port_info::kLid); }

PortCapabilities decode_port_capabilities(std::span<const uint8_t> port_info) {
  const uint64_t mask = get(port_info, port_info::kCapabilityMask);
  const uint64_t mask2 = (mask & 0x8000) != 0 ? get(port_info, port_info::kCapabilityMask2) : 0;
  return {.extended_speeds = (mask & 0x4000) != 0,
          .extended_speeds2 = (mask2 & 0x0800) != 0,
          .port_info_extended = (mask2 & 0x0002) != 0};
}

LinkInfo decode_link(std::span<const uint8_t> port_info, PortCapabilities capabilities) {
  const auto read = [&](Field field) { return get(port_info, field); };
  // The state after active, ActDefer, is an active link that is recovering.
  LinkInfo link{.state = static_cast<PortState>(std::clamp<uint64_t>(read(port_info::kState), 1, 4))};
  if (!link.is_up()) return link;

  uint16_t active_speeds = 0;
  const auto add_speeds = [&](const port_info::SpeedFields& fields) {
    const auto speeds = [&](uint64_t bits) {
      return static_cast<uint16_t>((bits & fields.known_bits) << raw(fields.slowest));
    };
    active_speeds |= speeds(read(fields.active));
    if (read(fields.enabled) == port_info::kExtDisabled) return;
    link.enabled_speeds |= speeds(read(fields.enabled) & read(fields.supported));
  };
  add_speeds(port_info::kBase);
  if (capabilities.extended_speeds) add_speeds(port_info::kExt);
  if (capabilities.extended_speeds2) add_speeds(port_info::kExt2);
  link.enabled_lanes = lanes_in(read(port_info::kWidthEnabled) & read(port_info::kWidthSupported));
  link.rate = best_rate(lanes_in(read(port_info::kWidthActive)), active_speeds);
  return link;
}

void add_fdr10(const SmpData& mellanox_port_info, LinkInfo& link) {
  if (get<bool>(mellanox_port_info, kFdr10Enabled)) link.enabled_speeds |= uint16_t{1 << raw(Speed::fdr10)};
  if (get<bool>(mellanox_port_info, kFdr10Active) && link.rate) link.rate->speed = Speed::fdr10;
}

std::optional<LinkRate> best_common_rate(const LinkInfo& a, const LinkInfo& b) {
  return best_rate(a.enabled_lanes & b.enabled_lanes, a.enabled_speeds & b.enabled_speeds);
}

bool is_rs_fec_active(const SmpData& port_info_extended) {
  const uint64_t mode = get(port_info_extended, kFecModeActive);
  // 1 is the Fire code. 2 to 4 are RS(528,514), low-latency RS and RS(544,514).
  return get<bool>(port_info_extended, kIsFecModeSupported) && mode >= 2 && mode <= 4;
}

}  // namespace pmad
