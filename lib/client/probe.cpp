#include "client/probe.hpp"

#include <algorithm>

#include "mad/discovery.hpp"

namespace pmad {
namespace {

// No agent registers this class version. So the kernel refuses it, unless a driver took the MAD first.
constexpr uint8_t kUnclaimedVersion = 0x7e;

bool refused_by_kernel(const std::optional<Mad>& reply) {
  return reply && status_of(*reply) == Status::bad_attribute;
}

ProbeResult judge(const std::optional<Mad>& plain, const std::optional<Mad>& unclaimed,
                  const std::optional<Mad>& vendor) {
  ProbeResult finding;
  if (vendor && discovery::is_from_pmad(*vendor)) {
    finding.pmad_found = true;
    finding.pmad_redirects = status_of(*vendor) == Status::redirect;
    finding.answerer = get<bool>(*vendor, discovery::kHearsPerfMgt) ? Answerer::pmad : Answerer::driver;
  } else if (refused_by_kernel(plain)) {
    finding.answerer = Answerer::nobody;
  } else if (refused_by_kernel(unclaimed)) {
    finding.answerer = Answerer::other_agent;
  } else if (plain || unclaimed || vendor) {
    finding.answerer = Answerer::driver;  // some swallow PerfMgt without a valid reply
  } else {
    finding.why_unknown = "the port got no answer from itself";
  }
  return finding;
}

std::string_view meaning_for_stock_programs(const ProbeResult& finding, bool is_roce) {
  if (is_roce) return "stock programs cannot address RoCE";
  switch (finding.answerer) {
    case Answerer::pmad:
      return finding.pmad_redirects ? "stock programs are redirected to its UD QP"
                                    : "stock programs are answered on QP1, without redirect";
    case Answerer::driver: return "stock programs keep talking to the driver";
    case Answerer::other_agent: return "stock programs talk to that agent";
    default: return "stock programs get an error, and OpenSM reads zeros";
  }
}

std::string_view meaning_for_pmactl(const ProbeResult& finding) {
  if (finding.answerer == Answerer::nobody) return "pmactl gets an error";
  if (!finding.pmad_redirects) return "pmactl uses QP1";
  return finding.answerer == Answerer::pmad ? "pmactl uses the UD QP"
                                            : "pmactl finds pmad's UD QP by discovery";
}

}  // namespace

std::string_view to_string(Answerer answerer) {
  constexpr std::array<std::string_view, 5> kNames{"unknown", "pmad", "driver", "another agent", "nobody"};
  return kNames[raw(answerer)];
}

std::string explain(const ProbeResult& finding, bool is_roce) {
  if (finding.answerer == Answerer::unknown) {
    return fmt::format("who answers PerfMgt is unknown: {}", finding.why_unknown);
  }
  return fmt::format("{}{} answers PerfMgt: {}; {}", finding.answerer == Answerer::driver ? "the " : "",
                     to_string(finding.answerer), meaning_for_stock_programs(finding, is_roce),
                     meaning_for_pmactl(finding));
}

std::vector<Address> own_addresses(const LocalPort& port) {
  const auto full = std::ranges::find_if(port.pkeys, is_full_member);
  if (!port.is_active || full == port.pkeys.end()) return {};

  std::vector<Address> addresses;
  if (!port.is_roce) addresses.push_back({.path = port.path_to(port.lid, port.gids.at(0).gid.guid())});
  // IPv4 comes last, because over it a umad client gets no replies.
  const auto kind = [](const LocalGid& own) {
    return own.gid.is_ipv4() ? 2 : static_cast<int>(own.gid.is_link_local());
  };
  for (int wanted = 0; wanted < 3 && port.is_roce; ++wanted) {
    const auto own = std::ranges::find(port.gids, wanted, kind);
    if (own != port.gids.end()) addresses.push_back(port.roce_address(own->gid));
  }
  for (Address& address : addresses) address.pkey_index = static_cast<uint16_t>(full - port.pkeys.begin());
  return addresses;
}

Task<ProbeResult> probe_at(Requester& requester, Address qp1) {
  Mad request = make_request(Method::get, Attribute::class_port_info);
  Exchange plain(requester, request, qp1);
  put(request, header::kClassVersion, kUnclaimedVersion);
  Exchange unclaimed(requester, request, qp1);
  try {
    const auto plain_reply = co_await plain;
    // Only now, so that pmad can say whether it heard the request above.
    Exchange vendor(requester, discovery::request(), qp1);
    const auto unclaimed_reply = co_await unclaimed;
    const auto vendor_reply = co_await vendor;
    co_return judge(plain_reply, unclaimed_reply, vendor_reply);
  } catch (const std::runtime_error& error) {
    co_return ProbeResult{.why_unknown = error.what()};
  }
}

Task<ProbeResult> probe(Requester& requester, const LocalPort& port) {
  ProbeResult finding;
  finding.why_unknown = port.is_active ? "the port has no full-member P_Key or no address to ask itself on"
                                       : "the port is not active";
  for (const Address& own : own_addresses(port)) {
    finding = co_await probe_at(requester, own);
    if (finding.answerer != Answerer::unknown) break;
  }
  co_return finding;
}

}  // namespace pmad
