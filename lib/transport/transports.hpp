// A client's two ways onto the fabric, and the port that it sends from.
#pragma once

#include <functional>
#include <memory>

#include "client/local_port.hpp"
#include "client/probe.hpp"
#include "client/transport.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

// The host's ports that have a QP1.
std::vector<PortInfo> sending_ports();
// As -C and -P of infiniband-diags: what is left open becomes the first active InfiniBand port
// that has a QP1.
PortId choose_port(const std::string& device, std::optional<uint8_t> number);
// The port to send SMPs from. A multi-plane adapter has no QP0, so this is the first port that is up on the
// SMI device with its port GUID. For any other adapter it is the port itself.
PortId smi_port_of(const PortId& port);
// Only verbs report this. It is false for a user who may not open the device, as stock programs assume.
bool requires_grh(const PortId& port);
// What is not known is asked of verbs, which first list every device of the host.
LocalPort read_local_port(const PortId& port, std::optional<bool> known_to_require_grh = {});

// Enough for any questions to one agent.
inline constexpr uint32_t kWindowForOneAgent = Requester::kWindow;

// Needs CAP_NET_RAW and a verbs provider. `window` is the most requests that will be in flight.
std::unique_ptr<Transport> open_ud_transport(const PortId& port, uint32_t window = kWindowForOneAgent);
// Needs the umad device file. It sends one Q_Key only, and gets no replies over RoCE with IPv4.
std::unique_ptr<Transport> open_umad_transport(const PortId& port);
using OpenUd = std::function<std::unique_ptr<Transport>()>;
// The first of those two that works.
std::unique_ptr<Transport> open_transport(const PortId& port, const OpenUd& open_ud);

// For SMPs. Needs the umad device file.
std::unique_ptr<Transport> open_smp_transport(const PortId& port);

using OpenTransport = std::unique_ptr<Transport> (*)(const PortId&);
// Never throws: what stops the probe becomes the reason why the answerer is unknown.
ProbeResult probe_port(const PortId& port, OpenTransport open);

}  // namespace pmad
