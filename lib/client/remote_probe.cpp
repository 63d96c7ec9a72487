#include "client/remote_probe.hpp"

#include "mad/discovery.hpp"

namespace pmad {

std::optional<bool> RemoteFinding::passes_discovery() const {
  if (discovery == DiscoveryResult::answered) return true;
  if (ud_qp_answers || (discovery == DiscoveryResult::dropped && is_reachable())) return false;
  return std::nullopt;
}

Task<RemoteFinding> probe_remote(Router& router, Address qp1, std::optional<Qpn> named_qp) {
  auto who_answers = probe_at(router.requester(), qp1);
  Exchange vendor(router.requester(), discovery::request(), qp1);
  const std::optional<Mad> reply = co_await vendor;
  RemoteFinding found{.ud_qp = named_qp};
  if (reply)
    found.discovery = discovery::is_from_pmad(*reply) ? DiscoveryResult::answered : DiscoveryResult::refused;
  if (reply && found.discovery == DiscoveryResult::answered && status_of(*reply) == Status::redirect)
    found.ud_qp = decode_class_port_info(*reply).redirect.qpn;

  if (found.ud_qp) {
    Address ud = qp1;
    ud.qpn = *found.ud_qp;
    Exchange direct(router.requester(), make_request(Method::get, Attribute::class_port_info), ud);
    const std::optional<Mad> answer = co_await direct;
    found.ud_qp_answers = answer && status_of(*answer) == Status::ok;
  }
  const ProbeResult finding = co_await who_answers;
  found.answerer = finding.answerer;
  co_return found;
}

}  // namespace pmad
