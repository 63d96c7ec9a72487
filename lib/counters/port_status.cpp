#include "counters/port_status.hpp"

#include <algorithm>

namespace pmad {
namespace {

constexpr Field kStatusVersion = in_data(0, 8);
constexpr Field kPortNumber = in_data(16, 8);
constexpr Field kNoCounters = in_data(24, 8);
constexpr Field kTotalsId = in_data(64, 64);
constexpr Field kAbsent = in_data(128, 64);
constexpr Field kUnreadable = in_data(192, 64);
constexpr Field kSaturated = in_data(256, 64);
constexpr Field kMagic = in_data(320, 32);
constexpr uint32_t kPmad = 0x706d6164;  // "pmad"
constexpr size_t kHostAt = 128;
constexpr size_t kDeviceAt = 192;
constexpr size_t kNameSize = 64;

void put_name(Mad& mad, size_t at, std::string_view name) {
  std::fill(std::ranges::copy(name.substr(0, kNameSize), &mad[at]).out, mad.data() + at + kNameSize, 0);
}

std::string get_name(const Mad& mad, size_t at) {
  const auto field = std::span(mad).subspan(at, kNameSize);
  return {field.begin(), std::ranges::find(field, 0)};
}

}  // namespace

std::string_view describe(NoCounters reason) {
  switch (reason) {
    case NoCounters::has_some: return "it has counters";
    case NoCounters::no_source: return "its driver shows no counters that pmad knows";
    case NoCounters::unreadable: return "none of its counter files can be read";
    case NoCounters::refused: return "the function refuses to have its counters read";
    case NoCounters::state_unreadable: return "its state file cannot be read at present";
    case NoCounters::not_sampled: return "its first sample has not ended";
  }
  return "for a reason that only a newer pmactl knows";
}

Mad port_status_request(uint8_t port_select) {
  Mad mad = make_request(Method::get, Attribute::port_status);
  put(mad, kPortSelect, port_select);
  return mad;
}

void encode(const PortStatus& status, Mad& mad) {
  put(mad, kStatusVersion, 1);
  put(mad, kPortNumber, status.port);
  put(mad, kNoCounters, status.no_counters);
  put(mad, PortStatus::kAgeMs, status.age_ms);
  put(mad, kTotalsId, status.totals_id);
  put(mad, kAbsent, status.absent.to_ullong());
  put(mad, kUnreadable, status.unreadable.to_ullong());
  put(mad, kSaturated, status.saturated.to_ullong());
  put(mad, kMagic, kPmad);
  put_name(mad, kHostAt, status.host);
  put_name(mad, kDeviceAt, status.device);
}

void add_to_sum(const Mad& port_status, Mad& sum) {
  put(sum, kPortNumber, kAllPorts);
  put(sum, kNoCounters, std::min(get(sum, kNoCounters), get(port_status, kNoCounters)));
  put(sum, kTotalsId, get(sum, kTotalsId) + get(port_status, kTotalsId));
  put(sum, kAbsent, get(sum, kAbsent) & get(port_status, kAbsent));
  for (const Field field : {kUnreadable, kSaturated})
    put(sum, field, get(sum, field) | get(port_status, field));
}

// Later versions only add fields.
std::optional<PortStatus> decode_port_status(const Mad& reply) {
  if (status_of(reply) != Status::ok || get(reply, kMagic) != kPmad || get(reply, kStatusVersion) == 0)
    return std::nullopt;
  return PortStatus{.port = get<uint8_t>(reply, kPortNumber),
                    .no_counters = get<NoCounters>(reply, kNoCounters),
                    .age_ms = get<uint32_t>(reply, PortStatus::kAgeMs),
                    .totals_id = get(reply, kTotalsId),
                    .absent = get(reply, kAbsent),
                    .unreadable = get(reply, kUnreadable),
                    .saturated = get(reply, kSaturated),
                    .host = get_name(reply, kHostAt),
                    .device = get_name(reply, kDeviceAt)};
}

}  // namespace pmad
