#include "port/origin.hpp"

#include <random>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "port/site_files.hpp"
#include "transport/ip_route.hpp"

namespace pmad {
namespace {

PortId port_for(const Options& options) {
  const auto gid = Gid::parse(options.target);
  const auto roce = options.device.empty() && gid ? roce_port_towards(*gid) : std::nullopt;
  try {
    return roce ? *roce : choose_port(options.device, options.device_port);
  } catch (const std::runtime_error& error) {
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

Origin::Origin(const Options& chosen)
    : options(chosen),
      node_names(load_node_names(options.node_name_map)),
      port(port_for(options)),
      local(read_local_port(port, false)) {
  if (!local.is_active) {
    fail("{} is not active: check its cable and the subnet manager, or choose another port with -C and -P",
         port.name());
  }
  if (const auto gid = Gid::parse(options.target); gid && local.is_roce) keep_routed_source(local, *gid);
}

SmpClient& Origin::smp() {
  if (smp_) return *smp_;
  try {
    smp_transport_ = open_smp_transport(port);
  } catch (const std::runtime_error& error) {
    fail("cannot discover the subnet from {}: {}", port.name(), error.what());
  }
  return smp_.emplace(*smp_transport_, options.timeout_ms * 1ms,
                      options.m_key ? *options.m_key : default_m_key(), std::random_device()());
}

Sender::Sender(Origin& origin, const OpenUd& open_ud)
    : transport(open_chosen(origin.options.transport, origin.port, open_ud)),
      requester(*transport, origin.options.timeout_ms * 1ms, std::random_device()()),
      router(requester, origin.local),
      origin_(origin) {
  const std::optional<bool> known = transport->requires_grh();
  if (!origin.local.is_roce) origin.local.requires_grh = known ? *known : requires_grh(origin.port);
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
