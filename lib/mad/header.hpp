// The 24 bytes that every MAD begins with.
#pragma once

#include <string>

#include "mad/field.hpp"
#include "mad/ids.hpp"

namespace pmad {

enum class MadClass : uint8_t { subnet_admin = 0x03, perf_mgt = 0x04, discovery = 0x45 };

enum class Method : uint8_t {
  get = 0x01,
  set = 0x02,
  send = 0x03,
  trap = 0x05,
  trap_repress = 0x07,
  get_response = 0x81,
};

enum class Status : uint16_t {
  ok = 0x0000,
  busy = 0x0001,
  redirect = 0x0002,
  bad_version = 0x0004,
  bad_method = 0x0008,
  bad_attribute = 0x000c,
  bad_field = 0x001c,
};

enum class Attribute : uint16_t {
  class_port_info = 0x01,
  samples_control = 0x10,
  samples_result = 0x11,
  port_counters = 0x12,
  port_counters_extended = 0x1d,
  samples_result_extended = 0x1e,
  port_status = 0xff70,  // these two are pmad's own
  inquiry = 0xff71,
};

namespace header {
inline constexpr Field kBaseVersion{0, 8};
inline constexpr Field kClass{8, 8};
inline constexpr Field kClassVersion{16, 8};
inline constexpr Field kMethod{24, 8};
inline constexpr Field kStatus{32, 16};
inline constexpr Field kTid{64, 64};
inline constexpr Field kTidLow{96, 32};  // a umad sender's kernel overwrites the high half
inline constexpr Field kAttribute{128, 16};
inline constexpr Field kModifier{160, 32};
}  // namespace header

inline constexpr uint8_t kMadVersion = 1;  // the base version, and that of both classes we serve

inline MadClass class_of(const Mad& mad) { return get<MadClass>(mad, header::kClass); }
inline Method method_of(const Mad& mad) { return get<Method>(mad, header::kMethod); }
inline Status status_of(const Mad& mad) { return get<Status>(mad, header::kStatus); }
inline Attribute attribute_of(const Mad& mad) { return get<Attribute>(mad, header::kAttribute); }

inline bool expects_response(Method method) {
  if (method == Method::get) [[likely]]
    return true;
  const bool is_response = (static_cast<uint8_t>(method) & 0x80) != 0;
  return !is_response && method != Method::send && method != Method::trap && method != Method::trap_repress;
}

// A PerfMgt Get in the versions that we serve, without a modifier.
inline bool is_plain_get(const Mad& mad) {
  constexpr std::array<uint8_t, 4> kStart{kMadVersion, raw(MadClass::perf_mgt), kMadVersion,
                                          raw(Method::get)};
  return std::memcmp(mad.data(), kStart.data(), kStart.size()) == 0 && holds(mad, header::kModifier, 0);
}

// Makes `reply`, whose header is still zero, the answer to `request`.
inline void write_reply_header(const Mad& request, Status status, Mad& reply) {
  put(reply, header::kBaseVersion, kMadVersion);
  put(reply, header::kMethod, Method::get_response);
  put(reply, header::kStatus, status);
  copy(request, reply, header::kClass);
  copy(request, reply, header::kClassVersion);
  copy(request, reply, header::kTid);
  copy(request, reply, header::kAttribute);
  copy(request, reply, header::kModifier);
}

Mad make_request(Method method, Attribute attribute, MadClass mad_class = MadClass::perf_mgt);

// "status 0x001c (bad field)".
std::string describe(Status status);
std::string describe(Attribute attribute);

}  // namespace pmad
