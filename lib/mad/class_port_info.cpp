#include "mad/class_port_info.hpp"

#include "mad/header.hpp"

namespace pmad {
namespace {

constexpr Field kBaseVersion = in_data(0, 8);
constexpr Field kClassVersion = in_data(8, 8);
constexpr Field kCapabilityMask = in_data(16, 16);
constexpr Field kCapabilityMask2 = in_data(32, 27);
constexpr Field kRespTimeValue = in_data(59, 5);
constexpr Field kRedirectGidPrefix = in_data(64, 64);
constexpr Field kRedirectGuid = in_data(128, 64);
constexpr Field kRedirectTc = in_data(192, 8);
constexpr Field kRedirectSl = in_data(200, 4);
constexpr Field kRedirectFl = in_data(204, 20);
constexpr Field kRedirectLid = in_data(224, 16);
constexpr Field kRedirectPKey = in_data(240, 16);
constexpr Field kRedirectQp = in_data(264, 24);
constexpr Field kRedirectQKey = in_data(288, 32);

}  // namespace

void encode(const ClassPortInfo& info, Mad& mad) {
  put(mad, kBaseVersion, kMadVersion);
  put(mad, kClassVersion, kMadVersion);
  put(mad, kCapabilityMask, info.capabilities.mask);
  put(mad, kCapabilityMask2, info.capabilities.mask2);
  put(mad, kRespTimeValue, info.resp_time_value);
  put(mad, kRedirectGidPrefix, info.redirect.gid.prefix());
  put(mad, kRedirectGuid, info.redirect.gid.guid());
  put(mad, kRedirectTc, info.redirect.traffic_class);
  put(mad, kRedirectSl, info.redirect.sl);
  put(mad, kRedirectFl, info.redirect.flow_label);
  put(mad, kRedirectLid, info.redirect.lid);
  put(mad, kRedirectPKey, info.redirect.pkey);
  put(mad, kRedirectQp, info.redirect.qpn);
  put(mad, kRedirectQKey, info.redirect.qkey);
}

ClassPortInfo decode_class_port_info(const Mad& mad) {
  return {.capabilities = {get<uint16_t>(mad, kCapabilityMask), get<uint32_t>(mad, kCapabilityMask2)},
          .resp_time_value = get<uint8_t>(mad, kRespTimeValue),
          .redirect = {.gid = Gid::from_halves(get(mad, kRedirectGidPrefix), get<Guid>(mad, kRedirectGuid)),
                       .traffic_class = get<uint8_t>(mad, kRedirectTc),
                       .sl = get<uint8_t>(mad, kRedirectSl),
                       .flow_label = get<uint32_t>(mad, kRedirectFl),
                       .lid = get<Lid>(mad, kRedirectLid),
                       .pkey = get<PKey>(mad, kRedirectPKey),
                       .qpn = get<Qpn>(mad, kRedirectQp),
                       .qkey = get<QKey>(mad, kRedirectQKey)}};
}

}  // namespace pmad
