#include "mad/header.hpp"

namespace pmad {
namespace {

const char* meaning_of(Status status) {
  switch (status) {
    case Status::ok: return "success";
    case Status::busy: return "busy";
    case Status::redirect: return "redirect";
    case Status::bad_version: return "unsupported class version";
    case Status::bad_method: return "unsupported method";
    case Status::bad_attribute: return "unsupported attribute, or no agent";
    case Status::bad_field: return "no such port, or another invalid field";
  }
  return "unknown";
}

}  // namespace

Mad make_request(Method method, Attribute attribute, MadClass mad_class) {
  Mad mad{};
  put(mad, header::kBaseVersion, kMadVersion);
  put(mad, header::kClass, mad_class);
  put(mad, header::kClassVersion, kMadVersion);
  put(mad, header::kMethod, method);
  put(mad, header::kAttribute, attribute);
  return mad;
}

std::string describe(Status status) {
  return fmt::format("status {:#06x} ({})", raw(status), meaning_of(status));
}

std::string describe(Attribute attribute) {
  switch (attribute) {
    case Attribute::class_port_info: return "ClassPortInfo";
    case Attribute::samples_control: return "PortSamplesControl";
    case Attribute::port_counters: return "PortCounters";
    case Attribute::port_counters_extended: return "PortCountersExtended";
    case Attribute::inquiry: return "PmadInquiry";
    case Attribute::port_status: return "PmadPortStatus";
    default: return fmt::format("attribute {:#06x}", raw(attribute));
  }
}

}  // namespace pmad
