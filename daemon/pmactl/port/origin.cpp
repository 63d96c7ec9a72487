#include "port/origin.hpp"

#include <algorithm>
#include <random>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "port/site_files.hpp"
#include "subnet/key_clues.hpp"
#include "transport/ip_route.hpp"

namespace pmad {
namespace {

PortId port_for(const TargetOptions& options, bool device_is_given) {
  // ibdiag.conf is for programs that cannot address RoCE, so the route to an IP address beats its CA.
  const auto gid = Gid::parse(options.target);
  const auto roce = !device_is_given && gid ? roce_port_towards(*gid) : std::nullopt;
  try {
    return roce ? *roce : choose_port(options.device, options.device_port);
  } catch (const std::runtime_error& error) {
    if (!device_is_given && !options.device.empty()) fail("{}; ibdiag.conf names that device", error.what());
    if (!is_node_name(options.target)) throw;
    fail("\"{}\" is not a LID, a GID or an IP address, and cannot be looked up: {}", options.target,
         error.what());
  }
}

std::unique_ptr<Transport> open_chosen(TransportChoice choice, const PortId& port, const OpenUd& open_ud) {
  if (choice == TransportChoice::automatic) return open_transport(port, open_ud);
  return choice == TransportChoice::ud ? open_ud() : open_umad_transport(port);
}

}  // namespace

Origin::Origin(const TargetOptions& chosen, Needs needs)
    : conf(load_ibdiag_conf(chosen.ibdiag_conf)),
      options(with_defaults(chosen, conf)),
      node_names(load_node_names(options.node_name_map)),
      port(port_for(options, !chosen.device.empty())),
      local(read_local_port(port, false)),
      key_reader_(options, options.m_key || conf.m_key != 0) {
  if (!local.is_active && needs == Needs::active_port) {
    fail("{} is not active: check its cable and the subnet manager, or choose another port with -C and -P",
         port.name());
  }
  if (const auto gid = Gid::parse(options.target); gid && local.is_roce) keep_routed_source(local, *gid);
}

SmpClient& Origin::smp() {
  if (smp_) return *smp_;
  key_reader_.read_m_keys();
  try {
    smp_transport_ = open_smp_transport(port);
  } catch (const std::runtime_error& error) {
    fail("cannot discover the subnet from {}: {}", port.name(), error.what());
  }
  SmpClient& client = smp_.emplace(*smp_transport_, options.timeout(), options.m_key.value_or(conf.m_key),
                                   std::random_device()());
  client.may_ask_for_fdr10 = conf.may_ask_for_fdr10;
  client.keys().use(keys(), local.gids.empty() ? Guid{} : local.gids.front().gid.guid());
  return client;
}

// Many commands send no SMP, and so need not read the default M_Keys.
void Origin::read_keys() {
  if (local.is_roce) return;
  if (smp_ || !options.m_key_file.empty() || !options.neighbors_file.empty()) key_reader_.read_m_keys();
  key_reader_.read_pm_keys();
}

void Origin::warn_of_silence(const Ports& ports) {
  std::vector<std::string> clues = smp_ ? m_key_clues(ports, smp_->keys()) : std::vector<std::string>();
  if (keys().pm.entries.empty() && are_all_agents_silent(ports))
    clues.emplace_back("no agent answers PerfMgt; if the ports have PM keys, give those with --pm-keys");
  for (const std::string& clue : clues) {
    if (std::ranges::count(told_clues_, clue) == 0) warn_of_keys(clue);
  }
  told_clues_ = std::move(clues);
}

Sender::Sender(Origin& origin, const OpenUd& open_ud)
    : transport(open_chosen(origin.options.transport, origin.port, open_ud)),
      requester(*transport, origin.options.timeout(), std::random_device()()),
      router(requester, origin.local, origin.conf.sa_key, &origin.keys().pm),
      origin_(origin) {
  const std::optional<bool> known = transport->requires_grh();
  if (!origin.local.is_roce) origin.local.requires_grh = known ? *known : requires_grh(origin.port);
}

ServiceLevels Sender::service_levels() {
  const auto pkey = origin_.options.route.pkey;
  if (transport->name() == "umad") return router.service_levels(*transport, pkey);
  std::unique_ptr<Transport> umad;
  try {
    umad = open_umad_transport(origin_.port);
  } catch (const std::runtime_error&) {
    return {};  // without the device file there is no discovery either, which the sweep reports
  }
  return router.service_levels(*umad, pkey);
}

bool Sender::fall_back_to_umad() {
  if (origin_.options.transport != TransportChoice::automatic || transport->name() != "ud") return false;
  try {
    transport = open_umad_transport(origin_.port);
  } catch (const std::runtime_error&) {
    return false;
  }
  requester.use(*transport);
  return true;
}

}  // namespace pmad
